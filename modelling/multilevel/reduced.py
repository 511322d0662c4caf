"""The few numbers that decide how uncertain a fit is: its coefficients, and the effects of terms with few units.

Call them γ = (β − β̂, b_few). The terms with many units have variances that are known well enough, so their effects u
are integrated out once. What is left is a dense system in γ, which is cheap to solve for any variances of the few:

    log-likelihood = pullᵀγ − ½ γᵀ information γ          u | γ ~ N(centre − adjustment γ, H⁻¹)
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from modelling.multilevel.linearised import Linearised, Varying, repeated, side_by_side
from modelling.multilevel.sums import Sums
from modelling.numerics import Floats

FEW_UNITS = 80  # beyond this, allowing for the variance widens an interval by under 3%
_MOST_EFFECTS = 240
_MOST_ENTRIES = 20_000_000  # in `adjustment`


@dataclass(frozen=True)
class Few:
    """A term with few units, and where its effects lie in γ."""

    index: int
    term: Varying
    span: slice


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
        if terms[k].units <= FEW_UNITS and terms[k].size <= room:
            chosen.append(k)
            room -= terms[k].size
    return chosen


def nonnegative(matrix: Floats) -> Floats:
    """A root R of the symmetric matrix with its negative eigenvalues set to zero, which is RRᵀ."""
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.sqrt(np.maximum(values, 0))[..., None, :]


class Reduced:
    def __init__(self, model: Linearised) -> None:
        self.model, self.coefficients = model, len(model.beta)
        self.few: list[Few] = []
        self.size = self.coefficients
        for k in few_terms(model.terms):
            self.few.append(Few(index=k, term=model.terms[k], span=slice(self.size, self.size + model.terms[k].size)))
            self.size += model.terms[k].size
        few = {part.index for part in self.few}
        self.lowers = [0 * t.lower if k in few else _off_the_boundary(model, t) for k, t in enumerate(model.terms)]
        self._loading = model.loading(self.lowers)
        self._loading.eliminate_zeros()
        self.factor = model.factor(self.lowers) if len(few) < len(model.terms) else None

        # The rows' own information in γ. β̂ stays where the full likelihood put it, so it feels no pull at the mode.
        x, z = model.x, self._few_columns(model.z)
        weighted_x, weighted_z = (x * model.weights).T, sparse.diags_array(model.weights) @ z
        explained = model.weights * (model.z @ model.mode)
        working = explained + model.scores
        between = z.T @ weighted_x
        information = np.block([[x @ weighted_x, between.T], [between, (z.T @ weighted_z).toarray()]])
        self.pull = np.concatenate([x @ explained, z.T @ working])

        # Integrating out the many takes away what their effects can mimic.
        self.adjustment, self.centre = np.zeros((0, self.size)), np.zeros(0)
        if self.factor is not None:
            many = (model.z @ self._loading).T
            pushes = np.column_stack([many @ weighted_x, (many @ weighted_z).toarray(), many @ working])
            solved = self.factor.solve(pushes)
            self.adjustment, self.centre = solved[:, :-1], solved[:, -1]
            information -= pushes[:, :-1].T @ self.adjustment
            self.pull -= pushes[:, :-1].T @ self.centre

        # A row's weight can be negative, and a separating predictor leaves β with no information but its penalty's.
        root = nonnegative(information)
        self.information = root @ root.T
        p = self.coefficients
        least = np.linalg.inv(model.beta_covariance)
        outer = np.linalg.cholesky(least)
        inner = np.linalg.solve(outer, np.linalg.solve(outer, self.information[:p, :p]).T)
        missing = outer @ nonnegative(0.5 * np.eye(p) - inner)
        self.information[:p, :p] += missing @ missing.T

        # What the fit's own covariance of β holds beyond this: the uncertainty of the family's parameters.
        self.fitted_root = self.given([part.term.lower[None] for part in self.few])[1][0]
        self.excess = nonnegative(model.beta_covariance - self.fitted_root[:p] @ self.fitted_root[:p].T)

    def _few_columns(self, z: sparse.csr_array) -> sparse.csr_array:
        return side_by_side([z[:, part.term.span] for part in self.few], z.shape[0])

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
        model = self.model
        centre = sums.offset + sums.x @ model.beta + sums.z @ (model.mean - model.mode)
        loadings = np.hstack([sums.x, self._few_columns(sums.z).toarray()])
        many = sums.z @ self._loading
        if self.factor is not None:
            centre += many @ self.centre
            loadings -= many @ self.adjustment
        return Split(centre=centre, loadings=loadings, many=many)

    def private_variance(self, sums: Sums, split: Split) -> Floats:
        """The variance of each sum that is left once γ is known, but for new units of the few terms."""
        variance = np.zeros(len(sums))
        if self.factor is not None and split.many.nnz:
            variance += self.factor.variance(split.many)
        for k, unseen in sums.unseen.items():
            lower = self.lowers[k]
            variance += (unseen @ repeated(lower, unseen.shape[1] // len(lower))).power(2).sum(axis=1)
        return variance


def _off_the_boundary(model: Linearised, term: Varying) -> Floats:
    """A many-unit term's root, with each variance that cannot be told from zero raised to its likely size.

    Left at zero, it would give the term's effects intervals of no width.
    """
    covariance = term.lower @ term.lower.T
    information = (model.weights @ model.z[:, term.span].power(2)).reshape(-1, term.width).clip(min=0)
    # A variance's standard error, were the units' estimates independent.
    variances = covariance.diagonal()
    errors = np.sqrt(2 / np.maximum(((information / (1 + variances * information)) ** 2).sum(axis=0), 1e-12))
    extra = np.maximum(0.8 * errors - 0.4 * variances, 0)  # 0.8 is the mean size of a standard normal
    if not extra.any():
        return term.lower
    return np.linalg.qr(np.vstack([term.lower.T, np.diag(np.sqrt(extra))])).R.T
