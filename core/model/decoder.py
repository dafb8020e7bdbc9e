"""The LSTM decoder with adaptive attention (Eq. 23-27).

The LSTM reads words only. Before a word is chosen, Eq. 23-27 weigh the keyframes and the sentinel. Those weights mix
both the keyframes' features and their word matches; nothing else of the video reaches the word.

Departure: the attention shown is that of the word once chosen, each weight times its keyframe's match with the word
(Bayes' rule). Eq. 24 alone is formed before the word is known, and spreads evenly over the keyframes.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from core.model.config import DataSizes, ModelConfig
from core.model.encoder import Memory
from core.model.vocabulary import UNKNOWN

NEVER = -100.0


@dataclass(frozen=True)
class Prediction:
    """One row a query."""

    logits: Tensor  # (rows, V), match_bonus included
    match_bonus: Tensor  # (rows, V): what the keyframes' word matches added
    weights: Tensor  # (rows, T + 1): the keyframes', then the sentinel's, before the word is known
    videos: Tensor  # (rows,)

    def attention(self, memory: Memory, words: Tensor) -> Tensor:
        """(rows, T + 1): the share of each row's word that each keyframe, then the sentinel, accounts for."""
        shares = self.weights * F.pad(memory.concepts.matches[self.videos, :, words], (0, 1)).exp()
        return shares / shares.sum(1, keepdim=True)


