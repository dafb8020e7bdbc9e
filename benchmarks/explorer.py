"""The explorer's time on the server, with 10,000 videos and 200,000 references: `python -m benchmarks.explorer`."""

import random
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

import gradio as gr

from app.exporting import export_data
from app.jobs import Jobs
from app.library import Library
from app.pages.explore import PAGE_SIZE, ExploreTab
from app.pages.inspect import InspectTab
from app.scoring import compare_runs, refresh_scores
from benchmarks.common import print_header, print_row
from core.captioner import Captioner
from core.paths import ASSETS
from core.rubric import Rating
from store import captions, collections, ratings, references, runs
from store.runs import System
from store.search import Filters
from store.workspace import Workspace

VIDEOS, REFERENCES_EACH, RATED = 10_000, 20, 1000


def fill(workspace: Workspace, captioner: Captioner) -> None:
    """Words are drawn as often as people use them. Every video has a real trace, and a second system's caption."""
    rng, checkpoint = random.Random(0), captioner.checkpoint
    frequencies = checkpoint.network.lexicon.log_frequencies.exp().cumsum(0).tolist()

    def sentence() -> str:
        return " ".join(rng.choices(checkpoint.vocabulary.words, cum_weights=frequencies, k=9))

    ids, trace = range(1, VIDEOS + 1), captioner.caption(ASSETS / "samples" / "bikes.mp4")
    collections.add(workspace, "Large", {f"video{number}.mp4": str(number) for number in ids})
    references.add_many(workspace, {video: [sentence() for _ in range(REFERENCES_EACH)] for video in ids})
    runs.record(workspace, 1, System("other", "other", "{}"), {video: sentence() for video in ids})
    with workspace.writing() as db:
        for video in ids:
            captions.insert(db, video, captioner.checkpoint_digest, "ours", trace)
    runs.record(workspace, 1, System(captioner.checkpoint_digest, "ours", "{}"), dict.fromkeys(ids, trace.caption))
    for caption in range(1, RATED + 1):
        ratings.save(workspace, caption, Rating("Reviewer A", rng.randint(1, 5), rng.randint(1, 5), True, ""))
    refresh_scores(workspace)


def main() -> None:
    with TemporaryDirectory() as folder:
        workspace, captioner = Workspace(Path(folder)), Captioner()
        fill(workspace, captioner)
        with gr.Blocks(analytics_enabled=False) as page:
            inspect, explore = (
                InspectTab(library := Library(workspace, captioner), Jobs(library), page, gr.Tab(render=False)),
                ExploreTab(workspace, gr.Tab(render=False)),
            )
        quick: dict[str, Callable[[], object]] = {
            "Open Explore": lambda: explore.show(Filters()),
            "Search for a rare word": lambda: explore.page(Filters(text="bicycle"), 0),
            "Search the references for the commonest word": lambda: explore.page(
                Filters(text="a", within="references"), 0
            ),
            "Turn to the last page, by score": lambda: explore.page(
                Filters(run=1, order="worst-score"), VIDEOS - PAGE_SIZE
            ),
            "Open a video": lambda: inspect.open_video(VIDEOS, None, "Reviewer A"),
        }
        print_header("Action", "Milliseconds")
        for name, action in quick.items():
            print_row([name, round(1000 * median(repeat(action, number=1, repeat=5)))])
        for name, action in {
            "Export the references as CSV": lambda: export_data(workspace, 1, "references", "csv", None),
            "Compare two runs": lambda: compare_runs(workspace, 1, 2),
        }.items():
            print_row([name, round(1000 * repeat(action, number=1, repeat=1)[0])])


if __name__ == "__main__":
    main()
