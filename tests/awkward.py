"""One clip, stored in each of the ways that phones, browsers and cameras have."""

import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from core.video import hdr
from tests.clips import sample_frames, tone, write_sound, write_video

RATE, FRAMES = 25, 50
TIMES = np.arange(FRAMES) / RATE
UNEVEN = [index for index in range(FRAMES) if index < 20 or index % 5 == 4]
REFUSALS = {
    "bad-empty.mp4": "empty",
    "bad-no-index.mp4": "index is missing",
    "bad-playlist.mp4": "not a video",
    "bad-sound-only.mp4": "sound but no video",
}


@dataclass(frozen=True)
class Awkward:
    folder: Path
    frames: list  # upright, 16:9
    shown: dict  # the frames that each good file shows, by its name


def write_awkward(folder):
    frames, sound = sample_frames("bikes", FRAMES), tone(440, FRAMES / RATE)

    def write(name, pictures=frames, **options):
        return write_video(folder / name, pictures, **options)

    def resized(width, height, pictures=frames):
        return [cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA) for picture in pictures]

    def setting(**values):
        return lambda stream: [setattr(stream.codec_context, name, value) for name, value in values.items()]

    fine, quiet_x265 = setting(bit_rate=2_000_000), {"x265-params": "log-level=none", "preset": "ultrafast"}
    base = write("base.mp4", sound=sound)
    shutil.copy(base, folder / "视频 é #1 50%20 a...b.MP4")
    write("no-audio.mp4")
    write("rotated.mp4", [np.rot90(frame, -1) for frame in frames], rotation=90)
    write("mirrored.mp4", [frame[:, ::-1] for frame in frames], prepare=lambda s: s.set_display_rotation(0, True))
    write("anamorphic.mp4", resized(240, 180), prepare=setting(sample_aspect_ratio=Fraction(4, 3)))
    for name in ("variable-rate.mp4", "no-frame-count.mkv"):
        write(name, [frames[index] for index in UNEVEN], times=TIMES[UNEVEN].tolist(), sound=sound)
    write("no-duration.webm", codec="libvpx", prepare=fine, options={"live": "1"})
    write("raw.h264")
    write("late-clock.ts", times=(601 + TIMES).tolist())
    write("edit-list.mp4", times=(TIMES - 0.4).tolist())
    write("hevc.mp4", codec="libx265", prepare=setting(options=quiet_x265), sound=sound)
    as_hlg = setting(options=quiet_x265, color_trc=hdr.HLG, color_primaries=9)
    write("hdr.mov", map(_hlg, frames), codec="libx265", pix_fmt="yuv420p10le", prepare=as_hlg)
    write("ten-bit.mp4", pix_fmt="yuv420p10le")
    # As root, SVT-AV1 gives its caller real-time priority for good. A Chromium that inherits it freezes the machine.
    with ThreadPoolExecutor(1) as throwaway:
        throwaway.submit(write, "av1.mp4", codec="libsvtav1", prepare=setting(options={"preset": "12"})).result()
    write("mpeg4.mp4", codec="mpeg4", prepare=fine, sound=sound)
    write("odd-size.avi", resized(321, 181), codec="mjpeg", pix_fmt="yuvj420p", prepare=fine)
    write("animation.gif", codec="gif", pix_fmt="rgb8")
    write("one-frame.mp4", frames[:1])
    halves = write("size-change.ts", frames[:25]).read_bytes()
    halves += write("size-change.ts", resized(480, 270, frames[25:]), times=TIMES[25:].tolist()).read_bytes()
    (folder / "size-change.ts").write_bytes(halves)
    titled = write("latin1-title.avi", codec="mpeg4", prepare=lambda s: (fine(s), s.metadata.update(title="cafZ")))
    titled.write_bytes(titled.read_bytes().replace(b"cafZ", b"caf\xe9", 1))
    _with_cover(base, folder / "with-cover.mp4", frames[0])

    shown = {path.name: range(FRAMES) for path in folder.iterdir()}
    shown |= {"variable-rate.mp4": UNEVEN, "no-frame-count.mkv": UNEVEN, "one-frame.mp4": [0]}
    shown["edit-list.mp4"] = range(10, FRAMES)

    (folder / "bad-empty.mp4").touch()
    (folder / "bad-no-index.mp4").write_bytes(base.read_bytes()[: base.stat().st_size // 2])
    (folder / "bad-playlist.mp4").write_text("ffconcat version 1.0\nfile base.mp4\n")
    with av.open(song := io.BytesIO(), "w", "mp4") as output:
        write_sound(output, output.add_stream("aac", 16000, layout="mono"), sound)
    _with_cover(io.BytesIO(song.getvalue()), folder / "bad-sound-only.mp4", frames[0])
    return Awkward(folder, frames, shown)


def _hlg(picture):
    """BT.2100's encoding of a standard picture."""
    light = (picture / 255) ** hdr.GAMMA @ np.linalg.inv(hdr.BT2020_TO_BT709).T
    scene = (light.clip(0) * hdr.WHITE_NITS / 1000) ** (1 / 1.2)
    high = 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-6)) + 0.55991073
    return (255 * np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)).round().astype(np.uint8)


def _with_cover(source, target, picture):
    with av.open(source) as clip, av.open(str(target), "w") as output:
        cover = output.add_stream("mjpeg", width=320, height=180, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic.value
        tracks = [output.add_stream_from_template(stream) for stream in clip.streams]
        output.mux(cover.encode(av.VideoFrame.from_ndarray(picture, "rgb24")) + cover.encode())
        for packet in clip.demux():
            if packet.size:
                packet.stream = tracks[packet.stream.index]
                output.mux(packet)
