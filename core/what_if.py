"""Changes to how a video is captioned, to try beside the stored caption."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from core.errors import UserError
from core.keyframes import KeyframeOptions, Selection, keyframe_of, select_keyframes
from core.video.survey import Survey, Wanted

MAX_KEYFRAMES = 12
SAME_FRAME_SECONDS = 0.01

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class WhatIf(BaseModel):
    """What is left out stays as the checkpoint has it."""

    model_config = ConfigDict(frozen=True)

    threshold: float | None = Field(default=None, gt=0, le=1)
    count: int | None = Field(default=None, ge=1, le=MAX_KEYFRAMES)
    selection: Literal["cross-attention", "uniform"] | None = None
    start: Seconds | None = None
    end: Seconds | None = None
    pin: tuple[Seconds, ...] = Field(default=(), max_length=MAX_KEYFRAMES)  # frames to add to those selected
    drop: tuple[Seconds, ...] = ()  # keyframes to take from them
    sentence: str = ""  # to trace, in place of the model's own
    faithfulness: bool = False  # also measure each word without each keyframe

    def options(self, usual: KeyframeOptions) -> KeyframeOptions:
        return replace(usual, **self.model_dump(include={"threshold", "count", "selection"}, exclude_none=True))

    def wanted(self, duration: float) -> Wanted | None:
        start, end = self.start or 0.0, duration if self.end is None else min(self.end, duration)
        if start >= end:
            raise UserError(f"The range must start before it ends, and within the video's {duration:.1f} s.")
        return Wanted(start, end, self.pin) if self.pin or (start, end) != (0, duration) else None

    def select(self, survey: Survey, usual: KeyframeOptions) -> Selection:
        wanted = self.wanted(survey.duration) or Wanted(0, survey.duration, ())
        in_range = tuple(frame for frame in survey.candidates if wanted.start <= frame.time < wanted.end)
        selected = select_keyframes(replace(survey, candidates=in_range), self.options(usual))
        kept = {
            keyframe.candidate.index: keyframe
            for keyframe in selected.keyframes
            if all(abs(keyframe.candidate.time - time) > SAME_FRAME_SECONDS for time in self.drop)
        }
        for time in self.pin:
            nearest = min(survey.candidates, key=lambda candidate: abs(candidate.time - time))
            kept[nearest.index] = keyframe_of(nearest, selected.cuts, survey)
        if not kept and (self.drop or len(in_range) < len(survey.candidates)):
            raise UserError("That leaves no frame to describe. Widen the range, or drop fewer keyframes.")
        return Selection(selected.cuts, tuple(kept[index] for index in sorted(kept)))
