"""The most likely effects at given parameters, by Newton's method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modelling.multilevel.engine.loadings import Spread
from modelling.multilevel.engine.pieces import Split
from modelling.multilevel.engine.precision import Precision
from modelling.multilevel.engine.problem import Moments, Problem, end_to_end
from modelling.multilevel.families.base import Integrated, Rows
from modelling.numerics import Floats

_MAX_STEPS = 100
_NOT_A_PEAK = 2.0  # the slack added where H is not positive definite, which is more than any search accepts


@dataclass(frozen=True, kw_only=True)
class Mode:
    """The joint density at the most likely effects."""

    spread: Spread
    shape: Floats
    u: Floats
    coefficients: Split  # Λu
    rows: list[Rows]  # for each piece
    weights: list[Floats]
    scores: Floats  # Zᵀr, as (column, effect)
    moments: Moments
    factor: Precision
    value: float  # Σ ℓ − ½ uᵀQu
    ascent: Floats  # its gradient in u
    step: Floats  # H⁻¹ times that
    slack: float

    @cached_property
    def eta(self) -> Floats:
        return end_to_end([rows.eta for rows in self.rows])

    @property
    def r(self) -> Floats:
        return end_to_end([rows.r for rows in self.rows])

    @property
    def w(self) -> Floats:
        return end_to_end(self.weights)

    @cached_property
    def working(self) -> Floats:
        """Zᵀ(r + WZΛu): what the rows would say with no effects, if ℓ were quadratic."""
        return self.scores + self.factor.problem.weighted(self.moments, self.spread, self.u, self.coefficients)


def find_mode(
    problem: Problem, *, beta: Floats, spread: Spread, shape: Floats, guess: Floats | None, slack: float, noise: float
) -> Mode:
    """Search from `guess` until no more than `slack` remains. A step that loses more than `noise` is shortened."""
    family = problem.family
    assert isinstance(family, Integrated)
    u = np.zeros(problem.effects) if guess is None else guess
    mode, length = None, 1.0
    for _ in range(_MAX_STEPS):
        # Once over the rows.
        coefficients, pulled = problem.coefficients(spread, u), spread.prior.times(u)
        value, rows, weights, totals, parts = -0.5 * float(pulled @ u), [], [], [], []
        for piece in problem.pieces:
            eta = beta @ piece.x
            eta += piece.linear(coefficients)
            if piece.offset is not None:
                eta += piece.offset
            loglik, own = family.rows(piece.outcome, eta, shape)
            value += float(loglik.sum())
            rows.append(own)
            weights.append(family.weight(own))
            totals.append(piece.totals(own.r))
            parts.append(piece.moments(weights[-1]))
        if mode is not None and not value >= mode.value - noise - 1e-13 * abs(value):
            length /= 3
            if length < 1e-9:
                break
            u = mode.u + length * mode.step
            continue

        # The Newton step. Where negative weights bend the surface the wrong way, it takes their sizes instead.
        scores, moments = problem.totals(totals), problem.moments(weights, parts)
        factor, remaining = Precision(problem, spread, moments), 0.0
        if not (family.log_concave or np.isfinite(factor.logdet)):
            factor, remaining = Precision(problem, spread, problem.moments([np.abs(w) for w in weights])), _NOT_A_PEAK
        ascent = spread.push(scores) - pulled
        step = factor.solve(ascent)
        remaining += float(ascent @ step)
        if mode is None and guess is not None and not 0 <= remaining < 1e3 * len(problem.outcome.y):
            u, guess = np.zeros(problem.effects), None  # the guess overshot wildly
            continue
        mode = Mode(
            spread=spread,
            shape=shape,
            u=u,
            coefficients=coefficients,
            rows=rows,
            weights=weights,
            scores=scores,
            moments=moments,
            factor=factor,
            value=value,
            ascent=ascent,
            step=step,
            slack=abs(remaining),
        )
        if not remaining > slack:
            break
        u, length = u + step, 1.0
    assert mode is not None
    return mode
