"""The few numbers that decide how uncertain a fit is: its coefficients, and the effects of terms with few units.

Call them γ = (β − β̂, b_few). The terms with many units have variances that are known well enough, so their effects u
are integrated out once. What is left is a dense system in γ, which is cheap to solve for any variances of the few:

    log-likelihood = pullᵀγ − ½ γᵀ information γ          u | γ ~ N(centre − adjustment γ, H⁻¹)
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from modelling.multilevel.drifts import Paths
from modelling.multilevel.engine.linearised import Normal
from modelling.multilevel.splines import Curve
from modelling.multilevel.sums import Sums
from modelling.multilevel.working import Varying, Working
from modelling.numerics import Floats

FEW_UNITS = 60  # beyond this, allowing for the variance widens an interval by under 4%
_FEW_POINTS = 150  # of a drift, which are worth fewer units as they follow each other
_MOST_EFFECTS = 240
_MOST_ENTRIES = 20_000_000  # in `adjustment`


@dataclass(frozen=True, kw_only=True)
class Few:
    """A term with few units, and where its effects lie in γ, unit by unit."""

    index: int
    term: Varying
    span: slice
    columns: slice  # the effects in b that they stand for
    mixing: Floats | None  # where those are a drift's points: the points are this times the effects in γ
    implied: bool = False  # whether it is a level that a drift implies, and that the model does not have

    def of(self, columns: Floats) -> Floats:
        """From a matrix's `columns` to its columns for the effects in γ."""
        if self.mixing is None:
            return columns[:, self.term.places.ravel() - self.columns.start]
        return columns @ self.mixing


@dataclass(frozen=True)
class Split:
    """Sums written as  centre + loadingsᵀγ + an independent rest."""

    centre: Floats
    loadings: Floats  # (sum, γ)
    many: sparse.csr_array  # (sum, u)


