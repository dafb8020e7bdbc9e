"""SigLIP's text embedding of each word. Only training loads the text tower, and only for words not yet cached."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from core.features.hub import load_pretrained
from core.paths import cache_dir, written_atomically

PROMPT = "a photo of {}"
PADDED_LENGTH = 64  # the tower was trained at this length and fails at any other
BATCH = 32


def embed_words(words: Sequence[str], device: torch.device) -> Tensor:
    missing = [word for word in words if not _entry(word).exists()]
    if missing:
        tower, tokenizer = load_pretrained("SiglipTextModel").to(device), load_pretrained("SiglipTokenizer")
        for start in tqdm(range(0, len(missing), BATCH), "Words", unit="batch"):
            batch = missing[start : start + BATCH]
            prompts = [PROMPT.format(word) for word in batch]
            ids = tokenizer(prompts, padding="max_length", truncation=True, max_length=PADDED_LENGTH).input_ids
            with torch.inference_mode():
                embeddings = tower(torch.tensor(ids, device=device)).pooler_output.cpu().numpy()
            for word, embedding in zip(batch, embeddings, strict=True):
                with written_atomically(_entry(word)) as scratch:
                    np.save(scratch, embedding)
    return torch.from_numpy(np.stack([np.load(_entry(word)) for word in words]))


def _entry(word: str) -> Path:
    return cache_dir() / "words" / f"{word.encode().hex()[:200]}.npy"
