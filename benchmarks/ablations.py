"""Table 6 of the paper at an equal small budget: `python -m benchmarks.ablations DATA FOLDER`.

Trains a model without each part into FOLDER, and gives its paired difference from the whole model on the test clips.
Repeat the command to resume.
"""

from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from benchmarks.common import data_parser, print_header, print_row, test_clips, with_interval
from benchmarks.own_clip import OwnClip
from core.checkpoint import Checkpoint, load_checkpoint
from core.device import best_device
from core.evaluation.metrics import cider_by_clip
from core.model.config import Part
from core.training.corpus import Example, load_corpus, with_features
from core.training.options import Sources, TrainingOptions
from core.training.trainer import Trainer, progress_path
from core.training.validation import caption_features


def train_variants(data: Path, folder: Path, steps: int) -> dict[str, Checkpoint]:
    whole, device = TrainingOptions(steps=steps, validate_every=steps), best_device()
    variants = {
        "whole": whole,
        "another-seed": replace(whole, seed=1),  # what chance alone does to a training
        **{f"no-{part}": replace(whole, model=replace(whole.model, without=(part,))) for part in get_args(Part)},
    }
    # Without the matches, looking gains nothing at first, and its cost would shut the video out for good.
    variants["no-objects"] = replace(variants["no-objects"], cost_of_looking=0)
    clips = data / "msrvtt"
    sources = Sources(
        clips / "train", clips / "train.json", (clips / "val", clips / "val.json"), (data / "text/msvd.tsv",)
    )
    corpus, checkpoints = load_corpus(sources, whole, device), {}
    for name, options in variants.items():
        output = folder / f"{name}-{steps}.safetensors"
        if not output.exists() or progress_path(output).exists():
            Trainer(corpus, options, device).run(output)
        checkpoints[name] = load_checkpoint(output, device)
    return checkpoints


def with_uniform_keyframes(checkpoint: Checkpoint) -> Checkpoint:
    """The same weights: a training video is a few stills, which either selection takes whole."""
    keyframes = replace(checkpoint.features.keyframes, selection="uniform")
    return replace(checkpoint, features=replace(checkpoint.features, keyframes=keyframes))


def by_clip(checkpoint: Checkpoint, clips: list[Example], own_clip: OwnClip) -> NDArray[np.float64]:
    """A row of CIDEr, and one of whether the caption finds its clip."""
    clips = with_features(clips, checkpoint.features, best_device())
    captions = caption_features(checkpoint, [clip.features for clip in clips if clip.features])
    return np.array(
        [cider_by_clip(captions, [clip.captions for clip in clips]), 100 * np.array(own_clip.found(captions))]
    )


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=400)
    arguments = parser.parse_args()
    checkpoints = train_variants(arguments.data, arguments.folder, arguments.steps)
    checkpoints["uniform-keyframes"] = with_uniform_keyframes(checkpoints["whole"])
    clips = test_clips(arguments.data)
    own_clip = OwnClip([clip.captions for clip in clips])
    scores = {name: by_clip(checkpoint, clips, own_clip) for name, checkpoint in checkpoints.items()}
    print_header("Model", "CIDEr", "Difference", "Own-clip rate, %", "Difference")
    for name, measures in scores.items():
        cells = [name]
        for measure, whole in zip(measures, scores["whole"], strict=True):
            cells += [measure.mean(), "" if name == "whole" else with_interval(measure - whole, sign="+")]
        print_row(cells)


if __name__ == "__main__":
    main()
