"""Transition F1 beside PySceneDetect's AdaptiveDetector, each at its defaults: `python -m benchmarks.cuts DATA`."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scenedetect import AdaptiveDetector, detect
from scipy.optimize import linear_sum_assignment

from benchmarks.common import data_parser, print_header, print_row
from core.keyframes import KeyframeOptions, find_cuts
from core.video.survey import survey_video

TOLERANCE = 2  # frames


def transition_f1(found: Sequence[int], labelled: Sequence[tuple[int, int]]) -> float:
    """Found frames are matched one to one with the labelled spans."""
    near = np.array([[first - TOLERANCE <= frame <= last + TOLERANCE for frame in found] for first, last in labelled])
    return 2 * near[linear_sum_assignment(near, maximize=True)].sum() / (len(found) + len(labelled))


def our_cuts(video: Path) -> list[int]:
    survey = survey_video(video)
    return np.searchsorted(
        survey.times, find_cuts(survey.times, survey.differences, KeyframeOptions().threshold)
    ).tolist()


def peer_cuts(video: Path) -> list[int]:
    return [start.frame_num for start, _ in detect(str(video), AdaptiveDetector())[1:]]


def main() -> None:
    print_header("Video", "Transitions", "EdgeVidCap", "AdaptiveDetector")
    for video in sorted((data_parser(__doc__).parse_args().data / "cuts").glob("*.mp4")):
        rows = csv.DictReader(video.with_suffix(".csv").read_text("utf-8").splitlines())
        labelled = [(int(row["first_frame"]), int(row["last_frame"])) for row in rows]
        print_row(
            [
                video.stem,
                len(labelled),
                *(f"{transition_f1(find(video), labelled):.2f}" for find in (our_cuts, peer_cuts)),
            ]
        )


if __name__ == "__main__":
    main()
