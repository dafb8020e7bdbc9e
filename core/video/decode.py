"""Frames with the times at which a player shows them, one at a time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeAlias

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from core.errors import VideoError
from core.video import container
from core.video.hdr import to_standard_range

Packet: TypeAlias = "av.Packet[Any]"
Image = NDArray[np.uint8]

ASSUMED_RATE = 25
MISSING_SECONDS_TOLERATED = 0.5
CLOCK_RESTART_SECONDS = 0.5  # a step back of less is a stray timestamp
CLOCK_JUMP_SECONDS = 10  # as in FFmpeg
SPARE_THREADS = 2  # frames wait for one another, so more threads than cores keep the cores busy
MAX_THREADS = 16
SMALL_PIXELS = 640 * 360  # below this, handing a frame between FFmpeg's threads costs as much as they save
SMALL_FRAMES_AHEAD = 12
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
        self.container = container.open_container(path)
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
        self.stream.thread_type = "AUTO"
        self._is_small = self.stream.width * self.stream.height < SMALL_PIXELS
        threads = min(cv2.getNumberOfCPUs() + SPARE_THREADS, MAX_THREADS)
        self.stream.codec_context.thread_count = 1 if self._is_small else threads
        self._background = ThreadPoolExecutor(1)
        self.stream.codec_context.options = container.decoder_options()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._background.shutdown()
        self.container.close()

    def __iter__(self) -> Iterator[Frame]:
        usual_step = 1 / float(self.stream.guessed_rate or ASSUMED_RATE)
        longest_gap = CLOCK_JUMP_SECONDS if container.clock_may_jump(self.container) else float("inf")
        previous: Frame | None = None
        for picture in self._pictures():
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

    def quickly(self) -> Iterator[Frame]:
        """Small frames are decoded while the caller works on earlier ones; FFmpeg's threads do that for the rest.

        Of a large, full-rate video, the frames that no other depends on are left out.
        """
        stream, codec = self.stream, self.stream.codec_context
        is_timed = any(name in self.container.format.name for name in container.TIMED)
        is_heavy = stream.width * stream.height >= LARGE_PIXELS and (stream.average_rate or 0) > FULL_RATE
        if is_timed and is_heavy and codec.name in ("h264", "hevc"):
            codec.skip_frame = "NONREF"
        frames = iter(self)
        if not self._is_small:
            yield from frames
            return
        coming = self._background.submit(lambda: list(islice(frames, SMALL_FRAMES_AHEAD)))
        while batch := coming.result():
            coming = self._background.submit(lambda: list(islice(frames, SMALL_FRAMES_AHEAD)))
            yield from batch

    @property
    def share_read(self) -> float:
        promised = container.promised_seconds(self.stream)
        return min(1, self.duration / promised if promised > 0 else self._bytes_read / (self.container.size or 1))

    @property
    def warnings(self) -> tuple[str, ...]:
        promised = container.promised_seconds(self.stream)
        if promised - self.duration > MISSING_SECONDS_TOLERATED:
            return (f"The file is cut short: it ends at {self.duration:.1f} s of {promised:.1f} s.",)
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

    def _pictures(self) -> Iterator[av.VideoFrame]:
        for packet in self._packets():
            try:
                yield from self.stream.decode(packet)
            except av.FFmpegError:
                self._damaged_packets += 1

    def _packets(self) -> Iterator[Packet]:
        """Then an empty one, which brings out the frames that the decoder still holds."""
        try:
            for packet in self.container.demux(self.stream):
                if packet.size:  # an AVI's dropped frames are empty, and would end the decoding
                    self._bytes_read = packet.pos or self._bytes_read
                    yield packet
        except (av.FFmpegError, IndexError):  # IndexError: damage made a stream appear
            self._damaged_packets += 1
        last: Packet = av.Packet()
        last.time_base = self.stream.time_base or Fraction(1)
        yield last
