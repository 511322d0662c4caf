"""One athlete against the age curve and into next year, and the squad around them."""

from datetime import date

import streamlit as st

from modelling.athletes import one_athlete, squad
from modelling.athletes.careers import Careers
from modelling.reports import athlete_report
from pages.roles.roles_form import RolesForm
from pages.shared import cache, navigation, needs, progress, state
from pages.shared.drafts import draft_button
from pages.shared.findings import show
from pages.shared.heading import Heading
from pages.shared.widgets import bound, choose, choose_many, narrowed, set_view, switch, typed

NOBODY = "Nobody"


def forecast_moment(careers: Careers, athlete: str) -> float:
    time, last, held = careers.time, careers.last_moment(athlete), state.current().view.get("forecast")
    furthest = careers.furthest(athlete)
    moment = held if isinstance(held, float) and last <= held <= furthest else careers.moment_ahead(athlete, None)

    def save(chosen: float | date) -> None:
        set_view(forecast=time.moment_of(chosen))

    if time.kind == "date":
        limits = {"min_value": time.day(last), "max_value": time.day(furthest), "format": "YYYY-MM-DD"}
        bound(st.date_input, "Forecast for", "forecast_day", time.day(moment), save, width=155, **limits)
    elif time.kind == "season":
        options = time.grid(last, furthest).tolist()
        bound(
            st.selectbox,
            "Forecast for",
            "forecast_season",
            moment,
            save,
            options=options,
            format_func=time.label,
            width=130,
        )
    else:
        limits = {"min_value": last, "max_value": furthest, "step": 1.0, "format": "%g"}
        bound(st.number_input, "Forecast for", "forecast_number", moment, save, width=150, **limits)
    return moment


navigation.page()
heading = Heading("Athletes")
data = needs.require("athletes")
with progress.doing("Following the athletes") as report:
    careers = athlete_report.careers_of(state.current(), report)
model, several = careers.fit.model, len(careers.athletes) > 1
views = ["Curve", "Chances"]
if careers.age:
    views.append("Age")
if several:
    views += ["Squad", "Panels"]
view = heading.views(views, "athlete_view")

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    names = narrowed(careers.athletes, "find_athlete", careers.featured, *athlete_report.chosen_names(state.current()))
    athlete = choose("Athlete", names, "athlete", careers.featured, width=250)
    moment = forecast_moment(careers, athlete) if view in ("Curve", "Chances") else None
others = [name for name in names if name != athlete]

if view == "Curve":
    with controls:
        overlaid = choose_many("Compare with", others, "overlaid", max_selections=3, placeholder="Nobody", width=270)
        by_age = bool(careers.age) and switch("By age", "by_age")
    drawn = (athlete, tuple(overlaid), by_age, moment)
    show(cache.remember(("career", model, drawn), lambda: one_athlete.trajectory(careers, *drawn)), "career")

elif view == "Chances":
    with controls:
        best = careers.measure.typed(one_athlete.recent_best(careers, athlete))
        standard = typed("Standard", "standard", careers.measure, placeholder=best, width=130)
        rival = choose("Rival", [NOBODY, *others], "athlete_rival", width=250)
    show(one_athlete.standard_chance(careers, athlete, standard=standard, at=moment), "standard")
    if rival != NOBODY:
        show(one_athlete.rival_chance(careers, athlete, rival, at=moment), "rival")

elif view == "Age":
    show(cache.remember(("age curve", model, athlete), lambda: squad.age_curve(careers, athlete)), "age_curve")

elif view == "Squad":
    show(cache.remember(("best now", model, athlete), lambda: squad.best_now(careers, athlete)), "best_now")
    show(cache.remember(("movers", model, athlete), lambda: squad.movers(careers, athlete)), "movers")

else:
    pages = cache.remember(("panel pages", model, athlete), lambda: squad.panel_pages(careers, athlete))
    with controls:
        shown = pages[choose("Show", list(pages), "panel_page", squad.page_holding(pages, athlete), width=170)]
    show(cache.remember(("panels", model, *shown), lambda: squad.panels(careers, shown)), "panels")

with st.container(horizontal=True, vertical_alignment="center"):
    st.page_link("pages/levels.py", label="See or change the model", icon=":material/account_tree:")
    columns = st.popover("Follow another result", key="another_result", on_change="rerun")
    if columns.open:
        with columns:
            RolesForm(data).draw()
with heading.actions():
    draft_button("athlete", athlete_report.choices_of(state.current(), athlete))
