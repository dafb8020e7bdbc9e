"""The page's interactive plots."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from app.views import series
from app.views.series import BLUE, GREY, ORANGE
from core.trace import Trace

FAINT = "rgba(124, 135, 153, 0.22)"
CLEAR = "rgba(0, 0, 0, 0)"


def difference_plot(trace: Trace) -> go.Figure:
    times, differences = series.curve(trace)
    keyframe_times, heights = series.keyframe_points(trace)
    lines = [
        go.Scatter(
            x=times,
            y=differences,
            name="Difference",
            mode="lines",
            line={"color": BLUE, "width": 1.5},
            hovertemplate="%{y:.3f} at %{x:.2f} s<extra></extra>",
        ),
        go.Scatter(
            x=[x for cut in trace.cuts for x in (cut, cut, None)],
            y=[0, 1, None] * len(trace.cuts),
            name="Cut",
            mode="lines",
            line={"color": GREY, "width": 1, "dash": "dot"},
            hoverinfo="skip",
        ),
        go.Scatter(
            x=keyframe_times,
            y=heights,
            name="Keyframe",
            mode="markers+text",
            text=[str(number) for number, _ in enumerate(heights, 1)],
            textfont={"color": "black", "size": 11},
            marker={"color": ORANGE, "size": 18},
            cliponaxis=False,
            hovertemplate="Keyframe %{text} at %{x:.2f} s<extra></extra>",
        ),
    ]
    return _figure(
        lines, {"title": "Seconds", "range": [0, trace.duration]}, {"title": "Difference", "range": [-0.06, 1.04]}
    )


def channel_plot(trace: Trace) -> go.Figure | None:
    if not trace.channel_weights:
        return None
    channels = series.channels(trace)
    edge = {"mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    band = [
        go.Scatter(y=channels.low.tolist(), showlegend=False, **edge),
        go.Scatter(y=channels.high.tolist(), name="Usual in training", fill="tonexty", fillcolor=FAINT, **edge),
    ]
    dots = [
        go.Scatter(
            x=np.flatnonzero(chosen).tolist(),
            y=channels.weights[chosen].tolist(),
            customdata=channels.numbers[chosen].tolist(),
            name=name,
            mode="markers",
            marker=marker,
            hovertemplate="Channel %{customdata}: %{y:.3f}<extra></extra>",
        )
        for name, chosen, marker in (
            ("This video", ~channels.unusual, {"color": BLUE, "size": 4}),
            ("Unusual", channels.unusual, {"color": ORANGE, "size": 7, "symbol": "diamond"}),
        )
    ]
    across = {
        "title": f"{len(channels.numbers)} channels, by usual weight",
        "showticklabels": False,
        "range": [-3, len(channels.numbers) + 2],
    }
    return _figure(band + dots, across, {"title": "Weight", "range": [-0.06, 1.04]})


def _figure(data: list[go.Scatter], across: dict[str, Any], up: dict[str, Any]) -> go.Figure:
    layout = {
        "template": "none",
        "height": 220,
        "margin": {"l": 48, "r": 12, "t": 26, "b": 40},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "font": {"color": GREY, "family": "system-ui, sans-serif", "size": 12},
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "xaxis": {"showgrid": False, "zeroline": False, **across},
        "yaxis": {"gridcolor": FAINT, "zeroline": False, "fixedrange": True, **up},
    }
    return go.Figure(data, layout)
