"""Scores EdgeVidCap beside SmolVLM2-256M on the test clips: `python -m benchmarks.quality DATA`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
from tqdm import tqdm

from benchmarks.common import TEST_SETS, data_parser, print_header, print_row, test_clips, with_interval
from benchmarks.own_clip import OwnClip
from benchmarks.systems import Describe, load_smolvlm
from core import smolvlm
from core.captioner import Captioner
from core.evaluation.meteor import meteor, meteor_is_available
from core.evaluation.metrics import cider_by_clip, score_captions
from core.paths import SHIPPED_CHECKPOINT, cache_dir, file_digest, written_atomically
from core.text import split_words
from core.trace import Trace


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


def print_by_confidence(clips: list[tuple[list[str], Trace]]) -> None:
    references, captions = [texts for texts, _ in clips], [trace.caption for _, trace in clips]
    marked = np.array([trace.low_confidence for _, trace in clips])
    measures = np.array(cider_by_clip(captions, references)), 100 * np.array(OwnClip(references).found(captions))
    print()
    print_header("MSR-VTT captions", "Clips", "CIDEr", "Own-clip rate, %")
    for name, chosen in (("Marked low confidence", marked), ("The others", ~marked)):
        if chosen.sum() > 1:
            print_row([name, chosen.sum(), *(with_interval(measure[chosen]) for measure in measures)])


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--checkpoint", type=Path, default=SHIPPED_CHECKPOINT)
    parser.add_argument("--no-peer", action="store_true", help="It takes seconds a clip.")
    arguments = parser.parse_args()
    traced = cache(Captioner(arguments.checkpoint).caption)
    systems: dict[str, Describe] = {"EdgeVidCap": lambda video: traced(video).caption}
    if not arguments.no_peer:
        systems["SmolVLM2-256M"] = remembered(load_smolvlm, cache_dir() / "peer" / smolvlm.RECIPE)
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
    print_by_confidence([(clip.captions, traced(clip.video)) for clip in test_clips(arguments.data) if clip.video])


if __name__ == "__main__":
    main()
