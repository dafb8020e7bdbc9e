"""Kills, a full disk, missing files and no network: a clear message, and a workspace that opens whole."""

import hashlib
import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread

import pytest
from fastapi.testclient import TestClient
from gradio_client import Client, handle_file
from playwright.sync_api import expect
from sqlite_utils import Database

from app.importing import import_data
from app.intake import UPLOAD, Intake
from app.library import Library
from app.routes import bare_app
from app.running import edgevidcap, work
from benchmarks.server import ROOT
from core.errors import UserError
from core.paths import feature_folder, file_digest
from store import captions, collections, references, runs, videos
from store.backup import back_up
from store.migrations import migrations
from store.workspace import DATABASE, Workspace
from tests.app.browsing import expect_open, upload
from tests.clips import SAMPLES, scenes, write_video

MAIN = "from app.cli import main; main()"
DOG, BIKES = SAMPLES / "dog.mp4", SAMPLES / "bikes.mp4"


def command(*arguments, before="", **environment):
    line = [sys.executable, "-c", f"{before}\n{MAIN}", *map(str, arguments)]
    return subprocess.run(line, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True, timeout=300)


def expect_message(result, text):
    assert (result.returncode, text in result.stderr, "Traceback" in result.stderr) == (1, True, False), result.stderr


def expect_whole(folder):
    workspace = Workspace(folder)
    with workspace.reading() as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
    assert all(file_digest(workspace.media.original(one.digest)) == one.digest for one in videos.every(workspace))
    return workspace


def leftovers(folder):
    return [path for path in folder.glob("scratch/**/*") if path.is_file() and path.stat().st_size]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def half_an_upload(server):
    head = '--x\r\nContent-Disposition: form-data; name="files"; filename="a.mp4"\r\n\r\n'
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(
            f"POST {UPLOAD} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9000000\r\n"
            f"Content-Type: multipart/form-data; boundary=x\r\n\r\n{head}".encode()
            + bytes(2_000_000)
        )
        eventually(lambda: leftovers(server.data))
        yield


