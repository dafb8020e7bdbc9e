"""The training loop: seeded, resumable, and keeping the checkpoint with the best validation CIDEr."""

import hashlib
import logging
import math
import random
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel
from tqdm import tqdm

from core.checkpoint import Checkpoint, save_checkpoint
from core.errors import UserError
from core.model.network import Network
from core.model.search import SearchOptions
from core.model.vocabulary import MARKERS, Vocabulary
from core.paths import written_atomically
from core.training.batches import BatchSource
from core.training.corpus import Corpus
from core.training.grounding import ground, measure_channels, word_directions
from core.training.losses import likelihood_loss, self_critical_loss
from core.training.options import TrainingOptions
from core.training.reward import Reward
from core.training.validation import validation_cider
from core.training.word_embeddings import embed_words

VIDEOS_PER_WORD_THRESHOLD = 800
DEFAULT_PASSES = 3
MIN_DEFAULT_STEPS = 300
WARM_UP_SHARE = 0.03
MAX_GRADIENT_NORM = 1.0

log = logging.getLogger(__name__)


class Trainer:
    def __init__(self, corpus: Corpus, options: TrainingOptions, device: torch.device) -> None:
        self._corpus, self._options, self._device = corpus, options, device
        min_videos = options.min_word_videos or max(1, round(len(corpus.training) / VIDEOS_PER_WORD_THRESHOLD))
        vocabulary = Vocabulary.from_captions((example.captions for example in corpus.training), min_videos)
        directions = word_directions(embed_words(vocabulary.words[len(MARKERS) :], device))

        torch.manual_seed(options.seed)
        styles = 1 + max(example.style for example in corpus.training)
        network = Network(replace(options.model, styles=styles), len(vocabulary))
        keyframes = np.concatenate([example.features.embeddings for example in corpus.training if example.features])
        ground(network, torch.from_numpy(keyframes).float(), directions)
        self._batches = BatchSource(corpus.training, vocabulary, network.encoder, directions, options)
        self._network = network.to(device)
        self._average = AveragedModel(network, avg_fn=_favour_recent)
        self._checkpoint = Checkpoint(
            cast(Network, self._average.module), vocabulary, options.features, SearchOptions()
        )
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in network.parameters() if weight.ndim > 1]},
            {"params": [weight for weight in network.parameters() if weight.ndim <= 1], "weight_decay": 0},
        ]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=options.weight_decay, fused=True)
        captions = sum(len(example.captions) for example in corpus.training)
        steps_per_pass = captions / (options.videos_per_step * options.captions_per_video)
        self._likelihood_steps = options.steps or max(MIN_DEFAULT_STEPS, round(DEFAULT_PASSES * steps_per_pass))
        self._steps = self._likelihood_steps + options.self_critical_steps
        self._stateful: list[Any] = [self._network, self._average, self._optimiser]
        self._step, self._best = 0, -math.inf

    def run(self, output: Path) -> float:
        """Train, write the best checkpoint to `output`, and return its validation CIDEr."""
        options, progress_file = self._options, progress_path(output)
        self._resume(progress_file)
        with tqdm(desc="Training", total=self._steps, initial=self._step, unit="step") as bar:
            while self._step < self._steps:
                bar.set_postfix(loss=f"{self._learn():.2f}", refresh=False)
                bar.update()
                if self._step % options.validate_every == 0 or self._step == self._steps:
                    cider = validation_cider(self._checkpoint, self._corpus.validation)
                    bar.write(f"Step {self._step}: validation CIDEr {cider:.1f}")
                    if cider >= self._best:
                        self._best = cider
                        measure_channels(self._checkpoint.network.encoder, self._corpus.training)
                        save_checkpoint(self._checkpoint, output)
                    self._save_progress(progress_file)
        progress_file.unlink(missing_ok=True)
        return self._best

    def _learn(self) -> float:
        # Seeded by the step, so that a resumed run draws what an unbroken one would.
        rng = random.Random(f"{self._options.seed} {self._step}")
        torch.manual_seed(rng.getrandbits(63))
        self._step += 1
        batch, options = self._batches.draw(rng, self._device), self._options
        if self._step <= self._likelihood_steps:
            rate = options.learning_rate * _schedule(self._step / (self._likelihood_steps + 1))
            loss = likelihood_loss(self._network, batch, self._checkpoint.vocabulary)
        else:
            done = (self._step - self._likelihood_steps) / (options.self_critical_steps + 1)
            rate = options.self_critical_rate * _schedule(done)
            loss = self_critical_loss(self._network, batch, self._checkpoint.vocabulary, self._reward)
        for group in self._optimiser.param_groups:
            group["lr"] = rate
        self._optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), MAX_GRADIENT_NORM)
        self._optimiser.step()
        self._average.update_parameters(self._network)
        return loss.item()

    @cached_property
    def _reward(self) -> Reward:
        return Reward(self._corpus.training, self._checkpoint.vocabulary)

    def _fingerprint(self) -> str:
        examples = self._corpus.training + self._corpus.validation
        return hashlib.sha256(
            repr((self._options, [(clip.digest, clip.captions) for clip in examples])).encode()
        ).hexdigest()

    def _save_progress(self, path: Path) -> None:
        states = [part.state_dict() for part in self._stateful]
        with written_atomically(path) as scratch:
            torch.save((self._fingerprint(), self._step, self._best, states), scratch)

    def _resume(self, path: Path) -> None:
        if not path.exists():
            return
        fingerprint, step, best, states = torch.load(path, self._device, weights_only=True)
        if fingerprint != self._fingerprint():
            raise UserError(
                f"{path} is an unfinished run with other data or options. Repeat its command, or delete it."
            )
        for part, state in zip(self._stateful, states, strict=True):
            part.load_state_dict(state)
        self._step, self._best = step, best
        log.info("Resuming from step %d.", step)


def progress_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.progress")


def _schedule(done: float) -> float:
    """Up quickly, level for a third of the way, then down to 0."""
    return min(done / WARM_UP_SHARE, 1, 1.5 * (1 - done))


def _favour_recent(average: Tensor, latest: Tensor, count: Tensor | int) -> Tensor:
    """Averages the weights over the last few dozen steps, and over fewer at the start."""
    return average.lerp(latest, max(10 / (int(count) + 10), 0.02))
