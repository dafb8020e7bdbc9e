"""Import, run and export, through the command line."""

import csv
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from app import running
from app.cli import cli
from app.exporting import export_data
from app.library import Library
from core.datasets.captions import read_captions
from core.rubric import Rating
from core.training.corpus import pair
from store import captions, collections, ratings, references, runs, tags, videos
from tests.clips import SAMPLES, texture, write_video

REFERENCES = {
    "video1": ["a pattern", "a pattern", '=1+1, a "quoted" café'],
    "2": ["some colours"],
    "-dash": ["a stain"],
}


@pytest.fixture
def run(workspace):
    def invoke(*arguments):
        result = CliRunner().invoke(cli, [*map(str, arguments), "--data", str(workspace.database.parent)])
        return result.output if result.exit_code == 0 else f"Failed: {result.exception}"

    return invoke


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "clips").mkdir()
    for seed, name in enumerate(["video1", "video2", "-dash"]):
        write_video(folder / f"{name}.mp4", [texture(seed)] * 3)
    (tmp_path / "references.json").write_text(json.dumps(REFERENCES))
    return folder


@pytest.fixture
def imported(run, folder, workspace):
    run("import", "Set", folder, "--references", folder.with_name("references.json"))
    return {video.name: video for video in collections.members(workspace, 1)}


def dump(workspace):
    with workspace.reading() as db:
        return list(db.conn.iterdump()), sorted(workspace.database.parent.glob("media/*/*"))


def test_an_import_reports_what_is_amiss_and_a_second_changes_nothing(run, folder, workspace, tmp_path):
    (folder / "notes.mp4").write_text("not a video")
    shutil.copy(folder / "video1.mp4", folder / "zcopy.mp4")
    (tmp_path / "lstm.csv").write_text("id,caption\n1,a thing\n9,a stray\n")
    command = [
        "import",
        "Set",
        folder,
        "--references",
        tmp_path / "references.json",
        "--predictions",
        tmp_path / "lstm.csv",
    ]
    report = run(*command)
    for line in (
        "Videos: 3 added",
        "References: 5 added",
        "1 are run #1 lstm on Set",
        "Unreadable (1): notes.mp4",
        "zcopy.mp4 (the same as video1.mp4)",
        "Predictions of no video in the collection (1): 9",
        "Videos without predictions in the file (2): -dash.mp4, video2.mp4",
    ):
        assert line in report
    before = dump(workspace)
    assert "References: 0 added, 5 already there" in run(*command)
    assert dump(workspace) == before
    assert len(before[1]) == 2 * 3  # each video and its thumbnail


def test_a_bad_captions_file_or_path_stops_the_import_before_any_video(run, folder, workspace, tmp_path):
    (tmp_path / "bad.json").write_text("{")
    assert "not valid JSON" in run("import", "Set", folder, "--references", tmp_path / "bad.json")
    assert "no file or folder" in run("import", "Set", folder, tmp_path / "mistyped")
    assert collections.every(workspace) == []
    assert "no collection 'Other'" in run("run", "Other")


def test_another_video_cannot_take_a_name(run, imported, workspace, tmp_path):
    assert "another video has the name" in run("import", "set", write_video(tmp_path / "video1.mp4", [texture(9)]))
    assert collections.members(workspace, 1) == list(imported.values())


@pytest.mark.parametrize("suffix", ["json", "csv", "jsonl"])
def test_exported_references_are_read_back_whole_by_train(run, imported, folder, tmp_path, suffix):
    output = tmp_path / f"out.{suffix}"
    run("export", "Set", "references", output)
    assert {clip.video.stem: clip.captions for clip in pair(folder, output)} == dict(
        zip(["video1", "video2", "-dash"], REFERENCES.values(), strict=True)
    )
    if suffix == "csv":
        assert not any(
            cell[0] in "=-" for row in csv.reader(output.read_text("utf-8-sig").splitlines()) for cell in row
        )


