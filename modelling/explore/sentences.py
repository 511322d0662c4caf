"""Explore's headlines. They have no verb that would have to agree with a column's name."""

from collections.abc import Mapping

from modelling.wording.measures import Measure
from modelling.wording.phrases import opening


def more_of(measure: Measure, up: bool) -> str:
    """ "more goals", "faster time", "higher load"."""
    return f"{measure.comparative(up)} {measure.name}"


def value_text(measure: Measure, value: float) -> str:
    """A value in a sentence that has already said what is counted."""
    return measure.figure(value) if measure.is_counted else measure.amount(value)


def extremes(measure: Measure, averages: Mapping[str, float]) -> str:
    """The highest and the lowest average, the better first. Each key is a phrase, such as "in 2019/20"."""
    if len(averages) == 1:
        ((where, value),) = averages.items()
        return f"Average {measure.name} {where}: {value_text(measure, value)}"
    if len({value_text(measure, value) for value in averages.values()}) == 1:
        return f"Average {measure.name}: {value_text(measure, max(averages.values()))} throughout"
    parts = []
    for up in (not measure.lower_is_better, bool(measure.lower_is_better)):
        value = max(averages.values()) if up else min(averages.values())
        level = [where for where, other in averages.items() if other == value]
        word = measure.superlative(up) if len(level) == 1 else f"joint {measure.superlative(up)}"
        parts.append(f"{word} {level[0]} ({value_text(measure, value)})")
    return f"{opening(measure.name)} on average: {parts[0]}, {parts[1]}"
