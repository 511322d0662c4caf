"""Refuses models that are too large to fit, or whose levels cannot be told from chance."""

from collections.abc import Sequence

from modelling.errors import InputError
from modelling.multilevel.drifts import Paths
from modelling.multilevel.engine.layout import Layout
from modelling.multilevel.families.base import Family, Outcome
from modelling.multilevel.levels import Level
from modelling.multilevel.specification import Specification
from modelling.wording.phrases import listed, quoted

MAX_NUMBERS = 150_000_000  # in any one array
MAX_CROSSED = 4_000  # effects that all touch each other once the sparse ones are eliminated


def check_rows(model: Specification, family: Family, outcome: Outcome, columns: int, levels: Sequence[Level]) -> None:
    rows = len(outcome.y)
    if rows * max(columns, len({column for level in levels for column in level.effects}) ** 2) > MAX_NUMBERS:
        raise InputError(
            f"{rows:,} rows by the {columns} coefficients of {quoted(v.column for v in model.predictors)} "
            "is too large to fit. Filter the rows, or make a column with many labels a level."
        )
    for level in levels:
        if level.grouping.units == rows and family.explains_lone_rows(outcome):
            raise InputError(
                f"The level '{level.name}' has one row a unit, so it cannot be told from chance. Remove the level."
            )


def check_crossing(layout: Layout, terms: Sequence[Level | Paths]) -> None:
    if 4 * len(layout.effect_of) * layout.effect_of.size > MAX_NUMBERS:
        fault = f"have {len(layout.effect_of)} effects in each of {len(layout.cells):,} combinations, too many to fit"
    elif layout.tree is not None:
        return
    elif (
        widest := max(sizes := [0, *(len(b.rows) + len(b.below) for b in layout.sparse.ordering.blocks)])
    ) > MAX_CROSSED:
        fault = f"are so interwoven that {widest:,} effects must be solved together; the most is {MAX_CROSSED:,}"
    elif 4 * sum(size**2 for size in sizes) > MAX_NUMBERS:
        fault = f"leave {len(sizes) - 1:,} sets of up to {widest:,} effects to be solved together, too many to fit"
    else:
        return
    counts = [f"'{t.name}' ({t.grouping.units:,} {'units' if isinstance(t, Level) else 'points'})" for t in terms]
    raise InputError(f"The levels {listed(counts, 8)} {fault}. Filter the rows, or remove a level or a slope.")
