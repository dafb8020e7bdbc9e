import av
import numpy as np
import pytest

from core.video.decode import Frame, Orientation, Scaler
from core.video.hdr import HLG, PQ

BT709 = 1


def shown(signal, transfer):
    picture = av.VideoFrame.from_ndarray(np.full((8, 8, 3), round(255 * signal), np.uint8), "rgb24")
    picture.color_trc = transfer
    return Scaler(8, 8)(Frame(0, picture, Orientation())).mean() / 255


@pytest.mark.parametrize(("transfer", "grey", "white"), [(HLG, 0.38, 0.75), (PQ, 0.38, 0.58), (BT709, 0.49, 1)])
def test_reference_grey_and_white_look_the_same_in_every_range(transfer, grey, white):
    assert shown(grey, transfer) == pytest.approx(0.49, abs=0.02)
    assert shown(white, transfer) > 0.98
    assert shown(0, transfer) == 0
