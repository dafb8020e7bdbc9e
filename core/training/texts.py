"""The training captions as tensors: word ids, word counts, and SigLIP's embeddings."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from core.model.vocabulary import END, MARKERS, MAX_WORDS, Vocabulary
from core.training.corpus import Example
from core.training.text_embeddings import TextEmbeddings, passage_texts, passages, word_prompt


class Captions:
    """All the videos' captions, one after another. Shapes: I videos."""

    def __init__(self, videos: Sequence[Sequence[str]], vocabulary: Vocabulary) -> None:
        encoded = [vocabulary.encode(caption) for captions in videos for caption in captions]
        self.vocabulary = vocabulary
        self.lengths = torch.tensor(list(map(len, encoded)))
        self.ids = torch.full((len(encoded), MAX_WORDS + 1), END)
        self.real = torch.arange(MAX_WORDS + 1) < self.lengths[:, None]
        self.ids[self.real] = torch.from_numpy(np.fromiter(chain.from_iterable(encoded), np.int64))
        self.counts = torch.tensor(list(map(len, videos)))  # (I,)
        self.starts = self.counts.cumsum(0) - self.counts
        self.owners = torch.arange(len(videos)).repeat_interleave(self.counts)

    def word_pairs(self, min_videos: int) -> Tensor:
        """Sorted (pairs, 2): neighbouring words in at least that many videos' captions. END also opens a sentence."""
        size, videos = len(self.vocabulary), len(self.counts)
        numbers = F.pad(self.ids[:, :-1], (1, 0), value=END) * size + self.ids
        pairs, users = ((numbers * videos + self.owners[:, None])[self.real].unique() // videos).unique(
            return_counts=True
        )
        return torch.stack(torch.unravel_index(pairs[users >= min_videos], (size, size)), 1)

    def word_counts(self) -> Tensor:
        """Sparse (I, V), without the markers."""
        rows, places = (self.ids >= len(MARKERS)).nonzero().T
        cells = torch.stack([self.owners[rows], self.ids[rows, places]])
        shape = (len(self.counts), len(self.vocabulary))
        return torch.sparse_coo_tensor(cells, torch.ones(len(rows)), shape, check_invariants=False).coalesce()


class Meanings:
    """Unit vectors around their mean, in the space that SigLIP's text and pictures share."""

    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary, device: torch.device) -> None:
        embeddings = TextEmbeddings(device)
        self.words = _centred(embeddings.of([word_prompt(word) for word in vocabulary.words[len(MARKERS) :]]))
        # Each corpus around its own mean, so that a difference in style is not taken for one in subject.
        corpora = [[clip for clip in examples if clip.style == style] for style in sorted({c.style for c in examples})]
        embedded = [
            embeddings.of([text for clip in clips for text in passage_texts(clip.captions)]) for clips in corpora
        ]
        by_passage = torch.cat([corpus - corpus.mean(0) for corpus in embedded])
        self.passages: Sequence[Tensor] = by_passage.split([len(passages(clip.captions)) for clip in examples])
        self.videos = F.normalize(torch.stack([video.mean(0) for video in self.passages]), dim=-1)


def _centred(embeddings: Tensor) -> Tensor:
    return embeddings - embeddings.mean(0)
