"""The rounding error of a float sum against n, a line for each order of addition."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from ...core.trace.data import Origin
from ..canvas.palette import Theme, chart_layout
from .titles import titled

MARKS = (("circle", "solid"), ("diamond", "dash"), ("square", "solid"))


def error_figure(
    sizes: Sequence[int],
    errors: Mapping[str, Sequence[float]],
    origin: Origin,
    about: str,
    theme: Theme = "light",
) -> go.Figure:
    figure = go.Figure(layout=chart_layout(theme))
    for (order, each), (symbol, dash) in zip(errors.items(), MARKS, strict=True):
        figure.add_scatter(
            name=order,
            x=list(sizes),
            y=list(each),
            mode="lines+markers",
            line={"dash": dash},
            marker={"symbol": symbol, "size": 8},
            hovertemplate="n = %{x:,}: %{y:.1e}",
        )
    return figure.update_layout(
        height=360,
        xaxis={"title": "values summed (n)", "type": "log", "tickvals": list(sizes), "tickformat": ","},
        yaxis={"title": "relative error", "type": "log", "exponentformat": "power", "dtick": "D2"},
    ).update_layout(titled("Error of a float32 sum, by order of addition", origin.label, theme, about))
