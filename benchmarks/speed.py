"""Times EdgeVidCap against SmolVLM2-256M, file to sentence: `python -m benchmarks.speed VIDEO...`.

Each system runs in a process of its own, one after the other, so that its peak memory is its own.
"""

import argparse
import multiprocessing
import resource
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.systems import Describe, load_edgevidcap, load_smolvlm


@dataclass(frozen=True)
class Timing:
    first: float  # imports and loading included
    warm: float
    peak_megabytes: float
    example: str


def measure(load: Callable[[], Describe], videos: list[Path], rounds: int) -> Timing:
    start = perf_counter()
    describe = load()
    example = describe(videos[0])
    first, warm = perf_counter() - start, []
    for video in videos * rounds:
        start = perf_counter()
        describe(video)
        warm.append(perf_counter() - start)
    return Timing(first, median(warm), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, example)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=1)
    arguments = parser.parse_args()
    timings = []
    for name, load in (("EdgeVidCap", load_edgevidcap), ("SmolVLM2", load_smolvlm)):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            timing = process.submit(measure, load, arguments.videos, arguments.rounds).result()
        print(f"{name}: warm {timing.warm:.2f} s, first {timing.first:.1f} s, {timing.peak_megabytes:.0f} MB")
        print(f"  {arguments.videos[0].name}: {timing.example}")
        timings.append(timing)
    ours, peer = timings
    print(
        f"{peer.warm / ours.warm:.1f} times as fast, in {ours.peak_megabytes / peer.peak_megabytes:.0%} of the memory"
    )


if __name__ == "__main__":
    main()
