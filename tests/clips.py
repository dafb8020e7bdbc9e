"""Small video files made for the tests, with no system ffmpeg."""

import itertools
from fractions import Fraction

import av
import cv2
import numpy as np

from core.paths import ASSETS

SAMPLES = ASSETS / "samples"


def texture(seed, width=160, height=96):
    """A smooth pattern in a colour of its own."""
    rng = np.random.default_rng(seed)
    pattern = rng.uniform(0, 90, (height // 8, width // 8, 1)) + rng.uniform(0, 165, 3)
    return cv2.resize(pattern.astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)


def sample_frames(name, count, step=1):
    """Of a bundled sample, at 320x180, and from its start again if it is too short."""
    with av.open(str(SAMPLES / f"{name}.mp4")) as clip:
        frames = [frame.to_ndarray(width=320, height=180, format="rgb24") for frame in clip.decode(video=0)]
    return list(itertools.islice(itertools.cycle(frames[::step]), count))


def write_video(
    path,
    frames,
    rate=25,
    codec="libx264",
    pix_fmt="yuv420p",
    times=None,
    rotation=0,
    sound=None,
    prepare=None,
    **opening,
):
    """`frames` may be a generator; `prepare` sets whatever else the stream needs."""
    first = next(frames := iter(frames))
    with av.open(str(path), "w", **opening) as output:
        stream = output.add_stream(codec, rate)
        stream.height, stream.width = first.shape[:2]
        stream.pix_fmt = pix_fmt
        stream.codec_context.time_base = Fraction(1, 1000) if times else Fraction(1, rate)
        if rotation:
            stream.set_display_rotation(rotation)
        if prepare:
            prepare(stream)
        track = output.add_stream("aac", 16000, layout="mono") if sound is not None else None
        for index, pixels in enumerate(itertools.chain([first], frames)):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts = round(times[index] * 1000) if times else index
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
        if track:
            write_sound(output, track, sound)
    return path


def tone(hertz, seconds):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(16000 * seconds)) / 16000)


def write_sound(output, track, wave):
    frame = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts = 16000, 0
    output.mux(track.encode(frame) + track.encode())


def scenes(*lengths):
    """Still scenes of these numbers of frames."""
    return [texture(seed) for seed, length in enumerate(lengths) for _ in range(length)]
