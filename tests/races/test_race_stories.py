"""What is said about races, recomputed from their tables, and their charts."""

import json
from dataclasses import replace

import numpy as np
import pytest
from plotly.graph_objects import Figure

import modelling
from benchmarks.race_designs import ROWING_TIMES as TIMES
from benchmarks.race_designs import fields
from modelling.charts import race_bars
from modelling.races import holding_out, model_findings, one_race, pacing, profiles, sentences, story, what_if
from modelling.races.analysed_races import analyse_entries
from modelling.races.finder import RaceFinder
from modelling.races.proposal import propose
from modelling.races.race_reading import read_entries
from modelling.races.stakes import Stake
from modelling.sequential.chain import METHODS
from modelling.wording.figures import clock

every_kind = pytest.mark.parametrize("kind", ["regatta", "staged", "sprint", "karts"])


@pytest.fixture
def analysed(request, kind):
    return request.getfixturevalue(kind)


def assert_sound(findings):
    for finding in findings:
        assert finding.headline
        words = f"{finding.headline} {finding.detail}".replace(".", " ").replace(",", " ").split()
        assert not {"nan", "nan%", "inf", "None"} & set(words)
        if finding.figure:
            Figure(json.loads(finding.figure.to_json()))


@every_kind
@pytest.mark.parametrize("top", [1, 3])
def test_the_parts_of_each_swing_add_up_to_it(analysed, top):
    for race in analysed.races[:3]:
        curves = analysed.curves(race, stake=Stake(top))
        assert sum(curves.parts.values())[:, 1:] == pytest.approx(np.diff(curves.chance), abs=1e-8)


def test_a_rider_is_followed_from_either_side_of_the_sheet(sprint):
    table = modelling.read_sample("sprint")
    name, chances = table.opponent[0], sprint.model.win_probability(table.join(sprint.entries.form)).to_numpy()
    own = np.vstack([chances[table.rider == name], 1 - chances[table.opponent == name]])
    assert sprint.everything.chance[profiles.rows_of(sprint.entries, name), :-1] == pytest.approx(own)


def test_an_action_is_credited_to_whoever_made_it(sprint, analyse):
    table = modelling.read_sample("sprint").rename(columns={"opponent_overtakes_250m": "passes_250m"})
    race = table.query("passes_250m == 1").iloc[0]
    told = analyse(table, sheet=replace(propose(table).sheet, theirs=("passes_250m",)))
    for analysed, action in ((sprint, "overtakes"), (told, "passes")):
        for name, sign in ((race.rider, "−"), (race.opponent, "+")):
            assert f"{race.opponent} {action} {sign}" in " ".join(one_race.commentary(analysed.curves(race.race), name))


def test_a_measurement_is_given_beside_its_usual_value(sprint):
    table = modelling.read_sample("sprint")
    race = table.loc[table.metres_closed_500m.idxmax()]
    said = " ".join(one_race.commentary(sprint.curves(race.race), race.opponent))
    assert f"Metres closed for {race.rider} ({race.metres_closed_500m:g}, usually " in said
    assert sentences.against_usual(1.0072, 1.011) == "1.007, usually 1.011"


def test_a_draft_says_the_place_and_names_the_stretches_by_the_clock(lanes, regatta):
    for name in regatta.races[:3]:
        race = lanes[lanes["race"] == name].sort_values("time_2000m")
        crews, splits = race["crew"].tolist(), np.diff(race[TIMES], prepend=0)
        cards = story.draft(regatta, name, crews[1])
        assert cards["curve"].headline.startswith(f"{crews[1]} finished second")
        assert (
            f"{clock(race['time_2000m'].iloc[1])}, {np.diff(race['time_2000m'])[0]:.2f} s behind"
            in cards["curve"].detail
        )
        ends, gained = ["the start", "500 m", "1000 m", "1500 m", "the finish"], splits[0] - splits[1]
        for card, at in (("strength", gained.argmax()), ("to work on", gained.argmin())):
            verb = f"gained {gained[at]:.2f} s on" if gained[at] > 0 else f"lost {-gained[at]:.2f} s to"
            assert cards[card].headline.endswith(f"{verb} {crews[0]} between {ends[at]} and {ends[at + 1]}")
        assert story.draft(regatta, name, crews[5])["curve"].headline.startswith(f"{crews[5]} finished 6th")


