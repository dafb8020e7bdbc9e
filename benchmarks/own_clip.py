"""The own-clip rate: how often a caption is specific enough to find its own clip.

In groups of 100 clips by sorted id, the share of captions nearer to their own clip than to any other. A clip is the
mean MiniLM embedding of its references but the first, which gives the human rate. Never train or rank with MiniLM.
"""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
GROUP = 100


class OwnClip:
    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        """`references` are each clip's, in order of id."""
        self._tokenizer: Any = AutoTokenizer.from_pretrained(MODEL)
        self._model = AutoModel.from_pretrained(MODEL)
        self._clips = F.normalize(torch.stack([self._embed(texts[1:]).mean(0) for texts in references]), dim=-1)

    def found(self, captions: Sequence[str]) -> list[bool]:
        groups = zip(self._embed(captions).split(GROUP), self._clips.split(GROUP), strict=True)
        return torch.cat([(said @ shown.T).argmax(1) == torch.arange(len(said)) for said, shown in groups]).tolist()

    @torch.inference_mode()
    def _embed(self, texts: Sequence[str]) -> Tensor:
        tokens = self._tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
        return F.normalize((self._model(**tokens).last_hidden_state * tokens.attention_mask[..., None]).sum(1), dim=-1)
