"""A video file in, a Trace out."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from core.checkpoint import load_checkpoint
from core.device import best_device
from core.evidence import Evidence, gather_evidence
from core.features.extract import Extractor, Footage
from core.model.packing import pack
from core.paths import SHIPPED_CHECKPOINT, file_digest
from core.segments import Segmenter, Stretch, merged
from core.stopwatch import Stopwatch
from core.trace import KeyframeTrace, Segment, Trace, rounded
from core.video.decode import VideoReader
from core.video.poster import jpeg
from core.video.survey import Survey, Surveyor
from core.what_if import WhatIf

BLANK_WARNING = "The video is blank, so there is nothing to describe."
AS_USUAL = WhatIf()


@dataclass(frozen=True)
class Progress:
    share: float = 0.0
    seconds: float = 0.0  # of video, decoded
    segments: tuple[Segment, ...] = ()


Watcher = Callable[[Progress], object]  # it stops the work by raising


class Captioner:
    def __init__(self, checkpoint_path: Path = SHIPPED_CHECKPOINT) -> None:
        device = best_device()
        self.checkpoint = load_checkpoint(checkpoint_path, device)
        self.checkpoint_name = checkpoint_path.name
        self.checkpoint_digest = file_digest(checkpoint_path)
        self._extractor = Extractor(self.checkpoint.features, device)
        pack(self.checkpoint.network)
        encoder = self.checkpoint.network.encoder
        self._channel_means = rounded(encoder.channel_means.tolist())
        self._channel_spreads = rounded(encoder.channel_spreads.tolist())

    def caption(
        self, video: Path, what_if: WhatIf = AS_USUAL, footage: Footage | None = None, watch: Watcher | None = None
    ) -> Trace:
        """`footage` keeps what was decoded and embedded, for later what-ifs. Those have no timeline."""
        stopwatch, footage, pooling = Stopwatch(), footage or Footage(), self.checkpoint.features.keyframes.pooling
        segments = self._survey_with_timeline(video, footage, stopwatch, watch) if what_if == AS_USUAL else ()
        survey = footage.survey(video, pooling)
        if wanted := what_if.wanted(survey.duration):
            survey = footage.closer_survey(video, pooling, wanted)
        stopwatch.lap("decoding")
        trace = self._describe(video, survey, what_if, footage, stopwatch)
        return replace(trace, span=(wanted.start, wanted.end) if wanted else None, segments=segments)

    def _survey_with_timeline(
        self, video: Path, footage: Footage, stopwatch: Stopwatch, watch: Watcher | None
    ) -> tuple[Segment, ...]:
        options = self.checkpoint.features.keyframes
        segments: tuple[Segment, ...] = ()
        with VideoReader(video) as reader:
            surveyor = Surveyor(reader, options.pooling)
            for stretch in Segmenter(surveyor, options.threshold):
                if stretch:
                    stopwatch.lap("decoding")
                    segments = merged(segments, self._segment(video, stretch))
                    stopwatch.lap("segments")
                if watch:
                    watch(Progress(reader.share_read, reader.duration, segments))
            footage.whole = surveyor.whole()
        return segments

    def _segment(self, video: Path, stretch: Stretch) -> Segment:
        start, end = rounded([stretch.start, stretch.end])
        if not stretch.survey:
            return Segment(start, end, still=True)
        trace = self._describe(video, stretch.survey, AS_USUAL, Footage(), Stopwatch())
        return Segment(start, end, trace.caption, False, trace.low_confidence, trace)

    def _describe(self, video: Path, survey: Survey, what_if: WhatIf, footage: Footage, stopwatch: Stopwatch) -> Trace:
        usual = self.checkpoint.features.keyframes
        selection, options = what_if.select(survey, usual), what_if.options(usual)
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
        return Trace(
            duration=round(survey.duration, 6),
            aspect=survey.aspect,
            times=rounded(survey.times),
            differences=rounded(survey.differences),
            threshold=options.threshold,
            selection=options.selection,
            cuts=rounded(selection.cuts),
            keyframes=keyframes,
            channel_means=self._channel_means,
            channel_spreads=self._channel_spreads,
            warnings=survey.warnings if keyframes else (*survey.warnings, BLANK_WARNING),
            stages=stopwatch.stages,
            listens=self.checkpoint.features.vggish is not None,
            **vars(evidence),
        )
