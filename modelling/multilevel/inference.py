"""Estimates, p-values and intervals for any sums of a fit's coefficients and effects.

A sum of coefficients alone is referred to a t distribution (`spread`). One that holds effects is averaged over the
variances (`averaging`). Each part is worked out when it is first needed.
"""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from modelling.errors import InputError
from modelling.multilevel.averaging import Average, Pooled
from modelling.multilevel.design import Design
from modelling.multilevel.engine.solve import Estimate
from modelling.multilevel.fading import doubted_drifts, variants
from modelling.multilevel.placement import Placement
from modelling.multilevel.reduced import Reduced, few_terms, implied_levels
from modelling.multilevel.spread import Spread, f_tail
from modelling.multilevel.sums import Sums
from modelling.multilevel.working import Working
from modelling.numerics import Floats, fitting

COLUMNS = ["estimate", "se", "df", "p", "lower", "upper"]
_BATCH = 8_000  # sums worked on at once
_MOST_DRAWN = 100_000_000


def upper_chance(coverage: float) -> float:
    """The chance of falling below the upper end of a central interval."""
    if not 0 < coverage < 1:
        raise InputError(f"The coverage must lie between 0 and 1, as 0.95 does, not {coverage}.")
    return (1 + coverage) / 2


class Inference:
    def __init__(self, design: Design, estimate: Estimate) -> None:
        self.design, self.estimate = design, estimate
        self.model = Working(design, estimate)
        self.implied = implied_levels(self.model)

    @cached_property
    def spread(self) -> Spread:
        with fitting():
            return Spread(Reduced(self.model))

    @cached_property
    def _spread_of_paths(self) -> Spread:
        with fitting():
            return Spread(Reduced(self.model, self.implied))

    @cached_property
    def _doubted(self) -> list[int]:
        return doubted_drifts(self.model)

    @cached_property
    def _variants(self) -> list[Working]:
        """The model at other sizes and half-lives of its drifts, if those are in doubt."""
        with fitting():
            return variants(self.spread.reduced, self._doubted) if self._doubted else []

    @cached_property
    def average(self) -> Average | Pooled:
        with fitting():
            if not self._variants:
                return Average(self.spread)
            return Pooled(self.model, self._variants, held=self._doubted)

    def sums(self, rows: Placement) -> Sums:
        """The rows' linear predictors, with all that their intervals need."""
        return Sums.of_rows(self.model, rows, self._variants if rows.off_the_points else ())

    def centre(self, sums: Sums) -> Floats:
        """The sums at the estimates."""
        return sums.offset + sums.x @ self.estimate.beta + sums.z @ self.model.mean

    def table(self, sums: Sums, coverage: float) -> pd.DataFrame:
        """`COLUMNS` for each sum. One that lacks an input has no values."""
        chance, values = upper_chance(coverage), np.full((len(COLUMNS), len(sums)), np.nan)
        centre = self.centre(sums)
        whole, fixed = np.isfinite(centre), sums.fixed
        if (own := whole & fixed).any():
            values[:, own] = self.of_coefficients(sums.x[own], sums.offset[own], chance)
        mixed = np.flatnonzero(whole & ~fixed)
        for first in range(0, len(mixed), _BATCH):
            rows = mixed[first : first + _BATCH]
            values[:, rows] = self._of_effects(sums[rows], centre[rows], chance)
        return pd.DataFrame(values.T, columns=COLUMNS)

    def of_coefficients(self, x: Floats, offset: Floats | float, chance: float) -> Floats:
        """`COLUMNS` for weights on β. Nothing is called surer than it would be with the variances known."""
        estimate = offset + x @ self.estimate.beta
        se = np.sqrt((x @ self.estimate.beta_covariance * x).sum(axis=1))
        with fitting():
            variance, degrees, most = self._reference(x, se**2)
            degrees, error = self._with_observed_degrees(x, degrees), np.sqrt(variance)
            tail = np.fmax(stdtr(degrees, -np.abs(estimate) / error), stdtr(most, -np.abs(estimate) / se))
        reach = np.maximum(stdtrit(degrees, chance) * error, stdtrit(most, chance) * se)
        return np.array([estimate, se, degrees, np.nan_to_num(2 * tail, nan=1), estimate - reach, estimate + reach])

    def _reference(self, x: Floats, variance: Floats) -> tuple[Floats, Floats, float]:
        """The unbiased variances, their degrees of freedom, and those that the residual variance alone would give."""
        if self.implied:
            return *self._spread_of_paths.reference(x), self._spread_of_paths.residual_degrees
        if few_terms(self.model.terms):
            return *self.spread.reference(x), self.spread.residual_degrees
        if not self.model.scaled:
            return variance, np.full(len(x), np.inf), np.inf
        rows = len(self.estimate.w)
        degrees = rows - len(self.estimate.beta)
        return variance if self.model.restricted else variance * rows / degrees, np.full(len(x), degrees), degrees

    def _with_observed_degrees(self, x: Floats, degrees: Floats) -> Floats:
        """A Gaussian fit has lmerTest's degrees of freedom for single coefficients. They are used where sound."""
        observed, model = self.estimate.degrees, self.model
        inside = model.restricted and all(term.lower.diagonal().all() for term in model.terms)
        if observed is None or not len(observed) or not model.terms:
            return degrees
        if self.implied or (few_terms(model.terms) and not inside):
            return degrees
        # Each sum's weights on the coefficients, in their standard errors.
        convert = self.design.to_coefficients
        errors = np.sqrt((convert @ self.estimate.beta_covariance * convert).sum(axis=1))
        sizes = np.abs(np.linalg.solve(convert.T, x.T).T) * errors
        single = sizes.sum(axis=1) < (1 + 1e-6) * sizes.max(axis=1)
        return np.where(single, np.maximum(observed[sizes.argmax(axis=1)], 1), degrees)

    def _of_effects(self, sums: Sums, estimate: Floats, chance: float) -> Floats:
        with fitting():
            mixture = self.average.mixture(sums)
            below = np.nan_to_num(mixture.below(0.0), nan=0.5)
            lower, upper = mixture.quantile(1 - chance), mixture.quantile(chance)
        p, degrees = 2 * np.minimum(below, 1 - below), np.full(len(sums), np.inf)
        return np.array([estimate, mixture.deviation, degrees, p, np.fmin(lower, estimate), np.fmax(upper, estimate)])

    def joint_test(self, x: Floats) -> tuple[float, float]:
        """The p-value of several sums of coefficients all being zero, and the denominator's degrees of freedom."""
        if len(x) == 1:
            row = dict(zip(COLUMNS, self.of_coefficients(x, 0.0, 0.975)[:, 0].tolist(), strict=True))
            return row["p"], row["df"]
        # Independent sums that span the same ones, whatever the labels and units of the predictors.
        basis = np.linalg.qr(x.T).Q.T
        variances, vectors = np.linalg.eigh(basis @ self.estimate.beta_covariance @ basis.T)
        independent, count = vectors.T @ basis, len(x)
        wald = float(((independent @ self.estimate.beta) ** 2 / variances).sum())
        with fitting():
            unbiased, degrees, most = self._reference(independent, variances)
            pooled = 1 / np.mean(1 / degrees)
            p = max(f_tail(wald / np.mean(unbiased / variances), count, pooled), f_tail(wald, count, most))
        return p, float(pooled)

    def bend_p(self, k: int) -> float:
        """The p-value of term k, a curve, being straight."""
        parts = [part for part in self.spread.reduced.few if part.index == k]
        with fitting():
            return self.spread.no_variance_p(parts[0]) if parts else np.nan

    def draws(self, sums: Sums, count: int, seed: int) -> Floats:
        if not 1 <= count * max(len(sums), 1) <= _MOST_DRAWN:
            most = _MOST_DRAWN // max(len(sums), 1)
            raise InputError(f"Ask for between 1 and {most:,} draws of {len(sums):,} rows, not {count:,}.")
        with fitting():
            return self.average.draws(sums, count, np.random.default_rng(seed))
