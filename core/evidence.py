"""From keyframe features to a sentence's words, each with the reasons for it."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from core.checkpoint import Checkpoint
from core.errors import UserError
from core.features.extract import VideoFeatures
from core.model.batch import VideoBatch
from core.model.choice import merit
from core.model.decoder import Prediction
from core.model.encoder import Memory
from core.model.search import beam_search
from core.model.vocabulary import END, UNKNOWN
from core.text import split_words
from core.trace import CandidateTrace, WordTrace, rounded

RUNNERS_UP = 3
MAX_TRACED_WORDS = 60


@dataclass(frozen=True)
class Evidence:
    words: tuple[WordTrace, ...] = ()
    candidates: tuple[CandidateTrace, ...] = ()
    traced: CandidateTrace | None = None
    channel_weights: tuple[float, ...] = ()
    low_confidence: bool = False


@torch.inference_mode()
def gather_evidence(
    checkpoint: Checkpoint, features: VideoFeatures, sentence: str = "", faithfulness: bool = False
) -> Evidence:
    """For the given sentence, or else for the model's own."""
    network, vocabulary, memory = checkpoint.network, checkpoint.vocabulary, _encode(checkpoint, [features])
    [found] = beam_search(network, memory, vocabulary, checkpoint.search)
    candidates = tuple(
        CandidateTrace(vocabulary.decode(one.words), *rounded([one.merit, one.log_probability])) for one in found
    )
    words = _words_of(sentence) if sentence.strip() else candidates[0].text.split()
    # The winner is replayed, so that no evidence can come from a beam that lost.
    steps, said = _follow(checkpoint, memory, words)
    traces, traced = _word_traces(checkpoint, memory, steps, said, words), None
    if sentence.strip():
        chances = _log_chances(steps, said) * (said != UNKNOWN)
        worth = merit(said[None, None], chances[None, None], memory, network, checkpoint.search.choice)
        traced = CandidateTrace(" ".join(words), *rounded([float(worth), float(chances.sum())]))
    if faithfulness and len(features.scenes) > 1:
        without = _chances_without_each_keyframe(checkpoint, features, words)
        traces = tuple(replace(word, without=tuple(row)) for word, row in zip(traces, without, strict=True))
    unsure = not traced and checkpoint.confident_merit is not None and found[0].merit < checkpoint.confident_merit
    return Evidence(traces, candidates, traced, rounded(memory.channel_weights[0].tolist()), unsure)


def _words_of(sentence: str) -> list[str]:
    words = split_words(sentence)
    if not 1 <= len(words) <= MAX_TRACED_WORDS:
        raise UserError(f"A sentence to trace needs 1 to {MAX_TRACED_WORDS} words; this has {len(words)}.")
    return words


def _encode(checkpoint: Checkpoint, videos: list[VideoFeatures]) -> Memory:
    return checkpoint.network.encoder(VideoBatch.of(videos, checkpoint.network.decoder.words.device))


def _follow(checkpoint: Checkpoint, memory: Memory, words: list[str]) -> tuple[Prediction, Tensor]:
    """The same sentence on each of the videos."""
    ids = torch.tensor([*checkpoint.vocabulary.ids(words), END], device=memory.keys.device)
    sentences = ids.expand(len(memory.keys), 1, -1)
    lengths = ids.new_full(sentences.shape[:2], len(ids))
    return checkpoint.network.decoder.follow(memory, sentences, lengths, ids.new_zeros(len(sentences)))


def _log_chances(steps: Prediction, said: Tensor) -> Tensor:
    return steps.logits.log_softmax(1).gather(1, said[:, None])[:, 0]


def _word_traces(
    checkpoint: Checkpoint, memory: Memory, steps: Prediction, said: Tensor, words: list[str]
) -> tuple[WordTrace, ...]:
    vocabulary, traces = checkpoint.vocabulary.words, []
    rows = zip(
        words, said.tolist(), steps.logits.softmax(1), steps.attention(memory, said), steps.match_bonus, strict=False
    )
    for word, index, chances, attention, bonuses in rows:
        likeliest = chances.topk(min(RUNNERS_UP + 1, len(vocabulary))).indices.tolist()
        rivals = [rival for rival in likeliest if rival != index][:RUNNERS_UP]
        views = attention[:-1, None] * memory.concepts.view_scores[0, ..., index].softmax(1)
        traces.append(
            WordTrace(
                word=word,
                probability=float(chances[index]),
                sentinel=round(float(attention[-1]), 6),
                attention=rounded(attention[:-1].tolist()),
                regions=tuple(map(rounded, views[:, 1:].tolist())),
                match_bonus=round(float(bonuses[index]), 6),
                runners_up=tuple((vocabulary[rival], round(float(chances[rival]), 6)) for rival in rivals),
                known=index != UNKNOWN,
            )
        )
    return tuple(traces)


def _chances_without_each_keyframe(
    checkpoint: Checkpoint, features: VideoFeatures, words: list[str]
) -> list[list[float]]:
    """A row a word. The rest are encoded afresh, so that fusion brings them nothing of the missing keyframe."""
    keyframes = range(len(features.scenes))
    memory = _encode(checkpoint, [features.only([kept for kept in keyframes if kept != gone]) for gone in keyframes])
    return _log_chances(*_follow(checkpoint, memory, words)).exp().view(len(keyframes), -1).T[:-1].tolist()
