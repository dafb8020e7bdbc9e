"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import platformdirs
import typer

DEFAULT_WORKSPACE = platformdirs.user_data_path("edgevidcap")

CheckpointOption = Annotated[
    Path, typer.Option(help="A checkpoint written by `train`.", show_default="the shipped one")
]
DataOption = Annotated[Path, typer.Option(help="The workspace: database and media.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
