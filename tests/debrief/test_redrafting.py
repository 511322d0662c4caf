"""Drafts from a small report of plain facts, whose figures can be worked out by eye."""

from dataclasses import replace
from io import BytesIO
from types import SimpleNamespace

import pandas as pd
import pytest

from modelling import InputError, open_analysis, read_sample
from modelling.debrief.analysis import Analysis
from modelling.debrief.cards import Card
from modelling.findings import Finding
from modelling.reports import redrafting
from modelling.reports.redrafting import brought_up_to_date, drafted, out_of_date
from modelling.saving import store
from modelling.saving.archive import analysis_bytes
from modelling.tables.dataset import Dataset


def tally(analysis, choices):
    table = analysis.data.table
    own = table[table["team"] == choices["team"]]
    if own.empty:
        raise InputError(f"{choices['team']} is not in the table.")
    findings = {
        "total": Finding(f"{choices['team']} scored {own['goals'].sum()}", detail=f"In {len(own)} matches."),
        "list": Finding(f"{choices['team']}'s matches", table=own),
        "league": Finding(f"The league has {table['team'].nunique()} teams"),
    }
    if len(own) == 1:
        findings["early"] = Finding("It is early days")
    return findings


@pytest.fixture
def small_report(monkeypatch):
    monkeypatch.setattr(redrafting, "report", lambda _: SimpleNamespace(draft=tally, applies=lambda _: True))


def results(teams, goals, simulated=False):
    return replace(Dataset.of("Results", pd.DataFrame({"team": list(teams), "goals": goals})), simulated=simulated)


LAST_WEEK, THIS_WEEK = results("AAB", [1, 2, 0]), results("AABAB", [1, 2, 0, 4, 1])


def headlines(analysis):
    return [card.headline for card in analysis.cards]


@pytest.fixture
def debrief(small_report):
    return drafted(Analysis(LAST_WEEK), "team", {"team": "A", "rivals": ("B",), "runs": 3})


def test_drafting_twice_gives_one_set_of_cards_even_after_reopening(debrief):
    reopened = open_analysis(BytesIO(analysis_bytes(debrief)))
    assert out_of_date(reopened) == []
    assert drafted(reopened, "team", {"team": "A", "rivals": ("B",), "runs": 3}).cards == debrief.cards


def test_a_draft_about_another_team_adds_only_the_cards_that_differ(debrief):
    added = headlines(drafted(debrief, "team", {"team": "B"}))[3:]
    assert added == ["B scored 0", "B's matches", "It is early days"]


def test_new_results_keep_all_that_the_analyst_wrote(debrief):
    total, matches, _ = debrief.cards
    total, own = replace(total, notes="Press high", video="https://youtu.be/a"), Card("By hand")
    edited = replace(debrief, data=THIS_WEEK, cards=(replace(matches, headline="Our run"), own, total))
    updated, reasons = brought_up_to_date(edited)
    assert (headlines(updated), reasons, out_of_date(updated)) == (["Our run", "By hand", "A scored 7"], [], [])
    run, _, scored = updated.cards
    assert (len(run.rows), run.to_check) == (3, ())
    assert (scored.id, scored.notes, scored.video) == (total.id, "Press high", "https://youtu.be/a")
    assert scored.detail == "In 3 matches."


def test_rewording_is_flagged_when_its_figures_move_until_it_is_edited(debrief):
    total, matches, league = (card.id for card in debrief.cards)
    for card, words in ((total, "Only three goals"), (matches, "Our 2 matches"), (league, "Just 2 teams")):
        debrief = debrief.with_card_edited(card, headline=words)
    updated, _ = brought_up_to_date(replace(debrief, data=THIS_WEEK))
    assert [card.to_check for card in updated.cards] == [("headline",), ("headline",), ()]
    assert (updated.cards[0].headline, updated.cards[0].origin.headline) == ("Only three goals", "A scored 7")
    assert updated.with_card_edited(total, notes="x").cards[0].to_check == ("headline",)
    assert updated.with_card_edited(total, headline="Seven goals").cards[0].to_check == ()


@pytest.mark.parametrize(
    ("data", "left", "reason"),
    [(results("AC", [1, 2]), 4, "B is not in the table."), (THIS_WEEK, 1, "no card of their kind")],
)
def test_a_card_that_cannot_be_drafted_again_stays_and_the_reason_is_given(small_report, data, left, reason):
    before = replace(drafted(Analysis(LAST_WEEK), "team", {"team": "B"}), data=data)
    updated, reasons = brought_up_to_date(before)
    assert out_of_date(updated) == list(before.cards[-left:])
    assert reason in reasons[0]


def test_a_simulated_sample_never_replaces_real_cards(debrief):
    trying = replace(debrief, data=results("AAB", [9, 9, 9], simulated=True))
    assert out_of_date(trying) == []
    assert drafted(trying, "team", debrief.cards[0].origin.choices).cards[:3] == debrief.cards


def test_the_page_brings_cards_up_to_date_and_can_undo_that(debrief, open_page):
    card = debrief.cards[0].id
    saved = store.save(replace(debrief.with_card_edited(card, headline="Three goals"), data=THIS_WEEK), None).id
    app = open_page("debrief", analysis=saved).button(key="update_cards").click().run()
    assert app.text_area(key=f"detail_{card}").value == "In 3 matches."
    assert "A scored 7" in app.warning[-1].value
    app.text_area(key=f"notes_{card}").set_value("Typed since")
    app.button(key="undo_update").click().run()
    assert store.load(saved)[0].cards[0].notes == "Typed since"
    assert app.text_area(key=f"detail_{card}").value == "In 2 matches."
    app.button(key="update_cards").click().run().button(key=f"Use the new headline_{card}").click().run()
    assert (store.load(saved)[0].cards[0].headline, len(app.warning)) == ("A scored 7", 0)


@pytest.mark.parametrize("name", ["team", "game"])
def test_a_real_draft_moves_on_to_next_weeks_results(name):
    matches = read_sample("football").query("league == 'Coast League' and season == '2024/25'")
    own = matches[(matches["home_team"] == "Eelport") | (matches["away_team"] == "Eelport")]
    before, after = (Dataset.of("Matches", matches[matches["date"] <= day]) for day in own["date"].iloc[[11, 12]])
    old = drafted(Analysis(before), name, {"team": "Eelport"})
    updated, _ = brought_up_to_date(replace(old.with_card_edited(old.cards[0].id, notes="Mine"), data=after))
    afresh = drafted(Analysis(after), name, {"team": "Eelport"}).cards[0]
    assert updated.cards[0] == replace(afresh, id=old.cards[0].id, notes="Mine")
    assert afresh.headline != old.cards[0].headline
