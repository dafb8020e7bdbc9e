"""Beam search, for any number of videos at once. Several searches run side by side, from cautious to bold."""

from dataclasses import dataclass, field
from functools import lru_cache

import torch
import torch.nn.functional as F
from torch import Tensor

from core.model.choice import ChoiceWeights, merit
from core.model.encoder import Memory
from core.model.grammar import Grammar
from core.model.network import Network
from core.model.vocabulary import END, MAX_WORDS, Vocabulary

IMPOSSIBLE = -1e9
KEPT = 6  # candidates returned
PATIENCE = 1.1  # a search ends when its beams are this many times as surprising, word for word, as its best sentence

_grammar = lru_cache(maxsize=4)(Grammar)


@dataclass(frozen=True)
class SearchOptions:
    beams: int = 4
    boosts: tuple[float, ...] = (0.0, 0.35, 0.7)  # a search for each, which adds this share of the match bonus again
    choice: ChoiceWeights = field(default_factory=ChoiceWeights)


@dataclass(frozen=True)
class Hypothesis:
    words: tuple[int, ...]  # with its END
    merit: float
    log_probability: float


@torch.inference_mode()
def beam_search(
    network: Network, memory: Memory, vocabulary: Vocabulary, options: SearchOptions
) -> list[list[Hypothesis]]:
    """Each video's candidates, the best first."""
    sentences, log_probabilities, valid = _finished(network, memory, _grammar(vocabulary, network.lexicon), options)
    merits = merit(sentences, log_probabilities, memory, network, options.choice)
    return list(map(_best_distinct, sentences, merits.where(valid, IMPOSSIBLE), log_probabilities.sum(-1)))


def _finished(network: Network, memory: Memory, grammar: Grammar, options: SearchOptions) -> tuple[Tensor, ...]:
    """Every beam ended at every step (B, S, L), its words' log-probabilities, and whether it may end there (B, S)."""
    decoder, videos, beams, device = network.decoder, len(memory.keys), options.beams, memory.keys.device
    boosts = torch.tensor(options.boosts, device=device).repeat_interleave(beams).repeat(videos)[:, None]
    rows, searches = len(boosts), len(boosts) // beams
    counts = torch.full((videos,), rows // videos, device=device)
    first_beam = torch.arange(0, rows, beams, device=device)[:, None]
    state = decoder.start(counts.new_zeros(rows))
    sentences, so_far = counts.new_zeros(rows, 0), boosts.new_zeros(rows, 0)
    totals = F.pad(boosts.new_zeros(searches, 1), (0, beams - 1), value=IMPOSSIBLE)
    width = min(beams, len(decoder.words))
    best_ended = totals.new_full((searches,), IMPOSSIBLE)
    finished = []

    for length in range(1, MAX_WORDS + 2):
        predicted = decoder.predict(memory, state, sentences, counts)
        log_probabilities = predicted.logits.log_softmax(1)
        boosted = predicted.logits.addcmul(boosts, predicted.match_bonus).log_softmax(1)
        extended = totals[..., None] + boosted.where(grammar.allowed(sentences), IMPOSSIBLE).view(searches, beams, -1)

        may_end = extended[..., END] > IMPOSSIBLE / 2
        best_ended = best_ended.maximum((extended[..., END] / length).where(may_end, IMPOSSIBLE).amax(1))
        padding = (0, MAX_WORDS + 1 - length)
        ended = (
            F.pad(F.pad(sentences, (0, 1)), padding),
            F.pad(torch.cat([so_far, log_probabilities[:, END, None]], 1), padding),
        )
        finished.append((*(part.view(videos, -1, MAX_WORDS + 1) for part in ended), may_end.view(videos, -1)))

        extended[..., END] = IMPOSSIBLE
        # The best pairs of beam and word are among the best words, and `topk` is slow on long rows.
        shortlist = extended.amax(1).topk(width).indices
        totals, choices = extended.gather(2, shortlist[:, None].expand(-1, beams, -1)).flatten(1).topk(beams)
        # A search is closed for good once its beams fall behind, so that slower batch mates cannot change its result.
        totals[totals[:, 0] / (length + 1) <= PATIENCE * best_ended] = IMPOSSIBLE
        if (totals <= IMPOSSIBLE / 2).all():
            break
        parents, words = (first_beam + choices // width).flatten(), shortlist.gather(1, choices % width).flatten()
        sentences = torch.cat([sentences[parents], words[:, None]], 1)
        so_far = torch.cat([so_far[parents], log_probabilities[parents, words, None]], 1)
        state = decoder.advance(words, state[parents])
    return tuple(torch.cat(part, 1) for part in zip(*finished, strict=True))


def _best_distinct(sentences: Tensor, merits: Tensor, log_probabilities: Tensor) -> list[Hypothesis]:
    found: dict[tuple[int, ...], Hypothesis] = {}
    for index in merits.argsort(descending=True, stable=True).tolist():
        if found and (len(found) == KEPT or merits[index] <= IMPOSSIBLE):
            break
        words = (*(word for word in sentences[index].tolist() if word != END), END)
        found.setdefault(words, Hypothesis(words, float(merits[index]), float(log_probabilities[index])))
    return list(found.values())
