"""The squad: the age curve, who is best now, who is rising and falling, and a panel each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.athletes.careers import COVERAGE, Careers
from modelling.athletes.drawing import careers_of, time_axis
from modelling.athletes.sentences import cut_off_caution, method_note, range_text
from modelling.charts import athlete_lines, theme
from modelling.charts.athlete_lines import Band
from modelling.charts.axes import measure_axis
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.multilevel.unit_ranks import central_ranks, drawn_apart, ranks_in
from modelling.wording import claims
from modelling.wording.figures import percent
from modelling.wording.phrases import counted, listed, opening, ordinal, sentences

_PANELS = 8
_SHOWN = 15
_FEW_ATHLETES = 60
_AGES = 61
_DRAWS = 1_000
_ENDS = [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2]
_PEAKS_LOOKED_AT = 3  # a smooth curve has about this many places where chance could put its best point


@dataclass(frozen=True)
class AgeCurve:
    table: pd.DataFrame  # by age: expected, lower, upper
    peak: tuple[float, float, float]  # the best age, and the ends of its range
    turns: bool  # whether the best age lies within those that were seen
    rise: claims.Claim  # from the youngest to the peak
    fall: claims.Claim  # from the peak to the oldest


def age_curve_of(careers: Careers, athlete: str) -> AgeCurve:
    """For a typical athlete in this one's event, at the latest time."""
    if careers.age is None:
        raise InputError("An age curve needs an age or a date of birth. Choose that column on the Data page.")
    fit, levels = careers.fit, careers.shared_levels
    youngest, oldest = np.quantile(fit.numbers(careers.age), [0.005, 0.995])
    ages = np.linspace(youngest, oldest, _AGES)
    rows = careers.rows_at([athlete] * _AGES, np.full(_AGES, careers.latest["moment"].max()))
    rows[careers.age] = ages
    table = fit.predict(rows, levels=levels, coverage=COVERAGE).set_axis(pd.Index(ages, name="age"))
    best = int(np.argmax(careers.better * table["expected"]))
    peaks = ages[np.argmax(careers.better * fit.draws(rows, _DRAWS, levels=[]), axis=1)]
    early, late = np.quantile(peaks, _ENDS)
    turns = bool(np.mean((ages[0] < peaks) & (peaks < ages[-1])) >= 0.9)
    p = fit.contrast(rows.iloc[[0, -1]], rows.iloc[[best]], levels=[])["p"].to_numpy()
    gains = table["expected"].iloc[best] - table["expected"].iloc[[0, -1]].to_numpy()
    rise, fall = claims.claims_from(gains * [1, -1], p, among=_PEAKS_LOOKED_AT)
    peak = ages[best], min(early, ages[best]), max(late, ages[best])
    return AgeCurve(table=table, peak=peak, turns=turns, rise=rise, fall=fall)


def age_curve(careers: Careers, athlete: str) -> Finding:
    curve, measure = age_curve_of(careers, athlete), careers.measure
    (best, early, late), ages = curve.peak, curve.table.index.to_numpy()
    peaked = curve.turns and (curve.rise.clear or curve.fall.clear)
    before = f"{measure.change(curve.rise.estimate)} at {best:.0f} than at {ages[0]:.0f}"
    after = f"{measure.change(curve.fall.estimate)} at {ages[-1]:.0f} than at {best:.0f}"
    if peaked:
        headline = f"Athletes here are at their best at about {best:.0f}"
        if measure.lower_is_better is None:
            headline = f"{opening(measure.name)} peaks at about {best:.0f}"
        detail = (
            f"The peak probably lies between {early:.1f} and {late:.1f}. A typical athlete is {before}, and {after}."
        )
    elif curve.rise.clear:
        headline, detail = f"A typical athlete is {before}", f"The peak could come at any age from {early:.0f} on."
    elif curve.fall.clear:
        headline, detail = f"A typical athlete is {after}", f"The peak could be at any age up to {late:.0f}."
    else:
        headline, detail = "These results show no clear effect of age", ""
    centre, lower, upper = curve.table.to_numpy().T
    band = Band(x=ages, centre=centre, lower=lower, upper=upper)
    return Finding(
        headline=headline,
        figure=athlete_lines.age_curve(band, measure, peak=curve.peak if peaked else None),
        detail=sentences(detail, cut_off_caution(careers)),
        method=method_note(careers),
        claim=curve.rise if curve.rise.clear else curve.fall,
    )


