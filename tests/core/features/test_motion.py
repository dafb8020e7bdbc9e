import numpy as np
import pytest

from core.features.motion import flow_volume
from core.keyframes import Keyframe
from core.video.survey import survey_video
from tests.clips import texture, write_video


def middle_of_a_pan(tmp_path, rate, pixels_a_second, scene_span=(0, 3)):
    frames = [np.roll(texture(0), round(pixels_a_second * index / rate), 1) for index in range(3 * rate)]
    survey = survey_video(write_video(tmp_path / "pan.mp4", frames, rate))
    return flow_volume(Keyframe(survey.candidates[4], 0, scene_span))


@pytest.mark.parametrize("rate", [3, 30])
@pytest.mark.parametrize("pixels_a_second", [-18, 18])
def test_flow_is_a_velocity_whatever_the_frame_rate(tmp_path, rate, pixels_a_second):
    across, down = middle_of_a_pan(tmp_path, rate, pixels_a_second)
    assert np.median(across) == pytest.approx(pixels_a_second / 160, rel=0.15)
    assert np.median(down) == pytest.approx(0, abs=0.01)


def test_flow_stops_at_the_scenes_edge(tmp_path):
    volume = middle_of_a_pan(tmp_path, 30, 18, scene_span=(1.2, 3))
    assert volume.any(axis=(0, 2, 3)).tolist() == [False, False, True, True]
