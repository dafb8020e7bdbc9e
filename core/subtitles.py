"""A timeline's captions as WebVTT or SRT."""

import html
import re
from collections.abc import Iterable

import pysubs2

from core.trace import Segment

_JOINER = "\N{WORD JOINER}"  # invisible


def write_subtitles(segments: Iterable[Segment], kind: str) -> bytes:
    """`kind` is "vtt" or "srt". Segments without a caption get no cue."""
    subtitles = pysubs2.SSAFile()
    for segment in segments:
        if text := " ".join(segment.caption.split()):
            # SRT has no escapes, so whatever could open a tag or a timing line is broken up.
            inert = re.sub(r"[<{\\]|-(?=->)", rf"\g<0>{_JOINER}", html.escape(text, False) if kind == "vtt" else text)
            subtitles.append(pysubs2.SSAEvent(round(1000 * segment.start), round(1000 * segment.end), inert))
    return subtitles.to_string(kind, keep_ssa_tags=True).encode()