def standings_of(careers: Careers, athlete: str) -> pd.DataFrame:
    """This athlete's current peers at the latest time, the best first: level, rank and recent change."""
    names = careers.peers(athlete)
    rows = _rows_now(careers, names)
    table = careers.fit.predict(rows, levels=careers.own_levels, coverage=COVERAGE).set_axis(names)
    ranks = ranks_in(careers.better * _drawn_levels(careers, rows))
    table["rank"] = (-careers.better * table["expected"]).rank(method="first").astype(int)
    highest, lowest = central_ranks(ranks, COVERAGE)
    table["rank_lower"], table["rank_upper"] = np.minimum(highest, table["rank"]), np.maximum(lowest, table["rank"])
    table["chance_best"] = (ranks == 1).mean(axis=1)
    return table.sort_values("rank").rename_axis("athlete")


def _rows_now(careers: Careers, names: list[str]) -> pd.DataFrame:
    return careers.rows_at(names, np.full(len(names), careers.latest["moment"].max()))


def _drawn_levels(careers: Careers, rows: pd.DataFrame) -> np.ndarray:
    """(draw, athlete), to rank them by. Among many, what they share is well known, so each is drawn alone."""
    if len(rows) <= _FEW_ATHLETES:
        return careers.fit.draws(rows, _DRAWS, levels=careers.own_levels)
    centre = np.asarray(careers.fit.centre(rows, levels=careers.own_levels))
    doubt = careers.fit.effects_in(rows, levels=careers.personal_levels)["se"].to_numpy()
    return drawn_apart(centre, doubt, _DRAWS)


def changes_of(careers: Careers, athlete: str) -> pd.DataFrame:
    """The change of each current peer whose record is long enough, up to their last result; the best first."""
    firsts = careers.results.groupby("athlete")["moment"].min()
    lasts = careers.latest.loc[careers.peers(athlete), "moment"]
    lasts = lasts[firsts[lasts.index] <= lasts - careers.time.step]
    if lasts.empty:
        raise InputError(f"Nobody has results {careers.time.step_text} apart yet. Add earlier results to see trends.")
    table = careers.change(list(lasts.index), lasts.to_numpy())
    return table.sort_values("change", ascending=careers.better < 0).rename_axis("athlete")


def best_now(careers: Careers, athlete: str) -> Finding:
    table, measure = standings_of(careers, athlete), careers.measure
    shown = table[(table["rank"] <= _SHOWN) | (table.index == athlete)]
    leader, word = table.iloc[0], "highest" if measure.lower_is_better is None else "best"
    # The leader is clear only if they are first in nineteen draws of twenty, which allows for being the largest.
    claim = claims.Claim(estimate=1.0, p=1 - leader["chance_best"])
    if claim.clear:
        headline = f"{table.index[0]} has the {word} level now, at {measure.amount(leader['expected'])}"
    else:
        likeliest, chance = table["chance_best"].idxmax(), percent(table["chance_best"].max())
        headline = f"{likeliest} is the likeliest to have the {word} level now, at {chance}"
    own = ""
    if athlete in table.index:
        place = table.loc[[athlete]].iloc[0]
        own = f"{athlete} is {ordinal(int(place['rank']))} of {len(table):,}{_rank_doubt(place)}."
    hovers = np.array(
        [f"{measure.figure(row['expected'])} ({range_text(measure, row)})" for _, row in shown.iterrows()]
    )
    centre, lower, upper = shown[["expected", "lower", "upper"]].to_numpy().T
    figure = athlete_lines.ranked_ranges(
        names=[
            f"{name} ({row.rank_lower}–{row.rank_upper})"
            for name, row in zip(shown.index, shown.itertuples(), strict=True)
        ],
        values=Band(x=hovers, centre=centre, lower=lower, upper=upper),
        shades=[theme.VERMILION if name == athlete else theme.BLUE for name in shown.index],
        x_axis=measure_axis(measure, [lower, upper]),
        zero=False,
    )
    when = careers.time.at(careers.latest["moment"].max())
    detail = f"Levels {when}, among those with a recent result. Brackets give the ranks that each could well hold."
    return Finding(headline, figure=figure, detail=sentences(own, detail), method=method_note(careers), claim=claim)


