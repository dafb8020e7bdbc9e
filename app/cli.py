"""The command line. Each command imports what it needs, so that `--help` and `score` do not wait for torch."""

import gc
import json
import logging
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer
from tqdm import tqdm

from app import cli_accounts, cli_collections, cli_studies
from app.cli_options import DEFAULT_WORKSPACE, CheckpointOption, DataOption, JsonOption, open_workspace, progress_bar
from core.errors import UserError, VideoError
from core.paths import SHIPPED_CHECKPOINT

OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at Python's 700, collecting takes a quarter of a start or a large comparison

cli = typer.Typer(
    help="Caption videos on a CPU, see why each word was said, and rate the result.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

cli.add_typer(cli_collections.commands)
cli.add_typer(cli_studies.commands, name="study")
cli.add_typer(cli_accounts.commands, name="account")


@cli.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, show_default="7860 or the next free one")] = None,
    data: DataOption = DEFAULT_WORKSPACE,
    checkpoint: CheckpointOption = SHIPPED_CHECKPOINT,
) -> None:
    """Serve the app."""
    from app import server

    server.serve(host, port, data, checkpoint)


@cli.command()
def caption(
    videos: Annotated[list[str], typer.Argument(help="Video files.")],
    as_json: JsonOption = False,
    checkpoint: CheckpointOption = SHIPPED_CHECKPOINT,
) -> None:
    """Print a line for each video, and store nothing."""
    from core.captioner import Captioner

    captioner = Captioner(checkpoint)
    failed = False
    for video in videos:
        try:
            with progress_bar(video) as watch:
                trace = captioner.caption(Path(video), watch=watch)
        except VideoError as error:
            failed = True
            typer.echo(
                json.dumps({"video": video, "error": str(error)}) if as_json else f"{video}: {error}", err=not as_json
            )
            continue
        if as_json:
            typer.echo(json.dumps({"video": video, **trace.report()}))
        else:
            typer.echo(f"{video}\t{trace.caption}")
            for remark in trace.warnings + ("Low confidence.",) * trace.low_confidence:
                typer.echo(f"{video}: {remark}", err=True)
            if trace.segments:
                typer.echo(
                    f"{video}: For its timeline, add --json, or use `edgevidcap explain VIDEO out.vtt`.", err=True
                )
    raise typer.Exit(int(failed))


@cli.command()
def explain(
    video: Annotated[str, typer.Argument(help="A video file; with --stored, the number after caption= in a link.")],
    outputs: Annotated[list[Path], typer.Argument(help="Files to write: .pdf, .svg, .png, .json, .vtt or .srt.")],
    stored: Annotated[bool, typer.Option("--stored", help="Explain a caption of the workspace.")] = False,
    sentence: Annotated[str, typer.Option(help="Trace this sentence instead of the model's own.")] = "",
    faithfulness: Annotated[
        bool, typer.Option("--faithfulness", help="Also measure each word without each keyframe.")
    ] = False,
    data: DataOption = DEFAULT_WORKSPACE,
    checkpoint: CheckpointOption = SHIPPED_CHECKPOINT,
) -> None:
    """Write a caption's evidence as a figure or as JSON, or its timeline as subtitles."""
    from app.explain import explain_to_files

    typer.echo(explain_to_files(video, outputs, data if stored else None, checkpoint, sentence, faithfulness))


@cli.command()
def score(
    predictions: Annotated[Path, typer.Argument(help="A captions file with one caption a video.")],
    references: Annotated[Path, typer.Argument(help="A captions file with each video's references.")],
    as_json: JsonOption = False,
    meteor: Annotated[bool, typer.Option(help="Add METEOR if pycocoevalcap and Java are installed.")] = True,
) -> None:
    """Score predicted captions against references."""
    from core.evaluation.files import score_files
    from core.evaluation.metrics import LABELS

    clips, scores = score_files(predictions, references, meteor)
    if as_json:
        typer.echo(json.dumps({"clips": clips, **{name: round(value, 4) for name, value in scores.items()}}))
    else:
        typer.echo(
            "\n".join([f"{'Clips':8} {clips:6}", *(f"{LABELS[name]:8} {value:6.1f}" for name, value in scores.items())])
        )


@cli.command()
def train(
    videos: Annotated[Path, typer.Argument(help="A folder of videos.")],
    captions: Annotated[
        Path, typer.Argument(help="Their captions. Those of videos not in the folder are used as text.")
    ],
    output: Annotated[Path, typer.Option(help="Where the best checkpoint goes.")] = Path("checkpoint.safetensors"),
    val_videos: Annotated[
        Path | None, typer.Option(help="A folder to validate on.", show_default="a tenth is held out")
    ] = None,
    val_captions: Annotated[Path | None, typer.Option(help="Its captions.", show_default="CAPTIONS")] = None,
    text: Annotated[
        list[Path] | None, typer.Option(help="Another corpus of captions without footage; repeatable.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, show_default="by the amount of data")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    preset: Annotated[Literal["default", "paper"], typer.Option(help="Our settings, or the paper's.")] = "default",
    backbone: Annotated[
        str | None, typer.Option(help="A ResNet's name on the model hub.", show_default="the preset's")
    ] = None,
    vggish: Annotated[
        str | None, typer.Option(help="The URL or file of VGGish's weights, to train a model that listens.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an existing checkpoint.")] = False,
) -> None:
    """Train a captioner. Repeat the command to resume an interrupted run."""
    from core.checkpoint import load_checkpoint
    from core.device import best_device
    from core.training.corpus import load_corpus
    from core.training.options import PRESETS, Sources
    from core.training.trainer import Trainer, progress_path
    from core.training.validation import validate

    if val_captions and not val_videos:
        raise UserError("--val-captions needs --val-videos.")
    if output.is_dir():
        raise UserError(f"{output} is a folder; --output names the checkpoint file.")
    if output.exists() and not overwrite and not progress_path(output).exists():
        raise UserError(f"{output} exists. Choose another --output, or pass --overwrite.")
    validation = (val_videos, val_captions or captions) if val_videos else None
    if vggish and Path(vggish).is_file():
        vggish = str(Path(vggish).resolve())  # the checkpoint will be used from other folders
    options = PRESETS[preset]
    features = replace(options.features, backbone=backbone or options.features.backbone, vggish=vggish)
    options = replace(options, steps=steps, seed=seed, features=features)
    corpus = load_corpus(Sources(videos, captions, validation, tuple(text or ())), options, best_device())
    cider = Trainer(corpus, options, best_device()).run(output)
    typer.echo(f"Wrote {output}, with validation CIDEr {cider:.1f}.")
    if corpus.test:
        cider = validate(load_checkpoint(output, best_device()), corpus.test).cider
        typer.echo(f"On the {len(corpus.test)} test clips its CIDEr is {cider:.1f}.")


@cli.command()
def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder. It becomes a workspace of its own.")],
    data: DataOption = DEFAULT_WORKSPACE,
) -> None:
    """Copy the workspace as it is at this moment, even while the server runs."""
    from store.backup import back_up

    for name in back_up(open_workspace(data), folder, lambda videos: tqdm(videos, "Copying", unit="video", delay=1)):
        typer.echo(f"{name}: its file is missing from the workspace, so only its records were copied.", err=True)
    typer.echo(f"Backed up to {folder}. To use the backup, pass it as --data.")


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    logging.basicConfig(format="%(message)s")
    for package in ("app", "core"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        cli(arguments, prog_name="edgevidcap")
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
