"""One team's attack and defence, season by season, against its league."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from modelling.charts import season_estimates, season_lines
from modelling.findings import Finding
from modelling.labels import calendar
from modelling.seasons.ratings import Ratings
from modelling.wording.phrases import counted

_VERBS = {"attack": "scored", "defence": "conceded"}
_RATES = {"attack": "scoring rate", "defence": "conceding rate"}
_UNDERLYING = "Underlying rates are goals a match, allowing for luck and the opposition."
_FEWEST_MATCHES = 8
_TEAMS_SHOWN = 24


def team_trajectory(ratings: Ratings, team: str, rivals: Sequence[str] = ()) -> Finding:
    names = list(dict.fromkeys([team, *rivals]))
    seasons = calendar(ratings.averages["season"].unique())
    played = [seasons.index(season) for name in names for season in ratings.of("attack", name)["season"]]
    seasons = seasons[min(played) : max(played) + 1]
    # While the team is away, the benchmark stays with the league that it left.
    leagues = ratings.of("attack", team).set_index("season")["league"].reindex(seasons).ffill().bfill()
    league = leagues.reset_index().merge(ratings.averages).rename(columns={"average": "expected"})
    league["team"] = season_lines.REFERENCE
    panels = []
    for side, verb in _VERBS.items():
        rows = pd.concat([*(ratings.of(side, name) for name in names), league])
        axis = season_lines.Axis(f"{side.capitalize()}: goals {verb} a match")
        panels.append((rows.rename(columns={"team": "series", "season": "time"}), axis))
    chart = season_lines.series_through_time(panels, seasons, team, dim=False)
    attack, defence = (_arc(ratings.of(side, team), team, side) for side in _VERBS)
    detail = f"{defence}. {_UNDERLYING} Bands are 95% intervals and rings are the raw averages."
    detail += " A break is a season outside these leagues." * (len(played) < len(names) * len(seasons))
    return Finding(attack, chart, detail=detail, method=ratings.method)


def _is_clear(first: pd.Series, last: pd.Series) -> bool:
    """Whether two seasons' intervals allow a real difference to be claimed."""
    margin = np.hypot(*(np.log(season["upper"] / season["expected"]) for season in (first, last)))
    return bool(abs(np.log(last["expected"] / first["expected"])) > margin)


def _at(season: pd.Series) -> str:
    return f"{season['expected']:.2f} in {season['season']}"


def _arc(seasons: pd.DataFrame, team: str, side: str) -> str:
    """From the first season to the last, by way of a peak or a trough if one stands clear of either."""
    first, last, between = seasons.iloc[0], seasons.iloc[-1], seasons.iloc[1:-1]
    if len(between) and last["matches"] >= _FEWEST_MATCHES:
        low, high = sorted([first["expected"], last["expected"]])
        beyond = np.maximum(between["expected"] / high, low / between["expected"])
        turn = between.iloc[int(beyond.argmax())]
        if beyond.max() > 1.1 and (_is_clear(first, turn) or _is_clear(turn, last)):
            way = "peak" if turn["expected"] > high else "low"
            return (
                f"{team}'s underlying {_RATES[side]} went from {_at(first)} to a {way} of {_at(turn)}, "
                f"and was {_at(last)}"
            )
    return _trend(seasons, team, side)


def _trend(seasons: pd.DataFrame, team: str, side: str, since: int = 0) -> str:
    first, last = seasons.iloc[since], seasons.iloc[-1]
    if last["matches"] < _FEWEST_MATCHES:
        return f"{team} have played {counted(last['matches'], 'match')} in {last['season']}: too few matches to tell"
    now = f"{team}'s underlying {_RATES[side]} was {_at(last)}"
    if len(seasons) == 1:
        return f"{now}, against {last['average']:.2f} for the league"
    if not _is_clear(first, last):
        return f"{now}, against {_at(first)}: a difference that luck could explain"
    return f"{now}, {'up' if last['expected'] > first['expected'] else 'down'} from {_at(first)}"


def team_standing(ratings: Ratings, team: str, side: str) -> Finding:
    """The team among its league in its latest season."""
    last = ratings.of(side, team).iloc[-1]
    table = ratings.table(side, last["league"])
    league = table[table["season"] == last["season"]]
    league = league.sort_values("expected", ascending=side == "defence").rename(columns={"expected": "change"})
    place = list(league["team"]).index(team) + 1
    suffix = "th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    shown = league.iloc[max(place - _TEAMS_SHOWN, 0) :].head(_TEAMS_SHOWN)
    chart = season_estimates.intervals(
        list(shown["team"]),
        shown.assign(clear=shown["team"] == team),
        f"Underlying goals {_VERBS[side]} a match",
        reference=last["average"],
    )
    headline = f"{team}'s {side} ranked {place}{suffix} of {len(league)} in {last['league']}, {last['season']}"
    detail = (
        f"{_UNDERLYING} The dotted line is the league's average. "
        "Where the 95% intervals overlap much, the order could be luck."
    )
    return Finding(headline, chart, detail=detail, method=ratings.method)


def team_change(ratings: Ratings, team: str) -> Finding:
    """What moved between the team's last two seasons."""
    attack, defence = ratings.of("attack", team), ratings.of("defence", team)
    if len(attack) < 2:
        return Finding(f"{team} have one season here: too few seasons to tell what changed", method=ratings.method)
    table = pd.DataFrame(
        {
            "Season": attack["season"],
            "Matches": attack["matches"],
            "Scoring rate": attack["expected"].round(2),
            "Conceding rate": defence["expected"].round(2),
            "League average": attack["average"].round(2),
        }
    ).tail(5)
    moves = [(attack, "attack"), (defence, "defence")]
    moves.sort(key=lambda move: -abs(np.log(move[0]["expected"]).diff().iloc[-1]))
    headline, other = (_trend(seasons, team, side, since=-2) for seasons, side in moves)
    return Finding(
        headline, table=table.reset_index(drop=True), detail=f"{other}. {_UNDERLYING}", method=ratings.method
    )
