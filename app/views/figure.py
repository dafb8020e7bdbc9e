"""A trace as one figure for a paper or a slide."""

import base64
import io
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread

from app.views import series
from app.views.series import BLUE, GREY, ORANGE
from core.trace import Trace


def render_figure(trace: Trace, kind: str) -> bytes:
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    figure.suptitle(textwrap.fill(trace.caption, 90) or "Blank video", fontsize=15, parse_math=False)
    rows = figure.add_gridspec(2, height_ratios=[1, 3.2])
    strip, plots = figure.add_subfigure(rows[0]), figure.add_subfigure(rows[1])
    for number, keyframe in enumerate(trace.keyframes, 1):
        axes = strip.add_subplot(1, len(trace.keyframes), number, title=f"Keyframe {number}, {keyframe.time:.1f} s")
        axes.imshow(imread(io.BytesIO(base64.b64decode(keyframe.thumbnail)), "jpeg"))
        axes.set_axis_off()
    grid = plots.add_gridspec(2, 2, width_ratios=[3, 2])
    _draw_curve(plots.add_subplot(grid[0, 0]), trace)
    if trace.words:
        _draw_channels(plots.add_subplot(grid[1, 0]), trace)
        _draw_attention(plots.add_subplot(grid[:, 1]), trace)
    output = io.BytesIO()
    figure.savefig(output, format=kind, dpi=150)
    return output.getvalue()


def _draw_curve(axes: Axes, trace: Trace) -> None:
    axes.plot(*series.curve(trace), color=BLUE, linewidth=1)
    axes.plot(*series.threshold(trace), color=ORANGE, linewidth=1, linestyle="dashed", label="Threshold")
    for start, end in series.left_out(trace):
        axes.axvspan(start, end, color=GREY, alpha=0.3, linewidth=0)
    axes.vlines(trace.cuts, 0, 1, GREY, "dotted", label="Cut")
    axes.scatter(*series.keyframe_points(trace), color=ORANGE, zorder=3, label="Keyframe")
    axes.set(
        title="Difference from the previous frame",
        xlabel="Seconds",
        xlim=(trace.start, trace.duration),
        ylim=(-0.05, 1.25),
    )
    axes.legend(loc="upper right", ncols=3, frameon=False)


def _draw_channels(axes: Axes, trace: Trace) -> None:
    channels = series.channels(trace)
    ranks = np.arange(len(channels.weights))
    axes.fill_between(ranks, channels.low, channels.high, color=GREY, alpha=0.25, linewidth=0, label="Usual range")
    for label, colour, chosen in (("This video", BLUE, ~channels.unusual), ("Unusual", ORANGE, channels.unusual)):
        axes.scatter(ranks[chosen], channels.weights[chosen], 6, colour, label=label)
    axes.set(title="SASM channel weights", xlabel="Channels, by usual weight", xticks=[], ylim=(-0.05, 1.25))
    axes.legend(loc="upper left", ncols=3, frameon=False)


def _draw_attention(axes: Axes, trace: Trace) -> None:
    shares = np.array([[*word.attention, word.sentinel] for word in trace.words])
    is_sentinel = np.indices(shares.shape)[1] == len(trace.keyframes)
    for colours, hidden in (("Blues", is_sentinel), ("Greys", ~is_sentinel)):  # as on the page
        axes.imshow(np.ma.array(shares, mask=hidden), colours, vmin=0, vmax=1, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        word, label = trace.words[row], f"{share:.0%}"
        if word.known and column < len(word.without):
            label += f"\n({word.change_without(column):+.0%})"
        axes.text(column, row, label, ha="center", va="center", color="white" if share > 0.55 else "black")
    axes.set_xticks(range(shares.shape[1]), [*map(str, range(1, shares.shape[1])), "Sentinel"])
    axes.set_yticks(range(len(shares)), [word.word for word in trace.words], parse_math=False)
    axes.set(title="Attention of each word", xlabel="Keyframe")
    if trace.words[0].without:
        axes.set_xlabel("Keyframe (change in the word's probability without it)")
