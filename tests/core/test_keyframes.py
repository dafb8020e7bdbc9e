import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.keyframes import MIN_SCENE_SECONDS, KeyframeOptions, find_cuts, select_keyframes
from core.video.survey import survey_video
from tests.clips import scenes, texture, write_video


def select(tmp_path, frames, **options):
    return select_keyframes(survey_video(write_video(tmp_path / "clip.mp4", frames)), KeyframeOptions(**options))


def test_each_scene_gets_a_keyframe_and_the_longest_gets_the_spare(tmp_path):
    selection = select(tmp_path, scenes(50, 100, 50))
    assert selection.cuts == pytest.approx((2, 6))
    assert [keyframe.scene for keyframe in selection.keyframes] == [0, 1, 1, 2]


def test_a_still_video_has_keyframes_throughout(tmp_path):
    selection = select(tmp_path, scenes(200))
    assert selection.cuts == ()
    assert [keyframe.candidate.time // 2 for keyframe in selection.keyframes] == [0, 1, 2, 3]


def test_black_and_blurred_frames_are_passed_over(tmp_path):
    sharp = texture(0)
    frames = [np.zeros_like(sharp)] * 75 + [cv2.blur(sharp, (25, 25))] * 50 + [sharp] * 20
    [keyframe] = select(tmp_path, frames, count=1, threshold=2).keyframes
    assert keyframe.candidate.time >= 5


def test_one_frame_is_enough(tmp_path):
    assert [keyframe.candidate.time for keyframe in select(tmp_path, scenes(1)).keyframes] == [0]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=200), st.floats(0.05, 0.9))
def test_cuts_are_ordered_apart_and_above_the_threshold(differences, threshold):
    times = np.arange(len(differences)) / 25
    cuts = find_cuts(times, np.array(differences), threshold)
    assert all(np.diff(cuts) >= MIN_SCENE_SECONDS)
    assert all(differences[round(cut * 25)] > threshold for cut in cuts)


def test_steady_motion_is_no_cut():
    assert find_cuts(np.arange(50) / 25, np.full(50, 0.7), 0.15) == ()


def test_uniform_selection_ignores_the_scenes(tmp_path):
    selection = select(tmp_path, scenes(10, 190), selection="uniform")
    assert selection.cuts == ()
    assert [keyframe.candidate.time for keyframe in selection.keyframes] == pytest.approx([1, 3, 5, 7], abs=0.05)
