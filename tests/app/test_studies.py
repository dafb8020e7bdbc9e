"""A study from its start to its report, without a server."""

import io
import json
from collections import Counter
from dataclasses import replace
from random import Random

import pandas as pd
import pytest
from scipy.stats import bootstrap, kendalltau
from typer.testing import CliRunner

from app.cli import cli
from app.reporting import export_study
from app.studying import start_study
from core.errors import UserError
from core.rubric import Rating
from core.studies.agreement import ordinal_alpha
from core.studies.design import DECOY, Design
from store import captions, ratings, references, reviewing, studies, videos
from tests.studying import SYSTEMS, add_runs, csv_rows

FINE = Rating("Reviewer A", 4, 3)


def start(workspace, clips=4, **design):
    return start_study(workspace, "Pilot", add_runs(workspace, clips), Design(**design), "")


def review(workspace, study, names, judge=lambda task: FINE):
    """The reviewers take turns until nothing is left. Returns each one's items."""
    seen = {name: [] for name in names}
    while busy := [(name, t[0]) for name in names if (t := reviewing.progress(workspace, study, name).tasks)]:
        for name, task in busy:
            reviewing.answer(workspace, study, task.token, replace(judge(task), rater=name))
            seen[name].append(task.token)
    return seen


def exported(workspace, study, suffix, names=False, without=(), history=False):
    return export_study(workspace, study, suffix, names, without, history)


def test_each_item_gets_its_ratings_and_each_reviewer_an_order_and_every_control(workspace):
    study = start(workspace, 9, ratings_per_item=2, controls=2)
    seen = review(workspace, study, "ABC")
    assert Counter(Counter(token for tokens in seen.values() for token in tokens).values()) == {2: 18, 3: 2}
    assert len({tuple(tokens[:4]) for tokens in seen.values()}) == 3
    assert studies.ratings_given(workspace, study) == study.wanted == 36
    assert reviewing.progress(workspace, study, "Latecomer").tasks == []


def test_what_one_reviewer_skips_or_leaves_goes_to_another(workspace, monkeypatch):
    study = start(workspace, 2, ratings_per_item=1)
    monkeypatch.setattr(reviewing, "CLAIM_SECONDS", -1)
    assert reviewing.progress(workspace, study, "Absent").left == 4
    review(workspace, study, ["Skipper"], lambda task: Rating(outcome="skipped"))
    assert len(review(workspace, study, "A")["A"]) == studies.ratings_given(workspace, study) == 4


def test_a_repeat_saves_once_and_undo_brings_the_item_back_with_its_history(workspace):
    study = start(workspace)
    first = reviewing.progress(workspace, study, FINE.rater).tasks[0].token
    for seconds in (1, 1.1):
        reviewing.answer(workspace, study, first, replace(FINE, seconds=seconds))
    assert reviewing.progress(workspace, study, "reviewer a").last == first
    reviewing.undo(workspace, study, first, FINE.rater)
    again = reviewing.progress(workspace, study, FINE.rater)
    assert (again.done, again.tasks[0].token, again.tasks[0].earlier) == (0, first, FINE)
    assert csv_rows(exported(workspace, study, "csv")) == []
    reviewing.answer(workspace, study, first, replace(FINE, precision=1))
    history = csv_rows(exported(workspace, study, "csv", history=True))
    assert [(row["precision"], row["current"]) for row in history] == [("4", "0"), ("1", "1")]


def test_an_open_study_keeps_its_clips_and_its_secrets_and_a_closed_one_its_report(workspace):
    study = start(workspace, 2)
    references.add(workspace, 1, ["added later"])
    review(workspace, study, "A", lambda task: replace(FINE, comment=" ".join(task.references)))
    caption = captions.get(workspace, 1)
    assert ratings.current(workspace, caption.id) == []
    with pytest.raises(UserError, match="open study 'Pilot'"):
        videos.delete(workspace, videos.get(workspace, caption.video_id))
    studies.set_closed(workspace, study, True)
    [rating] = ratings.current(workspace, caption.id)
    assert (rating.precision, "added later" in rating.comment) == (4, False)
    before = exported(workspace, study, "json")
    videos.delete(workspace, videos.get(workspace, caption.video_id))
    assert exported(workspace, study, "json") == before


@pytest.mark.parametrize(
    "fault", [{"precision": 0}, {"wrong_words": (40,)}, {"rater": " "}, {"correction": "x" * 5001}]
)
def test_a_faulty_answer_is_refused(workspace, fault):
    study = start(workspace)
    with pytest.raises(UserError):
        reviewing.answer(
            workspace, study, reviewing.progress(workspace, study, "A").tasks[0].token, replace(FINE, **fault)
        )
    assert studies.ratings_given(workspace, study) == 0


