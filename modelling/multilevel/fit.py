"""`fit_multilevel`, and the fit that it returns: contrasts, predictions, unit effects, draws and residuals."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import ndtri

from modelling.errors import InputError
from modelling.multilevel import simulation
from modelling.multilevel.coding import Source
from modelling.multilevel.design import build_design
from modelling.multilevel.estimation import estimate_design
from modelling.multilevel.fitted import FittedModel
from modelling.multilevel.formula import parse_formula
from modelling.multilevel.inference import Inference, upper_chance
from modelling.multilevel.outcomes import NewResults, Outcomes
from modelling.multilevel.placement import Placement, place, placed
from modelling.multilevel.specification import Specification, Term, term_name
from modelling.multilevel.sums import Sums
from modelling.multilevel.unit_ranks import standings, unit_sums
from modelling.multilevel.wander import curve_table
from modelling.numerics import Floats, Progress, fitting, silent

_COEFFICIENT_COLUMNS = pd.Index(["estimate", "se", "z", "p", "lower", "upper", "df"])

Levels = Collection[str] | None
"""The only levels and drifts to use, or None for all. Curves are predictors, and are always used."""


def fit_multilevel(
    table: pd.DataFrame,
    formula: str | Specification,
    family: str | None = None,
    quadrature: int | str | None = None,
    reml: bool | None = None,
    progress: Progress = silent,
    zero_inflated: bool | None = None,
) -> "MultilevelFit":
    """Fit an lme4 formula to the rows of `table` that have every column it uses.

    `family` is "poisson" (the default), "negative_binomial", "binomial", "beta_binomial", "gaussian", "gamma" or
    "ordinal". `quadrature` is "auto" (the default) or the points an axis, where 1 is Laplace. `reml`, on by default,
    applies to the Gaussian alone. `zero_inflated` lets counts have extra zeros. A `Specification` brings its own
    settings, which these override.
    """
    model = parse_formula(formula) if isinstance(formula, str) else formula
    model = replace(
        model,
        family=model.family if family is None else family,
        quadrature=model.quadrature if quadrature is None else quadrature,
        reml=model.reml if reml is None else reml,
        zero_inflated=model.zero_inflated if zero_inflated is None else zero_inflated,
    )
    with fitting():
        design = build_design(table, model)
        result = estimate_design(design, progress)
    return MultilevelFit(design=design, estimate=result.estimate, faults=tuple(result.faults))


@dataclass(frozen=True, eq=False, repr=False)
class MultilevelFit(FittedModel):
    """A fitted model. Every table that it hands out is the caller's own copy.

    Its p-values and intervals allow for the variances being estimates; each `se` of a coefficient does not.
    """

    def __repr__(self) -> str:
        head = f"{self.model}\n{self.method} {self.n_obs:,} rows, log-likelihood {self.loglik:.3f}."
        return "\n\n".join([head, self.coefficients.to_string(), self.variances.to_string(), *self.notes])

    @cached_property
    def _inference(self) -> Inference:
        return Inference(self.design, self.estimate)

    @cached_property
    def _outcomes(self) -> Outcomes:
        origin = float(self.design.to_coefficients[0] @ self.estimate.beta) if self.family.has_thresholds else 0.0
        least = -np.inf if self.exact else min(0.0, float(self.design.problem.outcome.y.min()))
        ratings = list(self.ratings.values())
        return Outcomes(family=self.family, shape=self.estimate.shape, origin=origin, least=least, ratings=ratings)

    def _sums(self, rows: pd.DataFrame, levels: Levels) -> Sums:
        with fitting():
            return self._inference.sums(self._placed(rows, levels))

    def _placed(self, rows: pd.DataFrame, levels: Levels) -> Placement:
        placement = place(self.design, rows, levels)
        placement.offset -= self._outcomes.origin
        return placement

    @property
    def coefficients(self) -> pd.DataFrame:
        """With 95% intervals. `z` is estimate over `se`; `df` says how well the variances behind it are known."""
        return self._coefficients.copy()

    @cached_property
    def _coefficients(self) -> pd.DataFrame:
        values = self._inference.of_coefficients(self.design.to_coefficients[self.reported], 0.0, 0.975)
        estimate, se, df, p, lower, upper = values
        return pd.DataFrame(
            np.column_stack([estimate, se, estimate / se, p, lower, upper, df]),
            index=pd.Index(list(self.terms), name="term"),
            columns=_COEFFICIENT_COLUMNS.copy(),
        )

    @property
    def term_tests(self) -> pd.Series:
        """One p-value for each term, which tests all the labels of a category together, and a curve as a whole."""
        tests = {term_name(term): self.joint_test([term])[0] for term in self.model.fixed.terms}
        for curve, bend in zip(self.design.curves, self._bend_tests, strict=True):
            # Šidák's rule, for a slope or a bend.
            tests[curve.name] = 1 - (1 - np.fmin(self.joint_test([(curve.variable,)])[0], bend)) ** 2
        return pd.Series(tests, name="p", dtype=float).rename_axis("term")

    @property
    def curves(self) -> pd.DataFrame:
        """For each curve: its `bend` from a line, its `df` (1 for a line) and the `p` of its being a line."""
        return curve_table(self.design, self.estimate).assign(p=self._bend_tests)

    @property
    def _bend_tests(self) -> list[float]:
        count = len(self.design.terms)
        return [self._inference.bend_p(k) for k in range(count - len(self.design.curves), count)]

    def joint_test(self, terms: Collection[Term]) -> tuple[float, float]:
        """The p-value of all these terms' coefficients being zero, and its degrees of freedom."""
        own = [j for j, column in enumerate(self.design.columns) if column.term in terms]
        return self._inference.joint_test(self.design.to_coefficients[own]) if own else (1.0, np.inf)

    def weighted_sums(
        self, rows: pd.DataFrame, weights: Any, levels: Levels = None, coverage: float = 0.95
    ) -> pd.DataFrame:
        """Sums of the rows' linear predictors, with `weights` as (sum, row), dense or sparse."""
        matrix = sparse.csr_array(weights if sparse.issparse(weights) else np.atleast_2d(weights), dtype=float)
        if matrix.shape[1] != len(rows):
            raise InputError(f"Each sum has {matrix.shape[1]:,} weights for {len(rows):,} rows. Give one a row.")
        return self._inference.table(self._sums(rows, levels).weighted(matrix), coverage)

    def contrast(
        self, rows: pd.DataFrame, against: pd.DataFrame | None = None, levels: Levels = None, coverage: float = 0.95
    ) -> pd.DataFrame:
        """On the link scale, each row less the same row of `against`, or less its only row."""
        count = len(rows)
        if against is None:
            return self._inference.table(self._sums(rows, levels), coverage).set_axis(rows.index)
        if len(against) not in (1, count):
            raise InputError(f"{count:,} rows cannot be set against {len(against):,}. Give as many, or one.")
        others = sparse.eye_array(count) if len(against) == count else sparse.csr_array(np.ones((count, 1)))
        weights = sparse.hstack([sparse.eye_array(count), -others])
        both = pd.concat([rows, against], ignore_index=True)
        return self.weighted_sums(both, weights, levels, coverage).set_axis(rows.index)

    def centre(self, rows: pd.DataFrame, levels: Levels = None) -> Floats:
        """The linear predictor of each row, without the cost of an interval."""
        with fitting():
            return self._inference.centre(Sums.of_rows(self._inference.model, self._placed(rows, levels)))

    def effects_in(self, rows: pd.DataFrame, levels: Levels = None, coverage: float = 0.95) -> pd.DataFrame:
        """On the link scale, what the named levels and drifts add to each row, apart from its predictors."""
        effects = self._sums(rows, levels).less(self._sums(rows, ()))
        return self._inference.table(effects, coverage).set_axis(rows.index)

    def draws(self, rows: pd.DataFrame, count: int = 1000, levels: Levels = None, seed: int = 0) -> Floats:
        """(draw, row): joint draws of the linear predictor. Rows that name the same new unit share its effects."""
        return self._inference.draws(self._sums(rows, levels), count, seed)

    def unit_effects(
        self, level: str, at: Mapping[str, object] | None = None, coverage: float = 0.95, among_peers: bool = False
    ) -> pd.DataFrame:
        """Each unit's difference from a typical unit on the link scale, and its rank (1 is highest), with intervals.

        A drift of the unit's own counts by its average over the unit's rows.
        `at` gives values for the columns that have random slopes, which are otherwise at their averages.
        `among_peers` measures from the average of the units at hand, which is better known when they are few.
        """
        k = self.level_number(level)
        with fitting():
            sums = unit_sums(self._inference.model, k, at or {}, among_peers)
        found = self.design.levels[k]
        return standings(self._inference, sums, coverage).set_axis(found.index[found.order])

    def expected(self, eta: ArrayLike) -> Floats:
        """The expected response (of one trial) at each linear predictor."""
        return self._outcomes.expected(np.asarray(eta, dtype=float))

    def link(self, expected: ArrayLike) -> Floats:
        """The linear predictor that has each expected response."""
        with fitting():
            return self.family.link_of(np.asarray(expected, dtype=float), self.estimate.shape) - self._outcomes.origin

    def responses(self, eta: ArrayLike, trials: ArrayLike = 1, seed: int | np.random.Generator = 0) -> Floats:
        """A simulated response at each linear predictor."""
        rng = np.random.default_rng(seed)
        return self._outcomes.draw(rng, np.asarray(eta, dtype=float), np.asarray(trials, dtype=float))

    def predict(
        self, rows: pd.DataFrame, levels: Levels = None, link: bool = False, coverage: float = 0.95
    ) -> pd.DataFrame:
        """The expected response of each row (for successes, the chance) with an interval.

        A unit that is new, or not named, is taken as typical, and its level's variance widens the interval.
        `levels` names the only levels to use; `link` gives the log or logit scale.
        """
        values = self.contrast(rows, levels=levels, coverage=coverage)[["estimate", "lower", "upper"]].to_numpy().T
        if not link:
            with fitting():
                values = self.expected(self._with_shape_error(values, coverage))
        return pd.DataFrame(values.T, index=rows.index, columns=["expected", "lower", "upper"])

    def _with_shape_error(self, values: Floats, coverage: float) -> Floats:
        """Widen link-scale intervals where the family's own parameters move the expected response."""
        count, shifts = len(self.estimate.shape), self._outcomes.shape_shifts(values[0])
        if not shifts.any():
            return values
        extra = (self.estimate.spread_covariance[-count:, -count:] @ shifts * shifts).sum(axis=0)
        reach = np.sqrt((values[1:] - values[0]) ** 2 + ndtri(upper_chance(coverage)) ** 2 * extra)
        return np.array([values[0], values[0] - reach[0], values[0] + reach[1]])

    def predict_result(
        self, rows: pd.DataFrame, levels: Levels = None, coverage: float = 0.95, nearest: bool = False
    ) -> pd.DataFrame:
        """One new result in each row: what to expect, and a range that holds it with at least this chance.

        Successes are out of the rows' trials, or out of one if the rows do not give them. Whole numbers can
        overshoot the coverage by much; `nearest` makes their range hold as near to it as can be.
        """
        chance, sums, trials = upper_chance(coverage), self._sums(rows, levels), self._trials(rows)
        with fitting():
            results, expected = self._new_results(sums, trials), trials * self.expected(self._inference.centre(sums))
            lower, upper = results.ends(chance, nearest)
        values = {"expected": expected, "lower": lower, "upper": upper}
        return pd.DataFrame(values, index=rows.index).where(np.isfinite(expected)[:, None].repeat(3, axis=1))

    def at_most(self, rows: pd.DataFrame, values: ArrayLike, levels: Levels = None) -> pd.DataFrame:
        """(row, value): the chance that a new result is no more than each value."""
        tops = np.atleast_1d(np.asarray(values, dtype=float))
        with fitting():
            results = self._new_results(self._sums(rows, levels), self._trials(rows))
            chances = np.array([results.at_most(np.full(len(rows), top)) for top in tops])
        return pd.DataFrame(chances.reshape(len(tops), len(rows)).T, index=rows.index, columns=tops)

    def chances(self, rows: pd.DataFrame, levels: Levels = None) -> pd.DataFrame:
        """(row, label): for an ordinal response, the chance of each rating in a new result."""
        if not (ratings := self.ratings):
            raise InputError(f"The {self.family.title} family has no ratings. Use at_most for the chances of a result.")
        below = self.at_most(rows, list(ratings.values()), levels)
        return pd.DataFrame(np.diff(below, prepend=0), index=rows.index, columns=list(ratings))

    def _new_results(self, sums: Sums, trials: Floats | float) -> NewResults:
        average = self._inference.average
        noise = self.estimate.shape[0] * average.scales if self.exact else None
        return NewResults(self._outcomes, average.mixture(sums), trials, noise)

    def _trials(self, rows: pd.DataFrame) -> Floats | float:
        model = self.model
        columns = [model.trials] if model.trials else [model.response.column, model.failures]
        given = [column for column in columns if column is not None and column in rows.columns]
        if len(given) < len(columns):
            return 1.0
        source = Source(rows, given)
        trials = np.sum([source.numbers(column) for column in given], axis=0)
        self.family.counts(given[-1], trials[~np.isnan(trials)])
        return trials

    @cached_property
    def _own_eta(self) -> Floats:
        """The linear predictor of the rows used."""
        model = self._inference.model
        with fitting():
            return self.design.in_table_order(model.eta(model.mean)) - self._outcomes.origin

    @property
    def fitted(self) -> pd.Series:
        """The expected response of each row that was used."""
        expected = self.expected(self._own_eta)
        return pd.Series(expected, index=self.design.table.index[self.design.used], name="expected")

    @property
    def observed(self) -> pd.DataFrame:
        """For each row used: the response `y`, its `trials`, the `fitted` total, y's `variance` and the `offset`."""
        design, outcome = self.design, self.design.problem.outcome
        eta, trials = self._own_eta, self._own_trials
        columns = {
            "y": design.in_table_order(outcome.y),
            "trials": trials,
            "fitted": trials * self.expected(eta),
            "variance": self._outcomes.variance(eta, trials),
            "offset": design.offset(design.source),
        }
        return pd.DataFrame(columns, index=design.table.index[design.used])

    @property
    def _own_trials(self) -> Floats | float:
        trials = self.design.problem.outcome.trials
        return 1.0 if trials is None else self.design.in_table_order(trials)

    def drawn_link(self, seed: int = 0) -> Floats:
        """The linear predictor of the rows used, at one draw of all the coefficients and effects.

        Given it, the real responses and simulated ones are alike if the model is right, however few rows a unit has.
        """
        with fitting():
            sums = Sums.of_rows(self._inference.model, placed(self.design))
        return self._inference.draws(sums, 1, seed)[0] - self._outcomes.origin

    def residuals(self, kind: str = "response", seed: int = 0) -> pd.Series:
        """For the rows used: "response" (y less its fit), "pearson", or "quantile" (uniform if the model is right)."""
        rows = self.observed
        if kind == "response":
            values = rows["y"] - rows["fitted"]
        elif kind == "pearson":
            values = (rows["y"] - rows["fitted"]) / np.sqrt(rows["variance"].clip(lower=1e-300))
        elif kind == "quantile":
            # Between the chance of less than y and that of y or less, at random.
            y, eta = rows["y"].to_numpy(), self.drawn_link(seed)
            low, high = (self._outcomes.at_most(top, eta, self._own_trials) for top in (np.nextafter(y, -np.inf), y))
            values = pd.Series(low + np.random.default_rng([seed, 1]).random(len(y)) * (high - low), index=rows.index)
        else:
            raise InputError(f"There is no residual '{kind}'. Choose 'response', 'pearson' or 'quantile'.")
        return values.rename("residual")

    def simulate(self, count: int = 1, seed: int = 0, new_units: bool = True) -> pd.DataFrame:
        """`count` simulated responses for the rows used, with fresh unit effects or with the fitted ones."""
        with fitting():
            draws = simulation.responses(self._inference.model, np.random.default_rng(seed), count, new_units)
        return pd.DataFrame(self.design.in_table_order(draws).T, index=self.design.table.index[self.design.used])
