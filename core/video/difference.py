"""The cross-attention difference between consecutive frames (Eq. 1-4).

Departures: tokens are raw colour patches under fixed projections, since an encoder on every frame costs more than
selection saves; and a constant "no match" key joins the keys, since the mean of a softmax row is constant.
"""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.video.decode import Image

Pooling = Literal["no-match", "row-max"]

SIDE = 32  # of the thumbnails compared
PATCH = 4
TEMPERATURE = 0.002
NO_MATCH_DISTANCE = 0.004  # mean squared colour distance at which a patch stops matching
SCALE = (2 / (3 * PATCH**2 * TEMPERATURE)) ** 0.5 / 255  # half a squared distance is then in units of the temperature


def frame_differences(thumbnails: Image, pooling: Pooling = "no-match") -> NDArray[np.float32]:
    """For N thumbnails, the N - 1 differences in [0, 1]: how much of each frame its successor lacks."""
    count, grid = len(thumbnails), SIDE // PATCH
    patches = thumbnails.reshape(count, grid, PATCH, grid, PATCH * 3).swapaxes(2, 3)
    tokens = patches.reshape(count, grid * grid, -1) * np.float32(SCALE)  # (N, L, d)
    energy = np.einsum("nld,nld->nl", tokens, tokens) / 2
    # Eq. 2, with the norms subtracted so that the nearest patch wins rather than the brightest. In place, for speed.
    scores = tokens[:-1] @ tokens[1:].swapaxes(1, 2)
    scores -= energy[1:, None]
    scores += NO_MATCH_DISTANCE / TEMPERATURE - energy[:-1, :, None]
    np.exp(np.maximum(scores, -30, out=scores), out=scores)  # the no-match key scores 1
    if pooling == "row-max":
        return 1 - (scores.max(-1) / scores.sum(-1)).mean(-1)
    return (1 / (1 + scores.sum(-1))).mean(-1)
