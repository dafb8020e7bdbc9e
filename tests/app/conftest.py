import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
START_SECONDS = 180
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
]

expect.set_options(timeout=30_000)


class Server:
    """`python app.py` on a workspace of its own, with no ffmpeg or Java on its PATH."""

    def __init__(self, folder):
        self.data, self._log = folder / "workspace", folder / "server.log"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self, **environment):
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [sys.executable, "app.py", "--port", str(self.port), "--data", self.data],
                cwd=ROOT,
                env={**os.environ, "PATH": "", **environment},
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + START_SECONDS
        while self.url not in self._log.read_text():
            assert self._process.poll() is None and time.monotonic() < deadline, self._log.read_text()
            time.sleep(0.2)

    def kill(self):
        self._process.kill()
        self._process.wait()
        assert "Traceback" not in self._log.read_text(), self._log.read_text()


@pytest.fixture(scope="module")
def server(tmp_path_factory, captioner):  # the captioner has fetched and converted the backbone
    running = Server(tmp_path_factory.mktemp("server"))
    running.start()
    yield running
    running.kill()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def visit(browser, server):
    """Opens a path in a window of its own. A test fails if a page throws or contacts another host."""
    contexts, faults = [], []

    def open_window(path=""):
        contexts.append(browser.new_context(viewport={"width": 1440, "height": 900}))
        page, own = contexts[-1].new_page(), (server.url, "data:", "blob:")
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(server.url + path)
        return page

    yield open_window
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit):
    page = visit()
    expect(page.locator("#history li").first).to_be_visible()
    return page
