"""VGGish (Hershey et al., 2017): a second of sound to 128 numbers. Layers are named as in the published weights."""

import hashlib
import pickle
from pathlib import Path

import torch
from torch import Tensor, nn

from core.errors import UserError
from core.paths import cache_dir

SAMPLE_RATE = 16000
WINDOW, HOP, FFT_SIZE = 400, 160, 512
FRAMES, BANDS = 96, 64
PATCH_SAMPLES = WINDOW + (FRAMES - 1) * HOP
LOWEST_HZ, HIGHEST_HZ = 125, 7500
LOG_OFFSET = 0.01
STAGES = ((64,), (128,), (256, 256), (512, 512))
SOUND_WIDTH = 128


class VGGish(nn.Module):
    """(B, PATCH_SAMPLES) of mono sound in [-1, 1] to (B, 128), without AudioSet's PCA and rounding."""

    def __init__(self) -> None:
        super().__init__()
        self.features, channels = nn.Sequential(), 1
        for stage in STAGES:
            for width in stage:
                self.features.extend([nn.Conv2d(channels, width, 3, padding=1), nn.ReLU()])
                channels = width
            self.features.append(nn.MaxPool2d(2))
        self.embeddings, width = nn.Sequential(), channels * FRAMES * BANDS // 4 ** len(STAGES)
        for following in (4096, 4096, SOUND_WIDTH):
            self.embeddings.extend([nn.Linear(width, following), nn.ReLU()])
            width = following

    def forward(self, patches: Tensor) -> Tensor:
        return self.embeddings(self.features(log_mel(patches)[:, None]).permute(0, 2, 3, 1).flatten(1))


def log_mel(patches: Tensor) -> Tensor:
    """(B, FRAMES, BANDS): magnitudes under triangles that are evenly spaced on HTK's mel scale."""
    spectra = torch.fft.rfft(patches.unfold(1, WINDOW, HOP) * torch.hann_window(WINDOW).to(patches), FFT_SIZE).abs()
    bins = _mel(torch.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE))
    lowest, highest = _mel(torch.tensor([LOWEST_HZ, HIGHEST_HZ]))
    edges = torch.linspace(lowest, highest, BANDS + 2)
    triangles = (1 - (bins[:, None] - edges[1:-1]).abs() / (edges[1] - edges[0])).clamp(min=0)
    return (spectra @ triangles.to(spectra) + LOG_OFFSET).log()


def weights_file(source: str) -> Path:
    """`source` is a file, or a URL that is fetched once."""
    if source.startswith(("http://", "https://")):
        fetched = cache_dir() / "vggish" / f"{hashlib.sha256(source.encode()).hexdigest()[:16]}.pth"
        if not fetched.exists():
            fetched.parent.mkdir(parents=True, exist_ok=True)
            try:
                torch.hub.download_url_to_file(source, str(fetched))
            except OSError as error:
                raise UserError(f"VGGish's weights cannot be downloaded from {source}: {error}.") from error
        return fetched
    if not Path(source).is_file():
        raise UserError(f"The model listens with VGGish, but its weights are not at {source}.")
    return Path(source)


def load_vggish(source: str) -> VGGish:
    with torch.device("meta"):  # spares drawing 72 million random weights
        network = VGGish()
    try:
        network.load_state_dict(torch.load(weights_file(source), "cpu", weights_only=True), assign=True)
    except (pickle.UnpicklingError, EOFError, RuntimeError, TypeError) as error:
        raise UserError(f"{source} does not hold VGGish's weights in torchvggish's format.") from error
    return network.eval()


def _mel(hertz: Tensor) -> Tensor:
    return 1127 * torch.log1p(hertz / 700)