def test_the_draft_picks_the_stake_that_was_in_play(rowing):
    race = rowing.entries.of_race("2014 Amsterdam M8+ FA #276")
    picked = {crew: one_race.stake_in_play(rowing, race, crew) for crew in ("GBR", "POL", "RUS")}
    assert picked == {"GBR": Stake(1), "POL": Stake(3), "RUS": Stake(between=("RUS", "FRA"))}


def test_pacing_needs_one_race_and_no_model(lanes):
    table = lanes.head(6)
    entries = read_entries(table, propose(table).sheet)
    found = pacing.pacing(entries, entries.of_race(table.race[0]), table.crew[0])
    own = next(trace for trace in found.figure.data if trace["name"] == table.crew[0])
    assert own["y"] == pytest.approx(table.time_2000m[0] / 4 / np.diff(table.loc[0, TIMES].astype(float), prepend=0))
    assert list(story.by_the_clock(entries, table.race[0], table.crew[0])) == ["pacing", "strength", "to work on"]


def test_a_rival_is_measured_over_every_meeting(lanes, regatta):
    times = lanes.pivot(index="race", columns="crew", values="time_2000m")
    us = lanes.crew[0]
    them = pacing.rivals(regatta.entries, us)[0]
    met = times[[us, them]].dropna()
    found = pacing.against_rival(regatta.entries, us, them)
    assert found.headline.startswith(f"{us} finished ahead of {them} in {(met[us] < met[them]).sum()} of {len(met)} ")
    assert sum(found.figure.data[0]["x"]) == pytest.approx((met[them] - met[us]).mean())


def test_a_fast_start_is_paid_for_as_it_is_in_the_data():
    rng = np.random.default_rng(0)
    table = fields(rng, 300, ability=0.0)
    eager = rng.normal(0, 3, len(table))
    table[TIMES] += np.outer(eager, [-1, -1, -1, 0])
    analysed = modelling.analyse_races(table)
    curves = analysed.curves(analysed.races[0])
    name, finish = curves.competitors[1], curves.seconds[1, -1]
    pattern = what_if.pattern(analysed.entries, curves.entries)
    assert pattern.knock_on[3, 0] == pytest.approx(-9 / (9 + 1.2**2 + 0.5**2), abs=0.12)
    assert "the rest of the race being" in what_if.faster(analysed, curves, name, pattern, 0, 2.0, False).detail
    for section in (0, 3):
        free = what_if.faster(analysed, curves, name, pattern, section, finish - curves.seconds[0, -1] + 0.5, True)
        assert free.headline.endswith(f"in {clock(curves.seconds[0, -1] - 0.5)}: first, not second")


def test_going_faster_helps_from_that_stretch_on(regatta):
    curves = regatta.curves(regatta.featured)
    sections = what_if.pattern(regatta.entries, curves.entries).sections
    changed = what_if.with_splits_changed(curves.entries, 1, sections, np.array([0, -1.0, 0, 0]))
    assert np.sign((regatta.trace(changed).chance - curves.chance)[1, :-1].round(12)).tolist() == [0, 0, 1, 1]


def test_a_planted_habit_shows_in_the_profile(lanes, analyse):
    name = lanes.crew[0]
    entries = analyse(lanes.assign(time_2000m=lanes.time_2000m + np.where(lanes.crew == name, 6, 0))).entries
    headline = profiles.pace_habit(entries, name, profiles.rows_of(entries, name)).headline
    assert headline.endswith("slower between 1500 m and the finish than their overall pace suggests")


def test_the_biggest_comeback_is_the_winners_lowest_chance(karts):
    chances = karts.chances()
    winners = chances.query("covered == 1 and chance == 1")[["race", "competitor"]]
    lowest = chances.merge(winners).query("covered > 0").sort_values("chance").iloc[0]
    assert profiles.comebacks(karts).table.loc[0, ["Race", "At"]].tolist() == [lowest.race, lowest.point]


def test_a_debrief_looks_back_only_on_earlier_races(lanes, regatta):
    assert "earlier races" not in story.draft(regatta, lanes.race[0], lanes.crew[0])
    last = lanes.iloc[-1]
    earlier = ((lanes.crew == last.crew) & (lanes.date < last.date)).sum()
    assert f"of {earlier} races" in story.draft(regatta, last.race, last.crew)["earlier races"].detail


