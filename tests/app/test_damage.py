"""Damaged copies of our own files are read or refused, whatever the damage."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.importing import import_data
from app.library import Library
from core.errors import UserError
from core.video.playable import write_playable
from core.video.poster import poster
from core.video.survey import survey_video
from store.workspace import Workspace
from tests.clips import SAMPLES

KINDS = "base.mp4 no-frame-count.mkv latin1-title.avi size-change.ts no-duration.webm raw.h264 hevc.mp4 animation.gif"
IMPORTS = {
    "coco.json": json.dumps({"annotations": [{"image_id": "dog", "caption": f"a dog, take {n}"} for n in range(9)]}),
    "lines.jsonl": '{"video": "dog.mp4", "caption": "a dog runs"}\n' * 9,
    "table.csv": "video_id,caption\n" + 'dog,"a dog, running"\n' * 9,
    "table.tsv": "dog\ta café dog\n" * 9,
}


@st.composite
def damage(draw):
    """A function from whole bytes to damaged ones."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    kind, amount = (
        draw(st.sampled_from(["bytes", "ends", "cut", "hole", "repeat"])),
        draw(st.sampled_from([3, 30, 300])),
    )

    def apply(whole):
        data, place = np.frombuffer(whole, np.uint8).copy(), rng.integers(len(whole))
        if kind == "bytes":
            data[rng.integers(len(data), size=amount)] = rng.integers(256, size=amount)
        if kind == "ends":  # where headers and indexes lie
            data[rng.integers(-1500, 1500, amount // 3) % len(data)] = rng.integers(256, size=amount // 3)
        if kind == "hole":
            data[place : place + 20 * amount] = 0
        return {"cut": whole[:place], "repeat": whole[:place] + whole[place // 2 :]}.get(kind, data.tobytes())

    return apply


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("damage"))
    import_data(workspace, "mine", [("dog.mp4", SAMPLES / "dog.mp4")])
    return workspace


@pytest.mark.parametrize("name", KINDS.split())
@settings(max_examples=15)
@given(damage())
def test_a_damaged_video_is_read_in_order_and_plays_or_is_refused(shared, awkward, name, apply):
    video = shared.database.with_name(name)
    video.write_bytes(apply((awkward.folder / name).read_bytes()))
    with suppress(UserError):
        assert poster(video).startswith(b"\xff\xd8")
        assert (np.diff(survey_video(video).times) > 0).all()
        write_playable(video, video.with_name("copy.mp4"))


@settings(max_examples=20)
@given(st.sampled_from(KINDS.split()), damage())
def test_a_damaged_video_is_captioned_or_refused(shared, awkward, captioner, name, apply):
    video, library = shared.database.with_name(name), Library(shared, captioner)
    video.write_bytes(apply((awkward.folder / name).read_bytes()))
    with suppress(UserError):
        assert library.playable(library.add(video, name).video_digest).stat().st_size


@pytest.mark.parametrize("name", IMPORTS)
@given(damage(), st.booleans())
def test_a_damaged_captions_file_is_imported_or_refused(shared, name, apply, as_predictions):
    file = shared.database.with_name(name)
    file.write_bytes(apply(IMPORTS[name].encode()))
    with suppress(UserError):
        assert import_data(shared, "mine", [], *((None, file) if as_predictions else (file, None))).done
