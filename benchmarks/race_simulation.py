"""The three methods on simulated sprints, where the truth is known: `python -m benchmarks.race_simulation`.

The truth is the sequential model fitted to so many races that its scores have no error to speak of.
"""

import numpy as np
import pandas as pd

from benchmarks.race_designs import SPRINT_STAGES, sprints
from modelling import fit_sequential
from modelling.sequential.chain import METHODS

SETS, RACES, NEW_RACES, TRUTH_RACES = 100, 367, 1000, 200_000


def study() -> pd.DataFrame:
    """A row for each simulated set, method and stage."""
    truth = fit_sequential(sprints(TRUTH_RACES, 0), "won", SPRINT_STAGES, method="sequential", replicates=20)
    rows = []
    for seed in range(1, SETS + 1):
        seen, new = sprints(RACES, seed), sprints(NEW_RACES, SETS + seed)
        true, won = truth.forecast(new).chance, new["won"].to_numpy() == 1
        for method, name in METHODS.items():
            model = fit_sequential(seen, "won", SPRINT_STAGES, method=method, replicates=200, seed=seed)
            forecast = model.forecast(new, band=True)
            for i, (stage, fit) in enumerate(model.stages.items()):
                chance, bias = forecast.chance[:, i], np.nan
                if fit.uses_score:
                    own, right = (f.coefficients["estimate"]["score"] for f in (fit, truth.stages[stage]))
                    bias = own / right - 1
                covered = (forecast.lower[:, i] <= true[:, i]) & (true[:, i] <= forecast.upper[:, i])
                rows.append(
                    {
                        **{"stage": stage, "method": name, "score bias %": 100 * bias},
                        "extreme %": 100 * np.mean(np.abs(chance - 0.5) > 0.45),
                        "truly extreme %": 100 * np.mean(np.abs(true[:, i] - 0.5) > 0.45),
                        "log-loss": -np.log(np.where(won, chance, 1 - chance)).mean(),
                        "band covers %": 100 * covered.mean(),
                    }
                )
    return pd.DataFrame(rows)


if __name__ == "__main__":
    groups = study().groupby(["stage", "method"], sort=False)
    print(
        f"Means over {SETS} sets of {RACES} races, each scored on {NEW_RACES:,} new ones. Extreme is outside 5 to 95%."
    )
    print(groups.mean().assign(**{"SE of bias": groups["score bias %"].sem()}).round(3).to_string())
