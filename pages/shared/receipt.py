"""The receipt for the loaded data, and where to go with it."""

import pandas as pd
import streamlit as st

from modelling.tables.dataset import Dataset
from modelling.tables.summary import holds_races
from pages.shared import sources
from pages.shared.widgets import plain

_ROWS_SHOWN = 200
_WARNINGS_SHOWN = 4
_SEASONS = (("See season trajectories", "season_trajectories"), ("Choose the model", "levels"))
_RACES = (("See win probability", "win_probability"), ("Choose the stages", "race_stages"))


def next_steps(data: Dataset) -> None:
    steps = (*(_RACES if holds_races(data.table) else _SEASONS), ("Change types, filter or add columns", "prepare"))
    with st.container(horizontal=True):
        for label, page in steps:
            if st.button(label, key=f"next_{page}", type="primary" if page == steps[0][1] else "secondary"):
                st.switch_page(f"pages/{page}.py")


def show(data: Dataset) -> None:
    receipt = data.receipt
    warnings(data)
    if receipt.repeats and st.button("Leave out the repeated rows", key="drop_repeats"):
        sources.change(drop_repeats=True)
    _sheets(data)
    tables = {
        "Columns": receipt.columns,
        "First rows": data.table.head(50),
        "Missing by season": receipt.missing_by_season,
        "Merged labels": receipt.merged,
        "Files": receipt.files,
        "Notes": pd.DataFrame({"Note": receipt.notes}),
    }
    held = {name: table for name, table in tables.items() if not table.empty}
    for tab, table in zip(st.tabs(list(held)), held.values(), strict=True):
        with tab:
            rows(table)


def warnings(data: Dataset) -> None:
    lines = [f"- {plain(warning)}" for warning in data.receipt.warnings]
    if lines:
        st.warning("\n".join(["**Check before you rely on a result**", *lines[:_WARNINGS_SHOWN]]))
    if lines[_WARNINGS_SHOWN:]:
        st.expander("More to check").markdown("\n".join(lines[_WARNINGS_SHOWN:_ROWS_SHOWN]))


def rows(table: pd.DataFrame) -> None:
    """The top of a table: the browser is never sent the whole of a long one."""
    top = table.head(_ROWS_SHOWN)
    days = [str(name) for name, column in top.items() if column.dtype.kind == "M" and not column.dt.hour.any()]
    st.dataframe(
        top,
        hide_index=True,
        height=35 * (min(len(top), 7) + 1) + 3,
        placeholder="",
        column_config={"Values": st.column_config.Column(width="large")}
        | {name: st.column_config.DateColumn(format="D MMM YYYY") for name in days},
    )
    if len(top) < len(table):
        st.caption(f"The first {_ROWS_SHOWN} rows.")


def _sheets(data: Dataset) -> None:
    log = data.receipt.log
    for book, sheets in log.sheets.items():
        if len(sheets) > 1:
            read = [sheet for name, sheet in log.sheets_read if name == book]
            chosen = st.multiselect(f"Sheets of {plain(book)}", sheets, read, key=f"sheets_{book}_{data.digest}")
            if chosen and chosen != read:
                others = [pair for pair in log.sheets_read if pair[0] != book]
                sources.change(sheets=(*others, *((book, sheet) for sheet in chosen)))
