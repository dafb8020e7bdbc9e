"""What counts as a word, for the vocabulary and for the metrics."""

import re
import unicodedata

# Numbers keep their inner marks (3.5, 10:30); other words keep hyphens, slashes and apostrophes.
_WORD = re.compile(r"\d+(?:[.,:]\d+)+|\w+(?:[-/']\w+)*|[&%$#+=]")
_TREEBANK_SPLIT = re.compile(
    r"(?<=\w)(?=(?:n't|'s|'re|'ve|'ll|'m|'d)\b)|(?<=\bcan)(?=not\b)|(?<=\bgon|\bwan)(?=na\b)|(?<=\bgot)(?=ta\b)"
)


def split_words(text: str) -> list[str]:
    """Lower case, without punctuation."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def treebank_tokens(text: str) -> list[str]:
    """Words with their clitics apart ("man 's", "is n't"), which is how published caption scores count them."""
    return _TREEBANK_SPLIT.sub(" ", " ".join(split_words(text))).split()
