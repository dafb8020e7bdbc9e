"""Hands a study's items to its reviewers and takes their answers. Nothing that it returns names a system."""

import json
import time
from dataclasses import dataclass, replace
from random import Random

from sqlite_utils import Database

from core.errors import NotFoundError, UserError
from core.rubric import Rating, checked_rating
from core.studies.design import plain
from store import ratings
from store.studies import SHUFFLE_PRIME, Study
from store.videos import Video
from store.workspace import Workspace

AHEAD = 3  # items that a reviewer holds at a time
CLAIM_SECONDS = 600  # after which an absent reviewer's items go to others

_ANSWERED = "SELECT 1 FROM ratings WHERE item_id = items.id AND current"
_WANTED = f"""
    SELECT items.id, control, claims.item_id IS NOT NULL AS held FROM study_items AS items
    JOIN study_clips ON study_clips.id = clip_id AND video_id IS NOT NULL
    LEFT JOIN claims ON claims.item_id = items.id AND claims.rater_key = :rater
    WHERE items.study_id = :study AND NOT EXISTS ({_ANSWERED} AND rater_key = :rater) AND (control OR :wanted >
        (SELECT count(*) FROM ({_ANSWERED} AND outcome = 'rated')) +
        (SELECT count(*) FROM claims WHERE item_id = items.id AND rater_key != :rater AND until > :now))
    ORDER BY held DESC, claims.place, shuffle * :multiplier % {SHUFFLE_PRIME}"""


@dataclass(frozen=True)
class Task:
    token: str
    video: str  # the clip's token
    captions: list[str]
    references: list[str]
    earlier: Rating | None  # this reviewer's, if they undid it


@dataclass(frozen=True)
class Progress:
    done: int
    left: int  # fewer, if colleagues take some
    last: str | None  # the token of the latest answer, which can be undone
    tasks: list[Task]


def progress(workspace: Workspace, study: Study, rater: str) -> Progress:
    """The next items are held for this reviewer, so that none gets more ratings than it needs."""
    key, now = ratings.rater_key(rater), time.time()
    multiplier = Random(key).randrange(1, SHUFFLE_PRIME)
    values = {"study": study.id, "rater": key, "wanted": study.design.ratings_per_item, "now": now}
    with workspace.writing() as db:
        done, last, _ = db.execute(
            """SELECT count(*), token, max(ratings.id) FROM study_items JOIN ratings ON item_id = study_items.id
               WHERE study_id = :study AND rater_key = :rater AND current""",
            values,
        ).fetchone()
        wanted = db.execute(_WANTED, values | {"multiplier": multiplier}).fetchall()
        if not done and all(control for _, control, _ in wanted):
            wanted = []  # controls alone would check nothing
        held = [item for item, _, _ in wanted[:AHEAD]]
        db.execute(
            "DELETE FROM claims WHERE rater_key = :rater AND item_id IN "
            "(SELECT id FROM study_items WHERE id = item_id AND study_id = :study)",
            values,
        )
        for place, item in enumerate(held):
            _claim(db, item, key, place)
        return Progress(done, len(wanted), last, [_task(db, item, key) for item in held])


def answer(workspace: Workspace, study: Study, token: str, rating: Rating) -> None:
    """Taken even if the item has gone to someone else meanwhile: work done is never refused."""
    with workspace.writing() as db:
        item = _open_item(db, study, token)
        captions = _captions(db, item)
        rating = checked_rating(rating, compares=len(captions) > 1)
        if not set(rating.wrong_words) <= set(range(len(captions[0].split()))):
            raise UserError("The caption has no such word.")
        if plain(rating.correction) == captions[0]:
            rating = replace(rating, correction="")
        ratings.record(db, "item_id", item, rating)
        db.execute("DELETE FROM claims WHERE item_id = ? AND rater_key = ?", [item, ratings.rater_key(rating.rater)])


def undo(workspace: Workspace, study: Study, token: str, rater: str) -> None:
    """The answer stays in the history, and its item comes next."""
    with workspace.writing() as db:
        item = _open_item(db, study, token)
        if ratings.withdraw(db, "item_id", item, rater):
            _claim(db, item, ratings.rater_key(rater), -1)


def video(workspace: Workspace, token: str) -> Video:
    query = """SELECT videos.id, videos.name, digest FROM study_clips JOIN videos ON videos.id = video_id
               JOIN studies ON studies.id = study_id WHERE token = ? AND NOT closed"""
    with workspace.reading() as db:
        if row := db.execute(query, [token]).fetchone():
            return Video(*row)
    raise NotFoundError("No open study has this video.")


def _claim(db: Database, item: int, key: str, place: int) -> None:
    db.execute("INSERT OR REPLACE INTO claims VALUES (?, ?, ?, ?)", [item, key, place, time.time() + CLAIM_SECONDS])


def _open_item(db: Database, study: Study, token: str) -> int:
    query = """SELECT study_items.id FROM study_items JOIN studies ON studies.id = study_id
               WHERE token = ? AND study_id = ? AND NOT closed"""
    if row := db.execute(query, [token, study.id]).fetchone():
        return row[0]
    raise NotFoundError("No open study has this item.")


def _captions(db: Database, item: int) -> list[str]:
    return [
        plain(text) for (text,) in db.execute("SELECT text FROM study_captions WHERE item_id = ? ORDER BY side", [item])
    ]


def _task(db: Database, item: int, key: str) -> Task:
    token, clip, references = db.execute(
        """SELECT items.token, clips.token, reference_texts FROM study_items AS items
           JOIN study_clips AS clips ON clips.id = clip_id WHERE items.id = ?""",
        [item],
    ).fetchone()
    earlier = ratings.select(
        db, "SELECT * FROM ratings WHERE item_id = ? AND rater_key = ? ORDER BY id DESC", item, key
    )
    shown = list(dict.fromkeys(map(plain, json.loads(references))))
    return Task(token, clip, _captions(db, item), shown, earlier[0] if earlier else None)
