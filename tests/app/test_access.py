"""A real server with accounts."""

import re

import httpx
import pytest
from fastapi.testclient import TestClient
from gradio_client import Client
from playwright.sync_api import expect
from typer.testing import CliRunner

from app.cli import cli, main
from app.library import Library
from app.running import Runner
from app.studying import start_study
from app.web import web_app
from core.studies.design import Design
from store import accounts, studies
from store.workspace import Workspace
from tests.studying import SYSTEMS, add_runs

PASSWORD = "correct horse"
SECRETS = re.compile(
    r"Quokka|Wombat|Human|another clip|Colleague|a private remark|Secret name|clip\d+\.mp4|\"control\""
)


def account(server, *arguments, password=PASSWORD):
    return CliRunner().invoke(cli, ["account", *arguments, "--data", str(server.data)], f"{password}\n" * 2)


def session(server, name=None, password=PASSWORD):
    client = httpx.Client(base_url=server.url, timeout=60)
    if name:
        client.post("/login", data={"username": name, "password": password}).raise_for_status()
    return client


def every_path(routes, prefix=""):
    for route in routes:
        if inner := getattr(route, "routes", None) or getattr(getattr(route, "original_router", None), "routes", None):
            yield from every_path(inner, prefix + getattr(route, "path", ""))
        else:
            yield prefix + route.path


def dump(workspace):
    with workspace.reading() as db:
        return [line for line in db.conn.iterdump() if not re.match(r'INSERT INTO "(claims|sessions)"', line)]


@pytest.fixture(scope="module")
def team(server):
    """Made while the server runs. A colleague has rated everything."""
    workspace = Workspace(server.data)
    design = Design(human=True, controls=2)
    start_study(workspace, "Secret name", add_runs(workspace, 3, playable=True), design, "")
    assert session(server).get("/config").status_code == 200
    roles = [account(server, "add", name).stdout.split()[-1] for name in ("Lead", "Colleague", "Reviewer")]
    assert roles == ["lead.", "reviewer.", "reviewer."]
    colleague = session(server, "colleague")
    while tasks := colleague.post("/review/1/next").json()["tasks"]:
        rating = {"precision": 1, "recall": 1, "comment": "a private remark"}
        colleague.post(f"/review/1/items/{tasks[0]['token']}", json=rating).raise_for_status()
    return workspace


@pytest.mark.parametrize("name", [None, "Reviewer"])
def test_no_endpoint_shows_a_system_or_a_colleagues_rating_or_does_a_leads_work(server, team, captioner, name):
    library = Library(team, captioner)
    paths = set(every_path(web_app(library, Runner(team, captioner, library.uploads), True).routes)) - {"/logout"}
    assert {"/gradio_api/queue/join", "/studies/{study_id}.{suffix}", "/review/{study_id}/next"} <= paths
    [task, *_] = session(server, "Reviewer").post("/review/1/next").json()["tasks"]
    fillings = [
        {"token": task["token"], "suffix": "csv", "kind": "ratings", "api_name": "list_runs"},
        {"token": task["video"], "suffix": "json", "kind": "json", "api_name": "rate"},
    ]
    filled = {
        re.sub(r"\{(\w+)[^}]*\}", lambda hole, known=known: known.get(hole[1], "1"), path)
        for path in paths
        for known in fillings
    }
    filled |= {"/review/%2e%2e/config", "/review/config", "/review/gradio_api/info", "//config", "/reviewers"}
    client, before, reached = session(server, name), dump(team), set()
    for path in filled:
        for method in ("GET", "HEAD", "POST", "PUT", "DELETE"):
            for accept in ("text/html", "*/*"):
                body = {"data": [1, "Lead", 5, 5], "fn_index": 1, "rater": "Colleague"}
                response = client.request(
                    method, f"{server.url}{path}?name=Colleague", json=body, headers={"Accept": accept}
                )
                assert response.status_code < 500, (method, path)
                assert not SECRETS.search(response.text + str(response.headers)), (method, path)
                if response.is_success:
                    reached.add(path)
    own = {"/review/", "/review/1/next", f"/review/videos/{task['video']}.mp4", f"/review/1/items/{task['token']}/undo"}
    assert reached == (own if name else set())
    assert dump(team) == before


