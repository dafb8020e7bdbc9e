"""Reviewers at a real server with no accounts."""

import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import httpx
from playwright.sync_api import expect

from app.studying import start_study
from core.studies.design import Design, plain
from store.workspace import Workspace
from tests.app.browsing import HOSTILE, go_to
from tests.studying import SYSTEMS, add_runs, csv_rows

PLAYING = "(video => video.readyState > 1 && !video.paused)(document.querySelector('video:not([hidden])'))"
NEXT_IS_LOADED = "[...document.querySelectorAll('video')].every(video => video.readyState > 1)"


def study_rows(server, study_id):
    return csv_rows(httpx.get(f"{server.url}/studies/{study_id}.csv?names=true", timeout=60).content)


def enter(visit, study_id, name):
    window = visit(f"/review/?study={study_id}")
    window.keyboard.type(f"{name}\n")
    expect(window.locator("#count")).to_contain_text("0 done")
    return window


def press(window, *keys):
    for key in keys:
        window.keyboard.press(key)


def rate_by_keyboard(window, rng):
    """Returns the caption, and what was entered."""
    words = window.locator("#words button").all_text_contents()
    precision, recall, extra = str(rng.randint(1, 5)), str(rng.randint(1, 5)), rng.randrange(7)
    entered = {"outcome": "rated", "precision": precision, "recall": recall, "fluent": "1"}
    entered |= dict.fromkeys(["wrong_words", "comment", "correction"], "")
    press(window, precision, recall)
    if extra == 0:
        press(window, "f", "ArrowRight", "ArrowRight", "x")
        entered |= {"fluent": "0", "wrong_words": f"2:{words[1]}"}
    elif extra == 1:
        window.keyboard.type('csays "5", s u v\n')
        entered["comment"] = 'says "5", s u v'
    elif extra == 2:
        press(window, "e", "End")
        window.keyboard.type(" twice\n")
        entered["correction"] = " ".join([*words, "twice"])
    elif extra in (3, 4):
        entered |= dict.fromkeys(["precision", "recall", "fluent"], "") | {"outcome": ("skipped", "broken")[extra - 3]}
    press(window, {3: "s", 4: "v"}.get(extra, "Enter"))
    return " ".join(words), entered


def test_three_windows_rate_at_once_by_keyboard_and_the_export_holds_what_they_entered(page, visit, server):
    add_runs(Workspace(server.data), 4, playable=True)
    go_to(page, "Studies")
    page.get_by_label("Name, which reviewers").fill(HOSTILE)
    for system in SYSTEMS:
        page.get_by_label(system).check()
    page.get_by_label("Instructions").fill(f"{HOSTILE} </script>")
    expect(page.locator("#new-study output")).to_have_text("Up to 8 items, and 24 ratings.")
    page.get_by_role("button", name="Start the study").click()
    expect(page.locator("#studies")).to_contain_text("0 of 24 ratings")

    windows, rng, entered = {name: enter(visit, 1, name) for name in ("A", "Bé", HOSTILE)}, Random(1), {}
    for done in range(8):
        for name, window in windows.items():
            expect(window.locator("#count")).to_have_text(f"{done} done, {8 - done} to go")
            window.wait_for_function(f"{PLAYING} && {NEXT_IS_LOADED}")
            if done == 2:  # a first thought, taken back
                caption = window.locator("#words").text_content()
                press(window, "1", "1", "Enter", "u")
                expect(window.locator("#words")).to_have_text(caption)
                expect(window.locator("[data-score='1'][aria-pressed=true]")).to_have_count(2)
            caption, answer = rate_by_keyboard(window, rng)
            entered[name, caption] = answer
    for window in windows.values():
        expect(window.locator("#finished")).to_be_visible()
        assert window.evaluate("window.hit") is None
    rows = study_rows(server, 1)
    assert len(rows) == 24
    assert {(row["reviewer"], plain(row["caption"])): {key: row[key] for key in answer} for row in rows} == entered

    page.get_by_role("button", name="Report so far").click()
    expect(page.locator("#results tr")).to_have_count(5)
    page.get_by_role("button", name="Leave out").last.click()
    expect(page.locator("#study-report")).to_contain_text(f"without {HOSTILE}")
    page.get_by_role("button", name="Close", exact=True).click()
    expect(page.locator("#studies")).to_contain_text("closed")
    assert page.evaluate("window.hit") is None


def test_a_double_click_a_refresh_and_a_restart_lose_and_double_nothing(visit, server):
    workspace = Workspace(server.data)
    study = start_study(workspace, "Pairs", add_runs(workspace, 5, "Pairs", playable=True), Design("ab"), "")
    window = enter(visit, study.id, "A")
    window.get_by_role("button", name="Skip").dblclick()
    window.keyboard.type("bchalf done")
    window.reload()
    expect(window.locator("#count")).to_have_text("1 done, 4 to go")
    expect(window.get_by_label("Comment")).to_have_value("half done")
    server.kill()
    press(window, "Enter", "t", "Enter")
    expect(window.locator("#problem")).to_contain_text("Your answers are kept here")
    window.goto("about:blank")
    server.start()
    window.goto(f"{server.url}/review/?study={study.id}&name=a")
    expect(window.locator("#count")).to_have_text("3 done, 2 to go")
    expect(window.locator("#saving")).to_have_text("Saved")
    answers = [
        (row["outcome"], row["win"], row["comment"]) for row in study_rows(server, study.id) if row["side"] == "B"
    ]
    assert answers == [("skipped", "", ""), ("rated", "1.0", "half done"), ("rated", "0.5", "")]


def test_twenty_writers_save_two_thousand_ratings_through_a_kill(server):
    workspace = Workspace(server.data)
    study = start_study(workspace, "Crowd", add_runs(workspace, 50, "Crowd"), Design(ratings_per_item=20), "")
    acknowledged = set()

    def write(name):
        with httpx.Client(base_url=f"{server.url}/review/{study.id}", params={"name": name}, timeout=60) as client:

            def post(path, body=None):
                for _ in range(1000):
                    try:
                        return client.post(path, json=body).raise_for_status().json()
                    except httpx.TransportError:
                        time.sleep(0.3)

            tasks = post("/next")["tasks"]
            while tasks:
                token = tasks[0]["token"]
                tasks = post(f"/items/{token}", {"precision": 3, "recall": 2, "comment": token})["tasks"]
                acknowledged.add((name, token))

    def stored():
        with workspace.reading() as db:
            query = "SELECT rater, comment FROM ratings JOIN study_items ON study_items.id = item_id WHERE study_id = ?"
            return db.execute(query, [study.id]).fetchall()

    with ThreadPoolExecutor(20) as pool:
        writers = [pool.submit(write, f"Writer {number}") for number in range(20)]
        while len(acknowledged) < 1000 and not any(writer.done() and writer.exception() for writer in writers):
            time.sleep(0.01)
        server.kill()
        assert len(acknowledged) < 2000 and acknowledged.copy() <= set(stored())
        server.start()
        for writer in writers:
            writer.result()
    assert len(acknowledged) == 2000
    assert sorted(stored()) == sorted(acknowledged)
