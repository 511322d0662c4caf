"""How a club is going: through a season, through many, before and after a match, and against what it deserved."""

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts import team_form as charts
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.numerics import Mask
from modelling.roles.meaning import SIGNALS
from modelling.teams import changes
from modelling.teams.club import VENUES, Club
from modelling.teams.timeline import date_of
from modelling.wording.figures import score_text
from modelling.wording.phrases import counted, opening, ordinal, possessive, sentences, shortened

_RUN = 6  # matches in a run of form
_LETTERS = {1: " (H)", 0: "", -1: " (A)"}


def season_form(club: Club) -> Finding:
    season = club.standing.season
    form = club.form([season])
    if form.empty:
        return Finding(f"{club.team} {club.agreed('have')} not yet played {club.in_season}", method=club.method)
    evidence = changes.evidence_of(club)
    change = changes.within_season(evidence, season)
    if change is None or not change.claim.clear:
        swings = "scoring and conceding" if club.has_scores else "results"
        luck = "" if change is None else f"Luck could explain the swings in their {swings}."
        return Finding(
            _record(club, form),
            _match_chart(club, form),
            detail=sentences(_how_to_read(club, form), _best_and_worst(club), luck),
            method=club.method,
            claim=None if change is None else change.claim,
        )
    since = evidence.matches[change.inside].iloc[0]
    headline = (
        f"{club.team} {change.deed} from {club.day_name(since['day'])} on: "
        f"{club.rate(change.rates[0])} a match, against {club.rate(change.rates[1])} earlier {club.in_season}"
    )
    verdict = "That is more than luck or the opposition would explain."
    return Finding(
        headline,
        _match_chart(club, form, cut=since["match"]),
        detail=sentences(verdict, f"{_record(club, form)}.", _how_to_read(club, form)),
        method=club.method,
        claim=change.claim,
    )


def _haul(club: Club, results: pd.DataFrame) -> float:
    """Points or, where the table counts wins, whole wins."""
    if club.standing.rules.counts_wins:
        return float((results["scored"] > results["conceded"]).sum())
    return float(results["points"].sum())


def _record(club: Club, form: pd.DataFrame) -> str:
    if not club.has_table and not club.standing.schedule.one_club:  # a cup or a tour, in which every match counts
        wins = counted(int((form["scored"] > form["conceded"]).sum()), "win")
        return f"{opening(club.in_season)}, {club.team} {club.agreed('have')} {wins} from {counted(len(form), 'match')}"
    results = club.results
    if results.empty:
        return f"{club.team} {club.agreed('have')} no league matches {club.in_season}"
    sides = club.ratings.matches.sides
    leagues = sides.loc[(sides["team"] == club.team) & (sides["season"] == club.standing.season), "league"]
    noun = f"{club.standing.league} match" if leagues.nunique() > 1 else "match"
    record = f"{club.points(_haul(club, results))} from {counted(len(results), noun)}"
    if len(results) >= _RUN + 2 and not club.finished:
        recent = _haul(club, results.tail(_RUN))
        if club.standing.rules.counts_wins:
            record += f", and won {recent:g} of the last six"
        else:
            record += f", and took {recent:g} from the last six"
    if not club.has_table:
        return f"{opening(club.in_season)}, {club.team} {club.agreed('have')} {record}"
    place = ordinal(club.own["place"])
    return f"{club.team} {'finished' if club.finished else club.agreed('are')} {place} {club.in_season} with {record}"


def _best_and_worst(club: Club) -> str:
    results = club.results
    if len(results) < 2 * _RUN:
        return ""
    totals = results["points"].rolling(_RUN).sum().to_numpy()
    best, worst = (results.iloc[end - _RUN + 1 : end + 1] for end in (np.nanargmax(totals), np.nanargmin(totals)))
    return (
        f"Their best run of six, to {club.day_name(best['day'].iloc[-1])}, brought {club.points(_haul(club, best))} "
        f"and their worst, to {club.day_name(worst['day'].iloc[-1])}, brought {_haul(club, worst):g}."
    )


def _how_to_read(club: Club, form: pd.DataFrame) -> str:
    which = "with hindsight from the rest of each season" if club.hindsight else "as it stood after each match"
    ends = club.against_average(form["rating"].iloc[-1])
    return f"The line is their rating {which}, in its 80% range, and ends {ends}."


def _rating_title(club: Club) -> str:
    return f"Rating ({club.rating_unit})"


