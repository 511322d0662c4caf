"""The marks that Explore's charts share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from modelling.charts import theme
from modelling.charts.axes import row_axis
from modelling.explore.selection import Selection
from modelling.wording.measures import Measure
from modelling.wording.phrases import shortened


def hover(measure: Measure, values: ArrayLike, places: list[str], group: str) -> dict[str, Any]:
    """A trace's hover text: the group, the place, and the value in its unit."""
    start = f"{group}, " if group else ""
    texts = [
        theme.escaped(f"{start}{place}: {measure.amount(value)}")
        for place, value in zip(places, np.asarray(values), strict=True)
    ]
    return {"customdata": texts, "hovertemplate": "%{customdata}<extra></extra>"}


def in_legend(group: str, listed: bool) -> dict[str, Any]:
    """Ties a trace to its group, so that a click in the legend hides all of the group's traces."""
    name = theme.escaped(group)
    return {"name": name, "legendgroup": name, "showlegend": listed and bool(group)}


def legend(chosen: Selection) -> dict[str, Any]:
    """With a title where the groups are bare numbers."""
    by = chosen.choice.by
    if by is None or all(chosen.phrase(group) == group for group in chosen.groups):
        return {}
    return {"title": {"text": theme.escaped(chosen.columns.measure(by).title)}}


def label_axis(names: list[str]) -> dict[str, Any]:
    """An upright axis with a place for each name, the first at the top."""
    return row_axis([shortened(name, 44) for name in names]) | {"fixedrange": True}
