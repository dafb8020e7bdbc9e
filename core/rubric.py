"""How people rate a caption: precision, recall and fluency, after THumB (Kasai et al., 2022)."""

from dataclasses import dataclass, field, replace
from typing import Literal

from core.errors import UserError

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
ANCHORS = {"precision": PRECISION, "recall": RECALL}
MAX_COMMENT_LENGTH = 5000
MAX_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Rating:
    rater: str = ""
    precision: int | None = None
    recall: int | None = None
    fluent: bool | None = True
    comment: str = ""
    wrong_words: tuple[int, ...] = ()  # places in the caption, from 0
    correction: str = ""
    preference: Literal["A", "tie", "B"] | None = None  # in place of the rubric, where two captions are compared
    outcome: Literal["rated", "skipped", "broken"] = "rated"
    seconds: float | None = field(default=None, compare=False)


def checked_rating(rating: Rating, compares: bool) -> Rating:
    """Complete, within the limits, and with only the fields that its kind has."""
    if max(len(rating.comment), len(rating.correction)) > MAX_COMMENT_LENGTH:
        raise UserError(f"A comment or a correction may have at most {MAX_COMMENT_LENGTH} characters.")
    seconds = rating.seconds if rating.seconds is not None and 0 <= rating.seconds <= MAX_SECONDS else None
    bare = Rating(rating.rater, fluent=None, comment=rating.comment.strip(), outcome=rating.outcome, seconds=seconds)
    if rating.outcome != "rated":
        return bare
    if compares:
        if rating.preference is None:
            raise UserError("Choose A, B or a tie.")
        return replace(bare, preference=rating.preference)
    if rating.precision not in PRECISION or rating.recall not in RECALL:
        raise UserError("Choose both a precision and a recall.")
    return replace(
        bare,
        precision=rating.precision,
        recall=rating.recall,
        fluent=bool(rating.fluent),
        wrong_words=tuple(sorted(set(rating.wrong_words))),
        correction=" ".join(rating.correction.split()),
    )
