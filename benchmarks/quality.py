"""Scores EdgeVidCap beside SmolVLM2-256M on the test clips: `python -m benchmarks.quality DATA`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
from tqdm import tqdm

from benchmarks.common import TEST_SETS, data_parser, print_header, print_row, test_clips, with_interval
from benchmarks.own_clip import OwnClip
from benchmarks.systems import Describe, load_edgevidcap, load_smolvlm
from core import smolvlm
from core.evaluation.meteor import meteor, meteor_is_available
from core.evaluation.metrics import cider_by_clip, score_captions
from core.paths import SHIPPED_CHECKPOINT, cache_dir, file_digest, written_atomically
from core.text import split_words


def remembered(load: Callable[[], Describe], folder: Path) -> Describe:
    """The peer takes seconds a clip, so its captions are kept and an interrupted run resumes."""
    loaded = cache(load)

    def describe(video: Path) -> str:
        entry = folder / f"{file_digest(video)}.txt"
        if not entry.exists():
            with written_atomically(entry) as scratch:
                scratch.write_text(loaded()(video), "utf-8")
        return entry.read_text("utf-8")

    return describe


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--checkpoint", type=Path, default=SHIPPED_CHECKPOINT)
    arguments = parser.parse_args()
    systems = {
        "EdgeVidCap": load_edgevidcap(arguments.checkpoint),
        "SmolVLM2-256M": remembered(load_smolvlm, cache_dir() / "peer" / smolvlm.RECIPE),
    }
    print_header("Clips", "System", "BLEU-4", "METEOR", "ROUGE-L", "CIDEr", "Own-clip rate, %", "Words")
    for set_name in TEST_SETS:
        clips = test_clips(arguments.data, set_name)
        references, label = [clip.captions for clip in clips], f"{len(clips)} of {set_name}"
        own_clip = OwnClip(references)
        for system, describe in systems.items():
            captions = [describe(clip.video) for clip in tqdm(clips, system, leave=False) if clip.video]
            scores = score_captions(captions, references)
            print_row(
                [
                    *(label, system, scores.bleu4),
                    meteor(captions, references) if meteor_is_available() else "absent",
                    scores.rouge_l,
                    with_interval(cider_by_clip(captions, references)),
                    with_interval(100 * np.array(own_clip.found(captions))),
                    fmean(len(split_words(caption)) for caption in captions),
                ]
            )
        human = own_clip.found([texts[0] for texts in references])
        print_row([label, "A person", "", "", "", "", with_interval(100 * np.array(human)), ""])


if __name__ == "__main__":
    main()
