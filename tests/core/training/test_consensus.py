import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.evaluation.metrics import DocumentFrequencies, Sentence, cider_d
from core.model.vocabulary import Vocabulary
from core.training.consensus import consensus
from core.training.texts import Captions

WORDS = ["a", "dog", "cat", "runs", "sits"]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join)


@given(st.lists(st.lists(sentences, min_size=1, max_size=4), min_size=2, max_size=5))
def test_it_is_each_captions_cider_against_the_others(videos):
    ended = [[Sentence(f"{text} end") for text in video] for video in videos]
    frequencies = DocumentFrequencies.of(ended)
    expected = [
        cider_d(caption, [other for other in video if other is not caption], frequencies) if len(video) > 1 else 0
        for video in ended
        for caption in video
    ]
    assert consensus(Captions(videos, Vocabulary.from_captions([WORDS]))).tolist() == pytest.approx(expected, abs=1e-4)
