import av
import numpy as np
import pytest

from core.errors import UserError, VideoError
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


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_turned_or_mirrored_video_is_upright(tmp_path, turns, mirrored):
    upright = texture(0)
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, -turns)
    video = write_video(
        tmp_path / "phone.mp4", [stored] * 3, prepare=lambda stream: stream.set_display_rotation(90 * turns, mirrored)
    )
    with VideoReader(video) as reader:
        frame = next(iter(reader))
        assert (reader.aspect, frame.orientation.mirrored) == (pytest.approx(160 / 96), mirrored)
    assert np.abs(Scaler(160, 96)(frame).astype(int) - upright).mean() < 6


@pytest.mark.parametrize("second_clock", [0, 50_000])
def test_joined_recordings_run_on_whatever_their_clocks(tmp_path, second_clock):
    parts = [
        write_video(tmp_path / f"{start}.ts", scenes(25), times=[start + frame / 25 for frame in range(25)])
        for start in (600, second_clock)
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    survey = survey_video(tmp_path / "joined.ts")
    assert (survey.times, survey.warnings) == (pytest.approx(np.arange(50) / 25, abs=0.05), ())


@pytest.mark.parametrize(("name", "options"), [("cut.mp4", {"movflags": "faststart"}), ("cut.mkv", {})])
def test_a_file_cut_short_says_where_it_ends(tmp_path, name, options):
    frames = [texture(seed) for seed in range(100)]
    video = write_video(tmp_path / name, frames, options=options)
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


@pytest.mark.parametrize(("limit", "value"), [("HOURS", "0.001"), ("MEGAPIXELS", "0.05"), ("GIGABYTES", "0.00001")])
def test_limits_are_checked_before_decoding(set_limit, limit, value):
    set_limit(limit, value)
    with pytest.raises(VideoError, match=f"limit of .* {limit.lower()}; EDGEVIDCAP_MAX_{limit}"):
        VideoReader(SAMPLES / "bikes.mp4")


def test_a_video_with_no_length_in_its_header_is_refused_at_the_limit(tmp_path, set_limit):
    set_limit("HOURS", "0.001")
    with pytest.raises(VideoError, match="longer than"):
        survey_video(write_video(tmp_path / "raw.h264", scenes(200)))


@pytest.mark.parametrize("value", ["0", "-1", "lots", "nan", ""])
def test_a_limit_must_be_a_number(set_limit, value):
    set_limit("HOURS", value)
    with pytest.raises(UserError, match="EDGEVIDCAP_MAX_HOURS must be a number"):
        VideoReader(SAMPLES / "bikes.mp4")
