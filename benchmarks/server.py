"""`python app.py` on a workspace of its own, and a browser for it. The tests use these too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).parents[1]
START_SECONDS = 180
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
]


class Server:
    """With no ffmpeg or Java on its PATH."""

    def __init__(self, folder: Path) -> None:
        self.data, self._log = folder / "workspace", folder / "server.log"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        line = [sys.executable, "app.py", "--port", str(self.port), "--data", str(self.data)]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(line, cwd=ROOT, env=os.environ | {"PATH": ""}, stdout=log, stderr=log)
        deadline = time.monotonic() + START_SECONDS
        while self.url not in self._log.read_text():
            assert self._process.poll() is None and time.monotonic() < deadline, self._log.read_text()
            time.sleep(0.02)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        assert "Traceback" not in self._log.read_text(), self._log.read_text()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)
