import pandas as pd

NAMES = ["=1+1", "<b>x</b>", "![a](b)", "%{y}"]


def begin(visitor, title):
    visitor.page.get_by_role("radio", name=title, exact=True).click()
    return visitor.settle()


def choose(visitor, label, *options):
    for option in options:
        visitor.select(label, option)


def enter(visitor, label, text):
    box = visitor.page.get_by_label(label, exact=True)
    box.fill(text)
    box.press("Enter")
    return visitor.settle()


def prepared(visitor):
    return pd.read_csv(visitor.download(visitor.page.get_by_role("button", name="Download all rows as CSV")))


def test_the_formula_one_files_are_joined_by_clicks(visitor, shared):
    folder = shared / "data/formula_one"
    visitor.open().upload(*(folder / "as_downloaded").iterdir()).go("Prepare")
    for _ in range(3):  # each table in turn is offered, with its keys
        begin(visitor, "Join").click("Add this step")
    assert visitor.text().count("65,617 matched, 0 unmatched, 0 multiplied") == 3

    choose(begin(visitor, "Combine columns"), "Columns, in order", "year", "name")
    enter(visitor, "Name of the new column", "race").click("Add this step")
    begin(visitor, "New column").select("Take", "milliseconds").select("Operation", "divided by")
    enter(enter(visitor, "Number", "1000"), "Name of the new column", "lap_time").click("Add this step")
    for column, values, into in (("grid", "0", "20"), ("positiontext", "R", "DNF"), ("positiontext", "D", "DSQ")):
        choose(begin(visitor, "Merge labels").select("Column", column), "Values", *values)
        enter(visitor, "Become", into).click("Add this step")

    ours = prepared(visitor).rename(columns={"surname": "driver", "positiontext": "place"})
    laps = pd.read_csv(folder / "laps.csv.gz")
    order = ["date", "driver", "lap"]
    pd.testing.assert_frame_equal(
        ours[list(laps)].sort_values(order, ignore_index=True), laps.sort_values(order, ignore_index=True)
    )


def test_awkward_names_show_as_typed(visitor, tmp_path):
    files = [tmp_path / "a.csv", tmp_path / "b.xlsx"]
    pd.DataFrame({"team": NAMES, "goals": [1, 2, 3, NAMES[2]]}).to_csv(files[0], index=False)
    pd.DataFrame({"team": NAMES[1:], "goals": [4, 5, 6]}).to_excel(files[1], index=False)
    text = visitor.open().upload(*files).text()
    assert "7 rows" in text and "now missing: '![a](b)'" in text

    visitor.go("Prepare").click("One column").select("Column to look at", "team")
    ticks = visitor.page.locator(".st-key-finding_distribution .ytick")
    ticks.filter(has_text="=1+1").wait_for()
    assert sorted(ticks.all_text_contents()) == sorted(NAMES)
    begin(visitor, "Filter rows").select("Action", "Leave out rows").select("Column", "team").select("With", "<b>x</b>")
    assert "Leave out team <b>x</b>" in visitor.click("Add this step").text()
    assert set(prepared(visitor).team) == {"'=1+1", "![a](b)", "%{y}"}
