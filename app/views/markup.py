"""The page's HTML."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode
from uuid import uuid4

from app.scoring import ComparedRuns
from app.views import series
from app.views.gallery import beside_nearest
from app.views.templates import TEMPLATES, render
from core.evaluation.frequencies import CORPUS
from core.evaluation.metrics import LABELS, Scores
from core.features.layout import REGIONS
from core.rubric import Rating
from core.trace import Trace
from core.what_if import MAX_KEYFRAMES, WhatIf
from store.captions import CaptionRecord
from store.collections import Collection
from store.runs import Run, System
from store.search import Filters, Hit
from store.segments import Match

TEMPLATES.globals.update(series=series, REGIONS=REGIONS, beside_nearest=beside_nearest)


def inspector(caption: CaptionRecord, trace: Trace | None, is_current: bool, opened_segment: int = 0) -> str:
    """`is_current`: the checkpoint that made the trace is loaded, so it can be varied."""
    return render(
        "inspector" if trace else "untraced",
        caption=caption,
        trace=trace,
        is_current=is_current,
        opened_segment=opened_segment,
        opening=uuid4().hex,  # so that opening the same caption again resets the page
        max_keyframes=MAX_KEYFRAMES,
    )


def segment(caption: CaptionRecord, whole: Trace, number: int, trace: Trace) -> str:
    return render("segment", caption=caption, segment=whole.segments[number - 1], number=number, trace=trace)


def comparison(caption: CaptionRecord, original: Trace, changed: Trace, changes: WhatIf) -> str:
    query = urlencode(changes.model_dump(exclude_defaults=True), doseq=True)
    return render("comparison", caption=caption, original=original, changed=changed, query=query)


def heatmap(trace: Trace) -> str:
    return render("heatmap", trace=trace)


def channels(trace: Trace, chosen: int, raising: Sequence[tuple[CaptionRecord, float]]) -> str:
    return render("channels", trace=trace, moved=series.moved_channels(trace), chosen=chosen, raising=raising)


def references(texts: dict[int, str], scores: Scores | None) -> str:
    shown = {LABELS[name]: getattr(scores, name) for name in ("bleu1", "bleu4", "rouge_l", "cider")} if scores else {}
    return render("references", references=texts, scores=shown, corpus=CORPUS)


def ratings(given: Sequence[Rating]) -> str:
    return render("ratings", ratings=given)


def history(
    records: Sequence[CaptionRecord],
    found: Mapping[int, Match],
    doubtful: set[int],
    is_current: Callable[[CaptionRecord], bool],
    searching: bool,
    previous: int | None,
    following: int | None,
) -> str:
    """`previous` and `following` are the offsets of the neighbouring pages."""
    return render(
        "history",
        records=records,
        found=found,
        doubtful=doubtful,
        is_current=is_current,
        searching=searching,
        previous=previous,
        following=following,
    )


def tags(offered: Mapping[str, bool]) -> str:
    return render("tags", tags=offered)


def stepper(position: int, total: int) -> str:
    return render("stepper", position=position, total=total)


def import_report(done: Sequence[str], problems: Mapping[str, Sequence[str]]) -> str:
    return render("report", done=done, problems=problems)


@dataclass(frozen=True)
class RunState:
    run: Run
    working: bool
    fault: BaseException | None
    failures: list[tuple[str, str]]


def collections(listed: Sequence[Collection], runs: Sequence[RunState], systems: Sequence[System]) -> str:
    return render("collections", collections=listed, runs=runs, systems=systems)


def filters(chosen: Filters, listed: Sequence[Collection], runs: Sequence[Run], used_tags: Sequence[str]) -> str:
    names, labels = [(one.id, one.name) for one in listed], [(run.id, run.label) for run in runs]
    return render("filters", filters=chosen, collections=names, runs=labels, tags=used_tags)


def gallery(
    hits: Sequence[Hit],
    texts: Mapping[int, list[str]],
    found: Mapping[int, Match],
    doubtful: set[int],
    total: int,
    offset: int,
    size: int,
) -> str:
    return render(
        "gallery",
        hits=hits,
        references=texts,
        found=found,
        doubtful=doubtful,
        total=total,
        offset=offset,
        size=size,
        corpus=CORPUS,
    )


def compared(result: ComparedRuns) -> str:
    return render("compared", compared=result)


def samples(posters: dict[str, str]) -> str:
    return render("samples", posters=posters)


def welcome() -> str:
    return render("welcome")


def problem(message: str) -> str:
    return render("problem", message=message)
