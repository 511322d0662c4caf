"""A whole debrief for one competitor in one race, and the tables that an analysis hands over."""

import numpy as np
import pandas as pd

from modelling.charts import race_bars
from modelling.findings import Finding
from modelling.races import one_race, preview, profiles, sentences
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.curves import Curves
from modelling.races.wording import points, stretch, stretch_label, swing
from modelling.wording.phrases import counted


def draft(analysed: AnalysedRaces, race: str, competitor: str) -> list[Finding]:
    """The curve, the turning point, one strength, one thing to work on, and the competitor's earlier races."""
    curves = analysed.curves(race)
    # One stage, with no times to cover the run to the line, has no best and worst.
    sides = (True, False) if len(curves.points) > 3 or curves.entries.sheet.marks else ()
    return [
        one_race.curve(analysed, curves, competitor),
        one_race.swing_parts(analysed, curves, competitor),
        *(_stretch_card(analysed, curves, competitor, best) for best in sides),
        _earlier_races(analysed, curves, competitor),
    ]


def result_tables(analysed: AnalysedRaces) -> dict[str, pd.DataFrame]:
    stages, curves = analysed.model.stages, analysed.everything
    chances = pd.DataFrame(curves.chance, columns=list(curves.points))
    fits = [(name, fit.loglik, fit.events_per_term, fit.independence_p, fit.correlated) for name, fit in stages.items()]
    return {
        "Race coefficients": pd.concat(
            {name: fit.coefficients for name, fit in stages.items()}, names=["stage"]
        ).reset_index(),
        "Race stages": pd.DataFrame(
            fits, columns=["stage", "loglik", "events_per_term", "independence_p", "correlated"]
        ),
        "Win probability": pd.concat([curves.who[["race", "competitor"]], chances], axis=1),
        "Unusual races": preview.unusual(analysed.entries),
    }


def _stretch_card(analysed: AnalysedRaces, curves: Curves, competitor: str, best: bool) -> Finding:
    """The best or the worst stretch: by the clock against the chief rival where there are times, or else by the swing.

    It is called a strength, or something to work on, only if the chance moved that way too.
    """
    row, opening, sign = curves.index(competitor), "A strength" if best else "To work on", 1 if best else -1
    splits, swings = np.diff(curves.seconds), np.diff(curves.chance[row])
    rivals = (name for name in curves.competitors if name != competitor)
    rival = next((name for name in rivals if np.isfinite(splits[curves.index(name)] - splits[row]).any()), None)
    gains = splits[curves.index(rival)] - splits[row] if rival else np.append(swings[:-1], np.nan)
    if np.isnan(gains).all():
        return Finding(f"{opening}: too little of this race is known to tell")
    agreed = (sign * gains > 0) & (sign * swings > 0)
    point = int(np.nanargmax(np.where(agreed | ~agreed.any(), sign * gains, np.nan))) + 1
    gain, where = gains[point - 1], stretch(curves.points, point)
    if not agreed.any():
        opening = "The weakest stretch" if not best else "The best stretch" if gain > 0 else "The least costly stretch"
    if rival:
        moved = f"gained {gain:.2f} s on" if gain > 0 else f"lost {-gain:.2f} s to" if gain < 0 else "kept pace with"
        headline = f"{competitor} {moved} {rival} {where}"
        behind = pd.Series(splits[:, point - 1] - np.nanmin(splits[:, point - 1])).dropna().sort_values()
        shown = behind[(np.arange(len(behind)) < 8) | behind.index.isin([row, curves.index(rival)])]
        title = f"Seconds slower than the fastest, {stretch_label(curves.points, point)}"
        figure = race_bars.split_bars(curves.who["competitor"][shown.index].tolist(), shown.tolist(), competitor, title)
    else:
        change = points(swing(*curves.chance[row, point - 1 : point + 1]))
        headline = f"{competitor} {'gained' if gain > 0 else 'lost'} {change} {where}"
        actions = curves.actions(row, point)
        labels = [sentences.action_label(curves, row, point, action) for action in actions]
        figure = race_bars.signed_bars(labels, list(actions.values()), "Points of winning chance")
    detail = sentences.account(curves, row, point) if np.isfinite(swings[point - 1]) else ""
    return Finding(f"{opening}: {headline}", figure, detail=detail, method=analysed.method_note)


def _earlier_races(analysed: AnalysedRaces, curves: Curves, competitor: str) -> Finding:
    own, who = curves.who.iloc[curves.index(competitor)], analysed.everything.who
    if pd.isna(own["date"]):
        earlier = who["race"].isin(analysed.races[analysed.races.index(own["race"]) + 1 :])
    else:
        earlier = who["date"] < own["date"]
    rows = profiles.rows_of(analysed, competitor, own["category"]) & earlier.to_numpy() & (not own["unnamed"])
    if rows.sum() < profiles.FEWEST_RACES:
        earlier_races = counted(int(rows.sum()), "earlier race") if rows.any() else "no earlier race"
        headline = f"{competitor} has {earlier_races}: too few races to tell a habit"
        return profiles.record(analysed, headline, rows) if rows.any() else Finding(headline)
    found = profiles.profile(analysed, competitor, rows)
    return Finding(f"In earlier races: {found.headline}", found.figure, detail=found.detail, method=found.method)
