import base64
import json

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from app.cli import cli
from tests.app.browsing import expect_open, upload
from tests.awkward import REFUSALS, TIMES

SMALL = (64, 36)
SHOWN = """async ([time, width, height]) => {
  const video = document.querySelector("#inspector video");
  const shown = new Promise((resolve) => video.addEventListener("seeked", resolve, { once: true }));
  video.currentTime = time + 0.001;
  await shown;
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(video, 0, 0, width, height);
  return [video.videoWidth / video.videoHeight, canvas.toDataURL()];
}"""


def small(picture):
    return cv2.resize(picture, SMALL, interpolation=cv2.INTER_AREA).astype(int)


def from_data_url(url):
    return small(cv2.imdecode(np.frombuffer(base64.b64decode(url.split(",")[1]), np.uint8), cv2.IMREAD_COLOR_RGB))


def test_every_kind_of_file_through_the_command_line(awkward):
    names = [*awkward.shown, *REFUSALS]
    result = CliRunner().invoke(cli, ["caption", "--json", *(str(awkward.folder / name) for name in names)])
    reports = dict(zip(names, map(json.loads, result.stdout.splitlines()), strict=True))
    assert result.exit_code == 1
    for name, cause in REFUSALS.items():
        assert cause in reports[name]["error"]
    for name, shown in awkward.shown.items():
        report, times = reports[name], TIMES[shown] - TIMES[shown[0]]
        assert (bool(report["caption"]), report["warnings"]) == (True, []), name
        assert report["curve"]["times"] == pytest.approx(times, abs=0.002), name
        assert report["duration"] == pytest.approx(times[-1] + 0.1, abs=0.11), name


def test_the_player_shows_what_the_model_saw_at_the_keyframes_time(page, awkward):
    originals = np.stack(list(map(small, awkward.frames)))
    for name, shown in awkward.shown.items():
        if name == "base.mp4":  # the non-ASCII name has its content
            continue
        upload(page, awkward.folder / name)
        expect_open(page, name[:2] if "#" in name else name)
        keyframe = page.locator("#stored .filmstrip button").last
        time = float(keyframe.get_attribute("data-time"))
        aspect, played = page.evaluate(SHOWN, [time, 320, 180])
        assert aspect == pytest.approx(16 / 9, abs=0.02), name
        for picture in (played, keyframe.locator("img").get_attribute("src")):
            errors = np.abs(originals - from_data_url(picture)).mean((1, 2, 3))
            assert (errors.argmin(), errors.min() < 8) == (shown[0] + round(25 * time), True), name


def test_a_refused_upload_names_the_cause_and_leaves_nothing(page, server, awkward):
    def files():
        return {path for path in server.data.glob("[ms]*/**/*") if path.is_file() and path.stat().st_size}

    before, listed = files(), page.locator("#history").inner_text()
    for name, cause in REFUSALS.items():
        upload(page, awkward.folder / name)
        expect(page.locator("#problem")).to_contain_text(f"{name} was not added")
        expect(page.locator("#problem")).to_contain_text(cause)
    assert (files(), page.locator("#history").inner_text()) == (before, listed)
