"""Decodes a short, small H.264 clip in parts that do not depend on one another, each on a core of its own.

FFmpeg's own threads gain little on such frames: handing one over costs about as much as decoding it.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import av

from core.video import container
from core.video.container import Packet

Decode = Callable[[av.VideoStream, Sequence[Packet]], Iterator[av.VideoFrame]]

MAX_PIXELS_IN_ALL, MAX_BYTES = 50e6, 2**25  # a later part's pictures wait in memory for their turn
MAX_PARTS = 4
PACKETS_A_TASK = 32
FRESH_START, NEW_SETTINGS = 5, {7, 8}  # H.264's numbers for an IDR picture, and for parameter sets


def may_divide(stream: av.VideoStream) -> bool:
    """By the header alone."""
    assert isinstance(stream.container, av.container.InputContainer)
    return (
        stream.codec_context.codec_tag == "avc1"
        and (stream.codec_context.extradata or b"")[4:5] == b"\xff"  # each unit's length takes four bytes
        and 0 < stream.frames * stream.width * stream.height <= MAX_PIXELS_IN_ALL
        and (stream.container.size or 0) <= MAX_BYTES
    )


def divide(packets: list[Packet], stream: av.VideoStream, cores: int) -> list[list[Packet]]:
    """As evenly as its fresh starts allow; into none if the header does not hold for the whole clip."""
    kinds = list(map(_unit_kinds, packets))
    changes = any(NEW_SETTINGS & kind for kind in kinds) or any(p.has_sidedata("new_extradata") for p in packets)
    if changes or len(packets) > stream.frames:
        return []
    starts, count = [0, *(place for place, kind in enumerate(kinds) if FRESH_START in kind)], min(cores, MAX_PARTS)
    borders = {min(starts, key=lambda start: abs(start - part * len(packets) / count)) for part in range(count)}
    return [packets[start:end] for start, end in pairwise([*sorted(borders), len(packets)])]


def decode_side_by_side(
    path: Path, parts: list[list[Packet]], decode: Decode, stack: ExitStack
) -> Iterator[av.VideoFrame]:
    """In order. Closing `stack` stops the work."""
    coming: deque[Future[list[av.VideoFrame]]] = deque()
    for part in parts:
        stream = container.moving_picture(stack.enter_context(container.open_container(path)))
        container.prepare_decoder(stream, threads=1)
        worker = ThreadPoolExecutor(1)
        stack.callback(worker.shutdown, cancel_futures=True)
        tasks = [part[start : start + PACKETS_A_TASK] for start in range(0, len(part), PACKETS_A_TASK)]
        coming += [worker.submit(list, decode(stream, task)) for task in [*tasks, [container.end_packet(stream)]]]
    while coming:
        yield from coming.popleft().result()


def _unit_kinds(packet: Packet) -> set[int]:
    data, place, kinds = bytes(packet), 0, set()
    while place + 4 < len(data):
        kinds.add(data[place + 4] & 0x1F)
        place += 4 + int.from_bytes(data[place : place + 4])
    return kinds
