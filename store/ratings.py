"""People's ratings of captions. A changed rating is a new row, so its history stays."""

from dataclasses import replace

from sqlite_utils import Database

from core.errors import UserError
from core.rubric import PRECISION, RECALL, Rating
from store.workspace import Workspace

MAX_NAME_LENGTH = 100
MAX_COMMENT_LENGTH = 5000
CURRENT_RATINGS = "SELECT * FROM ratings WHERE id IN (SELECT max(id) FROM ratings GROUP BY caption_id, casefold(rater))"
MEAN_RATINGS = f"SELECT caption_id, avg(precision + recall) / 2 AS rating FROM ({CURRENT_RATINGS}) GROUP BY caption_id"


def current(workspace: Workspace, caption_id: int) -> list[Rating]:
    """Each rater's latest."""
    with workspace.reading() as db:
        return list(_latest(db, caption_id).values())


def by_rater(workspace: Workspace, caption_id: int, rater: str) -> Rating | None:
    with workspace.reading() as db:
        return _latest(db, caption_id).get(_identity(rater))


def save(workspace: Workspace, caption_id: int, rating: Rating) -> None:
    rating = replace(rating, rater=" ".join(rating.rater.split()), comment=rating.comment.strip())
    if not 0 < len(rating.rater) <= MAX_NAME_LENGTH:
        raise UserError(f"Enter your name, in at most {MAX_NAME_LENGTH} characters.")
    if rating.precision not in PRECISION or rating.recall not in RECALL:
        raise UserError("Choose both a precision and a recall.")
    if len(rating.comment) > MAX_COMMENT_LENGTH:
        raise UserError(f"A comment may have at most {MAX_COMMENT_LENGTH} characters.")
    with workspace.writing() as db:
        if _latest(db, caption_id).get(_identity(rating.rater)) != rating:
            db.table("ratings").insert({"caption_id": caption_id, **vars(rating)})


def _latest(db: Database, caption_id: int) -> dict[str, Rating]:
    return {
        _identity(row["rater"]): Rating(
            row["rater"], row["precision"], row["recall"], bool(row["fluent"]), row["comment"]
        )
        for row in db.table("ratings").rows_where("caption_id = ?", [caption_id], order_by="id")
    }


def _identity(rater: str) -> str:
    return " ".join(rater.casefold().split())
