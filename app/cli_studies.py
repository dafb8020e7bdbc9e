"""The commands for rating studies."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli_options import DEFAULT_WORKSPACE, DataOption, open_workspace
from core.paths import written_atomically

commands = typer.Typer(help="Start, close and export rating studies.", no_args_is_help=True)

StudyArgument = Annotated[str, typer.Argument(help="The study's name.")]


@commands.command()
def create(
    name: StudyArgument,
    run: Annotated[list[int], typer.Option(help="The number of a run to rate; repeatable.")],
    kind: Annotated[Literal["rubric", "ab"], typer.Option(help="A rubric, or A against B.")] = "rubric",
    human: Annotated[bool, typer.Option("--human", help="Also rate a held-out reference.")] = False,
    clips: Annotated[int, typer.Option(help="How many clips to sample.")] = 100,
    ratings: Annotated[int, typer.Option(help="How many reviewers rate each item.")] = 3,
    controls: Annotated[int, typer.Option(help="How many hidden control items each reviewer gets.")] = 0,
    seed: int = 0,
    instructions: Annotated[str, typer.Option(help="Shown to the reviewers.")] = "",
    data: DataOption = DEFAULT_WORKSPACE,
) -> None:
    """Start a study. Reviewers find it at /review/ on the server."""
    from app.studying import start_study
    from core.studies.design import Design

    study = start_study(
        open_workspace(data), name, run, Design(kind, clips, ratings, human, controls, seed), instructions
    )
    typer.echo(f"Study {study.id} has {study.items} items on {study.clips} clips, and is at /review/?study={study.id}.")


@commands.command("list")
def list_(data: DataOption = DEFAULT_WORKSPACE) -> None:
    """Print each study's progress."""
    from store import studies

    workspace = open_workspace(data)
    for study in studies.every(workspace):
        given, state = studies.ratings_given(workspace, study), "closed" if study.closed else "open"
        typer.echo(f"{study.name}\t{state}\t{given} of {study.wanted} ratings")


@commands.command()
def close(
    name: StudyArgument,
    reopen: Annotated[bool, typer.Option("--reopen", help="Open it again instead.")] = False,
    data: DataOption = DEFAULT_WORKSPACE,
) -> None:
    """End the reviewing."""
    from store import studies

    workspace = open_workspace(data)
    studies.set_closed(workspace, studies.named(workspace, name), not reopen)


@commands.command()
def export(
    name: StudyArgument,
    output: Annotated[Path, typer.Argument(help="The ratings as .csv, or the report as .tex or .json.")],
    names: Annotated[bool, typer.Option("--names", help="Real names in place of pseudonyms.")] = False,
    without: Annotated[list[str] | None, typer.Option(help="A reviewer to leave out; repeatable.")] = None,
    history: Annotated[bool, typer.Option("--history", help="In CSV, also changed and undone answers.")] = False,
    data: DataOption = DEFAULT_WORKSPACE,
) -> None:
    """Write a study's ratings or its report."""
    from app.reporting import export_study
    from store import studies

    workspace = open_workspace(data)
    study = studies.named(workspace, name)
    content = export_study(workspace, study, output.suffix[1:].lower(), names, without or (), history)
    with written_atomically(output) as scratch:
        scratch.write_bytes(content)
