"""Where a club stands: in the real table, and by the ratings."""

import pandas as pd

from modelling.charts import team_outlook as charts
from modelling.findings import Finding
from modelling.teams.club import Club
from modelling.teams.league import LeagueSeason
from modelling.teams.standings import TIE_BREAKS
from modelling.wording.phrases import listed, opening, ordinal, sentences

TEAMS_DRAWN = 30


def shown_table(standing: LeagueSeason) -> pd.DataFrame:
    """The league table as it is printed."""
    table = standing.table.reset_index()
    table = table.assign(difference=table["scored"] - table["conceded"])
    counts = ["points", "played", "won", "drawn", "lost", "scored", "conceded", "difference"]
    if (system := standing.matches.system).needs:
        sides = standing.sides
        name, extra = "bonus", sides["extra"]
        if system.late_loss:
            name, extra = f"lost in {'decider' if system.needs == 'sets' else 'overtime'}", (extra > 0).astype(int)
        table[name] = table["team"].map(extra.groupby(sides["team"]).sum()).fillna(0)
        counts.insert(counts.index("lost") + 1, name)
    scoring = standing.rated.settings.scoring
    if scoring.draw_weight == 0 and not table["drawn"].any():
        counts.remove("drawn")
    if standing.rules.counts_wins and not (scoring.wins_only and table["drawn"].any()):
        counts.remove("points")
    modelled = {"wins deserved" if standing.rules.counts_wins else "deserved": table["deserved"].round(1)}
    if scoring.wins_only:
        counts, modelled = counts[: counts.index("scored")], {}
    modelled["rating"] = table["rating"].round(scoring.decimals)
    shown = table[["place", "team"]].join(table[counts].convert_dtypes()).assign(**modelled)
    return shown.rename(columns=str.capitalize)


def _rank(values: pd.Series, team: str, most: bool) -> str:
    """ "the most", "the joint 3rd fewest". The last three are counted from the other end."""
    ahead = int((values > values[team]).sum() if most else (values < values[team]).sum())
    behind = len(values) - ahead - int((values == values[team]).sum())
    if behind < min(3, ahead):
        return _rank(values, team, most=not most)
    words = ["the"]
    if (values == values[team]).sum() > 1:
        words.append("joint")
    if ahead:
        words.append(ordinal(ahead + 1))
    return " ".join([*words, "most" if most else "fewest"])


def league_table(club: Club) -> Finding:
    standing, table = club.standing, club.standing.table
    own = club.own
    place = f"{'finished' if club.finished else club.agreed('are')} {ordinal(own['place'])} of {len(table)}"
    if own["played"] == 0:
        headline = f"{club.team} {club.agreed('have')} not yet played {club.in_season}"
    elif not club.has_scores:
        headline = f"{opening(club.in_season)}, {club.team} won {own['won']:g} and lost {own['lost']:g}, and {place}"
    else:
        scored = "scored" if club.finished else f"{club.agreed('have')} scored"
        headline = (
            f"{opening(club.in_season)}, {club.team} {scored} "
            f"{_rank(table['scored'], club.team, most=True)} {club.unit} and "
            f"conceded {_rank(table['conceded'], club.team, most=False)}, and {place}"
        )
    breaks = [TIE_BREAKS[name].lower() for name in standing.rules.tie_breaks]
    league = f"{standing.league}, " if standing.matches.has_leagues else ""
    left_out = "play-offs or deductions" if len(standing.schedule.play_offs) else "any deductions"
    detail = sentences(
        opening(f"{league}{club.results_to}, without {left_out}."),
        club.rules,
        club.ranking_caution,
        f"Ties go by {', then '.join(breaks)}." if breaks else "",
        f"A rating is {club.rating_unit} a match above an average side.",
    )
    return Finding(headline, table=shown_table(standing), detail=detail, method=club.method)


def around(table: pd.DataFrame, team: str) -> pd.DataFrame:
    """As many rows as a chart can hold, with the team's among them."""
    first = max(min(list(table.index).index(team) - TEAMS_DRAWN // 2, len(table) - TEAMS_DRAWN), 0)
    return table.iloc[first : first + TEAMS_DRAWN]


def rating_order(club: Club) -> Finding:
    table = club.standing.table.sort_values("rating", ascending=False)
    own = club.own
    place = list(table.index).index(club.team) + 1
    rated = f"{club.team} {club.agreed('are')} rated {ordinal(place)} of {len(table)}"
    headline = f"{rated}, {club.against_average(own['rating'])}"
    expected = f"score {club.rate(own['attack'])} and concede {club.rate(own['defence'])}"
    close = table.index[table["rating"].between(own["lower"], own["upper"]) & (table.index != club.team)]
    detail = sentences(
        f"Ratings {club.rated_to}. They allow for opponents and venue, and still carry something of earlier seasons.",
        f"Against an average side they would expect to {expected}." if club.has_scores else "",
        f"Their 80% range takes in {listed(list(close))}." if len(close) else "Lines are 80% ranges.",
    )
    title = f"{opening(club.rating_unit)} a match above average"
    chart = charts.ranked_ranges(around(table, club.team), [club.team, *club.rivals], title=title)
    return Finding(headline, chart, detail=detail, method=club.method)
