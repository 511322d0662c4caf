"""One race: each competitor's chance from the start to the finish, why it moved, and how it was paced."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from modelling.errors import InputError
from modelling.races import one_race, pacing, what_if
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.curves import Curves
from modelling.races.entries import Entries
from modelling.reports import race_report
from pages.races import fits, race_picker
from pages.shared import findings, state
from pages.shared.cache import remember
from pages.shared.drafts import draft_button
from pages.shared.heading import Heading
from pages.shared.widgets import choose, plain, switch

IN_PLAY = "What was in play"


def draw(heading: Heading) -> None:
    entries, fit = fits.require_entries(), fits.fit_or_reason()
    analysed = fit if isinstance(fit, AnalysedRaces) else None
    views = ["Curve", "Why it moved", "Pacing", "What if", "New race"] if analysed else ["Pacing"]
    view = heading.views([view for view in views if view != "Pacing" or entries.sheet.marks], "race_view")

    searched = len(entries.races) > race_picker.SEARCH_FROM
    row = st.container(horizontal=True)  # it wraps on a narrow screen, where columns would clip the names
    search = row.container(width=165) if searched else None
    cells = [row.container(width=width) for width in (350, 180, 190)]
    with cells[0]:
        name = race_picker.pick(
            entries,
            search,
            default=analysed.featured if analysed else entries.races[0],
            label="Take the line-up from" if view == "New race" else "Race",
            new=analysed is not None and view != "New race" and race_picker.has_new(),
        )
    if analysed and view == "New race":
        race_picker.edit_new(analysed, name, heading.actions())
    is_new = view == "New race" or name == race_picker.NEW
    entries = analysed.entries if analysed else entries
    race = race_picker.new_entries(analysed) if analysed and is_new else entries.of_race(name)
    with cells[1]:
        names = race.appearances.sort_values("place", kind="stable")["competitor"].tolist()
        competitor = choose("Competitor", names, "competitor")

    choices = race_report.choices_for(entries, name, competitor) if not is_new else {}
    if analysed is None or view == "Pacing":
        _pacing(entries, race, competitor, cells[2])
    else:
        offered, chosen = one_race.stakes(race, competitor), IN_PLAY
        if len(offered) > 1:
            with cells[2]:
                chosen = choose("Chance of", [IN_PLAY, *offered], "race_stake")
        if chosen != IN_PLAY:
            choices["stake"] = chosen
        stake = offered.get(chosen) or one_race.stake_in_play(analysed, race, competitor)
        _chances(analysed, analysed.trace(race, stake, detail=True), competitor, view, name)
    if not is_new:
        with heading.actions():
            draft_button("race", choices)
    if analysed:
        fits.show_notes(analysed)
    else:
        st.caption(f":material/info: {plain(fit)}")


def _pacing(entries: Entries, race: Entries, competitor: str, cell: DeltaGenerator) -> None:
    findings.show(pacing.pacing(entries, race, competitor), "pacing")
    if others := [name for name in race.about["competitor"].head(200) if name != competitor]:
        with cell:
            rival = choose("Rival", others, "race_rival")
        if race.about["race"].iloc[0] in entries.races or rival in pacing.rivals(entries, competitor):
            category = race.about["category"].iloc[0] or None
            findings.show(pacing.against_rival(entries, competitor, rival, category), "rival")
    findings.show(pacing.split_table(race), "splits")


def _chances(analysed: AnalysedRaces, curves: Curves, competitor: str, view: str, name: str) -> None:
    if view == "What if":
        _what_if(analysed, curves, competitor, name)
    elif view == "Why it moved":
        findings.show(one_race.swing_parts(analysed, curves, competitor), "swings")
        st.subheader("The race, to read out", anchor=False)
        st.markdown("\n".join(f"- {plain(line)}" for line in one_race.commentary(curves, competitor)))
    else:
        findings.show(one_race.curve(analysed, curves, competitor), "curve")
        findings.show(one_race.numbers_behind(analysed, curves, competitor), "chances")
        if view == "Curve" and switch("Compare the methods on this race", "race_methods"):
            try:
                by_method = fits.slow(race_report.by_method)
            except InputError as error:
                st.info(plain(error))
                return
            findings.show(
                one_race.methods(by_method, analysed.specification.method, curves.entries, competitor), "methods"
            )


def _what_if(analysed: AnalysedRaces, curves: Curves, competitor: str, name: str) -> None:
    splits = None
    if curves.entries.sheet.marks:
        key = "race pattern", curves.entries.sheet, name, curves.entries.times.tobytes()
        splits = remember(key, lambda: what_if.pattern(analysed.entries, curves.entries))
    levers = what_if.levers(analysed, curves, competitor, splits)
    if not levers:
        st.info("Too little is known of this race to change anything in it. Choose another race or competitor.")
        return
    row = st.container(horizontal=True, vertical_alignment="bottom")
    what, how_much, later = (row.container(width=width) for width in (380, 260, 200))
    with what:
        action = choose("Change", list(levers), "lever", what_if.first_lever(curves, competitor, levers, splits))
    lever = levers[action]
    value = how_much.slider(
        "To",
        lever.least,
        lever.most,
        lever.actual,
        step=10.0**-lever.decimals,
        format=f"%.{lever.decimals}f",
        key=state.key(f"lever_{name}_{competitor}_{action}_{lever}"),
    )
    if splits is None or lever.section is None:
        findings.show(what_if.otherwise(analysed, curves, competitor, action, lever, value), "what_if")
        return
    with later:
        fixed = switch("Keep later splits", "race_splits_fixed", help="Otherwise they change as they do in the data.")
    seconds = round(value, lever.decimals)
    finding = what_if.faster(analysed, curves, competitor, splits, section=lever.section, seconds=seconds, fixed=fixed)
    findings.show(finding, "what_if")
