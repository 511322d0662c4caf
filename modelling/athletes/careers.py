"""A fitted model read as careers: each athlete's level, forecast and chances."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from modelling.athletes.consistency import unevenness
from modelling.athletes.proposal import propose
from modelling.athletes.records import Records
from modelling.errors import InputError
from modelling.multilevel.fit import fit_multilevel
from modelling.multilevel.specification import Specification
from modelling.numerics import Floats
from modelling.roles.ages import with_age
from modelling.roles.meaning import Roles
from modelling.tables.dataset import untangled_results

COVERAGE = 0.8

_FURTHEST_STEPS = 6
_DRAWS = 4_000


def follow_athletes(table: pd.DataFrame, roles: Roles | None = None, model: Specification | None = None) -> "Careers":
    """Fit the proposed model, or the caller's own, to a table of who, when and a result."""
    table, roles = with_age(*untangled_results(table, roles))
    for doubt in roles.doubts:
        if doubt.role in ("who", "outcome") and model is None:
            raise InputError(
                f"{doubt.question} Say so with roles=modelling.propose_roles(table, "
                f"modelling.Roles().corrected({doubt.role}={doubt.options[0]!r}))."
            )
    return Careers(fit_multilevel(table, model or propose(table, roles)), roles)


class Careers(Records):
    """A level is what an athlete would average in ordinary conditions. Ranges hold four results, or levels, in five."""

    def level(self, athlete: str, moments: ArrayLike, typical: bool = False) -> pd.DataFrame:
        """`expected`, `lower` and `upper` at each moment; or the same for a `typical` athlete of that age."""
        return self.levels([athlete] * np.size(moments), moments, typical)

    def levels(self, athletes: Sequence[str], moments: ArrayLike, typical: bool = False) -> pd.DataFrame:
        """`level`, with an athlete for each moment."""
        rows = self.rows_at(athletes, moments)
        return self.fit.predict(rows, levels=self.shared_levels if typical else self.own_levels, coverage=COVERAGE)

    def change(self, athletes: Sequence[str], moments: Floats, since: Floats | None = None) -> pd.DataFrame:
        """Each one's level `before` and `now`, by default a step of time apart, with the `p` of the difference."""
        earlier = moments - self.time.step if since is None else since
        now, before = self.rows_at(athletes, moments), self.rows_at(athletes, earlier)
        links = self.fit.centre(pd.concat([before, now], ignore_index=True), levels=self.own_levels)
        contrast = self.fit.contrast(now, before, levels=self.own_levels, coverage=COVERAGE)
        start, end = np.split(self.fit.expected(links), 2)
        # The contrast's range is on the link scale, so it is carried over from the earlier level.
        link = np.asarray(links)[: len(before)]
        reach = {edge: self.fit.expected(link + contrast[edge].to_numpy()) - start for edge in ("lower", "upper")}
        table = pd.DataFrame({"before": start, "now": end, "change": end - start, **reach, "p": contrast["p"]})
        return table.set_axis(list(athletes))

    def forecast(self, athlete: str, moment: float | None = None) -> pd.DataFrame:
        """`expected`, `lower` and `upper` of the "level" and of one "result"; by default, a step after the last."""
        moment = self.moment_ahead(athlete, moment)
        both = [self.level(athlete, [moment]), self.next_result(athlete, moment)]
        return pd.concat(both).set_axis(["level", "result"])

    def next_result(self, athlete: str, moment: float) -> pd.DataFrame:
        rows, tries = self._next_row(athlete, moment)
        return (self._result_ranges(athlete, rows, COVERAGE) / tries).clip(*self._limits)

    def chance_of_beating(self, athlete: str, standards: ArrayLike, moment: float | None = None) -> Floats:
        """The chance that one result is better than each standard. Equalling it does not count."""
        standards = np.atleast_1d(np.asarray(standards, dtype=float))
        lowest, highest = self._limits
        possible = standards < highest if self.better > 0 else standards > lowest
        return np.where(possible, self._chance_past(athlete, standards, self.moment_ahead(athlete, moment)), 0.0)

    def _chance_past(self, athlete: str, standards: Floats, moment: float) -> Floats:
        rows, tries = self._next_row(athlete, moment)
        marks = (standards * tries).round(9)
        if self.fit.exact:
            result = self.fit.predict_result(rows, coverage=COVERAGE)
            centre = result["expected"].iloc[0]
            marks = centre + (marks - centre) / self._stretch(athlete, result, COVERAGE)[0]
        if self.better > 0:
            return 1 - self.fit.at_most(rows, marks).to_numpy()[0]
        return self.fit.at_most(rows, np.nextafter(marks, -np.inf)).to_numpy()[0]

    def chance_against(self, athlete: str, rival: str, moment: float | None = None) -> tuple[float, float]:
        """The chances that the athlete's result is better than the rival's at one meeting, and that it is the same."""
        moment = self.moment_ahead(athlete, moment)
        self.moment_ahead(rival, moment)
        rows = self.rows_at([athlete, rival], [moment, moment])
        links = self.fit.draws(rows, _DRAWS, levels=[*self.own_levels, *self._days])
        tries = np.array([self.usual_tries(athlete), self.usual_tries(rival)])
        results = self.fit.responses(links, trials=np.broadcast_to(tries, links.shape)) / tries
        if self.fit.exact:
            results = links + (results - links) * np.sqrt(self._unevenness[[athlete, rival]].to_numpy())
        own, other = results.T
        return float(np.mean(self.better * (own - other) > 0)), float(np.mean(own == other))

    def moment_ahead(self, athlete: str, moment: float | None) -> float:
        last = self.last_moment(athlete)
        if moment is None:
            return last + self.time.step
        if moment > self.furthest(athlete):
            raise InputError(
                f"The last result for {athlete} was {self.time.at(last)}, too long before for a forecast. "
                f"Choose a time no later than {self.time.label(self.furthest(athlete))}."
            )
        return moment

    def furthest(self, athlete: str) -> float:
        return self.last_moment(athlete) + _FURTHEST_STEPS * self.time.step

    def usual_tries(self, athlete: str) -> float:
        return float(np.ceil(self.results_of(athlete)["tries"].tail(3).median()))

    def unusual(self, athlete: str) -> np.ndarray:
        """For each result: whether it lies outside the range that holds 49 in 50, given that day's conditions."""
        rows = self.rows.loc[self.results_of(athlete).index]
        ranges, seen = self._result_ranges(athlete, rows, coverage=0.98, nearest=False), self._responses[rows.index]
        return ((seen < ranges["lower"]) | (seen > ranges["upper"])).to_numpy()

    def _result_ranges(self, athlete: str, rows: pd.DataFrame, coverage: float, nearest: bool = True) -> pd.DataFrame:
        ranges = self.fit.predict_result(rows, coverage=coverage, nearest=nearest)
        if not self.fit.exact:
            return ranges
        centre = ranges["expected"]
        return ranges.sub(centre, axis=0).mul(self._stretch(athlete, ranges, coverage), axis=0).add(centre, axis=0)

    def _stretch(self, athlete: str, ranges: pd.DataFrame, coverage: float) -> Floats:
        """How much wider each range is with the athlete's own variance from day to day in place of the squad's."""
        variance = ((ranges["upper"] - ranges["lower"]).to_numpy() / (2 * ndtri((1 + coverage) / 2))) ** 2
        return np.sqrt(1 + (self._unevenness[athlete] - 1) * float(self.fit.dispersion or 0) ** 2 / variance)

    @cached_property
    def _limits(self) -> tuple[float, float]:
        """A percentage that has always lain from 0 to 100 stays there, though a Gaussian model would let it out."""
        whole = {"share": 1.0, "per_cent": 100.0}.get(self.measure.unit)
        if whole is None or not self.results["value"].between(0, whole).all():
            return -np.inf, np.inf
        return 0.0, whole

    @cached_property
    def _unevenness(self) -> pd.Series:
        misses = (self._observed["y"] - self._observed["fitted"])[self.results.index]
        return unevenness(misses, self.results["athlete"])

    def _next_row(self, athlete: str, moment: float) -> tuple[pd.DataFrame, float]:
        model, rows, tries = self.fit.model, self.rows_at([athlete], [moment]), self.usual_tries(athlete)
        if model.trials:
            rows[model.trials] = tries
        elif model.failures:
            rows[model.response.column], rows[model.failures] = 0, tries
        return rows, tries
