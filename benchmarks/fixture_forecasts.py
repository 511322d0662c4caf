"""Ranked probability scores of fixture chances: `python -m benchmarks.fixture_forecasts`.

Each league season from 2015/16 on is forecast whole, before its first match, from earlier seasons alone.
"""

import numpy as np
import pandas as pd

import modelling
from benchmarks.measure import outside, verdict
from modelling.numerics import Floats
from modelling.seasons.fixtures import SEASONS_USED, forecaster, result_chances
from modelling.seasons.ratings import team_rows


def results(matches: pd.DataFrame) -> Floats:
    """(match, [home win, draw, away win]) as 0 and 1."""
    return (np.sign(matches["away_goals"] - matches["home_goals"]).to_numpy()[:, None] == [-1, 0, 1]).astype(float)


def ranked_probability(chances: Floats, outcomes: Floats) -> Floats:
    return ((chances - outcomes).cumsum(1)[:, :2] ** 2).mean(1)


def plain_poisson(earlier: pd.DataFrame, coming: pd.DataFrame) -> Floats:
    """A fixed attack and defence for each team. A team that it has not seen gets the average of each."""
    terms = modelling.fit_multilevel(team_rows(earlier), "goals ~ home + team + opponent").coefficients["estimate"]
    attack, defence = (
        pd.Series({name: terms.get(side + name, 0.0) for name in earlier["home_team"].unique()})
        for side in ("team", "opponent")
    )

    def goals(own: str, other: str, home: float) -> Floats:
        sides = coming[own].map(attack).fillna(attack.mean()) + coming[other].map(defence).fillna(defence.mean())
        return np.exp(terms["(Intercept)"] + home * terms["home"] + sides.to_numpy())

    return result_chances(goals("home_team", "away_team", 1), goals("away_team", "home_team", 0))


def main() -> None:
    scores = []
    for league, matches in pd.read_csv(outside("football/five_leagues.csv.gz")).groupby("league"):
        seasons = sorted(matches["season"].unique())
        for i in range(seasons.index("2015/16"), len(seasons)):
            coming, earlier = matches[matches["season"] == seasons[i]], matches[matches["season"] < seasons[i]]
            recent = earlier[earlier["season"] >= seasons[i - SEASONS_USED]]
            model = forecaster(team_rows(earlier), str(league))
            chances = {
                "Formline": result_chances(*model.goals(list(coming["home_team"]), list(coming["away_team"]))),
                "base rates": results(earlier).mean(0),
                "plain Poisson, all seasons": plain_poisson(earlier, coming),
                "plain Poisson, same seasons": plain_poisson(recent, coming),
            }
            scored = {name: ranked_probability(chance, results(coming)) for name, chance in chances.items()}
            scores.append(pd.DataFrame(scored, index=coming["season"]))
    table = pd.concat(scores)
    print(table.groupby("season").mean().round(4).to_string(), f"\n\nAll {len(table):,} matches; lower is better")
    print(f"{'Formline':30}{table['Formline'].mean():.4f}")
    for name in table.columns[1:]:
        lead = table[name] - table["Formline"]
        gap = f"behind by {lead.mean():.4f} ± {lead.std() / np.sqrt(len(lead)):.4f}"
        print(f"{name:30}{table[name].mean():.4f}  {gap}  {verdict(lead.mean() > 0)}")


if __name__ == "__main__":
    main()
