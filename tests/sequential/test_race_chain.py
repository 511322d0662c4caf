"""Properties that every fitted chain must have."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.race_designs import SPRINT_STAGES
from modelling import InputError, fit_sequential
from modelling.sequential.chain import METHODS

STAGES = {"1": ["a"], "2": ["b"], "3": ["c"]}
every_method = pytest.mark.parametrize("method", METHODS)


@every_method
def test_chances_in_a_field_sum_to_one_in_any_order_of_rows(fields, method):
    table = fields([2, 3, 5, 8, 30] * 12)
    chances = fit_sequential(table, "won", STAGES, "race", method, 25).win_probability(table)
    assert chances.groupby(table.race).sum().to_numpy() == pytest.approx(1, abs=1e-12)
    shuffled = table.sample(frac=1, random_state=0)
    again = fit_sequential(shuffled, "won", STAGES, "race", method, 25).win_probability(shuffled)
    assert again.loc[table.index].to_numpy() == pytest.approx(chances.to_numpy(), abs=1e-4)


@every_method
def test_a_field_of_two_is_a_head_to_head_without_an_intercept(fields, method):
    table = fields([2] * 200)
    first, second = (table.iloc[side::2].reset_index(drop=True) for side in (0, 1))
    duels = (first[["a", "b", "c"]] - second[["a", "b", "c"]]).assign(won=first.won)
    field = fit_sequential(table, "won", STAGES, "race", method, 40)
    duel = fit_sequential(duels, "won", STAGES, None, method, 40, intercept=False)
    assert field.win_probability(table).to_numpy()[::2] == pytest.approx(
        duel.win_probability(duels).to_numpy(), abs=1e-5
    )
    pd.testing.assert_frame_equal(field.stages["3"].coefficients, duel.stages["3"].coefficients, atol=1e-3)


@every_method
def test_editing_a_later_stage_moves_nothing_earlier(duels, method):
    model = fit_sequential(duels, "won", SPRINT_STAGES, method=method, replicates=30)
    whole = model.win_probability(duels)
    edited = model.win_probability(duels.assign(climbs_alone_350m=1 - duels.climbs_alone_350m))
    assert edited.iloc[:, :2].equals(whole.iloc[:, :2])
    assert (edited.iloc[:, 2] != whole.iloc[:, 2]).all()
    for partial in (duels.assign(climbs_alone_350m=np.nan), duels[SPRINT_STAGES["500 m"] + SPRINT_STAGES["450 m"]]):
        known = model.win_probability(partial)
        assert known.iloc[:, :2].equals(whole.iloc[:, :2])
        assert known.iloc[:, 2:].isna().all(axis=None)
    assert model.win_probability(duels.iloc[[7]]).to_numpy() == pytest.approx(whole.iloc[[7]].to_numpy(), abs=1e-6)


@every_method
@pytest.mark.parametrize("kind", ["rare action", "complete", "two together"])
def test_separation_is_named_and_penalised(duels, method, kind):
    noise = np.random.default_rng(0).normal(size=len(duels))
    columns = {
        "rare action": {"u": duels.won * (duels.index % 20 == 0)},
        "complete": {"u": duels.won + 5 + noise / 100},
        "two together": {"u": noise, "v": duels.won - noise},
    }[kind]
    table = duels.assign(**columns)
    stages = {"1": ["speed_ratio"], "2": ["acceleration_450m", *columns], "3": ["overtakes_250m"]}
    model = fit_sequential(table, "won", stages, method=method, replicates=30)
    assert set(columns) <= set(model.stages["2"].separating)
    assert all(stage.converged for stage in model.stages.values())
    assert model.stages["2"].coefficients.se["u"] < 10
    forecast = model.forecast(table, band=True)
    assert ((forecast.chance > 0) & (forecast.chance < 1)).all()
    assert ((forecast.lower <= forecast.chance) & (forecast.chance <= forecast.upper)).all()


def test_the_seed_fixes_the_numbers(duels):
    a, b, c = (
        fit_sequential(duels, "won", SPRINT_STAGES, replicates=30, seed=s).win_probability(duels) for s in (1, 1, 2)
    )
    assert a.equals(b)
    assert not a.equals(c)


def test_units_do_not_matter(duels):
    scaled = duels.assign(speed_ratio=1e4 * duels.speed_ratio + 7, acceleration_450m=duels.acceleration_450m / 1e4)
    a, b = (fit_sequential(t, "won", SPRINT_STAGES, replicates=30).win_probability(t) for t in (duels, scaled))
    assert a.to_numpy() == pytest.approx(b.to_numpy(), abs=1e-5)


def test_an_interaction_is_a_product(fields):
    table = fields([4] * 60).assign(ab=lambda t: t.a * t.b)
    a, b = (fit_sequential(table, "won", {"1": ["a", term]}, "race", replicates=20) for term in ("a:b", "ab"))
    assert a.stages["1"].loglik == b.stages["1"].loglik


def test_selection_drops_noise_and_serves_all_methods(fields):
    table = fields([5] * 200)
    for method in METHODS:
        model = fit_sequential(
            table, "won", {"1": ["noise", "a"], "2": ["b", "c", "a:noise"]}, "race", method, 20, select=True
        )
        assert model.covariates == {"1": ("a",), "2": ("b", "c")}


def test_repeated_and_constant_covariates_are_left_out(fields):
    table = fields([4] * 50).assign(twice=lambda t: 2 * t.b, wind=lambda t: t.race / 7)
    model = fit_sequential(table, "won", {"1": ["wind"], "2": ["b", "twice"], "3": []}, "race", replicates=20)
    assert [stage.redundant for stage in model.stages.values()] == [("wind",), ("twice",), ()]
    assert model.win_probability(table)["1"].tolist() == pytest.approx([0.25] * 200)


@pytest.mark.parametrize("seed", range(12))
def test_few_races_and_a_useless_first_stage_still_give_sound_chances(fields, seed):
    table = fields([2 + seed % 4] * (12 + 4 * seed), seed)
    model = fit_sequential(table, "won", {"0": ["noise"], **STAGES}, "race", replicates=40)
    forecast = model.forecast(table, band=True)
    assert all(stage.converged and stage.coefficients.se.notna().all() for stage in model.stages.values())
    assert ((forecast.lower <= forecast.chance) & (forecast.chance <= forecast.upper)).all()
    assert -np.log(forecast.chance[table.won, -1]).mean() < np.log(2 + seed % 4)


def test_races_without_one_winner_are_left_out(fields):
    table = fields([3] * 30)
    table.loc[table.race == 0, "won"] = True
    table.loc[table.race == 1, "won"] = False
    table.loc[(table.race == 2) & table.won, "b"] = np.nan
    assert fit_sequential(table, "won", STAGES, "race", replicates=20).n_races == 27


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"stages": {"1": ["won"]}}, "is the outcome"),
        ({"stages": {"1": ["speed_ratio:won"]}}, "is the outcome"),
        ({"stages": {"1": ["speed_rato"]}}, "Did you mean 'speed_ratio'"),
        ({"stages": {"1": ["rider"]}}, "not a number"),
        ({"stages": {"1": ["score"]}}, "Rename"),
        ({"stages": {}}, "0 covariates"),
        ({"outcome": "acceleration_450m", "stages": {"1": ["speed_ratio"]}}, "1 for a win"),
        ({"method": "best"}, "no method"),
        ({"replicates": 10**7}, "replicates"),
        ({"race": "race"}, "0 races"),
    ],
)
def test_refusals(duels, changes, words):
    with pytest.raises(InputError, match=words):
        fit_sequential(duels, **{"outcome": "won", "stages": SPRINT_STAGES, **changes})


def test_a_score_that_is_all_error_is_used_as_it_stands(duels):
    noise = np.random.default_rng(0).normal(size=len(duels))
    table = duels.assign(noise=noise - pd.Series(noise).groupby(duels.won).transform("mean") + duels.won / 100)
    stages = {"1": ["noise"], "2": ["speed_ratio"]}
    plain, asked = (fit_sequential(table, "won", stages, method=m, replicates=50) for m in list(METHODS)[1:])
    assert asked.stages["2"].uncorrected
    assert asked.win_probability(table).equals(plain.win_probability(table))


def test_a_misnamed_column_is_not_taken_for_an_unfinished_race(fields):
    table = fields([3] * 40)
    model = fit_sequential(table, "won", STAGES, "race", replicates=20)
    assert model.win_probability(table.drop(columns=["b", "c"])).notna().sum().tolist() == [120, 0, 0]
    with pytest.raises(InputError, match=r"no column 'b'\. Did you mean 'B'"):
        model.win_probability(table.rename(columns={"b": "B"}))
    with pytest.raises(InputError, match="DataFrame"):
        model.win_probability(table.iloc[0])


def test_races_that_share_a_name_are_not_dropped_as_dead_heats(fields):
    table = fields([4] * 60)
    with pytest.raises(InputError, match="20 races in 'race' have several winners"):
        fit_sequential(table.assign(race=table.race % 40), "won", STAGES, "race", replicates=20)


def test_editing_the_table_afterwards_leaves_the_fit_alone(fields):
    table = fields([3] * 40)
    model = fit_sequential(table, "won", STAGES, "race", replicates=20)
    table["a"] = 0.0
    assert next(model.resampled(np.ones((1, 40))))[0] == pytest.approx(model.fitted["1"], abs=0.05)
