import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import torch
from torchvggish import torchvggish, vggish_input

from core.errors import UserError
from core.features.audio import listen
from core.features.vggish import PATCH_SAMPLES, SAMPLE_RATE, SOUND_WIDTH, load_vggish, log_mel, weights_file
from core.video.sound import read_sound
from core.video.survey import survey_video
from tests.clips import scenes, tone, write_video


def test_the_stream_equals_torchvggish_under_the_same_weights(vggish_weights):
    rng = np.random.default_rng(0)
    waves = np.stack([rng.uniform(-0.5, 0.5, PATCH_SAMPLES), tone(440, 1)[:PATCH_SAMPLES], np.zeros(PATCH_SAMPLES)])
    examples = torch.cat([vggish_input.waveform_to_examples(wave, SAMPLE_RATE) for wave in waves]).detach()
    reference = torchvggish.VGG(torchvggish.make_layers(), postprocess=False)
    reference.load_state_dict(torch.load(vggish_weights))
    patches = torch.from_numpy(waves).float()
    torch.testing.assert_close(log_mel(patches), examples[:, 0], atol=2e-3, rtol=0)
    with torch.no_grad():
        expected = reference(examples)
        assert (expected[0] - expected[1]).abs().max() > 0.5  # or agreeing would show nothing
        torch.testing.assert_close(load_vggish(str(vggish_weights))(patches), expected, atol=2e-3, rtol=1e-3)


def test_weights_at_a_url_are_fetched_once(tmp_path, monkeypatch):
    monkeypatch.setenv("EDGEVIDCAP_CACHE", str(tmp_path / "cache"))
    (tmp_path / "weights.pth").write_bytes(b"weights")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        weights_file(f"{address}/weights.pth")
        with pytest.raises(UserError, match="cannot be downloaded"):
            weights_file(f"{address}/missing.pth")
        server.shutdown()
    assert weights_file(f"{address}/weights.pth").read_bytes() == b"weights"


def test_missing_or_other_weights_are_refused(tmp_path):
    torch.save({"weight": torch.ones(1)}, tmp_path / "other")
    (tmp_path / "page").write_text("<html>")
    for name, cause in (("absent", "are not at"), ("other", "does not hold"), ("page", "does not hold")):
        with pytest.raises(UserError, match=cause):
            load_vggish(str(tmp_path / name))


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.ts"])
def test_each_keyframe_hears_its_own_stretch(tmp_path, name):
    sound = np.concatenate([tone(500, 2), np.zeros(2 * SAMPLE_RATE), tone(2000, 2)])
    video = write_video(tmp_path / name, scenes(150), sound=sound)

    def pitch(patches):
        hertz = np.abs(np.fft.rfft(patches)).argmax(1) * SAMPLE_RATE / PATCH_SAMPLES
        return np.where(patches.std(1) > 0.2, hertz, 0)[:, None].repeat(SOUND_WIDTH, 1)

    assert listen(video, survey_video(video), [1, 3, 5], pitch)[:, 0] == pytest.approx([500, 0, 2000], abs=5)


def test_a_video_without_sound_is_silent(tmp_path):
    video = write_video(tmp_path / "mute.mp4", scenes(25))
    assert not read_sound(video, np.array([0.0]), 100, SAMPLE_RATE).any()
    assert not listen(video, survey_video(video), [0.5], vggish=None).any()
