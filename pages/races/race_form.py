"""The widgets that edit a race specification."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import pandas as pd
import streamlit as st

from modelling.errors import InputError
from modelling.races import editing, preview
from modelling.races.analysed_races import METHODS, AnalysedRaces, own_at_the_start
from modelling.races.covariates import first_race_derived, stage_ends
from modelling.races.entries import Entries
from modelling.races.leaks import suspects
from modelling.races.proposal import own_columns
from modelling.races.route import point_text
from modelling.races.specification import START, WHOLE_RACE, RaceSpecification, Velodrome
from modelling.races.stage_curves import OPPONENT, action_of
from modelling.races.stage_fit import dropped, stage_covariates
from modelling.sequential.chain import FEWEST_REPLICATES, MOST_REPLICATES, SequentialModel
from modelling.wording.phrases import quoted
from pages.shared import state
from pages.shared.widgets import bound, plain, with_held

_COLUMNS = {
    "race": ("Race", None),
    "competitor": ("Competitor", None),
    "opponent": ("Opponent", None),
    "outcome": ("Outcome", "A placing, 1 for a win and 0 for a loss, or the winner's name. It outranks the times."),
    "status": ("Status", "DSQ, DNF or DNS. Those so marked get no place, whatever their times."),
    "date": ("Date", "Puts races in order, so that form comes from earlier days only."),
    "category": ("Category", "Such as a boat class: the same name in another category is another competitor."),
    "qualifying": ("Qualifying", "A qualifying time or speed, set before the race."),
    "grid": ("Starting position", "A grid or a seeding, with 1 for the best."),
}
_SHORT_RACES = {None: "Judge each", True: "Finished there", False: "Not finished"}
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
    if sheet.head_to_head or sheet.paired:
        fields = ["race", "competitor", "opponent", "outcome", "date", "category"]
    else:
        fields = ["race", "competitor", "outcome", "status", "date", "category", "qualifying", "grid"]
    row = st.container(horizontal=True, vertical_alignment="bottom")  # it wraps, where columns would clip the names
    cells = (row.container(width=230) for _ in count())
    with next(cells):
        layout = partial(editing.with_layout, table, chosen)
        _edit(st.selectbox, "One row is", editing.layout_of(sheet), layout, options=editing.LAYOUTS)
    for field in fields:
        label, tip = _COLUMNS[field]
        with next(cells):
            _column(table, label, getattr(sheet, field), _sheet(table, chosen, field), help=tip)
    with next(cells):
        _edit(
            st.multiselect,
            "Races also differ by",
            [column for column in sheet.race_parts if column in table.columns],
            lambda parts: editing.with_sheet(table, chosen, race_parts=tuple(parts)),
            options=list(table.columns),
            placeholder="—",
            help="Where the race column alone does not name one race, as when it holds a heat's number.",
        )
    if sheet.qualifying:
        with next(cells):
            _edit(
                st.toggle, "Qualifying is a time", sheet.qualifying_is_time, _sheet(table, chosen, "qualifying_is_time")
            )


def marks(table: pd.DataFrame, chosen: RaceSpecification) -> None:
    sheet, names = chosen.sheet, list(table.columns)
    if long := sheet.long:
        for cell, field in zip(st.columns(3), ("mark", "time", "position"), strict=True):

            def change(column: str | None, field: str = field) -> RaceSpecification:
                named: dict[str, Any] = {field: column}
                if column is None and field != "position":
                    return chosen
                return editing.with_sheet(table, chosen, long=replace(long, **named))

            with cell:
                _column(table, f"Column with the {field}", getattr(long, field), change)
    elif not sheet.paired:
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
        "distance": st.column_config.NumberColumn(
            "Metres from the start" if sheet.in_metres else "Distance from the start", required=True
        ),
        "position": None if sheet.long else st.column_config.SelectboxColumn("Track position", options=names),
    }
    key = state.key(f"marks_{hash(sheet.marks)}")
    edited = editing.marks_from(
        st.data_editor(
            editing.marks_table(sheet),
            column_config=config,
            hide_index=True,
            key=key,
            placeholder="",
            height="auto" if len(sheet.marks) < 8 else 280,
        )
    )
    if edited != sheet.marks:
        state.update(race=editing.with_sheet(table, chosen, marks=edited))
        st.rerun()
    total, start, short = st.columns(3)
    with total:
        _column(table, "Official time", sheet.total, _sheet(table, chosen, "total"), help="It outranks the splits.")
    with start:
        tip = "Where the marks hold times of day, each competitor's time of starting."
        _column(table, "Starting time", sheet.start, _sheet(table, chosen, "start"), help=tip)
    with short:
        _edit(
            st.selectbox,
            "Races whose times end early",
            _SHORT_RACES[sheet.short_races],
            lambda label: editing.with_sheet(table, chosen, short_races={v: k for k, v in _SHORT_RACES.items()}[label]),
            options=list(_SHORT_RACES.values()),
            help="By default, one is finished if others of its category end at the same mark.",
        )
    with st.container(horizontal=True, gap="medium"):
        if sheet.time_of_day:
            _edit(st.toggle, "First across the line wins", bool(sheet.pursuit), _sheet(table, chosen, "pursuit"))
        _edit(
            st.toggle,
            "Lap times",
            bool(sheet.lap_times),
            _sheet(table, chosen, "lap_times"),
            help="Each time covers one stretch only.",
        )
        _edit(st.toggle, "The last mark is the finish", sheet.finish_timed, _sheet(table, chosen, "finish_timed"))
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


def model(table: pd.DataFrame, chosen: RaceSpecification, entries: Entries, analysed: AnalysedRaces | None) -> None:
    sheet = chosen.sheet
    method, form = st.columns(2, vertical_alignment="bottom")
    with method:
        _edit(
            st.selectbox,
            "Method",
            chosen.method,
            lambda name: replace(chosen, method=name),
            options=[name for name in METHODS if sheet.marks or name != WHOLE_RACE or name == chosen.method],
            format_func=METHODS.get,
            help="Whole race is one model for any number of marks and races of any length. The others fit each stage.",
        )
    with form:
        possible = sheet.date and sheet.competitor
        _edit(st.toggle, "Form from earlier races", sheet.form, _sheet(table, chosen, "form"), disabled=not possible)
    if chosen.method == WHOLE_RACE:
        _own_at_the_start(chosen, entries)
    else:
        _stages(table, chosen, entries, analysed)
        _bootstrap(chosen)
    _vouch(chosen, entries)


def _own_at_the_start(chosen: RaceSpecification, entries: Entries) -> None:
    own = own_at_the_start(entries, chosen)
    derived = [term for term in stage_covariates(chosen).get(START, ()) if term not in own]
    _edit(
        st.multiselect,
        "Your own columns, known at the start",
        own,
        lambda terms: editing.with_covariates(chosen, START, [*derived, *terms]),
        options=with_held(own_columns(entries.table, chosen.sheet), *own),
        help="Such as a rating or the odds. Gaps, positions and pace come from the times.",
    )


def _stages(table: pd.DataFrame, chosen: RaceSpecification, entries: Entries, analysed: AnalysedRaces | None) -> None:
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
    try:
        offered = preview.offered(entries, names)
    except InputError:  # the page has said what is wrong with the stages
        return
    own = own_columns(entries.table, chosen.sheet)
    left_out = dropped(analysed.fit, chosen) if analysed and isinstance(analysed.fit, SequentialModel) else {}
    for stage in chosen.stages:
        _edit(
            st.multiselect,
            plain(f"Known at {point_text(stage.name)}"),
            list(stage.covariates),
            partial(editing.with_covariates, chosen, stage.name),
            options=with_held([*offered[stage.name], *own], *stage.covariates),
            accept_new_options=True,
            help="For an interaction, type two names with a colon between them.",
        )
        if terms := left_out.get(stage.name):
            st.caption(f":material/remove_circle: {plain(f'Left out by selection: {quoted(terms, len(terms))}.')}")
    if chosen.sheet.head_to_head:
        _edit(
            st.multiselect,
            "The opponent's actions",
            [column for column in own if action_of(column, chosen.sheet).startswith(OPPONENT)],
            lambda theirs: replace(chosen, sheet=replace(chosen.sheet, theirs=tuple(theirs))),
            options=own,
            help="Sentences credit these to the opponent, and the rest to the competitor.",
        )


def _vouch(chosen: RaceSpecification, entries: Entries) -> None:
    try:
        derived = first_race_derived(entries, [stage.name for stage in chosen.stages])
        doubted = suspects(entries, chosen.stages, derived)
    except InputError:  # the page has said what is wrong with the stages
        return
    for column, reason in doubted.items():

        def vouch(sure: bool, column: str = column) -> RaceSpecification:
            others = tuple(name for name in chosen.vouched if name != column)
            return replace(chosen, vouched=(*others, column) if sure else others)

        _edit(st.checkbox, plain(f"{reason} I confirm that it is known in time."), column in chosen.vouched, vouch)


def _bootstrap(chosen: RaceSpecification) -> None:
    replicates, seed, select = st.columns(3, vertical_alignment="bottom")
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
