"""One race with one thing changed: a stretch raced faster or slower, or one of the user's own covariates."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modelling.charts import race_curve
from modelling.findings import Finding
from modelling.numerics import Floats
from modelling.races import one_race, sentences
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.curves import Curves
from modelling.races.entries import Entries
from modelling.races.fields import column_medians, field_mean
from modelling.races.sections import Sections
from modelling.races.specification import START
from modelling.races.stage_curves import action_of
from modelling.races.whole_race import WholeRaceModel
from modelling.sequential.design import factors, numbers
from modelling.wording import phrases
from modelling.wording.figures import a_chance, clock, percent
from modelling.wording.phrases import ordinal

_FEWEST_ROWS = 30
_MOST_ROWS = 20_000
_UNMOVED = "Nothing has been changed yet."
_NOT_PROOF = "This is how such races have tended to go, not proof of cause."


@dataclass(frozen=True)
class Lever:
    """Something that can be changed: a column's value, or the seconds saved in a section."""

    actual: float
    least: float
    most: float
    decimals: int
    column: str | None = None
    section: int | None = None


@dataclass(frozen=True, eq=False)
class Pattern:
    """How splits go together in races like one in hand."""

    sections: Sections
    usual_spread: Floats  # of each section's time within a race, in seconds
    knock_on: Floats  # [j, k] is the seconds added to section j by one added to section k


def pattern(everything: Entries, race: Entries) -> Pattern:
    """Each split is regressed on the earlier ones, among competitors of one standard on the day.

    Whoever has a good day is fast throughout. That is no result of a fast start, so it is taken out first.
    """
    sections, about = Sections.of(race), everything.about
    alike = about["length"] == race.about["length"].iloc[0]
    rows = np.flatnonzero(alike if alike.sum() >= _FEWEST_ROWS else np.ones(len(about), dtype=bool))[-_MOST_ROWS:]
    others = everything.take(rows)
    splits = sections.splits(others)
    whole = (splits > 0).all(axis=1)
    count, own = splits.shape[1], column_medians(sections.splits(race))
    usual = np.where(np.isnan(own), column_medians(splits), own)
    if whole.sum() < _FEWEST_ROWS:
        return Pattern(sections, np.nan_to_num(0.02 * usual, nan=1.0), np.eye(count))
    logs = np.log(splits[whole])
    apart = np.column_stack([column - field_mean(column, others.race[whole]) for column in logs.T])
    # A fall or a stoppage is no choice of pace.
    spread = 1.48 * np.median(np.abs(apart), axis=0) + 1e-6
    covariance = np.atleast_2d(np.cov(apart.clip(-4 * spread, 4 * spread).T))
    # A good day adds the same to every covariance. It cannot be more than leaves each section some variance.
    pairs = covariance[np.triu_indices(count, 1)]
    most = 0.9 / np.linalg.pinv(covariance).sum() if covariance.any() else 0
    covariance = covariance - np.clip(pairs.mean() if len(pairs) else 0, 0, most)
    # With few rows the links between sections are drawn towards none.
    covariance += np.diag(np.diag(covariance) * _FEWEST_ROWS / whole.sum() + 1e-12)
    factor = np.linalg.cholesky(covariance)
    knock_on, later = factor / np.diag(factor) * usual[:, None] / usual, np.tril(np.outer(usual, np.ones(count)), -1)
    # Whatever of a good day is left would turn a second saved into more than a second at the finish.
    bonus = np.maximum(knock_on.sum(axis=0) - 1, 0) / np.maximum(later.sum(axis=0), 1e-9)
    return Pattern(sections, spread * usual, knock_on - bonus * later)


def own_covariates(analysed: AnalysedRaces) -> dict[str, str]:
    """The columns of the user's table that the model reads, each with its stage."""
    columns, fit = analysed.entries.table.columns, analysed.fit
    stages = {START: fit.own} if isinstance(fit, WholeRaceModel) else fit.covariates
    read = {part: stage for stage, terms in stages.items() for term in terms for part in factors(term, columns)}
    return {column: read[column] for column in columns if column in read}


