"""Import, search, compare, export and a study's report, through each interface: `python -m benchmarks.workflows DATA`.

The usual size is the 400 test clips and a study of 100; ten times that repeats them, each with a byte of its own.
"""

import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from gradio_client import Client
from playwright.sync_api import Page

from app.studying import start_study
from benchmarks.common import data_parser, print_header, print_row, seconds_for, test_clips
from benchmarks.processes import EDGEVIDCAP, run
from benchmarks.server import Server, chromium
from core.rubric import Rating
from core.studies.design import Design
from core.training.corpus import Example
from store import ratings
from store.workspace import Workspace

ACTIONS = ("Import", "Search", "Compare", "Export", "Study report")
STUDY_CLIPS, REVIEWERS = 100, "ABC"


def write_data_set(folder: Path, clips: list[Example], times: int) -> None:
    """Two of each clip's references stand in for the systems."""
    (folder / "videos").mkdir()
    texts = {}
    for turn in range(times):
        for clip in clips:
            assert clip.video
            (folder / "videos" / f"{clip.name}-{turn}.mp4").write_bytes(clip.video.read_bytes() + bytes(turn))
            texts[f"{clip.name}-{turn}"] = clip.captions
    for name, part in (("first", slice(1)), ("second", slice(1, 2)), ("references", slice(2, None))):
        (folder / f"{name}.json").write_text(json.dumps({clip: captions[part] for clip, captions in texts.items()}))


def rate_a_study(workspace: Workspace, clips: int) -> None:
    study, rng = start_study(workspace, "Study", [1, 2], Design(clips=clips, human=True), ""), random.Random(0)
    with workspace.writing() as db:
        for item in range(1, study.items + 1):
            for name in REVIEWERS:
                ratings.record(
                    db, "item_id", item, Rating(name, rng.randint(1, 5), rng.randint(1, 5), True, "", seconds=9)
                )


def import_on_page(page: Page, folder: Path) -> None:
    page.get_by_placeholder("A new name").fill("Clips")
    page.get_by_role("tab", name="A folder of videos").click()
    for place, name in (("folder", "videos"), ("references", "references.json"), ("predictions", "first.json")):
        page.locator(f"#import-{place} input[type=file]").set_input_files(folder / name)
        page.wait_for_function(f"document.querySelector('#import-{place} .file-preview')")
    act(page, "#import button.primary", "#report", "Predictions:")


def act(page: Page, control: str, place: str, text: str) -> None:
    page.evaluate("control => document.querySelector(control).click()", control)
    wait_for_text(page, place, text)


def wait_for_text(page: Page, place: str, text: str) -> None:
    page.wait_for_function(
        "([place, text]) => document.querySelector(place)?.textContent.includes(text)", arg=[place, text]
    )


def open_tab(page: Page, name: str, place: str, text: str) -> None:
    page.get_by_role("tab", name=name, exact=True).click()
    wait_for_text(page, place, text)


def search_on_page(page: Page, total: int) -> None:
    page.locator("#filters [name=text]").fill("man")
    wait_for_text(page, "#gallery [role=status]", f"of {total:,}")


def download(page: Page) -> None:
    with page.expect_download() as started:
        page.get_by_label("references as CSV").click()
    started.value.path()


def measure(folder: Path, page: Page, times: int) -> list[dict[str, float]]:
    """Seconds by action: on the page, on the command line and through the API."""
    references, first, second = (folder / f"{name}.json" for name in ("references", "first", "second"))
    with Server(folder) as server:

        def command(*arguments: object, data: Path = server.data) -> float:
            return run(*EDGEVIDCAP, *arguments, "--data", data).seconds

        page.goto(server.url)
        open_tab(page, "Data sets", "#collections", "No collections")
        on_page = {"Import": seconds_for(import_on_page, page, folder), "Export": seconds_for(download, page)}
        command("import", "Clips", "--predictions", second)
        rate_a_study(Workspace(server.data), times * STUDY_CLIPS)
        client = Client(server.url, analytics_enabled=False, verbose=False)
        total = client.predict(search="man", api_name="/list_videos")["total"]
        open_tab(page, "Explore", "#gallery", "of ")
        on_page["Search"] = seconds_for(search_on_page, page, total)
        on_page["Compare"] = seconds_for(open_tab, page, "Compare", "#compared", "CIDEr")
        open_tab(page, "Studies", "#studies", "ratings")
        on_page["Study report"] = seconds_for(act, page, "[data-action=report]", "#study-report", "Report:")
        files = (folder / "videos", "--references", references, "--predictions", first)
        typed = {
            "Import": command("import", "Clips", *files, data=folder / "other"),
            "Compare": run(*EDGEVIDCAP, "score", first, references, "--no-meteor").seconds,
            "Export": command("export", "Clips", "references", folder / "out.csv"),
            "Study report": command("study", "export", "Study", folder / "out.tex"),
        }
        called = {
            "Search": seconds_for(client.predict, search="man", api_name="/list_videos"),
            "Export": seconds_for(lambda: urlopen(f"{server.url}/collections/1/references.csv").read()),
            "Study report": seconds_for(lambda: urlopen(f"{server.url}/studies/1.json").read()),
        }
    return [on_page, typed, called]


def main() -> None:
    clips, sizes = test_clips(data_parser(__doc__).parse_args().data), []
    with chromium() as browser:
        for times in (1, 10):
            with TemporaryDirectory() as folder, browser.new_page(viewport={"width": 1440, "height": 900}) as page:
                page.set_default_timeout(600_000)
                write_data_set(Path(folder), clips, times)
                sizes.append(measure(Path(folder), page, times))
    print_header("Seconds, usual / ten times", "Page", "Command line", "API")
    for action in ACTIONS:
        cells = (" / ".join(f"{one[action]:.2f}" for one in both if action in one) for both in zip(*sizes, strict=True))
        print_row([action, *cells])


if __name__ == "__main__":
    main()
