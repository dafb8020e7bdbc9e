import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlite_utils import Database

from core.errors import UserError
from core.rubric import Rating
from store import captions, ratings, references
from store.migrations import migrations
from store.workspace import Workspace

RATING = Rating("Reviewer A", 4, 3, True, "")


@pytest.fixture
def caption(workspace, trace):
    return captions.add(workspace, "content", "100% clip.mp4", "model", "model.safetensors", trace)


def count(workspace, table):
    with workspace.reading() as db:
        return db.table(table).count


def test_everything_is_there_after_reopening(workspace, caption, trace):
    references.add(workspace, caption.video_id, ["a  street ", "", "a bike"])
    ratings.save(workspace, caption.id, RATING)
    reopened = Workspace(workspace.database.parent)
    assert captions.trace(reopened, captions.get(reopened, caption.id)) == trace
    assert list(references.of_video(reopened, caption.video_id).values()) == ["a street", "a bike"]
    assert ratings.current(reopened, caption.id) == [RATING]


def test_a_video_is_stored_once_with_a_caption_for_each_checkpoint(workspace, caption, trace):
    assert (
        captions.add(workspace, "content", "renamed.mp4", "model", "model.safetensors", replace(trace, words=()))
        == caption
    )
    other = captions.add(workspace, "content", "renamed.mp4", "other model", "other.safetensors", trace)
    assert (other.video_id, count(workspace, "videos"), count(workspace, "traces")) == (caption.video_id, 1, 2)
    assert captions.trace(workspace, caption) == trace


@pytest.mark.parametrize(("search", "found"), [("", 1), ("100% CLIP", 1), ("1%p", 0), ("' OR 1=1 --", 0)])
def test_search_text_is_only_text(workspace, caption, search, found):
    assert captions.newest(workspace, search, 10) == [caption] * found


def test_a_changed_rating_keeps_its_history_and_a_repeat_saves_once(workspace, caption):
    changed = replace(RATING, rater="reviewer a", precision=1)
    for rating in (RATING, RATING, changed):
        ratings.save(workspace, caption.id, rating)
    assert ratings.current(workspace, caption.id) == [changed]
    assert count(workspace, "ratings") == 2


@pytest.mark.parametrize("fault", [{"rater": " "}, {"precision": None}, {"recall": 6}, {"comment": "x" * 5001}])
def test_an_incomplete_rating_is_refused(workspace, caption, fault):
    with pytest.raises(UserError):
        ratings.save(workspace, caption.id, replace(RATING, **fault))
    assert count(workspace, "ratings") == 0


def test_references_are_added_once_and_whole(workspace, caption):
    for _ in range(2):
        references.add(workspace, caption.video_id, ["a bike"])
    with pytest.raises(UserError, match="at most"):
        references.add(workspace, caption.video_id, ["a car", "x" * 1001])
    [only] = references.of_video(workspace, caption.video_id)
    references.remove(workspace, caption.video_id, only)
    assert references.of_video(workspace, caption.video_id) == {}


def test_concurrent_writers_lose_nothing(workspace, caption):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: ratings.save(workspace, caption.id, replace(RATING, rater=f"R{n}")), range(80)))
    assert len(ratings.current(workspace, caption.id)) == 80


def test_a_newer_workspace_is_refused_untouched(workspace):
    with workspace.writing() as db:
        db.table("_sqlite_migrations").insert({"migration_set": "edgevidcap", "name": "m999", "applied_at": ""})
    before = workspace.database.read_bytes()
    with pytest.raises(UserError, match="newer"):
        Workspace(workspace.database.parent)
    assert workspace.database.read_bytes() == before


def test_a_failed_write_changes_nothing(workspace, caption):
    with pytest.raises(UserError) as failure, workspace.writing() as db:
        db.table("videos").insert({"digest": "new", "name": "new.mp4"})
        db.table("reference_captions").insert({"video_id": 999, "text": "of no video"})
    assert isinstance(failure.value.__cause__, sqlite3.IntegrityError)
    assert count(workspace, "videos") == 1


def test_videos_are_ranked_by_one_channel_of_one_checkpoint(workspace, trace):
    for name, checkpoint, weights in (
        ("a", "model", (0.9, 0.01)),
        ("b", "model", (0.1, 0.5)),
        ("c", "other", (1, 1)),
        ("blank", "model", ()),
    ):
        captions.add(workspace, name, name, checkpoint, checkpoint, replace(trace, channel_weights=weights))
    for channel, expected in enumerate([{"a": 0.9, "b": 0.1}, {"b": 0.5, "a": 0.01}]):
        ranked = {
            record.video_name: weight for record, weight in captions.raising_channel(workspace, "model", channel, 5)
        }
        assert list(ranked) == list(expected)
        assert ranked == pytest.approx(expected, rel=1e-3)


def test_a_workspace_of_the_first_schema_opens_whole(tmp_path, trace):
    stored = json.loads(trace.to_json())
    old = {
        key: value
        for key, value in stored.items()
        if key not in {"listens", "selection", "span", "candidates", "traced"}
    }
    old["words"] = [
        {key: value for key, value in word.items() if key not in {"known", "without"}} for word in old["words"]
    ]
    with Database(tmp_path / "edgevidcap.db") as db:
        migrations.apply(db, stop_before="m002_channel_weights")
        db.table("videos").insert({"digest": "content", "name": "clip.mp4"})
        db.table("captions").insert(
            {"video_id": 1, "checkpoint_digest": "model", "checkpoint_name": "m", "text": trace.caption}
        )
        db.table("traces").insert({"caption_id": 1, "json": json.dumps(old)})
        for rater, precision in (("ÉVALUATEUR", 1), ("Reviewer A", 4), ("évaluateur", 2)):
            given = {"rater": rater, "precision": precision, "recall": 3, "fluent": 1, "comment": ""}
            db.table("ratings").insert({"caption_id": 1, **given})
    workspace = Workspace(tmp_path)
    [(caption, weight)] = captions.raising_channel(workspace, "model", 3, 5)
    assert weight == pytest.approx(trace.channel_weights[3], rel=1e-3)
    assert captions.trace(workspace, caption) == replace(trace, candidates=())
    assert ratings.current(workspace, caption.id) == [RATING, Rating("évaluateur", 2, 3)]
    assert count(workspace, "ratings") == 3
