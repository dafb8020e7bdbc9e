"""A copy that every browser plays: upright H.264 with AAC sound, on the clock that the trace uses."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av

from core.paths import written_atomically
from core.video.decode import Scaler, VideoReader, open_container

MAX_SIDE = 1280
TICK = Fraction(1, 90_000)
SAMPLE_RATE = 48_000
BT709 = 1  # FFmpeg's number for it


def plays_as_it_is(video: Path) -> bool:
    with VideoReader(video) as reader:
        container, stream = reader.container, reader.stream
        return (
            "mp4" in container.format.name
            and stream is container.streams.video[0]
            and (stream.codec_context.name, stream.pix_fmt) == ("h264", "yuv420p")
            and not stream.start_time
            and all(sound.codec_context and sound.codec_context.name == "aac" for sound in container.streams.audio)
        )


def write_playable(video: Path, target: Path) -> None:
    with (
        VideoReader(video) as reader,
        written_atomically(target) as scratch,
        av.open(str(scratch), "w", "mp4", options={"movflags": "faststart"}) as output,
    ):
        frames = iter(reader)
        first = next(frames)
        longest = min(MAX_SIDE, max(first.picture.width, first.picture.height))
        width, height = (max(2, 2 * round(longest * min(1, ratio) / 2)) for ratio in (reader.aspect, 1 / reader.aspect))
        scale = Scaler(width, height, "BICUBIC")
        pictures = output.add_stream("libx264", options={"preset": "superfast", "crf": "23"})
        assert isinstance(pictures, av.VideoStream)
        pictures.width, pictures.height, pictures.pix_fmt = width, height, "yuv420p"
        pictures.codec_context.time_base = TICK
        pictures.codec_context.colorspace = BT709

        sounds = _sound_frames(video, reader.clock_start)
        sound = next(sounds, None)
        track = output.add_stream("aac", SAMPLE_RATE, layout="stereo") if sound else None
        last_tick = -1
        for frame in chain([first], frames):
            picture = av.VideoFrame.from_ndarray(scale(frame), "rgb24").reformat(
                format="yuv420p", dst_colorspace="ITU709"
            )
            last_tick = max(last_tick + 1, round(frame.time / TICK))
            picture.pts, picture.time_base = last_tick, TICK
            output.mux(pictures.encode(picture))
            while track and sound and (sound.time or 0) <= reader.duration:
                output.mux(track.encode(sound))
                sound = next(sounds, None)
        output.mux(pictures.encode())
        if track:
            output.mux(track.encode())


def _sound_frames(video: Path, clock_start: float) -> Iterator[av.AudioFrame]:
    """Sound from the first picture on. Damaged sound ends early rather than costing the picture."""
    with open_container(video) as container, suppress(av.FFmpegError, ValueError):
        if not container.streams.audio:
            return
        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        position = 0
        for frame in chain.from_iterable(map(resampler.resample, container.decode(audio=0))):
            start = position if frame.time is None else round((frame.time - clock_start) * SAMPLE_RATE)
            if start >= 0:
                frame.pts, frame.time_base = max(start, position), Fraction(1, SAMPLE_RATE)
                position = frame.pts + frame.samples
                yield frame
