"""Responses drawn from a fitted model, and the parametric bootstrap built on them."""

from dataclasses import replace

import numpy as np

from modelling.errors import InputError
from modelling.multilevel.design import Design
from modelling.multilevel.engine.solve import Estimate
from modelling.multilevel.estimation import estimate_design
from modelling.multilevel.linearised import Linearised, linearise
from modelling.multilevel.variances import spread_values
from modelling.numerics import Floats, Progress, fitting, silent

MAX_REPLICATES = 10_000


def response(design: Design, estimate: Estimate, model: Linearised, rng: np.random.Generator, new: bool) -> Floats:
    """One draw for the rows used, with `new` effects for every unit or with the fitted ones."""
    family, trials = design.problem.family, design.problem.outcome.trials
    effects = model.fresh_effects(rng) if new else model.mean
    eta = design.offset(design.source) + model.beta @ model.x + model.z @ effects
    return family.draw(rng, family.mean(eta), estimate.shape, 1.0 if trials is None else design.in_table_order(trials))


def bootstrap(design: Design, estimate: Estimate, replicates: int, seed: int, progress: Progress) -> Floats:
    """(replicate, variance): the variances refitted to simulated responses by the same rule."""
    if not 20 <= replicates <= MAX_REPLICATES:
        raise InputError(f"Ask for between 20 and {MAX_REPLICATES:,} replicates, not {replicates}.")
    rng, draws = np.random.default_rng(seed), []
    model = replace(design.model, quadrature=estimate.rule.points)
    with fitting():
        linear = linearise(design, estimate)
    for done in range(replicates):
        progress(done / replicates, "Refitting simulated data")
        with fitting():
            y = response(design, estimate, linear, rng, new=True)[design.problem.layout.order]
            outcome = replace(design.problem.outcome, y=y)
            simulated = replace(design, model=model, problem=replace(design.problem, outcome=outcome))
            draws.append(spread_values(design, estimate_design(simulated, silent).estimate))
    return np.array(draws)