class SentinelLSTM(nn.Module):
    """An LSTM cell with a fifth gate, which gives g_t. The paper has no equation for it; this is Lu et al., 2017."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.from_word = nn.Linear(input_width, 5 * width)
        self.from_hidden = nn.Linear(width, 5 * width, bias=False)

    def forward(self, word: Tensor, state: Tensor) -> Tensor:
        """A state is (rows, 3, C): the hidden state h_t, the sentinel g_t and the cell."""
        hidden, _, cell = state.unbind(1)
        gates, update = (self.from_word(word) + self.from_hidden(hidden)).split(4 * self.width, -1)
        admit, keep, show, guard = gates.sigmoid().chunk(4, -1)
        cell = keep * cell + admit * update.tanh()
        visible = cell.tanh()
        return torch.stack([show * visible, guard * visible, cell], 1)


class Decoder(nn.Module):
    def __init__(self, config: ModelConfig, sizes: DataSizes) -> None:
        super().__init__()
        width, word_width = config.width, config.word_width
        self.attends = "adaptive-attention" not in config.without
        self.words = nn.Parameter(torch.randn(sizes.vocabulary, word_width) * word_width**-0.5)  # input and output
        self.starts = nn.Parameter(torch.randn(sizes.styles, word_width))
        self.word_bias = nn.Parameter(torch.zeros(sizes.vocabulary))
        self.word_bias.data[UNKNOWN] = NEVER  # it is read, but never a target
        self.repeat_bias = nn.Parameter(torch.zeros(sizes.vocabulary))  # for a word already said
        self.lstm = SentinelLSTM(word_width, width)
        self.query = nn.Linear(width, config.attention_width, bias=False)
        self.sentinel_key = nn.Linear(width, config.attention_width)
        self.score = nn.Linear(config.attention_width, 1, bias=False)
        self.loyalty = nn.Parameter(torch.tensor(0.4))  # to the keyframes that match the sentence so far
        self.from_context = nn.Linear(width, 2 * width)
        self.from_hidden = nn.Linear(width, 2 * width, bias=False)
        self.output = nn.Linear(width, word_width)
        self.shortcut = nn.Linear(width, word_width, bias=False)
        self.dropout = nn.Dropout(config.dropout)

    def start(self, styles: Tensor) -> Tensor:
        """The state before the first word."""
        return self.lstm(self.starts[styles], self.starts.new_zeros(len(styles), 3, self.lstm.width))

    def advance(self, words: Tensor, state: Tensor) -> Tensor:
        return self.lstm(self._embed(words), state)

    def follow(self, memory: Memory, sentences: Tensor, lengths: Tensor, styles: Tensor) -> tuple[Prediction, Tensor]:
        """Predict each word of sentences (B, S, L) from those before it. Returns a row a word, and those words."""
        flat = sentences.flatten(0, 1)
        packed = pack_padded_sequence(flat, lengths.flatten().cpu(), True, enforce_sorted=False)
        sizes = packed.batch_sizes.tolist()
        states = [self.start(styles.repeat_interleave(sentences.shape[1])[packed.sorted_indices])]
        for embedded, still_going in zip(self._embed(packed.data).split(sizes), sizes[1:], strict=False):
            states.append(self.lstm(embedded[:still_going], states[-1][:still_going]))
        steps = packed._replace(data=torch.cat(states)[:, :2])
        padded, _ = pad_packed_sequence(steps, batch_first=True, total_length=flat.shape[1])
        places = torch.arange(flat.shape[1], device=flat.device)
        sentence, place = (places < lengths.view(-1, 1)).nonzero().T
        said = torch.where(places < place[:, None], flat[sentence], UNKNOWN)
        return self.predict(memory, padded[sentence, place], said, lengths.sum(1)), flat[sentence, place]

    def predict(self, memory: Memory, states: Tensor, said: Tensor, counts: Tensor) -> Prediction:
        """The word to follow each row of `said`, which UNKNOWN pads. Each video in turn has `counts` rows."""
        hidden, sentinel = states[:, 0], states[:, 1]
        asked = torch.arange(int(counts.max()), device=counts.device) < counts[:, None]  # (B, Q)
        videos, rows = asked.nonzero()[:, 0], asked.flatten().nonzero()[:, 0]
        weights = self._weigh(memory, videos, hidden, sentinel, said)
        by_video = weights.new_zeros(*asked.shape, weights.shape[1]).index_put((asked,), weights)

        def mixed(values: Tensor) -> Tensor:
            return (by_video[..., : values.shape[1]] @ values).flatten(0, 1).index_select(0, rows)

        context = mixed(memory.keyframes) + weights[:, -1:] * sentinel  # Eq. 25-26
        hidden = self.dropout(hidden)
        value, gate = (self.from_context(self.dropout(context)) + self.from_hidden(hidden)).chunk(2, -1)
        meaning = self.output(self.dropout(value * F.silu(gate))) + self.shortcut(hidden)
        match_bonus = mixed(memory.odds).log()
        logits = self.word_logits(meaning) + match_bonus
        repeats = torch.where(said == UNKNOWN, 0, self.repeat_bias[said]).to(logits.dtype)
        return Prediction(logits.scatter_add_(1, said, repeats), match_bonus, weights, videos)

    def word_logits(self, meaning: Tensor) -> Tensor:
        return F.linear(meaning, self.words, self.word_bias)

    def _weigh(self, memory: Memory, videos: Tensor, hidden: Tensor, sentinel: Tensor, said: Tensor) -> Tensor:
        evenly = memory.evenly[videos]
        if not self.attends:
            return F.pad(evenly, (0, 1))
        query = self.query(hidden)
        # Averaging over the keyframes keeps the sentinel's odds the same for one as for many.
        scores = self.score(torch.tanh(memory.keys[videos] + query[:, None]))[..., 0] + evenly.log()  # Eq. 23
        sentinel_score = self.score(torch.tanh(self.sentinel_key(sentinel) + query))
        reliance = torch.sigmoid(sentinel_score - scores.logsumexp(1, keepdim=True))  # Eq. 27
        so_far = memory.concepts.matches.detach()[videos[:, None], :, said].sum(1)
        return torch.cat([(scores + self.loyalty * so_far).softmax(1) * (1 - reliance), reliance], 1)  # Eq. 24

    def _embed(self, words: Tensor) -> Tensor:
        return self.dropout(F.embedding(words, self.words) * self.words.shape[1] ** 0.5)