@pytest.mark.parametrize("method", ["whole_race", "sequential"])
def test_every_competitor_of_an_awkward_race_has_a_story(lanes, analyse, method):
    table = lanes.copy()
    table.loc[0, "time_500m":] = table.loc[1, "time_1000m":] = table.loc[2, "time_2000m"] = np.nan
    table.loc[3, "crew"], table.loc[4, "crew"] = None, "<b>%{y}</b>"
    table.loc[6:11, "time_1000m":] = table.loc[12:17, "time_500m":] = np.nan
    analysed = analyse(table.drop(index=[8, 9, 10, 14, 15, 16, *range(19, 24)]), method=method)
    for race in lanes.race[:24].unique():
        for name in analysed.curves(race).competitors:
            findings = story.draft(analysed, race, name).values()
            assert_sound(replace(finding, figure=None) for finding in findings)
            assert all("<b>%{y}" not in str(f.figure.to_dict()) for f in findings if f.figure)


@every_kind
def test_every_card_of_a_draft_is_well_formed(analysed):
    assert_sound(story.draft(analysed, analysed.featured, analysed.curves(analysed.featured).competitors[1]).values())


@pytest.mark.parametrize("kind", ["staged", "sprint"])
def test_the_methods_are_compared_on_the_same_races(analysed):
    fits = {m: analyse_entries(analysed.entries, replace(analysed.specification, method=m)) for m in METHODS}
    models, race = {method: fit.model for method, fit in fits.items()}, analysed.entries.of_race(analysed.featured)
    stage, checks = list(analysed.model.stages)[-1], holding_out.all_methods_held_out(analysed)
    assert ("whole_race" in checks.chances) == bool(race.sheet.marks)
    assert np.isfinite(checks.scores().to_numpy()).all()
    assert_sound(
        [
            one_race.methods(fits, "naive", race, race.about["competitor"][0]),
            profiles.action_values(analysed),
            model_findings.response(models, stage, analysed.model.covariates[stage][0]),
            model_findings.discrimination(models, 0),
            model_findings.beyond_favourite(models),
            model_findings.held_out(checks),
            model_findings.calibration(checks, stage, "sequential"),
        ]
    )


def test_selection_says_what_it_dropped(analyse):
    table = modelling.read_sample("sprint").assign(whim_350m=np.random.default_rng(0).normal(size=367))
    assert "'whim_350m' at 350 m to go" in analyse(table, select=True).notes[0]


def test_races_are_found_by_year_event_round_or_competitor(rowing):
    finder = RaceFinder(rowing.entries)
    assert {race.split()[3] for race in finder.find("2014 M1x final")} == {"FA", "FB", "FC", "FD"}
    assert finder.find("2014 m8+ final a gbr") == ["2014 Amsterdam M8+ FA #276"]
    assert finder.find("no such crew") == []


def test_a_stretch_that_swung_nearly_as_far_as_the_turning_point_is_named(regatta):
    curves = replace(regatta.everything, chance=np.array([[0.44, 0.47, 0.29, 0.1, 0], [0.1, 0.3, 0.1, 0.05, 0]]))
    assert curves.turning_point(0) == (2, 3)
    assert sentences.close_second(curves, 0) == "It moved about as far between 500 m and 1000 m."
    assert not sentences.close_second(curves, 1)


def test_a_lead_that_is_lost_is_told_against_whoever_lost_it(lanes, analyse):
    table, race = lanes.copy(), lanes.race.iloc[-1]
    crews = table.index[table.race == race]
    table.loc[crews, TIMES] = np.outer(1 + 0.002 * np.arange(len(crews)), [100, 200, 300, 400])
    table.loc[crews[0], TIMES[2:]] += 20  # the leader catches a crab in the third quarter
    leader, second = table.crew[crews[:2]]
    curves = analyse(table).curves(race)
    account = sentences.account(curves, list(curves.competitors).index(second), first=2, last=3)
    assert f"a split 19.80 s faster than {leader}" in account


def test_the_waterfall_stays_between_nothing_and_certainty():
    bars = race_bars.waterfall([("500 m", 0.95, [("Pace", 0.3), ("All else", -0.15)])], "Chance").data[0]
    assert bars["base"] == pytest.approx([0.8, 0.65])
    assert bars["x"] == pytest.approx([-0.15, 0.3])


def test_a_time_over_an_hour_has_its_hours():
    table = fields(np.random.default_rng(0), 1).rename(columns=lambda name: name.replace("00m", "000m"))
    table.iloc[:, 3:] *= 7098 / table.iloc[0, -1]
    entries = read_entries(table, propose(table).sheet)
    assert pacing.split_table(entries).table["Time"][0] == "1:58:18"
