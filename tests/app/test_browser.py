import shutil

import pytest
from playwright.sync_api import expect

from tests.clips import SAMPLES, scenes, write_video

HOSTILE = "<img src=x onerror=window.hit=1> {{window.hit=1}} ${window.hit=1}"


def upload(page, video):
    page.locator("#upload input[type=file]").set_input_files(video)


def expect_open(page, name):
    expect(page.locator(".facts")).to_contain_text(name)
    page.wait_for_function("document.querySelector('#inspector video').videoWidth > 0")


def add_reference(page, text):
    page.get_by_placeholder("One sentence a line").fill(text)
    page.get_by_role("button", name="Add reference").click()
    expect(page.locator("#references .entries")).to_contain_text(text)


def rate(page, name, comment):
    page.get_by_label("4 · One small detail is wrong").check()
    page.get_by_label("2 · It touches on only a little").check()
    page.get_by_label("It is not fluent English").check()
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Comment").fill(comment)
    page.get_by_role("button", name="Save rating").click()


def expect_evidence(page, trace):
    """The three visualisations hold the trace's own numbers."""
    expect(page.locator("#caption button")).to_have_text([word.word for word in trace.words])
    shares = [f"{share:.0%}" for word in trace.words for share in (*word.attention, word.sentinel)]
    expect(page.locator("#attention .share")).to_have_text(shares)
    expect(page.locator("#curve .point")).to_have_count(len(trace.keyframes))
    expect(page.locator("#channels .point")).to_have_count(len(trace.channel_weights))
    curve, channels = (
        page.locator(f"#{plot} .js-plotly-plot").evaluate("plot => plot.data") for plot in ("curve", "channels")
    )
    assert curve[0]["y"] == pytest.approx(trace.differences)
    assert curve[2]["x"] == [keyframe.time for keyframe in trace.keyframes]
    plotted = {channel: y for dots in channels[2:] for channel, y in zip(dots["customdata"], dots["y"], strict=True)}
    assert plotted == pytest.approx(dict(enumerate(trace.channel_weights)), abs=1e-4)


def test_upload_inspect_rate_restart_and_find_it_all_again(page, server, trace):
    upload(page, SAMPLES / "bikes.mp4")
    expect_open(page, "bikes.mp4")
    expect_evidence(page, trace)
    add_reference(page, trace.caption)
    expect(page.locator(".scores dd")).to_have_text(["100.0", "100.0", "100.0", "1000.0"])
    rate(page, "Reviewer A", "misses the fence")
    saved = "Reviewer A: precision 4, recall 2, not fluent misses the fence"
    expect(page.locator("#ratings")).to_have_text(saved)

    page.goto("about:blank")
    server.kill()
    server.start()
    page.goto(server.url)
    page.locator("#history").get_by_text("bikes.mp4").click()
    expect_open(page, "bikes.mp4")
    expect_evidence(page, trace)
    expect(page.locator("#references .entries span")).to_have_text(trace.caption)
    expect(page.locator("#ratings")).to_have_text(saved)
    expect(page.get_by_label("Your name")).to_have_value("Reviewer A")
    expect(page.get_by_label("4 · One small detail is wrong")).to_be_checked()


def test_a_word_shows_where_it_looked_and_seeks_there(page, trace):
    page.get_by_role("button", name="Bikes", exact=True).click()
    expect_open(page, "bikes.mp4")
    word = trace.words[-1]
    page.locator("#caption button").last.click()
    expect(page.locator("#attention tr.active th")).to_have_text(word.word)
    attended = trace.keyframes[word.attention.index(max(word.attention))]
    assert page.locator("#inspector video").evaluate("video => video.currentTime") == pytest.approx(
        attended.time, abs=0.01
    )
    shade = page.locator(".regions i").evaluate_all("cells => cells.map(cell => Number(cell.style.opacity))")
    cells = [cell for keyframe in word.regions for cell in keyframe]
    assert shade.index(min(shade)) == cells.index(max(cells))

    page.locator("#curve .point").nth(1).click(force=True)
    page.wait_for_function(
        f"Math.abs(document.querySelector('#inspector video').currentTime - {trace.keyframes[1].time}) < 0.2"
    )
    page.reload()
    expect_open(page, "bikes.mp4")


def test_a_file_that_is_no_video_gets_a_message_and_the_next_one_works(page, tmp_path):
    (tmp_path / "notes.mp4").write_text("a shopping list")
    upload(page, tmp_path / "notes.mp4")
    expect(page.locator("#problem")).to_contain_text("notes.mp4 was not added. This is not a video file")
    upload(page, write_video(tmp_path / "old-codec.avi", scenes(10), codec="mpeg4"))
    expect_open(page, "old-codec.avi")
    expect(page.locator("#problem")).to_be_hidden()


def test_a_recording_is_captioned(page):
    page.get_by_role("tab", name="Record").click()
    page.get_by_text("Click to Access Webcam").click()
    page.get_by_label("start recording").click()
    page.wait_for_timeout(4000)
    page.locator("#camera .button-wrap button").first.click()
    expect_open(page, "Recording")
    expect(page.locator("#caption button").first).to_be_visible()


def test_peoples_text_stays_text(page, tmp_path):
    upload(page, shutil.copy(SAMPLES / "dog.mp4", tmp_path / "a&amp;b 视频.mp4"))
    expect_open(page, "视频.mp4")
    add_reference(page, HOSTILE)
    rate(page, HOSTILE, HOSTILE)
    expect(page.locator("#ratings b")).to_have_text(HOSTILE)
    expect(page.locator("#ratings q")).to_have_text(HOSTILE)
    assert page.evaluate("window.hit") is None
    page.get_by_role("button", name="Remove <img").click()
    expect(page.locator("#references")).to_contain_text("No references yet")


def test_a_rating_without_a_name_is_refused_and_what_was_typed_stays(page):
    page.get_by_role("button", name="Bikes", exact=True).click()
    rate(page, "", "worth keeping")
    expect(page.get_by_text("Enter your name")).to_be_visible()
    expect(page.get_by_label("Comment")).to_have_value("worth keeping")


def test_only_a_captions_own_files_are_served(page, server, trace):
    page.get_by_role("button", name="Bikes", exact=True).click()
    link = page.get_by_role("link", name="JSON").get_attribute("href")
    get = page.request.get
    assert get(f"{server.url}/{link}").json()["caption"] == trace.caption
    assert get(f"{server.url}/{link.replace('trace.json', 'figure.pdf')}").body().startswith(b"%PDF")
    assert get(f"{server.url}/captions/999/video.mp4").status == 404
    assert get(f"{server.url}/gradio_api/file={server.data}/edgevidcap.db").status == 403
    assert get(f"{server.url}/{link}", headers={"Host": "elsewhere.example"}).status == 400
