import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.video import parts
from core.video.decode import VideoReader
from tests.clips import sample_frames, write_video

FRAMES = sample_frames("bikes", 60)


def encoded(path, x264, **options):
    def prepare(stream):
        stream.codec_context.options = {"x264-params": f"scenecut=0:{x264}", "preset": "veryfast"}

    return write_video(path, FRAMES, prepare=prepare, **options)


def part_lengths(video, cores):
    with av.open(str(video)) as clip:
        packets = [packet for packet in clip.demux(video=0) if packet.size]
        return list(map(len, parts.divide(packets, clip.streams.video[0], cores)))


def expect_the_same_frames(video):
    with VideoReader(video) as plain, VideoReader(video) as quick:
        for one, other in zip(plain, quick.quickly(), strict=True):
            assert (one.time, one.orientation) == (other.time, other.orientation)
            assert np.array_equal(one.picture.to_ndarray(), other.picture.to_ndarray())
        assert (plain.duration, plain.warnings) == (quick.duration, quick.warnings)


@pytest.mark.parametrize(("cores", "lengths"), [(1, [60]), (2, [30, 30]), (3, [20, 20, 20])])
def test_a_clip_is_shared_evenly_between_the_cores(tmp_path, cores, lengths):
    assert part_lengths(encoded(tmp_path / "clip.mp4", "keyint=10"), cores) == lengths


@pytest.mark.parametrize("x264", ["open-gop=1:bframes=3:b-adapt=0", "intra-refresh=1"])
def test_a_key_frame_that_needs_earlier_ones_starts_no_part(tmp_path, x264):
    video = encoded(tmp_path / "clip.mp4", f"keyint=10:{x264}")
    assert part_lengths(video, 2) == [60]
    expect_the_same_frames(video)


def test_a_clip_that_may_change_its_settings_is_decoded_in_one_go(tmp_path):
    video = encoded(tmp_path / "clip.mp4", "keyint=10:repeat-headers=1")
    assert part_lengths(video, 2) == []
    expect_the_same_frames(video)


@settings(max_examples=12)
@given(st.integers(1, 70), st.integers(0, 4), st.integers(0, 25), st.sampled_from([0, 90]))
def test_parts_give_the_frames_that_one_decoder_gives(tmp_path_factory, interval, b_frames, hidden, rotation):
    video, times = tmp_path_factory.mktemp("parts") / "clip.mp4", ((np.arange(60) - hidden) / 25).tolist()
    expect_the_same_frames(encoded(video, f"keyint={interval}:bframes={b_frames}", times=times, rotation=rotation))
