"""Responses drawn from a fitted model, and the parametric bootstrap built on them."""

from dataclasses import replace

import numpy as np

from modelling.errors import InputError
from modelling.multilevel.design import Design
from modelling.multilevel.engine.problem import end_to_end
from modelling.multilevel.engine.solve import Estimate
from modelling.multilevel.estimation import estimate_design
from modelling.multilevel.variances import spread_values
from modelling.numerics import Floats, Progress, fitting, silent

MAX_REPLICATES = 10_000


def linear_predictor(design: Design, estimate: Estimate, u: Floats) -> Floats:
    """η for the engine's rows, given each cell's effects."""
    problem = design.problem
    coefficients = estimate.scale * problem.loadings.matrix(estimate.theta) @ u
    effects = end_to_end([piece.linear(coefficients) for piece in problem.pieces])
    return problem.offset + estimate.beta @ problem.x + effects


def response(design: Design, estimate: Estimate, rng: np.random.Generator, u: Floats | None = None) -> Floats:
    """One draw for the engine's rows. Without `u`, every unit draws new effects."""
    problem, layout = design.problem, design.problem.layout
    if u is None:
        u = np.empty(layout.share.shape)
        for axes, units in zip(layout.axes, layout.unit_of_cell, strict=True):
            u[axes] = rng.standard_normal((axes.stop - axes.start, units.max() + 1))[:, units]
    mean = problem.family.mean(linear_predictor(design, estimate, u))
    return problem.family.draw(rng, mean, estimate.shape, problem.outcome.size)


def bootstrap(design: Design, estimate: Estimate, replicates: int, seed: int, progress: Progress) -> Floats:
    """(replicate, variance): the variances refitted to simulated responses by the same rule."""
    if not 20 <= replicates <= MAX_REPLICATES:
        raise InputError(f"Ask for between 20 and {MAX_REPLICATES:,} replicates, not {replicates}.")
    rng, draws = np.random.default_rng(seed), []
    model = replace(design.model, quadrature=estimate.rule.points)
    for done in range(replicates):
        progress(done / replicates, "Refitting simulated data")
        with fitting():
            outcome = replace(design.problem.outcome, y=response(design, estimate, rng))
            simulated = replace(design, model=model, problem=replace(design.problem, outcome=outcome))
            draws.append(spread_values(design, estimate_design(simulated, silent).estimate))
    return np.array(draws)
