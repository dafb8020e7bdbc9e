"""A study's report and files, for the page and the command line alike. Its imports are slow, so import it late."""

import json
from collections.abc import Collection
from dataclasses import asdict

import pandas as pd

from app.views.latex import latex_table
from core.datasets.writing import write_records
from core.errors import UserError
from core.studies.report import Report, report
from store.ratings import rater_key
from store.studies import Study
from store.study_table import study_table
from store.workspace import Workspace

MEDIA_TYPES = {"csv": "text/csv", "tex": "application/x-tex", "json": "application/json"}


def study_report(workspace: Workspace, study: Study, without: Collection[str]) -> tuple[Report, dict[str, str]]:
    """Under the reviewers' names, and their pseudonyms by name."""
    table = study_table(workspace, study)
    return report(table, _left_out(table, without).reviewer.tolist()), dict(
        zip(table.reviewer, table.pseudonym, strict=True)
    )


def export_study(
    workspace: Workspace, study: Study, suffix: str, names: bool, without: Collection[str], history: bool = False
) -> bytes:
    if suffix not in MEDIA_TYPES:
        raise UserError(f"The file's name must end in .{', .'.join(MEDIA_TYPES)}.")
    table = study_table(workspace, study, history and suffix == "csv")
    table = table.drop(_left_out(table, without).index)
    pseudonyms = table.pop("pseudonym")
    if not names:
        table["reviewer"] = pseudonyms
    if suffix == "csv":
        cells = table.convert_dtypes().astype(object).where(table.notna(), None)
        return write_records(list(table), cells.to_numpy().tolist(), suffix, False)
    if suffix == "tex":
        return latex_table(study, report(table)).encode()
    return json.dumps({"study": study.name, "design": asdict(study.design), **asdict(report(table))}).encode()


def _left_out(table: pd.DataFrame, without: Collection[str]) -> pd.DataFrame:
    keys = {name: rater_key(name) for name in table.reviewer.unique()}
    if unknown := [name for name in without if rater_key(name) not in keys.values()]:
        raise UserError(
            f"{unknown[0]!r} has not reviewed in this study; its reviewers are {', '.join(keys) or 'none'}."
        )
    return table[table.reviewer.map(keys).isin(list(map(rater_key, without)))]
