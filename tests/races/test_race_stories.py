"""Curves, what is said about them, and their charts."""

import json
from dataclasses import replace

import numpy as np
import pytest
from plotly.graph_objects import Figure

import modelling
from modelling import InputError
from modelling.charts import race_bars
from modelling.races import model_findings, one_race, profiles, sentences, story, wording
from modelling.races.analysed_races import analyse_entries
from modelling.races.proposal import propose_matches
from modelling.races.specification import Stage
from modelling.sequential.chain import METHODS
from modelling.wording import figures

both = pytest.mark.parametrize("kind", ["regatta", "sprint"])


@pytest.fixture
def analysed(request, kind):
    return request.getfixturevalue(kind)


def assert_sound(findings):
    for finding in findings:
        assert finding.headline
        assert not {"nan", "nan%", "inf", "None"} & set(
            f"{finding.headline} {finding.detail}".replace(".", " ").split()
        )
        if finding.figure:
            Figure(json.loads(finding.figure.to_json()))


@both
def test_the_parts_of_all_swings_add_up_to_the_end_less_the_start(analysed):
    curves = analysed.everything
    total = sum(np.nan_to_num(part) for (point, _), part in curves.parts.items() if point != "Start")
    assert total == pytest.approx(curves.chance[:, -1] - curves.chance[:, 0])


def test_a_rider_is_followed_from_either_side_of_the_sheet(sprint):
    table = modelling.read_sample("sprint")
    name, curves = table.opponent[0], sprint.everything
    chances = sprint.model.win_probability(table).to_numpy()
    own = np.vstack([chances[table.rider == name], 1 - chances[table.opponent == name]])
    assert curves.chance[profiles.rows_of(sprint, name), :-1] == pytest.approx(own)
    assert 0 < (table.rider == name).sum() < len(own)


def test_an_action_is_credited_to_whoever_made_it(sprint):
    race = modelling.read_sample("sprint").query("opponent_overtakes_250m == 1").iloc[0]
    curves = sprint.curves(race.race)
    for name, sign in ((race.rider, "−"), (race.opponent, "+")):
        assert f"{race.opponent} overtakes: {sign}" in " ".join(one_race.commentary(curves, name))


def test_an_unfinished_race_gets_the_same_curve_so_far(lanes, regatta):
    race = lanes.tail(6)
    name, live = race.race.iloc[0], race.drop(columns=["time_1500m", "time_2000m"])
    curves = regatta.curves(name, regatta.new_races(live))
    assert curves.chance[:, :3] == pytest.approx(regatta.curves(name).chance[:, :3])
    assert np.isnan(curves.chance[:, 3:]).all()
    assert one_race.curve(regatta, curves, race.crew.iloc[0]).headline.endswith("to win at 1000 m")
    with pytest.raises(InputError, match="cannot be right"):
        regatta.new_races(live.assign(time_1000m=live.time_1000m * 60))


def test_going_faster_helps_from_that_stage_on(regatta):
    curves = regatta.curves(regatta.featured)
    name = curves.competitors[1]
    row, lever = curves.index(name), one_race.levers(regatta, curves, name)["Seconds faster between 500 m and 1000 m"]
    gain = one_race.changed(regatta, curves, name, lever, 1.0).chance[row] - curves.chance[row]
    assert np.sign(gain[:-1]).tolist() == [0, 0, 1, 1]


def test_a_planted_habit_shows_in_the_profile(lanes, analyse):
    name = lanes.groupby("crew").time_2000m.mean().idxmin()
    fade = lanes.crew.eq(name) * 6.0
    analysed = analyse(lanes.assign(time_2000m=lanes.time_2000m + fade))
    headline = profiles.profile(analysed, name, profiles.rows_of(analysed, name)).headline
    assert headline == f"{name} tends to lose ground between 1500 m and the finish"


def test_the_biggest_comeback_is_the_winners_lowest_chance(sprint):
    table = modelling.read_sample("sprint")
    chances = sprint.model.win_probability(table).iloc[:, 1:]
    lowest = chances.where(table.won == 1, 1 - chances).min(axis=1).idxmin()
    assert profiles.comebacks(sprint).table["Race"][0] == table.race[lowest]


def test_a_debrief_looks_back_only_on_earlier_races(lanes, regatta):
    assert "too few races to tell" in story.draft(regatta, lanes.race[0], lanes.crew[0])[-1].headline
    last = lanes.iloc[-1]
    earlier = ((lanes.crew == last.crew) & (lanes.date < last.date)).sum()
    assert f"of {earlier} races" in story.draft(regatta, last.race, last.crew)[-1].detail


def test_every_competitor_of_an_awkward_race_has_a_story(lanes, analyse):
    table = lanes.copy()
    table.loc[0, "time_500m":] = table.loc[1, "time_1000m":] = table.loc[2, "time_2000m"] = np.nan
    table.loc[3, "crew"], table.loc[4, "crew"] = None, "<b>%{y}</b>"
    table.loc[6:11, "time_1000m":] = table.loc[12:17, "time_500m":] = np.nan
    analysed = analyse(table.drop(index=range(19, 24)))
    for race in lanes.race[:24].unique():
        curves = analysed.curves(race)
        for name in curves.competitors:
            findings = story.draft(analysed, race, name)
            assert_sound(findings)
            assert all("<b>%{y}" not in str(f.figure.to_dict()) for f in findings if f.figure)


