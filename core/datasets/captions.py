"""The one reader of captions files, for references, predictions and training data alike."""

import re
from pathlib import Path

import charset_normalizer

from core.datasets.json_captions import parse_json
from core.datasets.table_captions import parse_table
from core.errors import UserError
from core.limits import limits, past_limit
from core.text import split_words

_REMARK = re.compile(r"^(// |```).*", re.MULTILINE)  # left by editors and chats
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # JSON can spell padding and half an emoji


def read_captions(path: Path) -> dict[str, list[str]]:
    """Each video's captions, in the file's order. A video whose captions are all empty has an empty list."""
    captions: dict[str, list[str]] = {}
    try:
        text = _REMARK.sub("", _read_text(path))
        for video, caption in (parse_json if text.lstrip()[:1] in ("{", "[") else parse_table)(text):
            found = captions.setdefault(video.strip(), [])
            if split_words(caption):
                found.append(" ".join(_UNSTORABLE.sub(" ", caption).split()))
    except OSError as error:
        raise UserError(f"Cannot open {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"Cannot read {path}: {error}.") from error
    if not captions:
        raise UserError(f"{path} holds no captions.")
    return captions


def _read_text(path: Path) -> str:
    if path.stat().st_size > 2**20 * limits().captions_megabytes:
        raise ValueError(f"it is larger than {past_limit('captions_megabytes')}")
    text = charset_normalizer.from_path(path, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None or "\0" in str(text):
        raise ValueError("it is not text; save it as CSV, TSV or JSON")
    return str(text)
