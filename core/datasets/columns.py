"""Which field of a record names the video, and which hold its captions."""

import re
from collections.abc import Iterable

# Best first: in COCO's annotations `id` numbers the caption and `image_id` the clip.
ID_NAMES = (
    "videoid",
    "imageid",
    "clipid",
    "vidid",
    "video",
    "videoname",
    "clip",
    "vid",
    "filename",
    "file",
    "path",
    "id",
    "name",
)
CAPTION_NAME = re.compile(r"(caption|sentence|reference|description|prediction|text)s?\d*")


def id_field(names: Iterable[str]) -> str | None:
    plain = {_plain(name): name for name in names}
    return next((plain[name] for name in ID_NAMES if name in plain), None)


def caption_fields(names: Iterable[str]) -> list[str]:
    """Several only if they are numbered alike, as in caption_1 and caption_2."""
    kinds = {name: match[1] for name in names if (match := CAPTION_NAME.fullmatch(_plain(name)))}
    if len(set(kinds.values())) > 1:
        raise ValueError(f"the captions could be in any of {', '.join(map(repr, kinds))}; keep only one of these")
    return list(kinds)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