def _match_chart(club: Club, form: pd.DataFrame, cut: int | None = None) -> Figure:
    """`cut` is the row of `Matches.table` at which the later matches begin."""
    scores = [score_text(own, other) for own, other in zip(form["scored"], form["conceded"], strict=True)]
    days = [club.day_name(day, season) for day, season in zip(form["day"], form["season"], strict=True)]
    opponents = form["opponent"].map(lambda name: shortened(name, 11))
    if len(form) <= charts.FEW_MATCHES:
        opponents = form["opponent"].map(lambda name: shortened(name, 16)) + form["venue"].map(_LETTERS)
    matches = form.assign(
        margin=form["scored"] - form["conceded"],
        label=opponents + " " + scores,
        story=scores + (" against " + form["opponent"] + " " + form["venue"].map(VENUES)),
        when=days,
        period=_periods(club, form),
    )
    rivals = {}
    for rival in club.rivals:
        theirs = club.form(list(form["season"].unique()), rival)
        latest = np.searchsorted(theirs["day"], form["day"], side="right") - 1
        rivals[rival] = theirs["rating"].reindex(latest).to_numpy()
    later = None if cut is None else int((form["match"] < cut).sum())
    return charts.match_by_match(club.team, matches, rivals, title=_rating_title(club), cut=later)


def _periods(club: Club, form: pd.DataFrame) -> list[str]:
    """The month of each match or, without dates, its season."""
    if club.ratings.matches.dated:
        return [date_of(day).month_name()[:3] for day in form["day"]]
    return list(form["season"]) if form["season"].nunique() > 1 else [""] * len(form)


def seasons_form(club: Club) -> Finding:
    form = club.form(club.seasons)
    if form.empty:
        return season_form(club)
    evidence = changes.evidence_of(club)
    played = evidence.matches
    change = changes.between_seasons(evidence)
    # Only seasons in the same league are compared.
    which = f"{club.standing.league} seasons" if form["season"].nunique() > played["season"].nunique() else "seasons"
    marked: list[str] = []
    if change is not None and change.claim.clear:
        marked = list(played.loc[change.inside, "season"].unique())
        when = f"in {marked[0]}" if len(marked) == 1 else f"from {marked[0]} to {marked[-1]}"
        headline = (
            f"{club.team} {change.deed} {when} than in their other {which}: "
            f"{club.rate(change.rates[0])} a match, against {club.rate(change.rates[1])}"
        )
        verdict = "That is more than luck, the opposition or the league's scoring would explain."
    else:
        headline, verdict = _latest_beside_earlier(club, played if len(played) else form, which), ""
        if change is not None:
            verdict = "Luck could explain the differences between their seasons."
    compared = form[form["season"].isin(played["season"])] if len(played) else form
    peak = compared.iloc[int(compared["rating"].argmax())]
    highest = f"It was highest in {peak['season']}, at {club.rate(peak['rating'])}."
    moved = "Each rating is against the league that they were then in." if _moves(club) else ""
    return Finding(
        headline,
        _seasons_chart(club, form, marked),
        detail=sentences(verdict, _how_to_read(club, form), highest, "Dots are each season's raw averages.", moved),
        method=club.method,
        claim=None if change is None else change.claim,
    )


def _moves(club: Club) -> dict[str, str]:
    """The league in which the club began each spell, by season, or nothing if it never changed division."""
    campaigns = club.ratings.campaigns
    leagues = campaigns[campaigns["team"] == club.team].set_index("season").loc[club.seasons, "league"]
    if leagues.nunique() == 1 or not club.standing.rated.pool.in_divisions:
        return {}
    return {str(season): league for season, league in leagues[leagues != leagues.shift()].items()}


def _latest_beside_earlier(club: Club, played: pd.DataFrame, which: str) -> str:
    latest = played["season"] == played["season"].iloc[-1]
    scored, conceded = (club.rate(played.loc[latest, name].mean()) for name in ("scored", "conceded"))
    when = club.in_season if played["season"].iloc[-1] == club.standing.season else f"in {played['season'].iloc[-1]}"
    if not club.has_scores:
        won = played["scored"] > played["conceded"]
        earlier = "" if latest.all() else f", against {won[~latest].mean():.0%} in earlier {which}"
        return f"{club.team} won {won[latest].mean():.0%} of their matches {when}{earlier}"
    headline = f"{club.team} scored {scored} and conceded {conceded} {club.unit} a match {when}"
    if latest.all():
        return headline
    scored, conceded = (club.rate(played.loc[~latest, name].mean()) for name in ("scored", "conceded"))
    return f"{headline}, against {scored} and {conceded} in earlier {which}"


def _seasons_chart(club: Club, form: pd.DataFrame, marked: list[str]) -> Figure:
    table = club.ratings.matches.table.iloc[club.standing.rated.matches]
    spans = table.groupby("season", sort=False)["day"].agg(["min", "max"]).loc[club.seasons[0] : club.seasons[-1]]
    spans = spans.reindex(list(dict.fromkeys([*spans.index, *club.seasons])), fill_value=0.0)

    def placed(rows: pd.DataFrame) -> pd.DataFrame:
        """Each season takes one unit of the axis, with a small gap for the break."""
        span = spans.loc[rows["season"]]
        through = (rows["day"].to_numpy() - span["min"]) / np.maximum(span["max"] - span["min"], 1)
        return rows.assign(x=spans.index.get_indexer(span.index) + 0.04 + 0.92 * through.to_numpy().round(3))

    return charts.season_by_season(
        club.team,
        placed(form),
        {rival: placed(club.form(list(spans.index), rival)) for rival in club.rivals},
        seasons=list(spans.index),
        marked=marked,
        notes=_moves(club),
        title=_rating_title(club),
        unit=club.unit,
    )


