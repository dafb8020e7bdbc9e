"""What counts as a word, for the vocabulary and for the metrics."""

import re
import unicodedata

# Numbers keep their inner marks (3.5, 10:30); other words keep hyphens, slashes and apostrophes.
_WORD = re.compile(r"\d+(?:[.,:]\d+)+|\w+(?:[-/']\w+)*|[&%$#+=]")
_TREEBANK_SPLIT = re.compile(
    r"(?<=\w)(?=(?:n't|'s|'re|'ve|'ll|'m|'d)\b)|(?<=\bcan)(?=not\b)|(?<=\bgon|\bwan)(?=na\b)|(?<=\bgot)(?=ta\b)"
)
_FUNCTION_WORDS = """a an the and or but while as that be is are was were being been
    about at by for from in into of on onto to with"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())


def split_words(text: str) -> list[str]:
    """Lower case, without punctuation."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def treebank_tokens(text: str) -> list[str]:
    """Words with their clitics apart ("man 's", "is n't"), which is how published caption scores count them."""
    return _TREEBANK_SPLIT.sub(" ", " ".join(split_words(text))).split()