def test_the_rubrics_report_can_be_recomputed_from_the_csv(workspace):
    study, rng = start(workspace, 12, human=True, controls=3), Random(0)

    def judge(task):
        precision = rng.randint(*((3, 5) if "shown" in task.captions[0] else (1, 4)))
        outcome = rng.choices(["rated", "skipped", "broken"], [20, 1, 1])[0]
        return Rating("", precision, rng.randint(1, 5), rng.random() < 0.8, outcome=outcome, seconds=rng.random())

    review(workspace, study, "ABC", judge)
    report, table = (
        json.loads(exported(workspace, study, "json")),
        pd.read_csv(io.BytesIO(exported(workspace, study, "csv"))),
    )
    rated = table.query("outcome == 'rated' and control == 0")
    means = rated.pivot_table("precision", "clip", "system")
    for system in (*SYSTEMS, "Human"):
        by_clip = means[system].dropna()
        interval = bootstrap([by_clip], lambda x, axis: x.mean(axis), method="percentile", n_resamples=2000, rng=0)
        expected = [by_clip.mean(), *interval.confidence_interval]
        assert list(report["systems"][system]["precision"].values()) == pytest.approx(expected)
    assert len(report["differences"]) == 3
    for first, second, gaps in report["differences"]:
        assert gaps["precision"]["value"] == pytest.approx((means[first] - means[second]).mean())
    assert report["alpha"]["recall"] == pytest.approx(ordinal_alpha(rated.reviewer, rated["item"], rated.recall))
    items = rated.groupby("item").agg({"cider": "first", "precision": "mean"})
    assert report["tau"]["cider"]["precision"] == pytest.approx(kendalltau(items.cider, items.precision).statistic)
    for reviewer in report["reviewers"]:
        own = table[(table.reviewer == reviewer["name"]) & (table.outcome == "rated")]
        assert reviewer["median_seconds"] == pytest.approx(own.seconds.median())
        assert reviewer["controls_passed"] == len(own.query("control == 1 and precision <= 2"))
    spread = rated.groupby("item")[["precision", "recall"]].var().sum(axis=1)
    assert spread[report["disputed"][0]["item"]] == pytest.approx(spread.max())
    assert report["broken"] == sorted(set(table.query("outcome == 'broken'")["clip"]))


def test_a_against_b_gives_win_rates_and_shows_who_does_not_look(workspace):
    study = start(workspace, 6, kind="ab", controls=2)

    def careful(task):
        number = task.references[0].split()[2]
        merits = [2 * (number in text.split()) + ("shown" in text) for text in task.captions]
        return Rating(preference="AB"[merits[1] > merits[0]])

    review(workspace, study, "AB", careful)
    review(workspace, study, ["Careless"], lambda task: Rating(preference="tie"))
    report = json.loads(exported(workspace, study, "json", names=True))
    assert [(one["name"], one["controls_passed"]) for one in report["reviewers"]][1:] == [("B", 2), ("Careless", 0)]
    assert report["systems"][SYSTEMS[0]]["win"]["value"] == pytest.approx(2.5 / 3)
    table = pd.read_csv(io.BytesIO(exported(workspace, study, "csv")))
    assert table.query("control == 0").groupby("system").win.mean()[SYSTEMS[0]] == pytest.approx(2.5 / 3)
    assert (table.system == DECOY).sum() == 6
    report = json.loads(exported(workspace, study, "json", without=["careless"]))
    assert report["alpha"] == {"win": 1}
    assert report["differences"] == [[*SYSTEMS, {"win": {"value": 1, "low": 1, "high": 1}}]]


@pytest.mark.parametrize("kind", ["rubric", "ab"])
def test_a_report_on_nothing_or_on_one_answer_says_undefined(workspace, kind):
    study = start(workspace, kind=kind)
    assert json.loads(exported(workspace, study, "json"))["systems"] == {}
    task = reviewing.progress(workspace, study, FINE.rater).tasks[0]
    reviewing.answer(workspace, study, task.token, replace(FINE, preference="A"))
    report = json.loads(exported(workspace, study, "json"))
    assert set(report["alpha"].values()) == set(report["tau"]["cider"].values()) == {None}
    assert b"undefined" in exported(workspace, study, "tex")


def test_the_command_line_runs_a_study_and_peoples_text_stays_text(workspace, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(cli, ["study", *map(str, arguments), "--data", str(workspace.database.parent)])

    name, (first, second) = r"100% \input{x}", add_runs(workspace, 3)
    assert "6 items on 3 clips" in run("create", name, "--run", first, "--run", second, "--ratings", 1).stdout
    assert "already a study" in str(run("create", name, "--run", first).exception)
    review(workspace, studies.named(workspace, name), ["=Real Name"], lambda task: replace(FINE, comment="=1+1"))
    run("close", name)
    assert run("list").stdout == f"{name}\tclosed\t6 of 6 ratings\n"
    for file, *options in (["a.csv"], ["names.csv", "--names"], ["table.tex"]):
        assert run("export", name, tmp_path / file, *options).exit_code == 0
    assert {(row["reviewer"], row["comment"]) for row in csv_rows((tmp_path / "a.csv").read_bytes())} == {
        ("R1", "'=1+1")
    }
    assert csv_rows((tmp_path / "names.csv").read_bytes())[0]["reviewer"] == "'=Real Name"
    latex = (tmp_path / "table.tex").read_text("utf-8")
    assert r"100\% {\textbackslash}input\{x\}" in latex and r"{Wombat\_2 \& co} & $4.00$" in latex
    assert "has not reviewed" in str(run("export", name, tmp_path / "a.tex", "--without", "nobody").exception)
