"""A caption through the page, the command line and the API: `python -m benchmarks.interfaces VIDEO...`.

Also times the server's start, a run over the clips, and two phone clips that ffmpeg makes from a bundled sample.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from time import perf_counter

from gradio_client import Client, handle_file
from playwright.sync_api import Page

from app.importing import import_data
from app.running import edgevidcap, work
from benchmarks.common import print_header, print_row, seconds_for
from benchmarks.processes import EDGEVIDCAP, FFMPEG, run
from benchmarks.server import Server, chromium
from core.captioner import Captioner
from core.paths import ASSETS
from store import runs
from store.workspace import Workspace

PHONES = {
    "1080p H.264, 10 s": "scale=1920:1080 -c:v libx264 -preset veryfast -b:v 16M",
    "4K HEVC, 10 s": "scale=3840:2160 -c:v libx265 -preset ultrafast -b:v 40M -x265-params log-level=none",
}
# Milliseconds from the upload's answer to the first frame that has the new caption and its own plot.
# It waits for changes: looking at every frame would take a core from the server.
ON_SCREEN = """(name) => new Promise((resolve) => {
  const plotted = () => document.querySelector("#channels circle")?.dataset.weight;
  const before = plotted();
  new MutationObserver((_, observer) => {
    const shown = document.querySelector("#inspector .facts")?.textContent.includes(name);
    if (!shown || plotted() === before) return;
    observer.disconnect();
    requestAnimationFrame(() => {
      const upload = performance.getEntriesByType("resource").findLast(({ name }) => name.includes("/upload?"));
      resolve(performance.now() - upload.responseEnd);
      performance.clearResourceTimings();
    });
  }).observe(document.body, { attributes: true, childList: true, subtree: true });
})"""


def phone_clip(folder: Path, name: str) -> Path:
    clip, sample = folder / f"{name.split()[0]}.mp4", ASSETS / "samples" / "bikes.mp4"
    run(*FFMPEG, "-i", sample, "-r", 30, "-vf", *f"noise=alls=6:allf=t,{PHONES[name]}".split(), clip)
    return clip


def on_page(page: Page, video: Path) -> float:
    page.evaluate(
        f"(name) => {{ performance.clearResourceTimings(); window.shown = ({ON_SCREEN})(name); }}", video.name
    )
    page.locator("#upload input[type=file]").set_input_files(video)
    milliseconds = page.evaluate("window.shown")
    page.wait_for_function("document.querySelector('#inspector video').readyState", timeout=120_000)
    return milliseconds / 1000


def through_page(folder: Path, videos: Sequence[Path]) -> list[float]:
    with chromium() as browser:
        page, start = browser.new_page(viewport={"width": 1440, "height": 900}), perf_counter()
        with Server(folder) as server:
            page.goto(server.url, wait_until="commit")
            page.wait_for_function("document.querySelector('#history li')")
            print(f"`python app.py` to a usable page: {perf_counter() - start:.1f} s")
            page.wait_for_timeout(2000)  # as a person finds a file
            return [on_page(page, video) for video in videos]


def through_api(folder: Path, videos: Sequence[Path]) -> list[float]:
    with Server(folder) as server:
        client = Client(server.url, analytics_enabled=False, verbose=False)
        return [seconds_for(client.predict, handle_file(video), api_name="/caption") for video in videos]


def compare_run(folder: Path, videos: Sequence[Path]) -> None:
    workspace, captioner = Workspace(folder), Captioner()
    import_data(workspace, "Clips", [(video.name, video) for video in videos])
    singly = [seconds_for(captioner.caption, video) for video in (videos[0], *videos)][1:]
    runnable = edgevidcap(captioner)
    each = seconds_for(list, work(workspace, runs.begin(workspace, 1, runnable.system), runnable)) / len(videos)
    print(f"A run takes {each:.3f} s a clip, and single warm captions a mean of {fmean(singly):.3f} s.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="+")
    clips = parser.parse_args().videos
    with TemporaryDirectory() as phones, TemporaryDirectory() as page, TemporaryDirectory() as api:
        videos = [ASSETS / "samples" / "dog.mp4", *clips, *(phone_clip(Path(phones), name) for name in PHONES)]
        columns = [
            through_page(Path(page), videos),
            [json.loads(line)["seconds"] for line in run(*EDGEVIDCAP, "caption", "--json", *videos).lines],
            through_api(Path(api), videos),
        ]
        compare_run(Path(phones, "workspace"), clips)
    print_header("Seconds", "Page, from the end of the upload", "Command line, once started", "API, with the upload")
    rows = {"The first, a small sample": slice(1), "The given clips, median": slice(1, 1 + len(clips))}
    rows |= {name: slice(place, place + 1) for place, name in enumerate(PHONES, 1 + len(clips))}
    for name, part in rows.items():
        print_row([name, *(f"{median(column[part]):.2f}" for column in columns)])


if __name__ == "__main__":
    main()
