"""The peer: SmolVLM2-256M on four evenly spaced frames, asked for one short sentence."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from core.device import has_bfloat16
from core.features.hub import MODEL_FILES, load_pretrained
from core.video.decode import Image, Scaler, VideoReader

MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
QUESTION = "Describe this video in one short sentence."
FRAMES = 4
SIDE = 512
FILES = (*MODEL_FILES, "generation_config.json", "tokenizer.json", "tokenizer_config.json")
TOKENS_PER_FRAME = 64
RECIPE = "1"  # raise whenever the same file would get another caption


class SmolVlm:
    def __init__(self) -> None:
        self._dtype = torch.bfloat16 if has_bfloat16(torch.device("cpu")) else torch.float32
        self._model: Any = load_pretrained("AutoModelForImageTextToText", MODEL, FILES, dtype=self._dtype)
        # The prompt is spelled out because the model's own processor needs torchvision.
        picture = f"<fake_token_around_image><global-img>{'<image>' * TOKENS_PER_FRAME}<fake_token_around_image>"
        self._tokenizer: Any = load_pretrained("AutoTokenizer", MODEL, FILES)
        prompt = f"<|im_start|>User:{picture * FRAMES}{QUESTION}<end_of_utterance>\nAssistant:"
        self._prompt = self._tokenizer(prompt, return_tensors="pt")

    def caption(self, video: Path) -> str:
        pixels = torch.from_numpy(_evenly_spaced(video)).permute(0, 3, 1, 2)[None].to(self._dtype) / 127.5 - 1
        [tokens] = self._model.generate(**self._prompt, pixel_values=pixels, max_new_tokens=30, do_sample=False)
        return self._tokenizer.decode(tokens[self._prompt.input_ids.shape[1] :], skip_special_tokens=True).strip()


def _evenly_spaced(video: Path) -> Image:
    """Packets are counted first, which needs no decoding, so that only these frames are ever held."""
    with VideoReader(video) as reader:
        count = reader.count_packets()
    wanted, scale = [int((part + 0.5) * count / FRAMES) for part in range(FRAMES)], Scaler(SIDE, SIDE)
    pictures: list[Image] = []
    with VideoReader(video) as reader:
        for index, frame in enumerate(reader):
            pictures += [scale(frame) for _ in range(wanted.count(index))]
        pictures += [scale(frame) for _ in range(FRAMES - len(pictures))]  # fewer frames decoded than packets
    return np.stack(pictures)
