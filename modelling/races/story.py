"""A whole debrief for one competitor in one race, and the tables that an analysis hands over."""

import numpy as np
import pandas as pd

from modelling.charts import race_bars
from modelling.findings import Finding
from modelling.labels import counted
from modelling.races import one_race, preview, profiles, sentences
from modelling.races.analysis import AnalysedRaces
from modelling.races.curves import Curves
from modelling.races.wording import points, stretch, stretch_label


def draft(analysed: AnalysedRaces, race: str, competitor: str) -> list[Finding]:
    """The curve, the turning point, one strength, one thing to work on, and the competitor's earlier races."""
    curves = analysed.curves(race)
    return [
        one_race.curve(analysed, curves, competitor),
        one_race.swing_parts(analysed, curves, competitor),
        *(_stretch_card(analysed, curves, competitor, best) for best in (True, False)),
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
    """The best or the worst stretch: by the clock against the field where there are times, or else by the swing."""
    row, opening, sign = curves.index(competitor), "A strength" if best else "To work on", 1 if best else -1
    splits = pd.DataFrame(np.diff(curves.seconds))
    timed = bool(splits.iloc[row].notna().any())
    gains = (
        (splits.drop(index=row).median() - splits.iloc[row]).to_numpy() if timed else np.diff(curves.chance[row, :-1])
    )
    if np.isnan(gains).all():
        return Finding(f"{opening}: too little of this race is known to tell")
    point = int(np.nanargmax(sign * gains)) + 1
    gain, where = gains[point - 1], stretch(curves.points, point)
    if sign * gain < 0:
        opening = "The best stretch" if best else "The least strong stretch"
    if timed:
        headline = (
            f"{competitor} went {abs(gain):.2f} s {'faster' if gain > 0 else 'slower'} than the typical rival {where}"
        )
        behind = (splits[point - 1] - splits[point - 1].min()).dropna().sort_values()
        shown = behind[(np.arange(len(behind)) < 8) | (behind.index == row)]
        title = f"Seconds slower than the fastest, {stretch_label(curves.points, point)}"
        figure = race_bars.split_bars(curves.who["competitor"][shown.index].tolist(), shown.tolist(), competitor, title)
    else:
        headline = f"{competitor} {'gained' if gain > 0 else 'lost'} {points(gain)} {where}"
        actions = curves.actions(row, point)
        labels = [sentences.action_label(curves, row, point, action) for action in actions]
        figure = race_bars.signed_bars(labels, list(actions.values()), "Points of winning chance")
    detail = (
        sentences.account(curves, row, point) if np.isfinite(curves.chance[row, point - 1 : point + 1]).all() else ""
    )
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
