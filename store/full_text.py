"""Typed text as a full-text query."""

import re

MAX_WORDS = 100


def all_words(text: str) -> str:
    """Each is quoted, so that nothing typed is read as query syntax."""
    return " ".join(f'"{word}"' for word in re.findall(r"\w+", text)[:MAX_WORDS]) or '""'
