import json

import numpy as np
import pysubs2
import pytest
from gradio_client import Client, handle_file
from playwright.sync_api import expect
from typer.testing import CliRunner

from app.cli import cli
from tests.app.browsing import expect_open, expect_view, go_to, upload
from tests.clips import sample_frames, write_video

CUES = "video => [...video.textTracks[0].cues].map(cue => [cue.startTime, cue.endTime, cue.text])"


@pytest.fixture(scope="module")
def slow_video(tmp_path_factory):
    """Three minutes of cuts, which take several seconds to caption."""
    clips = [sample_frames(name, 8, 12) for name in ("dog", "bikes")]
    frames = (np.roll(frame, turn, 1) for turn in range(50) for frame in clips[turn % 2])
    return write_video(tmp_path_factory.mktemp("slow") / "slow.mp4", frames, rate=2)


def described(trace):
    return [(number, segment) for number, segment in enumerate(trace.segments, 1) if segment.caption]


def test_a_long_video_has_a_timeline_with_subtitles_and_each_segments_evidence(page, visit, long_video, long_trace):
    upload(page, long_video)
    expect_open(page, "long.mp4")
    expect(page.locator("#timeline li")).to_have_count(1 + len(long_trace.segments))
    page.wait_for_function("document.querySelector('#inspector track').readyState === 2")
    cues = [[segment.start, segment.end, segment.caption] for _, segment in described(long_trace)]
    assert page.locator("#inspector video").evaluate(CUES) == cues

    number, segment = described(long_trace)[-1]
    page.locator(f'#timeline [data-segment="{number}"]').click()
    expect_view(page.locator("#segment"), segment.trace)
    expect(page.locator("#stored")).to_be_hidden()
    assert page.locator("#inspector video").evaluate("video => video.currentTime") == pytest.approx(segment.start, 0.01)
    first_channel = page.locator('#channels circle[data-channel="0"]')
    expect(first_channel).to_have_attribute("data-weight", str(segment.trace.channel_weights[0]))
    expect(page.locator("#judging")).to_be_hidden()
    page.locator("#segment .words button").nth(1).click()
    linked = visit("/?" + page.url.split("?")[1]).locator("#segment")
    expect_view(linked, segment.trace)
    expect(linked.locator(".words .active")).to_have_text(segment.trace.words[1].word)

    page.get_by_label("Search the timeline").fill("DOG")
    with_dog = [segment.caption for segment in long_trace.segments if "dog" in segment.caption]
    expect(page.locator("#timeline li:visible")).to_contain_text(["Whole video", *with_dog])
    expect(page.locator("#timeline li:visible")).to_have_count(1 + len(with_dog))
    page.get_by_role("button", name="Whole video").click()
    expect_view(page.locator("#stored"), long_trace)


def test_search_finds_a_word_that_only_a_segment_has_and_opens_there(page, server, long_video, long_trace):
    made = Client(server.url, analytics_enabled=False, verbose=False).predict(
        handle_file(long_video), api_name="/caption"
    )
    assert made["segments"] == json.loads(json.dumps(long_trace.report()["segments"]))
    word, segment = next(
        (word, segment)
        for _, segment in described(long_trace)
        for word in segment.caption.split()
        if len(word) > 2 and word not in long_trace.caption
    )
    page.get_by_placeholder("Search names and captions").fill(word)
    page.locator("#history").get_by_text(segment.caption).click()
    expect_view(page.locator("#segment"), segment.trace)
    go_to(page, "Explore")
    page.locator("#filters [name=text]").fill(word)
    expect(page.locator("#gallery .clip")).to_contain_text([f": {segment.caption}"])


def test_segments_fill_in_survive_a_reload_and_cancelling_keeps_nothing(page, server, slow_video):
    before = set(server.data.glob("media/*"))
    upload(page, slow_video)
    expect(page.locator("#working li").first).to_be_visible()
    page.reload()
    expect(page.locator("#working h2")).to_have_text("slow.mp4")
    assert 0 < page.locator("#working progress").evaluate("bar => bar.value") < 1
    page.locator("#working").get_by_role("button", name="Cancel").click()
    expect(page.locator("#problem")).to_have_text("slow.mp4 was not added. It was cancelled.")
    expect(page.locator("#working")).to_be_hidden()
    assert set(server.data.glob("media/*")) == before


def test_a_kill_while_captioning_is_reported_and_the_upload_is_cleared_away(page, server, slow_video):
    upload(page, slow_video)
    expect(page.locator("#working li").first).to_be_visible()
    server.kill()
    server.start()
    expect(page.locator("#problem")).to_contain_text("The server stopped while it was captioning")
    assert not [path for path in server.data.glob("scratch/**/*") if path.is_file() and path.stat().st_size]


def test_a_finished_video_does_not_replace_the_one_being_read(page, slow_video):
    upload(page, slow_video)
    expect(page.locator("#working li").first).to_be_visible()
    page.get_by_role("button", name="Bikes", exact=True).click()
    expect(page.locator("#history")).to_contain_text("slow.mp4", timeout=120_000)
    expect_open(page, "bikes.mp4")


def test_the_command_line_writes_subtitles(tmp_path, long_video, long_trace):
    outputs = [tmp_path / "long.vtt", tmp_path / "long.SRT"]
    assert CliRunner().invoke(cli, ["explain", str(long_video), *map(str, outputs)]).exit_code == 0
    expected = [(round(1000 * one.start), round(1000 * one.end), one.caption) for _, one in described(long_trace)]
    for output in outputs:
        assert [(cue.start, cue.end, cue.text) for cue in pysubs2.load(output)] == expected


def test_a_doubtful_caption_is_marked_and_a_clear_one_is_not(page, tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (5, 12, 20, 3), np.uint8).repeat(8, 1).repeat(8, 2)
    upload(page, write_video(tmp_path / "noise.mp4", noise))
    expect(page.locator("#stored .unsure")).to_have_text("Low confidence")
    expect(page.locator("#history li").first).to_contain_text("Low confidence")
    page.get_by_role("button", name="Dog", exact=True).click()
    expect_open(page, "dog.mp4")
    expect(page.locator("#stored .unsure")).to_have_count(0)
    go_to(page, "Explore")
    expect(page.locator(".clip", has_text="noise.mp4")).to_contain_text("Low confidence")
    expect(page.locator(".clip", has_text="dog.mp4")).not_to_contain_text("Low confidence")
