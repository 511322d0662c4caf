"""Look at each column, change its type, filter rows and add columns. The files themselves are never changed."""

import streamlit as st

from modelling.tables.edits import OPERATIONS, describe, new_column, range_filter
from modelling.tables.export import csv_bytes
from modelling.tables.football import is_matches
from modelling.tables.preparation import KINDS, Filter
from modelling.tables.summary import distribution, first_to_show, label_choices
from pages.shared import findings, navigation, receipt, state
from pages.shared.sources import change
from pages.shared.widgets import choose, plain

navigation.page()
st.title("Prepare", anchor=False)

data = state.require_data()
table, preparation, version = data.table, data.preparation, data.digest[:16]
st.write(f"**{plain(data.receipt.headline)}.** {plain(data.receipt.account)}")

with st.container(horizontal=True, vertical_alignment="center"):
    if is_matches(table) or preparation.per == "team":
        per_team = st.toggle("A row for each team in each match", preparation.per == "team", key=f"per_{version}")
        if per_team != (preparation.per == "team"):
            change(per="team" if per_team else "match")
    if preparation.drop_repeats and st.button("Leave out repeated rows", icon=":material/close:", help="Undo this"):
        change(drop_repeats=False)
    for field in ("added", "filters"):
        edits = getattr(preparation, field)
        for i, edit in enumerate(edits):
            if st.button(plain(describe(edit)), key=f"undo_{field}_{i}", icon=":material/close:", help="Undo this"):
                change(**{field: edits[:i] + edits[i + 1 :]})

controls, chart = st.columns([1, 2], gap="large")
with controls:
    name = choose("Column", list(table.columns), "prepare_column", first_to_show(table))
    kind, key = data.receipt.kind(name), f"{name}_{version}"
    derived = name not in data.receipt.log.kinds
    chosen = st.selectbox(
        "Type", list(KINDS), list(KINDS).index(kind), KINDS.__getitem__, key=f"type_{key}", disabled=derived
    )
    if chosen != kind:
        change(types=tuple({**dict(preparation.types), name: chosen}.items()))

    with st.form(f"filter_{key}", border=False, enter_to_submit=False):
        if kind == "label":
            labels = st.multiselect("Filter: rows with", label_choices(table[name]), accept_new_options=True)
            low = high = None
        else:
            labels, (start, end) = [], st.columns(2)
            limits = {"min_value": table[name].min(), "max_value": table[name].max()} if table[name].count() else {}
            low, high = (
                side.date_input(label, None, format="DD/MM/YYYY", **limits)
                if kind == "date"
                else side.number_input(label, value=None, format="%g", placeholder="any")
                for side, label in ((start, "Filter: rows from"), (end, "up to"))
            )
        with st.container(horizontal=True):
            keep, exclude = st.form_submit_button("Keep only these"), st.form_submit_button("Leave these out")
    if keep or exclude:
        rule = Filter(name, tuple(labels), exclude=exclude) if labels else range_filter(name, low, high, exclude)
        change(filters=(*preparation.filters, rule))
with chart:
    findings.show(distribution(table, name), "distribution")

st.header("Add a column", anchor=False)
numbers = [column for column in table.columns if data.receipt.kind(column) in ("number", "time")]
with st.container(horizontal=True, vertical_alignment="bottom"):
    left = st.selectbox("Take", numbers, key="add_left")
    operation = st.selectbox("Operation", list(OPERATIONS), format_func=lambda o: OPERATIONS[o].words, key="add_how")
    right: str | float | None = None
    if operation != "log":
        right = st.selectbox("Second column", numbers, None, placeholder="a number", key="add_right")
        right = right or st.number_input("Number", value=1.0, format="%g", key="add_number")
    title = st.text_input("Name", max_chars=80, placeholder="optional", key=f"add_name_{version}")
    adding = st.button("Add column", key="add_column", disabled=not numbers)
if adding and left:
    added = new_column(operation, left, right, title)
    state.update(view={**state.current().view, "prepare_column": added.name})
    change(added=(*preparation.added, added))

st.header("The table", anchor=False)
receipt.warnings(data)
receipt.rows(table)
st.download_button(
    "Download all rows as CSV", lambda: csv_bytes(table), "prepared.csv", icon=":material/download:", on_click="ignore"
)
