"""Values that cannot be right. They are named and kept: only the user knows which figure is the wrong one."""

from collections.abc import Iterator
from itertools import pairwise

import pandas as pd

from modelling.cells import Mask
from modelling.labels import label_text, labels_of
from modelling.roles.blanks import are_failures_among
from modelling.roles.meaning import WINS, Roles
from modelling.tables.football import impossible_in_football
from modelling.wording.phrases import counted

_CODES_FOR_MISSING = (-99, -999, -9999)


def impossible_values(table: pd.DataFrame, roles: Roles) -> list[str]:
    """A sentence for each kind of impossible value, with its first row."""
    found = []
    for rows, fault in _faults(table, roles):
        count = int(rows.sum())
        if count:
            where = _where(table, roles, rows.to_numpy())
            found.append(f"{counted(count, 'row')} with {fault} ({'first: ' if count > 1 else ''}{where}).")
    return found


def _faults(table: pd.DataFrame, roles: Roles) -> Iterator[tuple[pd.Series, str]]:
    numbers = {str(name): column for name, column in table.items() if column.dtype.kind in "if"}
    scores = [name for score in (roles.score, roles.score_against) if score for name in score.columns]
    times = []
    for name, column in numbers.items():
        unit, lowest = roles.measure(name).unit, column.min()
        if lowest in _CODES_FOR_MISSING and not column.between(lowest, 0, "neither").any():
            yield column == lowest, f"{lowest:g} in '{name}', which looks like a code for a missing value"
        elif (name in scores or unit == "count") and unit != WINS:
            if ((column < 0) | (column % 1 > 0)).mean() < 0.1:  # more than that, and they are averages or differences
                yield (column < 0) | (column % 1 > 0), f"a negative or fractional count in '{name}'"
        elif unit == "time" and column.quantile(0.1) > column.median() / 4:  # unlike gaps, which start at zero
            times.append(name)
            yield column <= 0, f"a time of zero or less in '{name}'"
    if roles.row == "result" and roles.outcome in numbers and roles.outcome not in times:
        results = numbers[roles.outcome]
        if are_failures_among(results):
            yield results <= 0, f"zero or less in '{roles.outcome}', which looks like a foul or a failed attempt"
    for earlier, later in pairwise(times if roles.has_races else []):
        if numbers[later].median() > 1.2 * numbers[earlier].median():  # running times, not lap times
            yield (numbers[later] <= numbers[earlier]) & (numbers[later] > 0), f"'{later}' no later than '{earlier}'"
    if roles.tries in numbers and roles.outcome in numbers:
        yield numbers[roles.outcome] > numbers[roles.tries], f"more '{roles.outcome}' than '{roles.tries}'"
    if roles.row in ("match", "side") and roles.who and roles.against:
        yield labels_of(table[roles.who]) == labels_of(table[roles.against]), "a team playing itself"
    yield from impossible_in_football(numbers)


def _where(table: pd.DataFrame, roles: Roles, rows: Mask) -> str:
    position = int(rows.argmax())
    naming = dict.fromkeys(name for name in (roles.when, roles.contest, roles.who, roles.against) if name)
    values = [table[name].iloc[position] for name in naming]
    return ", ".join(label_text(value) for value in values if pd.notna(value)) or f"row {position + 1:,} of the table"
