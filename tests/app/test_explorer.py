"""A data set's way through the page and the API. The tests share one workspace, and each builds on the one before."""

import json

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from tests.app.browsing import HOSTILE, expect_open, go_to, upload
from tests.clips import SAMPLES, texture, write_video

REFERENCES = {
    "dog": ["a white puppy lies on the floor", HOSTILE],
    "bikes": ["bicycles in a street"],
    "bunny": ["a cartoon rabbit"],
}


def choose(page, place, *files):
    page.locator(f"#import-{place} input[type=file]").set_input_files(files)
    expect(page.locator(f"#import-{place} .file-preview tr")).to_have_count(len(files))


def test_import_run_compare_and_export(page, server, tmp_path):
    (tmp_path / "references.json").write_text(json.dumps(REFERENCES | {"absent": ["nothing"]}))
    (tmp_path / "baseline.csv").write_text(
        "video,caption\ndog,a man sings\nbikes,a man sings\nbunny,a cartoon rabbit\n"
    )
    go_to(page, "Data sets")
    page.get_by_placeholder("A new name").fill(HOSTILE)
    choose(
        page,
        "videos",
        *SAMPLES.glob("*.mp4"),
        *(write_video(tmp_path / f"p{seed:02}.mp4", [texture(seed)]) for seed in range(24)),
    )
    choose(page, "references", tmp_path / "references.json")
    choose(page, "predictions", tmp_path / "baseline.csv")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#report")).to_contain_text("References of no video in the collection: 1")
    expect(page.locator("#collections h2")).to_have_text(f"{HOSTILE} 28 videos, 4 references")

    go_to(page, "Compare")
    expect(page.locator("#compared h2").first).to_contain_text("baseline on its own")
    expect(page.locator("#compared tr", has_text="Distinct captions").locator("td")).to_have_text(["67%"])
    go_to(page, "Inspect")
    expect(page.locator("#history li", has_text="a cartoon rabbit")).to_contain_text("by baseline")
    go_to(page, "Data sets")

    page.get_by_role("button", name="Run edgevidcap").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.goto("about:blank")  # the run goes on without the tab
    page.goto(server.url)
    go_to(page, "Data sets")
    expect(page.locator("#collections")).to_contain_text("28 of 28 captioned", timeout=120_000)
    with page.expect_download() as download:
        page.get_by_label("captions as COCO").last.click()
    assert json.loads(download.value.path().read_text())[1] == {"image_id": "bunny.mp4", "caption": "a cartoon rabbit"}

    go_to(page, "Compare")
    expect(page.locator("#compared")).to_contain_text("On the 3 clips that are in both runs")
    page.get_by_role("button", name="sings 2").click()
    expect(page.locator(".clip .said")).to_have_text(["a man sings"] * 2)
    expect(page.get_by_label("Only the 2 picked")).to_be_checked()
    assert page.evaluate("window.hit") is None


def test_search_page_step_tag_edit_and_delete(page):
    go_to(page, "Explore")
    expect(page.locator("#gallery b[role=status]")).to_have_text("1\N{EN DASH}24 of 28")
    page.get_by_role("button", name="Next →").first.click()
    expect(page.locator(".clip")).to_have_count(4)
    page.locator("#filters [name=run]").select_option("1")
    expect(page.locator(".clip")).to_have_count(3)
    expect(page.locator(".clip").first.locator("ins")).to_have_text(["bicycles", "street"])
    page.locator(".clip").first.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect_open(page, "bunny.mp4")
    page.keyboard.press("j")
    expect_open(page, "dog.mp4")
    expect(page.locator("#stepper")).to_contain_text("3 of 3")

    page.get_by_role("button", name="wrong action").click()
    expect(page.get_by_role("button", name="wrong action")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Edit a white puppy").click()
    page.keyboard.type("just a kitten\n")
    expect(page.locator("#references .entries span").first).to_have_text("just a kitten")
    page.get_by_role("button", name="Correct the caption").click()
    expect(page.get_by_placeholder("One sentence a line")).to_have_value("a man sings")

    page.get_by_role("button", name="Back to the results").click()
    expect(page.locator(".clip .tag")).to_have_text("wrong action")
    page.locator("#filters [name=text]").fill("kitten")
    expect(page.locator(".clip")).to_have_count(1)
    page.locator(".clip").click()
    page.get_by_role("button", name="See EdgeVidCap").click()
    expect(page.locator("#attention")).to_be_visible()

    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Delete this video").click()
    page.reload()
    expect_open(page, "dog.mp4")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete this video").click()
    expect(page.locator(".welcome")).to_be_visible()
    go_to(page, "Data sets")
    expect(page.locator("#collections")).to_contain_text("27 of 27 captioned · 1 lost to deletion")
    go_to(page, "Inspect")
    upload(page, SAMPLES / "dog.mp4")
    expect(page.locator("#references")).to_contain_text("No references yet")


def test_the_api_captions_lists_and_takes_references_and_ratings(server, trace):
    client = Client(server.url, verbose=False, analytics_enabled=False)
    assert set(client.view_api(return_format="dict")["named_endpoints"]) == {
        "/caption",
        "/trace",
        "/list_runs",
        "/list_videos",
        "/add_references",
        "/rate",
    }
    made = client.predict(handle_file(SAMPLES / "bikes.mp4"), api_name="/caption")
    assert made["caption"] == trace.caption
    assert client.predict(made["caption_id"], api_name="/trace") == made
    assert client.predict(made["video_id"], ["two unicycles"], api_name="/add_references") == 1
    [rating] = client.predict(made["caption_id"], "Reviewer A", 4, 2, api_name="/rate")
    assert (rating["precision"], rating["fluent"]) == (4, True)
    [listed] = client.predict(search="unicycles", api_name="/list_videos")["videos"]
    assert (listed["video_id"], listed["rating"], listed["references"][-1]) == (made["video_id"], 3, "two unicycles")
    with pytest.raises(AppError, match="no such video"):
        client.predict(9999, api_name="/trace")
    with pytest.raises(AppError, match="precision"):
        client.predict(made["caption_id"], "Reviewer A", 9, 2, api_name="/rate")
