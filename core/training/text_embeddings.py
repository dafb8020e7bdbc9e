"""SigLIP's embeddings of words and captions. Only training loads the text tower, and only for text not yet cached."""

import hashlib
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from tqdm import tqdm

from core.features.hub import load_siglip
from core.features.runtime import TEXT_RANGES, Embedder, fastest
from core.features.siglip import TEXT_LENGTH, TextEncoder
from core.paths import cache_dir, written_atomically

CAPTIONS_PER_PASSAGE = 5  # they fill the tower's input, and find their video as well as four embedded one by one
MAX_PASSAGES = 4
TEXTS_PER_FILE = 256
BATCH = 32


def passages(captions: Sequence[str]) -> list[range]:
    """Which of a video's captions are embedded together. A passage holds half at most, so others remain to predict."""
    size = min(CAPTIONS_PER_PASSAGE, (len(captions) + 1) // 2)
    return [range(start, start + size) for start in range(0, len(captions) - size + 1, size)][:MAX_PASSAGES]


def word_prompt(word: str) -> str:
    return f"a photo of {word}"


def passage_texts(captions: Sequence[str]) -> list[str]:
    return [", ".join(captions[index] for index in passage) for passage in passages(captions)]


class TextEmbeddings:
    def __init__(self, device: torch.device) -> None:
        self._device = device

    def of(self, texts: Sequence[str]) -> Tensor:
        """Unit vectors, one a text."""
        starts = tqdm(range(0, len(texts), TEXTS_PER_FILE), "Text", unit_scale=TEXTS_PER_FILE, unit="text", delay=2)
        embeddings = np.concatenate([self._cached(texts[start : start + TEXTS_PER_FILE]) for start in starts])
        return F.normalize(torch.from_numpy(embeddings).float(), dim=-1)

    def token_ids(self, texts: Sequence[str]) -> np.ndarray[Any, Any]:
        return np.array(self._tokenizer(texts, padding="max_length", truncation=True, max_length=TEXT_LENGTH).input_ids)

    def _cached(self, texts: Sequence[str]) -> np.ndarray[Any, Any]:
        entry = cache_dir() / "text" / f"{hashlib.sha256(repr(list(texts)).encode()).hexdigest()}.npy"
        if not entry.exists():
            batches = np.split(self.token_ids(texts), range(BATCH, len(texts), BATCH))
            with written_atomically(entry) as scratch:
                np.save(scratch, np.concatenate([self._tower(ids) for ids in batches]).astype(np.float16))
        return np.load(entry)

    @cached_property
    def _tokenizer(self) -> Any:
        return load_siglip("SiglipTokenizer")

    @cached_property
    def _tower(self) -> Embedder:
        return fastest(partial(TextEncoder), TEXT_RANGES, self._device)