def few_terms(terms: list[Varying]) -> list[int]:
    """The positions of the terms whose variances are treated as uncertain, fewest units first."""
    everything = sum(term.size for term in terms)
    room, chosen = min(_MOST_EFFECTS, _MOST_ENTRIES // max(everything, 1)), []
    for k in sorted(range(len(terms)), key=lambda k: terms[k].units):
        most = _FEW_POINTS if isinstance(terms[k].origin, Paths) else FEW_UNITS
        if terms[k].units <= most and terms[k].size <= room:
            chosen.append(k)
            room -= terms[k].size
    return chosen


def nonnegative(matrix: Floats) -> Floats:
    """A root R of the symmetric matrix with its negative eigenvalues set to zero, which is RRᵀ."""
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.sqrt(np.maximum(values, 0))[..., None, :]


def implied_levels(model: Working) -> list[int]:
    """The positions of the drifts that have few paths, and no level for the same units.

    How far whole paths lie apart is then known from those few alone, however many points they have. For tests of the
    coefficients such a drift is therefore joined by a level with a variance of zero, as uncertain as any other.
    """
    groups = [set(level.group) for level in model.design.levels if not all(effect.parts for effect in level.effects)]
    return [
        k
        for k, paths in enumerate(model.design.terms)
        if isinstance(paths, Paths)
        and 0 < paths.path_of_point[-1] < min(FEW_UNITS, _MOST_ENTRIES // model.problem.effects)
        and set(paths.drift.group) not in groups
    ]


class Reduced:
    def __init__(self, model: Working, implied: Sequence[int] = (), held: Collection[int] = ()) -> None:
        """The variances of the `held` terms are taken as known, however few their units."""
        self.model, self.estimate = model, model.estimate
        self.coefficients = self.size = len(model.estimate.beta)
        self.few: list[Few] = []
        few = [k for k in few_terms(model.terms) if k not in held]
        products = [*map(self._add_term, few), *map(self._add_implied, implied)]
        self.lowers = [0 * t.lower if k in few else _off_the_boundary(model, t) for k, t in enumerate(model.terms)]
        self.has_many = len(few) < len(model.terms)

        # What the rows say about γ, and how that ties it to every effect.
        gram, fixed, fixed_pull, pull = model.normal_equations()
        ties = np.vstack([fixed, *products])
        p, information = self.coefficients, np.zeros((self.size, self.size))
        information[:, p:] = self._few_columns(ties)
        information[:p, :p], information[p:, :p] = gram, information[:p, p:].T
        self.pull = np.append(fixed_pull, self._few_columns(pull[None]))

        # Integrating out the many takes away what their effects can mimic.
        self.adjustment, self.centre = np.zeros((0, self.size)), np.zeros(0)
        if self.has_many:
            pushes = model.loaded([lower.T for lower in self.lowers], np.vstack([ties, pull]))
            solved = model.precision(self.lowers).solve(pushes)
            self.adjustment, self.centre = np.ascontiguousarray(solved[:-1].T), solved[-1]
            information -= pushes[:-1] @ self.adjustment
            self.pull -= pushes[:-1] @ self.centre
        self.information = _made_safe(information, model)

    def _add_term(self, k: int) -> Floats:
        """Give term k's effects their place in γ, and return their rows of ZᵀWZ."""
        term, mixing = self.model.terms[k], None
        if isinstance(term.origin, Paths):
            noise = np.eye(term.size, self.model.problem.effects, term.span.start)
            mixing = self.model.correlated(noise)[:, term.span].T
        self.few.append(Few(index=k, term=term, span=self._place(term.size), columns=term.span, mixing=mixing))
        return self.few[-1].of(self.model.products(term).T).T

    def _add_implied(self, k: int) -> Floats:
        """The same for an effect that moves each whole path of drift k."""
        drift = self.model.terms[k]
        assert isinstance(drift.origin, Paths)
        owners = drift.origin.path_of_point
        count = int(owners[-1]) + 1
        term, mixing = replace(drift, span=slice(0, count), lower=np.zeros((1, 1))), np.eye(count)[owners]
        self.few.append(
            Few(index=k, term=term, span=self._place(count), columns=drift.span, mixing=mixing, implied=True)
        )
        return self.model.products(drift, owners)

    def _place(self, count: int) -> slice:
        self.size += count
        return slice(self.size - count, self.size)

    def _few_columns(self, matrix: Floats | sparse.csr_array) -> Floats:
        """From columns for every effect to those for the effects in γ."""
        parts = [np.zeros((matrix.shape[0], 0))]
        for part in self.few:
            own = matrix[:, part.columns]
            parts.append(part.of(own if isinstance(own, np.ndarray) else own.toarray()))
        return np.hstack(parts)

    @cached_property
    def fitted_root(self) -> Floats:
        """A root of γ's covariance at the fitted variances."""
        return self.given([part.term.lower[None] for part in self.few])[1][0]

    @cached_property
    def excess(self) -> Floats:
        """A root of what the fit's own covariance of β holds beyond that: the doubt about the family's parameters."""
        own = self.fitted_root[: self.coefficients]
        return nonnegative(self.estimate.beta_covariance - own @ own.T)

    @cached_property
    def normal(self) -> Normal:
        """The distribution of u about its mean, given γ."""
        return self.model.normal(self.lowers)

    @cached_property
    def _loading(self) -> sparse.csr_array:
        return self.model.loading(self.lowers)

    def given(self, lowers: list[Floats]) -> tuple[Floats, Floats]:
        """γ's mean and a root of its covariance, for each of a stack of roots of each few term's covariance."""
        count, p = len(lowers[0]) if lowers else 1, self.coefficients
        loading = np.zeros((count, self.size, self.size))
        loading[:, :p, :p] = np.eye(p)
        for part, lower in zip(self.few, lowers, strict=True):
            places = np.arange(part.span.start, part.span.stop).reshape(-1, part.term.width)
            loading[:, places[:, :, None], places[:, None, :]] = lower[:, None]
        # In standard units the effects have a prior precision of 1, and β has none.
        precision = loading.transpose(0, 2, 1) @ self.information @ loading + np.diag(np.arange(self.size) >= p)
        roots = loading @ np.linalg.inv(np.linalg.cholesky(precision)).transpose(0, 2, 1)
        return np.einsum("kij,kj->ki", roots, self.pull @ roots), roots

    def split(self, sums: Sums) -> Split:
        centre = sums.offset + sums.x @ self.estimate.beta + sums.z @ (self.model.mean - self.model.mode)
        loadings = np.hstack([sums.x, self._few_columns(sums.z)])
        if not self.has_many:
            return Split(centre=centre, loadings=loadings, many=sparse.csr_array(sums.z.shape))
        many = sums.z @ self._loading
        return Split(centre=centre + many @ self.centre, loadings=loadings - many @ self.adjustment, many=many)

    def private_variance(self, sums: Sums, split: Split) -> Floats:
        """The variance of each sum that is left once γ is known, but for new units of the few terms."""
        variance = self.normal.variance(split.many) if split.many.nnz else np.zeros(len(sums))
        for k, unseen in sums.unseen.items():
            variance += unseen_variance(unseen, self.lowers[k][None])[0]
        return variance


def unseen_variance(unseen: sparse.csr_array, lowers: Floats) -> Floats:
    """(root, sum): the variance that a term's new units add, for each of a stack of roots of their covariance."""
    width = lowers.shape[1]
    effects = [unseen[:, i::width] for i in range(width)]
    products = np.array([[one.multiply(other).sum(axis=1) for other in effects] for one in effects])
    return np.tensordot(lowers @ lowers.transpose(0, 2, 1), products, axes=2)


def _made_safe(information: Floats, model: Working) -> Floats:
    """Mend the information where rows have negative weights, or where only a penalty holds a coefficient."""
    estimate, p = model.estimate, len(model.estimate.beta)
    if estimate.w.min() < 0:
        kept = nonnegative(information)
        information = kept @ kept.T
    # β cannot be much less sure with the effects held than the fit found it to be.
    root = np.linalg.cholesky(estimate.beta_covariance)
    missing = np.linalg.solve(root.T, nonnegative(0.5 * np.eye(p) - root.T @ information[:p, :p] @ root))
    information[:p, :p] += missing @ missing.T
    return information


def _off_the_boundary(model: Working, term: Varying) -> Floats:
    """A many-unit term's root, with each variance that cannot be told from zero raised to its likely size.

    Left at zero, it would give the term's effects intervals of no width.
    """
    if isinstance(term.origin, Curve) or (isinstance(term.origin, Paths) and term.lower.any()):
        return term.lower
    variances, information = (term.lower**2).sum(axis=1), np.maximum(model.diagonal(term), 0)
    # A variance's standard error, were the units' estimates independent.
    errors = np.sqrt(2 / np.maximum(((information / (1 + variances[:, None] * information)) ** 2).sum(axis=1), 1e-300))
    extra = np.maximum(0.8 * errors - 0.4 * variances, 0)  # 0.8 is the mean size of a standard normal
    if not extra.any():
        return term.lower
    return np.linalg.qr(np.vstack([term.lower.T, np.diag(np.sqrt(extra))])).R.T
