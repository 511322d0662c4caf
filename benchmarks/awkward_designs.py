"""Awkward designs against glmm: `python -m benchmarks.awkward_designs`."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

import modelling
from benchmarks.designs import awkward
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


if __name__ == "__main__":
    main()
