import pandas as pd
import pytest

import modelling
from modelling.multilevel.formula import parse_formula
from modelling.multilevel.specification import Variable
from modelling.seasons import anatomy, choices, proposal

PAPER = "goals ~ hthg + htag + sa + fouls + cards + home1h + away1h + offset(log(players))"


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("Random intercept", "(1 | season)"),
        ("Random coefficient", "(1 + sa | season)"),
        ("Three levels", "(1 + sa | league) + (1 | league:season)"),
    ],
)
def test_the_papers_models(football, name, levels):
    assert str(proposal.paper_model(football, name)) == f"{PAPER} + {levels}"


def test_a_proposal_fits_whatever_part_of_a_football_table_is_there(football):
    league = football[football["league"] == "Coast League"]
    season = league[league["season"] == "2015/16"].drop(columns=["sa", "players"])
    assert str(proposal.propose(league)) == f"{PAPER} + (1 + sa | season)"
    assert proposal.paper_models(league) == ("Random intercept", "Random coefficient")
    assert list(modelling.fit_multilevel(season, proposal.propose(season)).covariances) == ["home_team", "away_team"]


@pytest.mark.parametrize(
    ("file", "formula", "family"),
    [
        ("sleepstudy", "Reaction ~ Days + (1 | Subject)", "gaussian"),
        ("guimmun", "immun ~ pcInd81 + (1 | comm) + (1 | comm:mom)", "binomial"),
        ("cbpp", "cbind(incidence, size - incidence) ~ period + (1 | herd)", "binomial"),
    ],
)
def test_a_family_and_a_nesting_are_proposed_for_any_table(shared, file, formula, family):
    model = proposal.propose(modelling.read_table(shared / "data" / "classic" / f"{file}.csv"))
    assert (str(model), model.family) == (formula, family)


def test_edits_keep_what_they_do_not_touch():
    model = parse_formula("y ~ a + b + (1 + a | season) + (1 | team)")
    model = choices.with_levels(model, ["league", "season"], choices.crossed_groups(model))
    assert str(model) == "y ~ a + b + (1 | league) + (1 + a | league:season) + (1 | team)"
    model = choices.with_slope(model, ("team",), (Variable("b"),), True)
    model = choices.with_predictors(model, [(Variable("b"),)])
    assert str(model) == "y ~ b + (1 | league) + (1 | league:season) + (1 + b | team)"
    model = choices.with_fixed_level(model, ("league",))
    assert choices.with_levels(model, ["league", "season"], []) == parse_formula(
        "y ~ b + factor(league) + (1 | league:season)"
    )


def test_a_new_response_brings_its_family_and_leaves_the_predictors(football):
    model = proposal.with_response(proposal.propose(football), football, "sa")
    assert (model.family, model.offsets) == ("gaussian", ())
    assert Variable("sa") not in model.predictors


def test_only_large_models_wait(football):
    model = proposal.propose(football)
    assert not choices.is_slow(football, model)
    assert choices.is_slow(pd.concat([football] * 100), model)


def test_the_equation():
    lines = anatomy.equation(parse_formula("y ~ sa + offset(log(m)) + (1 + sa | league) + (1 | league:season)"))
    assert lines.splitlines() == [
        "y ~ Poisson(μ)",
        "log μ = log(m) + β₀ + β₁·sa + U₀ + V₀ + V₁·sa",
        "U₀ ~ N(0, τ²) for each league season",
        "(V₀, V₁) ~ N(0, Σ) for each league",
    ]
