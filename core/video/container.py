"""Opens a file and finds its moving picture, or says why not, before anything is decoded."""

import datetime
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias

import av

from core.errors import VideoError
from core.limits import limits, past_limit

Packet: TypeAlias = "av.Packet[Any]"

# Real containers only: FFmpeg's playlist formats would open whichever file or URL their text names.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,h264,hevc,m4v,mpegvideo,mxf,dv,ivf,yuv4mpegpipe"


def open_container(path: Path) -> av.container.InputContainer:
    try:
        check_file(path)
        # An absolute path, so that a name such as "http:clip.mp4" is not taken for a URL.
        options = {"format_whitelist": CONTAINERS, **_decoder_options()}
        return av.open(str(path.absolute()), "r", options=options, metadata_errors="ignore")
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise VideoError(f"The file cannot be opened: {error.strerror}.") from error
    except av.FFmpegError as error:
        raise VideoError(
            "This is not a video file, or its index is missing because a recording or download was interrupted."
        ) from error


def check_video(path: Path) -> None:
    """From the header alone, so that a large file is refused at once."""
    with open_container(path) as container:
        moving_picture(container)


def prepare_decoder(stream: av.VideoStream, threads: int) -> None:
    stream.thread_type = "AUTO"
    stream.codec_context.thread_count = threads
    stream.codec_context.options = _decoder_options()


def end_packet(stream: av.VideoStream) -> Packet:
    """It brings out the frames that the decoder still holds."""
    packet: Packet = av.Packet()
    packet.time_base = stream.time_base or Fraction(1)
    return packet


def _decoder_options() -> dict[str, str]:
    """The header may understate the picture. Twice the limit leaves room for a codec's padding."""
    return {"max_pixels": str(min(round(2e6 * limits().megapixels), 2**31 - 1))}


def moving_picture(container: av.container.InputContainer) -> av.VideoStream:
    streams = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
    if not streams:
        raise VideoError(f"The file holds {'sound but no video' if container.streams.audio else 'no video'}.")
    stream = streams[0]
    if stream.codec_context is None:
        raise VideoError("The video uses a codec that cannot be decoded.")
    check_picture(stream.width, stream.height)
    check_length(promised_seconds(stream))
    return stream


def times_each_picture(container: av.container.InputContainer) -> bool:
    return any(name in container.format.name for name in ("mp4", "matroska", "flv", "mpegts"))


def clock_may_jump(container: av.container.InputContainer) -> bool:
    """Broadcast and camera streams are joined end to end, each part with a clock of its own."""
    return bool(av.format.Flags(container.format.flags) & av.format.Flags.ts_discont)


def promised_seconds(stream: av.VideoStream) -> float:
    """0 if the header makes no promise."""
    assert isinstance(stream.container, av.container.InputContainer)
    with suppress(KeyError, ValueError):  # Matroska keeps the time of the end in a tag
        end = datetime.time.fromisoformat(stream.metadata["DURATION"])
        seconds = 3600 * end.hour + 60 * end.minute + end.second + end.microsecond / 1e6
        return seconds - float((stream.start_time or 0) * (stream.time_base or 0))
    return 0 if clock_may_jump(stream.container) else float((stream.duration or 0) * (stream.time_base or 0))


def check_length(seconds: float) -> None:
    if seconds > 3600 * limits().hours + 1:
        raise VideoError(f"The video is longer than {past_limit('hours')}.")


def check_picture(width: int, height: int) -> None:
    if width * height > 1e6 * limits().megapixels:
        raise VideoError(f"The picture is {width}x{height}, more than {past_limit('megapixels')}.")


def check_file(path: Path) -> None:
    if path.is_dir():
        raise VideoError("This is a folder, not a video file.")
    if not (size := path.stat().st_size):
        raise VideoError("The file is empty.")
    if size > 2**30 * limits().gigabytes:
        raise VideoError(f"The file is larger than {past_limit('gigabytes')}.")
