"""A caption beside its nearest reference, with the words that differ marked."""

from collections.abc import Sequence

from core.evaluation.metrics import Sentence, rouge_l
from core.text import FUNCTION_WORDS, split_words

Marked = list[tuple[str, bool]]  # each word as written, and whether the other sentence lacks it


def beside_nearest(caption: str, references: Sequence[str]) -> tuple[Marked, Marked]:
    """Nearest by ROUGE-L. Function words are not marked, nor is anything without references."""
    said = Sentence(caption)
    nearest = max(references, key=lambda reference: rouge_l(said, [Sentence(reference)]), default="")
    return _marked(caption, nearest), _marked(nearest, caption)


def _marked(text: str, other: str) -> Marked:
    known = set(split_words(other))
    return [(word, bool(known) and not (known | FUNCTION_WORDS).issuperset(split_words(word))) for word in text.split()]
