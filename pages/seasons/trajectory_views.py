"""The views of Season trajectories. Each draws itself, and returns the choices that a draft should follow."""

from collections.abc import Sequence

import streamlit as st

from modelling.debrief.analysis import View
from modelling.errors import InputError
from modelling.multilevel.levels import Level
from modelling.multilevel.specification import Variable
from modelling.seasons import choices, trajectories
from modelling.seasons import through_time as timelines
from modelling.seasons import what_if as situations
from modelling.seasons.study import Study
from pages.seasons import model_edits
from pages.shared import season, state
from pages.shared.findings import show
from pages.shared.widgets import bound, choose, narrowed, plain, set_view, switch

NONE = "None"


def against_a_predictor(study: Study) -> View:
    level, highlight = trajectories.line_level(study), NONE
    with st.container(horizontal=True, vertical_alignment="bottom"):
        predictor = choose("Predictor", study.axes, "trajectory_predictor", format_func=study.roles.name, width=210)
        if level is not None:
            level, highlight = _line_controls(study, level, predictor)
        with st.popover("Show"):
            scale = study.fit.family.link_name
            link = scale != "identity" and switch(f"{scale.capitalize()} scale", "log_scale")
            bands = level is not None and switch("95% bands", "bands")
            means = level is not None and not link and switch("Observed means", "observed_means")
    name = level.name if level else None
    finding = season.remember(
        ("trajectories", predictor, name, link, bands, means, highlight),
        lambda: trajectories.trajectories(
            study, predictor, name, link=link, bands=bands, means=means, highlight=highlight
        ),
    )
    show(finding, "trajectories")
    return {"predictor": predictor, "level": name, "highlight": highlight}


def _line_controls(study: Study, level: Level, predictor: str) -> tuple[Level, str]:
    names = {other.name: study.level_words(other.group) for other in study.fit.levels}
    if len(names) > 1:
        name = choose("A line for each", list(names), "line_level", level.name, format_func=names.get, width=170)
        level = study.fit.level(name)
    labels = season.remember(("line labels", level.name), lambda: trajectories.line_labels(study, level))
    highlight, slope = _choose_unit("Highlight", [NONE, *labels], "highlight", width=190), (Variable(predictor),)
    model_edits.edit(
        st.toggle,
        "Own slopes",
        slope in choices.slopes_of(study.fit.model, level.group),
        lambda model, wanted: choices.with_slope(model, level.group, slope, wanted),
        help="A random slope: each line may rise at its own rate.",
    )
    return level, highlight


def through_time(study: Study) -> View:
    series, alike = NONE, False
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if names := season.remember("series", lambda: timelines.series_names(study)):
            series = _choose_unit("Highlight", [NONE, *names], "series", width=240)
        if study.predictors:
            alike = switch("Like for like", "like_for_like", help="Hold every predictor at a typical value.")
    finding = season.remember(
        ("through time", alike, series), lambda: timelines.through_time(study, like_for_like=alike, highlight=series)
    )
    show(finding, "through_time")
    return {"series": series}


def what_if(study: Study) -> View:
    settings = season.remember("settings", lambda: situations.settings(study))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = {setting.column: _setting(setting) for setting in settings}
    try:
        show(situations.what_if(study, situations.situation(study, typed)), "what_if")
    except InputError as error:
        st.error(plain(error))
    return {}


def _setting(setting: situations.Setting) -> str:
    label, name = plain(setting.title), f"if_{setting.column}"
    if setting.options:
        return _choose_unit(label, setting.options, name, setting.start, width=165)

    held = state.current().view.get(name)
    text = held if held and isinstance(held, str) else setting.start
    return bound(st.text_input, label, f"typed_{name}", text, lambda new: set_view(**{name: new}), width=165)


def _choose_unit(label: str, options: Sequence[str], name: str, default: str | None = None, *, width: int) -> str:
    """Among thousands, a search box shortens the list. The first option, the default and the chosen one stay in it."""
    held = state.current().view.get(name)
    kept = [str(option) for option in (options[0], default, held) if option in options]
    return choose(label, narrowed(options, f"find_{name}", *kept), name, default or options[0], width=width)
