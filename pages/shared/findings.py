"""Draws a finding, with the ways to keep it."""

import pandas as pd
import streamlit as st

from modelling.charts.theme import PLOT_CONFIG, figure
from modelling.findings import Finding
from modelling.tables.export import csv_bytes, excel_bytes
from pages.shared import state
from pages.shared.widgets import plain, rows_table

_ROWS_SHOWN = 2_000
_ROWS_IN_VIEW = 24  # a whole league table


def show(finding: Finding, key: str) -> None:
    """The headline, the chart or table, and "Add to debrief". `key` is unique on the page."""
    with st.container(key=f"finding_{key}", gap="xsmall"):
        st.subheader(plain(finding.headline), anchor=False)
        if finding.figure is not None:
            height = finding.figure.layout.height
            st.plotly_chart(finding.figure, theme=None, height=height, config=PLOT_CONFIG, key=f"chart_{key}")
        if finding.table is not None:
            _table(finding.table)
        if finding.detail:
            st.markdown(plain(finding.detail))
        with st.container(horizontal=True):
            if st.button("Add to debrief", key=f"add_{key}", icon=":material/playlist_add:"):
                state.add_to_debrief([finding])
                st.toast("Added to the debrief.")
            if finding.table is not None:
                _downloads(finding.table, key)


def load_plotly(key: str) -> None:
    """An unseen, empty chart, so that the browser fetches Plotly before a page needs it."""
    with st.container(key=f"unseen_chart_{key}"):
        st.plotly_chart(figure([]), theme=None, height=10, config={"staticPlot": True}, key=f"unseen_{key}")


def _table(table: pd.DataFrame) -> None:
    shown = table.head(_ROWS_SHOWN).reset_index(drop=isinstance(table.index, pd.RangeIndex), allow_duplicates=True)
    shown = shown.rename(columns={"index": ""})
    formats = {"p": st.column_config.NumberColumn(format="%.4f")} if "p" in shown.select_dtypes("number") else {}
    # Streamlit sizes a column from some of its rows, which would clip longer words in the others.
    for name, column in shown.items():
        if column.dtype.kind == "O":
            lengths = column.astype("str").str.len()
            if lengths.max() > max(1.5 * lengths.median(), len(str(name))):
                formats[str(name)] = st.column_config.Column(width=min(7 * int(lengths.max()) + 20, 400))
    rows_table(shown, in_view=_ROWS_IN_VIEW, column_config=formats)
    if len(table) > _ROWS_SHOWN:
        st.caption(f"The first {_ROWS_SHOWN:,} rows. The downloads hold them all.")


def _downloads(table: pd.DataFrame, key: str) -> None:
    for label, suffix, build in (
        ("CSV", "csv", lambda: csv_bytes(table)),
        ("Excel", "xlsx", lambda: excel_bytes({key: table})),
    ):
        st.download_button(
            label, build, f"{key}.{suffix}", key=f"{suffix}_{key}", icon=":material/download:", on_click="ignore"
        )
