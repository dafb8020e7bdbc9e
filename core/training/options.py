"""What a training run can be told."""

from dataclasses import dataclass, field
from pathlib import Path

from core.features.extract import FeatureOptions
from core.model.config import ModelConfig


@dataclass(frozen=True)
class Sources:
    videos: Path
    captions: Path
    validation: tuple[Path, Path] | None = None  # videos and captions; by default some training videos are held out
    extra_captions: tuple[Path, ...] = ()  # other corpora, without footage


@dataclass(frozen=True)
class TrainingOptions:
    steps: int | None = None  # by default, enough to see each caption about three times
    self_critical_steps: int = 0  # after those
    videos_per_step: int = 40
    captions_per_video: int = 4
    learning_rate: float = 2e-3
    self_critical_rate: float = 1e-4
    weight_decay: float = 0.05
    imagined_share: float = 0.5  # of each step, when some captions have no footage
    min_word_videos: int | None = None  # by default one in 800 of the captioned videos
    validate_every: int = 100
    seed: int = 0
    keyframe_spacing: float | None = None  # for the training videos only; wider suits slide shows of stills
    model: ModelConfig = field(default_factory=ModelConfig)
    features: FeatureOptions = field(default_factory=FeatureOptions)
