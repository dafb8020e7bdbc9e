from dataclasses import replace

import numpy as np
import pytest

from app.views import plots, series
from app.views.figure import render_figure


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


def test_a_blank_video_has_a_curve_and_no_channels(trace):
    blank = replace(trace, words=(), keyframes=(), channel_weights=())
    assert plots.difference_plot(blank).data[0].y == trace.differences
    assert plots.channel_plot(blank) is None
    assert b"Blank video" in render_figure(blank, "svg")
