"""The faults that users of other tools report."""

from decimal import Decimal
from itertools import count

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import modelling
from modelling import fit_multilevel
from modelling.errors import InputError
from modelling.multilevel import simulation
from modelling.multilevel.comparison import drop_stepwise
from modelling.multilevel.unit_ranks import central_ranks, ranks_in
from modelling.multilevel.variances import paper_parts

NESTED = "y ~ x + (1 | club/athlete)"


def test_a_label_under_two_parents_is_two_units(squad):
    table = squad()
    unique = table.assign(athlete=table["club"] * 100 + table["athlete"])
    fit = fit_multilevel(table, NESTED)
    assert len(fit.group_effects("club:athlete")) == 40
    for formula in (NESTED, "y ~ x + (1 | athlete) + (1 | club)"):
        assert fit_multilevel(unique, formula).loglik == pytest.approx(fit.loglik, abs=1e-6)


def test_models_are_compared_on_common_rows_by_maximum_likelihood(squad):
    table = squad("gaussian")
    table.loc[:9, "x"] = table.loc[5:19, "w"] = np.nan
    formulas = {"x": "y ~ x + (1 | club)", "w": "y ~ w + (1 | club)"}
    compared = modelling.compare({name: fit_multilevel(table, text, "gaussian") for name, text in formulas.items()})
    assert list(compared["n_obs"]) == [340, 340]
    for name, text in formulas.items():
        assert compared.loc[name, "loglik"] == pytest.approx(
            fit_multilevel(table[20:], text, "gaussian", reml=False).loglik
        )
        assert "340 rows common to all and by maximum likelihood" in compared.loc[name, "note"]


def test_likelihood_ratios_allow_for_a_boundary(squad):
    formulas = ["y ~ 1", "y ~ w", "y ~ w + (1 | venue)", "y ~ w + (1 + w | venue)"]
    table = modelling.compare({text: fit_multilevel(squad(), text) for text in formulas})
    lr, tail = table["lr"].to_numpy(), stats.chi2.sf
    assert list(table["against"][1:]) == formulas[:-1]
    assert lr[1:] == pytest.approx(2 * np.diff(table["loglik"]))
    expected = [tail(lr[1], 1), tail(lr[2], 1) / 2, (tail(lr[3], 1) + tail(lr[3], 2)) / 2]
    assert list(table["p"][1:]) == pytest.approx(expected, rel=1e-9, abs=0)
    assert list(table["bic"]) == pytest.approx(np.log(360) * np.array([1, 2, 3, 5]) - 2 * table["loglik"])


@pytest.mark.parametrize("points", [1, 9, "auto"])
def test_a_zero_variance_gives_the_plain_model_and_is_named(points):
    counts = [0, 1, 1, 2, 3, 5]
    table = pd.DataFrame({"y": counts * 5, "team": np.repeat(range(5), 6)})
    fit = fit_multilevel(table, "y ~ (1 | team)", quadrature=points)
    assert fit.loglik == pytest.approx(stats.poisson.logpmf(table["y"], 2).sum(), abs=1e-8)
    assert list(fit.coefficients.iloc[0][["estimate", "se"]]) == pytest.approx([np.log(2), 60**-0.5], rel=1e-3)
    assert fit.converged and fit.singular
    assert "'team'" in fit.notes[0]
    assert fit.variance_shares()["team"] == 0


def test_a_correlation_of_one_is_named_and_leaves_the_rest_right():
    x, effect = np.tile([-1.0, 0, 1], 12), np.repeat([-2.0, -1, 0, 0, 1, 2], 6)
    noise = np.tile([0.3, -0.6, 0.3, -0.3, 0.6, -0.3], 6)
    table = pd.DataFrame({"y": 5 + 2 * x + effect * (1 + 0.5 * x) + noise, "x": x, "team": np.repeat(range(6), 6)})
    fit = fit_multilevel(table, "y ~ x + (1 + x | team)", "gaussian")
    assert list(fit.coefficients["estimate"]) == pytest.approx([5, 2])
    assert np.linalg.det(fit.covariances["team"]) == pytest.approx(0, abs=1e-12)
    assert fit.converged and fit.singular
    assert "'team'" in fit.notes[0]


