"""The widgets that edit a race specification."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from modelling.races import editing, preview
from modelling.races.covariates import derive, stage_ends
from modelling.races.entries import Entries
from modelling.races.leaks import suspects
from modelling.races.proposal import own_columns
from modelling.races.specification import RaceSpecification, Velodrome
from modelling.races.wording import place
from modelling.sequential.chain import FEWEST_REPLICATES, METHODS, MOST_REPLICATES
from pages.shared import state
from pages.shared.widgets import bound, plain, with_held

_GEOMETRY = {
    "lap": "Lap (m)",
    "bend_radius": "Bend radius (m)",
    "bend_banking": "Banking (°)",
    "finish_to_bend": "Line to bend (m)",
    "position_width": "Metres a position",
    "to_go": "Last mark to go (m)",
}


def _edit(
    widget: Callable[..., Any], label: str, value: Any, change: Callable[[Any], RaceSpecification], **more: Any
) -> None:
    bound(widget, label, f"race_{label}", value, lambda chosen: state.update(race=change(chosen)), **more)


def _column(
    table: pd.DataFrame, label: str, value: str | None, change: Callable[[Any], RaceSpecification], **more: Any
) -> None:
    options = [None, *table.columns]
    _edit(
        st.selectbox,
        label,
        value if value in options else None,
        change,
        options=options,
        format_func=lambda name: name or "—",
        placeholder="—",
        **more,
    )


def _sheet(table: pd.DataFrame, chosen: RaceSpecification, field: str) -> Callable[[Any], RaceSpecification]:
    return lambda value: editing.with_sheet(table, chosen, **{field: value})


def columns(table: pd.DataFrame, chosen: RaceSpecification) -> None:
    sheet = chosen.sheet
    fields = {
        "race": ("Race", None),
        "competitor": ("Competitor", None),
        "opponent": ("Opponent", None),
        "outcome": ("Outcome", "1 for a win and 0 for a loss, or a placing. Without it, the last mark decides."),
        "opponent_score": ("Opponent's score", "With this, the outcome is the competitor's score and the higher wins."),
        "date": ("Date", "Puts races in order, so that form comes from earlier days only."),
        "category": ("Category", "Such as a boat class: the same name in another category is another competitor."),
        "qualifying": ("Qualifying", "A qualifying time or speed, set before the race."),
    }
    for field in ["qualifying"] if sheet.head_to_head else ["opponent", "opponent_score"]:
        del fields[field]
    cells = [*st.columns(4), *st.columns(4, vertical_alignment="bottom")]
    with cells[0]:
        _edit(
            st.selectbox,
            "One row is",
            editing.layout_of(sheet),
            partial(editing.with_layout, table, chosen),
            options=editing.LAYOUTS,
        )
    for cell, (field, (label, tip)) in zip(cells[1:], fields.items(), strict=False):
        with cell:
            _column(table, label, getattr(sheet, field), _sheet(table, chosen, field), help=tip)
    if sheet.qualifying:
        with cells[-1]:
            _edit(st.toggle, "It is a time", sheet.qualifying_is_time, _sheet(table, chosen, "qualifying_is_time"))


def marks(table: pd.DataFrame, chosen: RaceSpecification) -> None:
    sheet, names = chosen.sheet, list(table.columns)
    if long := sheet.long:
        for cell, field in zip(st.columns(3), ("mark", "time", "position"), strict=True):

            def change(column: str | None, field: str = field) -> RaceSpecification:
                named: dict[str, Any] = {field: column}
                return (
                    editing.with_sheet(table, chosen, long=replace(long, **named))
                    if column or field == "position"
                    else chosen
                )

            with cell:
                _column(table, f"Column with the {field}", getattr(long, field), change)
    else:
        times = [mark.time for mark in sheet.marks if mark.time in names]
        _edit(
            st.multiselect,
            "Columns with times",
            times,
            partial(editing.with_time_columns, table, chosen),
            options=names,
        )
    if not sheet.marks:
        return
    config = {
        "time": st.column_config.TextColumn("Times", disabled=True),
        "name": st.column_config.TextColumn("Name", required=True),
        "distance": st.column_config.NumberColumn("Metres from the start", required=True),
        "position": None if sheet.long else st.column_config.SelectboxColumn("Track position", options=names),
    }
    key = state.key(f"marks_{hash(sheet.marks)}")
    edited = editing.marks_from(
        st.data_editor(editing.marks_table(sheet), column_config=config, hide_index=True, key=key, placeholder="")
    )
    if edited != sheet.marks:
        state.update(race=editing.with_sheet(table, chosen, marks=edited))
        st.rerun()
    with st.container(horizontal=True, gap="medium"):
        _edit(
            st.toggle,
            "Lap times",
            sheet.lap_times,
            _sheet(table, chosen, "lap_times"),
            help="Each time covers one stretch only.",
        )
        _edit(st.toggle, "The last mark is the finish", sheet.finish_timed, _sheet(table, chosen, "finish_timed"))
        _edit(
            st.toggle,
            "Form from earlier races",
            sheet.form,
            _sheet(table, chosen, "form"),
            disabled=not (sheet.date and sheet.competitor),
        )
        tip = "With track positions, speeds allow for the longer path up the banking."
        _edit(
            st.toggle,
            "Velodrome",
            bool(sheet.velodrome),
            lambda on: editing.with_sheet(table, chosen, velodrome=Velodrome() if on else None),
            help=tip,
        )
    if track := sheet.velodrome:
        for cell, (field, label) in zip(st.columns(len(_GEOMETRY)), _GEOMETRY.items(), strict=True):

            def resize(value: float, field: str = field) -> RaceSpecification:
                return editing.with_sheet(table, chosen, velodrome=replace(track, **{field: value}))

            with cell:
                _edit(st.number_input, label, float(getattr(track, field)), resize, min_value=0.0, step=1.0)


def stages(table: pd.DataFrame, chosen: RaceSpecification, entries: Entries) -> None:
    names, timed = [stage.name for stage in chosen.stages], bool(chosen.sheet.marks)
    _edit(
        st.multiselect,
        "Stages end at" if timed else "Stages, in the order raced",
        names,
        partial(editing.with_stage_names, table, chosen),
        options=with_held(stage_ends(chosen.sheet), *names),
        accept_new_options=not timed,
        help="Leave a mark out to join two stretches into one stage." if timed else "Type a name to add a stage.",
    )
    offered, own = preview.offered(entries, names), own_columns(entries.table, chosen.sheet)
    for stage in chosen.stages:
        _edit(
            st.multiselect,
            plain(f"Known at {place(stage.name)}"),
            list(stage.covariates),
            partial(editing.with_covariates, chosen, stage.name),
            options=with_held([*offered[stage.name], *own], *stage.covariates),
            accept_new_options=True,
            help="For an interaction, type two names with a colon between them.",
        )
    for column, reason in suspects(entries, chosen.stages, derive(entries, names)).items():

        def vouch(sure: bool, column: str = column) -> RaceSpecification:
            return replace(chosen, vouched=(*(name for name in chosen.vouched if name != column), *[column] * sure))

        _edit(st.checkbox, plain(f"{reason} I confirm that it is known in time."), column in chosen.vouched, vouch)


def model(chosen: RaceSpecification) -> None:
    method, replicates, seed, select = st.columns([3, 2, 2, 3], vertical_alignment="bottom")
    with method:
        _edit(
            st.selectbox,
            "Method",
            chosen.method,
            lambda name: replace(chosen, method=name),
            options=list(METHODS),
            format_func=METHODS.get,
        )
    with replicates:
        limits = {"min_value": FEWEST_REPLICATES, "max_value": MOST_REPLICATES, "step": 100}
        _edit(
            st.number_input,
            "Bootstrap replicates",
            chosen.replicates,
            lambda n: replace(chosen, replicates=n),
            **limits,
        )
    with seed:
        _edit(st.number_input, "Seed", chosen.seed, lambda n: replace(chosen, seed=n), min_value=0)
    with select:
        tip = "Forward selection within each stage, at 5%. All three methods then use the same covariates."
        _edit(st.toggle, "Keep only what matters", chosen.select, lambda on: replace(chosen, select=on), help=tip)
