"""What the benchmarks on research data share."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from core.evaluation.intervals import mean_estimate

if TYPE_CHECKING:
    from core.training.corpus import Example

RESAMPLES = 9999
TEST_SETS = {"MSR-VTT": ("msrvtt/test", "msrvtt/test.json"), "MSVD": ("msvd/clips", "msvd/references.tsv")}


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="The folder of research data that docs/benchmarks.md lays out.")
    return parser


def test_clips(data: Path, name: str = "MSR-VTT") -> "list[Example]":
    from core.training.corpus import pair  # a new process starts at its parent's peak memory, so that stays small

    clips = pair(*(data / part for part in TEST_SETS[name]))
    return sorted((clip for clip in clips if clip.video), key=lambda clip: clip.name)


def with_interval(by_clip: ArrayLike, sign: str = "") -> str:
    """The mean, and its 95% interval by resampling clips."""
    mean = mean_estimate(by_clip, RESAMPLES)
    return f"{mean.value:{sign}.1f} ({mean.low:{sign}.1f} to {mean.high:{sign}.1f})"


def seconds_for(action: Callable[..., object], *arguments: object, **options: object) -> float:
    start = perf_counter()
    action(*arguments, **options)
    return perf_counter() - start


def print_header(*names: str) -> None:
    print_row(names)
    print("|---" * len(names) + "|")


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
