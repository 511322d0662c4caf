"""One column against another or against time, by group, before any model."""

from dataclasses import replace

import streamlit as st

from modelling.explore import comparisons, looks, selection, to_model, trends
from modelling.explore.choice import MOST_GROUPS, Choice
from modelling.explore.columns import Columns
from pages.shared import cache, navigation, needs, state
from pages.shared.findings import show
from pages.shared.heading import Heading
from pages.shared.widgets import choose, choose_many, switch

NOTHING = " "  # no column is called this, since names are stripped when they are read
MOST_OFFERED = 3_000

navigation.page()
heading = Heading("Explore")
data = needs.require("table")
columns = cache.remember("explore columns", lambda: Columns(data.table, data.roles), large=True)
first = cache.remember("explore choice", columns.first_choice)
view = heading.views(["Chart", "Summary by group"], "explore_view")


def column(label: str, options: list[str], name: str, default: str | None) -> str | None:
    def title(option: str) -> str:
        return "Nothing" if option == NOTHING else columns.titles[option]

    chosen = choose(label, options, f"explore_{name}", default, format_func=title, width=200)
    return None if chosen == NOTHING else chosen


with st.container(horizontal=True, vertical_alignment="bottom"):
    shown = str(column("Show", columns.of_kind("number", "label"), "show", first.show))
    others = [other for other in columns.kinds if other != shown]
    choice = Choice(show=shown)
    if view == "Chart":
        choice = replace(choice, against=column("Against", [NOTHING, *others], "against", first.against))
    groupings = [other for other in columns.groupings if other not in (shown, choice.against)]
    if view == "Chart":
        choice = replace(choice, by=column("By", [NOTHING, *groupings], "by", first.by))
    else:
        usual = first.by or data.roles.who or data.roles.season
        choice = replace(choice, by=column("By", [NOTHING, *groupings], "summary_by", usual))

    if columns.kinds[shown] == "label" and (choice.against or view != "Chart"):
        labels = columns.labels(shown).commonest[:MOST_OFFERED]
        label = choose("Share of", labels, "explore_label", selection.shown_label(columns, choice), width=160)
        choice = replace(choice, label=label)
    with st.popover("More"):
        if columns.kinds[shown] == "number":
            numbers = [other for other in columns.of_kind("number") if other != shown]
            choice = replace(
                choice, per=column("Out of", [NOTHING, *numbers], f"per_{shown}", columns.usual_per(shown))
            )
        if view == "Chart" and choice.against and columns.axis_kind(choice.against) != "label":
            choice = replace(choice, dots=switch("Single rows", "explore_dots", trends.usually_dots(columns, choice)))
    if view == "Chart" and choice.by and len(columns.labels(choice.by).names) > MOST_GROUPS:
        usual_groups = selection.group_names(columns, choice.by)
        offered = columns.labels(choice.by).commonest[:MOST_OFFERED]
        groups = choose_many(
            "Groups", offered, f"explore_groups_{choice.by}", usual_groups, max_selections=MOST_GROUPS, width=620
        )
        choice = replace(choice, groups=tuple(groups))

if view == "Chart":
    show(cache.remember(("explore chart", choice), lambda: looks.chart(columns, choice)), "explore")
else:
    show(cache.remember(("explore summary", choice), lambda: comparisons.summary(columns, choice)), "summary")

with heading.actions():
    reason = to_model.obstacle(columns, choice)
    if st.button(
        "Make this a model", type="primary", icon=":material/account_tree:", disabled=bool(reason), help=reason
    ):
        prepared, model = to_model.as_model(data, columns, choice)
        state.update(data=prepared, season=model)
        st.switch_page("pages/season_trajectories.py" if choice.against else "pages/levels.py")
