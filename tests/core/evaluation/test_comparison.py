import pytest

from core.evaluation.comparison import compare
from core.evaluation.metrics import score_captions

THINGS = ["dog", "cat", "car", "man", "cup", "hat", "bus", "owl"]
REFERENCES = {clip: [f"a {thing} is on the grass", f"the {thing} is here"] for clip, thing in enumerate(THINGS)}
GOOD = {clip: texts[0] for clip, texts in REFERENCES.items()}
DULL = dict.fromkeys(REFERENCES, "a dog is on the sofa") | {1: GOOD[1]}


def test_estimates_are_the_scores_with_intervals_around_them():
    result = compare(GOOD, DULL, REFERENCES)
    scores = [score_captions(list(system.values()), list(REFERENCES.values())) for system in (GOOD, DULL)]
    for label, name in (("BLEU-4", "bleu4"), ("ROUGE-L", "rouge_l"), ("CIDEr", "cider")):
        first, second = (getattr(score, name) for score in scores)
        assert [one.value for one in result.scores[label]] == pytest.approx([first, second, first - second])
        assert all(one.low - 1e-9 <= one.value <= one.high + 1e-9 for one in result.scores[label])
    assert result.scores["CIDEr"][2].low > 0
    assert list(result.ciders)[-1] == 1


def test_the_difference_is_paired():
    first, _, difference = compare(DULL, DULL, REFERENCES).scores["CIDEr"]
    assert first.low < first.high and difference.low == difference.high == 0


def test_invented_and_missed_words_lead_to_their_clips():
    good, dull = compare(GOOD, DULL, REFERENCES).habits
    assert dull.invented == [("sofa", [0, 2, 3, 4, 5, 6, 7]), ("dog", [2, 3, 4, 5, 6, 7])]
    assert dict(dull.missed)["owl"] == [7] and not good.invented
    assert (good.distinct_captions, dull.distinct_captions, dull.length) == (1, 0.25, 6)
