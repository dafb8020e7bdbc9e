import shutil

import pytest

from app.library import Library
from core.errors import UserError, VideoError
from store import captions
from tests.clips import SAMPLES


@pytest.fixture
def library(workspace, captioner):
    return Library(workspace, captioner)


def test_the_same_content_is_kept_once_and_restores_a_lost_file(library, tmp_path):
    first = library.add(SAMPLES / "dog.mp4", "dog.mp4")
    library.playable(first).unlink()
    with pytest.raises(UserError, match="missing"):
        library.playable(first)
    assert library.add(shutil.copy(SAMPLES / "dog.mp4", tmp_path / "copy.mp4"), "copy.mp4") == first
    assert library.playable(first).read_bytes() == (SAMPLES / "dog.mp4").read_bytes()


def test_a_refusal_leaves_no_row_and_no_file(library, workspace, tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    with pytest.raises(VideoError):
        library.add(tmp_path / "notes.mp4", "notes.mp4")
    assert captions.newest(workspace, "", 10) == []
    assert not (workspace.database.parent / "media").exists()
