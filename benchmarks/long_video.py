"""An hour of 720p against six minutes, and against ffmpeg's decoding: `python -m benchmarks.long_video FOLDER`."""

import argparse
import json
from pathlib import Path

from benchmarks.common import print_header, print_row
from benchmarks.fixed_view import write_fixed_view
from benchmarks.processes import EDGEVIDCAP, FFMPEG, run

EVENTS = [(40, 48), (130, 142), (200, 205), (290, 310)]  # in each six minutes
CAPTION = (*EDGEVIDCAP, "caption", "--json")


def footage(folder: Path) -> tuple[Path, Path, Path]:
    clip, minutes, hour = (folder / f"{name}.mp4" for name in ("clip", "six-minutes", "hour"))
    if not hour.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_fixed_view(clip, 10, [(1, 9)])
        write_fixed_view(minutes, 360, EVENTS)
        run(*FFMPEG, "-stream_loop", "9", "-i", minutes, "-c", "copy", hour)
    return clip, minutes, hour


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Where the generated videos are kept.")
    clip, *videos = footage(parser.parse_args().folder)
    short = json.loads(run(*CAPTION, clip, clip).lines[-1])["seconds"]
    print_header("Video", "Segments captioned", "Seconds", "ffmpeg, s", "Allowed, s", "Peak memory, MB")
    for video in videos:
        ours, decoding = run(*CAPTION, video), run(*FFMPEG, "-i", video, "-f", "null", "-").seconds
        report = json.loads(ours.lines[0])
        captioned = sum(not segment["still"] for segment in report["segments"])
        allowed = 1.5 * decoding + captioned * short
        print_row([video.stem, captioned, ours.seconds, decoding, allowed, round(ours.peak_megabytes)])
    print(f"Allowed is 1.5 times ffmpeg's, plus {short:.2f} s, a short clip's time, for each segment.")


if __name__ == "__main__":
    main()
