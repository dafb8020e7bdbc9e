from dataclasses import replace

import numpy as np
import pytest

from app.views import markup, series
from app.views.figure import render_figure
from core.trace import CandidateTrace
from core.what_if import WhatIf
from store.captions import CaptionRecord

RECORD = CaptionRecord(1, "a caption", 1, "clip.mp4", "video", "model.safetensors", "model", "2027-01-01")


def test_a_long_curve_is_thinned_without_losing_a_peak(trace):
    differences = np.zeros(100_000)
    differences[54_321] = 0.9
    times, heights = series.curve(replace(trace, times=tuple(range(100_000)), differences=tuple(differences)))
    assert len(times) == series.MAX_POINTS
    assert times[heights.index(0.9)] == 54_321


@pytest.mark.parametrize(("kind", "signature"), [("pdf", b"%PDF"), ("png", b"\x89PNG"), ("svg", b"<?xml")])
def test_the_figure_is_drawn_whatever_the_words(trace, kind, signature):
    awkward = replace(trace, words=(replace(trace.words[0], word=r"$\nonsense{$"), *trace.words))
    assert render_figure(awkward, kind).startswith(signature)


def test_a_blank_video_has_a_curve_and_nothing_to_vary(trace):
    blank = replace(trace, words=(), keyframes=(), channel_weights=(), candidates=())
    page = markup.inspector(RECORD, blank, is_current=True)
    assert 'class="difference"' in page and "what-if" not in page
    assert b"Blank video" in render_figure(blank, "svg")


def test_the_threshold_line_is_crossed_at_each_cut(trace):
    line = np.interp(trace.cuts, *series.threshold(trace))
    assert trace.cuts and (np.interp(trace.cuts, trace.times, trace.differences) > line).all()


@pytest.mark.parametrize(("margin", "verdict"), [(0.1, "A search error"), (-0.1, "No search error")])
def test_a_traced_sentence_is_judged_by_the_merit_that_chooses_captions(trace, margin, verdict):
    traced = CandidateTrace("another sentence", trace.candidates[0].merit + margin, -9)
    assert verdict in markup.comparison(RECORD, trace, replace(trace, traced=traced), WhatIf(sentence=traced.text))
