"""How a race was paced, and where one competitor gains on another. None of this needs a model."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from modelling.charts import race_bars, race_pace
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.numerics import Floats
from modelling.races import sentences
from modelling.races.entries import Entries
from modelling.races.fields import column_medians, field_any
from modelling.races.sections import Sections, of_the_usual_length
from modelling.wording import claims, phrases
from modelling.wording.figures import clock
from modelling.wording.phrases import counted, possessive

FEWEST_MEETINGS = 4
_FEWEST_WINNERS = 3
_MOST_LISTED = 50
_METHOD = "Split times as recorded, with no model."


def _row(race: Entries, competitor: str) -> int:
    if not race.sheet.marks:
        raise InputError("Pacing needs split times, and this table has none. Choose columns with times on Race stages.")
    return race.about["competitor"].tolist().index(competitor)


def winning_shape(everything: Entries, race: Entries, sections: Sections) -> tuple[Floats, int]:
    """The median speed shares of the winners of other races like this one, and how many there were."""
    about, own = everything.about, race.about.iloc[0]
    others = ((about["won"] == 1) & about["finish"].notna() & (about["race"] != own["race"])).to_numpy()
    same_length = others & (about["length"] == own["length"]).to_numpy()
    choices = [same_length & (about["category"] == own["category"]).to_numpy(), same_length]
    if everything.sheet.course == "laps":
        choices.append(others)
    for chosen in choices:
        if chosen.sum() >= _FEWEST_WINNERS:
            # Which marks a race has is known from its field, so the winners are picked out last.
            rows = np.flatnonzero(field_any(chosen, everything.race))
            shares = sections.speed_shares(everything.take(rows))[chosen[rows]]
            return column_medians(shares), int(chosen.sum())
    return np.full(len(sections.covered) - 1, np.nan), 0


def pacing(everything: Entries, race: Entries, competitor: str) -> Finding:
    """Speed by stretch as a share of one's own average, against the winner, the field and the usual winning shape."""
    row, sections, about = _row(race, competitor), Sections.of(race), race.about
    shares, route = sections.speed_shares(race), sections.route
    own, result = shares[row], sentences.result_text(about, row)
    if np.isfinite(own).sum() < 2:
        return Finding(f"{competitor} has too few splits in this race to show any pacing")
    lines = {competitor: own}
    if len(about) > 1:
        other = 1 if row == 0 else 0
        role = "" if np.isnan(about["place"].iloc[other]) else (" (winner)", " (runner-up)")[other]
        lines[f"{about['competitor'].iloc[other]}{role}"] = shares[other]
    if len(about) > 2:
        lines["The field"] = column_medians(shares)
    usual, winners = winning_shape(everything, race, sections)
    if winners:
        lines["Usual winner"] = usual

    fastest, slowest = (route.stretch(int(at), int(at) + 1) for at in (np.nanargmax(own), np.nanargmin(own)))
    if race.sheet.course == "time":
        verbs, title = ("did best", "worst"), "Speed against the usual, as a share of own average"
    else:
        verbs, title = ("went fastest", "slowest"), "Speed as a share of own average"
    opener = f"{competitor} {result}, and" if result else competitor
    detail = [f"{about['race'].iloc[0]}."]
    detail.append(f"Speed ran from {np.nanmax(own):.1%} to {np.nanmin(own):.1%} of their own average.")
    if winners and np.isfinite(own - usual).any() and race.sheet.course != "laps":  # laps differ from course to course
        at = int(np.nanargmax(np.abs(own - usual)))
        detail.append(
            f"It was furthest from the usual winner's shape {route.stretch(at, at + 1)}: {own[at]:.1%}, where "
            f"{counted(winners, 'other winner')} typically had {usual[at]:.1%}."
        )
        field = lines.get("The field")
        if field is not None and abs(own[at] - field[at]) < abs(own[at] - usual[at]) / 2:
            detail.append(f"The field had {field[at]:.1%} there, so look first to the course, weather or tactics.")
    if race.sheet.course == "time":
        detail.append("The legs' lengths are not known, so each is measured against its typical time.")
    return Finding(
        f"{opener} {verbs[0]} {fastest} and {verbs[1]} {slowest}",
        race_pace.shapes(route.labels, lines, title),
        detail=phrases.sentences(*detail, *sentences.reading_cautions(race)),
        method=_METHOD,
    )


