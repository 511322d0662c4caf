"""What a fit says without further work: what was fitted, to which rows, and the estimates."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from modelling.multilevel import simulation, variances
from modelling.multilevel.design import Design
from modelling.multilevel.engine.layout import parents_of
from modelling.multilevel.engine.posterior import Posterior
from modelling.multilevel.engine.refine import SETTLED
from modelling.multilevel.engine.solve import Estimate
from modelling.multilevel.families.base import Family
from modelling.multilevel.levels import Level
from modelling.multilevel.placement import no_level
from modelling.multilevel.specification import Specification, Term
from modelling.multilevel.wander import drift_table
from modelling.multilevel.working import Working
from modelling.numerics import Floats, Ints, Mask, Progress, fitting, silent
from modelling.wording.phrases import opening, quoted


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    """`design`, `estimate` and `posterior` are for this package alone."""

    design: Design
    estimate: Estimate
    faults: tuple[str, ...]

    @property
    def model(self) -> Specification:
        return self.design.model

    @property
    def family(self) -> Family:
        return self.design.problem.family

    @property
    def table(self) -> pd.DataFrame:
        """The whole table that was given."""
        return self.design.table.copy(deep=False)

    @property
    def used(self) -> Mask:
        """Which of its rows have every column of the model."""
        return self.design.used.copy()

    @property
    def rows(self) -> pd.DataFrame:
        """The rows that were used."""
        return self.design.table[self.design.used]

    @property
    def n_obs(self) -> int:
        return self.design.source.size

    def numbers(self, column: str) -> Floats:
        """One of the model's columns in the rows used, as the model reads it."""
        return self.design.source.numbers(column).copy()

    @property
    def categories(self) -> dict[str, list[str]]:
        """The labels of each categorical predictor, the base first."""
        return {v.column: list(coding.labels) for v, coding in self.design.codings.items() if coding.labels is not None}

    @property
    def numeric_inputs(self) -> list[str]:
        """The columns of numbers that a prediction needs: predictors, then exposures."""
        categories = self.categories
        return list(dict.fromkeys(c for v in self.design.codings for c in v.columns if c not in categories))

    @property
    def success(self) -> str | None:
        """For a response of two labels, the one whose chance is modelled."""
        return self.family.success

    @property
    def ratings(self) -> dict[str, float]:
        """For an ordinal response, the number that each label counts as, lowest first. Otherwise empty."""
        return dict(self.family.ratings)

    @property
    def thresholds(self) -> pd.Series:
        """For ratings: the chance of each or lower is logistic(threshold − linear predictor). Otherwise empty."""
        return self.threshold_table["estimate"]

    @property
    def threshold_table(self) -> pd.DataFrame:
        """The thresholds with their standard errors."""
        family, estimate = self.family, self.estimate
        if not family.has_thresholds:
            return pd.DataFrame(columns=["estimate", "se"], dtype=float)
        # Each is a centred cut, which the shape gives, less the intercept.
        by_shape = family.cuts_by_shape()
        weights = np.hstack([np.tile(-self.design.to_coefficients[0], (len(by_shape), 1)), by_shape])
        errors = np.sqrt((weights @ variances.beta_and_shape_covariance(estimate) * weights).sum(axis=1))
        names = pd.Index([f"{low}|{high}" for low, high in pairwise(family.ratings)], name="threshold")
        return pd.DataFrame({"estimate": weights @ np.append(estimate.beta, estimate.shape), "se": errors}, index=names)

    @property
    def extra_zeros(self) -> float | None:
        """For a zero-inflated model, the chance that a row is zero whatever its predictors."""
        return float(self.estimate.shape[-1]) if self.model.zero_inflated else None

    @property
    def reported(self) -> slice:
        """The design's columns that are coefficients. Where there are thresholds, the intercept is part of them."""
        return slice(1 if self.family.has_thresholds else 0, None)

    @property
    def terms(self) -> dict[str, Term]:
        """The term of each coefficient. The intercept's is empty."""
        return {column.name: column.term for column in self.design.columns[self.reported]}

    @property
    def levels(self) -> list[Level]:
        """Those with most units first."""
        return list(self.design.levels)

    def level(self, name: str) -> Level:
        return self.design.levels[self.level_number(name)]

    def level_number(self, name: str) -> int:
        """The level's position in `levels`."""
        for k, level in enumerate(self.design.levels):
            if name == level.name or set(name.split(":")) == set(level.group):
                return k
        raise no_level(name, [level.name for level in self.design.levels])

    def units_of_rows(self, level: str) -> Ints:
        """For each row used, its unit's position in the level's tables."""
        found = self.level(level)
        return np.argsort(found.order)[found.grouping.codes]

    def ancestors(self, level: str) -> list[str]:
        """The levels that this one is nested in, by name or in fact."""
        found = self.level(level)
        others = (other for other in self.design.levels if other is not found)
        return [other.name for other in others if parents_of(found.grouping, other.grouping) is not None]

    def unit_rows(self, level: str) -> pd.DataFrame:
        """A row for each unit, in the order of the level's tables, that names it and all that it lies in."""
        found = self.level(level)
        units = found.units
        for other in map(self.level, self.ancestors(level)):
            above = other.units[[column for column in other.group if column not in units.columns]]
            parents = np.asarray(parents_of(found.grouping, other.grouping))
            units = units.join(above.take(parents).reset_index(drop=True))
        return units.iloc[found.order].reset_index(drop=True)

    @property
    def loglik(self) -> float:
        """With every constant. Under REML it is the restricted log-likelihood."""
        return float(self.estimate.loglik)

    @property
    def n_parameters(self) -> int:
        return len(self.estimate.beta) + len(self.estimate.theta) + len(self.estimate.shape)

    @property
    def aic(self) -> float:
        return 2 * self.n_parameters - 2 * self.loglik

    @property
    def bic(self) -> float:
        return float(np.log(self.n_obs)) * self.n_parameters - 2 * self.loglik

    @property
    def converged(self) -> bool:
        """Whether the fit can be trusted. If not, `notes` says why."""
        return not self.faults

    @property
    def singular(self) -> bool:
        """Whether a variance is zero or a correlation is ±1."""
        return bool(variances.boundary_notes(self.design, self.estimate))

    @property
    def dispersion(self) -> float | None:
        """The family's measure of spread, such as σ for the Gaussian and k for the negative binomial."""
        return self.family.dispersion(self.estimate.shape)

    @property
    def quadrature(self) -> int:
        """The points an axis that were used. 1 is Laplace."""
        return self.estimate.rule.points

    @property
    def exact(self) -> bool:
        """Whether the likelihood has a closed form, as the Gaussian's has."""
        return self.estimate.degrees is not None

    @property
    def restricted(self) -> bool:
        """Whether the variances were estimated by REML."""
        return self.exact and self.model.reml

    @property
    def method(self) -> str:
        """How the model was fitted, and how far a finer rule moved the answer."""
        rule, lead = self.estimate.rule, f"{opening(self.family.title)} model by"
        if self.restricted:
            return f"{lead} REML."
        if self.exact or not len(self.estimate.theta):
            return f"{lead} maximum likelihood."
        used = f"adaptive quadrature with {rule.points} points" if rule.points > 1 else "the Laplace approximation"
        if rule.moved is not None:
            return f"{lead} {used}; {rule.checked_with} points move the log-likelihood by {abs(rule.moved):.4f}."
        if rule.propagated:
            return f"{lead} expectation propagation, as units have too few rows for the Laplace approximation."
        if self.design.drifts or self.design.curves:
            return f"{lead} {used}."
        if not self.design.problem.nested:
            return f"{lead} {used}, as the levels are crossed."
        if self.model.quadrature == "auto":
            return f"{lead} {used}, unchecked as the model is very large."
        return f"{lead} {used}."

    @property
    def notes(self) -> list[str]:
        """Plain sentences on anything that the analyst should know, faults first."""
        return [*self.faults, *self.remarks]

    @property
    def remarks(self) -> list[str]:
        """The notes that are no reason to distrust the fit."""
        design, notes = self.design, []
        for name, others in design.repeats.items():
            cause = f"repeats {quoted(others)}" if others else "never varies"
            notes.append(f"'{name}' {cause}, so it was left out.")
        notes += variances.boundary_notes(design, self.estimate)
        notes += self.family.remarks(self.estimate.shape)
        if self.success is not None:
            notes.append(f"The model gives the chance that '{self.model.response.name}' is '{self.success}'.")
        if self.estimate.rule.uncorrected:
            notes.append("The units have too few rows to fix their variances well, so those may be too small.")
        if abs(self.estimate.rule.moved or 0) > SETTLED:
            notes.append(
                "The model is too large to refit with more quadrature points by default; ask for them by number."
            )
        return notes

    @property
    def coefficient_covariance(self) -> pd.DataFrame:
        """Its diagonal holds the squares of the coefficients' `se`."""
        convert, names = self.design.to_coefficients[self.reported], pd.Index(list(self.terms))
        covariance = convert @ self.estimate.beta_covariance @ convert.T
        return pd.DataFrame(covariance, index=names, columns=names.copy(), copy=False)

    @property
    def covariances(self) -> dict[str, pd.DataFrame]:
        """The covariance matrix of each level's effects, levels with most units first."""
        factor, result = variances.effect_factor(self.design, self.estimate), {}
        for level, axes in variances.level_axes(self.design):
            names = [column.name for column in level.effects]
            result[level.name] = pd.DataFrame(factor[axes] @ factor[axes].T, index=names, columns=names)
        return result

    @property
    def variances(self) -> pd.DataFrame:
        """Each variance and covariance with its standard error."""
        return variances.variance_table(self.design, self.estimate)

    @property
    def drifts(self) -> pd.DataFrame:
        """For each drift, its `sd` and the `half_life` in which half of a departure fades, counted in `unit`s."""
        return drift_table(self.design, self.estimate)

    def variance_intervals(self, replicates: int = 400, seed: int = 0, progress: Progress = silent) -> pd.DataFrame:
        """`variances` with 95% percentile intervals from refits of simulated responses."""
        draws = simulation.bootstrap(self.design, self.estimate, replicates, seed, progress)
        # A half-life may be infinite or missing, so the ends are replicates, and are not interpolated.
        lower, upper = pd.DataFrame(draws).quantile([0.025, 0.975], interpolation="nearest").to_numpy()
        return self.variances.assign(lower=lower, upper=upper)

    def variance_shares(self, kind: str = "average") -> pd.Series:
        """Shares that sum to 1. "average" does not depend on units; "paper" is Camilleri and Farrugia's."""
        return variances.variance_shares(self.design, self.estimate, kind)

    @property
    def r_squared(self) -> pd.Series:
        """The share of link-scale variance in the predictors and curves (marginal), and in all terms (conditional)."""
        parts = variances.link_variances(self.design, self.estimate)
        problem = self.design.problem
        eta = self.estimate.beta @ problem.x
        if self.design.curves:
            eta += Working(self.design, self.estimate).mean[problem.layout.size :] @ problem.curves
        fixed = float(np.var(eta, ddof=1))
        total = fixed + parts.sum()
        return pd.Series({"marginal": fixed / total, "conditional": 1 - parts.iloc[-1] / total})

    @cached_property
    def posterior(self) -> Posterior:
        with fitting():
            return self.estimate.posterior()

    def group_effects(self, level: str) -> pd.DataFrame:
        """For each unit, the posterior mean of each effect, then its standard deviation as "<effect> sd".

        These take the coefficients and variances as known, as papers print them. For intervals see `unit_effects`.
        """
        found = self.level(level)
        axes, span, units = self.design.axes(found), self.design.span(found), found.grouping.units
        effects = span.start + found.order[:, None] + units * np.arange(len(found.effects))
        starts, shape = np.arange(0, effects.size + 1, len(found.effects)), (units, len(self.posterior.mean))
        means, deviations = {}, {}
        factor = variances.effect_factor(self.design, self.estimate)[axes, axes]
        for column, row in zip(found.effects, factor, strict=True):
            sums = sparse.csr_array((np.tile(row, units), effects.ravel(), starts), shape=shape)
            means[column.name] = sums @ self.posterior.mean + 0.0
            with fitting():
                deviations[f"{column.name} sd"] = np.sqrt(self.posterior.variance(sums))
        return pd.DataFrame(means | deviations, index=found.index[found.order])
