import pytest

from tests.tables.football_site import site as site

ROWS = b"team,date,goals\nAlba,2024-01-13,1\nBra,2024-01-20,2\n"
TIMES = b"crew,year,time\nA,2020,6:05.2\nB,2020,6:12.0\nA,2021,6:10.0\nB,2021,6:01.3\n"


def loaded(app):
    return app.session_state["formline_tab"].analysis.data


def ran(widget):
    app = widget.run()
    assert not app.exception
    return app


def upload(app, *contents):
    files = [(f"{i}.csv", content, "text/csv") for i, content in enumerate(contents)]
    return ran(app.file_uploader[0].set_value(files))


def labelled(widgets, words):
    return next(widget for widget in widgets if words in widget.label.replace("\\", ""))


def click(app, words):
    return ran(labelled(app.button, words).click())


def fill(app, **values):
    """Sets the editor's widgets, each named by its field."""
    for field, value in values.items():
        widgets = [*app.selectbox, *app.multiselect, *app.text_input, *app.number_input, *app.checkbox, *app.radio]
        ran(next(w for w in widgets if f"_{field}_" in f"{w.key}_" and w.key.startswith("form_")).set_value(value))
    return app


def add_step(app, title, **values):
    ran(labelled(app.button_group, "Add a step").set_value(title))
    return click(fill(app, **values), "Add this step")


def preparing(open_page, *contents):
    return ran(upload(open_page("data"), *contents).switch_page("pages/prepare.py"))


def test_a_bad_file_leaves_the_loaded_data_and_does_not_block_the_next(open_page):
    app = upload(upload(open_page("data"), ROWS), b"%PDF-1.7")
    assert "PDF" in app.error[0].value and not app.file_uploader[0].value
    assert loaded(app).table.goals.tolist() == [1, 2]
    assert len(loaded(upload(app, TIMES)).table) == 4 and not app.error


def test_files_can_be_added_in_turn(open_page):
    app = upload(open_page("data"), ROWS)
    ran(labelled(app.toggle, "Add to the files").set_value(True))
    upload(app, b"goals,team,date\n5,Cuneo,2024-02-17\n")
    assert loaded(upload(app, b"goals,team,date\n6,Alba,2024-02-24\n")).table.goals.tolist() == [1, 2, 5, 6]


def test_a_newer_copy_takes_the_older_ones_place(open_page):
    app = upload(open_page("data"), ROWS)
    ran(labelled(app.toggle, "Add to the files").set_value(True))
    assert loaded(upload(app, ROWS + b"Cuneo,2024-02-17,5\n")).table.goals.tolist() == [1, 2, 5]
    assert any("newer copy" in note.value for note in app.info)


def test_an_ambiguous_date_is_asked_about(open_page):
    app = upload(open_page("data"), b"team,date,goals\nAlba,01/02/2024,1\n")
    assert loaded(app) is None
    assert loaded(click(app, "2 January 2024")).table.date[0].month == 1


def test_the_encoding_is_chosen_beside_the_names_that_it_changes(open_page):
    app = upload(open_page("data"), "team,goals\nŁódź,1\nLech,2\n".encode("cp1250"))
    box = labelled(app.selectbox, "spelt")
    assert "Łódź · Central European" in box.options
    assert loaded(ran(box.set_value("cp1250"))).table.team[0] == "Łódź"
    assert not loaded(app).receipt.warnings


def test_the_header_row_can_be_changed(open_page):
    app = upload(open_page("data"), b"who,first,second\nname,goals,shots\nA,1,5\nB,2,6\nC,2,8\n")
    assert list(loaded(app).table) == ["name", "goals", "shots"]
    box = labelled(app.number_input, "Row with the column names")
    assert box.value == 2 and list(loaded(ran(box.set_value(1))).table) == ["who", "first", "second"]


def test_minutes_taken_for_hours_are_mended_by_one_click(open_page):
    app = upload(open_page("data"), b"athlete,time\nA,19:12:00\nB,19:26:00\nC,19:41:00\n")
    assert loaded(click(app, "as minutes and seconds")).table.time.tolist() == [1152, 1166, 1181]


def test_the_download_waits_for_a_click(open_page, site):
    app = open_page("data")
    assert not site.asked
    assert len(loaded(click(app, "Download and load")).files) == len(site.asked) == 20


def test_a_download_that_fails_leaves_the_loaded_data(open_page, site):
    site.status = 503
    app = click(upload(open_page("data"), ROWS), "Download and load")
    assert "503" in app.error[0].value and len(loaded(app).table) == 2


def test_a_step_is_added_edited_removed_and_undone(open_page):
    app = add_step(preparing(open_page, TIMES), "Filter rows", column="time", high="6:10")
    assert loaded(app).steps[0].high == 370 and len(loaded(app).table) == 3
    assert any("up to 6:10.00" in text.value.replace("\\", "") for text in app.markdown)
    click(fill(click(app, "Edit"), high="6:06"), "Save this step")
    assert loaded(app).table.time.tolist() == [365.2, 361.3]
    assert len(loaded(click(app, "Remove")).table) == 4
    assert len(loaded(click(app, "Undo")).table) == 2
    assert len(loaded(click(app, "Undo")).table) == 3


@pytest.mark.parametrize(
    ("title", "values", "column", "expected"),
    [
        ("New column", {"left": "year", "sign": "-", "number": 2000.0}, "year_minus_2000", [20, 20, 21, 21]),
        ("New column", {"way": "Type an expression", "expression": "time < 6:10"}, "new_column", [1, 0, 0, 1]),
        ("Rename", {"column": "crew", "to": "boat"}, "boat", list("ABAB")),
        ("Change type", {"column": "time", "kind_time": "label"}, "time", ["6:05.2", "6:12.0", "6:10.0", "6:01.3"]),
        ("Merge labels", {"column": "crew", "labels": ["B"], "into": "A"}, "crew", list("AAAA")),
        ("Summarise", {"by": ["crew"], "summarised": ["time"], "of_time": ["min"]}, "lowest_time", [365.2, 361.3]),
        ("Best of each", {"by": ["crew"], "column": "time", "lowest": True}, "year", [2020, 2021]),
        ("Lag or rolling", {"column": "year", "within": ["crew"], "order": "year"}, "earlier_year", [2020, 2020]),
        ("Combine columns", {"columns": ["year", "crew"]}, "year_crew", ["2020 A", "2020 B", "2021 A", "2021 B"]),
        ("Long to wide", {"by": ["crew"], "names": "year", "values": "time"}, "time_2021", [370, 361.3]),
        ("Wide to long", {"columns": ["year", "time"]}, "which", ["year", "time"] * 4),
    ],
)
def test_each_form_makes_its_step_and_opens_on_it_again(open_page, title, values, column, expected):
    app = add_step(preparing(open_page, TIMES), title, **values)
    steps = loaded(app).steps
    assert loaded(app).table[column].dropna().tolist() == expected
    assert loaded(click(click(app, "Edit"), "Save this step")).steps == steps and not app.error


def test_a_step_that_cannot_be_taken_says_why_and_changes_nothing(open_page):
    app = add_step(preparing(open_page, TIMES), "Filter rows", column="year", low="2050")
    assert "No row is left" in app.error[0].value
    assert not loaded(app).steps


@pytest.mark.parametrize("page", ["data", "prepare"])
def test_the_browser_is_sent_only_the_top_of_the_table(open_page, page):
    assert max(len(frame.value) for frame in open_page(page, sample="football").dataframe) <= 200
