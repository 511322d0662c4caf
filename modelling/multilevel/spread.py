"""How well the variances of the few-unit terms are known, and the t reference that follows for the coefficients.

With β integrated out, one step of Fisher scoring from the fit gives the unbiased (analysis of variance) estimates of
those variances, below zero if need be. In a balanced design a coefficient over its standard error under these
estimates is exactly t distributed, whether or not the fit is singular; Satterthwaite's rule extends that to any design.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import block_diag
from scipy.special import chdtrc, fdtrc

from modelling.multilevel.reduced import Few, Reduced
from modelling.numerics import Floats, Ints

_FEWEST_DEGREES = 1.0
_LEAST_SCALE = 0.1


@dataclass(frozen=True)
class BlockSpread:
    """One block of correlated effects, as if its units were alike: their raw estimates would scatter by `total`."""

    few: Few
    effects: slice
    places: Ints  # (unit, effect): positions among the few effects
    covariance: Floats  # as fitted
    total: Floats
    degrees: float

    @property
    def directions(self) -> Floats:
        """(entry, effect, effect): how the covariance changes with each of its distinct entries."""
        width = len(self.covariance)
        pairs = list(combinations_with_replacement(range(width), 2))
        result = np.zeros((len(pairs), width, width))
        for direction, (i, j) in zip(result, pairs, strict=True):
            direction[i, j] = direction[j, i] = 1
        return result


class Spread:
    """Its parameters are each block's entries, then a factor on every variance at once if the model is scaled."""

    def __init__(self, reduced: Reduced, at_maximum: bool = True) -> None:
        """`at_maximum` is false where other parameters have been moved since the variances were fitted."""
        self.at_maximum = at_maximum
        self.reduced, model, p = reduced, reduced.model, reduced.coefficients
        information, pull = reduced.information, reduced.pull
        self.residual_degrees = max(len(model.estimate.w) - p, 1) if model.scaled else np.inf

        # The information in the few effects with β known, and with β integrated out.
        known = information[p:, p:]
        mimic = np.linalg.solve(information[:p, :p], information[:p, p:])
        free = known - information[p:, :p] @ mimic
        priors = [np.kron(np.eye(part.term.units), part.term.lower @ part.term.lower.T) for part in reduced.few]
        prior, identity = block_diag(np.zeros((0, 0)), *priors), np.eye(len(known))

        # With V the covariance of the rows and P its inverse with β integrated out: ZᵀPZ, ZᵀV⁻¹Z and ZᵀPy.
        damping = np.linalg.inv(identity + free @ prior)
        projected = damping @ free
        plain = np.linalg.solve(identity + known @ prior, known)
        pulled = pull[p:] - pull[:p] @ mimic
        residuals = damping @ pulled
        self._free, self._prior, self._pulled = free, prior, pulled
        self._leaning = mimic @ damping.T  # how far an estimate of β leans on each effect

        self.blocks = [block for part in reduced.few for block in _blocks(part, p, projected, plain)]
        self.covariance, self.step = self._scoring(residuals, projected, projected if model.restricted else plain)

    def _scoring(self, residuals: Floats, projected: Floats, maximised: Floats) -> tuple[Floats, Floats]:
        """The parameters' covariance and Fisher's step. `maximised` is ZᵀPZ as the fit's own criterion has it."""
        model, p = self.reduced.model, self.reduced.coefficients
        # The slope of the criterion that was maximised, plus what integrating β out adds to it.
        scores, moves = [], []
        for block in self.blocks:
            own = residuals[block.places]
            slope = own.T @ own - _summed(maximised, block.places)
            if self.at_maximum and not block.few.implied:
                slope = _outwards(block.covariance, slope)
            slope += _summed(maximised - projected, block.places)
            for direction in block.directions:
                scores.append(0.5 * np.vdot(direction, slope))
                move = np.zeros_like(projected)
                move[:, block.places] = projected[:, block.places] @ direction
                moves.append(move)

        # The expected information is ½ tr(P Vₐ P V_b), and P V P = P gives the entries of the common factor.
        stack = np.array(moves).reshape(len(moves), *projected.shape)
        expected = 0.5 * np.einsum("aij,bji->ab", stack, stack, optimize=len(moves) > 4)
        if model.scaled:
            edge = 0.5 * np.einsum("aii->a", stack)
            expected = np.block([[expected, edge[:, None]], [edge, self.residual_degrees / 2]])
            scores.append(0.0 if model.restricted else p / 2)
        sizes = np.sqrt(expected.diagonal())
        covariance = np.linalg.pinv(expected / sizes / sizes[:, None], rcond=1e-9, hermitian=True)
        covariance /= sizes * sizes[:, None]
        return covariance, covariance @ np.array(scores)

    @property
    def scale(self) -> float:
        """The factor on the residual variance that makes it unbiased."""
        return max(1 + float(self.step[-1]), _LEAST_SCALE) if self.reduced.model.scaled else 1.0

    @property
    def scale_degrees(self) -> float:
        return max(2 / float(self.covariance[-1, -1]), _FEWEST_DEGREES) if self.reduced.model.scaled else np.inf

    def unbiased(self) -> list[Floats]:
        """Each block's covariance after the step. It need not be positive."""
        result, first = [], 0
        for block in self.blocks:
            directions = block.directions
            change = np.tensordot(self.step[first : first + len(directions)], directions, axes=1)
            result.append(self.scale * block.covariance + change)
            first += len(directions)
        return result

    def reference(self, x: Floats) -> tuple[Floats, Floats]:
        """For each row of weights on β, the variance for its t test and the degrees of freedom of that."""
        variance = (x @ self.reduced.estimate.beta_covariance * x).sum(axis=1)
        leaning, slopes = x @ self._leaning, [np.zeros((len(x), 0))]
        for block in self.blocks:
            own = leaning[:, block.places]
            slopes.append(np.einsum("sij,aij->sa", own.transpose(0, 2, 1) @ own, block.directions))
        if self.reduced.model.scaled:
            slopes.append(variance[:, None])
        gradient = np.hstack(slopes)
        degrees = 2 * variance**2 / (gradient @ self.covariance * gradient).sum(axis=1)
        degrees = np.where(degrees < 1e7, np.maximum(degrees, _FEWEST_DEGREES), np.inf)
        # No test may be surer than Wald's, which costs power where the unbiased variance is the smaller.
        # Lowering it further there gives most of that back, and keeps the test's size near its level.
        ratio = np.maximum(1 + gradient @ self.step / variance, 0)
        return variance * ratio * np.sqrt(np.minimum(ratio, 1)), degrees

    def no_variance_p(self, part: Few) -> float:
        """The score test of a term with one variance having none. Its χ² mixture is matched in two moments."""
        p, prior = self.reduced.coefficients, self._prior.copy()
        own = slice(part.span.start - p, part.span.stop - p)
        prior[own, own] = 0
        damping = np.linalg.inv(np.eye(len(prior)) + self._free @ prior)
        scores, covariance = (damping @ self._pulled)[own], (damping @ self._free)[own, own]
        mean, squares = np.trace(covariance), (covariance**2).sum()
        if not mean > 0:
            return 1.0
        degrees = mean**2 / squares
        return f_tail(degrees * (scores @ scores) / mean / self.scale, degrees, self.residual_degrees)


