import json
import subprocess
import sys
import zipfile
from pathlib import Path
from shutil import copytree, ignore_patterns

import pytest
import typer.main
from typer.testing import CliRunner

from app.cli import cli, main
from store import captions
from tests.clips import SAMPLES

ROOT = Path(__file__).parents[2]


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


def test_caption_prints_a_line_a_video_and_goes_on_after_a_bad_one(tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    videos = [tmp_path / "notes.mp4", SAMPLES / "dog.mp4", tmp_path / "absent.mp4"]
    result = run("caption", *videos, "--json")
    bad, good, absent = lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.exit_code == 1
    assert [line["video"] for line in lines] == list(map(str, videos))
    assert "not a video" in bad["error"]
    assert "No such file" in absent["error"]
    assert good["caption"] == " ".join(word["word"] for word in good["words"])
    assert good["segments"] == [{"start": 0, "end": good["duration"], "caption": good["caption"]}]
    assert len(good["curve"]["times"]) == len(good["curve"]["differences"]) > 30
    assert set(good["keyframes"]) <= set(good["curve"]["times"])
    assert (good["warnings"], good["cuts"]) == ([], [])
    assert all(0 <= weight <= 1 for weight in good["channel_weights"])

    (tmp_path / "predictions.jsonl").write_text(result.stdout)
    (tmp_path / "references.tsv").write_text(f"dog\t{good['caption']}\nnotes\ta shopping list\n")
    scores = json.loads(
        run("score", tmp_path / "predictions.jsonl", tmp_path / "references.tsv", "--json", "--no-meteor").stdout
    )
    assert (scores["clips"], scores["rouge_l"], scores["cider"]) == (2, 50, 500)  # the unreadable clip counts, as 0


def test_score_gives_one_clip_a_cider(tmp_path):
    (tmp_path / "p.json").write_text('[{"image_id": 7, "caption": "A dog runs on grass."}]')
    (tmp_path / "r.csv").write_text("video,caption\nvideo7,a dog runs on grass\n")
    lines = run("score", tmp_path / "p.json", tmp_path / "r.csv", "--no-meteor").stdout.splitlines()
    assert lines[-1].split() == ["CIDEr", "1000.0"]


def test_swapped_files_are_an_error_with_no_traceback(tmp_path):
    (tmp_path / "references.tsv").write_text("v1\ta dog\nv1\ta cat\n")
    with pytest.raises(SystemExit, match=r"Error: .* Give the predictions first"):
        main(["score", str(tmp_path / "references.tsv"), str(tmp_path / "references.tsv")])


def test_every_command_and_option_is_documented():
    manual = (ROOT / "docs" / "command-line.md").read_text()
    for name, command in typer.main.get_command(cli).commands.items():
        section, parts = manual.split(f"\n## {name}\n")[1].split("\n## ")[0], getattr(command, "commands", {})
        assert all(f"{name} {part}" in section for part in parts)
        for parameter in (parameter for part in parts.values() or [command] for parameter in part.params):
            assert not parameter.opts[0].startswith("--") or (parameter.secondary_opts or parameter.opts)[0] in section


def test_nothing_is_set_to_send_telemetry():
    check = """
import app.cli, core.captioner, gradio.analytics, huggingface_hub.constants, openvino.tools.ovc.telemetry_utils as ovc
assert not gradio.analytics.analytics_enabled()
assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY
print(ovc.tm.__name__)"""
    assert (
        subprocess.check_output([sys.executable, "-c", check], cwd=ROOT, text=True).strip().endswith("telemetry_stub")
    )


def test_the_wheel_holds_every_source_file_and_asset(tmp_path):
    source = copytree(ROOT, tmp_path / "source", ignore=ignore_patterns(".*", "__pycache__", "build", "*.egg-info"))
    needed = {
        p.relative_to(source).as_posix()
        for top in ("app", "assets", "core", "store")
        for p in (source / top).rglob("*.*")
    }
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert needed <= set(wheel.namelist())


def test_explain_writes_figures_and_the_trace_of_a_file(tmp_path):
    outputs = [tmp_path / name for name in ("figure.PDF", "figure.svg", "trace.json")]
    result = run("explain", SAMPLES / "dog.mp4", *outputs, "--sentence", "A cat sleeps.", "--faithfulness")
    assert result.stdout == "a cat sleeps\n"
    assert outputs[0].read_bytes().startswith(b"%PDF") and "without it" in outputs[1].read_text("utf-8")
    written = json.loads(outputs[2].read_text())
    assert all(len(word["without"]) == len(written["keyframes"]) for word in written["words"])


def test_explain_exports_a_stored_caption_and_refuses_what_it_cannot_do(workspace, trace, tmp_path):
    caption = captions.add(workspace, "content", "clip.mp4", "model", "model.safetensors", trace)
    stored = ["--stored", "--data", workspace.database.parent]
    assert run("explain", caption.id, tmp_path / "trace.json", *stored).exit_code == 0
    assert json.loads((tmp_path / "trace.json").read_text()) == json.loads(
        json.dumps({"video": "clip.mp4", **trace.report()})
    )
    assert "no such video" in str(run("explain", 99, tmp_path / "a.png", *stored).exception)
    assert "must end in" in str(run("explain", caption.id, tmp_path / "clip.mp4", *stored).exception)
