"""Forms for the steps that work on columns. Each gives its step, or None while a choice is still to be made."""

import streamlit as st

from modelling.tables.attrs import kind_of
from modelling.tables.distribution import label_choices
from modelling.tables.expressions.evaluation import FUNCTIONS
from modelling.tables.expressions.syntax import written
from modelling.tables.options import KINDS
from modelling.tables.steps import Age, Combine, Compute, KeepColumns, MergeLabels, Rename, Retype, Window
from modelling.tables.steps.windows import STATISTICS, WINDOWS
from pages.shared.widgets import plain
from pages.steps.step_form import Form, row

_SIGNS = {
    "+": "plus",
    "-": "minus",
    "*": "times",
    "/": "divided by",
    ">": "is more than",
    "<": "is less than",
    "=": "equals",
}
_SEPARATORS = {" ": "A space", " - ": "A dash", ", ": "A comma", "": "Nothing"}


def rename(form: Form) -> Rename | None:
    with row():
        column, to = form.one("Column", "column", form.columns()), form.text("New name", "to")
    return Rename(column, to) if column else None


def retype(form: Form) -> Retype | None:
    with row():
        column = form.one("Column", "column", form.columns())
        kind = form.among("Type", "kind", KINDS, kind_of(form.table, column) if column else None)
    return Retype(column, kind) if column else None


def merge_labels(form: Form) -> MergeLabels | None:
    with row():
        column = form.one("Column", "column", form.columns("label", "number"))
        if column is None:
            return None
        offered = list(dict.fromkeys([*label_choices(form.table[column]), *form.held("labels", ())]))
        labels = form.several("Values", "labels", offered, accept_new_options=True)
        into = form.text("Become", "into", help="Left empty, these values become blanks.")
    return MergeLabels(column, labels, into)


def compute(form: Form) -> Compute | None:
    ways = ["Choose the parts", "Type an expression"]
    way = st.radio(
        "How", ways, 1 if form.step else 0, horizontal=True, key=form.key_of("way"), label_visibility="collapsed"
    )
    expression, suggestion = _chosen_parts(form) if way == ways[0] else (_typed(form), "new_column")
    with row():
        name = form.text("Name of the new column", "name", suggestion, max_chars=80)
        is_time = form.tick("It is a race time, in seconds", "is_time")
    if expression is None:
        return None
    return Compute(name, expression, is_time=is_time, replaces=form.held("replaces", False))


def _chosen_parts(form: Form) -> tuple[str | None, str]:
    columns = form.columns("number", "time", "date")
    with row():
        left = form.one("Take", "left", columns)
        sign = form.among("Operation", "sign", _SIGNS)
        right = form.one("Second column", "right", columns, placeholder="A number")
        if right is None:
            number = st.number_input("Number", value=1.0, format="%g", key=form.key_of("number"))
    if left is None:
        return None, ""
    second = written(right) if right else f"{number:.15g}"
    return f"{written(left)} {sign} {second}", "_".join([left, *_SIGNS[sign].split(), right or second])


def _typed(form: Form) -> str:
    expression = st.text_input(
        "Expression", form.held("expression", ""), key=form.key_of("expression"), placeholder="6*goals + behinds"
    )
    st.caption(plain(f"Columns: {', '.join(map(written, form.columns()[:40]))}"))
    st.caption(
        plain(f"Signs: + - * / ^ < > = and or not, and & to join text. Functions: {', '.join(FUNCTIONS.values())}")
    )
    return expression


def age(form: Form) -> Age | None:
    with row():
        born = form.one("Date or year of birth", "born", form.columns("date", "number"), form.roles.born)
        when = form.one("On this date, or in this season", "when", form.columns(), form.roles.when or form.roles.season)
        name = form.text("Name of the new column", "name", "exact_age" if "age" in form.table else "age")
    return Age(name, born, when, whole=form.held("whole")) if born and when else None


def combine(form: Form) -> Combine:
    with row():
        columns = form.several("Columns, in order", "columns", form.columns())
        separator = form.among("Between them", "separator", _SEPARATORS)
        name = form.text("Name of the new column", "name", "_".join(columns))
    return Combine(name, columns, separator)


def keep_columns(form: Form) -> KeepColumns:
    with row():
        exclude = form.among("Action", "exclude", {False: "Keep only these", True: "Remove these"})
        columns = form.several("Columns", "columns", form.columns())
    return KeepColumns(columns, exclude)


def window(form: Form) -> Window | None:
    roles, size, statistic, before = form.roles, 1, "mean", False
    with row():
        kind = form.among("What", "kind", WINDOWS)
        columns = form.columns() if kind == "lag" else form.columns("number", "time")
        column = form.one("Column", "column", columns, roles.outcome)
        if kind not in ("lag", "change"):
            statistic = form.among("Figure", "statistic", STATISTICS)
        if kind != "running":
            usual = {"rolling": 5, "days": 7}.get(kind, 1)
            label = "Days" if kind == "days" else "Rows"
            size = st.number_input(label, 1, 1_000_000, form.held("size", usual), key=form.key_of("size", usual))
    with row():
        within = form.several("For each", "within", form.columns(), [roles.who], placeholder="The whole table")
        order = form.one("In order of", "order", form.columns(), roles.when or roles.season, placeholder="The rows")
        word = {"lag": "earlier", "change": "change_in", "running": f"running_{STATISTICS[statistic]}"}.get(kind)
        name = form.text("Name of the new column", "name", f"{word or f'{STATISTICS[statistic]}_{size}'}_{column}")
    if kind not in ("lag", "change"):
        before = form.tick("Use only earlier rows, as a forecast must", "before")
    if column is None:
        return None
    return Window(name, column, kind, within=within, order=order, size=size, statistic=statistic, before=before)
