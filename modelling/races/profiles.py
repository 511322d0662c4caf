"""Findings across races: where a competitor gains and loses, the comebacks, and what each action is worth."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from modelling.charts import race_bars
from modelling.findings import Finding
from modelling.labels import in_order
from modelling.numerics import Mask
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.curves import NOT_ACTIONS, Curves
from modelling.races.one_race import chance_table
from modelling.races.wording import place, stretch, stretch_label
from modelling.wording.figures import percent
from modelling.wording.phrases import counted

FEWEST_RACES = 5
_ROWS = 15


def _decided(curves: Curves) -> Mask:
    return np.asarray(np.isfinite(curves.chance).all(axis=1)) & curves.who["won"].notna().to_numpy()


def categories(analysed: AnalysedRaces) -> list[str]:
    """Those with a decided race; none if the sheet has no categories."""
    curves = analysed.everything
    return in_order(set(curves.who["category"][_decided(curves)]) - {""})


def category_of(analysed: AnalysedRaces, race: object) -> str | None:
    about = analysed.entries.about
    return next(iter(about["category"][about["race"] == str(race)]), None)


def competitors(analysed: AnalysedRaces, category: str | None = None) -> list[str]:
    """The named ones, those with most races first."""
    who = analysed.everything.who
    named = who["competitor"][~who["unnamed"] & _among(analysed, category)]
    return named.value_counts().sort_index().sort_values(ascending=False, kind="stable").index.tolist()


def _among(analysed: AnalysedRaces, category: str | None) -> Mask:
    curves = analysed.everything
    return _decided(curves) & (category is None or (curves.who["category"] == category).to_numpy())


def rows_of(analysed: AnalysedRaces, competitor: str, category: str | None = None) -> Mask:
    """A competitor's decided races, among the curves of all races."""
    return _among(analysed, category) & (analysed.everything.who["competitor"] == competitor).to_numpy()


def profile(analysed: AnalysedRaces, competitor: str, rows: Mask) -> Finding:
    """The mean swing in each stretch. A sound model expects none, so what remains is the competitor's own habit."""
    curves, count = analysed.everything, int(rows.sum())
    if count < 2:
        return Finding(f"{competitor} has {counted(count, 'race')}: too few races to tell where they gain and lose")
    swings = np.diff(curves.chance[rows])
    mean, margin = swings.mean(axis=0), stdtrit(count - 1, 0.975) * swings.std(axis=0, ddof=1) / np.sqrt(count)
    # Several stretches are looked at, so each must pass a stiffer test before it is called a habit.
    clear = np.abs(mean) * stdtrit(count - 1, 0.975) > margin * stdtrit(count - 1, 1 - 0.025 / len(mean))
    if count < FEWEST_RACES:
        headline = f"{competitor} has {count} races: too few races to tell where they gain and lose"
    elif clear.any():
        most = int(np.abs(mean * clear).argmax())
        headline = (
            f"{competitor} tends to {'gain' if mean[most] > 0 else 'lose ground'} {stretch(curves.points, most + 1)}"
        )
    else:
        headline = f"{competitor} has no stage that stands out from luck over {count} races"
    labels = [stretch_label(curves.points, point) for point in range(1, len(curves.points))]
    return Finding(
        headline,
        race_bars.signed_bars(labels, mean.tolist(), "Points of winning chance gained in a race", margin.tolist()),
        detail=f"{competitor} won {curves.who['won'][rows].sum():.0f} of {count} races, against "
        f"{curves.chance[rows, 0].sum():.1f} expected from the chances at the start. The thin lines are 95% intervals.",
        method=analysed.method_note,
    )


def record(analysed: AnalysedRaces, headline: str, rows: Mask) -> Finding:
    """The chances in these races, newest first."""
    curves = analysed.everything
    order = curves.who[rows].iloc[::-1].sort_values("date", ascending=False, kind="stable").index
    table = chance_table(curves, order.tolist(), "race")
    return Finding(headline, table=table, method=analysed.method_note)


def comebacks(analysed: AnalysedRaces, category: str | None = None) -> Finding:
    """The winners whose chance fell lowest once the race was under way."""
    curves = analysed.everything
    rows = np.flatnonzero(_among(analysed, category) & (curves.chance[:, -1] == 1))
    if not len(rows):
        return Finding("No race here has both a winner and a whole curve")
    first = int(len(curves.points) > 2)
    under_way = curves.chance[rows, first:-1]
    lowest = np.argsort(under_way.min(axis=1), kind="stable")[:_ROWS]
    rows, at = rows[lowest], first + under_way[lowest].argmin(axis=1)
    table = pd.DataFrame(
        {
            "Winner": curves.who["competitor"].iloc[rows].tolist(),
            "Race": curves.who["race"].iloc[rows].tolist(),
            "Lowest chance": [
                f"1 in {1 / chance:,.0f}" if chance < 0.01 else percent(chance) for chance in curves.chance[rows, at]
            ],
            "At": [curves.points[point] for point in at],
        }
    )
    if analysed.entries.sheet.marks:
        table["Seconds behind"] = curves.gap[rows, at].round(2)
    low = f"{percent(curves.chance[rows[0], at[0]])} at {place(curves.points[at[0]])}"
    return Finding(
        f"The biggest comeback: {table['Winner'].iloc[0]} won from {low}", table=table, method=analysed.method_note
    )


def action_values(analysed: AnalysedRaces, category: str | None = None) -> Finding:
    """How far each action moves the chance, on average over those for whom it happened while the race was open."""
    curves, among, worth = analysed.everything, _among(analysed, category), {}
    for (point, action), part in curves.parts.items():
        at = curves.points.index(point)
        before = curves.chance[:, at - 1] if at else np.full(len(part), 0.5)
        counts = among & (np.abs(part) > 1e-12) & (np.abs(before - 0.5) < 0.45)
        if action not in NOT_ACTIONS and counts.any():
            worth[at, action] = float(np.abs(part[counts]).mean())
    if not worth:
        return Finding("No action moves the chance in these races")
    order = sorted(worth, key=lambda key: (key[0], -worth[key]))
    at, action = max(worth, key=lambda key: (key[0] > 0, worth[key]))
    labels = [f"{name} · {stretch_label(curves.points, point)}" for point, name in order]
    return Finding(
        f"In the race itself, “{action.lower()}” {stretch(curves.points, at)} moves the chance most",
        race_bars.signed_bars(labels, [worth[key] for key in order], "Typical points moved, up or down", sizes=True),
        detail="Each bar is the mean size of that action's part in a swing, where it happened and the chance stood "
        "between 5% and 95%.",
        method=analysed.method_note,
    )
