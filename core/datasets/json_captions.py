"""Captions in JSON: MSR-VTT, COCO annotations and results, id-to-captions, and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from core.datasets.columns import caption_fields, id_field

_BLANK = re.compile(r"\s*")


def parse_json(text: str) -> Iterator[tuple[str, str]]:
    """(video id, caption) pairs; raises ValueError with the cause."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeated_keys)
    position, first = 0, True
    while blank := _BLANK.match(text, position):  # one document, or one a line
        if blank.end() == len(text):
            return
        try:
            document, position = decoder.raw_decode(text, blank.end())
        except json.JSONDecodeError as error:
            raise ValueError(f"line {error.lineno} is not valid JSON ({error.msg})") from error
        is_line = isinstance(document, dict) and id_field(document) and (not first or text[position:].strip())
        yield from _record_pairs(document) if is_line else _pairs(document)
        first = False


def _pairs(document: Any) -> Iterator[tuple[str, str]]:
    if isinstance(document, list):
        for record in document:
            yield from _record_pairs(record)
    elif not isinstance(document, dict) or (id_field(document) and (caption_fields(document) or "error" in document)):
        yield from _record_pairs(document)
    elif table := next((value for key, value in document.items() if key.lower() in ("sentences", "annotations")), None):
        yield from _pairs(table)
    else:
        for video, captions in document.items():
            yield from ((video, caption) for caption in _texts(captions, video))


def _record_pairs(record: Any) -> Iterator[tuple[str, str]]:
    key = id_field(record) if isinstance(record, dict) else None
    if key and "error" in record and not caption_fields(record):
        yield str(record[key]), ""  # a video that `caption --json` could not read still counts
        return
    if not key or record[key] in (None, "") or not (fields := caption_fields(record)):
        raise ValueError(f"a record needs a video_id and a caption, but one is {json.dumps(record)[:80]}")
    video = str(record[key]).removesuffix(".0") if isinstance(record[key], float) else str(record[key])
    yield from ((video, caption) for field in fields for caption in _texts(record[field], video))


def _texts(value: Any, video: str) -> list[str]:
    if value is None or isinstance(value, str):
        return [value or ""]
    if isinstance(value, list):
        return [text for item in value for text in _texts(item, video)]
    if isinstance(value, dict) and (fields := caption_fields(value)):
        return _texts([value[field] for field in fields], video)
    raise ValueError(f"the caption of {video!r} is {json.dumps(value)[:80]}, which is not text")


def _without_repeated_keys(items: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(items)
    if len(mapping) < len(items):
        [(repeated, _)] = Counter(key for key, _ in items).most_common(1)
        raise ValueError(f"the key {repeated!r} appears twice; put its captions in one list")
    return mapping
