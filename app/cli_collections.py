"""The commands that work on a collection."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from tqdm import tqdm

from app.cli_options import DEFAULT_WORKSPACE, CheckpointOption, DataOption, open_workspace
from core.paths import SHIPPED_CHECKPOINT, written_atomically

commands = typer.Typer()

CollectionArgument = Annotated[str, typer.Argument(help="The collection's name.")]


@commands.command("import")
def import_(
    collection: CollectionArgument,
    videos: Annotated[list[Path] | None, typer.Argument(help="Video files, and folders of them.")] = None,
    references: Annotated[Path | None, typer.Option(help="A captions file with the videos' references.")] = None,
    predictions: Annotated[Path | None, typer.Option(help="A captions file with another system's captions.")] = None,
    system: Annotated[str, typer.Option(help="That system's name.", show_default="the file's")] = "",
    data: DataOption = DEFAULT_WORKSPACE,
) -> None:
    """Bring videos, references and predictions into a collection, which is made if it is new."""
    from app.importing import import_data, list_files

    files = list_files(videos or [])
    report = import_data(
        open_workspace(data, create=True),
        collection,
        files,
        references,
        predictions,
        system,
        lambda files: tqdm(files, "Importing", unit="video", delay=1),
    )
    typer.echo("\n".join(report.done))
    for cause, names in report.problems.items():
        typer.echo(f"{cause} ({len(names)}): {', '.join(names)}")


@commands.command()
def run(
    collection: CollectionArgument,
    system: Annotated[Literal["edgevidcap", "smolvlm2"], typer.Option(help="What captions it.")] = "edgevidcap",
    checkpoint: CheckpointOption = SHIPPED_CHECKPOINT,
    data: DataOption = DEFAULT_WORKSPACE,
) -> None:
    """Caption a collection. Ctrl+C cancels; repeat the command to resume."""
    from app import running
    from core.captioner import Captioner
    from store import collections, runs

    workspace = open_workspace(data)
    collection_id = collections.named(workspace, collection)
    runnable = running.peer() if system == "smolvlm2" else running.edgevidcap(Captioner(checkpoint))
    begun = runs.begin(workspace, collection_id, runnable.system)
    done = begun.captioned + begun.failed
    try:
        list(
            tqdm(
                running.work(workspace, begun, runnable), "Captioning", done + begun.waiting, initial=done, unit="clip"
            )
        )
    except KeyboardInterrupt:
        runs.cancel(workspace, begun.id)  # or the next server to start would take it up
        raise
    for name, error in runs.failures(workspace, begun.id):
        typer.echo(f"{name}: {error}", err=True)
    ended = runs.get(workspace, begun.id)
    counts = {
        "captioned": ended.captioned,
        "failed": ended.failed,
        "lost to deletion": ended.lost,
        "cancelled": ended.waiting,
    }
    typer.echo(f"Run {ended.label}: {', '.join(f'{count} {state}' for state, count in counts.items() if count)}.")


@commands.command()
def export(
    collection: CollectionArgument,
    kind: Annotated[Literal["captions", "references", "ratings"], typer.Argument(help="What to write.")],
    output: Annotated[Path, typer.Argument(help="A .json (COCO), .csv or .jsonl file.")],
    run: Annotated[int | None, typer.Option(help="The number of the run whose captions or ratings are wanted.")] = None,
    data: DataOption = DEFAULT_WORKSPACE,
) -> None:
    """Write a collection's captions, references or ratings."""
    from app.exporting import export_data
    from store import collections

    workspace = open_workspace(data)
    content = export_data(workspace, collections.named(workspace, collection), kind, output.suffix[1:].lower(), run)
    with written_atomically(output) as scratch:
        scratch.write_bytes(content)
