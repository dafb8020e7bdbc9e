"""The page's interactive plot of the channel weights."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from app.views import series
from app.views.series import BLUE, GREY, ORANGE
from core.trace import Trace

FAINT = "rgba(124, 135, 153, 0.22)"
CLEAR = "rgba(0, 0, 0, 0)"


def channel_plot(trace: Trace) -> go.Figure:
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
            hovertemplate="Channel #%{customdata}: %{y:.3f}<extra></extra>",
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


def empty_plot() -> go.Figure:
    return _figure([go.Scatter()], {}, {})


def _figure(data: list[go.Scatter], across: dict[str, Any], up: dict[str, Any]) -> go.Figure:
    layout = {
        "template": "none",
        "height": 220,
        "margin": {"l": 48, "r": 12, "t": 26, "b": 40},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "font": {"color": GREY, "family": "system-ui, sans-serif", "size": 12},
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "xaxis": {"showgrid": False, "zeroline": False, "fixedrange": True, **across},
        "yaxis": {"gridcolor": FAINT, "zeroline": False, "fixedrange": True, **up},
    }
    return go.Figure(data, layout)
