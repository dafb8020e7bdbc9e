import os

import pytest
from playwright.sync_api import expect

from benchmarks.server import CHROMIUM, Server, chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory, captioner):  # the captioner has fetched and converted the backbone
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, server):
    """Opens a path in a window of its own. A test fails if a page throws or contacts another host."""
    contexts, faults = [], []

    def open_window(path=""):
        contexts.append(browser.new_context(viewport={"width": 1440, "height": 900}))
        page, own = contexts[-1].new_page(), (server.url, "data:", "blob:")
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(server.url + path)
        return page

    yield open_window
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit):
    page = visit()
    expect(page.locator("#history li").first).to_be_visible()
    return page
