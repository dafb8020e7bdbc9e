"""Our scores against the reference implementation's, on seeded random text. Its tokeniser needs Java."""

import os
import random
import shutil

import pytest
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from core.evaluation.metrics import score_captions
from core.evaluation.treebank import treebank_tokens

PLAIN = ["a", "the", "man", "woman", "dog", "is", "runs", "plays", "with", "on", "guitar", "Two", "TV"]
AWKWARD = """man's dogs' isn't can't won't don't it's I'm they're we've he'll she'd cannot gonna wanna o'clock
    rock'n'roll t-shirt well-known 3-year-old and/or his/her 1/2 3.5 1,000 10:30 $5 50% 2nd 3D 1990s 90's #1 Mr. Dr.
    U.S. a.m. vs. etc. AT&T & + = - :) café Zoë man\u2019s \u2014 x-ray e.g. St. 5pm <unk>"""
WRAPS = ["{}"] * 8 + ["{},", "{};", "{}:", "{}!", "{}?", "{}...", "{}?!", "({})", "[{}]", '"{}"', "\u201c{}\u201d"]


def punctuated(rng):
    words = [
        rng.choice(WRAPS).format(rng.choice(rng.choice([PLAIN, PLAIN, AWKWARD.split()])))
        for _ in range(rng.randint(1, 12))
    ]
    return " ".join([*words, rng.choice(["dog", "dog.", "guitar .", "runs!", "runs -- fast", "'plays'"])])


def their_tokens(clips):
    if not shutil.which("java"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Java")
    return PTBTokenizer().tokenize({clip: [{"caption": text} for text in texts] for clip, texts in enumerate(clips)})


def test_tokens_are_the_same():
    rng = random.Random(0)
    texts = [punctuated(rng) for _ in range(3000)]
    assert [" ".join(treebank_tokens(text)) for text in texts] == their_tokens([texts])[0]


@pytest.mark.parametrize("seed", range(3))
def test_scores_are_the_same(seed):
    rng = random.Random(seed)
    references = [[punctuated(rng) for _ in range(rng.randint(1, 6))] for _ in range(60)]
    captions = [
        " ".join(rng.choice(texts).split()[rng.randrange(2) :] + [punctuated(rng)] * rng.randrange(2))
        for texts in references
    ]
    truths, said = their_tokens(references), their_tokens([[caption] for caption in captions])
    bleus, _ = Bleu(4).compute_score(truths, said)
    expected = [*bleus, Rouge().compute_score(truths, said)[0], Cider().compute_score(truths, said)[0]]
    assert list(vars(score_captions(captions, references)).values()) == pytest.approx(
        [100 * score for score in expected], abs=1e-4
    )
