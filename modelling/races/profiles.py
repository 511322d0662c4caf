"""Findings across races: where a competitor gains and loses, the comebacks, and what each action is worth."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from modelling.charts import race_bars
from modelling.findings import Finding
from modelling.labels import in_order
from modelling.numerics import Mask
from modelling.races import sentences
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.curves import NOT_ACTIONS, Curves
from modelling.races.entries import Entries
from modelling.races.fields import field_any, field_count, field_mean
from modelling.races.one_race import chance_table
from modelling.races.pacing import margins_of
from modelling.races.sections import Sections, of_the_usual_length
from modelling.wording import claims
from modelling.wording.figures import clock, percent
from modelling.wording.phrases import counted

FEWEST_RACES = 5
_ROWS = 15
_MOST_NAMES = 2_000


def _among(who: pd.DataFrame, category: str | None) -> Mask:
    decided = who["won"].notna().to_numpy()
    return decided if category is None else decided & (who["category"] == category).to_numpy()


def categories(entries: Entries) -> list[str]:
    """Those with a decided race; none if the sheet has no categories."""
    return in_order(set(entries.about["category"][_among(entries.about, None)].unique()) - {""})


def category_of(entries: Entries, race: object) -> str | None:
    return next(iter(entries.about["category"][entries.about["race"] == str(race)]), None)


def competitors(entries: Entries, category: str | None = None) -> list[str]:
    """The named ones, those with most races first."""
    who = entries.appearances
    counts = who["competitor"][~who["unnamed"] & _among(who, category)].value_counts()
    return counts.sort_index().sort_values(ascending=False, kind="stable").index[:_MOST_NAMES].tolist()


def rows_of(entries: Entries, competitor: str, category: str | None = None) -> Mask:
    """A competitor's decided races, among the `appearances`."""
    who = entries.appearances
    return _among(who, category) & (who["competitor"] == competitor).to_numpy()


def _too_few(competitor: str, count: int) -> str:
    return f"{competitor} has {counted(count, 'race')} to go on: too few to tell a habit from luck"


def _results(who: pd.DataFrame, competitor: str) -> str:
    won = f"{competitor} won {(who['won'] == 1).sum()} of {counted(len(who), 'race')}"
    medals = (who["place"] <= 3).sum()
    return f"{won}, and finished in the top three in {medals}." if (who["place"] > 3).any() and medals else f"{won}."


def pace_habit(entries: Entries, competitor: str, rows: Mask) -> Finding:
    """Where a competitor spends less or more of their race's time than the rest of the field does."""
    finished = entries.about["finish"].notna().to_numpy()
    own = of_the_usual_length(entries, np.flatnonzero(rows & finished & (field_count(finished, entries.race) > 1)))
    results = _results(entries.about[rows], competitor)
    if len(own) < 2:
        return Finding(_too_few(competitor, len(own)), detail=results)
    ours = np.isin(np.arange(len(rows)), own)
    taken = np.flatnonzero(field_any(ours, entries.race) & finished)
    races, ours = entries.take(taken), ours[taken]
    sections, finish = Sections.of(races), races.about["finish"].to_numpy()
    shares = sections.splits(races) / finish[:, None]
    field = np.column_stack([field_mean(np.where(ours, np.nan, share), races.race) for share in shares.T])
    gained = pd.DataFrame(((field - shares) * finish[:, None])[ours])
    claim, headline = None, _too_few(competitor, len(own))
    if len(own) >= FEWEST_RACES:
        claim = claims.strongest(gained.mean(), gained.sem(), df=np.maximum(gained.count().to_numpy() - 1, 1))
        where, size = sections.route.stretch(claim.index, claim.index + 1), sentences.gap_text(claim.estimate)
        headline = claim.say(
            up=f"{competitor} tends to be {size} quicker {where} than their overall pace suggests",
            down=f"{competitor} tends to be {size} slower {where} than their overall pace suggests",
            unclear=f"{competitor} has no stretch that stands out from luck over {len(own)} races",
        )
    title = "Seconds gained on the field"
    return Finding(
        headline,
        race_bars.signed_bars(sections.route.labels, gained.mean().fillna(0), title, margins_of(gained), decimals=2),
        detail=f"{results} The bars compare how the time was spread in {len(own)} fully timed races with how the "
        "field spread theirs, so they add up to zero. The thin lines are 95% intervals.",
        method="Split times as shares of the finishing time, against the mean of the others in each race.",
        claim=claim,
    )


