"""Features on disk, a file a video, named by content and options: an interrupted extraction resumes."""

import hashlib
import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from core.errors import VideoError
from core.features.extract import Extractor, FeatureOptions, VideoFeatures
from core.features.runtime import FRAME_RANGES
from core.features.vggish import weights_file
from core.paths import feature_folder, file_digest, written_atomically

RECIPE = 4  # raise whenever the same file and options would give other features

log = logging.getLogger(__name__)


class FeatureCache:
    def __init__(self, options: FeatureOptions, device: torch.device) -> None:
        self._options = options
        self._device = device
        weights = [FRAME_RANGES, *([weights_file(options.vggish)] if options.vggish else [])]
        recipe = hashlib.sha256(f"{RECIPE} {options} {list(map(file_digest, weights))}".encode()).hexdigest()
        self._folder = feature_folder() / recipe[:16]

    def load(self, digests: Mapping[Path, str]) -> dict[Path, VideoFeatures]:
        """Features of the videos that have any; unreadable and blank ones are reported and left out."""
        entries = {video: self._folder / f"{digest}.npz" for video, digest in digests.items()}
        missing = [video for video, entry in entries.items() if not entry.exists()]
        if missing:
            extractor = Extractor(self._options, self._device)
            with ThreadPoolExecutor(torch.get_num_threads() + 1) as pool:
                jobs = pool.map(lambda video: self._store(video, entries[video], extractor), missing)
                list(tqdm(jobs, "Features", len(entries), initial=len(entries) - len(missing), unit="video"))
        return {video: VideoFeatures(**np.load(entry)) for video, entry in entries.items() if entry.exists()}

    def _store(self, video: Path, entry: Path, extractor: Extractor) -> None:
        try:
            features = extractor.extract(video)
        except VideoError as error:
            log.warning("Skipping %s: %s", video, error)
            return
        if features is None:
            log.warning("Skipping %s: it is blank.", video)
            return
        with written_atomically(entry) as scratch:
            np.savez(scratch, **vars(features))
