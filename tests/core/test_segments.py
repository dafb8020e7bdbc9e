from itertools import pairwise

import numpy as np
import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fixed_view import write_fixed_view
from core.captioner import BLANK_WARNING
from core.errors import UserError
from core.keyframes import KeyframeOptions
from core.segments import Segmenter, merged
from core.subtitles import write_subtitles
from core.trace import Segment
from core.video.decode import VideoReader
from core.video.survey import Surveyor
from tests.clips import scenes, texture, write_video

EVENTS = [(12.2, 19), (139.6, 152), (260, 264), (411.5, 436), (590, 596)]


def stretches(video):
    with VideoReader(video) as reader:
        return list(filter(None, Segmenter(Surveyor(reader, "no-match"), KeyframeOptions().threshold)))


def panning(seed, frames):
    return [np.roll(texture(seed), 3 * step, 1) for step in range(frames)]


def test_five_small_figures_in_ten_noisy_minutes_are_found_and_nothing_else(tmp_path, captioner, monkeypatch):
    video = write_fixed_view(tmp_path / "door.mp4", 600, EVENTS, height=180, rate=6, noise=6)
    embedded, backbone = [], captioner._extractor._backbone
    monkeypatch.setattr(captioner._extractor, "_backbone", lambda frames: embedded.extend(frames) or backbone(frames))
    segments = captioner.caption(video).segments
    assert [segment.still for segment in segments] == [True, False] * 5 + [True]
    assert np.array([(one.start, one.end) for one in segments[1::2]]) == pytest.approx(np.array(EVENTS), abs=1)
    assert [bool(segment.caption) for segment in segments] == [not segment.still for segment in segments]
    assert len(embedded) == 4 * (len(EVENTS) + 1)  # the whole video's keyframes too


def test_a_busy_video_is_divided_at_its_cuts_into_3_to_30_seconds(tmp_path):
    lengths = [8, 1, 1, 12, 70, 5, 2]
    frames = [frame for seed, seconds in enumerate(lengths) for frame in panning(seed, 5 * seconds)]
    found = stretches(write_video(tmp_path / "busy.mp4", frames, rate=5))
    assert all(stretch.survey and 3 <= stretch.end - stretch.start <= 30 for stretch in found)
    assert {8, 22, 92} <= {round(stretch.start, 3) for stretch in found}


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.integers(1, 60), st.booleans()), min_size=1, max_size=6),
    st.sampled_from([0.2, 1, 4, 50]),
)
def test_the_stretches_of_any_long_video_join_up_and_cover_it(tmp_path_factory, parts, step):
    frames = [
        frame
        for seed, (length, moves) in enumerate([*parts, (1 + round(31 / step), False)])
        for frame in (panning(seed, length) if moves else [texture(seed)] * length)
    ][: round(4000 / step)]
    times = [step * index for index in range(len(frames))]
    found = stretches(write_video(tmp_path_factory.mktemp("any") / "any.mkv", frames, times=times))
    assert (found[0].start, found[-1].end) == (0, pytest.approx(times[-1], abs=step + 0.1))
    assert all(earlier.start < earlier.end == later.start for earlier, later in pairwise(found))


def test_each_segment_has_its_own_caption_and_trace(long_trace):
    described = [segment for segment in long_trace.segments if not segment.still]
    assert (described[0].start, described[-1].end) == (pytest.approx(10, abs=0.01), pytest.approx(45, abs=1))
    assert "dog" in described[0].caption and "dog" not in described[-1].caption
    for segment in described:
        assert segment.trace.caption == segment.caption
        assert all(segment.start <= keyframe.time < segment.end for keyframe in segment.trace.keyframes)
    assert long_trace.report()["segments"][1]["words"] == described[0].trace.report()["words"]


def test_segments_arrive_before_the_end_and_the_watcher_can_stop_the_work(tmp_path, captioner):
    video, seen = write_video(tmp_path / "long.mp4", panning(0, 20) + scenes(400), rate=2), []

    def stop_at_the_first_caption(progress):
        seen.append(progress)
        if progress.segments:
            raise UserError("enough")

    with pytest.raises(UserError, match="enough"):
        captioner.caption(video, watch=stop_at_the_first_caption)
    assert seen[-1].segments[0].caption and 0 < seen[-1].share < 0.3


def test_thirty_seconds_are_one_segment_and_a_long_black_video_is_blank(tmp_path, captioner):
    assert stretches(write_video(tmp_path / "short.mp4", panning(0, 60), rate=2)) == []
    black = captioner.caption(write_video(tmp_path / "black.mp4", [0 * texture(0)] * 100, rate=1))
    assert (black.caption, black.warnings, black.segments) == ("", (BLANK_WARNING,), (Segment(0, 100, still=True),))


def test_neighbours_with_the_same_caption_merge():
    dog, cat = Segment(0, 5, "a dog"), Segment(9, 12, "a cat")
    assert merged(merged((dog,), Segment(5, 9, "a dog")), cat) == (Segment(0, 9, "a dog"), cat)


@pytest.mark.parametrize("kind", ["vtt", "srt"])
def test_subtitles_skip_stills_and_keep_text_as_text(kind):
    hostile = "<b>x</b> & {\\an8}\\N\n\n00:00:01,000 --> 00:00:02,000"
    segments = [Segment(0, 3661.25, still=True), Segment(3661.25, 3665, hostile), Segment(3665, 3670, "a dog")]
    text = write_subtitles(segments, kind).decode()
    assert [(cue.start, cue.end) for cue in pysubs2.SSAFile.from_string(text, kind)][-1] == (3_665_000, 3_670_000)
    assert text.count("-->") == 2 and "<b>" not in text and "{\\" not in text
    assert text.startswith("WEBVTT") == (kind == "vtt")
