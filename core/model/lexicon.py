"""What the training captions say of words, whatever the video: how common each is, and which may follow it."""

import torch
from torch import Tensor, nn

from core.model.config import DataSizes


class Lexicon(nn.Module):
    def __init__(self, sizes: DataSizes) -> None:
        super().__init__()
        self.usual_length = nn.Buffer(torch.tensor(1.0))  # of a caption, in words
        self.log_frequencies = nn.Buffer(torch.zeros(sizes.vocabulary))
        self.rarities = nn.Buffer(torch.zeros(sizes.vocabulary))  # inverse document frequencies, as CIDEr weighs words
        # Word w's followers lie between follower_starts[w] and [w + 1]. END's are the words that open a sentence.
        self.follower_starts = nn.Buffer(torch.zeros(sizes.vocabulary + 1, dtype=torch.int32))
        self.followers = nn.Buffer(torch.zeros(sizes.word_pairs, dtype=torch.int32))

    def may_follow(self, words: Tensor) -> Tensor:
        """(rows, V): the words that people have written after each of these."""
        distinct, rows = words.unique(return_inverse=True)
        allowed = torch.zeros(len(distinct), len(self.rarities), dtype=torch.bool, device=words.device)
        spans = zip(self.follower_starts[distinct].tolist(), self.follower_starts[distinct + 1].tolist(), strict=True)
        for row, (start, end) in zip(allowed, spans, strict=True):
            row[self.followers[start:end]] = True
        return allowed[rows]
