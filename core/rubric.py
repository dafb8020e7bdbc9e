"""How people rate a caption: precision, recall and fluency, after THumB (Kasai et al., 2022)."""

from dataclasses import dataclass

PRECISION = {
    5: "Everything it says is in the video",
    4: "One small detail is wrong",
    3: "One important thing is wrong",
    2: "Most of it is wrong",
    1: "Nothing in it matches the video",
}
RECALL = {
    5: "It covers all that matters",
    4: "It misses a minor detail",
    3: "It misses one important thing",
    2: "It touches on only a little",
    1: "It misses what the video is about",
}


@dataclass(frozen=True)
class Rating:
    rater: str
    precision: int
    recall: int
    fluent: bool
    comment: str
