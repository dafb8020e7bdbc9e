"""What a study's ratings say. It reads only the long-form table that the CSV holds, so anyone can recompute it."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from core.evaluation.intervals import Estimate, mean_estimate
from core.studies.agreement import kendall_tau, ordinal_alpha
from core.studies.design import DECOY, METRICS

RESAMPLES = 2000
DISPUTED = 8
CONTROL_PRECISION = 2  # the most that another clip's caption deserves

Figures = dict[str, float | None]


@dataclass(frozen=True)
class Reviewer:
    name: str
    rated: int
    skipped: int
    flagged: int
    median_seconds: float | None
    controls_passed: int
    controls: int
    counted: bool


@dataclass(frozen=True)
class Dispute:
    item: int
    clip: str
    captions: list[tuple[str, str]]  # system and text
    answers: list[tuple[str, str, str]]  # reviewer, answer and comment


@dataclass(frozen=True)
class Report:
    ratings: int  # those counted, without controls
    clips: int
    systems: dict[str, dict[str, Estimate]]  # by system, the best first, and by measure
    differences: list[tuple[str, str, dict[str, Estimate]]]  # the first minus the second
    alpha: Figures  # by measure
    tau: dict[str, Figures]  # by metric and measure
    reviewers: list[Reviewer]
    disputed: list[Dispute]
    broken: list[str]  # clips that someone flagged


def report(table: pd.DataFrame, without: Collection[str] = ()) -> Report:
    """`without` names reviewers whose ratings do not count."""
    counted = table[(table.outcome == "rated") & (table.control == 0) & ~table.reviewer.isin(without)]
    if "win" in table:
        measures, overall = ["win"], "win"
    else:
        counted = counted.assign(overall=(counted.precision + counted.recall) / 2)
        measures, overall = ["precision", "recall", "overall", "fluent"], "overall"
    counted = counted.astype(dict.fromkeys([*measures, *METRICS], float))
    ranked = counted.groupby(["system", "clip"])[overall].mean().groupby("system").mean()
    systems = list(ranked.sort_values(ascending=False, kind="stable").index)
    answers = _one_row_an_answer(counted)
    return Report(
        len(answers),
        answers["clip"].nunique(),
        {system: _estimates(_by_clip(counted, system, measures)) for system in systems},
        [(*pair, found) for pair in combinations(systems, 2) if (found := _difference(counted, pair, measures))],
        {measure: ordinal_alpha(answers.reviewer, answers["item"], answers[measure]) for measure in measures},
        _taus(counted, [measure for measure in measures if measure != "fluent"]),
        [_reviewer(name, rows, name not in without) for name, rows in table.groupby("reviewer", sort=False)],
        _disputed(counted, [measure for measure in measures if measure in ("precision", "recall", "win")]),
        sorted(set(table["clip"][table.outcome == "broken"])),
    )


def _one_row_an_answer(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.side == "A"] if "win" in rows else rows


def _by_clip(rows: pd.DataFrame, system: str, measures: list[str]) -> pd.DataFrame:
    return rows[rows.system == system].groupby("clip")[measures].mean()


def _estimates(by_clip: pd.DataFrame) -> dict[str, Estimate]:
    return {measure: mean_estimate(values, RESAMPLES) for measure, values in by_clip.items() if len(values)}


def _difference(rows: pd.DataFrame, pair: tuple[str, str], measures: list[str]) -> dict[str, Estimate]:
    """On the clips where both were rated; for A against B, where they met."""
    rows = rows[rows.opponent.isin(pair)] if "win" in rows else rows
    return _estimates((_by_clip(rows, pair[0], measures) - _by_clip(rows, pair[1], measures)).dropna())


def _taus(rows: pd.DataFrame, measures: list[str]) -> dict[str, Figures]:
    """By item. For A against B, the metric is A's score less B's."""
    metrics = list(METRICS)
    items = _one_row_an_answer(rows).groupby("item")[[*measures, *metrics]].mean().round(9)  # so that ties stay ties
    if "win" in rows:
        items[metrics] = (items[metrics] - rows[rows.side == "B"].groupby("item")[metrics].first()).round(9)
    return {metric: {measure: kendall_tau(items[metric], items[measure]) for measure in measures} for metric in METRICS}


def _reviewer(name: str, rows: pd.DataFrame, counted: bool) -> Reviewer:
    answers = _one_row_an_answer(rows)
    rated, decoys = answers[answers.outcome == "rated"], rows[(rows.outcome == "rated") & (rows.system == DECOY)]
    passed = decoys.win == 0 if "win" in rows else decoys.precision <= CONTROL_PRECISION
    skipped, flagged = (int((answers.outcome == outcome).sum()) for outcome in ("skipped", "broken"))
    pace = float(rated.seconds.median()) if len(rated) else None
    return Reviewer(name, len(rated), skipped, flagged, pace, int(passed.sum()), len(decoys), counted)


def _disputed(rows: pd.DataFrame, measures: list[str]) -> list[Dispute]:
    variances = _one_row_an_answer(rows).groupby("item")[measures].var().sum(axis=1)
    return [_dispute(item, rows[rows["item"] == item]) for item in variances[variances > 0].nlargest(DISPUTED).index]


def _dispute(item: int, rows: pd.DataFrame) -> Dispute:
    rows = rows.fillna({"caption": "", "comment": ""})
    answers = _one_row_an_answer(rows)
    if "win" in rows:
        said = answers.win.map({1: "first", 0.5: "tie", 0: "second"})
    else:
        said = [f"precision {row.precision:.0f}, recall {row.recall:.0f}" for row in answers.itertuples()]
    captions = list(dict.fromkeys(zip(rows.system, rows.caption, strict=True)))
    return Dispute(
        item, rows["clip"].iloc[0], captions, list(zip(answers.reviewer, said, answers.comment, strict=True))
    )
