"""Filters and added columns, chosen from a fixed list and never written as code."""

from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.labels import label_text, labels_of
from modelling.tables.preparation import AddedColumn, Filter
from modelling.tables.receipt import Log
from modelling.wording.phrases import counted, listed, quoted


class Operation(NamedTuple):
    words: str
    name: str  # proposed for the new column
    apply: Callable[[Any, Any], Any]


OPERATIONS = {
    "sum": Operation("plus", "{left}_plus_{right}", np.add),
    "difference": Operation("minus", "{left}_minus_{right}", np.subtract),
    "product": Operation("times", "{left}_times_{right}", np.multiply),
    "ratio": Operation("divided by", "{left}_per_{right}", np.divide),
    "greater": Operation("is more than", "{left}_over_{right}", np.greater),
    "less": Operation("is less than", "{left}_under_{right}", np.less),
    "equal": Operation("equals", "{left}_is_{right}", np.equal),
    "log": Operation("as a natural log", "log_{left}", lambda left, _: np.log(left)),
}


def new_column(operation: str, left: str, right: str | float | None, name: str = "") -> AddedColumn:
    """An added column, under a name made from its parts unless one is given."""
    proposed = OPERATIONS[operation].name.format(left=left, right=label_text(right))
    return AddedColumn(" ".join(name.split()) or proposed, operation, left, None if operation == "log" else right)


def with_column(table: pd.DataFrame, added: AddedColumn, log: Log) -> pd.DataFrame:
    """The table and the new column, which is missing wherever a part is missing or there is no answer."""
    if added.name in table.columns:
        raise InputError(f"There is already a column called '{added.name}'. Give the new one another name.")
    if added.operation not in OPERATIONS:
        raise InputError(f"'{added.operation}' is not a way to add a column. Choose from {quoted(OPERATIONS, 8)}.")
    if added.right is None and added.operation != "log":
        raise InputError(f"'{added.name}' needs a second column or a number. Choose one.")
    left = _numbers(table, added.left, added.name)
    right = _numbers(table, added.right, added.name) if isinstance(added.right, str) else added.right or 0.0
    with np.errstate(all="ignore"):
        values = OPERATIONS[added.operation].apply(left, right).astype(float)
    known = ~np.isnan(left) & ~np.isnan(right)
    if undefined := int((known & ~np.isfinite(values)).sum()):
        cause = "zero or less has no log" if added.operation == "log" else "nothing can be divided by zero"
        log.warnings.append(f"'{added.name}' is missing in {counted(undefined, 'row')}, because {cause}.")
    column = pd.Series(np.where(known & np.isfinite(values), values, np.nan), index=table.index, name=added.name)
    return pd.concat([table, column], axis=1)


def _numbers(table: pd.DataFrame, column: str, purpose: str) -> np.ndarray:
    require_columns(table, [column])
    if table[column].dtype.kind not in "if":
        raise InputError(f"'{purpose}' needs numbers in '{column}'. Change that column's type, or remove '{purpose}'.")
    return table[column].to_numpy(float)


def range_filter(column: str, low: float | date | None, high: float | date | None, exclude: bool = False) -> Filter:
    start, end = (bound.isoformat() if isinstance(bound, date) else bound for bound in (low, high))
    return Filter(column, (), start, end, exclude)


def filtered(table: pd.DataFrame, rule: Filter, log: Log) -> pd.DataFrame:
    """The rows that the filter keeps. A missing value is never among the rows that a filter picks."""
    require_columns(table, [rule.column])
    column = table[rule.column]
    picked = labels_of(column).isin(rule.labels) if rule.labels else _within(column, rule)
    keep = picked != rule.exclude
    if not keep.any():
        raise InputError(f"No row is left after '{describe(rule)}'. Widen that filter, or remove another.")
    log.left_out[f"by the filter on '{rule.column}'"] += int((~keep).sum())
    return table[keep].reset_index(drop=True)


def _within(column: pd.Series, rule: Filter) -> pd.Series:
    dated = column.dtype.kind == "M"
    bounds = [bound for bound in (rule.low, rule.high) if bound is not None]
    if not bounds:
        raise InputError(f"The filter on '{rule.column}' has no labels and no range. Choose some.")
    if column.dtype.kind == "O" or any(isinstance(bound, str) != dated for bound in bounds):
        raise InputError(f"The filter '{describe(rule)}' does not suit that column's type. Remove the filter first.")
    try:
        low, high = (pd.Timestamp(bound) if dated and bound else bound for bound in (rule.low, rule.high))
    except ValueError as error:
        raise InputError(f"The filter on '{rule.column}' needs dates such as 2024-01-31.") from error
    values = column.dt.normalize() if dated else column
    return values.between(values.min() if low is None else low, values.max() if high is None else high)


def describe(edit: Filter | AddedColumn) -> str:
    """An edit in words."""
    if isinstance(edit, AddedColumn):
        right = "" if edit.right is None else label_text(edit.right)
        return f"{edit.name} = {edit.left} {OPERATIONS[edit.operation].words} {right}".strip()
    ends = [f"{word} {label_text(end)}" for word, end in (("from", edit.low), ("up to", edit.high)) if end is not None]
    return f"{'Leave out' if edit.exclude else 'Keep'} {edit.column} {listed(edit.labels) or ' '.join(ends)}"
