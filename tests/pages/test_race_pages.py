import numpy as np
import pytest

import modelling
from modelling.reports import race_report

VIEWS = {
    "win_probability": ["Curve", "Why it moved", "Pacing", "What if", "New race"],
    "competitors": ["Profile", "Against a rival", "Comebacks", "Actions"],
    "race_models": ["Whole race", "Estimates", "Score error", "Calls", "Held out"],
}


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.replace("\\", "").startswith(label))


def held(app):
    assert not app.exception
    return app.session_state["formline_tab"].analysis


def headline(app):
    assert not app.exception
    return app.subheader[0].value.replace("\\", "")


def view(app, name):
    return app.button_group[0].set_value(name).run()


@pytest.fixture
def with_table(open_page):
    def opened(table, page):
        app = open_page("data")
        app.file_uploader[0].set_value([("races.csv", table.to_csv(index=False).encode(), "text/csv")]).run()
        return app.switch_page(f"pages/{page}.py").run()

    return opened


@pytest.mark.parametrize(
    ("page", "sample"),
    [
        *((page, sample) for page in VIEWS for sample in ("sprint", "lanes")),
        ("win_probability", "laps"),
        ("competitors", "laps"),
    ],
)
def test_every_view_shows_a_finding(open_page, page, sample):
    app = open_page(page, sample=sample)
    views = app.button_group[0].options
    assert set(views) <= set(VIEWS[page])
    assert len({headline(view(app, name)) for name in views}) == len(views) >= 3
    assert not app.error


def test_races_of_many_lengths_have_only_the_whole_race_model(open_page):
    app = open_page("race_models", sample="laps")
    assert headline(view(app, "Held out")).startswith("On races held out")
    assert "races of one length" in view(app, "Whole race").info[0].value


def test_switching_race_stake_and_action_refits_nothing(open_page, monkeypatch):
    app = open_page("win_probability", sample="lanes")
    monkeypatch.setattr(race_report, "analyse_entries", None)
    labelled(app.text_input, "Find a race").set_value("2021 regatta 3 final").run()
    assert labelled(app.selectbox, "Race").options[0].startswith("2021 Regatta 3, final")
    labelled(app.selectbox, "Chance of").select("Top 3 (a medal)").run()
    assert "top-three place" in headline(app)
    slider = view(app, "What if").slider[0]
    assert slider.proto.format in ("%.1f", "%.2f")
    slider.set_value(slider.max).run()
    assert "would have finished" in headline(app)


def test_an_uploaded_race_takes_the_analysis_dates_and_stays_through_the_views(with_table):
    lanes = modelling.read_sample("lanes").head(360)
    app = view(with_table(lanes.assign(date=lanes["date"].dt.strftime("%d/%m/%Y")), "win_probability"), "New race")
    content = b"date,crew,time_500m\n03/04/2024,Millpool,1:28.00\n03/04/2024,Ivybank,1:33.50\n03/04/2024,New,1:33.00\n"
    app.file_uploader[0].set_value(("live.csv", content, "text/csv")).run()
    live = headline(app)
    assert live.startswith("Millpool: ") and live.endswith("of winning at 500 m")
    assert "2024-04-03" in held(app).view["race_uploaded"]
    assert headline(view(app, "Curve")) == live
    assert headline(view(app, "New race")) == live


def test_a_typed_race_is_the_one_in_what_if_and_survives_a_refresh(open_page):
    app = view(open_page("win_probability", sample="lanes"), "New race")
    assert headline(app).endswith("at the start")
    edits = {str(row): {"time_500m": f"1:{30 + row}.00"} for row in range(6)}
    app.session_state[app.dataframe[0].key] = {"edited_rows": edits, "added_rows": [], "deleted_rows": []}
    typed = headline(app.run())
    assert typed.endswith("of winning at 500 m")
    assert headline(open_page("win_probability", analysis=app.query_params["analysis"])) == typed
    view(app, "What if").slider[0].set_value(1.0).run()
    assert "could expect to finish" in headline(app)


def test_a_single_race_has_its_pacing_and_a_draft(with_table):
    app = with_table(modelling.read_sample("lanes").head(6), "win_probability")
    assert "went fastest" in headline(app)
    assert len(race_report.draft(held(app), {})) == 3


def test_two_readings_are_put_to_the_user(with_table):
    lanes = modelling.read_sample("lanes").head(120)
    legs = np.diff(lanes.iloc[:, 4:], prepend=0) * [1, 2, 5, 9]
    table = lanes.iloc[:, :4].assign(**{f"leg{i + 1}": leg for i, leg in enumerate(legs.T)})
    app = with_table(table, "win_probability")
    assert "running time" in app.info[0].value
    labelled(app.button, "Each is one leg's").click().run()
    winners = table.loc[table.iloc[:, 4:].sum(axis=1).groupby(table["race"]).idxmin()].set_index("race")["crew"]
    assert headline(app).startswith(f"{winners[labelled(app.selectbox, 'Race').value]} won")


def test_race_stages_shows_the_order_and_a_slip_is_mended_in_place(open_page):
    app = open_page("race_stages", sample="lanes")
    last = modelling.read_sample("lanes").tail(6).sort_values("time_2000m")
    assert app.dataframe[0].value["Competitor"].tolist() == last["crew"].tolist()
    labelled(app.toggle, "Form from earlier races").set_value(False).run()
    labelled(app.selectbox, "Method").select("sequential").run()
    labelled(app.multiselect, "Stages end at").unselect("500 m").run()
    labelled(app.multiselect, "Known at 1500 m").select("overtakes to 1500 m").run()
    assert [stage.name for stage in held(app).race.stages] == ["1000 m", "1500 m"]
    assert "overtakes to 1500 m" in app.dataframe[0].value
    labelled(app.toggle, "Lap times").set_value(True).run()
    assert "running times" in app.error[0].value
    labelled(app.toggle, "Lap times").set_value(False).run()
    labelled(app.toggle, "Velodrome").set_value(True).run()
    labelled(app.number_input, "Lap (m)").set_value(333.0).run()
    assert held(app).race.sheet.velodrome.lap == 333
    labelled(app.toggle, "Keep only what matters").set_value(True).run()
    assert any("Left out by selection" in caption.value for caption in app.caption)
    assert not app.error


def test_a_covariate_from_a_later_stage_must_be_vouched_for(open_page):
    app = open_page("race_stages", sample="sprint")
    labelled(app.multiselect, "Known at the start").select("overtakes_250m").run()
    assert "may not be known" in app.error[0].value
    app.checkbox[0].check().run()
    assert held(app).race.vouched == ("overtakes_250m",)
    assert not app.error


@pytest.mark.parametrize("sample", ["sprint", "laps"])
def test_any_choice_of_layout_gives_a_page_and_not_a_fault(open_page, sample):
    app = open_page("race_stages", sample=sample)
    for layout in labelled(app.selectbox, "One row is").options[::-1]:
        labelled(app.selectbox, "One row is").select(layout).run()
        assert not app.exception
        assert labelled(app.selectbox, "One row is").value == layout
