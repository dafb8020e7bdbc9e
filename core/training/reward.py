"""How good a sampled caption is: its CIDEr, and how well it tells its own clip from all the others."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from core.evaluation.metrics import DocumentFrequencies, Sentence, cider_d
from core.model.vocabulary import MARKERS, Vocabulary
from core.training.corpus import Example

DISTINCTNESS = 0.05  # CIDEr alone rewards "a man is talking"
TEMPERATURE = 0.05
RIVALS = 2000


class Reward:
    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary) -> None:
        self._examples, self._vocabulary = examples, vocabulary
        self._frequencies = DocumentFrequencies.of(list(map(_ended, example.captions)) for example in examples)
        rivals = examples[:: 1 + len(examples) // RIVALS]
        counts = torch.stack([self._count(example) for example in rivals])
        self._rarity = ((1 + len(rivals)) / (1 + (counts > 0).sum(0))).log()
        self._rarity[: len(MARKERS)] = 0
        self._rivals = self._profile(counts).T.contiguous()  # (V, rivals)

    def __call__(self, clip: int, sentences: Tensor) -> Tensor:
        """One reward for each of the sentences (S, L) about `examples[clip]`."""
        example = self._examples[clip]
        truths = list(map(_ended, example.captions))
        ciders = [
            cider_d(_ended(self._vocabulary.decode(ids)), truths, self._frequencies) for ids in sentences.tolist()
        ]
        said = self._profile(torch.zeros(len(sentences), len(self._vocabulary)).scatter(1, sentences, 1))
        own = said @ self._profile(self._count(example))
        used = sentences.unique()
        nearness = torch.cat([own[:, None], said[:, used] @ self._rivals[used]], 1)
        return torch.tensor(ciders) + DISTINCTNESS * (nearness / TEMPERATURE).log_softmax(1)[:, 0]

    def _count(self, example: Example) -> Tensor:
        words = [word for caption in example.captions for word in self._vocabulary.encode(caption)]
        return torch.tensor(words).bincount(minlength=len(self._vocabulary))

    def _profile(self, counts: Tensor) -> Tensor:
        return F.normalize(counts * self._rarity, dim=-1)


def _ended(caption: str) -> Sentence:
    """With the end as a word, or a dangling "... in a" would earn its n-grams for free."""
    return Sentence(f"{caption} _end_")
