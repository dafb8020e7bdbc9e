import random
from contextlib import suppress

import av
import numpy as np
import pytest

from core.errors import VideoError
from core.video import decode
from core.video.decode import Scaler, VideoReader
from core.video.survey import survey_video
from tests.clips import SAMPLES, scenes, texture, tone, write_sound, write_video


def test_times_come_from_the_frames_and_start_at_zero(tmp_path):
    video = write_video(tmp_path / "uneven.mkv", scenes(5), times=[600, 600.04, 600.5, 601.5, 601.54])
    with VideoReader(video) as reader:
        assert [frame.time for frame in reader] == pytest.approx([0, 0.04, 0.5, 1.5, 1.54])


def test_a_raw_stream_without_timestamps_is_timed_by_its_rate(tmp_path):
    survey = survey_video(write_video(tmp_path / "raw.h264", scenes(50)))
    assert survey.duration == pytest.approx(2)
    assert np.diff(survey.times) == pytest.approx(0.04)


def test_a_rotated_video_is_upright(tmp_path):
    upright = texture(0)
    video = write_video(tmp_path / "phone.mp4", [np.rot90(upright, -1)] * 3, rotation=90)
    with VideoReader(video) as reader:
        picture = Scaler(160, 96)(next(iter(reader)))
        assert reader.aspect == pytest.approx(160 / 96)
    assert np.abs(picture.astype(int) - upright).mean() < 6


def test_a_file_cut_short_says_where_it_ends(tmp_path):
    frames = [texture(seed) for seed in range(100)]
    video = write_video(tmp_path / "cut.mp4", frames, options={"movflags": "faststart"})
    assert survey_video(video).warnings == ()
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    survey = survey_video(video)
    assert 1 < survey.duration < 3
    assert survey.warnings == (f"The file is cut short: it ends at {survey.duration:.1f} s of 4.0 s.",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"shopping list\n" * 99, "not a video"),
        (b"ffconcat version 1.0\nfile real.mp4\n", "not a video"),
    ],
)
def test_what_is_no_video_is_refused_with_the_cause(tmp_path, content, cause):
    write_video(tmp_path / "real.mp4", scenes(3))
    (tmp_path / "fake.mp4").write_bytes(content)
    with pytest.raises(VideoError, match=cause):
        survey_video(tmp_path / "fake.mp4")


def test_sound_alone_is_refused(tmp_path):
    with av.open(str(tmp_path / "sound.mp4"), "w") as output:
        write_sound(output, output.add_stream("aac", 16000, layout="mono"), tone(440, 1))
    with pytest.raises(VideoError, match="sound but no video"):
        survey_video(tmp_path / "sound.mp4")


@pytest.mark.parametrize(("limit", "value"), [("MAX_SECONDS", 5), ("MAX_PIXELS", 1000)])
def test_limits_are_checked_before_decoding(monkeypatch, limit, value):
    monkeypatch.setattr(decode, limit, value)
    with pytest.raises(VideoError, match="limit"):
        VideoReader(SAMPLES / "bikes.mp4")


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts"])
def test_damaged_copies_are_read_or_refused(tmp_path, suffix):
    video = write_video(tmp_path / f"clip.{suffix}", [texture(seed) for seed in range(20)])
    whole, rng, read = video.read_bytes(), random.Random(0), 0
    for _ in range(25):
        damaged = bytearray(whole)
        for _ in range(rng.choice([3, 30, 300])):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        video.write_bytes(damaged)
        with suppress(VideoError):
            assert (np.diff(survey_video(video).times) > 0).all()
            read += 1
    assert read
