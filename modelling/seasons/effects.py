"""What goes with the response, how its variation is shared, and where each unit stands."""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelling.charts import season_estimates as charts
from modelling.findings import Finding
from modelling.labels import joined
from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.prediction import combination
from modelling.multilevel.variances import RESIDUAL
from modelling.numerics import Z95
from modelling.seasons import typical, words
from modelling.wording.phrases import opening, plural

_UNITS_SHOWN = 30


def contrasts(fit: MultilevelFit) -> pd.DataFrame:
    """For each predictor, the difference that one step makes from an otherwise typical row, with its sentence."""
    base = typical.typical_row(fit)
    pairs: list[tuple[str, str, object, object]] = []
    categories = typical.categories(fit)
    for column in dict.fromkeys(variable.column for variable in fit.model.fixed.variables):
        name = words.words(column)
        if column in categories:
            first, *others = categories[column]
            pairs += [(column, f"{name} {label}, against {first},", first, label) for label in others]
            continue
        values = pd.Series(fit.design.source.numbers(column))
        step, text = words.step_of(column, values)
        two_valued = values.isin([0, 1]).all()
        pairs.append((column, name, 0, 1) if two_valued else (column, text, values.mean(), values.mean() + step))
    rows = pd.DataFrame([base | {pair[0]: value} for pair in pairs for value in pair[2:]], columns=list(base))
    x = combination(fit.design, fit.estimate, rows, ()).x
    moved = x[:, 1::2] - x[:, ::2]
    effect, se = fit.estimate.beta @ moved, np.sqrt((fit.estimate.beta_covariance @ moved * moved).sum(0))
    # The interval has the width, in standard errors, of the predictor's own coefficient.
    terms = fit.coefficients
    widths = zip(fit.design.columns, (terms["upper"] - terms["estimate"]) / terms["se"], strict=True)
    reach = {column.term[0].column: width for column, width in widths if len(column.term) == 1}
    margin = se * [reach.get(pair[0], Z95) for pair in pairs]
    table = pd.DataFrame({"column": [pair[0] for pair in pairs], "step": [pair[1] for pair in pairs]})
    table["change"], table["lower"], table["upper"] = words.as_change(fit, effect + [[0], [-1], [1]] * margin)
    table["clear"] = np.abs(effect) > margin
    table["sentence"] = [
        opening(f"{step} goes with {words.change_words(fit, change)}")
        if clear
        else opening(f"{step} shows no clear link with {words.response_words(fit)}")
        for step, change, clear in zip(table["step"], table["change"], table["clear"], strict=True)
    ]
    return table[se > 0]


def effects(fit: MultilevelFit) -> Finding:
    """The forest plot."""
    table = contrasts(fit)
    if table.empty:
        return Finding("The model has no predictors", detail="Add some on the Levels page to see what goes with what.")
    table = table.loc[table["change"].abs().mul(table["clear"]).sort_values(ascending=False).index].head(_UNITS_SHOWN)
    labels = [opening(step.rstrip(",")) for step in table["step"]]
    chart = charts.intervals(labels, table, words.change_title(fit), percent=fit.model.family != "gaussian")
    detail = " ".join(f"{sentence}." for sentence in table["sentence"].iloc[1:8])
    alone = len(fit.model.predictors) == 1
    detail += " A link is not a cause." if alone else " Each holds the other predictors level, and none shows cause."
    detail += " Lines are 95% intervals."
    return Finding(table["sentence"].iloc[0], chart, detail=detail.strip(), method=words.method_note(fit))


def shares(fit: MultilevelFit, kind: str = "average") -> Finding:
    parts = fit.variance_shares(kind)
    rows = plural(words.row_noun(fit.design.table))
    names = {level.name: f"between {plural(words.level_words(level.group))}" for level in fit.design.levels}
    for level in fit.design.levels:
        for effect in level.effects:
            names[f"{level.name} {effect.name}"] = f"{names[level.name]}: {effect.name if effect.parts else 'level'}"
    parts = parts.rename(names | {RESIDUAL: f"between single {rows}"})
    fixed, both = fit.r_squared
    detail = (
        f"These are shares of what the predictors leave unexplained. The predictors account for {fixed:.0%} of all "
        f"the variation (marginal R²), and with the levels {both:.0%} (conditional R²)."
    )
    if kind == "paper":
        detail += " The paper's shares add slope variances as they stand, so they change with a predictor's units."
    headline = f"{parts.max():.0%} of the unexplained variation in {words.response_words(fit)} lies {parts.idxmax()}"
    return Finding(headline, charts.share_bars(parts.rename(opening)), detail=detail, method=words.method_note(fit))


def standings(fit: MultilevelFit, level_name: str) -> pd.DataFrame:
    """Each unit's difference from its peers in a typical row, best first: modelled, with an interval, and raw."""
    level = fit.level(level_name)
    units = typical.unit_rows(fit, level)
    sums = combination(fit.design, fit.estimate, typical.completed(fit, units), [level.name])
    sums = replace(sums, offset=0.0, x=0 * sums.x)
    effect = sums.mean(fit.estimate, fit.posterior)
    margin = Z95 * np.sqrt(sums.variance(fit.estimate, fit.posterior))
    totals = typical.observed(fit).groupby(level.grouping.codes).sum().loc[units.index]
    with np.errstate(divide="ignore", invalid="ignore"):
        seen, modelled = (fit.family.link((totals[part] / totals["trials"]).to_numpy()) for part in ("y", "fitted"))
        raw = np.where(np.isfinite(seen), effect + seen - modelled, np.nan)
    values = words.as_change(fit, np.array([effect, effect - margin, effect + margin, raw]))
    names = list(joined(units[list(level.group)]))
    table = pd.DataFrame(values.T, index=names, columns=["change", "lower", "upper", "raw"])
    return table.assign(clear=np.abs(effect) > margin).sort_values("change", ascending=False, kind="stable")


def ranking(fit: MultilevelFit, level_name: str) -> Finding:
    table, noun = standings(fit, level_name), words.level_words(fit.level(level_name).group)
    detail = (
        f"Dots are the model's view with 95% intervals; rings are the raw figures. The fewer rows a {noun} has, "
        f"the further it is pulled towards the rest. {table['clear'].sum():,} of {len(table):,} stand clearly apart."
    )
    headline = f"No {noun} stands clearly apart from the rest"
    if table["clear"].any():
        top = int(table["change"].abs().mul(table["clear"]).argmax())
        name = f"{opening(noun)} {table.index[top]}" if table.index[top].isdigit() else table.index[top]
        headline = f"{name} stands out most, with {words.change_words(fit, table['change'].iloc[top])}"
        headline += " after allowing for the predictors" * bool(fit.model.predictors)
    if len(table) > _UNITS_SHOWN:
        table = pd.concat([table.head(_UNITS_SHOWN // 2), table.tail(_UNITS_SHOWN // 2)])
        detail += f" The chart shows the highest and lowest {_UNITS_SHOWN // 2}."
    chart = charts.intervals(list(table.index), table, words.change_title(fit), fit.model.family != "gaussian")
    return Finding(headline, chart, detail=detail, method=words.method_note(fit))
