import numpy as np
import pytest
from playwright.sync_api import expect

from core.what_if import WhatIf
from tests.app.browsing import HOSTILE, add_reference, expect_open, expect_view
from tests.clips import SAMPLES

BIKES = SAMPLES / "bikes.mp4"


@pytest.fixture
def page(page):
    page.get_by_role("button", name="Bikes", exact=True).click()
    expect_open(page, "bikes.mp4")
    return page


def expect_player_at(page, seconds, within=0.01):
    page.wait_for_function(f"Math.abs(document.querySelector('#inspector video').currentTime - {seconds}) < {within}")


def lit(page, selector):
    return page.locator(f"#stored {selector}").evaluate_all(
        "all => all.map(one => +one.style.getPropertyValue('--lit'))"
    )


def test_pointing_at_a_word_lights_up_its_evidence_with_no_request(page, trace):
    page.wait_for_load_state("networkidle")
    requests = []
    page.on("request", lambda request: request.url.endswith("video.mp4") or requests.append(request.url))
    for index, word in enumerate(trace.words):
        button = page.locator("#stored .words button").nth(index)
        button.hover()
        assert float(button.evaluate("button => button.style.getPropertyValue('--share')")) == 1 - word.sentinel
        expect(page.locator("#stored tr.active th")).to_have_text(word.word)
        expect(page.locator("#stored .filmstrip output")).to_have_text([f"{share:.0%}" for share in word.attention])
        assert np.argmax(lit(page, ".filmstrip button")) == np.argmax(lit(page, ".marks button")) == word.keyframe
        shade = page.locator("#stored .regions i").evaluate_all("cells => cells.map(cell => +cell.style.opacity)")
        assert np.reshape(shade, (4, 9)).argmin(1)[word.keyframe] == np.argmax(word.regions[word.keyframe])
        readout = page.locator("#stored .readout p:visible")
        expect(readout).to_contain_text(f"{word.probability:.0%} likely" if word.probability >= 0.01 else "<1% likely")
        expect(readout).to_contain_text(word.runners_up[0][0].replace("<end>", "full stop"))
    assert not requests


def test_words_and_the_curve_seek_by_pointer_and_by_keyboard(page, trace):
    words, track = page.locator("#stored .words button"), page.locator("#stored .track")
    words.last.click()
    expect_player_at(page, trace.keyframes[trace.words[-1].keyframe].time)
    track.click(position={"x": track.bounding_box()["width"] / 4, "y": 30})
    expect_player_at(page, trace.duration / 4, within=0.05)
    track.press("ArrowRight")
    expect_player_at(page, trace.duration * (1 / 4 + 1 / 40), within=0.05)
    words.first.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#stored tr.active th")).to_have_text(trace.words[1].word)
    page.keyboard.press("Enter")
    expect_player_at(page, trace.keyframes[trace.words[1].keyframe].time)


def test_the_playhead_follows_playback(page, trace):
    video = page.locator("#inspector video")
    video.evaluate("video => { video.muted = true; return video.play() }")
    page.wait_for_function("parseFloat(document.querySelector('#stored .playhead').style.left) > 10")
    seconds = video.evaluate("video => { video.pause(); return video.currentTime }")
    playhead = "parseFloat(document.querySelector('#stored .playhead').style.left)"
    page.wait_for_function(f"Math.abs({playhead} - {100 * seconds / trace.duration}) < 1")


def test_a_link_opens_the_video_at_a_word(page, trace):
    index = max(range(len(trace.words)), key=lambda place: trace.words[place].keyframe)
    page.locator("#stored .words button").nth(index).click()
    link = page.locator("#link").get_attribute("href")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#stored .words .active")).to_have_text(trace.words[index].word)
    expect_player_at(page, trace.keyframes[trace.words[index].keyframe].time)


