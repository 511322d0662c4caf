"""Small dense matrices, straight from LAPACK. At this size NumPy's own checks cost more than the arithmetic."""

import numpy as np
from scipy.linalg import lapack

from modelling.numerics import Floats


def solve(matrix: Floats, vector: Floats) -> Floats:
    """Raises `LinAlgError` if the matrix is singular."""
    if not matrix.size:
        return vector
    *_, solution, failed = lapack.dgesv(matrix, vector)
    if failed:
        raise np.linalg.LinAlgError("The matrix is singular.")
    return solution


def inverse(matrix: Floats) -> Floats:
    return solve(matrix, np.eye(len(matrix)))


def positive(matrix: Floats) -> Floats:
    """The nearest matrix that is safely positive definite, whatever the scale of each parameter."""
    lower, failed = lapack.dpotrf(matrix, lower=True) if matrix.size else (matrix, False)
    if not failed and (lower.diagonal() ** 2 > 1e-4 * matrix.diagonal() + 1e-8).all():
        return matrix
    matrix = finite(matrix)
    scale = np.sqrt(np.maximum(np.abs(matrix.diagonal()), 1e-8))
    values, vectors = np.linalg.eigh(matrix / scale / scale[:, None])
    vectors *= scale[:, None]
    return vectors * np.maximum(np.abs(values), 1e-9) @ vectors.T


def finite(matrix: Floats) -> Floats:
    """The matrix with zero in place of whatever has overflowed."""
    return np.where(np.isfinite(matrix), matrix, 0)