def test_a_run_passes_over_a_bad_file_is_not_redone_and_says_what_it_lost(
    run, imported, workspace, captioner, tmp_path
):
    workspace.media.original(imported["video2.mp4"].digest).write_text("damaged")
    assert "2 captioned, 1 failed" in run("run", "Set")
    before = dump(workspace)
    assert "Run #1" in run("run", "Set") and dump(workspace) == before
    assert json.loads(runs.get(workspace, 1).system.settings)["search"]["beams"] == captioner.checkpoint.search.beams
    run("export", "Set", "captions", tmp_path / "said.json")
    assert [len(texts) for texts in read_captions(tmp_path / "said.json").values()] == [1, 1, 0]

    video = imported["video1.mp4"]
    caption = captions.find(workspace, video.digest, captioner.checkpoint_digest)
    tags.put(workspace, caption.id, "Invented", True)
    for precision in (2, 4):
        ratings.save(workspace, caption.id, Rating("Reviewer A", precision, 3, True, "@note"))
    [rating] = map(json.loads, export_data(workspace, 1, "ratings", "jsonl", None).splitlines())
    assert (rating["video_id"], rating["precision"], rating["comment"]) == ("video1.mp4", 4, "@note")

    Library(workspace, captioner).delete(video)
    assert "1 captioned, 1 failed, 1 lost to deletion" in run("run", "Set")
    assert not workspace.media.original(video.digest).parent.exists()
    assert not references.of_video(workspace, video.id) and not tags.in_use(workspace)
    assert not any("Reviewer A" in line for line in dump(workspace)[0])

    run("import", "Set", SAMPLES / "dog.mp4")
    assert "Run #2" in run("run", "Set")
    assert "Choose one of" in run("export", "Set", "captions", tmp_path / "said.csv")


def test_a_killed_run_resumes_with_no_duplicates(run, workspace, captioner, tmp_path):
    run("import", "Many", *(write_video(tmp_path / f"{seed}.mp4", [texture(seed)] * 50) for seed in range(10)))
    command = [
        sys.executable,
        "-c",
        "from app.cli import main; main()",
        "run",
        "Many",
        "--data",
        workspace.database.parent,
    ]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2]) as process:
        while process.poll() is None and not any(one.captioned for one in runs.every(workspace)):
            time.sleep(0.02)
        process.kill()
    assert 0 < runs.get(workspace, 1).waiting < 10
    assert "#1 edgevidcap.safetensors on Many: 10 captioned." in run("run", "Many")
    assert len(captions.newest(workspace, "", 99)) == 10


def test_a_run_waits_for_an_upload_and_can_be_cancelled_and_taken_up_again(imported, workspace, captioner):
    library = Library(workspace, captioner)
    runner = running.Runner(workspace, captioner, library.uploads)

    def wait_until_idle():
        while runner.is_working_on(runs.get(workspace, 1)):
            time.sleep(0.02)

    with library.uploads.in_progress():
        begun = runner.start(1, captioner.checkpoint_digest)
        time.sleep(0.5)
        assert runs.get(workspace, begun.id).waiting == 3
        runs.cancel(workspace, begun.id)
    runner.resume_interrupted()
    time.sleep(1)
    assert runs.get(workspace, begun.id).waiting == 3
    runs.begin(workspace, 1, begun.system)  # as a killed server leaves it
    runner.resume_interrupted()
    wait_until_idle()
    assert runs.get(workspace, begun.id).captioned == 3


def test_smolvlm_runs_as_a_second_system(run, workspace):
    run("import", "Dog", SAMPLES / "dog.mp4")
    assert "SmolVLM2-256M on Dog: 1 captioned" in run("run", "Dog", "--system", "smolvlm2")
    [caption] = captions.newest(workspace, "", 9)
    assert {"dog", "puppy"} & set(caption.text.split())
    assert captions.trace(workspace, caption) is None and videos.get(workspace, caption.video_id).name == "dog.mp4"
