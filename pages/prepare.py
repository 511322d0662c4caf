"""An ordered list of steps over the tables that were read. The files themselves are never changed."""

import streamlit as st

from modelling.tables.distribution import distribution, first_to_show
from modelling.tables.export import csv_bytes
from pages.shared import findings, navigation, receipt, sources, state
from pages.shared.widgets import choose, plain, tabs
from pages.steps import editor, listing

navigation.page()
st.title("Prepare", anchor=False)

data = state.require_data()
name = data.main
if len(data.tables) > 1:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = choose("Table", list(data.tables), "prepare_table", data.main, width=280)
        if name == data.main:
            st.caption("The other pages analyse this table.")
        else:
            st.button("Analyse this table", on_click=lambda: sources.keep(data.with_main(name)))
shown = data.receipts[name]
st.write(f"**{plain(shown.headline)}.** {plain(shown.account)}")

listing.show(data)
editor.show(data, name)

sources.show_trouble("receipt")
receipt.warnings(data, name)
view = tabs(["Rows", "Columns", "One column"], "prepare_view")
if view == "Rows":
    receipt.first_rows(shown)
elif view == "Columns":
    receipt.rows(shown.columns, most=20)
else:
    first = first_to_show(shown.table, shown.roles)
    column = choose("Column to look at", list(shown.table.columns), "prepare_column", first, width=280)
    findings.show(distribution(shown.table, column, shown.roles.measure(column)), "distribution")
st.download_button(
    "Download all rows as CSV",
    lambda: csv_bytes(shown.table),
    "prepared.csv",
    icon=":material/download:",
    on_click="ignore",
)
