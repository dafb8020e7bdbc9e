"""A caption with all its evidence. Pages and exports read this alone, so a stored video opens with no inference."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import TypeAdapter

from core.text import FUNCTION_WORDS


@dataclass(frozen=True)
class KeyframeTrace:
    time: float
    scene: int
    thumbnail: str  # a JPEG in base64


@dataclass(frozen=True)
class WordTrace:
    word: str
    probability: float
    sentinel: float
    attention: tuple[float, ...]  # one a keyframe, its regions included; with the sentinel it sums to 1
    regions: tuple[tuple[float, ...], ...]  # the part of each keyframe's attention on each grid cell, row by row
    match_bonus: float  # the logit that the word gained from its matches with the attended keyframes
    runners_up: tuple[tuple[str, float], ...]
    known: bool = True  # a traced sentence may have words outside the vocabulary
    without: tuple[float, ...] = ()  # its probability without each keyframe, if that was measured

    @property
    def is_content(self) -> bool:
        return self.known and self.word not in FUNCTION_WORDS

    @property
    def keyframe(self) -> int:
        """The one most attended."""
        return self.attention.index(max(self.attention))

    def change_without(self, keyframe: int) -> float:
        """In its probability, as a share of it."""
        return self.without[keyframe] / self.probability - 1 if self.probability else 0.0

    @property
    def is_faithful(self) -> bool:
        """Whether that keyframe is also the one whose loss costs it most."""
        return self.without[self.keyframe] == min(self.without)


@dataclass(frozen=True)
class CandidateTrace:
    text: str
    merit: float  # by which the caption is chosen
    log_probability: float


@dataclass(frozen=True)
class Segment:
    """A stretch of a video's timeline."""

    start: float
    end: float
    caption: str = ""
    still: bool = False  # nothing happens, so it was not described
    low_confidence: bool = False
    trace: "Trace | None" = None  # of its first part, if neighbours were merged; a summary leaves it out

    def report(self) -> dict[str, Any]:
        evidence = self.trace.report() if self.trace else {}
        own = {name: value for name, value in vars(self).items() if name != "trace"}
        return own | {name: evidence.get(name, []) for name in ("keyframes", "words")}


@dataclass(frozen=True)
class Trace:
    duration: float  # in a segment's trace, the time of its end
    aspect: float
    times: tuple[float, ...]
    differences: tuple[float, ...]  # each frame's difference from the one before
    threshold: float
    cuts: tuple[float, ...]
    keyframes: tuple[KeyframeTrace, ...]
    channel_weights: tuple[float, ...]
    channel_means: tuple[float, ...]  # over the training videos
    channel_spreads: tuple[float, ...]  # their standard deviations
    words: tuple[WordTrace, ...]
    warnings: tuple[str, ...]
    stages: dict[str, float]  # seconds
    listens: bool = False
    selection: str = "cross-attention"
    span: tuple[float, float] | None = None  # the stretch described, if it was chosen
    candidates: tuple[CandidateTrace, ...] = ()  # the search's best, its winner first
    traced: CandidateTrace | None = None  # the sentence that `words` follow, if one was given
    low_confidence: bool = False
    segments: tuple[Segment, ...] = ()  # of a long video

    @property
    def start(self) -> float:
        return self.times[0]

    @property
    def timeline(self) -> tuple[Segment, ...]:
        """A short video is its own one segment."""
        start, end = self.span or (self.start, self.duration)
        return self.segments or (Segment(start, end, self.caption, False, self.low_confidence),)

    def summary(self) -> "Trace":
        """Without the segments' own traces."""
        return replace(self, segments=tuple(replace(segment, trace=None) for segment in self.segments))

    @property
    def caption(self) -> str:
        return " ".join(word.word for word in self.words)

    @property
    def seconds(self) -> float:
        return sum(self.stages.values())

    def to_json(self) -> str:
        return _CODEC.dump_json(self).decode()

    @staticmethod
    def from_json(text: str) -> "Trace":
        return _CODEC.validate_json(text)

    def report(self) -> dict[str, Any]:
        """The public form, as `edgevidcap caption --json` prints it."""
        [whole, *_] = self.timeline
        only_segment = {"start": whole.start, "end": whole.end, "caption": whole.caption}
        return {
            "duration": self.duration,
            "seconds": self.seconds,
            "caption": self.caption,
            "low_confidence": self.low_confidence,
            "warnings": self.warnings,
            "curve": {"times": self.times, "differences": self.differences},
            "cuts": self.cuts,
            "keyframes": [keyframe.time for keyframe in self.keyframes],
            "channel_weights": self.channel_weights,
            "words": [vars(word) for word in self.words],
            "candidates": [vars(candidate) for candidate in self.candidates],
            "segments": [segment.report() for segment in self.segments] or [only_segment],
            "stages": self.stages,
        }


_CODEC = TypeAdapter(Trace)


def rounded(values: ArrayLike) -> tuple[float, ...]:
    return tuple(np.asarray(values, np.float64).round(6).tolist())
