"""A fit read with its table's roles: its typical row, its units, its timeline, and the words for them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from modelling.labels import joined, label_text, labels_of, names_a_season
from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.time_reading import read_times
from modelling.roles.meaning import Roles
from modelling.roles.proposal import propose_roles
from modelling.seasons.choices import predictor_terms
from modelling.seasons.sentences import Response, described, level_words
from modelling.wording.figures import day_text
from modelling.wording.measures import Measure
from modelling.wording.phrases import counted, listed, opening, plural, rate_name, sentences, singular


def are_seasons(values: pd.Series) -> bool:
    """Whether a column holds seasons, such as 2017/18, or years."""
    labels = (label_text(value) for value in values.dropna().unique()[:500])
    return all(names_a_season(label) for label in labels)


@dataclass(frozen=True)
class Timeline:
    time: str
    series: tuple[str, ...]  # the columns that name each line, if there is more than one


@dataclass(frozen=True, eq=False)
class Study:
    fit: MultilevelFit
    roles: Roles

    @staticmethod
    def of(fit: MultilevelFit, roles: Roles | None = None) -> "Study":
        return Study(fit, roles or propose_roles(fit.table))

    @cached_property
    def predictors(self) -> list[str]:
        """The columns that have a fixed effect, straight or curved."""
        terms = predictor_terms(self.fit.model)
        return list(dict.fromkeys(column for term in terms for variable in term for column in variable.columns))

    @cached_property
    def curved_times(self) -> list[str]:
        """The columns of dates or seasons that have a curve. They are drawn through time, as a drift is."""
        columns = (variable.column for variable in self.fit.model.smooths)
        return [column for column in columns if self.rows[column].dtype.kind not in "biufm"]

    @cached_property
    def numeric_inputs(self) -> list[str]:
        return [column for column in self.fit.numeric_inputs if column not in self.curved_times]

    def times(self, column: str) -> pd.Series:
        """The distinct values of a column of time in order, indexed by their places on a line."""
        values = self.rows[column].drop_duplicates()
        return values.set_axis(read_times(values)[0]).sort_index()

    @cached_property
    def axes(self) -> list[str]:
        """The predictors that a line can run along: those with a random slope first, then by number of values."""
        model = self.fit.model
        sloped = [c for term in model.random for variable in term.effects.variables for c in variable.columns]
        numeric = [column for column in dict.fromkeys([*sloped, *self.predictors]) if column in self.numeric_inputs]

        def worse(column: str) -> tuple[bool, bool, int]:
            return column not in sloped, column in model.time_columns, -len(set(self.fit.numbers(column)[:2000]))

        return sorted(numeric, key=worse)

    @cached_property
    def exposures(self) -> list[str]:
        return [column for column in self.numeric_inputs if column not in self.axes]

    @cached_property
    def middle_row(self) -> int:
        """The row with the median exposure."""
        return int(np.argsort(self.fit.observed["offset"].to_numpy(), kind="stable")[self.fit.n_obs // 2])

    @cached_property
    def typical(self) -> dict[str, object]:
        """Each number at its mean, each category at its commonest label, and the exposure at its median."""
        row: dict[str, object] = {column: self.fit.numbers(column).mean() for column in self.axes}
        row |= {column: self.fit.numbers(column)[self.middle_row] for column in self.exposures}
        row |= {column: self.times(column).iloc[len(self.times(column)) // 2] for column in self.curved_times}
        return row | {column: self.labels([column]).mode().iloc[0] for column in self.fit.categories}

    def completed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """`rows`, typical in every input that they do not give."""
        missing = {column: value for column, value in self.typical.items() if column not in rows.columns}
        return pd.concat([rows, pd.DataFrame(missing, index=rows.index)], axis=1)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The rows used, numbered from 0."""
        return self.fit.rows.reset_index(drop=True)

    @cached_property
    def observed(self) -> pd.DataFrame:
        """Each row's response `y` and `fitted` total. Sums of them over sums of `size` are rates for a typical row."""
        rows = self.fit.observed.reset_index(drop=True)
        size = rows["trials"]
        if self.fit.family.takes_exposure:
            size = size * np.exp(rows["offset"] - rows["offset"].iloc[self.middle_row])
        return rows[["y", "fitted"]].assign(size=size)

    def labels(self, columns: Sequence[str]) -> pd.Series:
        """For each row used, its labels in those columns as one."""
        if not columns:
            return pd.Series("", index=self.rows.index, dtype="str")
        return joined(pd.DataFrame({column: labels_of(self.rows[column]) for column in columns}))

    def is_yes_or_no(self, column: str) -> bool:
        return column in self.axes and bool(np.isin(self.fit.numbers(column), (0, 1)).all())

    def is_calendar(self, column: str) -> bool:
        return column == self.roles.season or are_seasons(self.rows[column])

    def is_time(self, column: str) -> bool:
        dates = is_datetime64_any_dtype(self.rows[column])
        return dates or column in (self.roles.when, self.roles.mark) or self.is_calendar(column)

    @cached_property
    def timeline(self) -> Timeline | None:
        """What runs through time: a drift, or else a level of seasons, or else a curve."""
        if drifts := self.fit.model.drifts:
            finest = max(drifts, key=lambda drift: len(drift.group))
            return Timeline(time=finest.time, series=finest.group or self._competitions(finest.time))
        for level in self.fit.levels:
            for time in filter(self.is_time, level.group):
                others = tuple(column for column in level.group if column != time)
                return Timeline(time=time, series=others[:1] or self._competitions(time))
        return self.shared_timeline

    @cached_property
    def shared_timeline(self) -> Timeline | None:
        """What runs through time for all rows together, if anything does."""
        times = [drift.time for drift in self.fit.model.drifts if not drift.group]
        times += [level.name for level in self.fit.levels if len(level.group) == 1 and self.is_time(level.name)]
        times += self.curved_times
        return Timeline(time=times[0], series=()) if times else None

    def _competitions(self, time: str) -> tuple[str, ...]:
        column = self.roles.competition
        if column is None or column == time or self.rows[column].isna().any():
            return ()
        return (column,)

    @cached_property
    def response(self) -> Response:
        fit, column = self.fit, self.fit.model.response.column
        measure = self.roles.measure(column)
        if fit.model.response.steps:
            measure = Measure(name=fit.model.response.name)
        if fit.family.takes_trials:
            return Response(replace(measure, name=self._rate_name(measure.name), unit="share"), is_rate=True)
        if fit.family.support == "rating":
            first, *_, last = (f"{label} = {number:g}" for label, number in fit.ratings.items())
            scale = "" if self.rows[column].dtype.kind in "iuf" else f"({first}, {last})"
            return Response(replace(measure, name=f"average {measure.name}", unit="number"), per=scale)
        if measure.unit == "number" and fit.family.support == "count" and measure.is_plural:
            measure = replace(measure, unit="count")
        per = "a match" if self.roles.row_noun == "match" and measure.is_plural else ""
        if fit.family.takes_exposure and self.exposures and np.ptp(fit.numbers(self.exposures[0])) > 0:
            exposure = self.roles.measure(self.exposures[0])
            per = f"per {exposure.figure(fit.numbers(self.exposures[0])[self.middle_row])} {exposure.name}"
        spread = float(self.observed["y"].std()) or 1.0
        return Response(measure, per=per, places=max(0, 1 - int(np.floor(np.log10(spread)))))

    def _rate_name(self, hits: str) -> str:
        rows = plural(self.roles.row_noun)
        if self.fit.success is not None:
            return f"share of {rows} where {hits} is {self.fit.success}"
        if self.fit.model.trials:
            return rate_name(hits, tries=self.roles.name(self.fit.model.trials))
        return rate_name(hits, tries="tries" if self.fit.model.failures else rows)

    def value_text(self, column: str, value: object) -> str:
        """A value of a column, as short as it can be said: "2012", "40%", "1:58", "3 March 2024"."""
        if isinstance(value, pd.Timestamp):
            return day_text(value)
        if not isinstance(value, float | int | np.number) or column in self._calendars:
            return label_text(value)
        measure, number = self.roles.measure(column), float(value)
        text = measure.figure(number) if measure.unit == "years" or measure.is_plural else measure.amount(number)
        return re.sub(r"(\.\d*?[1-9])0+\b|\.0+\b", r"\1", text)

    @cached_property
    def _calendars(self) -> set[str]:
        return set(filter(self.is_calendar, self.fit.model.columns))

    def at(self, column: str, value: object) -> str:
        """ "at 40%", "in 2012", "on 3 March 2024", "at day 12"."""
        text = self.value_text(column, value)
        if isinstance(value, pd.Timestamp):
            return f"on {text}"
        if column in self._calendars:
            return f"in {text}"
        if column in (self.roles.when, self.roles.mark):
            return f"at {singular(self.roles.name(column))} {text}"
        return f"with {text}" if self.roles.measure(column).is_plural else f"at {text}"

    def level_words(self, group: tuple[str, ...]) -> str:
        return level_words(self.roles, group)

    def unit_name(self, group: tuple[str, ...], label: str, opens: bool = False) -> str:
        """A unit that is only a number takes its level's name: "subject 308". `opens` starts a sentence."""
        if re.fullmatch(r"[\d ]+", label) and not set(group) <= self._calendars:
            name = f"{self.level_words(group)} {label}"
            return opening(name) if opens else name
        return label

    @property
    def hindsight(self) -> list[str]:
        """The predictors that are part of the response, or follow from it."""
        if self.fit.model.response.column != self.roles.outcome:
            return []
        return [column for column in self.predictors if column in self.roles.parts_of_outcome]

    @property
    def hindsight_note(self) -> str:
        if not self.hindsight:
            return ""
        name = self.roles.name(self.hindsight[0])
        return f"The model is told part of the result, such as {name}, so it explains results but cannot forecast them."

    @property
    def size(self) -> str:
        """Such as "6,538 matches in 19 league seasons and 2 leagues"."""
        rows = counted(self.fit.n_obs, self.roles.row_noun)
        units = [counted(len(level.units), self.level_words(level.group)) for level in self.fit.levels]
        return f"{rows} from {listed(units, most=8)}" if units else rows

    @cached_property
    def method(self) -> str:
        """The data and the model, for the end of a debrief."""
        return sentences(f"{self.size}.", self.fit.method, f"Model: {described(self.fit.model)}.", *self.fit.faults)
