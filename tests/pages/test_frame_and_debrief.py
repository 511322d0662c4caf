import os
from pathlib import Path

import pytest
import streamlit as st
from streamlit.runtime.context import ContextProxy
from streamlit.testing.v1 import AppTest

from modelling import InputError, open_analysis
from modelling.saving import account, store

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "tests" / "formats" / "v1.formline"


def held(app):
    return app.session_state["formline_tab"].analysis


def said(elements):
    return " ".join(element.value.replace("\\", "") for element in elements)


def offered(app, content):
    uploader = next(box for box in app.file_uploader if box.label == "Open a saved analysis")
    return uploader.set_value(("work.formline", content, "application/zip")).run()


@pytest.fixture
def saved():
    return store.save(open_analysis(EXAMPLE), None).id


def test_a_deep_link_to_a_new_server_gets_its_frame_and_sample():
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.query_params["sample"] = "sprint"
    app.switch_page("pages/debrief.py").run()
    assert not app.exception
    assert "Simulated data" in said(app.markdown)
    assert list(app.query_params) == ["analysis"]


def test_a_page_without_data_offers_the_samples(open_page):
    app = open_page("debrief")
    assert "needs data" in said(app.info)
    assert len(held(app.button(key="sample_sprint").click().run()).data.table) == 367


@pytest.mark.parametrize(("query", "message"), [({"sample": "chess"}, "chess"), ({"analysis": "0" * 32}, "No saved")])
def test_a_wrong_address_is_explained(query, message):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.query_params.update(query)
    assert message in said(app.run().error)
    assert not app.exception


def test_an_input_error_in_a_page_is_a_plain_message(open_page, monkeypatch):
    def refuse():
        raise InputError("Mend *this*.")

    monkeypatch.setattr("pages.shared.state.require_data", refuse)
    assert open_page("debrief").error[0].value == r"Mend \*this\*\."


def test_new_data_keeps_the_cards_and_the_earlier_analysis(open_page, saved):
    app = open_page("debrief", analysis=saved, sample="sprint")
    earlier, _ = store.load(saved)
    assert (held(app).cards, held(app).season, held(app).race) == (earlier.cards, None, None)
    assert earlier.season is not None
    assert len(store.recent(5)) == 2


def test_cards_are_edited_moved_removed_and_brought_back(open_page, saved):
    app = open_page("debrief", analysis=saved)
    first, second = (card.id for card in held(app).cards)
    app.text_area(key=f"notes_{first}").set_value("Hold the rate")
    app.button(key=f"Down_{first}").click().run()
    app.text_input(key=f"video_{first}").set_value("javascript:alert(1)").run()
    assert "A video link must" in said(app.error)
    assert app.text_input(key=f"video_{first}").value == "javascript:alert(1)"
    assert not app.text_input(key=f"video_{first}").set_value(" youtu.be/abc ").run().error
    app.button(key=f"Remove_{second}").click().run()
    assert [card.id for card in store.load(saved)[0].cards] == [first]
    assert held(app.button(key="remove_all").click().run()).cards == ()
    app.button(key="undo").click().run().button(key="undo").click().run()
    kept = [(card.id, card.notes, card.video) for card in store.load(saved)[0].cards]
    assert kept == [(second, "", ""), (first, "Hold the rate", "https://youtu.be/abc")]


def test_a_refused_file_leaves_the_work_alone(open_page, saved):
    app = open_page("data", analysis=saved)
    before = held(app)
    assert "cut short" in said(offered(app, EXAMPLE.read_bytes()[:-100]).error)
    assert held(app) is before


def test_a_failed_save_is_shown_until_one_succeeds(open_page, saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    app = open_page("debrief", analysis=saved)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        app.text_input(key="title").set_value("Unsaved").run()
    assert "No space left" in said(app.warning)
    assert held(app).title == "Unsaved" != store.load(saved)[0].title
    assert not app.text_input(key="title").set_value("Saved").run().warning


def test_a_recent_analysis_is_reopened_and_deleted(open_page, saved):
    app = open_page("data", key=account.key()).button(key=f"reopen_{saved}").click().run()
    assert held(app).cards == open_analysis(EXAMPLE).cards
    app.switch_page("pages/debrief.py").run().button(key=f"delete_{saved}").click().run()
    assert (held(app).cards, store.recent(5), app.query_params) == ((), [], {})


def test_a_folder_that_refuses_a_delete_gives_a_message_and_keeps_the_analysis(open_page, saved, monkeypatch):
    def refuse(*_, **__):  # a read-only folder would not stop tests that run as root
        raise PermissionError(13, "Permission denied")

    app = open_page("debrief", analysis=saved)
    monkeypatch.setattr(os, "unlink", refuse)
    assert "could not be deleted: Permission denied" in said(app.button(key=f"delete_{saved}").click().run().error)
    assert not app.exception
    assert held(app).cards == store.load(saved)[0].cards == open_analysis(EXAMPLE).cards


def lists(app, saved):
    return f"reopen_{saved}" in [button.key for button in app.button]


def test_recent_analyses_are_listed_only_by_the_private_link(open_page, saved, monkeypatch):
    key, ticket = account.key(), account.ticket()
    assert [lists(open_page("data", **query), saved) for query in ({}, {"key": key[:-1]}, {"key": "é"})] == [False] * 3
    assert [lists(open_page("data", key=ticket), saved) for _ in range(2)] == [True, False]
    app = open_page("data", key=key)
    assert lists(app, saved)
    assert "key" not in app.query_params
    monkeypatch.setattr(ContextProxy, "cookies", {"formline_key": key})
    assert lists(open_page("data"), saved)


@pytest.mark.parametrize(
    "options",
    [{"server.address": "0.0.0.0"}, {"server.allowedHosts": []}, {"server.allowedHosts": ["localhost", "club.test"]}],
)
def test_recent_analyses_are_not_listed_when_hosted(open_page, saved, monkeypatch, options):
    option = st.get_option
    monkeypatch.setattr(st, "get_option", lambda name: options.get(name, option(name)))
    assert not lists(open_page("data", key=account.key()), saved)
