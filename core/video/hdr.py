"""Natural colours for the HDR that phones record, which otherwise looks pale to the model and the viewer (BT.2100)."""

import cv2
import numpy as np
from numpy.typing import NDArray

PQ, HLG = 16, 18  # FFmpeg's numbers for the transfer functions
WHITE_NITS = 144  # puts HDR's mid-grey, 26 nits, at 18%
KNEE = 0.6  # brighter light is compressed rather than clipped
GAMMA = 2.4
BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])


def _light_tables() -> dict[int, NDArray[np.float32]]:
    signal = np.linspace(0, 1, 256)
    root = signal ** (1 / 78.84375)
    pq_nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return {PQ: (pq_nits / WHITE_NITS).astype(np.float32), HLG: (1000 * scene**1.2 / WHITE_NITS).astype(np.float32)}


_LIGHT = _light_tables()


def to_standard_range(image: NDArray[np.uint8], transfer: int) -> NDArray[np.uint8]:
    if transfer not in _LIGHT:
        return image
    light = cv2.transform(cv2.LUT(image, _LIGHT[transfer]), BT2020_TO_BT709).clip(0)
    light = np.minimum(light, KNEE) + (1 - KNEE) * np.tanh((light - KNEE).clip(0) / (1 - KNEE))
    return (255 * light ** (1 / GAMMA) + 0.5).astype(np.uint8)
