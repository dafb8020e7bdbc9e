import importlib.util
from functools import partial

import numpy as np
import pytest
import torch

from core.errors import UserError
from core.features.backbone import load_backbone
from core.features.extract import FeatureOptions
from core.features.hub import SIGLIP
from core.features.runtime import FRAME_RANGES, TEXT_RANGES, OpenVinoEmbedder, TorchEmbedder
from core.features.siglip import FrameEncoder, TextEncoder
from core.training.text_embeddings import TextEmbeddings
from core.video.survey import survey_video
from tests.clips import SAMPLES

MERGED = FeatureOptions().merged_per_layer


@pytest.fixture(scope="module")
def pictures():
    return np.stack([survey_video(video).candidates[3].picture for video in sorted(SAMPLES.glob("*.mp4"))])


def cosine(first, second):
    return torch.cosine_similarity(torch.as_tensor(first), torch.as_tensor(second), dim=-1)


def test_without_merging_the_encoder_is_transformers_siglip(pictures):
    encoder, batch = FrameEncoder(0), torch.from_numpy(pictures[:1])
    expected = encoder.tower(batch.permute(0, 3, 1, 2) / 127.5 - 1).pooler_output
    torch.testing.assert_close(encoder(batch)[:, 0], expected, atol=1e-3, rtol=1e-3)


def test_regions_lean_toward_their_own_side(pictures, cpu):
    bunny, dog = pictures[1], pictures[3]
    collages = [np.concatenate([left[:, :112], right[:, 112:]], 1) for left, right in ((bunny, dog), (dog, bunny))]
    embeddings = TorchEmbedder(FrameEncoder(MERGED), cpu)(np.stack([bunny, dog, *collages]))
    regions = embeddings[2:, 1:]
    like_bunny = (cosine(regions, embeddings[0, 0]) - cosine(regions, embeddings[1, 0])).view(2, 3, 3).mean(1)
    bunny_left, bunny_right = like_bunny
    assert bunny_left[0] > bunny_left[2] + 0.02
    assert bunny_right[2] > bunny_right[0] + 0.02


@pytest.mark.parametrize("as_convolution", [False, True])
def test_int8_agrees_with_plain_torch(pictures, cpu, as_convolution):
    agreement = cosine(
        OpenVinoEmbedder(partial(FrameEncoder, 0), FRAME_RANGES, as_convolution)(pictures),
        TorchEmbedder(FrameEncoder(0), cpu)(pictures),
    )
    assert agreement[:, 0].min() > 0.98
    assert agreement.mean() > 0.97


def test_int8_agrees_with_plain_torch_when_tokens_merge(pictures, cpu):
    # Looser: rounding changes which tokens are nearest, and so which of them merge.
    fast, plain = (
        load_backbone(SIGLIP, MERGED, cpu)(pictures)[:, 0],
        TorchEmbedder(FrameEncoder(MERGED), cpu)(pictures)[:, 0],
    )
    assert cosine(fast, plain).mean() > 0.93
    assert cosine(fast[:, None], plain).argmax(1).tolist() == [0, 1, 2, 3]


def test_torch_takes_over_where_openvino_is_missing(monkeypatch, cpu):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name, *rest: None if name == "openvino" else find_spec(name, *rest)
    )
    assert isinstance(load_backbone(SIGLIP, MERGED, cpu), TorchEmbedder)


def test_the_text_tower_is_transformers_siglip_in_int8_too(cpu):
    ids, encoder = (
        TextEmbeddings(cpu).token_ids(["a photo of dog", "a man sings, someone plays a guitar"]),
        TextEncoder(),
    )
    expected = encoder.tower(torch.from_numpy(ids)).pooler_output
    torch.testing.assert_close(encoder(torch.from_numpy(ids)), expected, atol=1e-3, rtol=1e-3)
    assert cosine(OpenVinoEmbedder(partial(TextEncoder), TEXT_RANGES)(ids), expected).min() > 0.99


def test_a_hub_model_that_is_no_resnet_is_refused(cpu):
    with pytest.raises(UserError, match="not a ResNet"):
        load_backbone("facebook/dinov2-small", 0, cpu)
