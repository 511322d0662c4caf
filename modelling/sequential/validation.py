"""How well the stages predict. Whole races are held out, and resampled, together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from modelling.errors import InputError
from modelling.numerics import Floats, Ints, Progress, fitting, silent
from modelling.sequential.chain import METHODS, SequentialModel, fit_sequential
from modelling.sequential.design import FEWEST_RACES, Training
from modelling.sequential.races_by_size import Layout

FOLDS = 5
_FOLD_REPLICATES = 50
_RESAMPLES = 100


def log_loss(layout: Layout, chance: Floats) -> Floats:
    """For each race, minus the log of the chance given to its winner."""
    if layout.head_to_head:
        return -np.log(np.where(layout.won, chance, 1 - chance))
    return -np.log(chance[..., layout.won])


def brier(layout: Layout, chance: Floats) -> Floats:
    """For each race, the squared error: of the one chance in a head-to-head, or half the total over a field."""
    squares = (chance - layout.won) ** 2
    return squares if layout.head_to_head else layout.total(squares)[..., layout.won] / 2


def called(layout: Layout, score: Floats) -> Floats:
    """For each race, whether the likeliest competitor won. Those who are level share the credit."""
    behind, credit = layout.against_winner(score), []
    for block in layout.blocks:
        rivals = block.of_rivals(behind)
        credit.append((rivals <= 0).all(axis=0) / (1 + (rivals == 0).sum(axis=0)))
    return np.concatenate(credit)


def somers_d(layout: Layout, score: Floats, counts: Floats) -> float:
    """2 AUC − 1, counting each race `counts` times.

    Head-to-heads pair every win with every loss. A field pairs its winner with each loser in the same race.
    """
    if layout.head_to_head:
        level = np.unique(score, return_inverse=True)[1]
        wins, losses = (np.bincount(level, counts * side) for side in (layout.won, ~layout.won))
        return float(wins @ (2 * losses.cumsum() - losses) / (wins.sum() * losses.sum()) - 1)
    pairs = np.concatenate([np.tile(counts[block.races], block.size - 1) for block in layout.blocks])
    return float(pairs @ np.sign(-layout.against_winner(score)) / pairs.sum())


@fitting()
def discrimination(model: SequentialModel, seed: int = 0) -> pd.DataFrame:
    """Somers' D by stage: apparent, out of bag, and Efron's .632 blend. Resamples keep the model's covariates."""
    layout = model.training.layout
    even = np.full(layout.n_races, 1 / layout.n_races)
    counts = np.random.default_rng(seed).multinomial(layout.n_races, even, size=_RESAMPLES).astype(float)
    rows = []
    for fitted, scores in zip(model.fitted.values(), model.resampled(counts), strict=True):
        unseen = [somers_d(layout, score, 1.0 * (count == 0)) for score, count in zip(scores, counts, strict=True)]
        rows.append((somers_d(layout, fitted, even), np.nanmean(unseen)))
    table = pd.DataFrame(rows, index=list(model.stages), columns=["apparent", "out_of_bag"])
    return table.assign(corrected=0.368 * table["apparent"] + 0.632 * table["out_of_bag"])


def beyond_favourite(model: SequentialModel) -> tuple[float, pd.Series]:
    """The share of races that the favourite won, and the further share called correctly by each stage.

    The favourite is the reference competitor in a head-to-head, and the first stage's pick in a field.
    """
    layout = model.training.layout
    right = pd.Series({name: called(layout, score).mean() for name, score in model.fitted.items()})
    favourite = float(layout.won.mean() if layout.head_to_head else right.iloc[0])
    return favourite, right - favourite


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each method's chances (stages, rows of the layout), from fits that never saw the row's race."""

    layout: Layout
    stages: tuple[str, ...]
    fold: Ints  # of each row of the layout
    chances: dict[str, Floats]

    def scores(self) -> pd.DataFrame:
        """By stage and method: mean log-loss and Brier score, and how far log-loss is behind the stage's best."""
        losses = {method: log_loss(self.layout, chance) for method, chance in self.chances.items()}
        rows = {}
        for i, stage in enumerate(self.stages):
            best = min((loss[i] for loss in losses.values()), key=np.mean)
            for method, loss in losses.items():
                behind = loss[i] - best
                squared = brier(self.layout, self.chances[method][i]).mean()
                rows[stage, method] = loss[i].mean(), squared, behind.mean(), behind.std(ddof=1) / np.sqrt(len(best))
        table = pd.DataFrame(list(rows.values()), columns=["log_loss", "brier", "behind", "se"])
        return table.set_axis(pd.MultiIndex.from_tuples(list(rows), names=["stage", "method"]))

    def calibration(self, stage: str, method: str) -> pd.DataFrame:
        """The mean chance given and the share who won, in bands of chance that narrow towards 0 and 1."""
        chance = self.chances[method][self.stages.index(stage)]
        rows = pd.DataFrame({"chance": chance, "won": self.layout.won})
        bands = rows.groupby(np.digitize(chance, expit(np.linspace(-3, 3, 9))))
        return bands.mean().assign(count=bands.size())


def held_out(
    races: pd.DataFrame,
    outcome: str,
    stages: Mapping[str, Sequence[str]],
    race: str | None = None,
    select: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> HeldOut:
    """Cross-validate the three methods. Any selection is repeated inside each fold."""
    layout = Training.of(races, outcome, [term for terms in stages.values() for term in terms], race).layout
    if layout.n_races < 2 * FEWEST_RACES:
        raise InputError(f"Holding races out needs {2 * FEWEST_RACES} complete ones, not {layout.n_races}. Add races.")
    of_race = np.random.default_rng(seed).permutation(layout.n_races) % FOLDS
    fold = np.concatenate([np.tile(of_race[block.races], block.size) for block in layout.blocks])
    chances = {method: np.empty((len(stages), len(fold))) for method in METHODS}
    for part in range(FOLDS):
        progress(part / FOLDS, f"Holding out part {part + 1} of {FOLDS}")
        seen, unseen = (races.iloc[layout.rows[side]] for side in (fold != part, fold == part))
        for method in METHODS:
            model = fit_sequential(
                seen, outcome, stages, race, method, replicates=_FOLD_REPLICATES, seed=seed, select=select
            )
            chances[method][:, fold == part] = model.forecast(unseen).chance.T
    return HeldOut(layout, stages=tuple(stages), fold=fold, chances=chances)
