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
from core.evidence import gather_evidence
from core.features.extract import Extractor
from core.model.config import ModelConfig
from core.training import feature_cache, trainer
from core.training.corpus import Example, load_corpus
from core.training.learner import Learner
from core.training.options import PRESETS, Sources, TrainingOptions
from core.training.trainer import Trainer, progress_path
from core.training.validation import Validation, validate
from core.video.survey import survey_video
from tests.clips import SAMPLES, texture, write_video

CAPTIONS = {"dog": ["a dog lies down", "a dog lies still"], "cockatoo": ["a bird looks around", "a bird looks up"]}
SMALL = TrainingOptions(steps=6, videos_per_step=4, validate_every=2, model=ModelConfig(48, 16, 8, 8, 2, 16, 2))


@pytest.fixture(scope="module", autouse=True)
def private_feature_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(feature_cache, "feature_folder", lambda: folder)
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


def test_the_paper_preset_trains_a_resnet_model_on_its_own_split(tmp_path, capsys):
    captions = {}
    for animal, sentences in CAPTIONS.items():
        picture = survey_video(SAMPLES / f"{animal}.mp4").candidates[0].picture
        for shift in range(10):
            captions[write_video(tmp_path / f"{animal}{shift}.mp4", [np.roll(picture, shift, 1)]).stem] = sentences
    (tmp_path / "captions.json").write_text(json.dumps({**captions, "unfilmed": ["a rare word"] * 5}))
    output = tmp_path / "paper.safetensors"
    options = ["--preset", "paper", "--backbone", "microsoft/resnet-50", "--steps", 3, "--output", output]
    with pytest.raises(SystemExit) as finished:
        main(list(map(str, ["train", tmp_path, tmp_path / "captions.json", *options])))
    assert finished.value.code == 0
    assert "On the 6 test clips" in capsys.readouterr().out
    captioner = Captioner(output)
    network, words = captioner.checkpoint.network, captioner.checkpoint.vocabulary.words
    assert (network.config.width, network.config.dropout, network.sizes.embedding_width) == (1024, 0.5, 2048)
    assert "rare" not in words  # five uses are not more than five
    trace = captioner.caption(SAMPLES / "dog.mp4")
    assert trace.words and set(trace.caption.split()) <= set(words)
    assert PRESETS["paper"].features.backbone == "microsoft/resnet-152"


def test_the_split_is_65_30_5_with_no_clip_in_two_parts(cpu, tmp_path):
    names = [write_video(tmp_path / f"{seed}.mp4", [texture(seed)]).stem for seed in range(40)]
    (tmp_path / "captions.json").write_text(json.dumps(dict.fromkeys(names, "a pattern")))
    corpus = load_corpus(
        Sources(tmp_path, tmp_path / "captions.json"), replace(PRESETS["paper"], features=SMALL.features), cpu
    )
    assert [len(part) for part in (corpus.training, corpus.test, corpus.validation)] == [26, 12, 2]
    assert {clip.name for clip in corpus.training + corpus.test + corpus.validation} == set(names)


def test_features_are_extracted_once(sources, corpus, cpu, monkeypatch):
    extracted, extract = [], Extractor.extract
    monkeypatch.setattr(
        Extractor, "extract", lambda self, video, *rest: extracted.append(video.name) or extract(self, video, *rest)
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
        return Validation(remaining.pop(0), None)

    monkeypatch.setattr(trainer, "validate", next_score)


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


def test_the_rate_falls_tenfold_after_a_plateau(corpus, cpu, tmp_path, monkeypatch):
    rates = []
    monkeypatch.setattr(Learner, "learn", lambda _, step, rate: rates.append(rate) or 0.0)
    scripted_validation(monkeypatch, 5, 4, 6, 6, 3, 7)
    options = replace(SMALL, validate_every=1, plateau_patience=2, learning_rate=1)
    Trainer(corpus, options, cpu).run(tmp_path / "model")
    assert rates == pytest.approx([1, 1, 1, 1, 1, 0.1])


def test_a_fifth_of_the_validation_clips_fall_below_the_calibrated_merit(captioner, random_features):
    clips = [Example(str(seed), [f"clip {seed}"], features=random_features(2, seed)) for seed in range(20)]
    checkpoint = replace(captioner.checkpoint, confident_merit=validate(captioner.checkpoint, clips).confident_merit)
    assert sum(gather_evidence(checkpoint, clip.features).low_confidence for clip in clips) == 4
    assert validate(checkpoint, clips[:5]).confident_merit is None
