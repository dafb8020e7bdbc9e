"""Whether a clip gets the same caption at 3 frames/s as at its own rate: `python -m benchmarks.frame_rate DATA`."""

from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.common import data_parser, print_header, print_row
from benchmarks.recut import RATE, thinned_frames, write_frames
from benchmarks.systems import load_edgevidcap
from core.datasets.folders import find_videos
from core.evaluation.metrics import Sentence, rouge_l


def main() -> None:
    data, describe, pairs = data_parser(__doc__).parse_args().data, load_edgevidcap(), []
    print_header("Clip", "At its own rate", f"At {RATE} frames/s")
    with TemporaryDirectory() as folder:
        for video in find_videos(data / "msrvtt/with-sound") + find_videos(data / "msvd/clips"):
            pairs.append((describe(video), describe(write_frames(thinned_frames(video), Path(folder) / "thinned.avi"))))
            print_row([video.stem, *pairs[-1]])
    same, overlap = (
        sum(full == thin for full, thin in pairs),
        fmean(rouge_l(Sentence(a), [Sentence(b)]) for a, b in pairs),
    )
    print(f"\n{same} of {len(pairs)} are the same; ROUGE-L between the two is {100 * overlap:.0f}.")


if __name__ == "__main__":
    main()
