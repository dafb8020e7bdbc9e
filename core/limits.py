"""How much input is accepted. Each limit is read from the environment, as EDGEVIDCAP_MAX_HOURS and so on."""

import os
from dataclasses import dataclass, fields
from functools import cache

from core.errors import UserError


@dataclass(frozen=True)
class Limits:
    gigabytes: float = 16  # of a video file
    hours: float = 4
    megapixels: float = 36  # 8K
    captions_megabytes: float = 500
    imported_videos: float = 500_000  # at once


@cache
def limits() -> Limits:
    return Limits(
        **{limit.name: _positive(limit.name) for limit in fields(Limits) if _variable(limit.name) in os.environ}
    )


def past_limit(name: str) -> str:
    """The end of a refusal, which says how to lift it."""
    return f"the limit of {getattr(limits(), name):,g} {name.split('_')[-1]}; {_variable(name)} changes that"


def _variable(name: str) -> str:
    return f"EDGEVIDCAP_MAX_{name.upper()}"


def _positive(name: str) -> float:
    text = os.environ[_variable(name)]
    if not text.strip().replace(".", "", 1).isdecimal() or not float(text):
        raise UserError(f"{_variable(name)} must be a number above 0, not {text!r}.")
    return float(text)