@contextmanager
def mock_hub(weights, stall):
    """Serves one model of two files. While `stall` is set, it stops halfway through the weights."""
    files, stalled = {"config.json": b"{}", "model.safetensors": weights}, Event()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            listed = [
                {"type": "file", "path": name, "size": len(data), "oid": "0" * 40} for name, data in files.items()
            ]
            model = {"id": "own/model", "sha": "a" * 40, "siblings": [{"rfilename": name} for name in files]}
            about = json.dumps(listed if "/tree/" in self.path else model).encode()
            self.body = files.get(self.path.rsplit("/")[-1], about)
            self.send_response(200)
            self.send_header("Content-Length", str(len(self.body)))
            self.send_header("ETag", hashlib.sha256(self.body).hexdigest())
            self.send_header("X-Repo-Commit", "a" * 40)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            stops = stall.is_set() and self.body is weights
            self.wfile.write(self.body[: len(weights) // 2] if stops else self.body)
            if stops:
                stalled.set()
                eventually(lambda: not stall.is_set())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{hub.server_port}", stalled
        hub.shutdown()


def test_an_upload_that_breaks_off_leaves_nothing(server):
    with half_an_upload(server):
        pass
    eventually(lambda: not leftovers(server.data))


def test_after_a_kill_during_an_upload_the_next_start_clears_it_away(server):
    with half_an_upload(server):
        server.kill()
    assert leftovers(server.data)
    server.start()
    assert not leftovers(server.data)
    expect_whole(server.data)


def test_a_kill_during_a_migration_leaves_the_workspace_as_it_was(tmp_path):
    with Database(tmp_path / DATABASE) as db:
        migrations.apply(db, stop_before="m002_channel_weights")
        db["videos"].insert({"digest": "d", "name": "kept.mp4"})
        schema = db.schema
    dies = "import os, store.migrations as m; m.migrations(name='last')(lambda db: os.kill(os.getpid(), 9))"
    assert command("backup", tmp_path / "copy", "--data", tmp_path, before=dies).returncode == -9
    with Database(tmp_path / DATABASE) as db:
        assert db.schema == schema
    assert [video.name for video in videos.every(Workspace(tmp_path))] == ["kept.mp4"]


def test_a_kill_during_the_first_download_is_made_good_by_the_next_start(tmp_path):
    weights, stall = os.urandom(30_000_000), Event()
    fetch = [sys.executable, "-c", "from core.features.hub import *; print(download('own/model', MODEL_FILES))"]
    with mock_hub(weights, stall) as (url, stalled):
        own = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment = own | {"HF_HOME": str(tmp_path), "HF_ENDPOINT": url, "NO_PROXY": "127.0.0.1"}
        stall.set()
        with subprocess.Popen(fetch, cwd=ROOT, env=environment) as first:
            assert stalled.wait(60)
            first.kill()
        stall.clear()
        folder = subprocess.run(fetch, cwd=ROOT, env=environment, capture_output=True, text=True, check=True).stdout
    assert Path(folder.strip(), "model.safetensors").read_bytes() == weights


NO_NETWORK = """import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("tried the network", file=sys.stderr)
        raise OSError(101, "Network is unreachable")
sys.addaudithook(refuse)"""


def test_no_network_on_the_first_start_is_explained(tmp_path):
    empty = {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": str(tmp_path / "hub"), "EDGEVIDCAP_CACHE": str(tmp_path)}
    result = command("serve", "--data", tmp_path / "workspace", before=NO_NETWORK, **empty)
    expect_message(result, "Check the connection")
    expect_whole(tmp_path / "workspace")


def test_later_starts_need_no_network_even_with_an_emptied_cache(tmp_path, trace):
    result = command("caption", BIKES, before=NO_NETWORK, EDGEVIDCAP_CACHE=str(tmp_path))
    assert (result.stdout, "network" in result.stderr) == (f"{BIKES}\t{trace.caption}\n", False)
    shutil.rmtree(tmp_path)  # 100 MB


def test_a_full_disk_stops_an_import_with_a_message_and_keeps_what_fitted(tmp_path):
    small = write_video(tmp_path / "small.mp4", scenes(3))
    (large := tmp_path / "large.mp4").write_bytes(DOG.read_bytes() + bytes(2_000_000))
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))"
    result = command("import", "mine", small, large, "--data", tmp_path / "workspace", before=full)
    expect_message(result, "The workspace cannot be written to")
    workspace = expect_whole(tmp_path / "workspace")
    assert [video.name for video in videos.every(workspace)] == ["small.mp4"]
    assert (len(list(tmp_path.glob("workspace/media/*"))), leftovers(tmp_path / "workspace")) == (1, [])


def test_a_full_database_refuses_the_video_and_keeps_no_file_of_it(workspace, captioner, monkeypatch):
    def connect_to_full(*arguments, connect=sqlite3.connect):
        connection = connect(*arguments)
        connection.execute("PRAGMA max_page_count = 1")  # that is, no more than it has
        return connection

    with monkeypatch.context() as patch, pytest.raises(UserError, match="disk is full"):
        patch.setattr(sqlite3, "connect", connect_to_full)
        Library(workspace, captioner).add(DOG, "dog.mp4")
    assert videos.every(expect_whole(workspace.database.parent)) == []
    assert not list(workspace.database.parent.glob("media/*"))


def test_an_upload_larger_than_the_free_space_is_refused_before_it_is_read(tmp_path):
    app = bare_app()
    app.add_middleware(Intake, tmp_path)
    refused = TestClient(app).post(UPLOAD, headers={"Content-Length": str(shutil.disk_usage(tmp_path).total)})
    assert (refused.status_code, refused.text) == (507, "The server's disk has no room for this upload.")


def test_a_missing_file_is_named_by_the_player_and_the_rest_still_opens(page, server):
    upload(page, DOG)
    expect_open(page, "dog.mp4")
    (server.data / "media" / file_digest(DOG) / "original").unlink()
    page.reload()
    expect(page.locator(".player .notice")).to_contain_text("missing from the workspace")
    expect(page.locator("#stored .words")).to_contain_text("dog")
    upload(page, DOG)
    expect_open(page, "dog.mp4")


def test_a_run_passes_over_a_missing_file_and_takes_it_up_once_it_is_back(workspace, captioner):
    def run():
        begun = runs.begin(workspace, collections.named(workspace, "mine"), edgevidcap(captioner).system)
        list(work(workspace, begun, edgevidcap(captioner)))
        return runs.get(workspace, begun.id).captioned, [error for _, error in runs.failures(workspace, begun.id)]

    import_data(workspace, "mine", files := [("dog.mp4", DOG), ("bikes.mp4", BIKES)])
    workspace.media.original(file_digest(DOG)).unlink()
    captioned, [error] = run()
    assert captioned == 1 and "missing from the workspace" in error
    import_data(workspace, "mine", files)
    assert run() == (2, [])


def test_a_backup_is_whole_while_the_server_and_the_command_line_both_write(server, tmp_path):
    client = Client(server.url, analytics_enabled=False, verbose=False)
    video_id = client.predict(handle_file(BIKES), api_name="/caption")["video_id"]
    clips = [write_video(tmp_path / f"{length}.mp4", scenes(length)) for length in range(1, 9)]
    with ThreadPoolExecutor() as pool:
        importing = pool.submit(command, "import", "mine", *clips, "--data", server.data)
        copying = pool.submit(command, "backup", tmp_path / "backup", "--data", server.data)
        written = []
        while not (importing.done() and copying.done()):
            written.append(f"sentence {len(written)}")
            client.predict(video_id, written[-1:], api_name="/add_references")
    assert (importing.result().returncode, copying.result().returncode) == (0, 0)
    assert client.predict(collection="mine", api_name="/list_videos")["total"] == len(clips)
    copied = list(references.of_video(expect_whole(tmp_path / "backup"), video_id).values())
    assert copied and copied == written[: len(copied)]
    expect_message(command("backup", tmp_path / "backup", "--data", server.data), "exists")


def test_a_video_deleted_during_a_backup_is_not_left_in_it_without_its_file(workspace, tmp_path):
    import_data(workspace, "mine", [("dog.mp4", DOG), ("bikes.mp4", BIKES)])
    assert back_up(workspace, tmp_path / "copy", lambda listed: videos.delete(workspace, listed[0]) or listed) == []
    assert len(videos.every(expect_whole(tmp_path / "copy"))) == 1


def test_deleting_a_video_leaves_no_trace_of_it_on_disk(workspace, captioner, tmp_path, monkeypatch):
    monkeypatch.setenv("EDGEVIDCAP_CACHE", str(tmp_path / "cache"))
    library, clip = Library(workspace, captioner), write_video(tmp_path / "private.avi", scenes(9), codec="mpeg4")
    caption = library.add(clip, clip.name)
    video, keyframe = videos.get(workspace, caption.video_id), captions.trace(workspace, caption).keyframes[0]
    copies = [library.playable(video.digest), library.thumbnail(video), workspace.media.original(video.digest)]
    for copy in (workspace.media.scratch.uploads / "hash" / clip.name, feature_folder() / "1" / f"{video.digest}.npz"):
        copy.parent.mkdir(parents=True)
        copies.append(shutil.copy(clip, copy))
    with workspace.reading():  # an open connection keeps the log
        library.delete(video)
        stored = b"".join(path.read_bytes() for path in workspace.database.parent.glob(f"{DATABASE}*"))
    assert not any(map(os.path.exists, copies))
    assert b"private.avi" not in stored and keyframe.thumbnail[1000:1050].encode() not in stored


def test_an_import_past_a_limit_is_refused_before_it_starts(workspace, set_limit, tmp_path):
    set_limit("IMPORTED_VIDEOS", "1")
    with pytest.raises(UserError, match="limit of 1 videos"):
        import_data(workspace, "mine", [("dog.mp4", DOG), ("bikes.mp4", BIKES)])
    set_limit("CAPTIONS_MEGABYTES", "0.001")
    (tmp_path / "many.tsv").write_text("dog\ta dog\n" * 1000)
    with pytest.raises(UserError, match=r"limit of 0\.001 megabytes"):
        import_data(workspace, "mine", [("dog.mp4", DOG)], tmp_path / "many.tsv")
    assert videos.every(workspace) == []
