"""The peer: SmolVLM2-256M on four evenly spaced frames, asked for one short sentence."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForImageTextToText, AutoTokenizer

from core.video.decode import Scaler, VideoReader

MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
QUESTION = "Describe this video in one short sentence."
FRAMES = 4
SIDE = 512
TOKENS_PER_FRAME = 64
RECIPE = "1"  # raise whenever the same file would get another caption


class SmolVlm:
    def __init__(self) -> None:
        cpu = torch.cpu.get_capabilities()
        self._dtype = torch.bfloat16 if cpu.get("avx512_bf16") or cpu.get("amx_bf16") else torch.float32
        self._model: Any = AutoModelForImageTextToText.from_pretrained(MODEL, dtype=self._dtype)
        # The prompt is spelled out because the model's own processor needs torchvision.
        picture = f"<fake_token_around_image><global-img>{'<image>' * TOKENS_PER_FRAME}<fake_token_around_image>"
        self._tokenizer: Any = AutoTokenizer.from_pretrained(MODEL)
        prompt = f"<|im_start|>User:{picture * FRAMES}{QUESTION}<end_of_utterance>\nAssistant:"
        self._prompt = self._tokenizer(prompt, return_tensors="pt")

    def caption(self, video: Path) -> str:
        with VideoReader(video) as reader:
            frames = list(reader)
        scale = Scaler(SIDE, SIDE, "BICUBIC")
        pictures = np.stack([scale(frames[int((part + 0.5) * len(frames) / FRAMES)]) for part in range(FRAMES)])
        pixels = torch.from_numpy(pictures).permute(0, 3, 1, 2)[None].to(self._dtype) / 127.5 - 1
        [tokens] = self._model.generate(**self._prompt, pixel_values=pixels, max_new_tokens=30, do_sample=False)
        return self._tokenizer.decode(tokens[self._prompt.input_ids.shape[1] :], skip_special_tokens=True).strip()
