import numpy as np
import pandas as pd
import pytest

import modelling

PAPER = "goals ~ hthg + htag + sa + fouls + cards + home1h + away1h + offset(log(players))"


def unit_lines(visitor):
    return [trace for trace in visitor.traces("trajectories") if trace["meta"] == "unit"]


def log_slope(line):
    return np.polyfit(line["x"], np.log(line["y"]), 1)[0]


@pytest.fixture(params=["real", "simulated"])
def season_files(request, tmp_path):
    """Six season files of two leagues, and their three seasons."""
    if request.param == "real":
        folder = request.getfixturevalue("shared") / "data/football/as_downloaded"
        return [folder / f"{league} ({i}).csv" for league in ("D1", "I1") for i in (6, 7, 8)], 2005
    chosen = modelling.read_sample("football").query("season < '2018' and league < 'M'")
    for i, (_, matches) in enumerate(chosen.groupby(["league", "season"])):
        matches.to_csv(tmp_path / f"simulated {i}.csv", index=False)
    return sorted(tmp_path.glob("*.csv")), 2015


def test_season_files_reach_one_trajectory_a_season(visitor, season_files):
    files, first = season_files
    visitor.open().upload(*files).go("Levels")
    levels = visitor.page.locator(".st-key-model_Levels--outermost-first")
    levels.get_by_role("button", name="Clear all").click()
    visitor.settle().select("Levels, outermost first", "season")
    visitor.page.locator(".st-key-slopes_season").get_by_text("sa", exact=True).click()
    lines = unit_lines(visitor.settle().go("Season trajectories"))

    fit = modelling.fit_multilevel(modelling.read_football(*files), f"{PAPER} + (1 + sa | season)")
    assert [line["name"] for line in lines] == [f"{year}/{year % 100 + 1:02}" for year in range(first, first + 3)]
    slopes = fit.coefficients.loc["sa", "estimate"] + fit.group_effects("season")["sa"]
    assert [log_slope(line) for line in lines] == pytest.approx(list(slopes), abs=1e-6)


def test_the_football_paper_by_point_and_click(visitor, shared):
    file = shared / "data/football/paper_matches.csv"
    visitor.open().upload(file).go("Season trajectories")
    for caution in ("jumps after 2006/07", "322 matches were left out", "all of Bundesliga 2005/06", "Two leagues"):
        assert caution in visitor.text()

    def downloaded(key):
        return pd.read_csv(visitor.download(visitor.page.locator(f".st-key-csv_{key} button")), index_col=0)

    for name, levels, circles, count in (
        ("Random intercept", "(1 | season)", ["U₀"], 10),
        ("Random coefficient", "(1 + sa | season)", ["U₀", "U₁"], 10),
        ("Three levels", "(1 | league:season) + (1 + sa | league)", ["U₀", "V₀", "V₁"], 19),
    ):
        fit = modelling.fit_multilevel(pd.read_csv(file), f"{PAPER} + {levels}")
        visitor.go("Levels").click(name).traces("diagram")  # Figures 1, 3 and 5
        assert visitor.page.locator(".st-key-finding_diagram .textpoint").all_text_contents() == circles

        lines = unit_lines(visitor.go("Season trajectories"))  # Figures 2 and 4
        assert len(lines) == count
        slopes = fit.coefficients.loc["sa", "estimate"] + fit.group_effects(next(iter(fit.covariances))).get("sa", 0)
        assert np.allclose([log_slope(line) for line in lines], slopes, atol=1e-6)

        visitor.go("Effects").click("Tables")  # Tables 2, 4 and 6, then 3, 5, 7 and 8
        expected = pd.concat([fit.coefficients, fit.variances])[["estimate", "se"]].to_numpy()
        parameters = downloaded("parameters")[["estimate", "se"]]
        assert list(parameters["estimate"][8:10]) == pytest.approx([np.log(11), 1])
        assert np.delete(parameters.to_numpy(), [8, 9], 0) == pytest.approx(expected, abs=1e-8, nan_ok=True)
        shown = visitor.page.locator(".st-key-finding_parameters td").nth(1).text_content()
        assert float(shown) == pytest.approx(fit.coefficients["estimate"].iloc[0], abs=1e-4)
        for i, level in enumerate(fit.covariances, 1):
            assert downloaded(f"units_{i}").to_numpy() == pytest.approx(fit.group_effects(level).to_numpy(), abs=1e-8)


def test_a_hundred_seasons_share_a_short_legend(visitor, shared):
    visitor.open().upload(shared / "data/football/five_leagues.csv.gz")
    eras = unit_lines(visitor.go("Season trajectories"))
    assert sum(len(set(era["text"]) - {None}) for era in eras) == 109
    assert visitor.page.locator(".st-key-finding_trajectories .legendtext").count() <= 6


@pytest.mark.parametrize("held_down", [0, 300])
def test_typing_a_formula_and_clicking_a_slope_makes_both_changes(visitor, held_down):
    formula = visitor.open("levels?sample=football").page.get_by_role("textbox", name="Formula")
    formula.fill("cards ~ sa+fouls + (1|league:season)")
    visitor.page.locator(".st-key-slopes_league-season").get_by_text("fouls", exact=True).click(delay=held_down)
    visitor.settle()
    assert formula.input_value() == "cards ~ sa + fouls + (1 + fouls | league:season)"
