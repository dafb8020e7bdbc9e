import shutil

from playwright.sync_api import expect

from tests.app.browsing import HOSTILE, add_reference, expect_evidence, expect_open, upload
from tests.clips import SAMPLES, scenes, write_video


def rate(page, name, comment):
    page.get_by_label("4 · One small detail is wrong").check()
    page.get_by_label("2 · It touches on only a little").check()
    page.get_by_label("It is not fluent English").check()
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Comment").fill(comment)
    page.get_by_role("button", name="Save rating").click()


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


def test_the_page_is_not_left_covered_when_the_server_is_gone(page, server):
    server.kill()
    page.get_by_role("button", name="Dog", exact=True).click()
    expect(page.locator("#inspector")).to_have_attribute("aria-busy", "false")
    server.start()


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
    expect(page.locator("#stored .words button").first).to_be_visible()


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
    assert get(f"{server.url}/{link.replace('trace.json', 'trace.pdf')}").body().startswith(b"%PDF")
    assert get(f"{server.url}/captions/999/video.mp4").status == 404
    assert get(f"{server.url}/gradio_api/file={server.data}/edgevidcap.db").status == 403
    assert get(f"{server.url}/{link}", headers={"Host": "elsewhere.example"}).status == 400
