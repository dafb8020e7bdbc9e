"""Measures the shipped int8 activation ranges: `python -m core.training.calibrate TRAINING_VIDEOS CAPTIONS`."""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from core.datasets.captions import read_captions
from core.datasets.folders import find_videos
from core.features.extract import FeatureOptions
from core.features.int8 import measure_ranges
from core.features.runtime import FRAME_RANGES, TEXT_RANGES
from core.features.siglip import FrameEncoder, TextEncoder
from core.training.text_embeddings import TextEmbeddings, passage_texts, word_prompt
from core.video.survey import survey_video

PICTURES, PASSAGES, WORDS = 48, 64, 32


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path)
    parser.add_argument("captions", type=Path)
    arguments = parser.parse_args()
    videos = random.Random(0).sample(find_videos(arguments.videos), PICTURES)
    pictures = np.stack([survey_video(video).candidates[0].picture for video in videos])
    clips = random.Random(0).sample(list(read_captions(arguments.captions).values()), PASSAGES)
    texts = [passage_texts(captions)[0] for captions in clips]
    texts += [word_prompt(captions[0].split()[-1]) for captions in clips[:WORDS]]
    for tower, examples, target in (
        (FrameEncoder(FeatureOptions().merged_per_layer), pictures, FRAME_RANGES),
        (TextEncoder(), TextEmbeddings(torch.device("cpu")).token_ids(texts), TEXT_RANGES),
    ):
        ranges = measure_ranges(tower, torch.from_numpy(examples))
        save_file({name: bounds.half() for name, bounds in ranges.items()}, target)


if __name__ == "__main__":
    main()
