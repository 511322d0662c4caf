"""The three methods beside one another, as in the paper's tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from modelling.numerics import Floats, fitting
from modelling.sequential.chain import SequentialModel
from modelling.sequential.design import SCORE
from modelling.sequential.races_by_size import Layout
from modelling.sequential.score_error import ScoreError

Models = Mapping[str, SequentialModel]
"""The same stages of the same races, by method."""

THIRDS = ("Low", "Middle", "High")
_SIZES = {"Under 1": 0.01, "1 to 2": 0.02, "2 to 5": 0.05, "5 to 10": 0.1, "10 or more": np.inf}
_SIMILAR = 0.02


def corrected_stages(models: Models) -> list[str]:
    """Those at which the measurement-error model differs in kind from the sequential one."""
    return [name for name, stage in models["measurement_error"].stages.items() if stage.error_model]


def score_change(models: Models) -> pd.DataFrame:
    """The score's coefficient without and with allowance for its error."""
    stages = [name for name in corrected_stages(models) if models["sequential"].stages[name].uses_score]
    table = pd.DataFrame(
        {
            method: [models[method].stages[name].coefficients.loc[SCORE, "estimate"] for name in stages]
            for method in ("sequential", "measurement_error")
        },
        index=stages,
    )
    return table.assign(change=table["measurement_error"] / table["sequential"] - 1)


def differences(models: Models, stage: str) -> pd.DataFrame:
    """For each training row: model 2's chance less model 3's, and the score and error variance that came before."""
    plain, corrected = models["sequential"], models["measurement_error"]
    names, chances = list(plain.stages), plain.training.layout.chances
    before, error_model = names[names.index(stage) - 1], corrected.stages[stage].error_model
    assert error_model
    return pd.DataFrame(
        {
            "difference": chances(plain.fitted[stage]) - chances(corrected.fitted[stage]),
            "score": corrected.fitted[before],
            "plain_score": plain.fitted[before],
            "variance": error_model.error.by_row(),
        }
    )


def difference_sizes(models: Models) -> pd.DataFrame:
    """Table 5: rows counted by how many percentage points apart the two models are."""
    counts = {
        stage: np.histogram(differences(models, stage)["difference"].abs(), [0, *_SIZES.values()])[0]
        for stage in corrected_stages(models)
    }
    return pd.DataFrame(counts, index=pd.Index(list(_SIZES), name="Points apart"))


def mean_differences(models: Models, stage: str) -> pd.DataFrame:
    """Tables 6 and 7: the mean difference in points by thirds of score and of error variance.

    Rows are given for all, and then by how model 3's score stands to model 2's.
    """
    rows = differences(models, stage)
    lead = rows["score"] - rows["plain_score"]
    sides = {
        "Any": lead.notna(),
        "Higher": lead > _SIMILAR,
        "Similar": lead.abs() <= _SIMILAR,
        "Lower": lead < -_SIMILAR,
    }
    score, variance = (pd.qcut(rows[name].rank(method="first"), 3, THIRDS) for name in ("score", "variance"))
    tables = {
        side: (100 * rows["difference"][among]).groupby([score, variance], observed=False).mean().unstack()
        for side, among in sides.items()
    }
    return pd.concat(tables, names=["Against the sequential score", "Score"]).dropna(how="all")


@fitting()
def response(models: Models, stage: str, term: str) -> pd.DataFrame:
    """Figure 2: the chance against one term under models 2 and 3, at low, middle and high error variance.

    Each curve is for the real race at the 10th, 50th or 95th centile of error variance, all else held as it was.
    In a field it is the chance of the competitor whose chance was nearest a half, against a change in the term.
    """
    corrected, names = models["measurement_error"], list(models["measurement_error"].stages)
    training, fit, before = corrected.training, corrected.stages[stage], names[names.index(stage) - 1]
    assert fit.error_model
    layout, error = training.layout, fit.error_model.error
    variance, doubt = error.by_row(), np.abs(layout.chances(corrected.fitted[stage]) - 0.5)
    races = [
        (i, np.arange(b.rows.start + j, b.rows.stop, b.count), j)
        for i, b in enumerate(layout.blocks)
        for j in range(b.count)
    ]
    races.sort(key=lambda race: variance[race[1][doubt[race[1]].argmin()]])
    low, high = np.quantile(training.values([term]), [0.02, 0.98])
    if not layout.head_to_head:
        high = min((high - low) / 2, 5 / abs(fit.theta[fit.terms.index(term)]))
        low = -high
    grid = np.linspace(low, high, 41)
    curves = []
    for level, centile in zip(THIRDS, (0.1, 0.5, 0.95), strict=True):
        block, rows, place = races[int(centile * len(races))]
        who = int(doubt[rows].argmin())
        copies, own = _copies(error, block, place, len(grid))
        for method in ("sequential", "measurement_error"):
            model = models[method]
            own_fit = model.stages[stage]
            x = training.values(own_fit.terms)[:, rows, None].repeat(len(grid), axis=2)
            varied = [name == term for name in own_fit.terms]
            x[varied, who] = grid if layout.head_to_head else x[varied, who] + grid
            score = model.fitted[before][rows].repeat(len(grid))[None]
            scores = own_fit.scores(copies.centred(x.reshape(len(x), -1)), score, own)
            chance: Floats = copies.chances(scores).reshape(len(rows), -1)[who]
            about = {"level": level, "variance": variance[rows[who]], "method": method}
            curves.append(pd.DataFrame({**about, "value": grid, "chance": chance}))
    return pd.concat(curves, ignore_index=True)


def _copies(error: ScoreError, block: int, place: int, count: int) -> tuple[Layout, ScoreError]:
    """The layout and the error of `count` copies of one race."""
    size = error.layout.blocks[block].size
    layout = Layout(np.arange(size * count), None if error.layout.head_to_head else np.tile(np.arange(count), size))
    same = [place] * count
    return layout, ScoreError(
        layout, [error.directions[block][..., same]], [error.of_block(block, error.variance)[:, same]]
    )
