"""One race or match: each side's chance from the start to the finish, and why it moved."""

from pages.shared import navigation, state
from pages.shared.heading import Heading

navigation.page()
heading = Heading("Win probability")

if state.require_data().roles.has_matches:
    from pages.games import game_views

    game_views.draw(heading)
else:
    from pages.races import race_views

    race_views.draw(heading)
