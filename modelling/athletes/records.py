"""A fitted model's rows read as each athlete's results, and the row that an athlete would have at any moment."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype

from modelling.athletes.proposal import SEVERAL_A_DAY, one_day
from modelling.athletes.time_scale import TimeScale, time_column
from modelling.errors import InputError
from modelling.labels import in_order, joined, labels_of
from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.specification import Drift, RandomTerm
from modelling.multilevel.time_reading import is_time
from modelling.numerics import Floats
from modelling.roles.meaning import Roles
from modelling.wording.measures import Measure
from modelling.wording.phrases import opening, possessive, rate_name

_SEASON_OPENS_EARLY = 60  # days by which a season may begin before the first date of the last one


class Records:
    """An athlete who does several events has a record, and a name, in each."""

    def __init__(self, fit: MultilevelFit, roles: Roles) -> None:
        model = fit.model
        self.fit, self.roles = fit, roles
        self.rows = fit.rows.reset_index(drop=True)
        if roles.who is None or (roles.who not in model.group_columns and self.rows[roles.who].nunique() > 1):
            raise InputError(f"The model has no level for each of '{roles.who}'. Add one on the Levels page.")
        own_times = [drift.time for drift in model.drifts if roles.who in drift.group]
        self.time = TimeScale.of(self.rows, roles, own_times[0] if own_times else time_column(self.rows, roles))
        self.age = roles.age if roles.age in fit.numeric_inputs else None

        names = labels_of(self.rows[roles.who])
        if is_numeric_dtype(self.rows[roles.who]):  # "308 is improving" would not be heard as a name
            names = f"{opening(roles.name(roles.who))} " + names
        self._people = names
        if roles.competition in fit.categories:
            names = names + " (" + labels_of(self.rows[roles.competition]) + ")"
        results = pd.DataFrame({"athlete": names, "moment": self.time.moments(self.rows[self.time.column])})
        results["value"], results["tries"] = self._values()
        self.results = results.dropna().sort_values("moment", kind="stable")
        self._rows_of = self.results.groupby("athlete").indices
        self.latest = self.results.reset_index().groupby("athlete").last().rename(columns={"index": "row"})
        self.athletes = in_order(self.latest.index)

    @cached_property
    def measure(self) -> Measure:
        """The result as it is drawn: out of its tries, or for a usual exposure."""
        model, roles = self.fit.model, self.roles
        if model.response.steps:
            return Measure(name=model.response.name)
        own = roles.measure(model.response.column)
        if self.fit.family.takes_trials:
            name = rate_name(own.name, roles.name(model.trials) if model.trials else "results")
            return Measure(name=name, unit="share", lower_is_better=own.lower_is_better)
        if model.offsets:
            column = model.offsets[0].column
            name = f"{own.name} per {self._usual[column]:g} {roles.name(column)}"
            if roles.measure(column).unit == "time":
                name = f"{own.name} per {self._usual[column] / 60:g} minutes"
            return Measure(name=name, unit="count", lower_is_better=own.lower_is_better)
        return own

    @property
    def better(self) -> int:
        """-1 where lower is better, and otherwise 1."""
        return -1 if self.measure.lower_is_better else 1

    @cached_property
    def current(self) -> list[str]:
        """Those with a result in the last season, or the last step and a half of other time."""
        reach = 1 if self.time.kind == "season" else 1.5
        recent = self.latest["moment"] > self.latest["moment"].max() - reach * self.time.step
        return in_order(self.latest.index[recent])

    @cached_property
    def featured(self) -> str:
        return max(self.current, key=lambda name: len(self._rows_of[name]))

    def peers(self, athlete: str) -> list[str]:
        """The current athletes in the same event and class, whose results can be set beside this one's."""
        kinds = [column for column in self.fit.categories if column == self.roles.competition or self._lasts(column)]
        if not kinds:
            return self.current
        classes = joined(self.rows.loc[self.latest["row"], kinds].apply(labels_of)).set_axis(self.latest.index)
        alike = set(classes.index[classes == classes[athlete]])
        return [name for name in self.current if name in alike] or [athlete]

    def whose(self, athlete: str, thing: str) -> str:
        """ "Ann's level" or, in one of several events, "Ann's level (200 m)"."""
        person = self._people[self.results_of(athlete).index[0]]
        return f"{possessive(person)} {thing}{athlete.removeprefix(person)}"

    def results_of(self, athlete: str) -> pd.DataFrame:
        if athlete not in self._rows_of:
            raise InputError(f"There are no results for '{athlete}'. Choose one of the athletes in the table.")
        return self.results.iloc[self._rows_of[athlete]]

    def last_moment(self, athlete: str) -> float:
        return float(self.results_of(athlete)["moment"].iloc[-1])

    def rows_at(self, athletes: Sequence[str], moments: ArrayLike) -> pd.DataFrame:
        """A row for each athlete and moment, as it would stand in the table: in usual conditions, at a new meeting."""
        moments, last = np.asarray(moments, dtype=float), self.latest.loc[list(athletes)]
        rows = self._inputs.take(last["row"].to_numpy()).reset_index(drop=True).assign(**self._usual)
        if self.age:
            rows[self.age] = self.ages_at(athletes, moments)
        rows = self._with_seasons(rows, moments)
        rows[self.time.column] = self.time.cells(moments)
        return rows.assign(**dict.fromkeys(self._occasions, None))

    def ages_at(self, athletes: Sequence[str], moments: ArrayLike) -> Floats:
        last = self.latest.loc[list(athletes)]
        ages = self.rows[self.age].to_numpy(dtype=float, na_value=np.nan)[last["row"]]
        return ages + (np.asarray(moments) - last["moment"].to_numpy()) / self.time.in_a_year

    @cached_property
    def own_levels(self) -> list[str]:
        """The model's levels that make up an athlete's level: all but those of the single occasion."""
        model = self.fit.model
        terms = [term.name for term in model.random if not set(term.group) & self._occasions]
        return [name for name in (*terms, *(drift.name for drift in model.drifts)) if name not in self._days]

    @cached_property
    def _days(self) -> list[str]:
        """The model's levels that are only good and bad days: one for the day, or a drift that fades by the next."""
        model, day = self.fit.model, one_day(self.rows, self.roles)
        terms = [term.name for term in model.random if term.group == day]
        return terms + [drift.name for drift in model.drifts if self._is_fleeting(drift)]

    def _is_fleeting(self, drift: Drift) -> bool:
        if drift.time != self.time.column or self.time.kind == "season":
            return False
        points = self.rows.loc[self.results.index, list(drift.group)].assign(_moment=self.results["moment"])
        points = points.drop_duplicates()
        if len(points) > len(self.results) / SEVERAL_A_DAY:  # the fit itself tells such a drift from the rows' noise
            return False
        moments = points.groupby(list(drift.group))["_moment"] if drift.group else points["_moment"]
        return bool(self.fit.drifts["half_life"][drift.name] < moments.diff().median())

    @cached_property
    def shared_levels(self) -> list[str]:
        """Those of them that every athlete shares."""
        model, who = self.fit.model, self.roles.who
        terms: list[RandomTerm | Drift] = [*model.random, *model.drifts]
        return [term.name for term in terms if term.name in self.own_levels and who not in term.group]

    @cached_property
    def personal_levels(self) -> list[str]:
        return [name for name in self.own_levels if name not in self.shared_levels]

    @cached_property
    def _inputs(self) -> pd.DataFrame:
        return self.rows[list(self.fit.model.columns)]

    @cached_property
    def _observed(self) -> pd.DataFrame:
        return self.fit.observed.reset_index(drop=True)

    @cached_property
    def _responses(self) -> pd.Series:
        response = self.fit.model.response
        if not response.steps and is_numeric_dtype(self.rows[response.column]) and self.fit.success is None:
            return self.rows[response.column].astype(float)
        return self._observed["y"]

    def _values(self) -> tuple[pd.Series, pd.Series]:
        tries = self._observed["trials"]
        values = self._responses / tries.where(tries > 0)
        for offset in self.fit.model.offsets[:1]:
            values = values * self._usual[offset.column] / self.rows[offset.column].astype(float)
        return values, tries

    @cached_property
    def _usual(self) -> dict[str, float]:
        """The usual value of each condition, such as the wind. What never changes for an athlete stays their own."""
        exposures = {offset.column for offset in self.fit.model.offsets}
        usual = {}
        for column in set(self.fit.numeric_inputs) - {self.age, self.time.column, self.roles.season}:
            values = self.fit.numbers(column)
            if column in exposures:
                each = 60 if self.roles.measure(column).unit == "time" else 1
                usual[column] = each * float(f"{np.median(values) / each:.1g}")
            elif not self._lasts(column):
                usual[column] = float(values.mean())
        return usual

    @cached_property
    def _occasions(self) -> set[str]:
        """The columns of levels that are new with every result, such as the meeting."""
        kept = {self.roles.who, self.roles.season, self.roles.competition, self.time.column}
        return {column for column in self.fit.model.group_columns if column not in kept and not self._lasts(column)}

    def _lasts(self, column: str) -> bool:
        """Whether each athlete keeps one value of the column."""
        return column in self._lasting

    @cached_property
    def _lasting(self) -> set[str]:
        columns = [column for column in self.fit.model.columns if column != self.roles.who]
        most = self.rows.groupby(self.roles.who)[columns].nunique().max()
        return set(most.index[most <= 1])

    @cached_property
    def _seasons(self) -> tuple[TimeScale, pd.Series] | None:
        """The seasons and the moment at which each opened, if the model has them beside its finer time."""
        season = self.roles.season
        if season not in self._inputs.columns or season == self.time.column or not is_time(self.rows[season]):
            return None
        scale = TimeScale.of(self.rows, self.roles, str(season))
        numbers = scale.moments(self.rows[season])[self.results.index]
        return scale, self.results["moment"].groupby(numbers).min().sort_values()

    def _with_seasons(self, rows: pd.DataFrame, moments: Floats) -> pd.DataFrame:
        """With the season in which each moment falls. After the last one, a new season begins each year."""
        if self._seasons is None:
            return rows
        scale, openings = self._seasons
        known = openings.index.to_numpy()[np.maximum(np.searchsorted(openings, moments, side="right") - 1, 0)]
        later = np.floor((moments - openings.iloc[-1] + _SEASON_OPENS_EARLY) / self.time.in_a_year)
        numbers = known + np.where(moments > self.results["moment"].iloc[-1], later, 0)
        return rows.assign(**{scale.column: scale.cells(numbers)})