def turning_points(club: Club) -> dict[str, int]:
    """This season's matches from which a comparison can start, by a label, as rows of `Matches.table`."""
    played = changes.evidence_of(club).matches.iloc[1:]
    played = played[played["season"] == club.standing.season]
    labels = (f"{club.day_name(day)}, {other}" for day, other in zip(played["day"], played["opponent"], strict=True))
    return dict(zip(labels, played["match"], strict=True))


def before_and_after(club: Club, first: int) -> Finding:
    """From the match `first` on, against the rest of the season, or as many earlier matches if that is more."""
    evidence = changes.evidence_of(club)
    played = evidence.matches
    after = (played["match"] >= first).to_numpy()
    if after.all() or not after.any():
        raise InputError(f"{club.team} {club.agreed('have')} no matches on one side of that date. Choose another.")
    this_season = int((~after & (played["season"] == club.standing.season)).sum())
    before = ~after & (np.arange(len(played)) >= after.argmax() - max(this_season, int(after.sum())))
    day = club.day_name(played.loc[after, "day"].iloc[0])
    points = club.standing.rules.points((played["scored"] - played["conceded"]).to_numpy()) + played["extra"].to_numpy()
    gap = (
        f"{club.team} took {points[after].mean():.2f} {club.points_noun}s a match from {day} on, "
        f"against {points[before].mean():.2f} before"
    )
    if club.standing.rules.counts_wins:
        won = (played["scored"] > played["conceded"]).to_numpy()
        gap = (
            f"{club.team} won {won[after].mean():.0%} of matches from {day} on, against {won[before].mean():.0%} before"
        )

    change = changes.clearest(evidence, [changes.Comparison(inside=after[None], outside=before[None], share=0.5)])
    if change is None:
        headline, claim, verdict = f"{gap}: too few matches to tell", None, ""
    else:
        claim = changes.points_claim(club, evidence, after=after, before=before, among=2)
        headline = f"{gap}: {'more than luck would explain' if claim.clear else 'a gap that luck could explain'}"
        verdict = "That allows for whom they played, and where."
        if change.claim.clear:
            rates = f"{club.rate(change.rates[0])} a match, against {club.rate(change.rates[1])}"
            verdict = f"They {change.deed}, beyond luck: {rates}."
            if not claim.clear:
                headline, claim = f"{club.team} {change.deed} from {day} on: {rates} before", change.claim
                verdict = f"That is more than luck would explain. {gap}, which alone could be luck."
    caution = ""
    if points[after].mean() > points[before].mean():
        caution = "Changes tend to follow bad runs, and bad runs tend to end by themselves."
    form = club.form(list(played.loc[before | after, "season"].unique()))
    return Finding(
        headline,
        _match_chart(
            club, form[form["match"] >= played.loc[before, "match"].iloc[0]].reset_index(drop=True), cut=first
        ),
        detail=sentences(
            verdict, _both_spells(club, played, after=after, before=before), caution, _how_to_read(club, form)
        ),
        method=club.method,
        claim=claim,
    )


def _both_spells(club: Club, played: pd.DataFrame, *, after: Mask, before: Mask) -> str:
    if not club.has_scores:
        return f"They played {counted(int(before.sum()), 'match')} before, and {after.sum()} since."

    def spell(chosen: Mask) -> str:
        scored, conceded = (club.rate(played.loc[chosen, name].mean()) for name in ("scored", "conceded"))
        return f"{scored} to {conceded} in the {counted(int(chosen.sum()), 'match')}"

    return f"The average score was {spell(before)} before, and {spell(after)} since."


def points_deserved(club: Club) -> Finding:
    results = club.results
    won, deserved = results["points"].sum(), results["deserved"].sum()
    signal = club.standing.signal
    matches = f"{counted(len(results), 'match')} {club.in_season}"
    basis, how = "scoring and conceding", f"the same totals, scored and conceded in {matches}, would usually bring"
    if signal is not None:
        basis = f"{SIGNALS[signal]}, for and against,"
        how = f"the {SIGNALS[signal]} in each of {matches} would bring, if both sides finished as they usually do"
    headline = f"{possessive(club.team)} {basis} deserved about {club.points(round(deserved))}, and they got {won:g}"
    if club.standing.rules.counts_wins and won != _haul(club, results):
        headline += ", with draws as halves"
    chart = charts.running_totals(
        {"Actual": results["points"].cumsum().to_numpy(), "Deserved": results["deserved"].cumsum().to_numpy()},
        title=opening(f"{club.points_noun}s"),
    )
    return Finding(headline, chart, detail=sentences(f"Deserved is what {how}.", club.rules), method=club.method)
