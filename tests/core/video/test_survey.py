import numpy as np
import pytest

from core.video.decode import VideoReader
from core.video.difference import SIDE, frame_differences
from core.video.survey import MAX_CANDIDATES, Thumbnailer, survey_video
from tests.clips import SAMPLES, scenes, texture, write_video


def test_moving_a_picture_differs_less_than_replacing_it():
    first, other = texture(0, SIDE, SIDE), texture(1, SIDE, SIDE)
    still, moved, replaced = frame_differences(np.stack([first, first, np.roll(first, 8, 1), other]))
    assert moved == pytest.approx(still, abs=0.01)
    assert replaced > still + 0.5


def test_row_maxima_are_low_where_no_patch_stands_out():
    noise = np.random.default_rng(0).integers(0, 255, (SIDE, SIDE, 3), np.uint8)
    matched, unmatched = frame_differences(np.stack([noise, noise, np.zeros_like(noise)]), "row-max")
    assert matched < 0.01
    assert unmatched > 0.9


def test_the_streamed_curve_equals_the_curve_of_all_frames_at_once():
    with VideoReader(SAMPLES / "bikes.mp4") as reader:
        thumbnails = np.stack(list(map(Thumbnailer(), reader)))
    assert survey_video(SAMPLES / "bikes.mp4").differences[1:] == pytest.approx(frame_differences(thumbnails), abs=1e-5)


def test_a_long_video_keeps_a_bounded_even_pool_of_frames(tmp_path):
    survey = survey_video(write_video(tmp_path / "long.mp4", scenes(900), rate=3))
    times = [candidate.time for candidate in survey.candidates]
    assert MAX_CANDIDATES / 2 <= len(times) <= MAX_CANDIDATES
    assert np.ptp(np.diff(times)) < 0.01
    assert times[-1] > 290


def test_a_large_video_skips_frames_but_keeps_its_times_its_cut_and_its_length(tmp_path):
    frames = [picture for seed in (0, 1) for picture in [texture(seed, 1920, 1080)] * 15]
    survey = survey_video(write_video(tmp_path / "phone.mp4", frames))
    assert 10 < len(survey.times) < 30
    assert survey.times * 25 == pytest.approx((survey.times * 25).round())
    assert survey.duration == pytest.approx(1.2)
    assert 15 <= round(25 * survey.times[survey.differences.argmax()]) <= 17  # its first frame may be left out
