"""The first screen: what Formline answers, a sample to see it on, and the ways to bring your own data."""

from typing import Literal

import streamlit as st

from pages.shared import navigation, receipt, saved, sources, state
from pages.shared.widgets import plain

SAMPLES = {
    "football": (
        "How has scoring changed from season to season?",
        "Separates real change in a league or a team from the luck of single matches.",
        "Season trajectories",
        "season_trajectories",
    ),
    "sprint": (
        "Which move won the sprint?",
        "Follows a rider's chance of winning stage by stage, and names the action behind each swing.",
        "Sprint win probability",
        "win_probability",
    ),
    "lanes": (
        "Where was the race won or lost?",
        "Turns split times into each crew's chance of winning at every mark.",
        "Six-lane win probability",
        "win_probability",
    ),
}

navigation.page()
data = state.current().data

if data:
    st.title(plain(data.receipt.headline), anchor=False)
    st.write(plain(data.receipt.account))
    receipt.next_steps(data)
    receipt.show(data)
    st.header("Load other data", anchor=False)
    sources.offer()
    st.header("Or open a simulated sample", anchor=False)
else:
    st.title("See how seasons change and where races are won", anchor=False)
    st.write("Formline turns results and split times into charts for a debrief. One click shows it on simulated data.")

for column, (name, (question, answer, action, page)) in zip(st.columns(3, border=True), SAMPLES.items(), strict=True):
    with column.container(height="stretch", vertical_alignment="distribute"):
        st.markdown(f"**{question}**  \n{answer}")
        kind: Literal["primary", "secondary"] = "secondary" if data else "primary"
        if st.button(action, key=f"sample_{name}", type=kind, icon=":material/arrow_forward:", icon_position="right"):
            state.start_sample(name)
            st.switch_page(f"pages/{page}.py")

if not data:
    st.header("Use your own data", anchor=False)
    sources.offer()

st.divider()
saved.offer()
