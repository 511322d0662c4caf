"""The columns that say which event a result is in, so that it is set only beside its like."""

import pandas as pd

from modelling.roles.column_facts import Column, Columns
from modelling.roles.meaning import Roles

DISCIPLINES = ("event", "discipline", "distance", "stroke", "apparatus", "test", "exercise")

_ALWAYS_APART = ("discipline", "stroke", "apparatus", "exercise")  # an event or a test may be just an occasion
_SETTINGS = ("course", "pool", "indoor", "indoors", "environment", "activity", "session", "drill")
_MOST_IN_A_DAY = 40
_MOST_SETTINGS = 4


def disciplines(columns: Columns, outcome: Column, who: str | None, when: str | None) -> list[Column]:
    """Such as the event, the length of the pool, or the drill. Each parts results that those before it left mixed."""
    found: list[Column] = []
    if not outcome.is_number:
        return found
    for column in columns.named(DISCIPLINES):
        # Two strokes may lie closer together than the swimmers do, and still far apart for each of them.
        others = [found, [columns[who], *found]] if who else [found]
        always_apart = column.is_label and column.says(_ALWAYS_APART) and 1 < column.distinct <= len(column.values) / 5
        if always_apart or any(spread_within(column, outcome, beside) < 0.5 for beside in others):
            found.append(column)
    if who is None:
        return found

    def is_setting(column: Column) -> bool:
        few = column.distinct <= _MOST_SETTINGS
        named = column.is_label or column.uniques == {0, 1}
        return few and named and spread_within(column, outcome, beside=[columns[who], *found]) < 0.85

    def parts_a_day(column: Column) -> bool:
        """What changes within an athlete's day cannot be a change in their level."""
        assert when is not None
        if not column.is_label or not 1 < column.distinct <= _MOST_IN_A_DAY:
            return False
        each_day = column.cells.groupby([columns[who].cells, columns[when].cells]).nunique()
        return each_day.mean() > 1.5 and spread_within(column, outcome, beside=[columns[who], *found]) < 0.6

    found += columns.named(_SETTINGS, is_setting)[:1]
    if when is not None and columns.sample.duplicated([who, when]).mean() > 1 / 3:
        found += columns.free(parts_a_day)[:1]
    return found


def event_parts(table: pd.DataFrame, roles: Roles) -> tuple[str, ...]:
    """The columns that name an event between them, such as a distance, a stroke and a course."""
    if roles.row != "result" or roles.outcome is None or roles.competition is None:
        return ()
    columns = Columns(table, told={"outcome": roles.outcome, "who": roles.who, "when": roles.when})
    found = disciplines(columns, columns[roles.outcome], roles.who, roles.when)
    return tuple(name for name in columns.all if columns[name] in found)


def spread_within(groups: Column, outcome: Column, beside: list[Column]) -> float:
    """The results' spread within the groups, as a share of what the columns `beside` them leave."""
    if not outcome.is_number or not 1 < groups.distinct <= len(groups.values) / 5:
        return 1.0
    results, others = outcome.cells.astype(float), [column.cells for column in beside]
    parted = results.groupby([*others, groups.cells])
    if others and parted.ngroups > len(results) / 3:  # groups so small would have little spread whatever they were
        return 1.0
    centres = results.groupby(others).transform("median") if others else results.median()
    whole, within = (results - centres).abs().mean(), (results - parted.transform("median")).abs().mean()
    return float(within / whole) if whole > 0 else 1.0
