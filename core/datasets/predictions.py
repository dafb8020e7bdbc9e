"""A system's captions, of which there is one a video."""

from collections.abc import Mapping
from pathlib import Path

from core.errors import UserError


def one_caption_each(predicted: Mapping[str, list[str]], file: Path) -> dict[str, str]:
    for clip, texts in predicted.items():
        if len(set(texts)) > 1:
            raise UserError(f"{file} has {len(texts)} captions for {clip!r}. Give the predictions first, one a video.")
    return {clip: texts[0] if texts else "" for clip, texts in predicted.items()}
