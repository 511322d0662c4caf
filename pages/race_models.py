"""The race models side by side: how each does on races held out, their estimates, and the paper's figures."""

from typing import NoReturn

import streamlit as st

from modelling.errors import InputError
from modelling.races import model_findings, stage_fit
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.specification import WHOLE_RACE
from modelling.reports import race_report
from modelling.sequential.comparison import corrected_stages
from pages.races import fits
from pages.shared import findings, navigation, progress, state
from pages.shared.cache import remember
from pages.shared.heading import Heading
from pages.shared.widgets import choose, plain, switch

navigation.page()
heading = Heading("Race models")
analysed = fits.fit_or_reason()
if not isinstance(analysed, AnalysedRaces):
    st.info(plain(analysed))
    st.page_link("pages/win_probability.py", label="See the pacing", icon=":material/timeline:")
    st.stop()

views = ["Estimates", "Score error", "Calls", "Held out"]
unstaged = stage_fit.too_few_alike(analysed.entries, analysed.specification)
if analysed.entries.sheet.marks:
    views = ["Whole race", "Held out"] if unstaged else ["Whole race", *views]
view = heading.views(views, "race_models_view")


def show_whole_race_held_out() -> None:
    whole = fits.slow(race_report.whole_race_held_out)
    findings.show(model_findings.whole_race_scores(whole), "whole_race_scores")
    findings.show(model_findings.whole_race_calibration(whole), "whole_race_calibration")


def stop_without_stages(reason: object) -> NoReturn:
    st.info(plain(f"The three methods that fit each stage cannot be shown. {reason}"))
    st.page_link("pages/race_stages.py", label="Change the stages", icon=":material/flag:")
    st.stop()


if view == "Whole race":
    findings.show(model_findings.whole_race_estimates(race_report.fitted(state.current(), WHOLE_RACE)), "whole_race")
    if unstaged:
        stop_without_stages(unstaged)
    st.stop()

try:
    by_method = fits.slow(race_report.by_method)
    if view == "Held out":
        checks = fits.slow(race_report.held_out)
except InputError as error:
    if view == "Held out" and analysed.specification.method == WHOLE_RACE:
        show_whole_race_held_out()
    stop_without_stages(error)
models = {method: fit.model for method, fit in by_method.items() if method != WHOLE_RACE}
staged = analysed if analysed.specification.method != WHOLE_RACE else by_method["measurement_error"]
stages = corrected_stages(models) if view == "Score error" else list(staged.model.stages)

if view == "Estimates":
    stage = choose("Stage", stages, "race_stage", stages[-1], width=300)
    findings.show(model_findings.coefficients(models, stage), "coefficients")
    findings.show(model_findings.stage_summary(models), "stage_summary")
elif view == "Calls":
    findings.show(model_findings.beyond_favourite(models), "favourite")
    chosen = by_method["naive"].specification
    with progress.doing("Resampling the races"):
        somers = remember(("somers", chosen), lambda: model_findings.discrimination(models, chosen.seed))
    findings.show(somers, "somers")
elif view == "Held out":
    findings.show(model_findings.held_out(checks), "held_out")
    stage = choose("Stage", stages, "race_stage", stages[-1], width=300)
    findings.show(model_findings.calibration(checks, stage, analysed.specification.method), "calibration")
    if WHOLE_RACE in by_method and switch("Check the whole-race model at every mark", "race_whole_checked"):
        show_whole_race_held_out()
elif stages:
    with st.container(horizontal=True):
        stage = choose("Stage", stages, "race_stage", stages[-1], width=300)
        terms = models["measurement_error"].stages[stage].covariates
        term = choose("Covariate", terms, "race_term", width=300) if terms else None
    if term:
        findings.show(model_findings.response(models, stage, term), "response")
    findings.show(model_findings.difference_sizes(models), "sizes")
    findings.show(model_findings.mean_differences(models, stage), "differences")
else:
    st.info("No stage has a score whose error can be allowed for. That takes two stages, the first of which tells.")

fits.show_notes(staged)
