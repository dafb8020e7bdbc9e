"""Whether the attention can be trusted, on the test clips: `python -m benchmarks.faithfulness DATA`."""

import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
from tqdm import tqdm

from benchmarks.common import data_parser, print_header, print_row, test_clips, with_interval
from benchmarks.recut import RATE, thinned_frames, write_frames
from core.captioner import Captioner
from core.evaluation.frequencies import shipped_frequencies
from core.evaluation.metrics import score_captions
from core.features.extract import Footage
from core.text import FUNCTION_WORDS
from core.trace import Trace, WordTrace
from core.training.corpus import Example
from core.what_if import WhatIf

CLEARLY = 2  # a caption describes one of two clips if its CIDEr there is over this many times that on the other

Measures = dict[str, list[float]]  # each has a value a sentence: the mean over its words


def beats_other_keyframes(word: WordTrace) -> float:
    """The chance that losing the most attended keyframe hurts more than losing another, drawn at random."""
    return sum(word.without[word.keyframe] < other for other in word.without) / (len(word.without) - 1)


def measure_clip(trace: Trace, measures: Measures) -> None:
    content = [word for word in trace.words if word.is_content]
    for name, values in {
        "Dropping the most attended keyframe hurts a content word more than a random other": [
            beats_other_keyframes(word) for word in content if word.without
        ],
        "Sentinel on content words": [word.sentinel for word in content],
        "Sentinel on function words": [word.sentinel for word in trace.words if word.word in FUNCTION_WORDS],
    }.items():
        if values:
            measures[name].append(fmean(values))


def share_inside(trace: Trace, start: float, end: float) -> list[float]:
    """Of the content words' attention over keyframes; nothing if there is no such word."""
    inside = [start <= keyframe.time < end for keyframe in trace.keyframes]
    shares = [np.dot(word.attention, inside) / sum(word.attention) for word in trace.words if word.is_content]
    return [fmean(shares)] if shares else []


def measure_joined(captioner: Captioner, pair: list[Example], scratch: Path, measures: Measures) -> None:
    first, second = (thinned_frames(clip.video) for clip in pair if clip.video)
    video, seam, footage = write_frames(first + second, scratch), (len(first) - 0.5) / RATE, Footage()
    spans, own = [(0, seam), (seam, np.inf)], captioner.caption(video, footage=footage)
    ciders = [score_captions([own.caption], [clip.captions], shipped_frequencies()).cider for clip in pair]
    for clip, span, cider, rival in zip(pair, spans, ciders, ciders[::-1], strict=True):
        traced = captioner.caption(video, WhatIf(sentence=clip.captions[0]), footage)
        measures["Two clips joined: attention in the clip that a traced reference describes"] += share_inside(
            traced, *span
        )
        if cider > CLEARLY * rival:
            measures["Two clips joined: attention in the clip that the own caption describes"] += share_inside(
                own, *span
            )


def main() -> None:
    clips, captioner = test_clips(data_parser(__doc__).parse_args().data), Captioner()
    measures: Measures = defaultdict(list)
    gates = []
    for video in tqdm([clip.video for clip in clips if clip.video], "Clips"):
        trace = captioner.caption(video, WhatIf(faithfulness=True))
        measure_clip(trace, measures)
        gates.append(trace.channel_weights)
    random.Random(0).shuffle(clips)
    with TemporaryDirectory() as folder:
        for start in tqdm(range(0, len(clips) - 1, 2), "Pairs"):
            measure_joined(captioner, clips[start : start + 2], Path(folder) / "joined.avi", measures)
    print_header("Measure", "%", "Sentences")
    for name, values in measures.items():
        print_row([name, with_interval(100 * np.array(values)), len(values)])
    print(f"\nA SASM gate's standard deviation between clips is {np.std(gates, 0).mean():.2f} on average.")


if __name__ == "__main__":
    main()
