"""Rating studies. Each keeps its own copy of the texts that it shows, so that later edits cannot change it."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from core.errors import NotFoundError, UserError
from core.rubric import ANCHORS
from core.studies.design import METRICS, Clip, Design, Item
from store.collections import checked_name
from store.workspace import Workspace

MAX_INSTRUCTIONS_LENGTH = 2000
SHUFFLE_PRIME = 2**31 - 1

_SELECT = """
    SELECT id, name, design, anchors, instructions, closed, created,
           (SELECT count(*) FROM study_clips WHERE study_id = studies.id),
           (SELECT count(*) FROM study_items WHERE study_id = studies.id AND NOT control)
    FROM studies"""


@dataclass(frozen=True)
class Study:
    id: int
    name: str
    design: Design
    anchors: dict[str, dict[str, str]]  # the rubric's wording when the study began
    instructions: str
    closed: bool
    created: str
    clips: int
    items: int  # without controls

    @property
    def wanted(self) -> int:
        return self.items * self.design.ratings_per_item


def create(
    workspace: Workspace, name: str, instructions: str, design: Design, clips: Sequence[Clip], items: Sequence[Item]
) -> Study:
    name = checked_name(name, "Give the study a name")
    if len(instructions) > MAX_INSTRUCTIONS_LENGTH:
        raise UserError(f"The instructions may have at most {MAX_INSTRUCTIONS_LENGTH} characters.")
    with workspace.writing() as db:
        if db.execute("SELECT 1 FROM studies WHERE name = ?", [name]).fetchone():
            raise UserError(f"There is already a study named {name!r}.")
        study_id = db.execute(
            "INSERT INTO studies (name, design, anchors, instructions) VALUES (?, ?, ?, ?)",
            [name, json.dumps(asdict(design)), json.dumps(ANCHORS), instructions.strip()],
        ).lastrowid
        clip_ids = {
            clip.video_id: db.execute(
                "INSERT INTO study_clips (study_id, token, video_id, name, reference_texts) VALUES (?, ?, ?, ?, ?)",
                [study_id, _token(), clip.video_id, clip.name, json.dumps(clip.references)],
            ).lastrowid
            for clip in clips
        }
        for item in items:
            shuffle = secrets.randbelow(SHUFFLE_PRIME)  # not from the seed, which a reviewer could guess
            item_id = db.execute(
                "INSERT INTO study_items (study_id, token, clip_id, control, shuffle) VALUES (?, ?, ?, ?, ?)",
                [study_id, _token(), clip_ids[item.video_id], item.control, shuffle],
            ).lastrowid
            for side, shown in zip("AB", item.captions, strict=False):
                db.execute(
                    "INSERT INTO study_captions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    [
                        item_id,
                        side,
                        shown.system,
                        shown.text,
                        shown.caption_id,
                        *(shown.scores or [None] * len(METRICS)),
                    ],
                )
    return named(workspace, name)


def every(workspace: Workspace) -> list[Study]:
    return _select(workspace, "ORDER BY id DESC")


def get(workspace: Workspace, study_id: int) -> Study:
    if found := _select(workspace, "WHERE id = ?", str(study_id)):
        return found[0]
    raise NotFoundError("There is no such study.")


def named(workspace: Workspace, name: str) -> Study:
    if found := _select(workspace, "WHERE name = ?", " ".join(name.split())):
        return found[0]
    known = ", ".join(repr(study.name) for study in every(workspace)) or "none"
    raise NotFoundError(f"There is no study {name!r}; this workspace has {known}.")


def ratings_given(workspace: Workspace, study: Study) -> int:
    """Of those wanted."""
    query = """SELECT total(min(?, (SELECT count(*) FROM ratings WHERE item_id = study_items.id AND current
                                    AND outcome = 'rated'))) FROM study_items WHERE study_id = ? AND NOT control"""
    with workspace.reading() as db:
        return int(db.execute(query, [study.design.ratings_per_item, study.id]).fetchone()[0])


def set_closed(workspace: Workspace, study: Study, closed: bool) -> None:
    with workspace.writing() as db:
        db.execute("UPDATE studies SET closed = ? WHERE id = ?", [closed, study.id])


def delete(workspace: Workspace, study: Study) -> None:
    """With its ratings."""
    if not study.closed:
        raise UserError("Close the study before you delete it.")
    with workspace.writing() as db:
        db.execute("DELETE FROM studies WHERE id = ?", [study.id])


def _token() -> str:
    """What reviewers get in place of an id, whose order would tell the systems apart."""
    return secrets.token_hex(12)


def _select(workspace: Workspace, clauses: str, *values: str) -> list[Study]:
    with workspace.reading() as db:
        return [
            Study(number, name, Design(**json.loads(design)), json.loads(anchors), instructions, bool(closed), *rest)
            for number, name, design, anchors, instructions, closed, *rest in db.execute(f"{_SELECT} {clauses}", values)
        ]
