"""The page's HTML. Templates escape every value, so people's text stays text."""

from collections.abc import Sequence
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from app.views import series
from core.evaluation.frequencies import CORPUS
from core.evaluation.metrics import LABELS, Scores
from core.features.layout import REGIONS
from core.paths import ASSETS
from core.rubric import Rating
from core.trace import Trace
from core.what_if import MAX_KEYFRAMES, WhatIf
from store.captions import CaptionRecord

_TEMPLATES = Environment(
    loader=FileSystemLoader(ASSETS / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(series=series, zip=zip, REGIONS=REGIONS)


def inspector(caption: CaptionRecord, trace: Trace, is_current: bool) -> str:
    """`is_current`: the checkpoint that made the trace is loaded, so it can be varied."""
    return _render("inspector", caption=caption, trace=trace, is_current=is_current, max_keyframes=MAX_KEYFRAMES)


def comparison(caption: CaptionRecord, original: Trace, changed: Trace, changes: WhatIf) -> str:
    query = urlencode(changes.model_dump(exclude_defaults=True), doseq=True)
    return _render("comparison", caption=caption, original=original, changed=changed, query=query)


def heatmap(trace: Trace) -> str:
    return _render("heatmap", trace=trace)


def channels(trace: Trace, chosen: int, raising: Sequence[tuple[CaptionRecord, float]]) -> str:
    return _render("channels", trace=trace, moved=series.moved_channels(trace), chosen=chosen, raising=raising)


def references(texts: dict[int, str], scores: Scores | None) -> str:
    shown = {LABELS[name]: getattr(scores, name) for name in ("bleu1", "bleu4", "rouge_l", "cider")} if scores else {}
    return _render("references", references=texts, scores=shown, corpus=CORPUS)


def ratings(given: Sequence[Rating]) -> str:
    return _render("ratings", ratings=given)


def history(records: Sequence[CaptionRecord], searching: bool, previous: int | None, following: int | None) -> str:
    """`previous` and `following` are the offsets of the neighbouring pages."""
    return _render("history", records=records, searching=searching, previous=previous, following=following)


def samples(posters: dict[str, str]) -> str:
    return _render("samples", posters=posters)


def welcome() -> str:
    return _render("welcome")


def problem(message: str) -> str:
    return _render("problem", message=message)


def _render(name: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{name}.html").render(values)