@pytest.mark.parametrize("family", ["poisson", "binomial", "negative_binomial", "gaussian"])
@pytest.mark.parametrize(("scale", "shift"), [(1e6, 5e7), (1, 2010), (1e-7, 0)])
def test_units_change_nothing(squad, family, scale, shift):
    table, formula = squad(family), "y ~ x + w + (1 + x | club)"
    one, other = (
        fit_multilevel(t, formula, family, reml=False) for t in (table, table.assign(x=table["x"] * scale + shift))
    )
    assert other.loglik == pytest.approx(one.loglik, abs=1e-6)
    assert list(other.coefficients["p"][1:]) == pytest.approx(list(one.coefficients["p"][1:]), rel=1e-3)
    assert list(other.variance_shares()) == pytest.approx(list(one.variance_shares()), abs=1e-6)


@pytest.mark.parametrize(
    ("family", "culprit"),
    [
        ("binomial", lambda t: t["y"]),
        ("binomial", lambda t: t["y"] * (t["w"] > 1)),
        ("binomial", lambda t: (2 * t["y"] - 1) * (0.1 + t["w"].abs()) * 1e6),
        ("binomial", lambda t: np.where((t["y"] == 0) & (t["w"] > 1), "a", np.where(t["w"] > 0, "b", "c"))),
        ("poisson", lambda t: (t["y"] == 0) & (t["w"] > 0)),
    ],
)
def test_separation_is_named_and_finite(squad, family, culprit):
    fit = fit_multilevel(squad(family).assign(tell=culprit), "y ~ x + tell + (1 | club)", family)
    assert not fit.converged
    assert "'tell'" in fit.notes[0] and "'x'" not in fit.notes[0]
    assert fit.coefficients[["estimate", "se"]].abs().to_numpy().max() < 20


def test_a_strong_predictor_is_not_called_separation():
    rng = np.random.default_rng(0)
    x = rng.normal(0, 8, 2000)
    fit = fit_multilevel(pd.DataFrame({"x": x, "y": x + rng.logistic(size=2000) > 0}), "y ~ x", "binomial")
    assert fit.converged
    assert fit.coefficients.loc["x", "lower"] < 1 < fit.coefficients.loc["x", "upper"]


def test_a_level_that_decides_the_outcome_is_not_trusted(squad):
    fit = fit_multilevel(squad().assign(y=lambda t: t["club"] % 2), "y ~ x + (1 | club)", "binomial")
    assert not fit.converged
    assert "'club'" in fit.notes[0]


@pytest.mark.parametrize("rest", ["(1 | club) + (1 | town)", "factor(club) + (1 | club)"])
def test_a_variance_that_the_data_cannot_fix_is_not_trusted(squad, rest):
    fit = fit_multilevel(squad("gaussian").assign(town=lambda t: 9 - t["club"]), f"y ~ x + {rest}", "gaussian")
    assert not fit.converged
    assert "'club'" in fit.notes[0]


def test_a_repeated_predictor_is_named_and_left_out(squad):
    table = squad().assign(both=lambda t: 3 * t["x"] - t["w"] + 7)
    fit = fit_multilevel(table, "y ~ x + w + both + minutes + (1 | club)")
    assert fit.notes == ["'both' repeats 'x' and 'w', so it was left out."]
    pd.testing.assert_frame_equal(
        fit.coefficients, fit_multilevel(table, "y ~ x + w + minutes + (1 | club)").coefficients
    )


def test_a_new_unit_keeps_its_parent_and_gains_its_variance(squad):
    table = squad()
    fit = fit_multilevel(table, NESTED)
    row = pd.DataFrame({"x": [0.0], "club": ["3"], "athlete": ["new"]})
    new, club = fit.predict(row, link=True).iloc[0], fit.predict(row, ["club"], link=True).iloc[0]
    assert new["expected"] == pytest.approx(fit.coefficients["estimate"].iloc[0] + fit.group_effects("club").iloc[3, 0])
    assert new["lower"] < club["lower"] < club["upper"] < new["upper"]
    assert list(fit.predict(pd.concat([table, row]), link=True).iloc[-1]) == pytest.approx(list(new))


