"""One team's attack and defence, season by season, against its league."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.charts import season_estimates, season_lines
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.labels import counted, in_order, labels_of
from modelling.multilevel.fit import fit_multilevel
from modelling.tables.football import by_team, is_matches

SIDES = {"attack": ("team", "scored"), "defence": ("opponent", "conceded")}
_KEYS = ["league", "season", "team", "opponent"]
_FEWEST_MATCHES = 8


@dataclass(frozen=True)
class Ratings:
    """For "attack" and "defence", a row for each league, season and team.

    `expected`, `lower` and `upper` are goals a match against an average opponent, home and away alike.
    `observed` is the raw rate over `matches`, and `average` is the league's.
    """

    sides: dict[str, pd.DataFrame]
    method: str

    @property
    def teams(self) -> list[str]:
        return in_order(self.sides["attack"]["team"].unique())

    @property
    def best_known(self) -> str:
        """The team that has scored most."""
        attack = self.sides["attack"]
        return str((attack["observed"] * attack["matches"]).groupby(attack["team"]).sum().idxmax())

    def league_of(self, team: str) -> str:
        """The league that the team last played in."""
        return str(self.of("attack", team)["league"].iloc[-1])

    def of(self, side: str, team: str) -> pd.DataFrame:
        """One team's seasons, in calendar order."""
        rows = self.sides[side][self.sides[side]["team"] == team]
        if rows.empty:
            raise InputError(f"There is no team '{team}' in the matches. Choose another.")
        rows = rows.sort_values("matches").drop_duplicates("season", keep="last").set_index("season", drop=False)
        return rows.loc[in_order(rows.index)].reset_index(drop=True)


def has_teams(table: pd.DataFrame) -> bool:
    return is_matches(table) or {"team", "opponent", "home", "goals"} <= set(table.columns)


