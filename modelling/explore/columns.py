"""A table's columns as numbers, dates, seasons and labels, each read once."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype, is_timedelta64_dtype

from modelling.errors import InputError
from modelling.explore.choice import MOST_GROUPS, Choice
from modelling.labels import calendar, in_order, labels_of
from modelling.numerics import Floats, Ints
from modelling.roles.meaning import Roles
from modelling.roles.proposal import propose_roles
from modelling.wording.measures import Measure
from modelling.wording.phrases import plural

_GLANCE = 5_000  # rows that decide whether a column has few values
_FEW_VALUES = 12
_ENOUGH_OCCASIONS = 8
_SECONDS_A_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Labels:
    """Each row's place in `names`, or -1 where it is blank."""

    codes: Ints
    names: list[str]

    @cached_property
    def commonest(self) -> list[str]:
        counts = np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:]
        return [self.names[i] for i in np.argsort(-counts, kind="stable")]

    def among(self, names: list[str]) -> "Labels":
        """With only these names, in this order. Rows with any other count as blank."""
        places = {name: place for place, name in enumerate(names)}
        moved = np.array([*(places.get(name, -1) for name in self.names), -1])
        return Labels(moved[self.codes], names)


class Columns:
    """A table and its roles. Where matches have no column for their total or margin, those are added."""

    def __init__(self, table: pd.DataFrame, roles: Roles) -> None:
        self.roles = roles
        self.added = _score_sums(table, roles)
        self.table = table.assign(**{name: _summed(table, roles, sign) for name, sign in self.added.items()})
        self._labels: dict[str, Labels] = {}
        self._tries: dict[str, str | None] = {}
        self.kinds = {column: self._kind(column) for column in self.table.columns if self.table[column].notna().any()}

    def of_kind(self, *kinds: str) -> list[str]:
        """The columns that are any of "number", "date", "season" and "label"."""
        return [column for column, kind in self.kinds.items() if kind in kinds]

    @cached_property
    def groupings(self) -> list[str]:
        """The columns that can split the rows into groups."""
        few = [column for column in self.of_kind("number") if self.has_few_values(column)]
        return [*self.of_kind("label", "season"), *few]

    @cached_property
    def titles(self) -> dict[str, str]:
        """What to call each column in a list. Two that share a name go by their own."""
        titles = {column: self.measure(column).title for column in self.kinds}
        repeats = Counter(titles.values())
        return {column: title if repeats[title] == 1 else column for column, title in titles.items()}

    @cached_property
    def units(self) -> list[str]:
        """The columns whose repeated labels tie rows together: athletes, teams, and then races and seasons."""
        roles = self.roles
        least = {roles.contest: _ENOUGH_OCCASIONS, roles.season: _ENOUGH_OCCASIONS, roles.who: 2, roles.against: 2}
        named = [roles.who, roles.against, roles.contest, roles.season]
        present = [column for column in dict.fromkeys(named) if column is not None and column in self.kinds]
        repeated = [column for column in present if not self.table[column].dropna().is_unique]
        return [column for column in repeated if len(self.labels(column).names) >= least[column]]

    def has_few_values(self, column: str, most: int = _FEW_VALUES) -> bool:
        values = self.table[column]
        return values.iloc[:_GLANCE].nunique() <= most and values.nunique() <= most

    def axis_kind(self, column: str) -> str:
        """A column's kind when another is shown against it. Two numbers, such as 0 and 1, are then labels."""
        if self.kinds[column] == "number" and self.has_few_values(column, most=2):
            return "label"
        return self.kinds[column]

    def phrase(self, column: str, label: str) -> str:
        """A label in a sentence. A number or a yes needs its column's name: "soreness 4", "races with rain"."""
        name, values = self.measure(column).name, set(self.labels(column).names[:3])
        if values in ({"0", "1"}, {"False", "True"}):
            return f"{plural(self.roles.row_noun)} {'with' if label in ('1', 'True') else 'without'} {name}"
        return f"{name} {label}" if self.kinds[column] == "number" else label

    def measure(self, column: str) -> Measure:
        if column in self.added:
            return Measure(name=column, unit=self.roles.score_unit if self.added[column] > 0 else "number")
        return self.roles.measure(column)

    def numbers(self, column: str) -> Floats:
        """Blank and infinite values are NaN. Dates are days since 1970."""
        values = self.table[column]
        if is_datetime64_any_dtype(values):
            values = (values.dt.tz_localize(None) - pd.Timestamp(0)).dt.total_seconds() / _SECONDS_A_DAY
        elif is_timedelta64_dtype(values):
            values = values.dt.total_seconds()
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def labels(self, column: str) -> Labels:
        """Seasons come in order, with any that are missing between them."""
        if column not in self._labels:
            codes, values = pd.factorize(self.table[column])
            found = Labels(codes, labels_of(pd.Series(values)).tolist())
            if self.kinds[column] == "season":
                found = found.among(calendar(found.names))
            elif len(found.names) <= _FEW_VALUES:
                found = found.among(in_order(found.names))
            self._labels[column] = found
        return self._labels[column]

    def tries_of(self, column: str) -> str | None:
        """The column of tries that a column counts hits out of, if there is one."""
        if column == self.roles.outcome:
            return self.roles.tries
        if column not in self._tries:
            self._tries[column] = propose_roles(self.table.head(_GLANCE), self.roles.corrected(outcome=column)).tries
        return self._tries[column]

    def usual_per(self, column: str) -> str | None:
        """What a column is usually counted out of: its tries or, for the outcome, an exposure that varies."""
        if self.kinds[column] != "number":
            return None
        exposure = self.roles.exposure if column == self.roles.outcome else None
        return self.tries_of(column) or self._first_varied(exposure)

    def first_choice(self) -> Choice:
        """The outcome against age, time or its likeliest predictor, by competition where there are a few."""
        roles = self.roles
        spoken_for = (roles.when, roles.age, roles.mark, roles.tries, roles.exposure, roles.minute, *roles.identifiers)
        numbers = [column for column in self.of_kind("number") if column not in spoken_for]
        show = self._first_varied(roles.outcome, *self.added, *numbers, *self.of_kind("number", "label"))
        if show is None or self.kinds[show] not in ("number", "label"):
            raise InputError("The table has no column of numbers or labels that varies. Check the columns' types.")
        likely: tuple[str | None, ...] = (
            roles.mark,
            roles.age,
            roles.season,
            roles.when,
            *roles.explains,
            *self.of_kind("date"),
        )
        if roles.row == "head_to_head":
            likely = (*roles.explains, *numbers, *likely)
        against = self._first_varied(*(column for column in likely if column != show))
        by = self._first_varied(roles.competition)
        # Times over different courses share no scale, so they are kept apart however many the courses are.
        if by and len(self.labels(by).names) > MOST_GROUPS and self.measure(show).unit != "time":
            by = None
        return Choice(show=show, against=against, by=by, per=self.usual_per(show))

    def _first_varied(self, *columns: str | None) -> str | None:
        for column in columns:
            if column is not None and column in self.kinds:
                known = self.table[column].dropna()
                if (known != known.iloc[0]).any():
                    return column
        return None

    def _kind(self, column: str) -> str:
        roles, values = self.roles, self.table[column]
        if is_datetime64_any_dtype(values):
            return "date"
        if column == roles.season:
            return "season"
        if column in (roles.who, roles.against, roles.contest, roles.competition, roles.stage) or is_bool_dtype(values):
            return "label"
        if is_numeric_dtype(values) or is_timedelta64_dtype(values):
            return "number"
        return "label"


def _score_sums(table: pd.DataFrame, roles: Roles) -> dict[str, int]:
    """The columns to add, each with the sign that the second side's score takes in it."""
    if not roles.has_scores:
        return {}
    margin = "home margin" if roles.row == "match" else "margin"
    sums = {f"total {roles.score_unit}": 1, margin: -1}
    if roles.row == "match" and roles.outcome is not None:
        sums = {margin: -1}
    return {name: sign for name, sign in sums.items() if name not in table.columns}


def _summed(table: pd.DataFrame, roles: Roles, sign: int) -> pd.Series:
    assert roles.score is not None and roles.score_against is not None
    return roles.score.of(table) + sign * roles.score_against.of(table)
