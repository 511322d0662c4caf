"""What was inferred about the events and the clock, and the widgets that correct it."""

from functools import partial

import streamlit as st

from modelling.games.minutes import LONGEST
from modelling.games.scored_games import Games
from modelling.games.sentences import faults_text, reading_text
from modelling.games.worth import MOST_POINTS, RED_CARD, Worth, worth_text
from modelling.reports import game_report
from pages.shared.widgets import bound, plain, set_view

_WORTHS: list[Worth] = [0, RED_CARD, *range(1, MOST_POINTS + 1), *range(-1, -MOST_POINTS - 1, -1)]


def cautions(games: Games, refusal: str) -> None:
    lines = [line for line in (refusal, *games.moments.notes, faults_text(games)) if line]
    if lines:
        st.warning("  \n".join(plain(line) for line in lines), icon=":material/warning:")


def form(games: Games) -> None:
    st.caption(plain(reading_text(games)))
    panel = st.expander("Events and the clock", on_change="rerun", key="game_reading")
    if not panel.open:
        return
    with panel:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            length = games.layout.length if games.layout.in_minutes else None
            limits = {"min_value": 1, "max_value": LONGEST, "step": 1, "placeholder": "Not known", "width": 190}
            bound(
                st.number_input,
                "Minutes in a match",
                "game_length",
                length,
                partial(_keep, game_report.LENGTH),
                **limits,
            )
            for place, (kind, worth) in enumerate(games.worth.items()):
                bound(
                    st.selectbox,
                    plain(f"“{kind}” is worth"),
                    f"game_worth_{place}",
                    worth,
                    partial(_keep, game_report.WORTH + kind),
                    options=_WORTHS,
                    format_func=partial(worth_text, unit=games.matches.unit),
                    width=230,
                )
        if len(games.mismatches):
            st.dataframe(games.mismatches, hide_index=True)
        st.page_link("pages/data.py", label="Add events, or correct the periods", icon=":material/upload_file:")


def _keep(name: str, value: Worth | None) -> None:
    set_view(**{name: float(value) if isinstance(value, int) else value})
