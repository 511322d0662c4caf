"""Each team's attack and defence in each season, as goals a match."""

import pandas as pd

from modelling.errors import InputError
from modelling.labels import in_order, labels_of
from modelling.multilevel.fit import fit_multilevel
from modelling.tables.football import by_team, is_matches
from modelling.wording.phrases import counted

SIDES = {"attack": ("team", "opponent"), "defence": ("opponent", "team")}
"""For each side, the column that names the rated team in a row of goals, and the column of those it met."""


def has_teams(table: pd.DataFrame) -> bool:
    return is_matches(table) or {"team", "opponent", "home", "goals"} <= set(table.columns)


def team_rows(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each team and match: league, season, team, opponent, home and goals."""
    if not has_teams(table):
        raise InputError("Team charts need matches with a home team, an away team and both scores. Load such a file.")
    rows = table if "opponent" in table.columns else by_team(table)
    keys: dict[str, pd.Series | str] = {"league": "the league", "season": "all matches"}
    keys |= {key: labels_of(rows[key]) for key in ("league", "season", "team", "opponent") if key in rows.columns}
    rows = rows[["home", "goals"]].apply(pd.to_numeric, errors="coerce").astype(float).assign(**keys).dropna()
    if rows.empty:
        raise InputError("No match has both teams and both scores yet. Load some that have been played.")
    return rows.reset_index(drop=True)


class Ratings:
    """The teams of a table of matches. A league is fitted when it is first asked about.

    A table of ratings has a row for each season and team. `expected`, `lower` and `upper` are goals a
    match against an average opponent; `observed` is the raw rate over `matches`; `average` is the league's.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self.rows = team_rows(table)
        self._goals = self.rows.groupby(["team", "league"])["goals"].sum()
        self.teams = in_order(self._goals.index.unique("team"))
        self.top_scorer = str(self._goals.groupby("team").sum().idxmax())
        self.averages = self.rows.groupby(["league", "season"], as_index=False).agg(average=("goals", "mean"))
        self._fitted: dict[tuple[str, str], pd.DataFrame] = {}

    @property
    def method(self) -> str:
        return (
            f"Team ratings from {counted(len(self.rows) // 2, 'match')}: for each league, Poisson models of goals with "
            "home advantage and random effects for the club, its season, the league's season and the opposition."
        )

    def table(self, side: str, league: str) -> pd.DataFrame:
        if (side, league) not in self._fitted:
            rated = _rate(self.rows[self.rows["league"] == league], *SIDES[side])
            self._fitted[side, league] = rated.assign(league=league).merge(self.averages)
        return self._fitted[side, league]

    def of(self, side: str, team: str) -> pd.DataFrame:
        """One team's seasons in calendar order, each in the league where it played most."""
        if team not in self.teams:
            raise InputError(f"There is no team '{team}' in the matches. Choose another.")
        tables = (self.table(side, league) for league in self._goals[team].index)
        rows = pd.concat(table[table["team"] == team] for table in tables).sort_values("matches")
        rows = rows.drop_duplicates("season", keep="last").set_index("season", drop=False)
        return rows.loc[in_order(rows.index)].reset_index(drop=True)

    def league_of(self, team: str) -> str:
        """The league that the team last played in."""
        return str(self.of("attack", team)["league"].iloc[-1])


def _rate(rows: pd.DataFrame, rated: str, met: str) -> pd.DataFrame:
    """One league. A season is pulled towards the club's usual level as far as luck warrants."""
    own = rows.groupby(["season", rated], as_index=False).agg(observed=("goals", "mean"), matches=("goals", "size"))
    levels = [rated, *["season", f"{rated}:season"] * (own["season"].nunique() > 1)]
    fit = fit_multilevel(rows, "goals ~ home + " + " + ".join(f"(1 | {level})" for level in (*levels, met)))
    rates = fit.predict(own.assign(home=0.5), levels)
    # The opponents actually met, home and away, are not quite the model's typical one: match the league's total.
    modelled = (rates["expected"] * own["matches"]).groupby(own["season"]).transform("sum")
    actual = (own["observed"] * own["matches"]).groupby(own["season"]).transform("sum")
    return own.join(rates.mul(actual.clip(lower=0.5) / modelled, axis=0)).rename(columns={rated: "team"})