def test_a_what_if_shows_beside_the_stored_caption_and_leaves_it_alone(page, captioner, trace):
    changed, original = page.locator("#comparison .changed"), page.locator("#comparison .evidence").first
    page.get_by_label("Drop keyframe 2").check()
    expect_view(changed, captioner.caption(BIKES, WhatIf(drop=(trace.keyframes[1].time,))))
    expect_view(original, trace)
    page.get_by_role("button", name="Reset").click()
    expect(changed).to_have_count(0)

    page.locator("#inspector video").evaluate("video => { video.currentTime = 9 }")
    page.get_by_label("Selection").select_option("uniform")
    page.get_by_label("Keyframes", exact=True).fill("2")
    page.get_by_label("To, s").fill("4")
    page.get_by_role("button", name="Add the player").click()
    expected = captioner.caption(BIKES, WhatIf(selection="uniform", count=2, end=4, pin=(9,)))
    expect_view(changed, expected)
    exported = page.request.get(changed.get_by_role("link", name="JSON").evaluate("link => link.href")).json()
    assert exported["keyframes"] == [keyframe.time for keyframe in expected.keyframes]

    page.get_by_label("From, s").fill("5")
    page.keyboard.press("Enter")
    expect(page.locator("#comparison")).to_contain_text("The range must start before it ends")
    page.reload()
    expect_view(page.locator("#stored"), trace)


def test_a_candidate_a_reference_and_any_text_can_be_traced(page, captioner, trace):
    changed = page.locator("#comparison .changed")
    page.locator(".candidates button").nth(1).click()
    expect_view(changed, captioner.caption(BIKES, WhatIf(sentence=trace.candidates[1].text)))
    expect(page.locator("#comparison .verdict")).to_contain_text("No search error")
    add_reference(page, HOSTILE)
    page.get_by_role("button", name="Trace <img").click()
    expect(page.locator("#comparison .verdict")).to_contain_text("cannot say “img”")
    expect(page.locator("#references .entries li")).to_have_count(1)
    assert page.evaluate("window.hit") is None


def test_faithfulness_is_measured_on_request_and_not_carried_to_the_next_video(page, captioner):
    tested = captioner.caption(BIKES, WhatIf(faithfulness=True))
    page.get_by_role("button", name="Test this attention").click()
    changes = [word.change_without(keyframe) for word in tested.words for keyframe in range(4)]
    expect(page.locator("#attention small")).to_have_text(
        [
            "\N{EN DASH}" if abs(change) < 0.005 else f"{'▼' if change < 0 else '▲'}{abs(change):.0%}"
            for change in changes
        ]
    )
    page.get_by_label("Drop keyframe 1").check()
    expect(page.locator("#comparison .changed small").first).to_be_visible()

    page.get_by_role("button", name="Dog", exact=True).click()
    expect_open(page, "dog.mp4")
    expect_view(page.locator("#stored"), captioner.caption(SAMPLES / "dog.mp4"))
    expect(page.locator("#inspector small, #comparison *, #what-if :checked:not(option)")).to_have_count(0)


def test_a_channel_leads_to_the_stored_videos_that_raise_it(page, captioner, trace):
    page.get_by_role("button", name="Dog", exact=True).click()
    expect_open(page, "dog.mp4")
    dog, chip = captioner.caption(SAMPLES / "dog.mp4"), page.locator("#channels button[data-channel]").nth(2)
    channel = int(chip.get_attribute("data-channel"))
    chip.click()
    expect(chip).to_have_attribute("aria-pressed", "true")
    first = "dog.mp4" if dog.channel_weights[channel] > trace.channel_weights[channel] else "bikes.mp4"
    expect(page.locator(".gallery button").first).to_contain_text(first)
    page.locator(".gallery").get_by_text("bikes.mp4").click()
    expect_open(page, "bikes.mp4")


def test_a_dot_is_read_out_and_chooses_its_channel(page, trace):
    dot = page.locator("#channels circle").last
    channel = int(dot.get_attribute("data-channel"))
    dot.click(force=True)
    expect(page.locator("#channels")).to_contain_text(f"weight on channel #{channel} (")
    dot.hover(force=True, position={"x": 2, "y": 2})
    dot.hover(force=True)
    expect(page.locator("#channels output")).to_have_text(f"#{channel}: {trace.channel_weights[channel]:.3f}")


def test_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_label("Keyframes", exact=True).fill("12")
    page.keyboard.press("Enter")
    expect(page.locator("#comparison .changed .filmstrip button")).to_have_count(12)
    page.wait_for_function("document.documentElement.scrollWidth <= 390")
