"""How well the team model forecasts matches and final tables: `python -m benchmarks.fixture_forecasts`.

Settings are estimated from earlier seasons than those that are scored, and each match is forecast from earlier days.
"""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

import modelling
from benchmarks.measure import outside, verdict
from modelling.numerics import Floats
from modelling.teams.ratings import TeamRatings

ENGLAND_UNTIL = "2010-07-01"
AFL_UNTIL = 2022
PEERS = {"market": "Bet365's odds", "dixon_coles": "penaltyblog", "spi": "FiveThirtyEight"}


def england() -> pd.DataFrame:
    matches = pd.read_csv(outside("football/england.csv.gz"))
    return matches.assign(Date=pd.to_datetime(matches["Date"], dayfirst=True))


def ranked_probability(chances: Floats, margins: Floats) -> Floats:
    """For each match, from (match, [home win, draw, away win]) and the home side's margin. Lower is better."""
    outcomes = np.sign(margins)[:, None] == [1, 0, -1]
    return ((chances - outcomes).cumsum(axis=1)[:, :2] ** 2).mean(axis=1)


def match_scores(matches: pd.DataFrame, forecasts: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The ranked probability score of each forecast and peer, for the matches that the peers forecast."""
    peers = pd.read_csv(outside("../reference/england_forecasts.csv.gz"), parse_dates=["date"])
    rows = matches.reset_index().merge(peers, left_on=["Date", "HomeTeam"], right_on=["date", "home_team"])
    chances = {name: forecast.loc[rows["index"]].to_numpy() for name, forecast in forecasts.items()}
    for column, name in PEERS.items():
        home, draw = rows[f"{column}_home"], rows[f"{column}_draw"]
        chances[name] = np.column_stack([home, draw, 1 - home - draw])
    margins = (rows["FTHG"] - rows["FTAG"]).to_numpy()
    return pd.DataFrame({name: ranked_probability(each, margins) for name, each in chances.items()}, index=rows["Div"])


def outlook_errors(teams: TeamRatings, runs: int = 10_000) -> pd.DataFrame:
    """For each team from each 1 January: by how much its final points were `missed`, and whether `covered`."""
    errors = []
    for league, year in product(teams.leagues, range(2010, 2020)):
        season = f"{year}/{(year + 1) % 100}"
        outlook = teams.outlook(league, season, as_of=f"{year + 1}-01-01", runs=runs)
        final = teams.table(league, season)["points"].reindex(outlook.index)
        covered = final.between(outlook["lower"], outlook["upper"])
        errors.append(pd.DataFrame({"league": league, "missed": (final - outlook["points"]).abs(), "covered": covered}))
    return pd.concat(errors)


def elo(games: pd.DataFrame, margins: Floats, grid: Floats, by_margin: bool) -> Floats:
    """(game, setting): the home side's chance, under each row of (step, home advantage, carry between seasons)."""
    step, advantage, carry = grid.T
    codes, names = pd.factorize(pd.concat([games["team_1_team_name"], games["team_2_team_name"]]))
    ratings, chances = np.zeros((len(names), len(grid))), []
    new_season = games["year"].diff() > 0
    for (home, away), margin, afresh in zip(codes.reshape(2, -1).T, margins, new_season, strict=True):
        if afresh:
            ratings *= carry
        chance = 1 / (1 + 10 ** ((ratings[away] - ratings[home] - advantage) / 400))
        weight = np.log1p(abs(margin)) / 3 if by_margin else 1
        change = step * weight * ((np.sign(margin) + 1) / 2 - chance)
        ratings[home] += change
        ratings[away] -= change
        chances.append(chance)
    return np.array(chances)


def afl_log_losses() -> dict[str, float]:
    """On the seasons from AFL_UNTIL, with a draw as half a win. Elo is tuned on the seasons before."""
    games = pd.read_csv(outside("games/afl_quarters.csv.gz")).sort_values("date", kind="stable")
    points = [6 * games[f"team_{side}_final_goals"] + games[f"team_{side}_final_behinds"] for side in (1, 2)]
    margins, held_out = (points[0] - points[1]).to_numpy(), (games["year"] >= AFL_UNTIL).to_numpy()
    won = (np.sign(margins)[:, None] + 1) / 2

    def losses(chances: Floats) -> Floats:
        return -(won * np.log(chances) + (1 - won) * np.log(1 - chances))

    forecasts = modelling.rate_teams(games, until=f"{AFL_UNTIL}-01-01").forecasts
    ours = (forecasts["home_win"] + forecasts["draw"] / 2).to_numpy()[:, None]
    scores = {"Formline": float(losses(ours)[held_out].mean())}
    grid = np.array(list(product(range(10, 101, 5), range(0, 101, 10), np.linspace(0.3, 1, 8))))
    for name, by_margin in (("Elo", False), ("Elo with margins", True)):
        tried = losses(elo(games, margins, grid, by_margin))
        scores[name] = float(tried[held_out, tried[~held_out].mean(axis=0).argmin()].mean())
    return scores


def main() -> None:
    matches = england()
    teams = modelling.rate_teams(matches, until=ENGLAND_UNTIL)
    goals_alone = replace(modelling.propose_roles(matches), signals=())
    forecasts = {
        "Formline": teams.forecasts,
        "Formline, goals alone": modelling.rate_teams(matches, until=ENGLAND_UNTIL, roles=goals_alone).forecasts,
    }
    scores = match_scores(matches, forecasts)
    table = scores.groupby("Div").mean().T.assign(both=scores.mean(), with_538=scores.dropna().mean())
    print(f"Ranked probability score on {len(scores):,} matches ({len(scores.dropna()):,} with FiveThirtyEight's)")
    print(table.round(4).to_string())
    for name, target in (("Formline", 0.2075), ("Formline, goals alone", 0.2095)):
        print(f"{name}: {scores[name].mean():.5f}, at most {target}: {verdict(scores[name].mean() <= target)}")

    errors = outlook_errors(teams)
    missed, covered = errors["missed"].mean(), errors["covered"].mean()
    print(f"\nFrom 1 January, {len(errors)} final totals\n{errors.groupby('league').mean().round(3).to_string()}")
    print(f"Missed by {missed:.2f} points, at most 5.40: {verdict(missed <= 5.40)}")
    print(f"80% ranges cover {covered:.1%}, 76 to 86%: {verdict(0.76 <= covered <= 0.86)}")

    losses = afl_log_losses()
    figures = ", ".join(f"{name} {loss:.4f}" for name, loss in losses.items())
    print(f"\nAustralian football, log-loss: {figures}: {verdict(losses['Formline'] == min(losses.values()))}")


if __name__ == "__main__":
    main()
