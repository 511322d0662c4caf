"""How far and how fast a fit's drifts wander, and how much its curves bend."""

import numpy as np
import pandas as pd

from modelling.multilevel.design import Design
from modelling.multilevel.engine.paths import ENDLESS
from modelling.multilevel.engine.solve import Estimate
from modelling.numerics import fitting


def drift_table(design: Design, estimate: Estimate) -> pd.DataFrame:
    """For each drift: τ as `sd`, and the time in which half of a departure fades as `half_life`, in `unit`s.

    `correlation` is between times one unit apart. A drift that does not fade has an infinite half-life, and one
    with no variance has none.
    """
    loadings, theta, covariance = design.problem.loadings, estimate.theta, estimate.spread_covariance
    rows = []
    for paths, chain in zip(design.drifts, loadings.chains, strict=True):
        spread, decay = loadings.on_axes(design.axes(paths))
        sd, rate = estimate.scale * abs(theta[spread]), loadings.rate(design.axes(paths), theta)
        # By the delta method. The entry after θ is the log of the squared scale.
        slope = np.zeros(len(covariance))
        slope[spread], slope[len(theta)] = np.copysign(estimate.scale, theta[spread]), sd / 2
        life = np.log(2) / rate if theta[decay] or chain.timing.longest < ENDLESS else np.inf
        life_se = life * 2 * abs(theta[decay]) / (chain.scale * rate) if theta[decay] else np.nan
        own = [np.sqrt(slope @ covariance @ slope), life, life_se * np.sqrt(covariance[decay, decay]), np.exp(-rate)]
        rows.append([sd, *(own if sd else [np.nan] * len(own)), paths.unit])
    columns = ["sd", "sd_se", "half_life", "half_life_se", "correlation", "unit"]
    return pd.DataFrame(rows, columns=columns, index=pd.Index([paths.name for paths in design.drifts], name="drift"))


def curve_table(design: Design, estimate: Estimate) -> pd.DataFrame:
    """For each curve: `bend`, its root mean square distance from a line, and `df`, which is 1 for a line."""
    from scipy.sparse import eye_array

    problem, rows = design.problem, []
    for curve in design.curves:
        span, axes, posterior = design.span(curve), design.axes(curve), estimate.posterior()
        with fitting():
            unknown = posterior.variance(eye_array(problem.effects, format="csr")[span])
        # An effect counts as a parameter by the share of its prior variance that the data remove.
        unknown += (posterior.adjustment[:, span] * (estimate.beta_covariance @ posterior.adjustment[:, span])).sum(0)
        sd = estimate.scale * problem.loadings.lower(estimate.theta)[axes, axes].item()
        basis = problem.curves[span.start - problem.layout.size : span.stop - problem.layout.size]
        rows.append([np.std(sd * posterior.mean[span] @ basis), 1 + max(float((1 - unknown).sum()), 0)])
    return pd.DataFrame(rows, columns=["bend", "df"], index=pd.Index([c.name for c in design.curves], name="curve"))
