import os

import numpy as np
import pytest
import torch
from hypothesis import settings

from core.captioner import Captioner
from core.features.extract import VideoFeatures
from core.features.layout import REGIONS
from core.features.motion import FLOW_SIDE, FLOW_STEPS
from core.features.vggish import VGGish
from core.limits import limits
from store.workspace import Workspace
from tests.awkward import write_awkward
from tests.clips import SAMPLES, sample_frames, texture, write_video

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def ordinary_priority():
    """Under real-time priority a browser test does not fail, it hangs. See the AV1 file in `awkward`."""
    yield
    if hasattr(os, "sched_getscheduler") and os.sched_getscheduler(0) == os.SCHED_FIFO:
        pytest.exit("A library gave the tests real-time priority.", returncode=1)


@pytest.fixture(scope="session")
def captioner():
    return Captioner()


@pytest.fixture(scope="session")
def trace(captioner):
    return captioner.caption(SAMPLES / "bikes.mp4")


@pytest.fixture(scope="session")
def cpu():
    return torch.device("cpu")


@pytest.fixture(scope="session")
def vggish_weights(tmp_path_factory):
    """Random ones, scaled so that the input still shows after nine layers. The published ones are not on the hub."""
    torch.manual_seed(0)
    network, path = VGGish(), tmp_path_factory.mktemp("vggish") / "weights.pth"
    for weight in network.parameters():
        weight.data *= 6**0.5
    torch.save(network.state_dict(), path)
    yield path
    path.unlink()  # 290 MB


@pytest.fixture
def set_limit(monkeypatch):
    def set_one(name, value):
        monkeypatch.setenv(f"EDGEVIDCAP_MAX_{name}", value)
        limits.cache_clear()

    yield set_one
    limits.cache_clear()


@pytest.fixture(scope="session")
def long_video(tmp_path_factory):
    """50 s: still, then the dog from 10 s, still from 20 s, and the bikes from 35 to 45 s."""
    frames = []
    for name, still_seconds in (("dog", 10), ("bikes", 15)):
        frames += [texture(0, 320, 180)] * 5 * still_seconds + sample_frames(name, 50, 5)
    return write_video(tmp_path_factory.mktemp("long") / "long.mp4", frames + [texture(0, 320, 180)] * 25, rate=5)


@pytest.fixture(scope="session")
def long_trace(captioner, long_video):
    return captioner.caption(long_video)


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    return write_awkward(tmp_path_factory.mktemp("awkward"))


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture(scope="session")
def random_features():
    def make(keyframes, seed):
        rng = np.random.default_rng(seed)
        return VideoFeatures(
            rng.normal(size=(keyframes, 1 + REGIONS, 768)).astype(np.float16),
            rng.normal(0, 0.05, (keyframes, 2, FLOW_STEPS, FLOW_SIDE, FLOW_SIDE)).astype(np.float16),
            np.zeros((keyframes, 0), np.float16),
            rng.integers(0, 2, keyframes).cumsum(),
        )

    return make
