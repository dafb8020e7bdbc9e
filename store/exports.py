"""A collection's captions, references and ratings as plain records, under the videos' names in it."""

from typing import Any, Literal

from store.ratings import CURRENT_RATINGS
from store.workspace import Workspace

Kind = Literal["captions", "references", "ratings"]

_MEMBER = "JOIN members USING (video_id) WHERE collection_id = :collection"
_QUERIES: dict[Kind, str] = {
    "captions": """SELECT name AS video_id, coalesce(text, '') AS caption FROM run_items
        JOIN members USING (video_id) LEFT JOIN captions ON captions.id = caption_id
        WHERE collection_id = :collection AND run_id = :run AND coalesce(caption_id, error) IS NOT NULL
        ORDER BY name""",
    "references": f"SELECT name AS video_id, text AS caption FROM reference_captions {_MEMBER} ORDER BY name, id",
    "ratings": f"""SELECT name AS video_id, checkpoint_name AS system, text AS caption, rater, precision, recall,
                          fluent, comment, given.created
        FROM ({CURRENT_RATINGS}) AS given JOIN captions ON captions.id = caption_id {_MEMBER}
        AND (:run IS NULL OR caption_id IN (SELECT caption_id FROM run_items WHERE run_id = :run))
        ORDER BY name, given.id""",
}


def records(
    workspace: Workspace, kind: Kind, collection_id: int, run_id: int | None
) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The columns' names, and the rows."""
    with workspace.reading() as db:
        cursor = db.execute(_QUERIES[kind], {"collection": collection_id, "run": run_id})
        return [column[0] for column in cursor.description], cursor.fetchall()
