import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.scoring import scored_search
from core.rubric import Rating
from store import captions, collections, ratings, references, runs, tags
from store.runs import System
from store.search import Filters


@pytest.fixture
def find(workspace, trace):
    collections.add(workspace, "Set", {"a.mp4": "A", "b.mp4": "B", "c.mp4": "C"})
    references.add_many(workspace, {1: ["a man runs"], 2: ["a woman is cooking pasta"]})
    runs.record(workspace, 1, System("lstm", "lstm", "{}"), {1: "a man runs", 2: "a dog sits"})
    captions.add(workspace, "D", "outside.mp4", "model", "model", trace)
    tags.put(workspace, 2, "Wrong  Object", True)
    for rater, precision in (("Zoë", 1), ("ZOË", 3), ("Reviewer B", 5)):
        ratings.save(workspace, 2, Rating(rater, precision, 4, True, ""))
    return lambda **filters: "".join(hit.name[0] for hit in scored_search(workspace, Filters(**filters), 9)[1])


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({}, "abco"),
        ({"collection": 1}, "abc"),
        ({"run": 1, "order": "worst-score"}, "ba"),
        ({"text": "MAN", "collection": 1}, "a"),  # not "woman"
        ({"text": "pasta cooks"}, "b"),
        ({"text": "pasta", "within": "captions"}, ""),
        ({"text": "c.mp"}, "c"),
        ({"tag": "wrong object"}, "b"),
        ({"min_score": 100}, "a"),
        ({"min_rating": 4, "max_rating": 4}, "b"),  # of each rater's latest
        ({"min_sentinel": 1}, "o"),
        ({"videos": [3, 1], "order": "newest"}, "ca"),
    ],
)
def test_filters_and_orders(find, filters, found):
    assert find(**filters) == found


def test_scores_and_the_index_follow_the_references(find, workspace):
    assert find(min_score=100) == "a"
    references.edit(workspace, 2, 2, "a dog sits")
    references.remove(workspace, 1, 1)
    assert (find(min_score=100), find(text="pasta"), find(text="sits", within="references")) == ("b", "", "b")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.text('"*-^:() _\0').map("NOT {} OR".format))
def test_whatever_is_typed_is_only_text(find, text):
    assert set(find(text=text)) <= set("abco")
