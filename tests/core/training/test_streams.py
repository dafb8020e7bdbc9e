"""Synthetic clips whose captions one stream alone decides: the pictures say nothing."""

import json
from dataclasses import replace

import numpy as np
import pytest

from core.captioner import Captioner
from core.features.extract import FeatureOptions
from core.keyframes import KeyframeOptions
from core.model.config import ModelConfig
from core.training.corpus import load_corpus
from core.training.options import Sources, TrainingOptions
from core.training.trainer import Trainer
from tests.clips import texture, tone, write_video

SMALL = ModelConfig(width=64, word_width=32, attention_width=16, concept_width=8, heads=2, scan_width=16, dropout=0)
TINY = replace(SMALL, without=("objects",))  # a concept bank of eight patterns only adds noise
ONE_KEYFRAME = FeatureOptions(KeyframeOptions(count=1))
DIRECTIONS = {"it drifts left": (0, -1), "it drifts right": (0, 1), "it drifts up": (-1, 0), "it drifts down": (1, 0)}
SOUNDS = ["it hums", "it whistles", "it hisses", "it rests"]


def drifting(path, seed, caption, rate=6):
    """A window that slides over a larger pattern: one that wrapped around would show its direction by the seam."""
    pattern, speed = texture(seed, 160, 160), 9 + 3 * (seed % 4)
    shifts = [np.multiply(DIRECTIONS[caption], round(speed * (index / rate - 1))) for index in range(2 * rate)]
    return write_video(path, [np.roll(pattern, shift, (0, 1))[32:-32, 32:-32] for shift in shifts], rate)


def sounding(path, seed, caption):
    rng = np.random.default_rng(seed)
    sounds = [tone(rng.uniform(200, 300), 1), tone(rng.uniform(2500, 3500), 1), rng.uniform(-1, 1, 16000), None]
    sound = sounds[SOUNDS.index(caption)]
    return write_video(path, [texture(seed)] * 3, 3, sound=None if sound is None else sound * rng.uniform(0.4, 0.9))


def make_sources(root, make_clip, captions):
    """Each pattern comes with every caption. Validation, and the tests after it, use other patterns."""
    texts = {}
    for folder, seeds in (("train", range(8)), ("val", [8])):
        (root / folder).mkdir()
        for seed in seeds:
            for caption in captions:
                texts[make_clip(root / folder / f"{seed} {caption}.mp4", seed, caption).stem] = [caption]
    (root / "captions.json").write_text(json.dumps(texts))
    return Sources(root / "train", root / "captions.json", (root / "val", root / "captions.json"))


def trained(sources, cpu, features, model=TINY):
    options = TrainingOptions(
        steps=200,
        videos_per_step=16,
        captions_per_video=1,
        learning_rate=4e-3,
        validate_every=200,
        keyframe_pool=4,
        model=model,
        features=features,
    )
    output = sources.videos.parent / "model.safetensors"
    Trainer(load_corpus(sources, options, cpu), options, cpu).run(output)
    return Captioner(output)


@pytest.fixture(scope="module")
def drifts(tmp_path_factory):
    return make_sources(tmp_path_factory.mktemp("drifts"), drifting, DIRECTIONS)


def test_the_motion_stream_learns_directions_at_any_frame_rate(drifts, cpu, tmp_path):
    captioner = trained(drifts, cpu, ONE_KEYFRAME)
    for rate in (3, 30):
        clips = [(seed, way, rate) for seed in (20, 21) for way in DIRECTIONS]
        right = sum(captioner.caption(drifting(tmp_path / "new.mp4", *clip)).caption == clip[1] for clip in clips)
        assert right >= len(clips) - 1  # chance gets a quarter; training's rounding differs between CPUs


def test_stills_cannot_tell_directions(drifts, cpu, tmp_path):
    captioner = trained(drifts, cpu, ONE_KEYFRAME, replace(TINY, without=("objects", "motion")))
    clips = [(seed, way) for seed in range(20, 24) for way in DIRECTIONS]
    right = sum(captioner.caption(drifting(tmp_path / "new.mp4", *clip)).caption == clip[1] for clip in clips)
    assert right <= len(clips) / 2


def test_the_audio_stream_learns_sounds_and_their_absence(cpu, tmp_path, vggish_weights):
    captioner = trained(
        make_sources(tmp_path, sounding, SOUNDS), cpu, replace(ONE_KEYFRAME, vggish=str(vggish_weights))
    )
    for seed in (20, 21, 22):
        traces = [captioner.caption(sounding(tmp_path / "new.mp4", seed, caption)) for caption in SOUNDS]
        assert [trace.caption for trace in traces] == SOUNDS
        assert all(trace.listens for trace in traces)
