"""A line for each season, each league through time, and what to expect in a given situation."""

import streamlit as st

from modelling.multilevel.specification import Variable
from modelling.seasons import choices, story, trajectories, typical, what_if
from modelling.seasons.words import level_words, words
from modelling.wording.phrases import opening
from pages.shared import cache, model_form, navigation, season, state
from pages.shared.findings import draft_button, show
from pages.shared.heading import Heading
from pages.shared.widgets import choose, number, plain, switch

NONE = "None"
TYPICAL = "A typical one"

navigation.page()
heading = Heading("Season trajectories")
state.require_data()
fit = season.fit()
predictors = cache.remember(("axes", fit.model), lambda: typical.numeric_predictors(fit))
views = ["Against a predictor"] * bool(predictors) + ["Through time"] * bool(typical.timeline(fit)) + ["What if"]
view = heading.views(views, "trajectory_view")
season.show_cautions(fit, grave=True)
highlight = None

if view == "Against a predictor":
    with st.container(horizontal=True, vertical_alignment="bottom"):
        predictor = choose("Predictor", predictors, "trajectory_predictor", format_func=words, width=210)
        level = trajectories.line_level(fit)
        if len(names := {other.name: level_words(other.group) for other in fit.design.levels}) > 1:
            level = fit.level(
                choose("A line for each", list(names), "line_level", level.name, format_func=names.get, width=170)
            )
        highlight = choose("Highlight", [NONE, *trajectories.line_labels(fit, level)], "highlight", width=150)
        slope = (Variable(predictor),)
        model_form.edit(
            st.toggle, "Own slopes", slope in choices.slopes_of(fit.model, level.group),
            lambda model, wanted: choices.with_slope(model, level.group, slope, wanted),
            help="A random slope: each line may rise at its own rate.",
        )  # fmt: skip
        with st.popover("Show"):
            link = fit.model.family != "gaussian" and switch("Log scale", "log_scale")
            bands, means = switch("95% bands", "bands"), switch("Observed means", "observed_means")
    drawn = predictor, level.name, link, bands, means, highlight
    show(cache.remember((fit.model, drawn), lambda: trajectories.trajectories(fit, *drawn)), "trajectories")

elif view == "Through time":
    with st.container(horizontal=True, vertical_alignment="bottom"):
        series = choose("Highlight", [NONE, *trajectories.series_names(fit)], "series", width=210)
        alike = switch("Like for like", "like_for_like", help="Hold every predictor at its overall average.")
    show(trajectories.through_time(fit, alike, series), "through_time")

else:
    inputs, result = st.columns([1, 3], gap="large")
    situation: dict[str, object] = {}
    with inputs:
        for column, labels in what_if.unit_options(fit).items():
            if (unit := choose(plain(opening(words(column))), [TYPICAL, *labels], f"if_unit_{column}")) != TYPICAL:
                situation[column] = unit
        for column, labels in typical.categories(fit).items():
            situation[column] = choose(plain(opening(words(column))), labels, f"if_{column}")
        for column, (start, step) in what_if.starting_values(fit).items():
            situation[column] = number(plain(opening(words(column))), f"if_{column}", start, step=step, format="%g")
    with result:
        show(what_if.what_if(fit, situation), "what_if")

season.show_cautions(fit, grave=False)
st.page_link("pages/levels.py", label="Change the model", icon=":material/account_tree:")
with heading.actions():
    draft_button("Draft a debrief", lambda: story.season_story(fit, highlight))