def levers(analysed: AnalysedRaces, curves: Curves, competitor: str, splits: Pattern | None) -> dict[str, Lever]:
    """By name, each with a range that the races give reason to believe."""
    entries, row, found = curves.entries, curves.index(competitor), {}
    if splits is not None:
        raced = splits.sections.splits(entries)[row]
        for section in np.flatnonzero(raced > 0).tolist():
            reach = min(max(2.5 * splits.usual_spread[section], 0.1), raced[section] / 4)
            decimals = max(-int(np.floor(np.log10(reach / 10))), 0)
            reach = round(float(reach), decimals)
            name = f"Seconds faster {splits.sections.route.stretch(section, section + 1)}"
            found[name] = Lever(0.0, least=-reach, most=reach, decimals=decimals, section=section)
    own = sorted(own_covariates(analysed).items(), key=lambda item: item[1] == START)
    for column, stage in own:
        values = numbers(analysed.entries.table, column)
        actual = numbers(entries.table, column)[row % len(entries.table)] if column in entries.table else np.nan
        least, most = float(np.nanmin(values, initial=actual)), float(np.nanmax(values, initial=actual))
        if np.isfinite(actual) and least < most:
            decimals = 0 if np.nanmax(values % 1) == 0 else max(-int(np.floor(np.log10((most - least) / 20))), 1)
            action = ": ".join(filter(None, sentences.owner(curves, row, action_of(column, entries.sheet))))
            label = f"{action} ({stage})"
            lever = Lever(float(actual), least=least, most=most, decimals=decimals, column=column)
            found[column if label in found else label] = lever
    return found


def first_lever(curves: Curves, competitor: str, offered: dict[str, Lever], splits: Pattern | None) -> str | None:
    """The one to show first: one that acts at the turning point."""
    point = (curves.turning_point(curves.index(competitor)) or (0, 0))[1]
    if splits is None:
        return next((name for name in offered if name.endswith(f"({curves.points[point]})")), None)
    section = np.searchsorted(splits.sections.covered, curves.covered[0, point] - 1e-9) - 1
    return next((name for name, lever in offered.items() if lever.section == section), None)


def with_splits_changed(race: Entries, row: int, sections: Sections, added: Floats) -> Entries:
    """With seconds `added` to each section of one competitor's race, spread evenly over its marks."""
    so_far = np.append(0, added.cumsum())
    times, about = race.times.copy(), race.about.copy()
    times[row] += np.interp(race.distances / about["length"].iloc[row], sections.covered, so_far)
    finish = about["finish"].to_numpy(copy=True)
    finish[row] += so_far[-1]
    place = about["place"].to_numpy(copy=True)
    if np.isfinite(finish[row] + place[row]):
        # The competitor passes those whose time they now beat, and is passed by those who now beat theirs.
        passed = (place < place[row]) & (finish > finish[row]) & (so_far[-1] < 0)
        passing = (place > place[row]) & (finish < finish[row]) & (so_far[-1] > 0)
        place += passed.astype(int) - passing.astype(int)
        place[row] += passing.sum() - passed.sum()
    about = about.assign(finish=finish, place=place, won=np.where(about["won"].notna(), place == 1, np.nan))
    return replace(race, times=times, about=about)


def _finding(analysed: AnalysedRaces, curves: Curves, row: int, changed: Curves, headline: str, detail: str) -> Finding:
    lines = {"As raced": curves.chance[row], "With the change": changed.chance[row]}
    title = one_race.chance_title(curves, row)
    figure = race_curve.overlay(one_race.course_of(curves), lines, "With the change", title, curves.milestones(row))
    return Finding(headline, figure, detail=detail, method=analysed.method_note)


def _chance_moved(curves: Curves, changed: Curves, row: int) -> str:
    """ "a 40% chance of winning at 1500 m, not 31%", at the last point where it differs; or nothing."""
    real, other = curves.chance[row, :-1], changed.chance[row, :-1]
    moved = np.flatnonzero(np.abs(other - real) > 1e-12)
    if not len(moved):
        return ""
    last, stake = int(moved[-1]), curves.stake.of(curves.competitors[row])
    against = "as in the race itself" if percent(other[last]) == percent(real[last]) else f"not {percent(real[last])}"
    return f"{a_chance(other[last])} of {stake} {curves.route.at(last)}, {against}"


