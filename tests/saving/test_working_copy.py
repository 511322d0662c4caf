"""Two tabs that hold one saved analysis."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from modelling.debrief.analysis import Analysis
from modelling.debrief.cards import Card
from modelling.multilevel.formula import parse_formula
from modelling.samples import load_sample
from modelling.saving import store
from modelling.saving.working_copy import WorkingCopy

SUGGESTED, CHOSEN = parse_formula("won ~ 1"), parse_formula("won ~ 0 + overtake")


def unchanged(analysis):
    return analysis


def suggesting(analysis):
    return analysis if analysis.season else replace(analysis, season=SUGGESTED, proposed=("season",))


def tabs(analysis, *settlers):
    saved = store.save(analysis, None).id
    return [WorkingCopy(*store.load(saved), settle) for settle in settlers or (unchanged, unchanged)]


def set_to(**changes):
    return lambda analysis: replace(analysis, **changes)


def viewing(**settings):
    return lambda analysis: replace(analysis, view={**analysis.view, **settings})


def writing(position, **text):
    return lambda analysis: analysis.with_card_edited(analysis.cards[position].id, **text)


def test_looking_in_a_second_tab_neither_splits_nor_moves_the_first(analysis):
    first, second = tabs(analysis)
    first.edit(viewing(typed="a race"))
    second.edit(viewing(team="Rival"))
    first.edit(writing(0, notes="Mine"))
    second.edit(viewing(at=0.9))
    assert (first.id, len(store.recent(5))) == (second.id, 1)
    assert first.analysis.view == {**analysis.view, "typed": "a race"}
    saved, _ = store.load(first.id)
    assert saved.view == {**analysis.view, "typed": "a race", "team": "Rival", "at": 0.9}
    assert saved.cards[0].notes == second.analysis.cards[0].notes == "Mine"


def test_a_tab_keeps_its_table_in_memory_when_it_catches_up(analysis):
    first, second = tabs(analysis)
    data = second.analysis.data
    first.edit(set_to(title="New"))
    second.catch_up()
    assert (second.analysis.title, second.analysis.data is data) == ("New", True)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (writing(0, notes="One"), writing(0, notes="Other")),
        (writing(0, notes="One"), lambda analysis: replace(analysis, cards=analysis.cards[1:])),
        (set_to(season=SUGGESTED), set_to(season=CHOSEN)),
    ],
)
def test_tabs_that_change_one_thing_both_keep_their_work(analysis, one, other):
    first, second = tabs(analysis)
    first.edit(one)
    second.edit(other)
    for tab, change in ((first, one), (second, other)):
        saved, _ = store.load(tab.id)
        assert (saved.cards, saved.season) == (change(analysis).cards, change(analysis).season)


def test_a_suggestion_is_saved_and_gives_way_to_a_choice_in_another_tab(analysis):
    looker, chooser = tabs(analysis, suggesting, unchanged)
    looker.save_suggestions()
    assert store.load(looker.id)[0].season == SUGGESTED
    chooser.edit(set_to(season=CHOSEN))
    looker.edit(viewing(team="B"))
    saved, _ = store.load(looker.id)
    assert (saved.season, saved.proposed, chooser.id) == (CHOSEN, (), looker.id)


def test_a_saved_suggestion_lasts_as_long_as_its_data(analysis):
    kept, changed = (tabs(suggesting(analysis))[0] for _ in range(2))
    kept.edit(viewing(team="B"))
    changed.edit(set_to(data=load_sample("lanes")))
    assert (kept.analysis.season, changed.analysis.season) == (SUGGESTED, None)
    kept.edit(set_to(season=CHOSEN))
    kept.edit(set_to(data=load_sample("lanes")))
    assert kept.analysis.season == CHOSEN


@settings(max_examples=25)
@given(some.lists(some.tuples(some.integers(0, 1), some.integers(0, 1), some.text("ab", max_size=2)), max_size=6))
def test_tabs_that_edit_different_fields_act_as_one(edits):
    expected = Analysis(cards=(Card("a"), Card("b")))
    both = tabs(expected)
    for tab, card, text in edits:
        change = writing(card, **{("notes", "detail")[tab]: text})
        both[tab].edit(change)
        expected = change(expected)
    assert both[0].id == both[1].id
    assert store.load(both[0].id)[0].cards == expected.cards
