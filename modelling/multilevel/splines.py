"""s(x): a natural cubic spline whose bends are random effects with one variance.

With knots kⱼ, a natural spline is a line plus Σ δⱼ|x − kⱼ|³ for δ orthogonal to 1 and k. Its roughness
∫f″² is proportional to δᵀEδ, where E holds |kᵢ − kⱼ|³. The basis is turned so that this is a plain sum
of squares. The line is an ordinary coefficient, and beyond the data the curve runs straight on.
"""

import numpy as np

from modelling.errors import InputError
from modelling.multilevel.coding import Coding, Source
from modelling.numerics import Floats

KNOTS = 10


class Curve:
    """The bends of one curve. Over the fitted rows they hold no straight part, and have a mean square of 1."""

    def __init__(self, coding: Coding, source: Source) -> None:
        self.coding, self.variable = coding, coding.variable
        self.name = f"s({coding.variable.name})"
        x = coding.numbers(source)
        values, repeats = np.unique(x, return_counts=True)
        if len(values) < 3:
            raise InputError(
                f"'{self.variable.name}' has only {len(values)} values, too few for a curve. Use it without s()."
            )
        self.low, self.width = values[0], values[-1] - values[0]
        values = (values - self.low) / self.width
        self.knots = np.quantile(values, np.linspace(0, 1, min(KNOTS, len(values))))
        # The δ that make a natural spline, turned and scaled until each has the same roughness.
        natural = np.linalg.qr(np.c_[np.ones(len(self.knots)), self.knots], mode="complete").Q[:, 2:]
        roughness, turn = np.linalg.eigh(natural.T @ self._pieces(self.knots)[2:] @ natural)
        kept = roughness > 1e-12 * roughness[-1]
        bends = (natural @ turn[:, kept] / np.sqrt(roughness[kept])).T
        # Take off each bend's least-squares line.
        pieces = self._pieces(values) * np.sqrt(repeats / len(x))
        lines = np.linalg.lstsq(pieces[:2].T, (bends @ pieces[2:]).T)[0].T
        self.mixture = np.hstack([-lines, bends])
        self.mixture /= np.linalg.norm(self.mixture @ pieces)

    @property
    def size(self) -> int:
        return len(self.mixture)

    def basis(self, source: Source) -> Floats:
        """(effect, row)."""
        x = (self.coding.numbers(source) - self.low) / self.width
        inside = np.clip(x, 0, 1)
        basis = self.mixture @ self._pieces(inside)
        if (x != inside).any():
            # Far cubes would cancel only up to rounding, so the straight ends are drawn from their slopes.
            slopes = self.mixture[:, 1:2] + self.mixture[:, 2:] @ (3 * np.c_[-(self.knots**2), (1 - self.knots) ** 2])
            basis += slopes @ np.array([np.minimum(x, 0), np.maximum(x - 1, 0)])
        return basis

    def _pieces(self, x: Floats) -> Floats:
        """1, x, and each knot's |x − k|³."""
        distances = np.abs(x - self.knots[:, None])
        return np.vstack([np.ones(len(x)), x, distances * distances * distances])
