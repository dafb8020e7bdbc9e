"""Measures the shipped int8 activation ranges: `python -m core.training.calibrate TRAINING_VIDEOS`."""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from core.datasets.folders import find_videos
from core.features.backbone import RANGES
from core.features.extract import FeatureOptions
from core.features.int8 import measure_ranges
from core.features.siglip import FrameEncoder
from core.video.survey import survey_video

PICTURES = 48


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path)
    videos = random.Random(0).sample(find_videos(parser.parse_args().videos), PICTURES)
    pictures = torch.from_numpy(np.stack([survey_video(video).candidates[0].picture for video in videos]))
    ranges = measure_ranges(FrameEncoder(FeatureOptions().merged_per_layer), pictures)
    save_file({name: bounds.half() for name, bounds in ranges.items()}, RANGES)


if __name__ == "__main__":
    main()
