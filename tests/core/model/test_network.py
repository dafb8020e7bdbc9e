from dataclasses import replace
from itertools import pairwise

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from core.features.extract import Extractor
from core.model.batch import VideoBatch
from core.model.choice import ChoiceWeights, merit
from core.model.grammar import CANNOT_END
from core.model.search import SearchOptions, beam_search
from core.model.vocabulary import END, UNKNOWN
from core.text import FUNCTION_WORDS
from core.training.validation import caption_features
from tests.clips import SAMPLES


@pytest.fixture(scope="module")
def checkpoint(captioner):
    return captioner.checkpoint


@torch.inference_mode()
def follow(checkpoint, videos, sentence):
    device = checkpoint.network.decoder.words.device
    memory = checkpoint.network.encoder(VideoBatch.of(videos, device))
    ids = torch.tensor([[checkpoint.vocabulary.encode(sentence)]] * len(videos), device=device)
    lengths = torch.full(ids.shape[:2], ids.shape[2], device=device)
    return checkpoint.network.decoder.follow(memory, ids, lengths, lengths[:, 0] * 0)[0]


@settings(max_examples=10)
@given(st.lists(st.integers(1, 6), min_size=2, max_size=4))
def test_padding_changes_nothing(checkpoint, random_features, sizes):
    videos = [random_features(size, seed) for seed, size in enumerate(sizes)]
    assert caption_features(checkpoint, videos) == [caption_features(checkpoint, [video])[0] for video in videos]
    alone = torch.cat([follow(checkpoint, [video], "a dog runs").logits for video in videos])
    torch.testing.assert_close(follow(checkpoint, videos, "a dog runs").logits, alone, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("stream", ["appearance", "regions", "flow", "scenes"])
def test_every_stream_reaches_the_words(checkpoint, random_features, stream):
    video, other = random_features(4, 0), random_features(4, 1)
    embeddings = video.embeddings.copy()
    views = {"appearance": slice(0, 1), "regions": slice(1, None)}.get(stream, slice(0))
    embeddings[:, views] = other.embeddings[:, views]
    changes = {"flow": {"flow": other.flow}, "scenes": {"scenes": video.scenes * 0}}.get(stream, {})
    before, after = (
        follow(checkpoint, [v], "a dog runs").logits for v in (video, replace(video, embeddings=embeddings, **changes))
    )
    assert (before - after).abs().max() > 1e-3


def test_attention_is_the_only_route_from_video_to_word(checkpoint, random_features):
    decoder, videos = checkpoint.network.decoder, [random_features(4, 0), random_features(4, 1)]
    # The sentinel's score is the one with no keyframe axis; raising it shuts the video out.
    hook = decoder.score.register_forward_hook(lambda _, __, score: score + 100 if score.ndim == 2 else score)
    try:
        first, second = follow(checkpoint, videos, "a dog runs").logits.chunk(2)
    finally:
        hook.remove()
    torch.testing.assert_close(first, second)


@torch.inference_mode()
def test_sentences_are_well_formed_even_for_noise(checkpoint, random_features):
    network, vocabulary = checkpoint.network, checkpoint.vocabulary
    videos = [random_features(4, seed) for seed in range(30)]
    memory = network.encoder(VideoBatch.of(videos, network.decoder.words.device))
    for candidates in beam_search(network, memory, vocabulary, SearchOptions(boosts=(0, 2))):
        assert [candidate.merit for candidate in candidates] == sorted((c.merit for c in candidates), reverse=True)
        assert len({candidate.words for candidate in candidates}) == len(candidates) > 1
        for *ids, last in (candidate.words for candidate in candidates):
            words = vocabulary.decode(ids).split()
            content = [word for word in words if word not in FUNCTION_WORDS]
            assert last == END
            assert not {END, UNKNOWN} & set(ids)
            assert words[-1] not in CANNOT_END
            assert len(set(pairwise(words))) == len(words) - 1
            assert len(set(content)) == len(content)
            assert not any(f"{word}s" in content for word in content if len(word) > 2)
            assert not any(
                word == following or (word == "a" and following[0] in "aeio") for word, following in pairwise(words)
            )


@torch.inference_mode()
def test_a_candidates_log_probability_is_the_models_and_not_the_boosted_searchs(checkpoint, random_features):
    video, network = random_features(4, 0), checkpoint.network
    memory = network.encoder(VideoBatch.of([video], network.decoder.words.device))
    for candidate in beam_search(network, memory, checkpoint.vocabulary, SearchOptions(boosts=(1,)))[0]:
        logits = follow(checkpoint, [video], checkpoint.vocabulary.decode(candidate.words)).logits
        expected = logits.log_softmax(1)[range(len(logits)), list(candidate.words)].sum()
        assert candidate.log_probability == pytest.approx(expected.item(), abs=1e-3)


@torch.inference_mode()
def test_merit_favours_what_the_video_shows_said_once_and_at_the_usual_length(checkpoint):
    network, device = checkpoint.network, checkpoint.network.decoder.words.device
    memory = network.encoder(
        VideoBatch.of([Extractor(checkpoint.features, device).extract(SAMPLES / "dog.mp4")], device)
    )

    def measured(sentence, **weight):
        ids = torch.tensor([[checkpoint.vocabulary.encode(sentence)]], device=device)
        return merit(ids, torch.zeros_like(ids), memory, network, replace(ChoiceWeights(0, 0, 0, 0), **weight))

    assert measured("a dog is resting", coverage=1) > 3 * measured("a man is talking", coverage=1)
    assert measured("a plane and an airplane", redundancy=1) < measured("a plane and a dog", redundancy=1) == 0
    assert measured("a dog", length=1) < measured("a dog is lying on the floor at home", length=1)


def test_captions_end_where_the_model_finds_an_end_likely(checkpoint, random_features):
    videos = [random_features(4, seed) for seed in range(30)]
    for video, caption in zip(videos, caption_features(checkpoint, videos), strict=True):
        assert follow(checkpoint, [video], caption).logits[-1].softmax(0)[END] > 0.08


def test_a_training_keyframe_cannot_recall_its_own_topic(checkpoint):
    bank, topic = checkpoint.network.encoder.concepts, 7
    views = (bank.topics[topic] @ bank.basis.T).expand(1, 1, 10, -1)
    recalled, barred = (bank(views, own).gists[0, 0] for own in (None, torch.tensor([[topic]], device=views.device)))
    assert (
        torch.cosine_similarity(recalled, bank.topics[topic], 0) > 0.99 > torch.cosine_similarity(barred, recalled, 0)
    )
