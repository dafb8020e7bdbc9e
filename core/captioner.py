"""A video file in, a Trace out."""

import base64
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike

from core.checkpoint import load_checkpoint
from core.device import best_device
from core.features.extract import Extractor, VideoFeatures
from core.model.batch import VideoBatch
from core.model.encoder import Memory
from core.model.search import beam_search
from core.paths import SHIPPED_CHECKPOINT, file_digest
from core.stopwatch import Stopwatch
from core.trace import KeyframeTrace, Trace, WordTrace
from core.video.decode import Image

BLANK_WARNING = "The video is blank, so there is nothing to describe."
RUNNERS_UP = 3
THUMBNAIL_SIDE = 280


class Captioner:
    def __init__(self, checkpoint_path: Path = SHIPPED_CHECKPOINT) -> None:
        self._device = best_device()
        self.checkpoint = load_checkpoint(checkpoint_path, self._device)
        self.checkpoint_name = checkpoint_path.name
        self.checkpoint_digest = file_digest(checkpoint_path)
        self._extractor = Extractor(self.checkpoint.features, self._device)

    def caption(self, video: Path) -> Trace:
        stopwatch = Stopwatch()
        options = self.checkpoint.features.keyframes
        found = self._extractor.extract(video, stopwatch)
        survey, encoder = found.survey, self.checkpoint.network.encoder
        keyframes = tuple(
            KeyframeTrace(round(frame.candidate.time, 6), frame.scene, _jpeg(frame.candidate.picture, survey.aspect))
            for frame in found.selection.keyframes
        )
        channel_weights, words = self._describe(found.features) if found.features else ((), ())
        stopwatch.lap("captioning")
        return Trace(
            duration=round(survey.duration, 6),
            aspect=survey.aspect,
            times=_floats(survey.times),
            differences=_floats(survey.differences),
            threshold=options.threshold,
            cuts=_floats(found.selection.cuts),
            keyframes=keyframes,
            channel_weights=channel_weights,
            channel_means=_floats(encoder.channel_means.tolist()),
            channel_spreads=_floats(encoder.channel_spreads.tolist()),
            words=words,
            warnings=survey.warnings if keyframes else (*survey.warnings, BLANK_WARNING),
            stages=stopwatch.stages,
            listens=self.checkpoint.features.vggish is not None,
        )

    @torch.inference_mode()
    def _describe(self, features: VideoFeatures) -> tuple[tuple[float, ...], tuple[WordTrace, ...]]:
        checkpoint = self.checkpoint
        memory = checkpoint.network.encoder(VideoBatch.of([features], self._device))
        [[best, *_]] = beam_search(checkpoint.network, memory, checkpoint.vocabulary, checkpoint.search)
        return _floats(memory.channel_weights[0].tolist()), self._explain(memory, list(best.words))

    def _explain(self, memory: Memory, sentence: list[int]) -> tuple[WordTrace, ...]:
        """Replays the winning sentence, so that no evidence can come from a beam that lost."""
        words = self.checkpoint.vocabulary.words
        ids, lengths, style = (torch.tensor(x, device=self._device) for x in ([[sentence]], [[len(sentence)]], [0]))
        steps, said = self.checkpoint.network.decoder.follow(memory, ids, lengths, style)
        attention = steps.attention(memory, said)
        traces = []
        for step, word in enumerate(sentence[:-1]):
            probabilities = steps.logits[step].softmax(0)
            likeliest = probabilities.topk(min(RUNNERS_UP + 1, len(words))).indices.tolist()
            rivals = [rival for rival in likeliest if rival != word][:RUNNERS_UP]
            views = attention[step, :-1, None] * memory.concepts.view_scores[0, ..., word].softmax(1)
            traces.append(
                WordTrace(
                    word=words[word],
                    probability=round(float(probabilities[word]), 6),
                    sentinel=round(float(attention[step, -1]), 6),
                    attention=_floats(attention[step, :-1].tolist()),
                    regions=tuple(_floats(cells) for cells in views[:, 1:].tolist()),
                    match_bonus=round(float(steps.match_bonus[step, word]), 6),
                    runners_up=tuple((words[rival], round(float(probabilities[rival]), 6)) for rival in rivals),
                )
            )
        return tuple(traces)


def _floats(values: ArrayLike) -> tuple[float, ...]:
    return tuple(np.asarray(values, np.float64).round(6).tolist())


def _jpeg(picture: Image, aspect: float) -> str:
    """The backbone's square picture, back in the video's own shape."""
    size = (max(1, round(THUMBNAIL_SIDE * min(aspect, 1))), max(1, round(THUMBNAIL_SIDE / max(aspect, 1))))
    _, encoded = cv2.imencode(".jpg", cv2.resize(picture[..., ::-1], size), [cv2.IMWRITE_JPEG_QUALITY, 85])
    return base64.b64encode(encoded.tobytes()).decode()
