"""`fit_multilevel` and the result that it returns."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr, stdtrit

from modelling.multilevel import simulation, variances
from modelling.multilevel.design import Design, build_design
from modelling.multilevel.engine.posterior import Posterior
from modelling.multilevel.engine.refine import SETTLED
from modelling.multilevel.engine.solve import Estimate
from modelling.multilevel.estimation import estimate_design
from modelling.multilevel.families.base import Family
from modelling.multilevel.formula import parse_formula
from modelling.multilevel.levels import Level
from modelling.multilevel.prediction import combination, effect_factor, no_level
from modelling.multilevel.specification import Specification
from modelling.numerics import Z95, Floats, Progress, fitting, silent
from modelling.wording.phrases import opening, quoted


def fit_multilevel(
    table: pd.DataFrame,
    formula: str | Specification,
    family: str | None = None,
    quadrature: int | str | None = None,
    reml: bool | None = None,
    progress: Progress = silent,
) -> "MultilevelFit":
    """Fit an lme4 formula to the rows of `table` that have every column it uses.

    `family` is "poisson" (the default), "negative_binomial", "binomial" or "gaussian". `quadrature` is
    "auto" (the default) or the points an axis, where 1 is Laplace. `reml`, on by default, applies to the
    Gaussian alone. A `Specification` brings its own settings, which these override.
    """
    model = parse_formula(formula) if isinstance(formula, str) else formula
    model = replace(
        model,
        family=model.family if family is None else family,
        quadrature=model.quadrature if quadrature is None else quadrature,
        reml=model.reml if reml is None else reml,
    )
    with fitting():
        design = build_design(table, model)
        result = estimate_design(design, progress)
    return MultilevelFit(design, result.estimate, tuple(result.faults))


@dataclass(frozen=True, eq=False, repr=False)
class MultilevelFit:
    """A fitted model. Every table that it hands out is the caller's own copy."""

    design: Design
    estimate: Estimate
    faults: tuple[str, ...]

    def __repr__(self) -> str:
        head = f"{self.model}\n{self.method} {self.n_obs:,} rows, log-likelihood {self.loglik:.3f}."
        return "\n\n".join([head, self.coefficients.to_string(), self.variances.to_string(), *self.notes])

    @property
    def model(self) -> Specification:
        return self.design.model

    @property
    def family(self) -> Family:
        return self.design.problem.family

    @property
    def loglik(self) -> float:
        """With every constant. Under REML it is the restricted log-likelihood."""
        return float(self.estimate.loglik)

    @property
    def n_obs(self) -> int:
        return self.design.source.size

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
        """σ for the Gaussian; k for the negative binomial, infinite where the Poisson suffices."""
        return self.family.dispersion(self.estimate.shape)

    @property
    def quadrature(self) -> int:
        """The points an axis that were used. 1 is Laplace."""
        return self.estimate.rule.points

    @property
    def method(self) -> str:
        """How the model was fitted, and how far a finer rule moved the answer."""
        rule, lead = self.estimate.rule, f"{opening(self.family.title)} model by"
        if self.model.family == "gaussian" and self.model.reml:
            return f"{lead} REML."
        if self.model.family == "gaussian" or not self.design.levels:
            return f"{lead} maximum likelihood."
        used = f"adaptive quadrature with {rule.points} points" if rule.points > 1 else "the Laplace approximation"
        if rule.moved is not None:
            return f"{lead} {used}; {rule.checked_with} points move the log-likelihood by {abs(rule.moved):.4f}."
        crossed = self.design.problem.layout.crossing is not None
        unchecked = ", unchecked as the model is very large" * (self.model.quadrature == "auto")
        return f"{lead} {used}{', as the levels are crossed' if crossed else unchecked}."

    @property
    def notes(self) -> list[str]:
        """Plain sentences on anything that the analyst should know, faults first."""
        return [*self.faults, *self.remarks]

    @property
    def remarks(self) -> list[str]:
        """The notes that are no reason to distrust the fit."""
        design, rule, notes = self.design, self.estimate.rule, []
        for name, others in design.repeats.items():
            cause = f"repeats {quoted(others)}" if others else "never varies"
            notes.append(f"'{name}' {cause}, so it was left out.")
        notes += variances.boundary_notes(design, self.estimate)
        if self.dispersion == np.inf:
            notes.append("The counts vary no more than a Poisson model allows, so this fit equals that one.")
        if design.success is not None:
            notes.append(f"The model gives the chance that '{self.model.response.name}' is '{design.success}'.")
        if abs(rule.moved or 0) > SETTLED:
            notes.append(
                "The model is too large to refit with more quadrature points by default; ask for them by number."
            )
        return notes

    @property
    def coefficients(self) -> pd.DataFrame:
        """With 95% intervals. For the Gaussian, z is a t statistic on Satterthwaite's `df`."""
        convert, degrees = self.design.to_coefficients, self.estimate.degrees
        estimate = convert @ self.estimate.beta
        se = np.sqrt((convert @ self.estimate.beta_covariance * convert).sum(1))
        z = estimate / se
        tail, reach = (ndtr(-abs(z)), Z95) if degrees is None else (stdtr(degrees, -abs(z)), stdtrit(degrees, 0.975))
        values = [estimate, se, z, 2 * tail, estimate - reach * se, estimate + reach * se]
        columns = ["estimate", "se", "z", "p", "lower", "upper"]
        if degrees is not None:
            values, columns = [*values, degrees], [*columns, "df"]
        index = pd.Index([column.name for column in self.design.columns], name="term")
        return pd.DataFrame(np.array(values).T, index=index, columns=columns)

    @property
    def covariances(self) -> dict[str, pd.DataFrame]:
        """The covariance matrix of each level's effects, levels with most units first."""
        factor, result = effect_factor(self.design, self.estimate), {}
        for level, axes in variances.level_axes(self.design):
            names = [column.name for column in level.effects]
            result[level.name] = pd.DataFrame(factor[axes] @ factor[axes].T, index=names, columns=names)
        return result

    @property
    def variances(self) -> pd.DataFrame:
        """Each variance and covariance with its standard error."""
        return variances.variance_table(self.design, self.estimate)

    def variance_intervals(self, replicates: int = 400, seed: int = 0, progress: Progress = silent) -> pd.DataFrame:
        """`variances` with 95% percentile intervals from refits of simulated responses."""
        draws = simulation.bootstrap(self.design, self.estimate, replicates, seed, progress)
        lower, upper = np.quantile(draws, [0.025, 0.975], axis=0)
        return self.variances.assign(lower=lower, upper=upper)

    def variance_shares(self, kind: str = "average") -> pd.Series:
        """Shares that sum to 1. "average" does not depend on units; "paper" is Camilleri and Farrugia's."""
        return variances.variance_shares(self.design, self.estimate, kind)

    @property
    def r_squared(self) -> pd.Series:
        """The share of link-scale variance in the predictors (marginal), and in them and the levels (conditional)."""
        parts = variances.link_variances(self.design, self.estimate)
        fixed = float(np.var(self.estimate.beta @ self.design.problem.x, ddof=1))
        total = fixed + parts.sum()
        return pd.Series({"marginal": fixed / total, "conditional": 1 - parts.iloc[-1] / total})

    @cached_property
    def posterior(self) -> Posterior:
        with fitting():
            return self.estimate.posterior()

    @property
    def rows(self) -> pd.DataFrame:
        """The rows that were used."""
        return self.design.table[self.design.used]

    def level(self, name: str) -> Level:
        for level in self.design.levels:
            if name == level.name or set(name.split(":")) == set(level.group):
                return level
        raise no_level(name, [level.name for level in self.design.levels])

    def group_effects(self, level: str) -> pd.DataFrame:
        """For each unit, the posterior mean of each effect, then its standard deviation as "<effect> sd"."""
        found, layout = self.level(level), self.design.problem.layout
        k = [other.name for other in self.design.levels].index(found.name)
        cells = layout.cell_of_unit(k)[found.order]
        everywhere = np.broadcast_to(cells, (len(layout.share), len(cells)))
        means, deviations = {}, {}
        for column, row in zip(found.effects, effect_factor(self.design, self.estimate)[layout.axes[k]], strict=True):
            weights = np.broadcast_to(row[:, None], everywhere.shape)
            means[column.name] = row @ self.posterior.mean[:, cells] + 0.0
            deviations[f"{column.name} sd"] = np.sqrt(self.posterior.variance(weights, everywhere))
        return pd.DataFrame(means | deviations, index=found.index[found.order])

    def predict(self, rows: pd.DataFrame, levels: Collection[str] | None = None, link: bool = False) -> pd.DataFrame:
        """The expected response of each row (for a binomial, the chance) with a 95% interval.

        A unit that is new, or not named, is taken as typical, and its level's variance widens the interval.
        `levels` names the only levels to use; `link` gives the log or logit scale.
        """
        with fitting():
            sums = combination(self.design, self.estimate, rows, levels)
            eta = sums.mean(self.estimate, self.posterior)
            reach = Z95 * np.sqrt(sums.variance(self.estimate, self.posterior))
            values = np.array([eta, eta - reach, eta + reach])
            values = values if link else self.family.mean(values)
        return pd.DataFrame(values.T, index=rows.index, columns=["expected", "lower", "upper"])

    @property
    def fitted(self) -> pd.Series:
        """The expected response of each row that was used."""
        eta = self.design.in_table_order(self.linear_predictor(self.posterior.mean))
        return pd.Series(self.family.mean(eta), index=self.design.table.index[self.design.used], name="expected")

    def linear_predictor(self, u: Floats) -> Floats:
        return simulation.linear_predictor(self.design, self.estimate, u)

    def simulate(self, count: int = 1, seed: int = 0, new_units: bool = True) -> pd.DataFrame:
        """`count` simulated responses for the rows used, with fresh unit effects or with the fitted ones."""
        rng, effects = np.random.default_rng(seed), None if new_units else self.posterior.mean
        draws = np.array([simulation.response(self.design, self.estimate, rng, effects) for _ in range(count)])
        index = self.design.table.index[self.design.used]
        return pd.DataFrame(self.design.in_table_order(draws.reshape(count, self.n_obs)).T, index=index)