def test_prediction_needs_the_exposure_and_follows_it(squad):
    table = squad()
    fit = fit_multilevel(table, "y ~ scale(x) + offset(log(minutes)) + (1 | club)")
    doubled = fit.predict(table.head(3).assign(minutes=2 * table["minutes"]))
    pd.testing.assert_frame_equal(doubled, 2 * fit.predict(table).head(3))
    with pytest.raises(modelling.InputError, match="'minutes'"):
        fit.predict(table.drop(columns="minutes"))


def test_prediction_gives_a_row_for_each_even_with_gaps(squad):
    table = squad()
    fit = fit_multilevel(table, NESTED)
    assert list(fit.predict(table.head(2).assign(x=[np.nan, 1]))["expected"].isna()) == [True, False]
    assert fit.predict(table.head(0)).shape == (0, 3)


def test_two_labels_trials_and_single_rows_are_one_model(squad):
    table = squad("binomial").assign(side=lambda t: t["x"] > 0)
    totals = table.groupby(["club", "side"], as_index=False)["y"].agg(hits="sum", tries="size")
    expected = fit_multilevel(table, "y ~ side + (1 | club)", "binomial").coefficients
    for rows, response in (
        (table.assign(y=np.where(table["y"], "won", "lost")), "y"),
        (table.assign(y=np.where(table["y"], "goal", "miss")), "y"),
        (totals, "cbind(hits, tries - hits)"),
        (totals.assign(misses=totals["tries"] - totals["hits"]), "cbind(hits, misses)"),
    ):
        found = fit_multilevel(rows, f"{response} ~ side + (1 | club)", "binomial").coefficients
        pd.testing.assert_frame_equal(found, expected, rtol=2e-3)


def test_counts_without_overdispersion_make_the_negative_binomial_a_poisson(squad):
    table = squad().assign(y=lambda t: t["y"].clip(1, 3))
    fit = fit_multilevel(table, NESTED, "negative_binomial")
    assert fit.dispersion == np.inf
    assert fit.loglik == pytest.approx(fit_multilevel(table, NESTED).loglik, abs=1e-5)


def test_no_levels_is_least_squares(squad):
    table = squad("gaussian")
    line, fit = stats.linregress(table["x"], table["y"]), fit_multilevel(table, "y ~ x", "gaussian")
    slope = fit.coefficients.loc["x", ["estimate", "se", "p", "df"]]
    assert list(slope) == pytest.approx([line.slope, line.stderr, line.pvalue, 358])
    assert fit.r_squared["marginal"] == pytest.approx(line.rvalue**2, rel=0.01)


def test_variance_shares_follow_their_definitions(squad):
    table = squad()
    fit = fit_multilevel(table, "y ~ x + (1 + x | club)")
    z, matrix = np.c_[np.ones(360), table["x"]], fit.covariances["club"].to_numpy()
    level, own = (z @ matrix * z).sum(1).mean(), np.log1p(1 / table["y"].mean())
    assert list(fit.variance_shares()) == pytest.approx([level / (level + own), own / (level + own)])
    assert list(fit.variance_shares("paper")) == pytest.approx(np.append(matrix.diagonal(), 1) / (matrix.trace() + 1))
    fixed = (fit.coefficients.loc["x", "estimate"] * table["x"]).var()
    assert list(fit.r_squared) == pytest.approx(np.array([fixed, fixed + level]) / (fixed + level + own))
    parts = paper_parts({"season": 0.011, "league": 0.019, "slope": 0.334})
    assert list((100 * parts / parts.sum()).round(1)) == [0.8, 1.4, 24.5, 73.3]


def test_simulation_has_the_models_moments(squad):
    table = squad("gaussian")
    fit = fit_multilevel(table, NESTED, "gaussian")
    draws = fit.simulate(1500, seed=1)
    assert np.abs(draws.mean(axis=1) - fit.predict(table, levels=[])["expected"]).max() < 0.15
    assert draws.var(axis=1).mean() == pytest.approx(fit.variances["estimate"].sum(), rel=0.03)
    pd.testing.assert_frame_equal(fit.simulate(2, seed=1), draws[[0, 1]])


