"""How long the team model takes, beside penaltyblog's weekly refits: `python -m benchmarks.team_speed`."""

import pandas as pd
from penaltyblog.models import DixonColesGoalModel, dixon_coles_weights

import modelling
from benchmarks.fixture_forecasts import ENGLAND_UNTIL, england
from benchmarks.measure import outside, timed, verdict

_YEARS_FITTED = pd.Timedelta(days=3 * 365)


def weekly_refits(matches: pd.DataFrame) -> None:
    """One league's fits for each week with matches from ENGLAND_UNTIL, on the three years before. It forecasts none."""
    weeks = matches.loc[matches["Date"] >= ENGLAND_UNTIL, "Date"].dt.to_period("W").unique()
    for week in weeks:
        known = matches[matches["Date"].between(week.start_time - _YEARS_FITTED, week.start_time, inclusive="left")]
        columns = [known[name].to_numpy(copy=True) for name in ("FTHG", "FTAG", "HomeTeam", "AwayTeam")]
        DixonColesGoalModel(*columns, dixon_coles_weights(known["Date"], 0.0018)).fit()


def show(job: str, seconds: float, target: float) -> None:
    print(f"{job:66}{seconds:6.2f} s, under {target} s: {verdict(seconds < target)}")


def time_rating(name: str, matches: pd.DataFrame) -> float:
    """Prints the times for a table, and returns that for rating and forecasting it with known settings."""
    seconds, settings = timed(lambda: modelling.rate_teams(matches).settings)
    show(f"{name}: estimate the settings", seconds, 5)
    rating, _ = timed(lambda: modelling.rate_teams(matches, settings=settings).forecasts)
    show(f"{name}: rate and forecast every match", rating, 1)
    teams = modelling.rate_teams(matches, settings=settings)
    teams.rated(teams.leagues[-1])  # otherwise the first outlook would wait for the ratings
    seconds, _ = timed(lambda: teams.outlook(teams.leagues[-1], "2018/19", as_of="2018-07-01"))
    show(f"{name}: 10,000 whole seasons", seconds, 0.3)
    return rating


def main() -> None:
    both = england()
    top = both[both["Div"] == "E0"]
    ours = time_rating("15 Premier League seasons, with shots", top)
    time_rating("The same with the Championship", both)
    five = pd.read_csv(outside("football/five_leagues.csv.gz"))
    seconds, _ = timed(lambda: modelling.rate_teams(five).table("La Liga"))
    show(f"One league's table, of five in {len(five):,} matches", seconds, 5)

    theirs, _ = timed(lambda: weekly_refits(top))
    print(
        f"penaltyblog's weekly refits of the last 10 Premier League seasons: {theirs:.1f} s, "
        f"{theirs / ours:.0f} times as long as rating all 15, at least 20: {verdict(theirs / ours >= 20)}"
    )


if __name__ == "__main__":
    main()
