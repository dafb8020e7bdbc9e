"""Which words people would use of a video, in any order. Finished sentences are measured against it."""

import torch
from torch import Tensor, nn

from core.model.config import ModelConfig
from core.model.encoder import Memory

PACE = 0.3  # slows what is learned, since the word matches are good from the first step


class Expectation(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.trust = nn.Parameter(torch.tensor([0.4, 0.4]))  # in what any keyframe shows, and in what all of them show
        self.dropout = nn.Dropout(config.dropout)
        self.meaning = nn.Linear(config.width, config.word_width, bias=False)
        nn.init.zeros_(self.meaning.weight)

    def forward(self, memory: Memory, words: Tensor, log_frequencies: Tensor) -> Tensor:
        """Log-probabilities (B, V), given the decoder's word embeddings and how common the words are."""
        in_any, in_all = memory.mean(memory.odds[:, :-1].detach()).log(), memory.mean(memory.concepts.matches.detach())
        learned = self.meaning(PACE * self.dropout(memory.mean(memory.keyframes))) @ words.T
        return (log_frequencies + self.trust[0] * in_any + self.trust[1] * in_all + learned).log_softmax(1)