def faster(
    analysed: AnalysedRaces, curves: Curves, competitor: str, splits: Pattern, section: int, seconds: float, fixed: bool
) -> Finding:
    """With `seconds` saved in one section. Unless the later splits are `fixed`, they move as they do in the data."""
    row, race, route = curves.index(competitor), curves.entries, splits.sections.route
    added = -seconds * (np.eye(len(splits.knock_on)) if fixed else splits.knock_on)[:, section]
    changed = analysed.trace(with_splits_changed(race, row, splits.sections, added), curves.stake)
    if not seconds:
        return _finding(analysed, curves, row, changed, f"As raced, {sentences.headline(curves, row)}", detail=_UNMOVED)
    change = (
        f"{sentences.gap_text(seconds)} {'faster' if seconds > 0 else 'slower'} {route.stretch(section, section + 1)}"
    )
    net = f"{sentences.gap_text(added.sum())} {'sooner' if added.sum() < 0 else 'later'}"
    real, other, chance = curves.who.iloc[row], changed.who.iloc[row], _chance_moved(curves, changed, row)
    if np.isnan(other["finish"]):
        headline = f"With a split {change}, {competitor} could expect to finish {net}"
    else:
        headline = f"With a split {change}, {competitor} would have finished {net}, in {clock(other['finish'])}"
        if np.isfinite(other["place"]):
            now, was = (ordinal(int(own["place"]), in_words=True) for own in (other, real))
            headline += f": still {now}" if now == was else f": {now}, not {was}"

    later, detail = added[section + 1 :].sum(), []
    if section < len(added) - 1 and fixed:
        detail.append("The later splits are kept as raced, so the time comes free.")
    elif section < len(added) - 1 and not added[section + 1 :].any():
        detail.append("Too few races are known to say what it would cost later, so the later splits are kept.")
    elif section < len(added) - 1 and abs(later) < 0.005:
        detail.append("In these races, the changes in later splits that go with it cancel out by the finish.")
    elif section < len(added) - 1:
        detail.append(
            f"Among competitors of one standard on the day, that goes with the rest of the race being "
            f"{sentences.gap_text(later)} {'slower' if later > 0 else 'faster'}."
        )
    if chance:
        detail.append(f"It gives {chance}.")
    raced = splits.sections.splits(race)[row]
    table = pd.DataFrame({"Stretch": route.labels, "As raced": raced, "With the change": raced + added}).dropna()
    table["Seconds"] = added[table.index].round(2) + 0.0
    table[["As raced", "With the change"]] = table[["As raced", "With the change"]].map(clock)
    said = phrases.sentences(*detail, "Rivals race as they did.", _NOT_PROOF)
    return replace(_finding(analysed, curves, row, changed, headline, said), table=table.reset_index(drop=True))


def otherwise(
    analysed: AnalysedRaces, curves: Curves, competitor: str, name: str, lever: Lever, value: float
) -> Finding:
    """With another value in one of the user's own columns, and the result unknown."""
    row, race, column = curves.index(competitor), curves.entries, str(lever.column)
    own = np.arange(len(race.table)) == row % len(race.table)
    table = race.table.assign(**{column: np.where(own, value, numbers(race.table, column))})
    changed = analysed.trace(replace(race, table=table, about=race.about.assign(won=np.nan)), curves.stake)
    chance = _chance_moved(curves, changed, row)
    if not chance:
        return _finding(analysed, curves, row, changed, f"As raced, {sentences.headline(curves, row)}", detail=_UNMOVED)
    headline = f"With “{name}” at {value:.{lever.decimals}f}, {competitor} would have had {chance}"
    return _finding(analysed, curves, row, changed, headline, detail=f"Everything else stays as it was. {_NOT_PROOF}")
