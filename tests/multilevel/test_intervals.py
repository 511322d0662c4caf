"""Tests, intervals and draws against closed forms, dense algebra and each other."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse, stats

from modelling import InputError, compare, fit_multilevel
from modelling.multilevel import reduced
from modelling.multilevel.averaging import log_prior

CROSSED = "y ~ x + w + (1 + x | club) + (1 | club:athlete) + (1 | venue)"


def balanced(seed, units=5, each=8, sd=0.3):
    rng = np.random.default_rng(seed)
    g, x = np.repeat(np.arange(units), each), np.tile(np.linspace(-1, 1, each), units)
    y = rng.normal(0, sd, units)[g] + rng.normal(0, sd, units)[g] * x + rng.normal(size=len(g))
    return pd.DataFrame({"g": g, "x": x, "w": rng.normal(size=units)[g], "y": y, "side": np.array(list("abc"))[g % 3]})


def assert_is_the_t_test(fit, term, exact):
    """Where the exact test's standard error is below the fit's own, the p-value lies between its and Wald's."""
    row = fit.coefficients.loc[term]
    wald = 2 * stats.t.sf(abs(row["z"]), fit.n_obs - len(fit.coefficients))
    if stats.t.isf(exact / 2, row["df"]) <= 1.001 * abs(row["z"]):
        assert row["p"] == pytest.approx(exact, rel=0.01)
    else:
        assert 0.999 * wald <= row["p"] <= 1.001 * max(exact, wald)


@pytest.mark.parametrize("reml", [True, False])
def test_a_predictor_of_units_gets_the_t_test_of_their_means(reml):
    singular = 0
    for seed in range(12):
        table = balanced(seed)
        fit, means = (
            fit_multilevel(table, "y ~ w + (1 | g)", "gaussian", reml=reml),
            table.groupby("g")[["w", "y"]].mean(),
        )
        exact = stats.linregress(means["w"], means["y"]).pvalue
        assert_is_the_t_test(fit, "w", exact)
        assert fit.coefficients.loc["w", "df"] == pytest.approx(3, abs=0.05)
        singular += fit.singular
    assert 2 <= singular <= 10


@pytest.mark.parametrize("reml", [True, False])
def test_a_random_slope_gets_the_t_test_of_the_units_own_slopes(reml):
    for seed in range(12):
        table = balanced(seed, sd=0.5)
        fit = fit_multilevel(table, "y ~ x + (1 + x | g)", "gaussian", reml=reml)
        exact = stats.ttest_1samp([np.polyfit(own["x"], own["y"], 1)[0] for _, own in table.groupby("g")], 0).pvalue
        assert_is_the_t_test(fit, "x", exact)
        assert fit.coefficients.loc["x", "df"] == pytest.approx(4, rel=0.01)


def test_a_category_of_units_gets_the_analysis_of_variance_of_their_means():
    table = balanced(3, units=7, sd=1.0)
    fits = {text: fit_multilevel(table, f"y ~ {text} + (1 | g)", "gaussian") for text in ("1", "side")}
    means = table.groupby(["side", "g"])["y"].mean()
    exact = stats.f_oneway(*(means[side] for side in "abc")).pvalue
    assert fits["side"].term_tests["side"] == pytest.approx(exact, rel=1e-3)
    assert compare(fits).loc["side", "p"] == pytest.approx(exact, rel=1e-3)


def test_without_levels_the_intervals_are_those_of_least_squares():
    table = balanced(0, units=2, each=5)
    fit, row = fit_multilevel(table, "y ~ x", "gaussian"), pd.DataFrame({"x": [2.0]})
    line = stats.linregress(table["x"], table["y"])
    variance = ((table["y"] - line.intercept - line.slope * table["x"]) ** 2).sum() / 8
    leverage, t = 1 / 10 + 4 / (table["x"] ** 2).sum(), stats.t.ppf(0.9, 8)
    mean, result = fit.predict(row, coverage=0.8).iloc[0], fit.predict_result(row, coverage=0.8).iloc[0]
    assert mean["upper"] - mean["expected"] == pytest.approx(t * np.sqrt(variance * leverage))
    assert result["upper"] - result["expected"] == pytest.approx(t * np.sqrt(variance * (1 + leverage)), rel=0.01)


