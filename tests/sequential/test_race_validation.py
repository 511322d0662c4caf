import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import somersd

from benchmarks.race_designs import SPRINT_STAGES
from modelling import fit_sequential
from modelling.sequential import comparison, validation
from modelling.sequential.chain import METHODS
from modelling.sequential.explanation import swings


@pytest.fixture(scope="module")
def models(duels):
    return {method: fit_sequential(duels, "won", SPRINT_STAGES, method=method, replicates=50) for method in METHODS}


def test_somers_d_and_its_correction(duels, models):
    table = validation.discrimination(models["sequential"])
    chances = models["sequential"].win_probability(duels)
    assert table.apparent.tolist() == pytest.approx([somersd(duels.won, chances[s]).statistic for s in chances])
    assert ((table.out_of_bag < table.corrected) & (table.corrected < table.apparent)).all()


def test_races_called_beyond_the_favourite(duels, models):
    favourite, further = validation.beyond_favourite(models["naive"])
    right = (models["naive"].win_probability(duels) > 0.5).eq(duels.won == 1, axis=0).mean()
    assert favourite == duels.won.mean()
    assert further.tolist() == pytest.approx((right - favourite).tolist())


def test_no_race_is_on_both_sides_of_a_split(fields, monkeypatch):
    table, fits = fields([3, 5] * 30).sample(frac=1, random_state=0), []

    def watched(seen, *given, **more):
        fits.append((set(seen.race), more["select"]))
        return fit_sequential(seen, *given, **more)

    monkeypatch.setattr(validation, "fit_sequential", watched)
    checks = validation.held_out(table, "won", {"1": ["a"], "2": ["b"]}, "race", select=True)
    rows = table.iloc[checks.layout.rows]
    assert len(fits) == 15
    for i, (seen, selected) in enumerate(fits):
        assert selected
        assert seen.isdisjoint(rows.race[checks.fold == i // 3])
    chance, scores = checks.chances["naive"][1], checks.scores().loc["2", "naive"]
    assert scores.log_loss == pytest.approx(-np.log(chance[rows.won]).mean())
    assert scores.brier == pytest.approx(((chance - rows.won) ** 2).sum() / 2 / 60)
    assert checks.calibration("2", "naive")["count"].sum() == len(table)


def test_the_papers_tables(duels, models):
    plain, corrected = (
        models[method].win_probability(duels)["250 m"] for method in ("sequential", "measurement_error")
    )
    assert comparison.difference_sizes(models)["250 m"].iloc[0] == ((plain - corrected).abs() < 0.01).sum()
    assert (comparison.score_change(models)["change"] > 0).all()
    assert comparison.mean_differences(models, "250 m").loc["Any"].shape == (3, 3)
    assert models["naive"].stages["250 m"].events_per_term == (duels.won == 0).sum() / 11


def test_the_response_curve_has_the_coefficients_slope(models):
    curves = comparison.response(models, "450 m", "acceleration_450m")
    assert curves.groupby("level", sort=False).variance.first().is_monotonic_increasing
    own = curves.query("level == 'High' and method == 'sequential'")
    slope = models["sequential"].stages["450 m"].coefficients.estimate["acceleration_450m"]
    assert np.polyfit(own.value, logit(own.chance), 1)[0] == pytest.approx(slope)


def test_a_head_to_heads_swing_is_shared_in_proportion_to_the_logits(duels, models):
    model = models["sequential"]
    forecast = model.forecast(duels)
    swing = swings(model, duels, forecast, duels.assign(climbs_alone_350m=0))["350 m"]
    before, after = forecast.score[:, 1], forecast.score[:, 2]
    move = model.stages["350 m"].coefficients.estimate["climbs_alone_350m"] * duels.climbs_alone_350m.to_numpy()
    assert swing.terms["climbs_alone_350m"] == pytest.approx(move / (after - before) * (expit(after) - expit(before)))
    assert not swing.terms["opponent_accelerates_350m"].any()
