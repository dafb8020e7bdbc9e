"""How people rate a caption: precision, recall and fluency, after THumB (Kasai et al., 2022)."""

from dataclasses import dataclass

PRECISION = {
    5: "All of it is true",
    4: "One small detail is wrong",
    3: "One important thing is wrong",
    2: "Most of it is wrong",
    1: "None of it is true",
}
RECALL = {
    5: "It covers all that matters",
    4: "It misses a minor detail",
    3: "It misses one important thing",
    2: "It touches on only a little",
    1: "It misses the point",
}


@dataclass(frozen=True)
class Rating:
    rater: str
    precision: int
    recall: int
    fluent: bool
    comment: str