@both
def test_every_finding_is_well_formed(analysed):
    fits = {m: analyse_entries(analysed.entries, replace(analysed.specification, method=m)) for m in METHODS}
    models, race = {method: fit.model for method, fit in fits.items()}, analysed.featured
    curves, stage = analysed.curves(race), list(analysed.model.stages)[-1]
    name, checks = curves.competitors[0], analysed.held_out()
    label, lever = next(iter(one_race.levers(analysed, curves, name).items()))
    assert_sound(
        [
            *story.draft(analysed, race, name),
            one_race.three_methods(fits, "naive", race, name),
            one_race.what_if(analysed, curves, name, label, lever, lever.most),
            profiles.action_values(analysed),
            model_findings.response(models, stage, analysed.model.covariates[stage][0]),
            model_findings.discrimination(models, 0),
            model_findings.beyond_favourite(models),
            model_findings.held_out(checks),
            model_findings.calibration(checks, stage),
        ]
    )
    assert len(story.result_tables(analysed)["Win probability"]) == len(analysed.everything.who)


@both
def test_a_strength_raised_the_chance_and_a_weakness_lowered_it(analysed):
    seen = set()
    for race in analysed.races[:6]:
        for name in analysed.curves(race).competitors:
            for card in story.draft(analysed, race, name)[2:4]:
                seen.add(kind := card.headline.partition(":")[0])
                wrong = {"A strength": ("fell", "defeat", " lost "), "To work on": ("rose", "a win", " gained ")}
                assert not any(word in card.headline + card.detail for word in wrong.get(kind, ()))
    assert {"A strength", "To work on"} <= seen


def test_a_stage_that_swung_nearly_as_far_as_the_turning_point_is_named(regatta):
    curves = replace(regatta.everything, chance=np.array([[0.44, 0.47, 0.29, 0.1, 0], [0.1, 0.3, 0.1, 0.05, 0]]))
    assert curves.turning_point(0) == 3
    assert sentences.close_second(curves, 0) == "The chance moved about as far between 500 m and 1000 m."
    assert not sentences.close_second(curves, 1)


def test_the_waterfall_stays_between_nothing_and_certainty():
    bars = race_bars.waterfall([("500 m", 0.95, [("Pace", 0.3), ("All else", -0.15)])]).data[0]
    assert bars["base"] == pytest.approx([0.8, 0.65])
    assert bars["x"] == pytest.approx([-0.15, 0.3])
    bars = race_bars.waterfall([("500 m", 0.6, [("Pace", 0.7), ("All else", -0.6)])]).data[0]
    assert np.add(bars["base"], bars["x"]) == pytest.approx([0, 0.6])


def test_a_measurement_is_given_beside_its_usual_value(sprint):
    table = modelling.read_sample("sprint")
    race = table.loc[table.metres_closed_500m.idxmax()]
    said = " ".join(one_race.commentary(sprint.curves(race.race), race.opponent))
    assert f"Metres closed for {race.rider} ({race.metres_closed_500m:g}, usually " in said
    assert wording.against_usual(1.0072, 1.011) == "1.007, usually 1.011"
    assert wording.against_usual(1250, -3) == "1,250, usually −3"


def test_a_drawn_match_is_nobodys_win():
    table = modelling.read_sample("football").head(600)
    analysed = modelling.analyse_races(table, replace(propose_matches(table), replicates=25))
    margin = table.home_goals - table.away_goals
    assert analysed.model.n_races == (margin != 0).sum()
    match = table[margin == 0].iloc[0]
    curves = analysed.curves(f"{match.home_team} v {match.away_team}, {match.date:%Y-%m-%d}")
    assert curves.chance[0, 0] == pytest.approx((margin > 0).sum() / (margin != 0).sum(), abs=1e-3)
    cards = story.draft(analysed, curves.who["race"][0], match.away_team)
    assert_sound(cards)
    assert cards[0].headline.startswith(f"{match.away_team} drew")
    assert "if someone does" in cards[0].detail


@pytest.mark.parametrize(("start", "half", "reason"), [((), ("sa",), "whole match"), (("hthg",), (), "half-time")])
def test_a_match_is_not_told_its_own_future(start, half, reason):
    table = modelling.read_sample("football").head(600)
    chosen = replace(propose_matches(table), stages=(Stage("Start", start), Stage("Half time", half)))
    with pytest.raises(InputError, match=reason):
        modelling.analyse_races(table, chosen)


def test_an_open_race_is_never_called_certain():
    assert [figures.percent(p) for p in (0, 1e-9, 0.006, 0.5, 0.995, 1)] == ["0%", "<1%", "1%", "50%", ">99%", "100%"]
    assert [figures.clock(s) for s in (9.5, 101.23, 119.999)] == ["9.50", "1:41.23", "2:00.00"]
