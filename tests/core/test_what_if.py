import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UserError
from core.features.extract import Footage
from core.keyframes import KeyframeOptions
from core.video.survey import survey_video
from core.what_if import WhatIf
from tests.clips import SAMPLES, scenes, write_video

BIKES = SAMPLES / "bikes.mp4"


@pytest.fixture(scope="module")
def survey():
    return survey_video(BIKES)


@pytest.fixture(scope="module")
def vary(captioner):
    footage = Footage()
    return lambda **changes: captioner.caption(BIKES, WhatIf(**changes), footage)


@given(st.integers(1, 12), st.floats(0, 8), st.floats(1, 20), st.lists(st.floats(0, 9.5), max_size=3))
def test_keyframes_are_ordered_and_lie_in_the_range_or_at_a_pin(survey, count, start, length, pins):
    selection = WhatIf(count=count, start=start, end=start + length, pin=pins).select(survey, KeyframeOptions())
    times = np.array([keyframe.candidate.time for keyframe in selection.keyframes])
    assert (np.diff(times) > 0).all() and 1 <= len(times) <= count + len(pins)
    assert all(abs(times - pin).min() < 0.2 for pin in pins)
    assert all(start <= time < start + length or any(abs(time - pin) < 0.2 for pin in pins) for time in times)


def test_a_higher_threshold_finds_fewer_cuts(vary, trace):
    assert len(vary(threshold=0.95).cuts) < len(trace.cuts)


def test_a_long_video_is_looked_at_closely_where_asked(captioner, tmp_path):
    video = write_video(tmp_path / "long.mp4", scenes(300, 6, 300), rate=3)
    times = [keyframe.time for keyframe in captioner.caption(video, WhatIf(start=100, end=102, pin=(7,))).keyframes]
    assert len(times) == 5 and times[0] == pytest.approx(7)
    assert all(100 <= time < 102 for time in times[1:])


def test_what_cannot_be_done_is_refused_with_the_cause(vary, trace):
    for changes, cause in (
        ({"drop": [keyframe.time for keyframe in trace.keyframes]}, "no frame"),
        ({"start": 99}, "must start before"),
        ({"sentence": "?!"}, "needs 1 to"),
        ({"sentence": "word " * 61}, "this has 61"),
    ):
        with pytest.raises(UserError, match=cause):
            vary(**changes)


def test_tracing_a_candidate_gives_the_numbers_that_the_search_saw(vary, trace):
    assert vary(sentence=trace.caption.upper() + ".").words == trace.words
    for candidate in trace.candidates:
        traced = vary(sentence=candidate.text).traced
        assert (traced.merit, traced.log_probability) == pytest.approx(
            (candidate.merit, candidate.log_probability), abs=1e-3
        )


def test_a_word_outside_the_vocabulary_is_marked(vary):
    assert [word.known for word in vary(sentence="a xylocarp rolls").words] == [True, False, True]


def test_faithfulness_is_what_dropping_each_keyframe_does(vary, trace):
    tested = vary(faithfulness=True)
    for index, keyframe in enumerate(trace.keyframes):
        dropped = vary(drop=[keyframe.time], sentence=trace.caption)
        assert [word.without[index] for word in tested.words] == pytest.approx(
            [word.probability for word in dropped.words], rel=1e-3
        )


def test_attention_finds_the_half_of_a_joined_clip_that_a_word_is_about(captioner, tmp_path):
    halves = [survey_video(SAMPLES / f"{name}.mp4").candidates[:4] for name in ("dog", "cockatoo")]
    video = write_video(tmp_path / "joined.mp4", [frame.picture for half in halves for frame in half], rate=3)
    for sentence, half in (("a dog", slice(2)), ("a parrot", slice(2, 4))):
        article, animal = captioner.caption(video, WhatIf(sentence=sentence, faithfulness=True)).words
        assert sum(animal.attention[half]) > 0.7
        assert article.sentinel > animal.sentinel
