"""Times EdgeVidCap against SmolVLM2-256M, file to sentence: `python -m benchmarks.speed VIDEO...`.

They take turns, each in a new process, so that its peak memory is its own. Ours is `edgevidcap caption` itself.
"""

import argparse
import json
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.common import print_header, print_row
from benchmarks.processes import EDGEVIDCAP, Finished, run
from benchmarks.systems import load_smolvlm

SYSTEMS = {
    "EdgeVidCap": (*EDGEVIDCAP, "caption", "--json"),
    "SmolVLM2-256M": (sys.executable, "-c", "from benchmarks.speed import caption_with_peer; caption_with_peer()"),
}
REPEATS = {"EdgeVidCap": 8, "SmolVLM2-256M": 1}  # so that a busy moment on the machine cannot decide either median


def caption_with_peer() -> None:
    describe = load_smolvlm()
    for video in sys.argv[1:]:
        start, caption = perf_counter(), describe(Path(video))
        print(json.dumps({"caption": caption, "seconds": perf_counter() - start}), flush=True)


def summary(turns: list[Finished]) -> tuple[float, float, float]:
    warm = median(json.loads(line)["seconds"] for turn in turns for line in turn.lines[1:])
    return warm, median(turn.first_line_seconds for turn in turns), max(turn.peak_megabytes for turn in turns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    videos = arguments.videos  # the first is given once more, to warm up
    rounds = [
        [run(*command, videos[0], *videos * REPEATS[name]) for name, command in SYSTEMS.items()]
        for _ in range(arguments.rounds)
    ]
    ours, peer = (summary(list(turns)) for turns in zip(*rounds, strict=True))
    print_header("System", "Warm, median", "A new process to its first caption", "Peak memory")
    for name, (warm, first, megabytes) in zip(SYSTEMS, (ours, peer), strict=True):
        print_row([name, f"{warm:.3f} s", f"{first:.1f} s", f"{megabytes:,.0f} MB"])
    print_row(["Ratio", f"{peer[0] / ours[0]:.1f} times as fast", "", f"{ours[2] / peer[2]:.0%}"])
    stages = [json.loads(line)["stages"] for turn, _ in rounds for line in turn.lines[1:]]
    print("\nOurs by stage:", *(f"{name} {1000 * median(one[name] for one in stages):.0f} ms" for name in stages[0]))


if __name__ == "__main__":
    main()
