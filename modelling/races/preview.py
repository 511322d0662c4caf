"""What was made of a table of races, for the user to confirm."""

import numpy as np
import pandas as pd

from modelling.races.analysed_races import AnalysedRaces
from modelling.races.covariates import derive
from modelling.races.entries import Entries
from modelling.races.specification import START
from modelling.wording.figures import clock
from modelling.wording.phrases import counted


def unusual(entries: Entries) -> pd.DataFrame:
    """Each kind of irregularity that occurs: how often, an example, and what is done about it."""
    about, race, timed = entries.about, entries.race, ~np.isnan(entries.times)
    winners, starters = np.bincount(race, about["won"] == 1)[race], np.bincount(race)[race]
    undecided, field = about["won"].isna().to_numpy(), not entries.sheet.head_to_head
    finished = timed[:, -1] if entries.sheet.marks else np.ones(len(race), dtype=bool)
    short = undecided & (np.bincount(race, finished)[race] == 0) & (np.bincount(race, timed.any(axis=1))[race] > 0)
    first = ~about["race"].duplicated().to_numpy()
    kinds = [
        ("Races of another length, or unfinished", short & first, "Not fitted; drawn as far as they go"),
        ("Other races with no result", undecided & ~short & ~about["drawn"] & first, "Not fitted"),
        ("Draws", about["drawn"], "Not fitted, so each chance is that of winning if someone does"),
        ("Dead heats", (winners > 1) & first, "Not fitted; drawn with the win shared"),
        ("Races with one competitor", (starters == 1) & field, "Not fitted or drawn"),
        ("Non-finishers", ~finished & ~undecided, "Beaten; their chance ends where their times do"),
        ("Unnamed competitors", about["unnamed"] & field, "Kept, numbered, and given no form"),
        ("Competitors with a missed split", about["missed"], "Given the field's mean split there"),
        ("Times out of order, or 60 times off", about["wrong"], "Set aside, and the race not fitted"),
    ]
    rows = [(kind, int(flag.sum()), done, about["race"][flag].iloc[0]) for kind, flag, done in kinds if flag.any()]
    rows += [("Rows that name no race", entries.unplaced, "Left out", "")] * bool(entries.unplaced)
    return pd.DataFrame(rows, columns=["What", "How many", "What is done", "For example"])


def summary(analysed: AnalysedRaces) -> str:
    read, fitted = len(analysed.races), analysed.model.n_races
    rest = f" The other {read - fitted:,} lack a single winner or a covariate." * (read > fitted)
    return (
        f"{counted(read, 'race')} read and {fitted:,} fitted, in {counted(len(analysed.model.stages), 'stage')}.{rest}"
    )


def first_race(analysed: AnalysedRaces) -> pd.DataFrame:
    """One fitted race as it was read: its running times, and the covariates that the model takes from it."""
    model = analysed.model
    entries = analysed.entries.of_race(analysed.entries.about["race"].iloc[model.training.layout.rows.max()])
    shown = entries.about[["race", "competitor", "won"]].rename(columns=str.capitalize).astype({"Won": bool})
    for mark, seconds in zip(entries.sheet.marks, entries.times.T, strict=True):
        shown[mark.name] = ["" if np.isnan(time) else clock(time) for time in seconds]
    derived = derive(entries, list(model.stages))
    for term in (term for terms in model.covariates.values() for term in terms):
        if term in derived or term in entries.table.columns:
            shown[term] = derived[term].values.round(3) if term in derived else entries.table[term]
    return shown


def offered(entries: Entries, stages: list[str]) -> dict[str, list[str]]:
    """The derived covariates that each stage may use. What is known before the start goes with the first."""
    derived = derive(entries.take(np.flatnonzero(entries.race == 0)), stages)
    home = {name: stages[0] if covariate.stage == START else covariate.stage for name, covariate in derived.items()}
    return {stage: [name for name in derived if home[name] == stage] for stage in stages}
