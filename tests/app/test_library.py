import shutil
from dataclasses import replace

import pytest

from app.library import Library
from core.errors import UserError, VideoError
from core.features import extract
from core.paths import file_digest
from core.what_if import WhatIf
from store import captions, videos
from tests.clips import SAMPLES


@pytest.fixture
def library(workspace, captioner):
    return Library(workspace, captioner)


def test_the_same_content_is_kept_once_and_restores_a_lost_file(library, tmp_path):
    first = library.add(SAMPLES / "dog.mp4", "dog.mp4")
    library.playable(first.video_digest).unlink()
    with pytest.raises(UserError, match="missing"):
        library.playable(first.video_digest)
    assert library.add(shutil.copy(SAMPLES / "dog.mp4", tmp_path / "copy.mp4"), "copy.mp4") == first
    assert library.playable(first.video_digest).read_bytes() == (SAMPLES / "dog.mp4").read_bytes()


def test_an_upload_is_moved_into_the_workspace_and_any_other_file_is_left_alone(library, workspace, tmp_path):
    upload = shutil.copy(SAMPLES / "dog.mp4", workspace.media.scratch.uploads / "dog.mp4")
    other = shutil.copy(SAMPLES / "bikes.mp4", tmp_path / "bikes.mp4")
    kept = [library.add(library.take(str(path)), path.name) for path in (upload, other)]
    assert (upload.exists(), other.exists()) == (False, True)
    assert all(workspace.media.original(caption.video_digest).exists() for caption in kept)


def test_a_refusal_leaves_no_row_and_no_file(library, workspace, tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    with pytest.raises(VideoError):
        library.add(tmp_path / "notes.mp4", "notes.mp4")
    assert captions.newest(workspace, "", 10) == []
    assert not (workspace.database.parent / "media").exists()


def test_a_what_if_needs_no_decoding_and_stores_nothing(library, workspace, monkeypatch):
    caption = library.add(SAMPLES / "bikes.mp4", "bikes.mp4")
    stored = captions.trace(workspace, caption)
    monkeypatch.setattr(extract, "survey_video", None)
    changed = library.trace(caption, WhatIf(drop=(stored.keyframes[0].time,)))
    assert changed.keyframes == stored.keyframes[1:]
    assert library.trace(caption, WhatIf()) == stored


def test_after_a_restart_the_faithfulness_is_that_of_the_stored_caption(library, workspace, captioner):
    caption = library.add(SAMPLES / "dog.mp4", "dog.mp4")
    tested = Library(workspace, captioner).trace(caption, WhatIf(faithfulness=True))
    assert all(word.without for word in tested.words)
    assert tuple(replace(word, without=()) for word in tested.words) == captions.trace(workspace, caption).words


def test_another_checkpoints_caption_is_not_varied_but_can_be_redone(library, workspace, trace):
    digest = file_digest(SAMPLES / "bikes.mp4")
    workspace.media.keep(SAMPLES / "bikes.mp4", digest)
    old = captions.add(workspace, digest, "bikes.mp4", "other", "old.safetensors", trace)
    with pytest.raises(UserError, match="another checkpoint"):
        library.trace(old, WhatIf(count=2))
    assert library.current_caption(videos.get(workspace, old.video_id)) is None
    new = library.add(workspace.media.original(digest), "bikes.mp4")
    assert (new.video_id, library.is_current(new)) == (old.video_id, True)
    assert captions.get(workspace, old.id) == old
