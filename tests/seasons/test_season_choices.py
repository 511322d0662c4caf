"""What is proposed for a table, and what each widget does to a model."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modelling
from modelling.errors import InputError
from modelling.multilevel.families import FAMILIES
from modelling.multilevel.formula import parse_formula
from modelling.multilevel.specification import Variable
from modelling.roles.meaning import Roles, Score
from modelling.roles.proposal import propose_roles
from modelling.seasons import anatomy, choices, proposal
from modelling.seasons.cautions import way_out
from modelling.seasons.sentences import level_words
from modelling.tables.dataset import Dataset
from modelling.tables.steps import Compute

PAPER = "goals ~ hthg + htag + sa + fouls + cards + home1h + away1h + offset(log(players))"


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("Random intercept", "(1 | season)"),
        ("Random coefficient", "(1 + sa | season)"),
        ("Three levels", "(1 + sa | league) + (1 | league:season)"),
    ],
)
def test_the_papers_models(football, football_roles, name, levels):
    assert str(proposal.paper_model(football, name, football_roles)) == f"{PAPER} + {levels}"


def test_a_proposal_fits_whatever_part_of_a_football_table_is_there(football):
    league = football[football["league"] == "Coast League"]
    season = league[league["season"] == "2015/16"].drop(columns=["sa", "players"])
    assert str(proposal.propose(league)) == f"{PAPER} + (1 + sa | season)"
    assert proposal.paper_models(league) == ("Random intercept", "Random coefficient")
    assert set(modelling.fit_multilevel(season, proposal.propose(season)).covariances) == {"home_team", "away_team"}


def test_other_matches_get_a_model_of_their_score_whatever_the_columns_are_called(football):
    table = football[["season", "home_team", "away_team", "home_goals", "away_goals", "sa"]].set_axis(
        ["c1", "c2", "c3", "c4", "c5", "sa"], axis=1
    )
    roles = Roles(row="match", season="c1", who="c2", against="c3", score=Score(("c4",)), score_against=Score(("c5",)))
    assert str(proposal.propose(table, roles)) == "c4 ~ 1 + (1 | c1) + (1 | c2) + (1 | c3)"
    assert proposal.paper_models(table, roles) == ()


@pytest.mark.parametrize(
    ("file", "formula", "family"),
    [
        ("sleepstudy.csv", "Reaction ~ Days + (1 | Subject)", "gaussian"),
        ("guimmun.csv", "immun ~ pcInd81 + (1 | comm) + (1 | comm:mom)", "binomial"),
        ("star.csv.gz", "math ~ 1 + (1 | id)", "gaussian"),
    ],
)
def test_with_no_roles_the_values_give_a_family_and_a_nesting(shared, file, formula, family):
    model = proposal.propose(pd.read_csv(shared / "data" / "classic" / file), Roles())
    assert (str(model), model.family) == (formula, family)


def test_athletes_who_are_numbered_again_in_each_club_lie_within_it():
    table = pd.DataFrame({"club": np.arange(11, 19).repeat(12), "athlete": np.tile(np.arange(1, 5).repeat(3), 8)})
    table["y"] = np.random.default_rng(0).normal(size=len(table))
    assert str(proposal.propose(table, Roles(who="athlete"))) == "y ~ 1 + (1 | club) + (1 | club:athlete)"


def test_hits_out_of_tries_are_proposed_as_binomial():
    table = pd.DataFrame({"player": list("aabbcc"), "hits": [0, 2, 5, 1, 3, 4], "attempts": [4, 6, 9, 5, 3, 8]})
    model = proposal.propose(table, Roles(outcome="hits", tries="attempts"))
    assert (model.family, model.trials, model.predictors) == ("binomial", "attempts", ())


def test_widely_spread_counts_are_not_proposed_as_poisson():
    table = pd.DataFrame({"y": np.random.default_rng(0).negative_binomial(2, 0.1, size=200)})
    assert proposal.model_for(table, Roles(), "y").family == "negative_binomial"


def test_a_new_response_brings_its_family_and_leaves_the_predictors(football, football_roles):
    model = proposal.with_response(proposal.propose(football, football_roles), football, football_roles, "sa")
    assert (model.family, model.offsets) == ("gaussian", ())
    assert Variable("sa") not in model.predictors


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        ("home1h ~ sa + (1 | season)", "binomial"),
        ("cbind(hthg, goals - hthg) ~ sa", "binomial"),
        ("log(fouls) ~ sa", "gaussian"),
        ("goals ~ fouls", "negative_binomial"),
    ],
)
def test_a_typed_response_gets_its_own_family_and_the_same_one_keeps_its_family(football, formula, family):
    counts = replace(parse_formula("goals ~ sa"), family="negative_binomial")
    assert proposal.with_formula(counts, football, propose_roles(football), formula).family == family


def parts_of(model):
    """Everything that a model says, in pieces that each name what they are about."""
    parts = {("response", model.response, model.trials, model.failures), ("intercept", model.fixed.intercept)}
    parts |= {("predictor", term) for term in model.fixed.terms} | {("predictor", (v,)) for v in model.smooths}
    parts |= {("curve", (variable,)) for variable in model.smooths}
    parts |= {("offset", offset) for offset in model.offsets} | {("drift", drift) for drift in model.drifts}
    for term in model.random:
        effects = [*term.effects.terms, ()] if term.effects.intercept else term.effects.terms
        parts |= {("effect", term.group, effect) for effect in effects}
        if term.correlated:
            parts |= {("correlation", term.group, *sorted(pair, key=str)) for pair in combinations(effects, 2)}
    return parts


FIXED = ["x", "z", "x:z", "log(w)", "I(x^2)", "s(w)", "s(z)", "factor(a)", "0", "offset(m)", "offset(log(m))"]
LEVELS = [
    ["", "(1 | g)", "(0 + x | g)", "(1 | g) + (0 + x | g)", "(1 + x + z || g)", "(x + z | g)", "(x | g) + (0 + z | g)"],
    ["", "(1 | a:b)", "(1 | a/b)", "(x | a) + (0 + z | a:b) + (1 | a:b:c)", "(1 | a) + (1 | b)"],
    ["", "drift(t)", "drift(t | g)", "drift(u) + drift(t | a:b)"],
]
models = st.builds(
    lambda left, fixed, levels: parse_formula(f"{left} ~ {' + '.join(filter(None, ['1', *fixed, *levels]))}"),
    st.sampled_from(["y", "cbind(y, n)", "cbind(y, n - y)"]),
    st.lists(st.sampled_from(FIXED), unique=True, max_size=5),
    st.tuples(*map(st.sampled_from, LEVELS)),
)


def edits_of(model):
    """Each click that Levels offers: the model that it gives, and a test of which parts it may touch."""
    terms = [*choices.predictor_terms(model), (Variable("v"),)]
    for term in terms:
        held = term in choices.predictor_terms(model)
        yield choices.with_predictor(model, term, not held), lambda part, term=term: term in part[1:]
        if held and len(term) == 1 and not term[0].steps:
            yield choices.with_curve(model, term[0], term[0] not in model.smooths), {("curve", term)}.__contains__
    for group in choices.groups(model):
        for term in terms:
            edited = choices.with_slope(model, group, term, term not in choices.slopes_of(model, group))
            yield edited, lambda part, group=group, term=term: part[1] == group and term in part[2:]
        if choices.effect_count(model, group) > 1:
            edited = choices.with_correlation(model, group, not choices.is_correlated(model, group))
            yield edited, lambda part, group=group: part[:2] == ("correlation", group)
    for group in [*choices.crossed_groups(model), ("h",)]:
        yield choices.with_level(model, group, group == ("h",)), lambda part, group=group: part[1] == group
    chain = choices.nested_columns(model)
    yield choices.with_nested(model, "h", True), {("effect", (*chain, "h"), ())}.__contains__
    if chain:
        yield choices.with_nested(model, chain[-1], False), lambda part: part[1] == chain
    for drift in choices.offered_drifts(model, "t"):
        yield choices.with_drift(model, drift, drift not in model.drifts), {("drift", drift)}.__contains__
    yield choices.with_exposure(model, choices.exposure("k")), lambda part: part[0] == "offset"
    yield choices.with_tries(model, ("k", None)), lambda part: part[0] == "response"


@settings(max_examples=120)
@given(models)
def test_a_widget_changes_what_it_names_and_nothing_else(model):
    for edited, named in edits_of(model):
        changed = parts_of(model) ^ parts_of(edited)
        assert changed and all(map(named, changed)), f"{model}  became  {edited}"


@given(models, st.sampled_from(list(FAMILIES)))
def test_a_family_takes_away_only_what_it_cannot_hold(model, family):
    changed = parts_of(model) ^ parts_of(choices.with_family(model, family))
    assert {part[0] for part in changed} <= {"response", "offset"}


def test_the_levels_inside_one_that_goes_keep_their_effects():
    model = parse_formula("y ~ x + (1 | a) + (0 + x | a:b) + (1 + x || a:b:c) + (1 | team)")
    assert str(choices.with_nested(model, "a", False)) == "y ~ x + (0 + x | b) + (1 + x || b:c) + (1 | team)"
    fixed = choices.with_fixed_level(parse_formula("y ~ (1 | league/season)"), ("league",))
    assert choices.nested_columns(fixed) == ("league", "season")
    assert str(choices.with_nested(fixed, "season", False)) == "y ~ factor(league)"


def test_a_fixed_league_that_is_filtered_to_one_has_a_way_out(football, football_roles):
    model = choices.with_fixed_level(parse_formula("goals ~ sa + (1 + sa | league) + (1 | league:season)"), ("league",))
    one = football[football["league"] == "Coast League"]
    cure = way_out(one, football_roles, model)
    assert (cure.label, str(cure.model)) == ("Leave out league", "goals ~ sa + (1 | season)")
    assert way_out(football, football_roles, model) is None
    assert str(way_out(football.drop(columns="sa"), football_roles, model).model).startswith(
        "goals ~ factor(league) + ("
    )


def test_too_many_crossed_units_wait_and_are_then_refused_with_the_numbers():
    athlete = np.random.default_rng(0).integers(5_000, size=160_000)
    table = pd.DataFrame({"athlete": athlete, "race": np.arange(160_000) // 8, "y": athlete % 7})
    model = parse_formula("y ~ (1 | athlete) + (1 | race)")
    assert choices.is_slow(table, model)
    with pytest.raises(modelling.InputError, match=r"20,000 units.*5,000 units"):
        modelling.fit_multilevel(table, model)


def test_only_large_models_wait(football, football_study):
    assert not choices.is_slow(football, football_study.fit.model)
    assert choices.is_slow(pd.concat([football] * 100), football_study.fit.model)


@pytest.mark.parametrize(
    ("formula", "settings", "lines"),
    [
        (
            "y ~ sa + offset(log(m)) + (1 + sa | league) + (1 | league:season)",
            {},
            [
                "y ~ Poisson(μ)",
                "log μ = log(m) + β₀ + β₁·sa + U₀ + V₀ + V₁·sa",
                "U₀ ~ N(0, τ²) for each league season",
                "(V₀, V₁) ~ N(0, Σ) for each league",
            ],
        ),
        (
            "cbind(made, missed) ~ x + (1 + x || g)",
            {"family": "binomial"},
            [
                "made ~ Binomial(made + missed, μ)",
                "logit μ = β₀ + β₁·x + U₀ + U₁·x",
                "U₀ ~ N(0, τ²), U₁ ~ N(0, τ²) for each g, independently",
            ],
        ),
        (
            "y ~ s(age) + offset(minutes) + drift(day | g)",
            {"zero_inflated": True},
            [
                "y = 0 with chance π, or else ~ Poisson(μ)",
                "log μ = minutes + β₀ + f₁(age) + D₁(day)",
                "f₁ is a smooth curve",
                "D₁ wanders for each g: cov = τ²·exp(−|t − t′| / L)",
            ],
        ),
    ],
)
def test_the_equation_agrees_with_the_formula(formula, settings, lines):
    assert anatomy.equation(replace(parse_formula(formula), **settings), Roles()).splitlines() == lines


def test_ratings_have_thresholds_in_place_of_an_intercept():
    model = replace(parse_formula("sore ~ x"), family="ordinal")
    assert anatomy.equation(model, Roles()).splitlines()[1] == "logit P(sore ≤ k) = θₖ − (β₁·x)"


def test_scores_that_share_a_cell_are_not_passed_over_for_any_other_number():
    rng, pairs = np.random.default_rng(0), list(combinations(["Ash", "Birch", "Elm", "Fir", "Oak", "Yew"], 2))
    table = pd.DataFrame(pairs, columns=["Home", "Guest"]).assign(Crowd=rng.integers(200, 900, len(pairs)))
    table["Result"] = [f"{home}:{away} (12:11)" for home, away in rng.poisson(28, (len(pairs), 2))]
    data = Dataset.of("Simulated", table, simulated=True).with_steps([])
    with pytest.raises(InputError, match="'Result' holds both") as refusal:
        proposal.propose(data.table, data.roles)

    advised = re.search(r"score\(.*?\)", str(refusal.value))[0]
    data = data.with_step(Compute("first", advised))
    assert str(proposal.propose(data.table, data.roles)) == "first ~ 1 + (1 | Home) + (1 | Guest)"


@pytest.mark.parametrize(
    ("roles", "column", "noun"),
    [
        (Roles(row="result", who="name"), "name", "athlete"),
        (Roles(row="result", who="player_name"), "player_name", "player"),
        (Roles(row="match", who="home", against="guest"), "guest", "away side"),
        (Roles(row="match", who="home_team", against="away_team"), "home_team", "home team"),
        (Roles(row="match", who="winner", against="loser", home_first=False), "loser", "loser"),
    ],
)
def test_a_unit_is_called_what_it_is(roles, column, noun):
    assert level_words(roles, (column,)) == noun
