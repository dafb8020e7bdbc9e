"""Optical flow around a keyframe, the input of the motion network.

Departure: I3D's weights are not on the model hub, so a small 3D network over this flow is trained with the model.
"""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from core.keyframes import Keyframe
from core.video.survey import GLIMPSE_SIDE, GLIMPSES_EACH_WAY

FLOW_STEPS = 2 * GLIMPSES_EACH_WAY
FLOW_SIDE = 8
MAX_GAP_SECONDS = 1.1  # flow across a longer gap is noise


def flow_volume(keyframe: Keyframe) -> NDArray[np.float32]:
    """Velocity in picture sides a second, as (2, steps, side, side); zero where a step would leave the scene."""
    candidate, (start, end) = keyframe.candidate, keyframe.scene_span
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    estimator.setFinestScale(1)
    volume = np.zeros((2, FLOW_STEPS, FLOW_SIDE, FLOW_SIDE), np.float32)
    steps = pairwise([*candidate.before, candidate.glimpse, *candidate.after])
    for step, (earlier, later) in enumerate(steps, GLIMPSES_EACH_WAY - len(candidate.before)):
        gap = later.time - earlier.time
        if start <= earlier.time and later.time < end and gap < MAX_GAP_SECONDS:
            flow = estimator.calc(earlier.grey, later.grey, np.zeros((GLIMPSE_SIDE, GLIMPSE_SIDE, 2), np.float32))
            coarse = cv2.resize(flow, (FLOW_SIDE, FLOW_SIDE), interpolation=cv2.INTER_AREA)
            volume[:, step] = coarse.transpose(2, 0, 1) / (GLIMPSE_SIDE * gap)
    return volume
