"""Frames with the times at which a player shows them, one at a time."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from core.errors import VideoError
from core.video.hdr import to_standard_range

Image = NDArray[np.uint8]

# Real containers only: FFmpeg's playlist formats would open whichever file or URL their text names.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,h264,hevc,m4v,mpegvideo,mxf,dv,ivf,yuv4mpegpipe"
MAX_PIXELS = 8192 * 4352
MAX_SECONDS = 4 * 3600
ASSUMED_RATE = 25
MISSING_SECONDS_TOLERATED = 0.5


@dataclass(frozen=True)
class Frame:
    time: float  # seconds from the first frame shown
    picture: av.VideoFrame

    @property
    def quarter_turns(self) -> int:
        """Anticlockwise turns that make the stored picture upright."""
        return round(self.picture.rotation / 90) % 4


class Scaler:
    """Makes upright RGB images of one size, keeping FFmpeg's scaling context between frames."""

    def __init__(self, width: int, height: int, interpolation: str = "AREA") -> None:
        self._size = (width, height)
        self._interpolation = interpolation
        self._reformatter = VideoReformatter()

    def __call__(self, frame: Frame) -> Image:
        width, height = self._size[::-1] if frame.quarter_turns % 2 else self._size
        scaled = self._reformatter.reformat(
            frame.picture, width, height, "rgb24", interpolation=self._interpolation, threads=1
        )
        upright = np.ascontiguousarray(np.rot90(scaled.to_ndarray(), frame.quarter_turns), np.uint8)
        return to_standard_range(upright, frame.picture.color_trc)


def open_container(path: Path) -> av.container.InputContainer:
    try:
        if path.is_dir():
            raise VideoError("This is a folder, not a video file.")
        if path.stat().st_size == 0:
            raise VideoError("The file is empty.")
        # An absolute path, so that a name such as "http:clip.mp4" is not taken for a URL.
        return av.open(str(path.absolute()), "r", options={"format_whitelist": CONTAINERS}, metadata_errors="ignore")
    except (FileNotFoundError, PermissionError) as error:
        raise VideoError(f"The file cannot be opened: {error.strerror}.") from error
    except av.FFmpegError as error:
        raise VideoError(
            "This is not a video file, or its index is missing because a recording or download was interrupted."
        ) from error


class VideoReader:
    """Iterates over a file's frames. `duration`, `aspect` and `warnings` are final once it is exhausted."""

    def __init__(self, path: Path) -> None:
        self.container = open_container(path)
        self.duration = 0.0
        self.aspect = 1.0  # width over height, as displayed
        self.clock_start = 0.0  # the file's own clock at the first frame
        self._damaged_packets = 0
        try:
            self.stream = self._moving_picture()
        except VideoError:
            self.container.close()
            raise
        self.stream.thread_type = "AUTO"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.container.close()

    def __iter__(self) -> Iterator[Frame]:
        usual_step = 1 / float(self.stream.guessed_rate or ASSUMED_RATE)
        previous: float | None = None
        for picture in self._pictures():
            if previous is None:
                self.clock_start = picture.time or 0.0
            time = self.duration if picture.time is None else picture.time - self.clock_start
            if previous is not None and time <= previous:
                time = self.duration  # joined recordings restart their clock
            frame = Frame(time, picture)
            if previous is None:
                self.aspect = self._display_aspect(frame)
            shown_for = float(picture.duration * picture.time_base) if picture.duration and picture.time_base else 0
            previous, self.duration = time, time + (shown_for or usual_step)
            _check_length(self.duration)
            yield frame
        if previous is None:
            raise VideoError("No frame of this video could be decoded; the file is damaged.")

    @property
    def warnings(self) -> tuple[str, ...]:
        promised = _promised_seconds(self.stream)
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

    def _moving_picture(self) -> av.VideoStream:
        streams = [s for s in self.container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
        if not streams:
            cause = "sound but no video" if self.container.streams.audio else "no video"
            raise VideoError(f"The file holds {cause}.")
        stream = streams[0]
        if stream.codec_context is None:
            raise VideoError("The video uses a codec that cannot be decoded.")
        if stream.width * stream.height > MAX_PIXELS:
            raise VideoError(f"The picture is {stream.width}x{stream.height}; the limit is 8K.")
        _check_length(_promised_seconds(stream))
        return stream

    def _pictures(self) -> Iterator[av.VideoFrame]:
        try:
            for packet in self.container.demux(self.stream):
                try:
                    yield from self.stream.decode(packet)
                except av.FFmpegError:
                    self._damaged_packets += 1
        except av.FFmpegError:
            self._damaged_packets += 1

    def _display_aspect(self, frame: Frame) -> float:
        stored = frame.picture.width * float(self.stream.sample_aspect_ratio or 1) / frame.picture.height
        return 1 / stored if frame.quarter_turns % 2 else stored


def _promised_seconds(stream: av.VideoStream) -> float:
    return float((stream.duration or 0) * (stream.time_base or 0))


def _check_length(seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise VideoError(f"The video is longer than the limit of {MAX_SECONDS // 3600} hours.")
