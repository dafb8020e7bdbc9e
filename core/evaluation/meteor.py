"""METEOR, through the optional pycocoevalcap and its Java program. Without them it is absent, never approximated."""

import importlib.util
import shutil
from collections.abc import Sequence

from core.evaluation.treebank import treebank_tokens


def meteor_is_available() -> bool:
    return bool(importlib.util.find_spec("pycocoevalcap") and shutil.which("java"))


def meteor(captions: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    from pycocoevalcap.meteor.meteor import Meteor

    def by_clip(clips: Sequence[Sequence[str]]) -> dict[int, list[str]]:
        return {clip: [" ".join(treebank_tokens(text)) for text in texts] for clip, texts in enumerate(clips)}

    score, _ = Meteor().compute_score(by_clip(references), by_clip([[caption] for caption in captions]))
    return 100 * score
