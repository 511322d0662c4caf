"""The rows that a choice describes, split into its groups."""

from dataclasses import dataclass, replace

import numpy as np

from modelling.errors import InputError, require_columns
from modelling.explore.averages import FOLDS, Folds, Rows
from modelling.explore.choice import MOST_GROUPS, Choice
from modelling.explore.columns import Columns
from modelling.labels import in_order
from modelling.numerics import Floats, Ints, Mask
from modelling.wording.measures import Measure
from modelling.wording.phrases import counted, listed, plural, quoted, rate_name, sentences

_USUAL_GROUPS = 5
_PLENTY = 30  # rows


@dataclass(frozen=True, eq=False)
class Selection:
    columns: Columns
    choice: Choice
    measure: Measure  # of what is averaged
    rows: Rows  # all the groups' together
    groups: dict[str, Rows]  # one, called "", where there are no groups
    left_out: str  # a sentence, or nothing

    def count(self, rows: int) -> str:
        return counted(rows, self.columns.roles.row_noun)

    @property
    def among(self) -> str:
        """What a highest or lowest is of, where not every group is drawn."""
        by = self.choice.by
        if by is None or not 1 < len(self.groups) < len(self.columns.labels(by).names):
            return ""
        return f", of the {counted(len(self.groups), self.columns.measure(by).name)} shown"

    def phrase(self, group: str) -> str:
        return "" if self.choice.by is None else self.columns.phrase(self.choice.by, group)

    @property
    def method(self) -> str:
        text = f"Averages of {self.count(len(self.rows))}, with no model."
        shared = _units(self.columns, self.choice)
        if not shared:
            return f"{text} Ranges are 95% and take the rows to be independent."
        units = listed([self.columns.measure(column).name for column in shared])
        return f"{text} Ranges are 95% and allow for rows with the same {units}."


def select(columns: Columns, choice: Choice) -> Selection:
    """Raises `InputError` if the choice leaves no row."""
    named = [column for column in (choice.show, choice.against, choice.by, choice.per) if column is not None]
    require_columns(columns.table, named)
    if empty := [column for column in named if column not in columns.kinds]:
        raise InputError(f"There is nothing in {quoted(empty)}. Choose another column.")
    measure, amount, weight = shown_values(columns, choice)
    x = _positions(columns, choice.against)
    known = np.isfinite(amount) & (weight > 0) & np.isfinite(x)
    folds = (_row_folds(len(x)), *(_unit_folds(columns, column) for column in _units(columns, choice)))
    every = Rows(amount=amount, weight=weight, x=x, folds=folds)

    notes = []
    if blank := int((~known).sum()):
        reason = "a blank" if choice.per is None else f"a blank or no {columns.measure(choice.per).name}"
        notes.append(f"Left out: {counted(blank, columns.roles.row_noun)} with {reason}.")
    if choice.by is None:
        kept = every.where(known)
        groups = {"": kept}
    else:
        names = group_names(columns, choice.by, choice.groups)
        codes = columns.labels(choice.by).among(names).codes
        kept = every.where(known & (codes >= 0))
        groups = {name: every.where(known & (codes == place)) for place, name in enumerate(names)}
        if len(names) < (labels := len(columns.labels(choice.by).names)):
            notes.append(f"{len(names)} of {counted(labels, columns.measure(choice.by).name)} shown.")
    if not len(kept):
        raise InputError(f"No row has a value for each of {quoted(named)}. Choose other columns.")
    groups = {name: rows for name, rows in groups.items() if len(rows)}
    return Selection(columns, choice, measure, rows=kept, groups=groups, left_out=sentences(*notes))


def group_names(columns: Columns, by: str, wanted: tuple[str, ...] = ()) -> list[str]:
    """The groups that are asked for, or all of a few, or else those with the most rows."""
    commonest = columns.labels(by).commonest
    known = set(commonest)
    if chosen := [name for name in wanted if name in known]:
        return chosen[:MOST_GROUPS]
    return in_order(commonest if len(commonest) <= MOST_GROUPS else commonest[:_USUAL_GROUPS])


def shown_label(columns: Columns, choice: Choice) -> str:
    """The label whose share is shown: the one asked for, or the later of two (True, yes, won), or the commonest."""
    labels = columns.labels(choice.show)
    if choice.label is not None and choice.label in labels.names:
        return choice.label
    return labels.names[1] if len(labels.names) == 2 else labels.commonest[0]


def shown_values(columns: Columns, choice: Choice) -> tuple[Measure, Floats, Floats]:
    """What is shown, with each row's amount of it and weight."""
    measure, kind, ones = columns.measure(choice.show), columns.kinds[choice.show], np.ones(len(columns.table))
    if kind == "date":
        raise InputError(f"Dates have no average. Show another column against '{choice.show}'.")
    if kind != "number":
        labels, label = columns.labels(choice.show), shown_label(columns, choice)
        is_it = np.where(labels.codes < 0, np.nan, labels.codes == labels.names.index(label))
        return Measure(name=f"share with {measure.name} {label}", unit="share"), is_it, ones

    amount = columns.numbers(choice.show)
    if choice.per is None:
        if columns.has_few_values(choice.show, most=2) and set(columns.labels(choice.show).names) == {"0", "1"}:
            measure = replace(measure, name=rate_name(measure.name, plural(columns.roles.row_noun)), unit="share")
        return measure, amount, ones
    if columns.kinds[choice.per] != "number":
        raise InputError(f"'{choice.per}' does not hold numbers, so nothing can be counted out of it. Choose another.")
    weight, out_of = columns.numbers(choice.per), columns.measure(choice.per).name
    if choice.per == columns.tries_of(choice.show) and not (amount > weight).any():
        name, unit = rate_name(measure.name, out_of), "share"
    else:
        name, unit = f"ratio of {measure.name} to {out_of}", "number"
    return Measure(name=name, unit=unit, lower_is_better=measure.lower_is_better), amount, weight


def _units(columns: Columns, choice: Choice) -> list[str]:
    """Seasons along the axis are what is described. Leaving one out would only measure how the curve extrapolates."""
    return [column for column in columns.units if column != choice.against or columns.kinds[column] != "season"]


def _positions(columns: Columns, column: str | None) -> Floats:
    if column is None:
        return np.zeros(len(columns.table))
    if columns.axis_kind(column) in ("number", "date"):
        return columns.numbers(column)
    codes = columns.labels(column).codes
    return np.where(codes < 0, np.nan, codes)


def _row_folds(rows: int) -> Folds:
    """Shuffled, so that no pattern in the rows' order lines up with the folds. A cycle of a prime length will do."""
    return np.resize(np.random.default_rng(0).permutation(min(rows, 10_007)) % FOLDS, rows).astype(np.int8)


def _unit_folds(columns: Columns, column: str) -> Folds:
    labels = columns.labels(column)
    return (np.arange(len(labels.names) + 1) % FOLDS).astype(np.int8)[labels.codes]


def enough(columns: Columns, choice: Choice, counts: Ints, weights: Floats) -> tuple[Mask, str]:
    """Which averages rest on enough for a headline to call them highest or lowest, and a sentence if some do not."""
    least = np.floor(min(np.median(weights) / 3, _PLENTY * weights.sum() / counts.sum()))
    kept = weights >= least
    if kept.all():
        return kept, ""
    noun = columns.roles.row_noun if choice.per is None else columns.measure(choice.per).name
    return kept, f"The headline passes over averages of fewer than {counted(int(least), noun)}."
