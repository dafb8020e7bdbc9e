"""What counts as a word of the vocabulary."""

import re
import unicodedata

# Numbers keep their inner marks (3.5, 10:30); other words keep hyphens, slashes and apostrophes.
_WORD = re.compile(r"\d+(?:[.,:]\d+)+|\w+(?:[-/']\w+)*|[&%$#+=]")
_FUNCTION_WORDS = """a an the and or but while as that be is are was were being been
    about at by for from in into of on onto to with"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())


def split_words(text: str) -> list[str]:
    """Lower case, without punctuation."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