def swing_habit(analysed: AnalysedRaces, competitor: str, rows: Mask) -> Finding:
    """The mean swing in each stretch. A sound model expects none, so what remains is the competitor's own habit."""
    curves = analysed.everything
    whole = np.isfinite(curves.chance).all(axis=1)
    rows, results = rows & whole, _results(curves.who[rows], competitor)
    count = int(rows.sum())
    if count < 2:
        return Finding(_too_few(competitor, count), detail=results)
    swings, open_before = np.diff(curves.chance), curves.chance[:, :-1] * (1 - curves.chance[:, :-1])
    # An outsider's chance usually slips a little and now and then leaps. A few races seldom show the leap, so the
    # variance is at least that of everyone's swings from such chances.
    expected = (swings[whole] ** 2).mean(axis=0) / open_before[whole].mean(axis=0) * open_before[rows].mean(axis=0)
    mean, error = swings[rows].mean(axis=0), np.sqrt(np.maximum(swings[rows].var(axis=0, ddof=1), expected) / count)
    claim, headline = None, _too_few(competitor, count)
    if count >= FEWEST_RACES:
        claim = claims.strongest(mean, error, df=count - 1)
        where = curves.route.stretch(claim.index, claim.index + 1)
        headline = claim.say(
            up=f"{competitor} tends to gain ground {where}",
            down=f"{competitor} tends to lose ground {where}",
            unclear=f"{competitor} has no stretch that stands out from luck over {count} races",
        )
    title, margins = "Percentage points gained", stdtrit(count - 1, 0.975) * error
    return Finding(
        headline,
        race_bars.signed_bars(curves.route.labels, 100 * mean, title, 100 * margins),
        detail=f"{results} The chances at the start expected {curves.chance[rows, 0].sum():.1f} wins. "
        "The thin lines are 95% intervals.",
        method=analysed.method_note,
        claim=claim,
    )


def has_splits(entries: Entries) -> bool:
    return bool(entries.about["finish"].notna().any())


def record(entries: Entries, headline: str, rows: Mask) -> Finding:
    """The results in these races, newest first."""
    who = entries.appearances
    own = who[rows].iloc[::-1].sort_values("day", ascending=False, kind="stable")
    table = pd.DataFrame({"Race": own["race"], "Result": sentences.places_text(own)})
    if has_splits(entries):
        winning = who["finish"].where(who["won"] == 1).groupby(who["race"]).transform("min")
        table["Time"] = own["finish"].map(clock, na_action="ignore")
        table["Seconds behind the winner"] = (own["finish"] - winning[own.index]).round(2)
    return Finding(headline, table=table.reset_index(drop=True))


def chance_record(analysed: AnalysedRaces, headline: str, rows: Mask) -> Finding:
    """The chances in these races, newest first."""
    curves = analysed.everything
    order = curves.who[rows].iloc[::-1].sort_values("day", ascending=False, kind="stable").index
    table = chance_table(curves, order.tolist(), list(range(len(curves.points))), "race")
    return Finding(headline, table=table, method=analysed.method_note)


def comebacks(analysed: AnalysedRaces, category: str | None = None) -> Finding:
    """The winners whose chance fell lowest once the race was under way."""
    about = analysed.entries.about
    if category is None:
        curves = analysed.everything
    else:
        curves = analysed.trace(analysed.entries.take(np.flatnonzero(about["category"] == category)))
    first = int(len(curves.points) > 2)
    under_way = np.nan_to_num(curves.chance[:, first:-1], nan=np.inf)
    rows = np.flatnonzero((curves.chance[:, -1] == 1) & np.isfinite(under_way).any(axis=1))
    if not len(rows):
        return Finding("No race here has both a winner and a curve")
    rows = rows[np.argsort(under_way[rows].min(axis=1), kind="stable")[:_ROWS]]
    at = first + under_way[rows].argmin(axis=1)
    lowest = [f"1 in {1 / chance:,.0f}" if chance < 0.01 else percent(chance) for chance in curves.chance[rows, at]]
    table = pd.DataFrame(
        {
            "Winner": curves.who["competitor"].iloc[rows].tolist(),
            "Race": curves.who["race"].iloc[rows].tolist(),
            "Lowest chance": lowest,
            "At": [curves.points[point] for point in at],
        }
    )
    if analysed.entries.sheet.marks:
        table["Seconds behind"] = curves.gap[rows, at].round(2)
    return Finding(
        f"The biggest comeback: {table['Winner'].iloc[0]} won from a chance of {lowest[0]} {curves.route.at(at[0])}",
        table=table,
        method=analysed.method_note,
    )


def action_values(analysed: AnalysedRaces, category: str | None = None) -> Finding:
    """How far each action moves the chance, on average over those for whom it happened while the race was open."""
    curves: Curves = analysed.everything
    before = np.column_stack([np.full(len(curves.who), 0.5), curves.chance[:, :-1]])
    open_races, worth = _among(curves.who, category)[:, None] & (np.abs(before - 0.5) < 0.45), {}
    for action, part in curves.parts.items():
        counts = open_races & (np.abs(part) > 1e-12)
        if action not in NOT_ACTIONS:
            for at in np.flatnonzero(counts.any(axis=0)).tolist():
                worth[at, action] = 100 * float(np.abs(part[counts[:, at], at]).mean())
    if not worth:
        return Finding("No action moves the chance in these races")
    order = sorted(worth, key=lambda key: (key[0], -worth[key]))
    at, action = max(worth, key=lambda key: (key[0] > 0, worth[key]))
    labels = [f"{name} · {curves.route.label(point - 1, point)}" for point, name in order]
    title = "Typical percentage points moved, up or down"
    return Finding(
        f"In this model, “{action.lower()}” {curves.route.stretch(at - 1, at)} moves the chance most once racing",
        race_bars.signed_bars(labels, [worth[key] for key in order], title, sizes=True),
        detail="Each bar is the mean size of that action's part in a swing, where it happened and the chance stood "
        "between 5% and 95%.",
        method=analysed.method_note,
    )
