"""A whole debrief for one competitor in one race."""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelling.charts import race_bars
from modelling.findings import Finding
from modelling.races import one_race, pacing, profiles, sentences
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.curves import Curves
from modelling.races.entries import Entries
from modelling.races.sections import Sections
from modelling.races.stakes import Stake
from modelling.wording.figures import percent
from modelling.wording.phrases import possessive

_BARS = 8
_SIDES = {"strength": True, "to work on": False}


def draft(analysed: AnalysedRaces, race: str, competitor: str, stake: Stake | None = None) -> dict[str, Finding]:
    """The curve, the turning point, the best and worst stretches, the pacing, and the competitor's earlier races.

    Without a `stake`, it is the one that was in play for them.
    """
    entries = analysed.entries.of_race(race)
    curves = analysed.trace(entries, stake or one_race.stake_in_play(analysed, entries, competitor), detail=True)
    cards = {
        "curve": one_race.curve(analysed, curves, competitor),
        "turning point": one_race.swing_parts(analysed, curves, competitor),
    }
    if entries.sheet.marks:
        rival = next((name for name in curves.stake.between or () if name != competitor), None)
        return cards | by_the_clock(analysed.entries, race, competitor, rival)
    if len(curves.points) > 3:  # one stage has no best and worst
        cards |= {name: _swing_card(analysed, curves, competitor, best) for name, best in _SIDES.items()}
    return cards | _habit_card(profiles.swing_habit(analysed, competitor, _earlier(analysed.entries, race, competitor)))


def by_the_clock(everything: Entries, race: str, competitor: str, rival: str | None = None) -> dict[str, Finding]:
    """The cards that need no model."""
    entries = everything.of_race(race)
    cards = {"pacing": pacing.pacing(everything, entries, competitor)}
    if len(entries.about) > 1 and cards["pacing"].figure is not None:
        rival = rival or _chief_rival(entries, competitor)
        cards |= {name: _split_card(entries, competitor, rival, best) for name, best in _SIDES.items()}
    if len(everything.races) > 1 and profiles.has_splits(everything):
        cards |= _habit_card(profiles.pace_habit(everything, competitor, _earlier(everything, race, competitor)))
    return cards


def _chief_rival(race: Entries, competitor: str) -> str:
    """The winner or, for the winner, the runner-up. Someone far back is measured against whoever was nearest."""
    names = race.about["competitor"].tolist()
    if names.index(competitor) >= _BARS:
        return one_race.nearest_rival(race, competitor)
    return next(name for name in names if name != competitor)


def _split_card(race: Entries, competitor: str, rival: str, best: bool) -> Finding:
    """The stretch with most gained on, or lost to, the rival."""
    sections, names = Sections.of(race), race.about["competitor"]
    splits, (row, other) = sections.splits(race), (names.tolist().index(name) for name in (competitor, rival))
    gains = splits[other] - splits[row]
    if np.isnan(gains).all():
        return Finding(
            f"Too little of {possessive(competitor)} race is known to name a {'best' if best else 'weakest'} stretch"
        )
    at = int(np.nanargmax(gains) if best else np.nanargmin(gains))
    gain, where = round(gains[at], 2), sections.route.stretch(at, at + 1)
    if gain > 0:
        opening, moved = "A strength" if best else "The weakest stretch", f"gained {sentences.gap_text(gain)} on"
    elif gain < 0:
        opening, moved = "The least costly stretch" if best else "To work on", f"lost {sentences.gap_text(gain)} to"
    else:
        opening, moved = "The best stretch" if best else "The weakest stretch", "kept pace with"
    behind = pd.Series(splits[:, at] - np.nanmin(splits[:, at])).dropna().sort_values()
    rank = int((behind < behind[row] - 1e-6).sum()) + 1
    shown = behind[(np.arange(len(behind)) < _BARS) | behind.index.isin([row, other])]
    title = f"Seconds slower than the fastest, {sections.route.label(at, at + 1)}"
    return Finding(
        f"{opening}: {competitor} {moved} {rival} {where}",
        race_bars.split_bars(names[shown.index].tolist(), shown.tolist(), competitor, title),
        detail=f"{race.about['race'].iloc[0]}: that split ranked {rank} of {len(behind)}.",
        method="Split times as recorded, with no model.",
    )


def _swing_card(analysed: AnalysedRaces, curves: Curves, competitor: str, best: bool) -> Finding:
    """The stage before the run to the line in which the chance rose or fell most."""
    row = curves.index(competitor)
    swings = np.diff(curves.chance[row, :-1])
    if np.isnan(swings).all():
        return Finding(
            f"Too little of {possessive(competitor)} race is known to name a {'best' if best else 'weakest'} stage"
        )
    first = int(np.nanargmax(swings) if best else np.nanargmin(swings))
    if swings[first] > 0:
        opening, moved = "A strength" if best else "The weakest stage", "rose"
    else:
        opening, moved = "The least costly stage" if best else "To work on", "fell"
    before, after = (percent(chance) for chance in curves.chance[row, first : first + 2])
    change = f"held at {after}" if before == after else f"{moved} from {before} to {after}"
    actions = curves.actions(row, first, first + 1)
    labels = [sentences.action_label(curves, row, first + 1, action) for action in actions]
    return Finding(
        f"{opening}: the chance for {competitor} {change} {curves.route.stretch(first, first + 1)}",
        race_bars.signed_bars(labels, [100 * part for part in actions.values()], "Percentage points of chance"),
        detail=sentences.account(curves, row, first, first + 1),
        method=analysed.method_note,
    )


def _earlier(entries: Entries, race: str, competitor: str) -> np.ndarray:
    who = entries.appearances
    own = who[(who["race"] == race) & (who["competitor"] == competitor)].iloc[0]
    if np.isnan(own["day"]):
        earlier = who["race"].isin(entries.races[entries.races.index(race) + 1 :])
    else:
        earlier = who["day"] < own["day"]
    return profiles.rows_of(entries, competitor, own["category"]) & earlier.to_numpy() & (not own["unnamed"])


def _habit_card(habit: Finding) -> dict[str, Finding]:
    """No card, where the earlier races are too few to tell anything."""
    if habit.claim is None:
        return {}
    return {"earlier races": replace(habit, headline=f"In earlier races, {habit.headline}")}
