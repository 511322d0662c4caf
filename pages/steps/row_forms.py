"""Forms for the steps that change a table's rows. Each gives its step, or None while a choice is still to be made."""

from datetime import date

import streamlit as st

from modelling.tables.attrs import kind_of, measure_of
from modelling.tables.distribution import label_choices
from modelling.tables.steps import (
    DropRepeats,
    Filter,
    Join,
    KeepBest,
    Lengthen,
    Opponents,
    Sides,
    Stack,
    Summarise,
    Widen,
)
from modelling.tables.steps.joins import propose_keys
from modelling.tables.steps.shapes import SUMMARIES
from modelling.wording.phrases import opening
from pages.shared.widgets import plain
from pages.steps.step_form import Form, row


def filter_rows(form: Form) -> Filter | None:
    labels: tuple[str, ...] = ()
    low: float | str | None = None
    high: float | str | None = None
    with row():
        exclude = form.among("Action", "exclude", {False: "Keep only rows", True: "Leave out rows"})
        column = form.one("Column", "column", form.columns())
        if column is None:
            return None
        kind = kind_of(form.table, column)
        if kind == "label":
            offered = list(dict.fromkeys([*label_choices(form.table[column]), *form.held("labels", ())]))
            labels = form.several("With", "labels", offered, accept_new_options=True)
        elif kind == "date":
            low, high = _day(form, "From", "low"), _day(form, "Up to", "high")
        else:
            low, high = _amounts(form, column)
    blank = form.tick("Or where it is blank", "blank") if form.table[column].hasnans else False
    return Filter(column, labels=labels, low=low, high=high, exclude=exclude, blank=blank)


def _day(form: Form, label: str, field: str) -> str | None:
    held = form.held(field)
    day = st.date_input(
        label,
        date.fromisoformat(held[:10]) if isinstance(held, str) else None,
        min_value=date(1700, 1, 1),
        max_value=date(2200, 12, 31),
        format="DD/MM/YYYY",
        key=form.key_of(field, "day"),
    )
    return day.isoformat() if day else None


def _amounts(form: Form, column: str) -> list[float | None]:
    """Both ends as they are typed in the column's unit, such as 6:10 or 35%."""
    measure, values, typed = measure_of(form.table, form.roles, column), form.table[column], []
    for label, field, end in (("From", "low", values.min()), ("Up to", "high", values.max())):
        held = form.held(field)
        text = measure.typed(held) if isinstance(held, float | int) else ""
        hint = measure.typed(end) if values.count() else ""
        label += " (%)" if measure.is_percentage else ""
        typed.append(st.text_input(label, text, key=form.key_of(field, column), placeholder=hint))
    return [measure.parse(text) if text.strip() else None for text in typed]


def drop_repeats(form: Form) -> DropRepeats:
    return DropRepeats(form.several("Rows that agree in", "columns", form.columns(), placeholder="Every column"))


def keep_best(form: Form) -> KeepBest | None:
    roles = form.roles
    with row():
        by = form.several("For each", "by", form.columns(), [roles.who, roles.season])
        column = form.one("Column", "column", form.columns("number", "time"), roles.outcome)
        lower = bool(column and roles.measure(column).lower_is_better)
        lowest = form.among("Best is", "lowest", {True: "The lowest", False: "The highest"}, lower)
    return KeepBest(by, column, lowest) if column else None


def join(form: Form) -> Join | None:
    other = _other_table(form)
    if other is None:
        return None
    theirs = list(form.tables[other].columns)
    if form.held("other") == other:
        keys = form.held("on")
    else:
        keys = st.session_state.get(form.key_of("keys", other)) or propose_keys(form.table, form.tables[other])
        st.session_state[form.key_of("keys", other)] = keys
    here = form.several("Match by these columns", "here", form.columns(), [pair[0] for pair in keys])
    on = []
    with row():
        for name in here:
            partner = dict(keys).get(name, name)
            on.append(
                (name, form.one(f"{plain(name)} is, in {plain(other)}", f"there_{other}_{name}", theirs, partner))
            )
    bring = form.several("Bring in", "bring", theirs, placeholder="Every other column")
    keep_unmatched = form.tick("Keep rows that have no match", "keep_unmatched", default=True)
    if not all(there for _, there in on):
        return None
    return Join(other, on=tuple(on), bring=bring, keep_unmatched=keep_unmatched)


def stack(form: Form) -> Stack | None:
    other = _other_table(form)
    if other is None:
        return None
    return Stack(other, name=form.text("Name of a column that says which table a row came from (optional)", "name"))


def _other_table(form: Form) -> str | None:
    others = [name for name in form.tables if name != form.name]
    if not others:
        st.info("This needs a second table. On the Data page, switch on “Add to the files already loaded” and drop it.")
        return None
    used = {step.other for step in form.earlier if isinstance(step, Join | Stack)}
    return form.one("Other table", "other", others, min(others, key=lambda name: name in used))


def summarise(form: Form) -> Summarise:
    roles = form.roles
    held = form.held("summaries", ())
    with row():
        by = form.several("For each", "by", form.columns(), [roles.who, roles.season])
        first = [column for column, _ in held] if form.step else [roles.outcome]
        columns = form.several("Summarise", "summarised", form.columns(), first)
    summaries = []
    with row():
        for column in columns:
            usual = "mean" if column in form.columns("number", "time") else "first"
            hows = form.several(
                f"Of {plain(column)}",
                f"of_{column}",
                list(SUMMARIES),
                [how for name, how in held if name == column] or [usual],
                format_func=lambda how: opening(SUMMARIES[how]),
            )
            summaries += [(column, how) for how in hows]
    into = form.text("Name of a new table (optional)", "into", help="Left empty, the summary replaces this table.")
    return Summarise(by, tuple(summaries), into)


def lengthen(form: Form) -> Lengthen:
    columns = form.several("Columns that become rows", "columns", form.columns())
    with row():
        names_to = form.text("Their names go in", "names_to", "which")
        values_to = form.text("Their values go in", "values_to", "value")
    return Lengthen(columns, names_to, values_to)


def widen(form: Form) -> Widen | None:
    with row():
        by = form.several("A row for each", "by", form.columns(), [form.roles.contest, form.roles.who])
        names = form.one("A column for each", "names", form.columns(), form.roles.mark)
        values = form.one("Filled with", "values", form.columns(), form.roles.outcome)
    return Widen(by, names, values) if names and values else None


def sides(form: Form) -> Sides:
    return form.step if isinstance(form.step, Sides) else Sides.of(form.roles)


def opponents(form: Form) -> Opponents | None:
    with row():
        match = form.several("A match is named by", "match", form.columns(), [form.roles.contest])
        team = form.one("The team is in", "team", form.columns(), form.roles.who)
    return Opponents(match, team) if match and team else None
