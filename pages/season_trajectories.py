"""A line for each season, each league through time, and what to expect in a given situation."""

from pages.seasons import trajectory_views as views
from pages.shared import navigation, needs, season
from pages.shared.drafts import draft_button
from pages.shared.heading import Heading

navigation.page()
heading = Heading("Season trajectories")
needs.require()
study = season.study()

offered = {}
if study.axes:
    offered["Against a predictor"] = views.against_a_predictor
if study.timeline:
    offered["Through time"] = views.through_time
offered["What if"] = views.what_if
view = heading.views(list(offered), "trajectory_view")

season.show_cautions(study, grave=True)
choices = offered[view](study)
season.show_cautions(study, grave=False)
season.change_link()
with heading.actions():
    draft_button("season", choices)
