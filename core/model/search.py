"""Beam search and sampling, for any number of videos at once."""

from dataclasses import dataclass

import torch
from torch import Tensor

from core.model.decoder import Decoder
from core.model.encoder import Memory
from core.model.vocabulary import END, MAX_WORDS, UNKNOWN, Vocabulary
from core.text import FUNCTION_WORDS

CANNOT_END = FUNCTION_WORDS | {"his", "its", "some", "their"}
IMPOSSIBLE = -1e9


@dataclass(frozen=True)
class SearchOptions:
    beams: int = 4
    length_penalty: float = 1.0  # sentences are ranked by log-probability over length to this power


@torch.inference_mode()
def beam_search(decoder: Decoder, memory: Memory, vocabulary: Vocabulary, options: SearchOptions) -> list[list[int]]:
    """Each video's best sentence, with its END."""
    videos, beams, device = len(memory.tokens), options.beams, memory.tokens.device
    counts = torch.full((videos,), beams, device=device)
    first_beam = torch.arange(videos, device=device)[:, None] * beams
    state = decoder.start(torch.zeros(videos * beams, dtype=torch.long, device=device))
    sentences = torch.zeros(videos * beams, 0, dtype=torch.long, device=device)
    totals = torch.full((videos, beams), IMPOSSIBLE, device=device)
    totals[:, 0] = 0
    best: list[list[int]] = [[END] for _ in range(videos)]
    best_scores = torch.full((videos,), IMPOSSIBLE, device=device)

    for length in range(1, MAX_WORDS + 2):
        log_probabilities = decoder.predict(memory, state, counts).logits.log_softmax(-1)
        _forbid_bad_words(log_probabilities, sentences, vocabulary)
        extended = totals[..., None] + log_probabilities.unflatten(0, (videos, beams))  # (B, beams, V)

        ended_scores, ended_beams = (extended[..., END] / length**options.length_penalty).max(1)
        for video in ((ended_scores > best_scores) & (ended_scores > IMPOSSIBLE / 1e3)).nonzero()[:, 0].tolist():
            best[video] = [*sentences[video * beams + ended_beams[video]].tolist(), END]
            best_scores[video] = ended_scores[video]

        extended[..., END] = IMPOSSIBLE
        totals, choices = extended.flatten(1).topk(beams)
        # A video is closed for good once its beams fall behind, so that slower batch mates cannot change its result.
        totals[totals[:, 0] / (length + 1) ** options.length_penalty <= best_scores] = IMPOSSIBLE
        if (totals <= IMPOSSIBLE).all():
            break
        parents, words = (first_beam + choices // len(vocabulary)).flatten(), (choices % len(vocabulary)).flatten()
        sentences = torch.cat([sentences[parents], words[:, None]], 1)
        state = decoder.advance(words, state[parents])
    return best


@torch.no_grad()
def sample_sentences(
    decoder: Decoder, memory: Memory, styles: Tensor, count: int, temperature: float
) -> tuple[Tensor, Tensor]:
    """`count` random sentences a video, as (B, S, L) padded with END, and their lengths (B, S).

    No word is forbidden: a forced word is one the model finds unlikely, and punishing those makes training diverge.
    """
    going = styles.new_ones(len(styles) * count, dtype=torch.bool)
    state, sentences = decoder.start(styles.repeat_interleave(count)), styles.new_zeros(len(going), 0)
    lengths = styles.new_zeros(len(going))
    while going.any() and sentences.shape[1] <= MAX_WORDS:
        logits = decoder.predict(memory, state, going.view(-1, count).sum(1)).logits
        words = torch.multinomial((logits / temperature).softmax(1), 1)[:, 0]
        sentences = torch.cat([sentences, torch.full_like(lengths, END).masked_scatter(going, words)[:, None]], 1)
        lengths += going
        going = sentences[:, -1] != END
        state = decoder.advance(words[words != END], state[words != END])
    return sentences.unflatten(0, (-1, count)), lengths.view(-1, count)


def _forbid_bad_words(log_probabilities: Tensor, sentences: Tensor, vocabulary: Vocabulary) -> None:
    """No unknown word, empty sentence, dangling ending, doubled word or repeated pair of words."""
    log_probabilities[:, UNKNOWN] = IMPOSSIBLE
    if sentences.shape[1] == 0:
        log_probabilities[:, END] = IMPOSSIBLE
        return
    last, cannot_end = sentences[:, -1:], sentences.new_tensor(vocabulary.ids(CANNOT_END))
    log_probabilities[torch.isin(last[:, 0], cannot_end), END] = IMPOSSIBLE
    followed_last = torch.where(sentences[:, :-1] == last, sentences[:, 1:], UNKNOWN)
    log_probabilities.scatter_(1, torch.cat([last, followed_last], 1), IMPOSSIBLE)