def test_a_reviewer_sees_every_item_alike_and_rates_only_as_themselves(server, team):
    client = session(server, "Reviewer")
    response = client.post("/review/1/next")
    while tasks := response.json()["tasks"]:
        assert not SECRETS.search(response.text)
        assert tasks[0]["earlier"] is None and re.fullmatch(r"[a-z0-9 ]+", tasks[0]["captions"][0])
        rating = {"rater": "Colleague", "precision": 5, "recall": 5}
        response = client.post(f"/review/1/items/{tasks[0]['token']}?name=Colleague", json=rating)
    report = session(server, "Lead").get("/studies/1.json?names=true").json()
    assert [(one["name"], one["rated"], one["controls_passed"]) for one in report["reviewers"]] == [
        ("Colleague", 11, 2),
        ("Reviewer", 11, 0),
    ]


def test_the_api_needs_a_leads_login(server, team):
    for auth in (None, ("Reviewer", PASSWORD), ("Lead", "wrong password")):
        with pytest.raises(ValueError):
            Client(server.url, auth=auth, verbose=False, analytics_enabled=False)
    client = Client(server.url, auth=("Lead", PASSWORD), verbose=False, analytics_enabled=False)
    assert {run["system"] for run in client.predict(api_name="/list_runs")} == set(SYSTEMS)
    assert [rating["rater"] for rating in client.predict(1, "Colleague", 4, 4, api_name="/rate")] == ["Lead"]


def test_people_log_in_and_out_in_the_browser(visit, team):
    for name, landmark in (("Lead", "#history li"), ("Reviewer", "h1:text-is('Review')")):
        window = visit()
        window.get_by_label("Name").fill(name)
        window.get_by_label("Password").fill("wrong")
        window.keyboard.press("Enter")
        expect(window.get_by_role("alert")).to_contain_text("wrong")
        window.get_by_label("Password").fill(PASSWORD)
        window.keyboard.press("Enter")
        expect(window.locator(landmark).first).to_be_visible()
        window.get_by_role("button", name="Log out").click()
        expect(window.get_by_label("Password")).to_be_visible()


def test_a_new_password_a_removal_and_a_closed_study_count_at_once(server, team):
    assert PASSWORD not in "".join(dump(team))
    assert "needs 8" in str(account(server, "add", "Short", password="1234").exception)
    assert "already" in str(account(server, "add", "LEAD").exception)
    colleague, reviewer = session(server, "Colleague"), session(server, "Reviewer")
    assert reviewer.post("/review/1/next", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert reviewer.post("/review/1/next", content=b" " * 200_000).status_code == 413
    account(server, "password", "Colleague", password="another password")
    assert colleague.get("/review/").status_code == 401
    studies.set_closed(team, studies.get(team, 1), True)
    assert session(server, "Colleague", "another password").post("/review/1/next").status_code == 404
    account(server, "remove", "Reviewer")
    assert reviewer.get("/review/").status_code == 401
    assert account(server, "list").stdout == "Colleague\treviewer\nLead\tlead\n"


def test_another_address_is_refused_without_accounts(workspace, captioner):

    with pytest.raises(SystemExit, match="edgevidcap account add NAME --data"):
        main(["serve", "--host", "0.0.0.0", "--data", str(workspace.database.parent)])
    assert accounts.every(workspace) == []
    library = Library(workspace, captioner)  # as after the last account is removed from a server that runs
    app = web_app(library, Runner(workspace, captioner, library.uploads), on_loopback=False)
    assert TestClient(app, "http://localhost:7860").get("/config").status_code == 401
