"""A caption with all its evidence. Pages and exports read this alone, so a stored video opens with no inference."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter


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
    match_bonus: float  # the logit that the word gained from SigLIP matching it to the attended keyframes
    runners_up: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Trace:
    duration: float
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
        return {
            "duration": self.duration,
            "seconds": self.seconds,
            "caption": self.caption,
            "warnings": self.warnings,
            "curve": {"times": self.times, "differences": self.differences},
            "cuts": self.cuts,
            "keyframes": [keyframe.time for keyframe in self.keyframes],
            "channel_weights": self.channel_weights,
            "words": [vars(word) for word in self.words],
            "segments": [{"start": 0.0, "end": self.duration, "caption": self.caption}],
            "stages": self.stages,
        }


_CODEC = TypeAdapter(Trace)