def team_rows(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each team and match: league, season, team, opponent, home and goals."""
    if not has_teams(table):
        raise InputError("Team charts need matches with a home team, an away team and both scores. Load such a file.")
    rows = table if "opponent" in table.columns else by_team(table)
    whole = {"league": "the league", "season": "all matches"}
    keys = {key: labels_of(rows[key]) if key in rows.columns else whole[key] for key in _KEYS}
    return rows[["home", "goals"]].astype(float).assign(**keys).dropna().reset_index(drop=True)


def rate_teams(table: pd.DataFrame) -> Ratings:
    """Every team's ratings. A season is pulled towards the club's usual level as far as luck warrants."""
    rows = team_rows(table)
    averages = rows.groupby(["league", "season"])["goals"].mean().rename("average")
    sides, method = {}, ""
    for side, (column, _) in SIDES.items():
        other = f"league:{'opponent' if column == 'team' else 'team'}"
        own = rows.groupby(["league", "season", column])["goals"].agg(observed="mean", matches="size").reset_index()
        levels = [f"league:{column}", *["league:season"] * (len(averages) > 1)]
        levels += [f"league:season:{column}"] * bool(own.duplicated(["league", column]).any())
        fit = fit_multilevel(rows, "goals ~ home + " + " + ".join(f"(1 | {level})" for level in (*levels, other)))
        rates = fit.predict(own.assign(home=0.5), levels)
        # The opponents actually met, home and away, are not quite the model's typical one: match the league's total.
        modelled = (rates["expected"] * own["matches"]).groupby([own["league"], own["season"]]).transform("sum")
        actual = (own["observed"] * own["matches"]).groupby([own["league"], own["season"]]).transform("sum")
        rates = rates.mul(actual.clip(lower=0.5) / modelled, axis=0)
        sides[side] = pd.concat([own, rates], axis=1).rename(columns={column: "team"}).join(averages, on=_KEYS[:2])
        method += f" {side.capitalize()}: {fit.model}."
    return Ratings(sides, f"Team ratings from {counted(len(rows) // 2, 'match')}. {fit.method}{method}")


def team_trajectory(ratings: Ratings, team: str, rivals: Sequence[str] = ()) -> Finding:
    names = list(dict.fromkeys([team, *rivals]))
    every = ratings.sides["attack"].drop_duplicates(["league", "season"])[["league", "season", "average"]]
    seasons = in_order(every["season"])
    played = [seasons.index(season) for name in names for season in ratings.of("attack", name)["season"]]
    seasons = seasons[min(played) : max(played) + 1]
    # While the team is away, the benchmark stays with the league that it left.
    leagues = ratings.of("attack", team).set_index("season")["league"].reindex(seasons).ffill().bfill()
    league = leagues.reset_index().merge(every).assign(team=season_lines.REFERENCE, expected=lambda r: r["average"])
    panels = []
    for side, (_, verb) in SIDES.items():
        rows = pd.concat([*(ratings.of(side, name) for name in names), league])
        axis = season_lines.Axis(f"{side.capitalize()}: goals {verb} a match")
        panels.append((rows.rename(columns={"team": "series", "season": "time"}), axis))
    chart = season_lines.series_through_time(panels, seasons, team, dim=False)
    detail = (
        f"{_trend(ratings.of('defence', team), team, 'conceded')}. Lines allow for luck and the opposition, with a "
        "95% band; dots are the raw averages. A gap is a season outside these leagues."
    )
    return Finding(_trend(ratings.of("attack", team), team, "scored"), chart, detail=detail, method=ratings.method)


def _is_clear(first: pd.Series, last: pd.Series) -> bool:
    """Whether two seasons' intervals allow a real difference to be claimed."""
    margin = np.hypot(*(np.log(season["upper"] / season["expected"]) for season in (first, last)))
    return bool(abs(np.log(last["expected"] / first["expected"])) > margin)


def _trend(seasons: pd.DataFrame, team: str, verb: str, since: int = 0) -> str:
    first, last = seasons.iloc[since], seasons.iloc[-1]
    if last["matches"] < _FEWEST_MATCHES:
        return f"{team} have played {counted(last['matches'], 'match')} in {last['season']}: too few matches to tell"
    now = f"{team} {verb} at a rate of {last['expected']:.2f} a match in {last['season']}"
    if len(seasons) == 1:
        return f"{now}, against {last['average']:.2f} for the league"
    way = "up from" if last["expected"] > first["expected"] else "down from"
    luck = "" if _is_clear(first, last) else ", a gap that luck could explain"
    return f"{now}, {way} {first['expected']:.2f} in {first['season']}{luck}"


def team_standing(ratings: Ratings, team: str, side: str) -> Finding:
    """The team among its league in its latest season."""
    last, table = ratings.of(side, team).iloc[-1], ratings.sides[side]
    league = table[(table["league"] == last["league"]) & (table["season"] == last["season"])]
    league = league.sort_values("expected", ascending=side == "defence").rename(columns={"expected": "change"})
    place = list(league["team"]).index(team) + 1
    suffix = "th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    shown = league.iloc[max(place - 24, 0) :].head(max(24, min(place, 24)))
    chart = season_estimates.intervals(
        list(shown["team"]),
        shown.assign(clear=shown["team"] == team),
        f"Goals {SIDES[side][1]} a match",
        reference=last["average"],
    )
    headline = f"{team}'s {side} ranked {place}{suffix} of {len(league)} in {last['league']}, {last['season']}"
    detail = "The dotted line is the league's average. Where the 95% intervals overlap much, the order could be luck."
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
    moves = [(attack, "scored"), (defence, "conceded")]
    moves.sort(key=lambda move: -abs(np.log(move[0]["expected"]).diff().iloc[-1]))
    headline, other = (_trend(seasons, team, verb, since=-2) for seasons, verb in moves)
    return Finding(headline, table=table.reset_index(drop=True), detail=f"{other}.", method=ratings.method)
