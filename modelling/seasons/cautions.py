"""What the analyst should know before reading a chart, found without being asked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.labels import natural_key
from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.specification import Specification
from modelling.seasons import typical
from modelling.seasons.choices import with_fixed_level
from modelling.seasons.words import PERCENTAGES, level_words, row_noun, words
from modelling.wording.figures import figure_text
from modelling.wording.phrases import counted, listed, opening, plural

FEWEST_UNITS = 4
_JUMP = 0.9  # in standard deviations within a season


@dataclass(frozen=True)
class Caution:
    text: str
    grave: bool = False  # whether it changes what the charts mean
    cure: str = ""
    cured: Specification | None = None


def cautions(fit: MultilevelFit) -> list[Caution]:
    found = [Caution(text, grave=True) for text in (*fit.faults, *jumps(fit))] + list(map(Caution, left_out(fit)))
    for level in fit.design.levels:
        if level.grouping.units < FEWEST_UNITS:
            name, count = level_words(level.group), {2: "Two", 3: "Three"}[level.grouping.units]
            text = f"{count} {plural(name)} cannot support a {name} variance."
            found.append(Caution(text, False, f"Make {name} a fixed effect", with_fixed_level(fit.model, level.group)))
    return found


def left_out(fit: MultilevelFit) -> list[str]:
    """A sentence on the rows that lack a value, naming any season that is lost whole."""
    design, table = fit.design, fit.design.table
    lost = len(table) - fit.n_obs
    if not lost:
        return []
    gaps = pd.Series({column: design.source.missing(column).sum() for column in fit.model.columns})
    causes = [f"{words(str(column))} ({count:,})" for column, count in gaps[gaps > 0].nlargest(3).items()]
    text = f"{counted(lost, row_noun(table))} {'was' if lost == 1 else 'were'} left out for want of {listed(causes)}"
    series, time = typical.timeline(fit) or (None, "")
    if keys := [column for column in (series, time) if column]:
        kept = pd.Series(design.used, index=table.index).groupby([table[key] for key in keys], observed=True).any()
        whole = [" ".join(map(str, np.atleast_1d(unit))) for unit in kept.index[~kept]]
        text += f", among them all of {listed(whole, 3)}" if whole else ""
    return [text + "."]


def jumps(fit: MultilevelFit) -> list[str]:
    """A sentence for each predictor whose mean leaps between one season and the next."""
    line, columns = typical.timeline(fit), typical.numeric_predictors(fit)
    if line is None or not columns:
        return []
    series, time = line
    keys = typical.labelled(fit, [column for column in line if column])
    values = pd.DataFrame({column: fit.design.source.numbers(column) for column in columns})
    grouped = values.groupby([keys[series] if series else np.full(len(keys), ""), keys[time]])
    order = sorted(grouped.size().index, key=lambda unit: (unit[0], natural_key(unit[1])))
    means, variances, sizes = (grouped.agg(how).loc[order] for how in ("mean", "var", "count"))
    before, earlier_variances, earlier_sizes = (part.groupby(level=0).shift() for part in (means, variances, sizes))
    steps = (means - before).abs() / ((variances + earlier_variances) / 2) ** 0.5
    needed = (5 * (1 / sizes + 1 / earlier_sizes) ** 0.5).clip(lower=_JUMP)
    sentences = []
    for column in columns:
        leaps = steps[column].where(steps[column].between(needed[column], np.inf, "neither")).to_numpy()
        if np.isnan(leaps).all():
            continue
        at = int(np.nanargmax(leaps))
        when = sorted({order[i - 1][1] for i in np.flatnonzero(~np.isnan(leaps))}, key=natural_key)
        ends = [means[column].iloc[i] for i in (at - 1, at)]
        start, end = (f"{mean:.0%}" if column in PERCENTAGES else figure_text(mean) for mean in ends)
        where = f" in {order[at][0]}" * bool(order[at][0]) + f" after {order[at - 1][1]}" * (len(when) > 1)
        sentences.append(
            f"{opening(words(column))} jumps after {listed(when, 5)}, {'most of all ' * (len(when) > 1)}"
            f"from {start} to {end}{where}. Check whether it was counted differently."
        )
    return sentences
