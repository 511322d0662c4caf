"""What the analyst should know before reading a chart, found without being asked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.labels import in_order, joined, labels_of, natural_key
from modelling.multilevel.specification import Specification
from modelling.roles.meaning import Roles
from modelling.seasons.choices import with_fixed_level, without_column
from modelling.seasons.study import Study
from modelling.seasons.verdicts import Cure
from modelling.wording.phrases import counted, listed, opening, plural

_TOO_FEW = {2: "Two", 3: "Three"}
_JUMP = 0.9  # in standard deviations within a season
_FEWEST_ROWS = 20  # in each of two seasons, for a jump between them to be judged


@dataclass(frozen=True)
class Caution:
    text: str
    grave: bool = False  # whether it changes what the charts mean
    cure: Cure | None = None


def cautions(study: Study) -> list[Caution]:
    fit = study.fit
    found = [Caution(text, grave=True) for text in (*fit.faults, *jumps(study))]
    if fit.n_obs < len(fit.table):
        found.append(Caution(left_out(study)))
    for level in fit.levels:
        if count := _TOO_FEW.get(len(level.units)):
            name = study.level_words(level.group)
            cure = Cure(f"Make {name} a fixed effect", with_fixed_level(fit.model, level.group))
            found.append(Caution(f"{count} {plural(name)} are too few to tell how much they vary.", cure=cure))
    return found


def left_out(study: Study) -> str:
    """A sentence on the rows that were not used, naming any season that is lost whole."""
    fit, line = study.fit, study.timeline
    lost = len(fit.table) - fit.n_obs
    text = f"{counted(lost, study.roles.row_noun)} {'was' if lost == 1 else 'were'} left out"
    gaps = fit.table[list(fit.model.columns)].isna().sum()
    if gaps.any():
        cause = f"for want of {study.roles.name(str(gaps.idxmax()))}"
        text += f" {cause}" if gaps.max() == lost else f", {gaps.max():,} {cause}"
    if line and line.series != (study.roles.who,) and study.is_calendar(line.time):
        keys = [*line.series, line.time]
        every = joined(fit.table[keys].dropna().drop_duplicates().apply(labels_of))
        if whole := in_order(set(every) - set(study.labels(keys).unique())):
            text += f", among them all of {listed(whole, most=1)}"
    return f"{text}."


def jumps(study: Study) -> list[str]:
    """A sentence for each predictor whose mean leaps between one season and the next."""
    line = study.timeline
    columns = [column for column in study.axes if column != study.roles.age and not study.is_time(column)]
    if line is None or not columns or not study.is_calendar(line.time):
        return []
    values = pd.DataFrame({column: study.fit.numbers(column) for column in columns})
    grouped = values.groupby([study.labels(line.series), study.labels([line.time])])
    sizes = grouped.size()
    order = sorted(sizes.index[sizes >= _FEWEST_ROWS], key=lambda season: (season[0], natural_key(season[1])))
    if len(order) < 2:
        return []
    means, variances, counts = (grouped.agg(how).loc[order] for how in ("mean", "var", "count"))
    earlier_means, earlier_variances, earlier_counts = (
        part.groupby(level=0).shift() for part in (means, variances, counts)
    )
    # A leap is large beside the spread within the two seasons, and five standard errors beyond chance.
    steps = (means - earlier_means).abs() / ((variances + earlier_variances) / 2) ** 0.5
    needed = (5 * (1 / counts + 1 / earlier_counts) ** 0.5).clip(lower=_JUMP)
    leaps = steps.where((steps > needed) & np.isfinite(steps))
    return [_jump(study, column, means[column], leaps[column]) for column in columns if leaps[column].notna().any()]


def _jump(study: Study, column: str, means: pd.Series, leaps: pd.Series) -> str:
    """Both are indexed by series and season, and `leaps` is missing where a season follows smoothly."""
    measure, largest = study.roles.measure(column), int(leaps.argmax())
    series, season = means.index[largest - 1]
    size = f"from {measure.figure(means.iloc[largest - 1])} to {measure.figure(means.iloc[largest])}"
    if series:
        size += f" in {series}"
    if leaps.count() > 1:
        size += ", and not only there"
    verb = "jump" if measure.is_plural else "jumps"
    return opening(f"{measure.name} {verb} after {season}, {size}. Did the counting change?")


def way_out(table: pd.DataFrame, roles: Roles, model: Specification) -> Cure | None:
    """For a model that cannot be fitted: the same without the columns that are gone, empty or down to one value."""
    kept = {*model.response.columns, model.trials, model.failures}
    others = [column for column in model.columns if column not in kept]
    spent = [column for column in others if column not in table.columns or table[column].isna().all()]
    rows = table.dropna(subset=[column for column in model.columns if column in table.columns and column not in spent])
    offsets = {column for offset in model.offsets for column in offset.columns}
    spent += [column for column in others if column not in {*spent, *offsets} and rows[column].nunique() == 1]
    for column in spent:
        model = without_column(model, column)
    return Cure(f"Leave out {listed([roles.name(column) for column in spent])}", model) if spent else None
