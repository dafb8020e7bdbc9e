"""Frames with the times at which a player shows them, one at a time."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from core.errors import VideoError
from core.video import container, parts
from core.video.container import Packet
from core.video.hdr import to_standard_range

Image = NDArray[np.uint8]

ASSUMED_RATE = 25
MISSING_SECONDS_TOLERATED = 0.5
CLOCK_RESTART_SECONDS = 0.5  # a step back of less is a stray timestamp
CLOCK_JUMP_SECONDS = 10  # as in FFmpeg
THREADS = min(cv2.getNumberOfCPUs() + 2, 16)  # frames wait for one another, so spare threads keep the cores busy
SMALL_PIXELS = 640 * 360
LARGE_PIXELS, FULL_RATE = 1920 * 1080, 23


@dataclass(frozen=True)
class Orientation:
    """What makes the stored picture upright: an exchange of its axes, then a direction along each."""

    transposed: bool = False
    across: int = 1
    down: int = 1

    @classmethod
    def of(cls, picture: av.VideoFrame) -> Self:
        if (matrix := picture.side_data.get("DISPLAYMATRIX")) is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        transposed = abs(b) > abs(a)
        return cls(transposed, *(-1 if factor < 0 else 1 for factor in ((c, b) if transposed else (a, d))))

    @property
    def mirrored(self) -> bool:
        return self.transposed == (self.across == self.down)

    def upright(self, image: Image) -> Image:
        return np.ascontiguousarray((image.swapaxes(0, 1) if self.transposed else image)[:: self.down, :: self.across])


@dataclass(frozen=True)
class Frame:
    time: float  # seconds from the first frame shown
    picture: av.VideoFrame
    orientation: Orientation


class Scaler:
    """Makes upright RGB images of one size, keeping FFmpeg's scaling context between frames."""

    def __init__(self, width: int, height: int, interpolation: str | None = None) -> None:
        self._size = (width, height)
        self._interpolation = interpolation
        self._reformatter = VideoReformatter()

    def __call__(self, frame: Frame) -> Image:
        width, height = self._size[::-1] if frame.orientation.transposed else self._size
        # Far below the original size, averaging looks the same as bicubic and takes half the time.
        method = self._interpolation or ("AREA" if frame.picture.height > 2 * height else "BICUBIC")
        # By way of BGRA, for which FFmpeg has code that is twice as fast.
        scaled = self._reformatter.reformat(frame.picture, width, height, "bgra", interpolation=method, threads=1)
        upright = frame.orientation.upright(np.asarray(cv2.cvtColor(scaled.to_ndarray(), cv2.COLOR_BGRA2RGB)))
        return to_standard_range(upright, frame.picture.color_trc)


class VideoReader:
    """Iterates over a file's frames. `duration`, `aspect` and `warnings` are final once it is exhausted."""

    def __init__(self, path: Path) -> None:
        self._path, self._stack = path, ExitStack()
        self.container = self._stack.enter_context(container.open_container(path))
        self.duration = 0.0
        self.aspect = 1.0  # width over height, as displayed
        self.clock_start = 0.0  # the file's own clock at the first frame
        self._damaged_packets = 0
        self._bytes_read = 0
        try:
            self.stream = container.moving_picture(self.container)
        except VideoError:
            self.container.close()
            raise
        self._promised = container.promised_seconds(self.stream)
        self._pixels = self.stream.width * self.stream.height
        # For a few small frames, starting threads costs more than they save.
        container.prepare_decoder(self.stream, 1 if self._pixels < SMALL_PIXELS else THREADS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._stack.close()

    def __iter__(self) -> Iterator[Frame]:
        return self._timed(self._to_the_end(self._packets()))

    def quickly(self) -> Iterator[Frame]:
        """For a pass over all of it. Of a large, full-rate video, the frames that no other depends on are left out."""
        stream, codec, pixels = self.stream, self.stream.codec_context, self._pixels
        codec.thread_count = THREADS
        if pixels < SMALL_PIXELS and parts.may_divide(stream):
            packets = list(self._packets())
            if divided := parts.divide(packets, stream, cv2.getNumberOfCPUs()):
                return self._timed(parts.decode_side_by_side(self._path, divided, self._decode, self._stack))
            return self._timed(self._to_the_end(packets))
        is_heavy = pixels >= LARGE_PIXELS and (stream.average_rate or 0) > FULL_RATE
        if is_heavy and codec.name in ("h264", "hevc") and container.times_each_picture(self.container):
            codec.skip_frame = "NONREF"
        return iter(self)

    def _timed(self, pictures: Iterable[av.VideoFrame]) -> Iterator[Frame]:
        usual_step = 1 / float(self.stream.guessed_rate or ASSUMED_RATE)
        longest_gap = CLOCK_JUMP_SECONDS if container.clock_may_jump(self.container) else float("inf")
        previous: Frame | None = None
        for picture in pictures:
            container.check_picture(picture.width, picture.height)
            clock = picture.time
            if previous is None:
                self.clock_start = zero = clock or 0.0
                orientation = Orientation.of(picture)
                stored = picture.width * float(self.stream.sample_aspect_ratio or 1) / picture.height
                self.aspect = 1 / stored if orientation.transposed else stored
            elif clock is not None and not -CLOCK_RESTART_SECONDS < clock - zero - previous.time < longest_gap:
                zero = clock - self.duration  # joined recordings
            time = self.duration if clock is None or (previous and clock - zero <= previous.time) else clock - zero
            shown_for = float(picture.duration * picture.time_base) if picture.duration > 0 and picture.time_base else 0
            previous, self.duration = Frame(time, picture, orientation), time + (shown_for or usual_step)
            container.check_length(self.duration)
            yield previous
        if previous is None:
            raise VideoError("No frame of this video could be decoded; the file is damaged.")

    @property
    def share_read(self) -> float:
        by_size = self._bytes_read / (self.container.size or 1)
        return min(1, self.duration / self._promised if self._promised > 0 else by_size)

    @property
    def warnings(self) -> tuple[str, ...]:
        if self._promised - self.duration > MISSING_SECONDS_TOLERATED:
            return (f"The file is cut short: it ends at {self.duration:.1f} s of {self._promised:.1f} s.",)
        if self._damaged_packets:
            return ("Parts of the file are damaged and were skipped.",)
        return ()

    def count_packets(self) -> int:
        """About as many as frames, and far quicker to count. This uses up the reader."""
        count = 0
        with suppress(av.FFmpegError):
            for packet in self.container.demux(self.stream):
                count += packet.size > 0
        return count

    def _to_the_end(self, packets: Iterable[Packet]) -> Iterator[av.VideoFrame]:
        return self._decode(self.stream, chain(packets, [container.end_packet(self.stream)]))

    def _decode(self, stream: av.VideoStream, packets: Iterable[Packet]) -> Iterator[av.VideoFrame]:
        for packet in packets:
            try:
                yield from stream.decode(packet)
            except av.FFmpegError:
                self._damaged_packets += 1

    def _packets(self) -> Iterator[Packet]:
        try:
            for packet in self.container.demux(self.stream):
                if packet.size:  # an AVI's dropped frames are empty, and would end the decoding
                    self._bytes_read = packet.pos or self._bytes_read
                    yield packet
        except (av.FFmpegError, IndexError):  # IndexError: damage made a stream appear
            self._damaged_packets += 1
