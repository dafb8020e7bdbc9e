"""A copy that every browser plays: upright H.264 with AAC sound, on the clock that the trace uses."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from heapq import merge
from itertools import chain
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter

from core.video.container import Packet, clock_may_jump, open_container, times_each_picture
from core.video.decode import CLOCK_JUMP_SECONDS, Frame, Orientation, Scaler, VideoReader
from core.video.hdr import HLG, PQ

MAX_SIDE = 1280
TICK = Fraction(1, 90_000)
SAMPLE_RATE = 48_000
BT709 = 1  # FFmpeg's number for it


class _UnevenClockError(Exception):
    """The packets' own times cannot be kept."""


def plays_as_it_is(video: Path) -> bool:
    with VideoReader(video) as reader:
        container, stream = reader.container, reader.stream
        return (
            "mp4" in container.format.name
            and stream is container.streams.video[0]
            and not stream.start_time
            and not _is_cut_short(stream, video)
            and all(map(_is_aac, container.streams.audio))
            and _browsers_decode(reader, next(iter(reader)))
        )


def write_playable(video: Path, target: Path, between_frames: Callable[[], object] = lambda: None) -> None:
    """H.264 is only repacked where it can be, which takes seconds for an hour of it."""
    try:
        _write(video, target, between_frames, may_repack=True)
    except (_UnevenClockError, av.ArgumentError, av.InvalidDataError):
        _write(video, target, between_frames, may_repack=False)


def _write(video: Path, target: Path, between_frames: Callable[[], object], may_repack: bool) -> None:
    with VideoReader(video) as reader, av.open(str(target), "w", "mp4", options={"movflags": "faststart"}) as output:
        frames = iter(reader)
        first = next(frames)
        repack = may_repack and _can_repack(reader, first)
        pictures = (
            _repacked(video, reader.stream, reader.clock_start, output)
            if repack
            else _encoded(chain([first], frames), first, reader.aspect, output)
        )
        for packet in merge(pictures, _sound(video, reader.clock_start, output, repack), key=_seconds):
            between_frames()
            output.mux(packet)


def _is_cut_short(stream: av.VideoStream, video: Path) -> bool:
    """A browser trusts the index, and fails on reaching pictures that the file lacks."""
    return any(last.pos + last.size > video.stat().st_size for last in stream.index_entries[-1:])


def _browsers_decode(reader: VideoReader, first: Frame) -> bool:
    return (
        reader.stream.codec_context.name == "h264"
        and first.picture.format.name in ("yuv420p", "yuvj420p")
        and first.picture.color_trc not in (HLG, PQ)
        and not first.orientation.mirrored
    )


def _can_repack(reader: VideoReader, first: Frame) -> bool:
    return (
        times_each_picture(reader.container)
        and _browsers_decode(reader, first)
        and first.orientation == Orientation()
        and (reader.stream.sample_aspect_ratio or 1) == 1
    )


def _is_aac(sound: av.AudioStream) -> bool:
    return bool(sound.codec_context and sound.codec_context.name == "aac")


def _seconds(packet: Packet) -> float:
    return float((packet.dts or 0) * (packet.time_base or 0))


def _repacked(
    video: Path, like: av.VideoStream | av.AudioStream, clock_start: float, output: av.container.OutputContainer
) -> Iterator[Packet]:
    """From the first picture on. Like the others here, it adds its stream at once and makes packets on demand."""
    track, index = output.add_stream_from_template(like), like.index
    shift = round(clock_start / (like.time_base or 1))

    def packets() -> Iterator[Packet]:
        with open_container(video) as container:
            previous = 0.0
            for packet in filter(
                lambda packet: packet.size and not packet.is_corrupt, container.demux(container.streams[index])
            ):
                if packet.pts is None:
                    raise _UnevenClockError
                if packet.pts >= shift:
                    packet.pts, packet.dts = packet.pts - shift, None if packet.dts is None else packet.dts - shift
                    if _seconds(packet) - previous > CLOCK_JUMP_SECONDS:
                        raise _UnevenClockError
                    packet.stream, previous = track, _seconds(packet)
                    yield packet
                elif packet.is_keyframe and track.type == "video":  # hidden, but later pictures need it
                    raise _UnevenClockError

    return packets()


def _encoded(
    frames: Iterator[Frame], first: Frame, aspect: float, output: av.container.OutputContainer
) -> Iterator[Packet]:
    longest = min(MAX_SIDE, max(first.picture.width, first.picture.height))
    width, height = (max(2, 2 * round(longest * min(1, ratio) / 2)) for ratio in (aspect, 1 / aspect))
    track = output.add_stream("libx264", options={"preset": "ultrafast", "crf": "23", "g": "60"})
    assert isinstance(track, av.VideoStream)
    track.width, track.height, track.pix_fmt = width, height, "yuv420p"
    track.codec_context.time_base, track.codec_context.colorspace = TICK, BT709

    def packets() -> Iterator[Packet]:
        scale, to_yuv, last_tick = Scaler(width, height), VideoReformatter(), -1
        for frame in frames:
            upright = av.VideoFrame.from_numpy_buffer(scale(frame), "rgb24")
            picture = to_yuv.reformat(upright, format="yuv420p", dst_colorspace=BT709)
            last_tick = max(last_tick + 1, round(frame.time / TICK))
            picture.pts, picture.time_base = last_tick, TICK
            yield from track.encode(picture)
        yield from track.encode()

    return packets()


def _sound(video: Path, clock_start: float, output: av.container.OutputContainer, repack: bool) -> Iterator[Packet]:
    with open_container(video) as container:
        if repack and container.streams.audio and _is_aac(container.streams.audio[0]):
            return _repacked(video, container.streams.audio[0], clock_start, output)
    frames = _sound_frames(video, clock_start)
    if not (first := next(frames, None)):
        return iter(())
    track = output.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="stereo")
    assert isinstance(track, av.AudioStream)
    return chain.from_iterable(map(track.encode, chain([first], frames, [None])))


def _sound_frames(video: Path, clock_start: float) -> Iterator[av.AudioFrame]:
    """Sound from the first picture on. Damaged sound ends early rather than costing the picture."""
    with open_container(video) as container, suppress(av.FFmpegError, IndexError, ValueError):
        if not container.streams.audio or container.streams.audio[0].codec_context is None:
            return
        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        position = 0
        for frame in chain.from_iterable(map(resampler.resample, container.decode(audio=0))):
            start = position if frame.time is None else round((frame.time - clock_start) * SAMPLE_RATE)
            if position and start - position > CLOCK_JUMP_SECONDS * SAMPLE_RATE and clock_may_jump(container):
                clock_start, start = clock_start + (start - position) / SAMPLE_RATE, position
            if start >= 0 or position:
                frame.pts, frame.time_base = max(start, position), Fraction(1, SAMPLE_RATE)
                position = frame.pts + frame.samples
                yield frame