@pytest.mark.parametrize("few", [0, 10, 80])
def test_at_the_fitted_variances_a_prediction_has_hendersons_error(squad, few, monkeypatch):
    monkeypatch.setattr(reduced, "FEW_UNITS", few)
    monkeypatch.setattr(reduced, "_off_the_boundary", lambda model, term: term.lower)
    table = squad("gaussian")
    fit, moved = fit_multilevel(table, CROSSED, "gaussian"), table.assign(venue=np.roll(table["venue"], 1))

    def shared(one, other):
        """The covariance of two tables' rows through their units."""
        total = 0
        for level in fit.levels:
            same = np.all([np.equal.outer(one[c].to_numpy(), other[c].to_numpy()) for c in level.group], axis=0)
            own = fit.covariances[level.name]
            left, right = (rows.assign(**{"(Intercept)": 1})[own.columns].to_numpy() for rows in (one, other))
            total = total + same * (left @ own.to_numpy() @ right.T)
        return total

    x = table.assign(one=1)[["one", "x", "w"]].to_numpy()
    inverse = np.linalg.inv(shared(table, table) + fit.dispersion**2 * np.eye(len(table)))
    between = shared(moved, table)
    left = x - between @ inverse @ x
    exact = shared(moved, moved) - between @ inverse @ between.T + left @ np.linalg.solve(x.T @ inverse @ x, left.T)
    system, sums = fit._inference.spread.reduced, fit._sums(moved, None)
    split = system.split(sums)
    variance = ((split.loadings @ system.fitted_root) ** 2).sum(axis=1) + system.private_variance(sums, split)
    assert variance == pytest.approx(exact.diagonal(), rel=1e-5)


def test_a_unit_interval_is_near_the_exact_average_over_the_variance():
    # With 60 rows a unit the residual variance is as good as known, so the posterior is an integral over τ alone.
    table = balanced(1, units=6, each=60, sd=0.25)
    fit, means = fit_multilevel(table, "y ~ (1 | g)", "gaussian"), table.groupby("g")["y"].mean().to_numpy()
    tau, noise, gaps = np.linspace(1e-4, 8, 8000), fit.dispersion**2 / 60, means - means.mean()
    total = tau**2 + noise
    weights = total**-2.5 * np.exp(log_prior(total, noise, 5) - (gaps @ gaps) / (2 * total))
    kept = tau**2 / total
    own = stats.norm(kept * gaps[0], np.sqrt(kept * noise + kept**2 * total / 6))
    ends = [optimize.brentq(lambda b, p=p: weights @ own.cdf(b) / weights.sum() - p, -5, 5) for p in (0.025, 0.975)]
    row = fit.unit_effects("g").iloc[0]
    assert [row["lower"], row["upper"]] == pytest.approx(ends, abs=0.03 * (ends[1] - ends[0]))


@pytest.mark.parametrize("few", [0, 10, 80])
@pytest.mark.parametrize("family", ["poisson", "gaussian"])
def test_draws_agree_with_the_intervals_of_any_sum(squad, family, few, monkeypatch):
    monkeypatch.setattr(reduced, "FEW_UNITS", few)
    table = squad(family)
    fit = fit_multilevel(table, CROSSED, family)
    rows = pd.concat([table.head(4), table.head(2).assign(club="new"), table.head(2).assign(athlete=-1)])
    weights = np.vstack([np.eye(8), np.random.default_rng(0).normal(size=(4, 8))])
    sums, draws = fit.weighted_sums(rows, weights, coverage=0.8), fit.draws(rows, 20_000) @ weights.T
    inside = [(draws < sums[end].to_numpy()).mean(axis=0) for end in ("lower", "upper")]
    assert inside[0] == pytest.approx(np.full(12, 0.1), abs=0.01)
    assert inside[1] == pytest.approx(np.full(12, 0.9), abs=0.01)
    pd.testing.assert_frame_equal(fit.weighted_sums(rows, sparse.csr_array(weights), coverage=0.8), sums)


def test_a_step_in_one_predictor_is_its_coefficient_even_in_a_new_unit(squad):
    table = squad()
    fit, rows = fit_multilevel(table, CROSSED), table.head(3).assign(venue="new")
    step, own = fit.contrast(rows.assign(w=rows["w"] + 1), rows), fit.coefficients.loc["w"]
    for _, row in step.iterrows():
        assert list(row) == pytest.approx(list(own[step.columns]), rel=1e-6)
    assert np.sqrt(np.diag(fit.coefficient_covariance)) == pytest.approx(fit.coefficients["se"].to_numpy())


@pytest.mark.parametrize("units", [5, 300])
def test_a_singular_fit_still_gives_its_units_intervals_and_every_rank(units):
    table = pd.DataFrame({"g": np.repeat(np.arange(units), 6), "y": np.tile([0, 1, 1, 0, 1, 0], units)})
    fit = fit_multilevel(table, "y ~ (1 | g)", "binomial")
    effects = fit.unit_effects("g")
    assert fit.singular
    assert (effects["upper"] > 0.3).all()
    assert (effects["lower"] < -0.3).all()
    assert (effects["rank_upper"] - effects["rank_lower"] > 0.75 * units).all()


