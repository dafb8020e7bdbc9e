"""The two captioners that the benchmarks compare. Each is imported only when it is loaded."""

from collections.abc import Callable
from pathlib import Path

from core.paths import SHIPPED_CHECKPOINT

Describe = Callable[[Path], str]


def load_edgevidcap(checkpoint: Path = SHIPPED_CHECKPOINT) -> Describe:
    from core.captioner import Captioner

    captioner = Captioner(checkpoint)
    return lambda video: captioner.caption(video).caption


def load_smolvlm() -> Describe:
    from core.smolvlm import SmolVlm

    return SmolVlm().caption
