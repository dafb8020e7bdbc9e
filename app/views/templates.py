"""The templates escape every value, so people's text stays text."""

import re
from datetime import timedelta

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from core.paths import ASSETS, asset_text

TEMPLATES = Environment(
    loader=FileSystemLoader(ASSETS / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def clock(seconds: float) -> str:
    """As players show it: 0:07, 12:30 or 1:02:03."""
    return re.sub(r"^0:0?", "", str(timedelta(seconds=int(seconds))))


def moment(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else clock(seconds)


def lapse(seconds: float) -> str:
    return f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


TEMPLATES.filters.update(clock=clock, lapse=lapse, moment=moment)
TEMPLATES.globals.update(zip=zip, asset_text=asset_text)


def render(name: str, /, **values: object) -> str:
    return TEMPLATES.get_template(f"{name}.html").render(values)
