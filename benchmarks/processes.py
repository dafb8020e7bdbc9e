"""Times a command as a user would run it, from the start of its process."""

import os
import subprocess
import sys
from dataclasses import dataclass
from time import perf_counter

EDGEVIDCAP = (sys.executable, "-c", "from app.cli import main; main()")
FFMPEG = ("ffmpeg", "-nostdin", "-v", "error")


@dataclass(frozen=True)
class Finished:
    lines: list[str]
    first_line_seconds: float
    seconds: float
    peak_megabytes: float


def run(*command: object) -> Finished:
    start = perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        lines, first_line_seconds = [process.stdout.readline()], perf_counter() - start
        lines += process.stdout
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return Finished(lines, first_line_seconds, perf_counter() - start, usage.ru_maxrss / 1024)
