import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from core.evaluation.frequencies import shipped_frequencies
from core.evaluation.meteor import meteor, meteor_is_available
from core.evaluation.metrics import score_captions
from core.evaluation.treebank import treebank_tokens

sentences = st.lists(st.sampled_from(["a", "dog", "cat", "runs", "on", "grass"]), min_size=1, max_size=12).map(" ".join)


@given(st.lists(st.tuples(sentences, st.lists(sentences, min_size=1, max_size=4)), min_size=2, max_size=6))
def test_scores_equal_pycocoevalcaps(clips):
    captions, references = zip(*clips, strict=True)
    arguments = dict(enumerate(references)), {clip: [caption] for clip, caption in enumerate(captions)}
    ours = score_captions(captions, references)
    assert ours.cider == pytest.approx(100 * Cider().compute_score(*arguments)[0])
    assert ours.rouge_l == pytest.approx(100 * Rouge().compute_score(*arguments)[0])
    for score, theirs in zip(
        (ours.bleu1, ours.bleu2, ours.bleu3, ours.bleu4), Bleu().compute_score(*arguments)[0], strict=True
    ):
        # Where no n-gram matches, pycocoevalcap's smoothing leaves a little above our 0.
        assert score == pytest.approx(100 * theirs, abs=1e-4 if score else 4)


def test_one_clip_has_a_cider_that_favours_rare_words():
    def cider(caption):
        return score_captions([caption], [["a man is feeding a parrot"]], shipped_frequencies()).cider

    assert cider("a man is feeding a parrot") == pytest.approx(1000)
    assert cider("the parrot") > cider("the man") > cider("trucks") == 0


def test_an_empty_caption_scores_zero():
    assert set(vars(score_captions([""], [["a dog"]], shipped_frequencies())).values()) == {0}


def test_tokens_follow_the_treebank():
    tokens = treebank_tokens('The man\u2019s "T-shirt" isn\'t 3.5 m, (really)!')
    assert tokens == ["the", "man", "'s", "t-shirt", "is", "n't", "3.5", "m", "-lrb-", "really", "-rrb-"]


@pytest.mark.skipif(not meteor_is_available(), reason="needs Java")
def test_meteor_of_the_reference_itself_is_full():
    assert meteor(["A dog\r runs ||| fast."], [["a dog runs ||| fast"]]) == pytest.approx(100)
