"""Awkward designs against glmm, and the coverage of 95% intervals: `python -m benchmarks.multilevel_study`."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

import modelling
from benchmarks.designs import FAMILIES, awkward, respond
from benchmarks.measure import verdict


def against_peer(seeds: Iterable[int]) -> pd.DataFrame:
    """For each design, our Laplace log-likelihood less glmm's. A crash of ours is left to stop the run."""
    from benchmarks.peer import theirs

    rows = []
    for seed in seeds:
        case = awkward(seed)
        fit = modelling.fit_multilevel(case.table, case.formula, case.family, 1, case.reml)
        default = modelling.fit_multilevel(case.table, case.formula, case.family, reml=case.reml)
        if case.family == "gaussian":
            # Centring leaves the likelihood as it is. Without it glmm's value is off by up to 0.5 for y = 1000 ± 0.001.
            case = replace(case, table=case.table.assign(y=case.table["y"] - case.table["y"].mean()))
        try:
            lead = fit.loglik - theirs(case)
        except (ValueError, RuntimeError):
            lead = np.nan
        rows.append((seed, case.family, lead, fit.singular, fit.converged, default.converged))
    return pd.DataFrame(rows, columns=["seed", "family", "lead", "singular", "converged", "default"]).set_index("seed")


def coverage(family: str, groups: int, replicates: int) -> dict[str, float]:
    """How often the default fit's intervals hold the truth, with ten rows a group and a group spread of 0.6."""
    rng, hits = np.random.default_rng(groups), []
    g = np.repeat(np.arange(groups), 10)
    for _ in range(replicates):
        x, w = rng.normal(size=len(g)), rng.normal(size=groups)[g]
        eta = 0.3 + 0.4 * x - 0.3 * w + rng.normal(0, 0.6, groups)[g]
        table = pd.DataFrame({"y": respond(rng, family, eta), "x": x, "w": w, "g": g})
        fit = modelling.fit_multilevel(table, "y ~ x + w + (1 | g)", family)
        terms, rows = fit.coefficients, fit.predict(table, link=True)
        held = (terms["lower"] < [0.3, 0.4, -0.3]) & (terms["upper"] > [0.3, 0.4, -0.3])
        hits.append([*held, ((rows["lower"] < eta) & (eta < rows["upper"])).mean()])
    return dict(zip(["intercept", "row predictor", "group predictor", "prediction"], np.mean(hits, 0), strict=True))


def main() -> None:
    study = against_peer(range(1000))
    behind = study[study["lead"] < -0.01]
    print(f"{len(study)} simulated designs, no crash; {study['singular'].sum()} singular.")
    print(
        f"Flagged as not converged: {(~study['converged']).sum()} by Laplace, {(~study['default']).sum()} by default."
    )
    print(
        f"glmm gave no value on {study['lead'].isna().sum()}; we lead by over 0.01 on {(study['lead'] > 0.01).sum()}."
    )
    print(f"We trail by over 0.01 on {len(behind)} (worst {study['lead'].min():+.4f})  {verdict(behind.empty)}")
    if not behind.empty:
        print(behind)
    print("\nCoverage of 95% intervals in 1,000 simulated data sets each (±1.4 points)")
    cells = {(family, groups): coverage(family, groups, 1000) for family in FAMILIES for groups in (10, 50)}
    print((100 * pd.DataFrame(cells).T.rename_axis(["family", "groups"])).round(1))


if __name__ == "__main__":
    main()