def test_unit_effects_follow_the_slope_and_rank_clear_leaders_surely(squad):
    table = balanced(2, each=40, sd=0.5)
    table["y"] += 10 * (table["g"] == 3)
    fit = fit_multilevel(table, "y ~ x + (1 + x | g)", "gaussian")
    own, effects = fit.unit_effects("g", at={"x": 2.0}), fit.group_effects("g")
    assert list(own["estimate"]) == pytest.approx(list(effects["(Intercept)"] + 2 * effects["x"]))
    assert list(own.loc["3", ["rank", "rank_lower", "rank_upper"]]) == [1, 1, 1]
    typical, peers = fit.unit_effects("g"), fit.unit_effects("g", among_peers=True)
    assert peers["estimate"].sum() == pytest.approx(0, abs=1e-9)
    assert peers.loc["3", "p"] < 1e-6 < typical.loc["3", "p"]


@pytest.mark.parametrize("family", ["poisson", "negative_binomial", "binomial", "gaussian"])
def test_the_chances_of_one_result_are_those_of_simulation(squad, family):
    table = squad(family)
    fit, rows = fit_multilevel(table, "y ~ x + (1 | club)", family), table.head(2).assign(club=["new", "1"])
    results = fit.responses(fit.draws(rows, 40_000))
    simulated = np.array([(results <= top).mean(axis=0) for top in (-1, 0, 1, 2.5)]).T
    assert fit.at_most(rows, [-1, 0, 1, 2.5]).to_numpy() == pytest.approx(simulated, abs=0.01)
    ends = fit.predict_result(rows, coverage=0.8)
    for end, chance in (("lower", 0.1), ("upper", 0.9)):
        assert ((results <= ends[end].to_numpy()).mean(axis=0) > chance - 0.01).all()
        assert ((results < ends[end].to_numpy()).mean(axis=0) < chance + 0.01).all()


def test_successes_are_predicted_out_of_the_rows_own_tries():
    table = pd.DataFrame({"hits": np.tile([40, 50, 60], 300), "tries": 100})
    fit = fit_multilevel(table, "cbind(hits, tries - hits) ~ 1", "binomial")
    result = fit.predict_result(pd.DataFrame({"tries": [20, 200]}), coverage=0.9)
    for tries, (_, row) in zip((20, 200), result.iterrows(), strict=True):
        assert list(row) == pytest.approx([tries / 2, *stats.binom.interval(0.9, tries, 0.5)])


def test_the_nearest_range_of_a_count_leaves_out_an_end_that_is_mostly_beyond_it():
    fit, row = fit_multilevel(pd.DataFrame({"y": np.tile([2, 3, 4], 2000)}), "y ~ 1"), pd.DataFrame(index=[0])
    # For a Poisson mean of 3, the chances up to 0, 1, 4, 5 and 6 are 0.05, 0.20, 0.82, 0.92 and 0.97.
    assert list(fit.predict_result(row, coverage=0.66).iloc[0, 1:]) == [1, 5]
    assert list(fit.predict_result(row, coverage=0.66, nearest=True).iloc[0, 1:]) == [2, 4]
    assert fit.centre(row) == pytest.approx([np.log(3)])


def test_quantile_residuals_are_uniform_with_two_rows_a_unit():
    rng, g = np.random.default_rng(0), np.repeat(np.arange(1500), 2)
    table = pd.DataFrame({"g": g, "y": rng.poisson(np.exp(2 + rng.normal(0, 0.5, 1500)[g]))})
    fit = fit_multilevel(table, "y ~ (1 | g)")
    assert stats.kstest(fit.residuals("quantile"), "uniform").pvalue > 0.01
    assert list(fit.residuals("pearson")) == pytest.approx(list((table["y"] - fit.fitted) / np.sqrt(fit.fitted)))


def test_wider_families_are_tested_against_those_they_contain(squad):
    table = squad("negative_binomial")
    settings = {"plain": {}, "wide": {"family": "negative_binomial"}, "zeros": {"zero_inflated": True}}
    result = compare({name: fit_multilevel(table, "y ~ x + (1 | club)", **own) for name, own in settings.items()})
    assert list(result["against"][1:]) == ["plain", "plain"]
    assert list(result["p"][1:]) == pytest.approx(list(stats.chi2.sf(result["lr"][1:], 1) / 2))


def test_bad_requests_are_named(squad):
    table = squad()
    fit = fit_multilevel(table, "y ~ x + (1 | club)")
    requests = {
        "between 0 and 1": lambda: fit.predict(table, coverage=95),
        "Give as many, or one": lambda: fit.contrast(table.head(3), table.head(2)),
        "Give one a row": lambda: fit.weighted_sums(table.head(3), [1, -1]),
        "draws of 360 rows": lambda: fit.draws(table, 10**9),
        "no residual 'deviance'": lambda: fit.residuals("deviance"),
        "no level 'team'": lambda: fit.unit_effects("team"),
        "has no ratings": lambda: fit.chances(table),
    }
    for message, request in requests.items():
        with pytest.raises(InputError, match=message):
            request()
