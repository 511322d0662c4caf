"""The three race models side by side: the paper's tables and figures, and how each does on races held out."""

from dataclasses import replace

import streamlit as st

from modelling.races import model_findings
from modelling.sequential.comparison import corrected_stages
from pages.shared import findings, navigation, race
from pages.shared.heading import Heading
from pages.shared.widgets import choose, plain

navigation.page()
heading = Heading("Race models")
analysed = race.require_fit()
view = heading.views(["Estimates", "Error in the score", "Calling the winner", "Held out"], "race_models_view")

models = {method: fit.model for method, fit in race.by_method().items()}
stages = corrected_stages(models) if view == "Error in the score" else list(analysed.model.stages)
any_method = replace(analysed.specification, method="")

if view == "Estimates":
    stage = choose("Stage", stages, "race_stage", stages[-1], width=300)
    findings.show(model_findings.coefficients(models, stage), "coefficients")
    findings.show(model_findings.stage_summary(models), "stage_summary")
elif view == "Calling the winner":
    findings.show(model_findings.beyond_favourite(models), "favourite")
    with st.spinner("Resampling the races"):
        somers = race.kept(("somers", any_method), lambda _: model_findings.discrimination(models, any_method.seed))
    findings.show(somers, "somers")
elif view == "Held out":
    checks = race.kept(("held out", any_method), analysed.held_out)
    findings.show(model_findings.held_out(checks), "held_out")
    stage = choose("Stage", stages, "race_stage", stages[-1], width=300)
    findings.show(model_findings.calibration(checks, stage), "calibration")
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

for note in analysed.notes:
    st.warning(plain(note))
