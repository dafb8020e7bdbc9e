"""People's ratings, of a caption or of a study's item. A changed rating is a new row, so its history stays."""

import json
from dataclasses import fields, replace
from typing import Literal

from sqlite_utils import Database

from core.rubric import Rating, checked_rating
from store.collections import checked_name
from store.workspace import Workspace

Subject = Literal["caption_id", "item_id"]

_COLUMNS = [field.name for field in fields(Rating)]
# Each rater's latest for each caption. A study's join them only once it is closed, so that it stays blind.
CURRENT_RATINGS = f"""
    SELECT max(id) AS id, caption_id, rater_key, created, {", ".join(_COLUMNS)} FROM (
        SELECT id, caption_id, rater_key, created, {", ".join(_COLUMNS)} FROM ratings
        WHERE caption_id IS NOT NULL AND current
        UNION ALL
        SELECT ratings.id, shown.caption_id, rater_key, ratings.created, {", ".join(_COLUMNS)} FROM studies
        JOIN study_items ON study_id = studies.id JOIN study_captions AS shown ON shown.item_id = study_items.id
        JOIN ratings ON ratings.item_id = study_items.id WHERE closed AND current AND precision IS NOT NULL)
    GROUP BY caption_id, rater_key"""
MEAN_RATINGS = f"SELECT caption_id, avg(precision + recall) / 2 AS rating FROM ({CURRENT_RATINGS}) GROUP BY caption_id"


def current(workspace: Workspace, caption_id: int) -> list[Rating]:
    with workspace.reading() as db:
        return select(db, f"SELECT * FROM ({CURRENT_RATINGS}) WHERE caption_id = ? ORDER BY id", caption_id)


def by_rater(workspace: Workspace, caption_id: int, rater: str) -> Rating | None:
    return next((one for one in current(workspace, caption_id) if rater_key(one.rater) == rater_key(rater)), None)


def save(workspace: Workspace, caption_id: int, rating: Rating) -> None:
    with workspace.writing() as db:
        record(db, "caption_id", caption_id, checked_rating(rating, compares=False))


def record(db: Database, subject: Subject, subject_id: int, rating: Rating) -> None:
    """The same again, as from a double click or a repeated request, adds nothing."""
    rating = replace(rating, rater=checked_rater(rating.rater))
    query = f"SELECT * FROM ratings WHERE {subject} = ? AND rater_key = ? AND current"
    if select(db, query, subject_id, rater_key(rating.rater)) == [rating]:
        return
    withdraw(db, subject, subject_id, rating.rater)
    row = vars(rating) | {"wrong_words": json.dumps(rating.wrong_words)}
    db.execute(
        f"INSERT INTO ratings ({subject}, rater_key, {', '.join(row)}) VALUES (?, ?{', ?' * len(row)})",
        [subject_id, rater_key(rating.rater), *row.values()],
    )


def withdraw(db: Database, subject: Subject, subject_id: int, rater: str) -> bool:
    query = f"UPDATE ratings SET current = 0 WHERE {subject} = ? AND rater_key = ? AND current"
    return db.execute(query, [subject_id, rater_key(rater)]).rowcount > 0


def select(db: Database, query: str, *values: str | int) -> list[Rating]:
    return [
        replace(
            Rating(*(row[column] for column in _COLUMNS)),
            fluent=None if row["fluent"] is None else bool(row["fluent"]),
            wrong_words=tuple(json.loads(row["wrong_words"])),
        )
        for row in db.query(query, values)
    ]


def checked_rater(name: str) -> str:
    return checked_name(name, "Enter your name")


def rater_key(name: str) -> str:
    """A name is the same in any letter case."""
    return " ".join(name.casefold().split())
