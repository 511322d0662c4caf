"""The receipt for the loaded data, with the choices that were made in reading it."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from modelling.tables.dataset import Dataset
from modelling.tables.log import FileRead
from modelling.tables.options import ENCODINGS, STACKING
from modelling.tables.receipt import Receipt
from pages.shared import sources
from pages.shared.widgets import bound, plain, rows_table

_ROWS_SHOWN = 200
_WARNINGS_SHOWN = 4
_DAY_ORDERS = {None: "Ask me", True: "Day first", False: "Month first"}
_DECIMALS = {None: "Ask me", ".": "A point", ",": "A comma"}


def show(data: Dataset) -> None:
    sources.show_trouble("receipt")
    if len(data.tables) > 1:
        _main_table(data)
    receipt = data.receipt
    warnings(data, data.main)
    _encoding(data)
    _sheets(data)
    tables = {
        "Columns": receipt.columns,
        "First rows": receipt.first_rows(50),
        "Missing by season": receipt.missing_by_season,
        "Merged labels": receipt.merged,
        "Notes": pd.DataFrame({"Note": receipt.notes}),
    }
    held = {name: table for name, table in tables.items() if not table.empty}
    *tabs, last = st.tabs([*held, "Reading choices"])
    for tab, table in zip(tabs, held.values(), strict=True):
        with tab:
            rows(table)
    with last:
        _choices(data)


def warnings(data: Dataset, name: str) -> None:
    """What could change a result from this table or from any joined to it, with the steps that would mend it."""
    receipt = data.receipts[name]
    others = [
        f"In {table.name}: {warning}"
        for table in data.read
        if table.name != name
        for warning in table.log.warnings
        if warning not in receipt.warnings
    ]
    lines = [f"- {plain(warning)}" for warning in dict.fromkeys([*receipt.warnings, *others])]
    if lines:
        st.warning("\n".join(["**Check before you rely on a result**", *lines[:_WARNINGS_SHOWN]]))
    if lines[_WARNINGS_SHOWN:]:
        st.expander("More to check").markdown("\n".join(lines[_WARNINGS_SHOWN:_ROWS_SHOWN]))
    if receipt.cures:
        with st.container(horizontal=True):
            for words, step in receipt.cures.items():
                steps = {"steps": [*data.steps, step.on_table(name)]}
                st.button(plain(words), key=f"cure_{words}", on_click=sources.change, args=("receipt",), kwargs=steps)


def rows(table: pd.DataFrame, most: int = 7) -> None:
    """The top of a table: the browser is never sent the whole of a long one."""
    top = table.head(_ROWS_SHOWN)
    days = [str(name) for name, column in top.items() if column.dtype.kind == "M" and not column.dt.hour.any()]
    formats = {name: st.column_config.DateColumn(format="D MMM YYYY") for name in days}
    rows_table(top, in_view=most, column_config={"Values": st.column_config.Column(width="large"), **formats})
    if len(top) < len(table):
        st.caption(f"The first {_ROWS_SHOWN} rows.")


def first_rows(receipt: Receipt) -> None:
    rows(receipt.first_rows(_ROWS_SHOWN), most=10)
    if receipt.rows_kept > _ROWS_SHOWN:
        st.caption(f"The first {_ROWS_SHOWN} of {receipt.rows_kept:,} rows.")


def _main_table(data: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound(
            st.selectbox,
            "Table to analyse",
            "main_table",
            data.main,
            lambda name: sources.keep(data.with_main(name)),
            options=list(data.tables),
            format_func=lambda name: f"{name} ({len(data.tables[name]):,} rows)",
            width=320,
        )
        st.page_link("pages/prepare.py", label="Join or stack these tables", icon=":material/join_left:")


def _choice(widget: Callable[..., Any], label: str, name: str, data: Dataset, **more: Any) -> None:
    """A widget for one field of `Reading`."""

    def save(value: Any) -> None:
        sources.change("receipt", **{name: value})

    bound(widget, label, f"reading_{name}", getattr(data.reading, name), save, **more)


def _choices(data: Dataset) -> None:
    files = {file.name: file for table in data.read for file in table.log.files}
    if not data.files:
        st.caption("This table did not come from a file.")
        return
    with st.container(horizontal=True):
        file = files[st.selectbox("File", list(files), format_func=lambda name: f"{name} ({files[name].rows:,} rows)")]
        if file.header_row is not None:
            bound(
                st.number_input,
                "Row with the column names",
                "reading_header_row",
                file.header_row,
                lambda row: sources.change("receipt", header_rows=(*data.reading.header_rows, (file.name, row))),
                min_value=0,
                help="0 if the file has no names.",
            )
        if file.encoding:
            _encoding_box("Encoding", "reading_encoding", data, [file])
    with st.container(horizontal=True):
        for label, name, options in (
            ("Where a date could be read either way", "day_first", _DAY_ORDERS),
            ("Decimal mark where a number leaves it open", "decimal", _DECIMALS),
        ):
            _choice(
                st.selectbox, label, name, data, options=list(options), format_func=options.get, placeholder="Ask me"
            )
        if len(files) > 1:
            _choice(st.selectbox, "Several files", "stacking", data, options=list(STACKING), format_func=STACKING.get)
    _choice(st.toggle, "Keep rows that look like totals, units or notes", "keep_summaries", data)
    if len(files) > 1:
        _choice(st.toggle, "Add a column that names each row's file", "name_files", data)


def _encoding(data: Dataset) -> None:
    """For files that are not Unicode, the choice stands beside the names that it changes."""
    files = [file for table in data.read for file in table.log.files if file.accented]
    unsettled = [file for file in files if data.reading.encoding(file.name) is None]
    if unsettled:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _encoding_box("How should these names be spelt?", "accents", data, unsettled)
            st.button("That is right", on_click=_save_encoding, args=(data, unsettled, unsettled[0].encoding))


def _encoding_box(label: str, key: str, data: Dataset, files: list[FileRead]) -> None:
    file = files[0]
    held = file.encoding if file.encoding in ENCODINGS or file.accented else "utf-8"
    if str(file.encoding).startswith(("utf-16", "utf-32")):
        held = "utf-16"

    def shown(encoding: str) -> str:
        name = ENCODINGS.get(encoding, encoding)
        return f"{file.spelt_in(encoding)} · {name}" if file.accented else name

    options = list(dict.fromkeys([*ENCODINGS, held]))
    bound(st.selectbox, label, key, held, lambda e: _save_encoding(data, files, e), options=options, format_func=shown)


def _save_encoding(data: Dataset, files: list[FileRead], encoding: str) -> None:
    chosen = dict(data.reading.encodings) | {file.name: encoding for file in files}
    sources.change("receipt", encodings=tuple(chosen.items()))


def _sheets(data: Dataset) -> None:
    offered = {book: sheets for table in data.read for book, sheets in table.log.sheets.items()}
    read = [pair for table in data.read for pair in table.log.sheets_read]
    for book, sheets in offered.items():

        def save(chosen: list[str], book: str = book) -> None:
            others = [pair for pair in read if pair[0] != book]
            sources.change("receipt", sheets=(*others, *((book, sheet) for sheet in chosen)))

        if len(sheets) > 1:
            held = [sheet for name, sheet in read if name == book]
            bound(st.multiselect, f"Sheets of {plain(book)}", f"sheets_{book}", held, save, options=sheets)
