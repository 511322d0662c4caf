"""Where each unit of a level stands among its peers, and how sure that is."""

import numpy as np
import pandas as pd

from modelling.charts import season_estimates as charts
from modelling.findings import Finding
from modelling.labels import joined
from modelling.seasons.study import Study
from modelling.wording.claims import LEVEL, Claim, allowing_for_all
from modelling.wording.phrases import counted, listed, ordinal, plural, sentences


def standings(study: Study, level_name: str) -> pd.DataFrame:
    """Each unit's difference from a typical one in a typical row, best first, or highest first if neither is better.

    `raw` is that difference with no pull towards the rest, `average` is the plain figure, and `p` allows for the
    number of units.
    """
    fit, level = study.fit, study.fit.level(level_name)
    effects = fit.unit_effects(
        level.name, at={column: study.typical[column] for column in study.axes}, among_peers=True
    )
    base = fit.centre(pd.DataFrame([study.typical], index=[0]), levels=[])
    table = pd.DataFrame(index=pd.Index(joined(fit.unit_rows(level.name)[list(level.group)]), name=level.name))
    for name, part in (("change", "estimate"), ("lower", "lower"), ("upper", "upper")):
        table[name] = fit.expected(base + effects[part].to_numpy()) - fit.expected(base)

    by_unit = study.observed.groupby(fit.units_of_rows(level.name))
    totals = by_unit.sum().set_axis(table.index)
    table["raw"] = table["change"] + (totals["y"] - totals["fitted"]) / totals["size"]
    table["average"] = totals["y"] / totals["size"]
    table["rows"] = by_unit.size().to_numpy()
    table["p"] = allowing_for_all(effects["p"])
    table["clear"] = table["p"] < LEVEL

    ranks = effects[["rank", "rank_lower", "rank_upper"]].to_numpy(dtype=int)
    if study.response.measure.lower_is_better:
        ranks = len(table) + 1 - ranks[:, [0, 2, 1]]
    table[["rank", "rank from", "rank to"]] = ranks
    return table.sort_values("rank", kind="stable")


def ranking(study: Study, level_name: str, most_drawn: int = 30) -> Finding:
    table, group, response = standings(study, level_name), study.fit.level(level_name).group, study.response
    noun, leader = study.level_words(group), _leader(study, table)
    unit = table.iloc[leader]
    name = study.unit_name(group, str(table.index[leader]), opens=True)
    claim = Claim(estimate=unit["change"], p=unit["p"], index=leader)

    peer = f"a typical {noun}"
    if parents := study.fit.ancestors(level_name):
        peer = f"is typical of the same {study.level_words(study.fit.level(parents[0]).group)}"
    headline = f"No {noun} stands clearly apart from the rest in {response.the}"
    if claim.clear:
        in_what = "" if response.is_counted else f" in {response.the}"
        gap = response.measure.change(unit["change"])
        if response.is_counted and response.per:
            gap += f" {response.per}"
        headline = f"{name} stands out{in_what}: {gap} than {peer}"
        if study.predictors:
            headline += f", allowing for {_allowed_for(study)}"
    notes = [
        f"{name} is {ordinal(unit['rank'])} of {len(table):,}{_doubt(unit)}.",
        f"The raw figure is {response.brief(unit['average'])}, from {counted(unit['rows'], study.roles.row_noun)}.",
    ]
    if claim.clear:
        notes.append(f"Of the {len(table):,} {plural(noun)}, {table['clear'].sum():,} can be told from a typical one.")
    allowing = f", allowing for {_allowed_for(study)}" if study.predictors else ""
    notes.append(
        f"Dots are the model's view{allowing}, with 95% intervals and the places that each could hold. "
        "Rings are the same with no pull towards the rest."
    )
    if len(table) > most_drawn:
        ends = np.r_[: most_drawn // 2, len(table) - most_drawn // 2 : len(table)]
        table = table.iloc[np.union1d(ends, [leader])]
        notes.append(f"The chart shows the first and last {most_drawn // 2}.")
    labels = [f"{label} ({_places(row)})" for label, row in table.iterrows()]
    chart = charts.differences(table.assign(label=labels), response.measure, f"Difference in {response.full_name}")
    return Finding(headline, figure=chart, detail=sentences(*notes), method=study.method, claim=claim)


def _allowed_for(study: Study) -> str:
    if len(study.predictors) > 2:
        return "the predictors"
    return listed([study.roles.name(column) for column in study.predictors])


def _leader(study: Study, table: pd.DataFrame) -> int:
    """The place of the unit to name: the best that is clearly good, or else the clear one that is furthest out."""
    clear, change = table["clear"].to_numpy(), table["change"].to_numpy()
    for place in np.flatnonzero(clear):
        if study.response.measure.is_better(change[place]):
            return int(place)
    return int(np.where(clear, np.abs(change), 0).argmax())


def _places(unit: pd.Series) -> str:
    if unit["rank from"] == unit["rank to"]:
        return ordinal(unit["rank"])
    return f"{ordinal(unit['rank from'])} to {ordinal(unit['rank to'])}"


def _doubt(unit: pd.Series) -> str:
    if unit["rank from"] == unit["rank to"]:
        return ", with little doubt"
    return f", but could be anywhere from {_places(unit)}"
