import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from app.cli import main
from core.captioner import Captioner
from core.checkpoint import load_checkpoint
from core.errors import UserError
from core.model.config import ModelConfig
from core.training import feature_cache, trainer
from core.training.corpus import load_corpus
from core.training.options import Sources, TrainingOptions
from core.training.trainer import Trainer, progress_path
from core.video.survey import survey_video
from tests.clips import SAMPLES, write_video

CAPTIONS = {"dog": ["a dog lies down", "a dog lies still"], "cockatoo": ["a bird looks around", "a bird looks up"]}
SMALL = TrainingOptions(
    steps=3, self_critical_steps=3, videos_per_step=4, validate_every=2, model=ModelConfig(48, 16, 8, 4, 2, 16, 2)
)


@pytest.fixture(scope="module", autouse=True)
def private_feature_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(feature_cache, "cache_dir", lambda: folder)
        yield


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Three one-frame clips of each animal to learn from, and one of each to validate on."""
    root, captions = tmp_path_factory.mktemp("data"), {"unfilmed": ["a dog looks up", "a dog looks around"]}
    for animal, sentences in CAPTIONS.items():
        for index, candidate in enumerate(survey_video(SAMPLES / f"{animal}.mp4").candidates[:4]):
            folder = root / ("train" if index else "val")
            folder.mkdir(exist_ok=True)
            write_video(folder / f"{animal}{index}.mp4", [candidate.picture])
            captions[f"{animal}{index}"] = sentences
    (root / "train" / "broken.mp4").write_text("not a video")
    (root / "captions.json").write_text(json.dumps({**captions, "broken": ["a bird lies down"]}))
    return Sources(root / "train", root / "captions.json", (root / "val", root / "captions.json"))


@pytest.fixture(scope="module")
def corpus(sources, cpu):
    return load_corpus(sources, SMALL, cpu)


def test_the_command_trains_a_checkpoint_that_tells_unseen_clips_apart(sources, tmp_path):
    output, validation = tmp_path / "model.safetensors", sources.validation[0]
    command = ["train", sources.videos, sources.captions, "--val-videos", validation, "--steps", 40, "--output", output]
    with pytest.raises(SystemExit) as finished:
        main(list(map(str, command)))
    assert finished.value.code == 0
    captioner = Captioner(output)
    for animal, sentences in CAPTIONS.items():
        assert captioner.caption(validation / f"{animal}0.mp4").caption in sentences
    with pytest.raises(SystemExit, match="--overwrite"):
        main(list(map(str, command)))


def test_validation_clips_never_reach_training(sources, cpu, tmp_path):
    videos = shutil.copytree(sources.videos, tmp_path / "train")
    shutil.copy(sources.validation[0] / "dog0.mp4", videos / "dog1.mp4")  # the same footage under another name
    corpus = load_corpus(replace(sources, videos=videos), SMALL, cpu)
    assert {clip.name for clip in corpus.validation} == {"dog0", "cockatoo0"}
    assert not {"dog0", "cockatoo0", "dog1"} & {clip.name for clip in corpus.training}


def test_some_clips_are_held_out_by_default(sources, cpu):
    corpus = load_corpus(replace(sources, validation=None), SMALL, cpu)
    assert len(corpus.validation) == 2
    assert not {clip.name for clip in corpus.validation} & {clip.name for clip in corpus.training}


def test_features_are_extracted_once(sources, corpus, cpu, monkeypatch):
    extracted, extract = [], feature_cache.extract
    monkeypatch.setattr(
        feature_cache, "extract", lambda video, *rest: extracted.append(video.name) or extract(video, *rest)
    )
    again = load_corpus(sources, SMALL, cpu)
    assert extracted == ["broken.mp4"]
    assert np.array_equal(again.validation[0].features.embeddings, corpus.validation[0].features.embeddings)


def scripted_validation(monkeypatch, *scores):
    """Stands in for the validation scores; running out of them interrupts the training."""
    remaining = list(scores)

    def next_score(*_):
        if not remaining:
            raise KeyboardInterrupt
        return remaining.pop(0)

    monkeypatch.setattr(trainer, "validation_cider", next_score)


def test_an_interrupted_run_resumes_to_the_same_weights(corpus, cpu, tmp_path, monkeypatch):
    unbroken, resumed = tmp_path / "unbroken", tmp_path / "resumed"
    scripted_validation(monkeypatch, 1, 2, 3, 1)
    Trainer(corpus, SMALL, cpu).run(unbroken)
    with pytest.raises(KeyboardInterrupt):
        Trainer(corpus, SMALL, cpu).run(resumed)
    with pytest.raises(UserError, match="other data or options"):
        Trainer(corpus, replace(SMALL, seed=1), cpu).run(resumed)
    scripted_validation(monkeypatch, 2, 3)
    Trainer(corpus, SMALL, cpu).run(resumed)
    torch.testing.assert_close(*(load_checkpoint(path, cpu).network.state_dict() for path in (unbroken, resumed)))
    assert not progress_path(resumed).exists()


def test_the_best_checkpoint_is_kept_rather_than_the_last(corpus, cpu, tmp_path, monkeypatch):
    scripted_validation(monkeypatch, 9, 2, 3, 9)
    assert Trainer(corpus, SMALL, cpu).run(tmp_path / "whole") == 9
    with pytest.raises(KeyboardInterrupt):
        Trainer(corpus, SMALL, cpu).run(tmp_path / "first")
    torch.testing.assert_close(
        *(load_checkpoint(tmp_path / name, cpu).network.state_dict() for name in ("whole", "first"))
    )
