"""Steps that the browser tests share."""

import numpy as np
import pytest
from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=window.hit=1> {{window.hit=1}} ${window.hit=1}"


def go_to(page, tab):
    page.get_by_role("tab", name=tab, exact=True).click()


def upload(page, video):
    page.locator("#upload input[type=file]").set_input_files(video)


def expect_open(page, name):
    expect(page.locator("#inspector .facts")).to_contain_text(name)
    page.wait_for_function("document.querySelector('#inspector video').videoWidth > 0")


def add_reference(page, text):
    page.get_by_placeholder("One sentence a line").fill(text)
    page.get_by_role("button", name="Add reference").click()
    expect(page.locator("#references .entries")).to_contain_text(text)


def expect_view(view, trace):
    """The words, the heatmap and the curve hold the trace's own numbers."""
    expect(view.locator(".words button")).to_have_text([word.word for word in trace.words])
    shares = [f"{share:.0%}" for word in trace.words for share in (*word.attention, word.sentinel)]
    expect(view.locator(".heatmap .share > span")).to_have_text(shares)
    points = view.locator("polyline.difference").get_attribute("points").split()
    assert [tuple(map(float, point.split(","))) for point in points] == list(
        zip(trace.times, trace.differences, strict=True)
    )
    marks = view.locator(".marks button").evaluate_all("marks => marks.map(mark => parseFloat(mark.style.left))")
    times = np.array([keyframe.time for keyframe in trace.keyframes])
    assert marks == pytest.approx(100 * (times - trace.start) / (trace.duration - trace.start), abs=0.01)
    expect(view.locator("rect.scene")).to_have_count(len(trace.cuts) + 1)


def expect_evidence(page, trace):
    expect_view(page.locator("#stored"), trace)
    expect(page.locator("#channels circle")).to_have_count(len(trace.channel_weights))
    heights = "dots => dots.map(dot => [Number(dot.dataset.channel), 1 - parseFloat(dot.getAttribute('cy')) / 100])"
    plotted = dict(page.locator("#channels circle").evaluate_all(heights))
    assert plotted == pytest.approx(dict(enumerate(trace.channel_weights)), abs=1e-4)