def movers(careers: Careers, athlete: str) -> Finding:
    table, measure = changes_of(careers, athlete), careers.measure
    found = claims.claims_from(table["change"], table["p"])
    signs = pd.Series([claim.sign for claim in found], index=table.index)
    up, down = ("rising", "falling") if measure.lower_is_better is None else ("improving", "declining")
    parts = []
    # The table runs from the best change to the worst, and each list starts with its largest.
    for sign, word, ordered in ((careers.better, up, signs), (-careers.better, down, signs.iloc[::-1])):
        names = list(ordered.index[ordered == sign])
        if names:
            parts.append(f"{listed(names, 3)} {'is' if len(names) == 1 else 'are'} {word}")
    headline = "; ".join(parts) or f"Nobody is clearly {up} or {down}"

    half = _SHOWN // 2
    ends = np.minimum(np.arange(len(table)), np.arange(len(table))[::-1]) < half
    shown = table[ends | (table.index == athlete) | ((signs != 0) & (signs.abs().sum() <= _SHOWN))]
    centre, lower, upper = shown[["change", "lower", "upper"]].to_numpy().T
    shades = {careers.better: theme.GREEN, -careers.better: theme.VERMILION, 0: theme.GREY}
    figure = athlete_lines.ranked_ranges(
        names=list(shown.index),
        values=Band(x=np.array([measure.change(value) for value in centre]), centre=centre, lower=lower, upper=upper),
        shades=[shades[sign] for sign in signs[shown.index]],
        x_axis=measure_axis(measure, [lower, upper], title=_change_title(careers)),
        zero=True,
    )
    detail = (
        f"The largest changes in level among {counted(len(table), 'athlete')}. "
        "Grey ones are no more than luck would give among so many."
    )
    strongest = claims.strongest_from(table["change"], table["p"])
    detail = sentences(_squad_change(careers, athlete), detail)
    return Finding(headline, figure=figure, detail=detail, method=method_note(careers), claim=strongest)


def _squad_change(careers: Careers, athlete: str) -> str:
    """A squad can improve together over the whole record while nobody's latest change is clear."""
    if careers.age or len(careers.athletes) < 3:
        return ""
    first, last = careers.results["moment"].iloc[[0, -1]]
    before, now = (careers.rows_at([athlete], [moment]) for moment in (first, last))
    p = careers.fit.contrast(now, before, levels=careers.shared_levels)["p"]
    start, end = careers.level(athlete, [first, last], typical=True)["expected"]
    (claim,) = claims.claims_from([end - start], p, among=2)
    if not claim.clear:
        return ""
    return f"The squad's typical level is {careers.measure.change(claim.estimate)} than {careers.time.at(first)}."


def panel_pages(careers: Careers, athlete: str) -> dict[str, list[str]]:
    """The athlete's current peers, a screenful at a time, in the order of their levels now."""
    peers = careers.peers(athlete)
    levels = np.asarray(careers.fit.centre(_rows_now(careers, peers), levels=careers.own_levels))
    names = [peers[place] for place in np.argsort(-careers.better * levels, kind="stable")]
    pages = {start: names[start : start + _PANELS] for start in range(0, len(names), _PANELS)}
    return {f"{ordinal(start + 1)} to {ordinal(start + len(page))}": page for start, page in pages.items()}


def page_holding(pages: dict[str, list[str]], athlete: str) -> str | None:
    return next((title for title, names in pages.items() if athlete in names), None)


def panels(careers: Careers, athletes: list[str]) -> Finding:
    lines = careers_of(careers, athletes)
    upwards = ", better upwards" if careers.measure.lower_is_better is not None else ""
    return Finding(
        headline=f"Results and level for {counted(len(lines), 'athlete')}",
        figure=athlete_lines.panels(lines, careers.measure, time_axis(careers, lines, most_ticks=3)),
        detail=f"{careers.measure.title}{upwards}. Every panel has the same scales.",
        method=method_note(careers),
    )


def _rank_doubt(place: pd.Series) -> str:
    if place["rank_lower"] == place["rank_upper"]:
        return ""
    return f", and could well be from {ordinal(int(place['rank_lower']))} to {ordinal(int(place['rank_upper']))}"


def _change_title(careers: Careers) -> str:
    in_seconds = ", in seconds" if careers.measure.unit == "time" else ""
    return f"Change in {careers.measure.name} over {careers.time.step_text}{in_seconds}"
