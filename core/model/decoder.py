"""The LSTM decoder with adaptive attention (Eq. 23-27).

The LSTM reads words only. All that a word knows of the video passes through that word's attention.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from core.model.config import ModelConfig
from core.model.encoder import Memory


@dataclass(frozen=True)
class Prediction:
    """One row a query."""

    logits: Tensor  # (rows, V), match_bonus included
    match_bonus: Tensor  # (rows, V): what the attended keyframes' word matches added
    attention: Tensor  # (rows, T, 1 + R)
    sentinel: Tensor  # (rows,): lambda of Eq. 27; with the attention it sums to 1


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
    def __init__(self, config: ModelConfig, vocabulary_size: int) -> None:
        super().__init__()
        width, word_width = config.width, config.word_width
        self.words = nn.Parameter(torch.randn(vocabulary_size, word_width) * word_width**-0.5)  # input and output
        self.starts = nn.Parameter(torch.randn(config.styles, word_width))
        self.word_bias = nn.Parameter(torch.zeros(vocabulary_size))
        self.lstm = SentinelLSTM(word_width, width)
        self.query = nn.Linear(width, config.attention_width, bias=False)
        self.sentinel_key = nn.Linear(width, config.attention_width)
        self.score = nn.Linear(config.attention_width, 1, bias=False)
        self.from_context = nn.Linear(width, 2 * width)
        self.from_hidden = nn.Linear(width, 2 * width, bias=False)
        self.output = nn.Linear(width, word_width)
        self.shortcut = nn.Linear(width, word_width, bias=False)
        self.match_gate = nn.Linear(width, 1)
        self.match_trust = nn.Parameter(torch.ones(vocabulary_size))
        self.dropout = nn.Dropout(config.dropout)

    def embed(self, words: Tensor) -> Tensor:
        return F.embedding(words, self.words) * self.words.shape[1] ** 0.5

    def start(self, styles: Tensor) -> Tensor:
        """The state before the first word."""
        return self.lstm(self.starts[styles], self.starts.new_zeros(len(styles), 3, self.lstm.width))

    def advance(self, words: Tensor, state: Tensor) -> Tensor:
        return self.lstm(self.dropout(self.embed(words)), state)

    def follow(self, memory: Memory, sentences: Tensor, lengths: Tensor, styles: Tensor) -> Prediction:
        """Predict each word of sentences (B, S, L) from those before it. Rows come in order, without the padding."""
        packed = pack_padded_sequence(sentences.flatten(0, 1), lengths.flatten().cpu(), True, enforce_sorted=False)
        sizes = packed.batch_sizes.tolist()
        states = [self.start(styles.repeat_interleave(sentences.shape[1])[packed.sorted_indices])]
        for words, still_going in zip(packed.data.split(sizes), sizes[1:], strict=False):
            states.append(self.advance(words[:still_going], states[-1][:still_going]))
        steps = packed._replace(data=torch.cat(states)[:, :2])
        padded, _ = pad_packed_sequence(steps, batch_first=True, total_length=sentences.shape[2])
        real = torch.arange(sentences.shape[2], device=lengths.device) < lengths[..., None]
        return self.predict(memory, padded[real.flatten(0, 1)], real.flatten(1).sum(1))

    def predict(self, memory: Memory, states: Tensor, counts: Tensor) -> Prediction:
        """The next word for each row of `states`, of which `counts` (B,) belong to each video in turn."""
        hidden, sentinel = states[:, 0], states[:, 1]
        asked = torch.arange(int(counts.max()), device=counts.device) < counts[:, None]  # (B, Q)
        query = self.query(hidden)
        queries = query.new_zeros(*asked.shape, query.shape[1]).index_put((asked,), query)
        scores = self.score(torch.tanh(memory.keys[:, None] + queries[:, :, None, None]))[..., 0]  # Eq. 23
        # Averaging over the tokens keeps the sentinel's odds the same for one keyframe as for many.
        share = memory.present / (memory.present.sum(1, keepdim=True) * scores.shape[-1])
        scores = (scores + share.log()[:, None, :, None])[asked]  # (rows, T, 1 + R)
        sentinel_score = self.score(torch.tanh(self.sentinel_key(sentinel) + query))
        weights = torch.cat([scores.flatten(1), sentinel_score], 1).softmax(1)  # Eq. 24, 27
        attention, reliance = weights[:, :-1].view_as(scores), weights[:, -1:]

        by_video = attention.new_zeros(*asked.shape, *attention.shape[1:]).index_put((asked,), attention)
        context = (by_video.flatten(2) @ memory.tokens.flatten(1, 2))[asked] + reliance * sentinel  # Eq. 25-26
        hidden = self.dropout(hidden)
        value, gate = (self.from_context(self.dropout(context)) + self.from_hidden(hidden)).chunk(2, -1)
        meaning = self.output(self.dropout(value * F.silu(gate))) + self.shortcut(hidden)
        matched = (by_video.sum(-1) @ memory.matches)[asked]
        match_bonus = matched * F.softplus(self.match_gate(hidden)) * self.match_trust
        logits = F.linear(meaning, self.words, self.word_bias) + match_bonus
        return Prediction(logits, match_bonus, attention, reliance[:, 0])
