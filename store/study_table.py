"""A study's ratings in long form: a row for each caption that an answer judged."""

import json

import pandas as pd

from core.studies.design import METRICS, plain
from store.studies import Study
from store.workspace import Workspace

_ANSWERS = {
    "rubric": "precision, recall, fluent, wrong_words, correction",
    "ab": """side, (SELECT system FROM study_captions WHERE item_id = items.id AND side != shown.side) AS opponent,
             CASE preference WHEN 'tie' THEN 0.5 ELSE 1.0 * (preference = side) END AS win""",
}


def study_table(workspace: Workspace, study: Study, history: bool = False) -> pd.DataFrame:
    """With `history`, also the answers that were changed or undone."""
    query = f"""
        SELECT items.id AS item, clips.name AS clip, system, text AS caption, control, rater AS reviewer, rater_key,
               outcome, {_ANSWERS[study.design.kind]}, comment, seconds, created, current, {", ".join(METRICS)}
        FROM study_items AS items JOIN study_clips AS clips ON clips.id = clip_id
        JOIN study_captions AS shown ON shown.item_id = items.id JOIN ratings ON ratings.item_id = items.id
        WHERE items.study_id = ? ORDER BY ratings.id, side"""
    with workspace.reading() as db:
        table = pd.read_sql(query, db.conn, params=[study.id])
    table["reviewer"] = table.groupby("rater_key").reviewer.transform("first")  # one spelling of each name
    table["pseudonym"] = [f"R{number + 1}" for number in table.pop("rater_key").factorize()[0]]
    if "wrong_words" in table:
        table["wrong_words"] = list(map(_marked, table.caption, table.wrong_words))
    return table if history else table[table.pop("current") == 1]


def _marked(caption: str, places: str) -> str:
    return " ".join(f"{place + 1}:{plain(caption).split()[place]}" for place in json.loads(places))
