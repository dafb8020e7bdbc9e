from dataclasses import replace
from itertools import pairwise

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from core.model.batch import VideoBatch
from core.model.search import CANNOT_END, SearchOptions, beam_search
from core.model.vocabulary import END, UNKNOWN
from core.training.validation import caption_features


@pytest.fixture(scope="module")
def checkpoint(captioner):
    return captioner.checkpoint


@torch.inference_mode()
def follow(checkpoint, videos, sentence):
    device = checkpoint.network.decoder.words.device
    memory = checkpoint.network.encoder(VideoBatch.of(videos, device))
    ids = torch.tensor([[checkpoint.vocabulary.encode(sentence)]] * len(videos), device=device)
    lengths = torch.full(ids.shape[:2], ids.shape[2], device=device)
    return checkpoint.network.decoder.follow(memory, ids, lengths, lengths[:, 0] * 0)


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
    # The sentinel's score is the one with a row a word; raising it shuts the video out.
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
    for *words, last in beam_search(network.decoder, memory, vocabulary, SearchOptions(length_penalty=2)):
        assert last == END
        assert not {END, UNKNOWN} & set(words)
        assert vocabulary.words[words[-1]] not in CANNOT_END
        assert len(set(pairwise(words))) == len(words) - 1
        assert all(word != following for word, following in pairwise(words))


def test_more_beams_find_likelier_sentences(checkpoint, random_features):
    videos = [random_features(4, seed) for seed in range(12)]

    def likelihood(beams):
        total = 0
        captions = caption_features(replace(checkpoint, search=SearchOptions(beams, 0)), videos)
        for video, caption in zip(videos, captions, strict=True):
            ids = checkpoint.vocabulary.encode(caption)
            total += follow(checkpoint, [video], caption).logits.log_softmax(1)[range(len(ids)), ids].sum()
        return total

    assert likelihood(5) > likelihood(1)
