"""How often a caption is specific enough to find its own clip: `python -m benchmarks.own_clip PREDICTIONS REFERENCES`.

In groups of 100 clips by sorted id, the share of captions nearer to their own clip than to any other. A clip is the
mean MiniLM embedding of its references but the first, which gives the human rate. Never train or rank with MiniLM.
"""

import argparse
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from core.datasets.captions import read_captions
from core.datasets.ids import match_ids

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
GROUP = 100


def own_clip_rate(captions: Tensor, clips: Tensor) -> float:
    groups = zip(captions.split(GROUP), clips.split(GROUP), strict=True)
    found = torch.cat([(said @ shown.T).argmax(1) == torch.arange(len(said)) for said, shown in groups])
    return float(found.float().mean())


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("references", type=Path)
    arguments = parser.parse_args()
    predictions, references = read_captions(arguments.predictions), read_captions(arguments.references)
    pairs = sorted((clip, name) for name, clip in match_ids(predictions, references).items())
    tokenizer: Any = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModel.from_pretrained(MODEL)

    def embed(texts: list[str]) -> Tensor:
        tokens = tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
        return F.normalize((model(**tokens).last_hidden_state * tokens.attention_mask[..., None]).sum(1), dim=-1)

    truths = [embed(references[clip]) for clip, _ in pairs]
    clips = F.normalize(torch.stack([truth[1:].mean(0) for truth in truths]), dim=-1)
    captions = embed([" ".join(predictions[name]) for _, name in pairs])
    humans = torch.stack([truth[0] for truth in truths])
    print(f"Own-clip rate {own_clip_rate(captions, clips):.1%}; a person's {own_clip_rate(humans, clips):.1%}")


if __name__ == "__main__":
    main()