def f_tail(wald: float, count: float, degrees: float) -> float:
    """The p-value of a sum of `count` squares whose variance is known to so many `degrees` of freedom."""
    return float(fdtrc(count, degrees, wald / count) if np.isfinite(degrees) else chdtrc(count, wald))


def _summed(matrix: Floats, places: Ints) -> Floats:
    """The sum of every unit's own block of `matrix`."""
    return matrix[places[:, :, None], places[:, None, :]].sum(axis=0)


def _outwards(covariance: Floats, slope: Floats) -> Floats:
    """The part of the likelihood's slope that points out of bounds. At a maximum, the rest is approximation error."""
    values, vectors = np.linalg.eigh(covariance)
    null = vectors[:, values <= 1e-10 * values[-1]]
    values, vectors = np.linalg.eigh(null.T @ slope @ null)
    return null @ vectors * np.minimum(values, 0) @ (null @ vectors).T


def _blocks(part: Few, p: int, projected: Floats, plain: Floats) -> list[BlockSpread]:
    """The term's blocks, but for any that the predictors mimic wholly, of which the data say nothing."""
    everywhere = np.arange(part.span.start - p, part.span.stop - p).reshape(-1, part.term.width)
    blocks = []
    for effects in part.term.blocks:
        places, lower = everywhere[:, effects], part.term.lower[effects]
        # Were the units alike, their blocks of ZᵀPZ would add up to degrees × total⁻¹.
        precision = _summed(projected, places)
        values, vectors = np.linalg.eigh(precision)
        if values[0] <= 1e-8 * np.trace(_summed(plain, places)):
            continue
        whiten = np.kron(np.eye(len(places)), vectors / np.sqrt(values))
        own = projected[np.ix_(places.ravel(), places.ravel())]
        degrees = len(values) / float(((whiten.T @ own @ whiten) ** 2).sum())
        total = degrees * vectors / values @ vectors.T
        blocks.append(BlockSpread(part, effects, places, covariance=lower @ lower.T, total=total, degrees=degrees))
    return blocks
