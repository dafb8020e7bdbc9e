import av
import numpy as np
import pytest

from core.video.decode import Scaler, VideoReader
from core.video.playable import plays_as_it_is, write_playable
from tests.clips import SAMPLES, scenes, texture, tone, write_video


def test_ordinary_h264_needs_no_copy():
    assert plays_as_it_is(SAMPLES / "dog.mp4")


def test_a_file_that_is_cut_short_gets_a_whole_copy_of_what_it_has(tmp_path):
    video = write_video(tmp_path / "cut.mp4", map(texture, range(50)), options={"movflags": "faststart"})
    assert plays_as_it_is(video)
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    assert not plays_as_it_is(video)
    write_playable(video, tmp_path / "copy.mp4")
    with VideoReader(video) as original, VideoReader(tmp_path / "copy.mp4") as copy:
        assert [frame.time for frame in copy] == pytest.approx([frame.time for frame in original])
        assert (bool(original.warnings), copy.warnings) == (True, ())


def test_the_copy_is_upright_h264_with_sound(tmp_path):
    upright = texture(0)
    frames = [np.rot90(upright, -1)] * 25
    video = write_video(tmp_path / "old.mp4", frames, codec="mpeg4", rotation=90, sound=tone(440, len(frames) / 25))
    assert not plays_as_it_is(video)
    write_playable(video, tmp_path / "copy.mp4")
    assert plays_as_it_is(tmp_path / "copy.mp4")
    with av.open(str(tmp_path / "copy.mp4")) as copy:
        assert sum(frame.samples / frame.sample_rate for frame in copy.decode(audio=0)) == pytest.approx(1, abs=0.1)
    with VideoReader(tmp_path / "copy.mp4") as reader:
        assert (reader.stream.width, reader.stream.height) == (160, 96)
        assert np.abs(Scaler(160, 96)(next(iter(reader))).astype(int) - upright).mean() < 6


def test_the_copy_shows_each_frame_at_the_traces_time(tmp_path):
    video = write_video(tmp_path / "uneven.mkv", scenes(4), times=[60, 60.04, 61, 61.5])
    write_playable(video, tmp_path / "copy.mp4")
    with av.open(str(tmp_path / "copy.mp4")) as copy:
        assert [frame.time for frame in copy.decode(video=0)] == pytest.approx([0, 0.04, 1, 1.5], abs=1e-3)


def test_h264_in_another_container_is_repacked_and_not_encoded_again(tmp_path):
    video = write_video(tmp_path / "camera.mkv", [texture(seed) for seed in range(50)], sound=tone(440, 2))
    write_playable(video, tmp_path / "copy.mp4")
    with av.open(str(video)) as original, av.open(str(tmp_path / "copy.mp4")) as copy:
        for before, after in zip(original.decode(video=0), copy.decode(video=0), strict=True):
            assert np.array_equal(before.to_ndarray(), after.to_ndarray())
        assert float(copy.streams.audio[0].duration * copy.streams.audio[0].time_base) == pytest.approx(2, abs=0.1)


def test_every_awkward_files_copy_keeps_its_times(tmp_path, awkward):
    for name in awkward.shown:
        write_playable(awkward.folder / name, tmp_path / "copy.mp4")
        with VideoReader(awkward.folder / name) as reader, av.open(str(tmp_path / "copy.mp4")) as copy:
            times = [frame.time for frame in copy.decode(video=0)]
            assert times == pytest.approx([frame.time for frame in reader], abs=2e-3), name
