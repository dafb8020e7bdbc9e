"""What a training run can be told."""

from dataclasses import dataclass, field
from pathlib import Path

from core.features.extract import FeatureOptions
from core.model.choice import ChoiceWeights
from core.model.config import ModelConfig
from core.model.search import SearchOptions


@dataclass(frozen=True)
class Sources:
    videos: Path
    captions: Path
    validation: tuple[Path, Path] | None = None  # videos and captions; by default some training videos are held out
    extra_captions: tuple[Path, ...] = ()  # other corpora, without footage


@dataclass(frozen=True)
class TrainingOptions:
    steps: int | None = None  # by default, enough for `passes`
    passes: int = 1  # over the captions
    videos_per_step: int = 48
    captions_per_video: int = 4
    learning_rate: float = 2e-3
    plateau_patience: int | None = None  # validations without gain before the rate falls tenfold; else it just decays
    weight_decay: float = 0.05
    imagined_share: float = 0.5  # of each step, when some captions have no footage
    consensus_power: float = 2.0  # a caption is drawn as often as its CIDEr against the video's others, to this power
    cost_of_looking: float = 0.15  # the same for every word; without it the sentinel is never used
    min_word_videos: int | None = None  # by default one in 800 of the captioned videos
    min_word_uses: int = 1
    validation_share: float = 0.1  # of the videos, when no others are given to validate on
    test_share: float = 0.0  # likewise; scored once, at the end
    validate_every: int = 200
    seed: int = 0
    keyframe_pool: int = 12  # of a training video, from which each step draws as many as captioning uses
    model: ModelConfig = field(default_factory=ModelConfig)
    features: FeatureOptions = field(default_factory=FeatureOptions)
    search: SearchOptions = field(default_factory=SearchOptions)


PRESETS = {
    "default": TrainingOptions(),
    # Sections 5.2 and 5.3, and the split of section 3. The paper gives no length of training.
    "paper": TrainingOptions(
        passes=20,
        videos_per_step=64,
        captions_per_video=1,
        learning_rate=1e-4,
        plateau_patience=20,
        weight_decay=0,
        imagined_share=0,
        consensus_power=0,
        cost_of_looking=0,
        min_word_videos=1,
        min_word_uses=6,
        validation_share=0.05,
        test_share=0.3,
        validate_every=100,
        keyframe_pool=4,
        model=ModelConfig(width=1024, word_width=1024, attention_width=1024, heads=8, scan_width=1024, dropout=0.5),
        features=FeatureOptions(backbone="microsoft/resnet-152"),
        search=SearchOptions(boosts=(0.0,), choice=ChoiceWeights(coverage=0, redundancy=0, length=0)),
    ),
}
