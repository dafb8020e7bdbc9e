"""The training loop: resumable, and keeping the checkpoint with the best validation CIDEr."""

import hashlib
import logging
import math
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import torch
from tqdm import tqdm

from core.checkpoint import save_checkpoint
from core.errors import UserError
from core.paths import written_atomically
from core.training.corpus import Corpus
from core.training.grounding import measure_channels
from core.training.learner import Learner
from core.training.options import TrainingOptions
from core.training.validation import validate

MIN_DEFAULT_STEPS = 300
WARM_UP_SHARE = 0.03
PLATEAU_DECAY = 0.1

log = logging.getLogger(__name__)


@dataclass
class _Progress:
    step: int = 0
    best: float = -math.inf
    stale: int = 0  # validations since the last gain or cut of the rate
    plateaus: int = 0


class Trainer:
    def __init__(self, corpus: Corpus, options: TrainingOptions, device: torch.device) -> None:
        self._corpus, self._options, self._device = corpus, options, device
        self._learner = Learner(corpus.training, options, device)
        captions = sum(len(example.captions) for example in corpus.training)
        steps_per_pass = captions / (options.videos_per_step * options.captions_per_video)
        self._steps = options.steps or max(MIN_DEFAULT_STEPS, round(options.passes * steps_per_pass))
        self._progress = _Progress()

    def run(self, output: Path) -> float:
        """Train, write the best checkpoint to `output`, and return its validation CIDEr."""
        progress_file = progress_path(output)
        self._resume(progress_file)
        progress = self._progress
        with tqdm(desc="Training", total=self._steps, initial=progress.step, unit="step") as bar:
            while progress.step < self._steps:
                progress.step += 1
                loss = self._learner.learn(progress.step, self._rate())
                bar.set_postfix(loss=f"{loss:.2f}", refresh=False)
                bar.update()
                if progress.step % self._options.validate_every == 0 or progress.step == self._steps:
                    bar.write(f"Step {progress.step}: validation CIDEr {self._validate(output):.1f}")
                    self._save_progress(progress_file)
        progress_file.unlink(missing_ok=True)
        return progress.best

    def _rate(self) -> float:
        options, step = self._options, self._progress.step
        if options.plateau_patience:
            return options.learning_rate * PLATEAU_DECAY**self._progress.plateaus
        return options.learning_rate * _schedule(step / (self._steps + 1))

    def _validate(self, output: Path) -> float:
        checkpoint, progress = self._learner.checkpoint, self._progress
        cider, confident_merit = astuple(validate(checkpoint, self._corpus.validation))
        progress.stale = 0 if cider > progress.best else progress.stale + 1
        if progress.stale == self._options.plateau_patience:
            progress.stale, progress.plateaus = 0, progress.plateaus + 1
        if cider >= progress.best:
            progress.best = cider
            measure_channels(checkpoint.network.encoder, self._corpus.training, checkpoint.features.keyframes.count)
            save_checkpoint(replace(checkpoint, confident_merit=confident_merit), output)
        return cider

    def _fingerprint(self) -> str:
        examples = self._corpus.training + self._corpus.validation
        return hashlib.sha256(
            repr((self._options, [(clip.digest, clip.captions) for clip in examples])).encode()
        ).hexdigest()

    def _save_progress(self, path: Path) -> None:
        states = [part.state_dict() for part in self._learner.stateful]
        with written_atomically(path) as scratch:
            torch.save((self._fingerprint(), astuple(self._progress), states), scratch)

    def _resume(self, path: Path) -> None:
        if not path.exists():
            return
        fingerprint, *saved = torch.load(path, self._device, weights_only=True)
        if fingerprint != self._fingerprint():
            raise UserError(
                f"{path} is an unfinished run with other data or options. Repeat its command, or delete it."
            )
        progress, states = saved
        for part, state in zip(self._learner.stateful, states, strict=True):
            part.load_state_dict(state)
        self._progress = _Progress(*progress)
        log.info("Resuming from step %d.", self._progress.step)


def progress_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.progress")


def _schedule(done: float) -> float:
    """Up quickly, level for a third of the way, then down to 0."""
    return min(done / WARM_UP_SHARE, 1, 1.5 * (1 - done))
