"""The chances of a home win, a draw and an away win, from a league's recent seasons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import gammaln

from modelling.charts import season_estimates as charts
from modelling.findings import Finding
from modelling.labels import in_order
from modelling.multilevel.fit import MultilevelFit, fit_multilevel
from modelling.numerics import Floats
from modelling.wording.phrases import counted

SEASONS_USED = 4
_MOST_GOALS = 400


@dataclass(frozen=True)
class Forecaster:
    fit: MultilevelFit
    season: str  # the latest
    newcomers: dict[str, float]  # for each team of that season, 1 if it had just come up

    @property
    def teams(self) -> list[str]:
        return in_order(self.newcomers)

    def goals(self, home: Sequence[str], away: Sequence[str]) -> tuple[Floats, Floats]:
        """Each side's expected goals. A team from outside the latest season is taken to have just come up."""
        rows = pd.DataFrame({"team": [*home, *away], "opponent": [*away, *home], "season": self.season})
        rows["home"] = np.repeat([1.0, 0.0], len(home))
        for side in ("team", "opponent"):
            rows[f"new_{side}"] = rows[side].map(self.newcomers).fillna(1.0)
        expected = self.fit.predict(rows)["expected"].to_numpy()
        return expected[: len(home)], expected[len(home) :]


def forecaster(rows: pd.DataFrame, league: str) -> Forecaster:
    """From the table that `team_rows` gives: lasting strength, this season's form, and a term for promoted teams."""
    rows = rows[rows["league"] == league]
    seasons = in_order(rows["season"].unique())
    members = {season: set(teams) for season, teams in rows.groupby("season")["team"].unique().items()}
    earlier = {season: members[seasons[max(i - 1, 0)]] for i, season in enumerate(seasons)}
    rows = rows[rows["season"].isin(seasons[-SEASONS_USED:])]
    for side in ("team", "opponent"):
        new = [float(name not in earlier[season]) for name, season in zip(rows[side], rows["season"], strict=True)]
        rows = rows.assign(**{f"new_{side}": new})
    formula = "goals ~ home + (1 | team) + (1 | opponent)"
    formula += " + (1 | team:season) + (1 | opponent:season)" * (len(seasons) > 1)
    formula += " + new_team + new_opponent" * bool(rows["new_team"].any())
    latest = rows[rows["season"] == seasons[-1]]
    return Forecaster(
        fit_multilevel(rows, formula), seasons[-1], dict(zip(latest["team"], latest["new_team"], strict=True))
    )


def result_chances(home: Floats, away: Floats) -> Floats:
    """(fixture, [home win, draw, away win]) for independent Poisson scores with these means."""
    goals = np.arange(min(int(3 * max(home.max(), away.max())) + 25, _MOST_GOALS))
    first, second = (
        np.exp(goals * np.log(mean[:, None]) - mean[:, None] - gammaln(goals + 1)) for mean in (home, away)
    )
    win, draw = (first * (second.cumsum(1) - second)).sum(1), (first * second).sum(1)
    return np.column_stack([win, draw, 1 - win - draw])


def fixture(model: Forecaster, home: str, away: str) -> Finding:
    scored, conceded = model.goals([home], [away])
    chances = result_chances(scored, conceded)[0]
    chart = charts.chance_bars([f"{home} win", "Draw", f"{away} win"], pd.Series(chances), "", coloured=True)
    headline = f"{home} have a {chances[0]:.0%} chance of beating {away} at home"
    detail = f"Expected score {scored[0]:.1f} to {conceded[0]:.1f}, on form to the last match of {model.season}."
    method = f"Fixture chances from {counted(model.fit.n_obs // 2, 'match')}. Model: {model.fit.model}."
    return Finding(headline, chart, detail=detail, method=method)
