"""Options that several commands take."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import platformdirs
import typer
from tqdm import tqdm

from core.errors import UserError

if TYPE_CHECKING:
    from core.captioner import Watcher
    from store.workspace import Workspace

DEFAULT_WORKSPACE = platformdirs.user_data_path("edgevidcap")

CheckpointOption = Annotated[
    Path, typer.Option(help="A checkpoint written by `train`.", show_default="the shipped one")
]
DataOption = Annotated[Path, typer.Option(help="The workspace: database and media.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def open_workspace(folder: Path, create: bool = False) -> "Workspace":
    """Without `create`, a mistyped --data is an error and not a new, empty workspace."""
    from store.workspace import DATABASE, Workspace

    if not create and not (folder / DATABASE).exists():
        raise UserError(f"There is no workspace at {folder}.")
    return Workspace(folder)


@contextmanager
def progress_bar(video: str) -> Iterator["Watcher"]:
    """On a terminal, and only for a video that takes a while."""
    layout = "{l_bar}{bar}| {remaining} left"
    with tqdm(desc=video, total=1, leave=False, disable=None, delay=2, bar_format=layout) as bar:
        yield lambda progress: bar.update(progress.share - bar.n)
