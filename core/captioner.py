"""A video file in, a Trace out."""

import base64
from pathlib import Path

from core.checkpoint import load_checkpoint
from core.device import best_device
from core.evidence import Evidence, gather_evidence
from core.features.extract import Extractor, Footage
from core.paths import SHIPPED_CHECKPOINT, file_digest
from core.stopwatch import Stopwatch
from core.trace import KeyframeTrace, Trace, rounded
from core.video.poster import jpeg
from core.what_if import WhatIf

BLANK_WARNING = "The video is blank, so there is nothing to describe."
AS_USUAL = WhatIf()


class Captioner:
    def __init__(self, checkpoint_path: Path = SHIPPED_CHECKPOINT) -> None:
        device = best_device()
        self.checkpoint = load_checkpoint(checkpoint_path, device)
        self.checkpoint_name = checkpoint_path.name
        self.checkpoint_digest = file_digest(checkpoint_path)
        self._extractor = Extractor(self.checkpoint.features, device)

    def caption(self, video: Path, what_if: WhatIf = AS_USUAL, footage: Footage | None = None) -> Trace:
        """`footage` keeps what was decoded and embedded, for later calls on the same video."""
        stopwatch, footage, usual = Stopwatch(), footage or Footage(), self.checkpoint.features.keyframes
        survey = footage.survey(video, usual.pooling)
        if wanted := what_if.wanted(survey.duration):
            survey = footage.closer_survey(video, usual.pooling, wanted)
        stopwatch.lap("decoding")
        selection = what_if.select(survey, usual)
        stopwatch.lap("keyframes")
        evidence = Evidence()
        if features := self._extractor.features(video, survey, selection, stopwatch, footage):
            evidence = gather_evidence(self.checkpoint, features, what_if.sentence, what_if.faithfulness)
        keyframes = tuple(
            KeyframeTrace(
                round(frame.candidate.time, 6),
                frame.scene,
                base64.b64encode(jpeg(frame.candidate.picture, survey.aspect)).decode(),
            )
            for frame in selection.keyframes
        )
        stopwatch.lap("captioning")
        encoder, options = self.checkpoint.network.encoder, what_if.options(usual)
        return Trace(
            duration=round(survey.duration, 6),
            aspect=survey.aspect,
            times=rounded(survey.times),
            differences=rounded(survey.differences),
            threshold=options.threshold,
            selection=options.selection,
            span=(wanted.start, wanted.end) if wanted else None,
            cuts=rounded(selection.cuts),
            keyframes=keyframes,
            channel_means=rounded(encoder.channel_means.tolist()),
            channel_spreads=rounded(encoder.channel_spreads.tolist()),
            warnings=survey.warnings if keyframes else (*survey.warnings, BLANK_WARNING),
            stages=stopwatch.stages,
            listens=self.checkpoint.features.vggish is not None,
            **vars(evidence),
        )
