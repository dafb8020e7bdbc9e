import numpy as np
import pytest
import torch

from core.captioner import BLANK_WARNING
from core.features.extract import Extractor
from core.model.batch import VideoBatch
from core.trace import Trace
from tests.clips import SAMPLES, write_video


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ("dog", {"dog", "puppy"}),
        ("cockatoo", {"bird", "parrot"}),
        ("bunny", {"cartoon", "animated", "rabbit", "bunny"}),
    ],
)
def test_the_shipped_model_names_what_it_sees(captioner, sample, expected):
    assert expected & set(captioner.caption(SAMPLES / f"{sample}.mp4").caption.split())


def test_attention_and_sentinel_sum_to_one(trace):
    assert len(trace.words) > 3
    for word in trace.words:
        assert len(word.attention) == len(trace.keyframes) == 4
        assert sum(word.attention) + word.sentinel == pytest.approx(1, abs=1e-4)
        assert all(sum(cells) <= share + 1e-4 for cells, share in zip(word.regions, word.attention, strict=True))


@torch.inference_mode()
def test_the_trace_holds_what_the_search_saw_on_the_winning_beam(captioner, trace):
    checkpoint = captioner.checkpoint
    decoder, device = checkpoint.network.decoder, checkpoint.network.decoder.words.device
    features = Extractor(checkpoint.features, device).extract(SAMPLES / "bikes.mp4")
    memory = checkpoint.network.encoder(VideoBatch.of([features], device))
    assert trace.channel_weights == pytest.approx(memory.channel_weights[0].tolist(), abs=1e-5)
    state, ids = decoder.start(torch.tensor([0], device=device)), checkpoint.vocabulary.encode(trace.caption)
    said = torch.tensor([ids], device=device)
    for place, word in enumerate(trace.words):
        step = decoder.predict(memory, state, said[:, :place], torch.tensor([1], device=device))
        assert word.probability == pytest.approx(step.logits[0].softmax(0)[ids[place]].item(), abs=1e-4)
        assert [*word.attention, word.sentinel] == pytest.approx(
            step.attention(memory, said[:, place])[0].tolist(), abs=1e-4
        )
        state = decoder.advance(said[:, place], state)


def test_channel_weights_depend_on_the_video(captioner, trace):
    other = captioner.caption(SAMPLES / "dog.mp4")
    assert np.abs(np.subtract(trace.channel_weights, other.channel_weights)).mean() > 0.01


def test_a_blank_video_gets_a_warning_and_no_caption(captioner, tmp_path):
    blank = captioner.caption(write_video(tmp_path / "black.mp4", [np.zeros((96, 160, 3), np.uint8)] * 25))
    assert (blank.caption, blank.warnings, blank.keyframes) == ("", (BLANK_WARNING,), ())


def test_a_trace_survives_json(trace):
    assert Trace.from_json(trace.to_json()) == trace
