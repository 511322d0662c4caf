"""The first screen: a coach's questions, a sample for each, and the ways to bring your own data."""

import streamlit as st

from modelling.roles.description import described
from modelling.tables.dataset import Dataset
from pages.roles.roles_form import RolesForm
from pages.shared import navigation, receipt, saved, sources, state
from pages.shared.findings import load_plotly
from pages.shared.widgets import plain

# A question, what Formline does about it, and for each button its label, sample and page.
QUESTIONS = [
    (
        "How is the team going?",
        "Form match by match, the table, and where the season will end.",
        [("Team form", "football", "teams")],
    ),
    (
        "How is the athlete developing?",
        "Results against the age curve, and the chance of a standard.",
        [("An athlete's curve", "athletes", "athletes")],
    ),
    (
        "Where was the race won?",
        "Chances of a win or a medal at every mark, and pacing.",
        [("Six lanes", "lanes", "win_probability"), ("Many laps", "laps", "win_probability")],
    ),
    (
        "Where did the match turn?",
        "Win, draw and loss from the start, and what each goal was worth.",
        [("A match's curve", "football", "win_probability")],
    ),
    (
        "How has scoring changed?",
        "The football paper: a line for each season, from a multilevel model.",
        [("Season trajectories", "football", "season_trajectories")],
    ),
    (
        "Which move won the sprint?",
        "The sprint paper: a rider's chance stage by stage, and the action behind each swing.",
        [("Sprint win probability", "sprint", "win_probability")],
    ),
]


def offer_samples(primary: bool) -> None:
    with st.container(key="questions"):
        for question, answer, buttons in QUESTIONS:
            with st.container(border=True, height="stretch", vertical_alignment="distribute", gap="xsmall"):
                st.markdown(f"**{question}**  \n{answer}")
                row = st.container(horizontal=True, gap="xsmall")
            for label, sample, page in buttons:
                if row.button(label, key=f"open_{sample}_{page}", type="primary" if primary else "secondary"):
                    state.start_sample(sample)
                    st.switch_page(f"pages/{page}.py")


def show_meaning(data: Dataset) -> None:
    for name in data.tables:
        form = RolesForm(data, name)
        lead = f"**{plain(name)}.** " if len(data.tables) > 1 else ""
        st.markdown(lead + plain(described(form.roles)))
        if form.roles.doubts and form.table is data.table:
            form.ask(form.roles.doubts[0])
        corrections = st.expander("Correct this", key=f"correct_{name}", on_change="rerun", icon=":material/edit:")
        if corrections.open:
            with corrections:
                form.draw()


def offer_next(data: Dataset) -> None:
    with st.container(horizontal=True):
        for position, (label, page) in enumerate(navigation.next_steps(data.roles)):
            if st.button(label, key=f"next_{page}", type="secondary" if position else "primary"):
                st.switch_page(f"pages/{page}.py")


navigation.page()
data = state.current().data

if data:
    st.title(plain(data.receipt.headline), anchor=False)
    st.write(plain(data.receipt.account))
    show_meaning(data)
    offer_next(data)
    receipt.show(data)
    st.header("Load other data", anchor=False)
    sources.offer()
    st.header("Or open a simulated sample", anchor=False)
    offer_samples(primary=False)
else:
    st.title("How are we going, and what next?", anchor=False)
    st.write("Formline turns any sport's results into charts for a debrief. One click shows it on simulated data.")
    offer_samples(primary=True)
    st.header("Use your own data", anchor=False)
    sources.offer()

st.divider()
saved.offer()
if not data:  # while the first screen is read
    load_plotly("data")