def split_table(race: Entries) -> Finding:
    """The finishing order as it was read, with everyone's splits."""
    sections, about = Sections.of(race), race.about.head(_MOST_LISTED)
    table = pd.DataFrame({"Competitor": about["competitor"], "Result": sentences.places_text(about)})
    columns = [("Time", about["finish"]), *zip(sections.route.labels, sections.splits(race).T, strict=True)]
    for label, seconds in columns:
        shown = ["" if np.isnan(time) else clock(time) for time in seconds[: len(about)]]
        table.insert(table.shape[1], label, shown, allow_duplicates=True)
    return Finding(f"{about['race'].iloc[0]}: the splits", table=table, method=_METHOD)


def _meetings(entries: Entries, competitor: str, rival: str, category: str | None) -> tuple[np.ndarray, np.ndarray]:
    """The rows of each in the decided races that both were in."""
    about = entries.about
    among = about["won"].notna() if category is None else about["won"].notna() & (about["category"] == category)
    rows = [np.flatnonzero(among & (about["competitor"] == name)) for name in (competitor, rival)]
    _, ours, theirs = np.intersect1d(entries.race[rows[0]], entries.race[rows[1]], return_indices=True)
    return rows[0][ours], rows[1][theirs]


def rivals(entries: Entries, competitor: str, category: str | None = None) -> list[str]:
    """Those whom a competitor has met most often."""
    about = entries.about
    own = about["competitor"] == competitor
    if category is not None:
        own &= about["category"] == category
    met = about["competitor"][field_any(own.to_numpy(), entries.race) & ~own & ~about["unnamed"]]
    return met.value_counts().sort_index().sort_values(ascending=False, kind="stable").index[:_MOST_LISTED].tolist()


def against_rival(entries: Entries, competitor: str, rival: str, category: str | None = None) -> Finding:
    """Over all their meetings: who came ahead, and where one takes time from the other."""
    ours, theirs = _meetings(entries, competitor, rival, category)
    if not len(ours):
        return Finding(f"{competitor} and {rival} have not met in a race with a result")
    own, other = (entries.about["place"].fillna(np.inf).to_numpy()[rows] for rows in (ours, theirs))
    record = f"{competitor} finished ahead of {rival} in {(own < other).sum()} of {counted(len(ours), 'meeting')}"
    if len(ours) == 1:
        verdict = "finished ahead of" if own[0] < other[0] else "did not beat"
        record = f"{competitor} {verdict} {rival} in their only meeting"
    timed = np.isfinite(entries.about["finish"].to_numpy()[[ours, theirs]]).all(axis=0)
    alike = np.isin(ours, of_the_usual_length(entries, ours[timed]))
    if not alike.any():
        return Finding(record, detail="In none of them did both have a finishing time.", method=_METHOD)

    both = entries.take(np.concatenate([ours[alike], theirs[alike]]))
    sections = Sections.of(both)
    splits = sections.splits(both)
    gained = pd.DataFrame(splits[alike.sum() :] - splits[: alike.sum()])
    mean, error = gained.mean().to_numpy(), gained.sem().to_numpy()
    detail = (
        f"Each bar is the mean over the {alike.sum():,} comparable meetings in which both were timed to the finish."
    )
    if alike.sum() == 1:
        detail = "The bars are from one meeting."
    claim, headline = None, record
    if alike.sum() >= FEWEST_MEETINGS:
        claim = claims.strongest(mean, error, df=np.maximum(gained.count().to_numpy() - 1, 1))
        where = f"{sentences.gap_text(claim.estimate)} a race {sections.route.stretch(claim.index, claim.index + 1)}"
        headline = record + claim.say(
            up=f", gaining {where}", down=f", losing {where}", unclear=", with no stretch that clearly favours either"
        )
        detail += " The thin lines are 95% intervals."
    else:
        detail += " That is too little to tell a habit from luck."
    title = f"Seconds that {competitor} gained on {rival}"
    margins = margins_of(gained) if claim else ()
    figure = race_bars.signed_bars(sections.route.labels, np.nan_to_num(mean), title, margins, decimals=2)
    worst = int(np.nanargmin(mean))
    if mean[worst] < 0 and not (claim and claim.sign < 0):
        where = sections.route.stretch(worst, worst + 1)
        detail += f" {possessive(rival)} best stretch was {where}, by {sentences.gap_text(mean[worst])}"
        detail += " on average." if alike.sum() > 1 else "."
    return Finding(headline, figure, detail=detail, method=_METHOD, claim=claim)


def margins_of(values: pd.DataFrame) -> Floats:
    """Half the width of a 95% interval for each column's mean."""
    return np.nan_to_num(stdtrit(np.maximum(values.count() - 1, 1), 0.975) * values.sem())
