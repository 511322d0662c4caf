"""Responses drawn from a fitted model, and the parametric bootstrap built on them."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from modelling.errors import InputError
from modelling.multilevel.design import Design
from modelling.multilevel.engine.solve import Estimate
from modelling.multilevel.estimation import estimate_design
from modelling.multilevel.variances import spread_values
from modelling.multilevel.working import Working
from modelling.numerics import Floats, Progress, fitting, silent

MAX_REPLICATES = 10_000
_MOST_UNFITTED = 0.025  # the share that one end of a 95% interval leaves out


def responses(model: Working, rng: np.random.Generator, count: int, new_units: bool) -> Floats:
    """(draw, row) for the engine's rows, with new effects for every unit and path or with the fitted ones."""
    family, trials = model.problem.family, model.problem.outcome.size
    draws, eta = np.empty((count, len(model.estimate.eta))), model.eta(model.mean)
    for draw in draws:
        if new_units:
            eta = model.eta(model.fresh_effects(rng))
        draw[:] = family.draw(rng, family.mean(eta), model.estimate.shape, trials)
    return draws


def bootstrap(design: Design, estimate: Estimate, replicates: int, seed: int, progress: Progress) -> Floats:
    """(replicate, variance): the variances refitted to simulated responses by the same rule."""
    if not 20 <= replicates <= MAX_REPLICATES:
        raise InputError(f"Ask for between 20 and {MAX_REPLICATES:,} replicates, not {replicates}.")
    rng, draws = np.random.default_rng(seed), []
    model = replace(design.model, quadrature="auto" if estimate.rule.propagated else estimate.rule.points)
    working = Working(design, estimate)
    for done in range(replicates):
        progress(done / replicates, "Refitting simulated data")
        with fitting():
            outcome = replace(design.problem.outcome, y=responses(working, rng, 1, new_units=True)[0])
            simulated = replace(design, model=model, problem=replace(design.problem, outcome=outcome))
            with suppress(InputError):  # by chance, a small data set may have no best fit
                draws.append(spread_values(design, estimate_design(simulated, silent).estimate))
    if len(draws) < (1 - _MOST_UNFITTED) * replicates:
        raise InputError(
            f"Only {len(draws):,} of {replicates:,} simulated data sets could be fitted, too few for intervals. "
            "Simplify the model, or add rows."
        )
    return np.array(draws)