def test_a_bootstrap_passes_over_a_few_replicates_that_have_no_fit_but_not_many(squad, monkeypatch):
    fit, estimate_design = fit_multilevel(squad("gaussian"), "y ~ x", "gaussian"), simulation.estimate_design
    whole, calls = fit.variance_intervals(100).iloc[0], count(1)

    def failing(design, progress):
        if next(calls) % every == 0:
            raise InputError("No best fit.")
        return estimate_design(design, progress)

    monkeypatch.setattr(simulation, "estimate_design", failing)
    every = 50
    assert fit.variance_intervals(100).iloc[0]["upper"] == pytest.approx(whole["upper"], rel=0.02)
    every = 10
    with pytest.raises(InputError, match="Only 90 of 100"):
        fit.variance_intervals(100)


def test_bootstrap_intervals_match_the_chi_squared_law(squad):
    fit = fit_multilevel(squad("gaussian"), "y ~ x", "gaussian")
    row = fit.variance_intervals(400).iloc[0]
    assert [row["lower"], row["upper"]] == pytest.approx(
        row["estimate"] * stats.chi2.ppf([0.025, 0.975], 358) / 358, rel=0.03
    )


def test_stepwise_drops_only_what_is_idle(squad):
    table = squad().assign(kit=lambda t: np.resize(["red", "blue", "white"], len(t)))
    result = drop_stepwise(
        fit_multilevel(table, "y ~ x + w + minutes + kit + (1 + x | club/athlete)", quadrature=1), 0.001
    )
    assert set(result.dropped.index) == {"minutes", "kit"}
    assert str(result.model.fixed) == "1 + x + w"


def test_a_fit_is_not_changed_by_later_edits(squad):
    table = squad()
    fit = fit_multilevel(table, NESTED)
    before = fit.rows.copy()
    table.loc[:, "x"] = 0.0
    pd.testing.assert_frame_equal(fit.rows, before)


RETYPED = {
    "labels as both numbers and text": lambda t: t.assign(
        club=t["club"].astype(object).mask(t["x"] > 0, t["club"].astype(str))
    ),
    "decimals": lambda t: t.assign(w=t["w"].map(Decimal)),
    "Arrow dates": lambda t: t.assign(day=t["day"].dt.date.astype("date32[pyarrow]")),
}


@pytest.mark.parametrize("kind", RETYPED)
def test_how_a_column_is_stored_changes_nothing(squad, kind):
    table, formula = squad("gaussian"), "y ~ w + (1 | club) + drift(day)"
    table["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(7 * table["venue"], unit="D")
    plain, retyped = (fit_multilevel(own, formula, "gaussian") for own in (table, RETYPED[kind](table)))
    assert retyped.loglik == pytest.approx(plain.loglik)
    pd.testing.assert_frame_equal(retyped.group_effects("club"), plain.group_effects("club"))


def test_units_too_thin_to_tell_from_extra_zeros_are_refused_with_a_cure_that_works():
    # A unit with two zeros is either very low or unlucky twice. glmmTMB does not converge on such data either.
    rng = np.random.default_rng(2)
    athlete = rng.integers(150, size=300)
    counts = rng.poisson(np.exp(1.5 + rng.normal(size=150)[athlete]))
    table = pd.DataFrame({"athlete": athlete, "y": counts * (rng.random(300) > 0.2)})
    with pytest.raises(modelling.InputError, match="negative binomial family without extra zeros"):
        fit_multilevel(table, "y ~ (1 | athlete)", zero_inflated=True)
    assert fit_multilevel(table, "y ~ (1 | athlete)", "negative_binomial").converged


def test_ranges_of_ranks_are_those_of_ranking_each_draw():
    draws = np.random.default_rng(0).normal(np.arange(12) / 4, size=(301, 12))
    expected = np.quantile(stats.rankdata(-draws, axis=1), [0.1, 0.9], axis=0, method="inverted_cdf")
    assert (np.array(central_ranks(ranks_in(draws), coverage=0.8)) == expected).all()
