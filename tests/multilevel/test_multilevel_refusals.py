"""What cannot be fitted is refused with the name of the column."""

import numpy as np
import pandas as pd
import pytest

from modelling import InputError, compare, fit_multilevel


@pytest.mark.parametrize(
    ("formula", "settings", "message"),
    [
        ("x ~ w", {}, "'x' holds .* needs counts"),
        ("y ~ x", {"family": "binomial"}, "'y' goes up to"),
        ("kit ~ x", {}, "'kit' holds labels"),
        ("kit ~ x", {"family": "binomial"}, "'kit' has 3 labels"),
        ("one ~ x", {}, "'one' is the same in every row"),
        ("cbind(y, one - y) ~ x", {"family": "binomial"}, "'y' is more than 'one'"),
        ("cbind(y, one) ~ x", {}, "needs the binomial"),
        ("y ~ x + (1 | one)", {}, "'one' has only one unit"),
        ("y ~ x + one", {}, "'one' is the same"),
        ("y ~ factor(one)", {}, r"'factor\(one\)' is the same"),
        ("y ~ (1 + one | club)", {}, "'one' is the same"),
        ("y ~ (1 + x + twice | club)", {}, "'twice' in 'club' repeats"),
        ("y ~ (1 | club) + (1 + x | club)", {}, "'club' has the same effect twice"),
        ("x ~ (1 | row)", {"family": "gaussian"}, "'row' has one row a unit"),
        ("y ~ log(x)", {}, "'x' is -"),
        ("y ~ endless", {}, "'endless' is inf"),
        ("y ~ offset(log(kit))", {}, "'kit' must hold numbers"),
        ("y ~ day", {}, "'day' holds dates"),
        ("y ~ gaps", {}, "'gaps'"),
        ("y ~ y", {}, "'y' is the response"),
        ("y ~ Minutes", {}, "Did you mean 'minutes'"),
        ("y ~ factor(row) * kit", {}, "'row'.* over 500 coefficients"),
        ("y ~ x", {"family": "weibull"}, "no family 'weibull'"),
        ("y ~ (1 | club)", {"quadrature": 0}, "quadrature must be"),
        ("y ~ (1 | club) + (1 | athlete)", {"quadrature": 5}, "are crossed"),
        ("y ~ (1 + x + w | club/athlete)", {"quadrature": 99}, "'club' is too large"),
    ],
)
def test_refusal(squad, formula, settings, message):
    table = squad().assign(one=1, row=range(360), kit=["a", "b", "c"] * 120, gaps=np.nan, twice=lambda t: 2 * t["x"])
    table = table.assign(day=pd.date_range("2020", periods=360), endless=[np.inf, *range(359)])
    with pytest.raises(InputError, match=message):
        fit_multilevel(table, formula, **settings)


def test_too_many_crossed_units_are_refused():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers([3, 9000, 9000], size=(60_000, 3)), columns=["y", "a", "b"])
    with pytest.raises(InputError, match=r"'a' \(8,991 units.* the most is 4,000"):
        fit_multilevel(table, "y ~ (1 | a) + (1 | b)")


def test_a_response_given_exactly_is_never_called_converged(squad):
    for table in (squad().assign(y=lambda t: 2 * t["x"]), squad().assign(y=lambda t: t["club"] ** 2)):
        try:
            assert not fit_multilevel(table, "y ~ x + (1 | club)", "gaussian").converged
        except InputError as error:
            assert "'y'" in str(error)


def test_unlike_models_are_not_compared(squad):
    counts = fit_multilevel(squad(), "y ~ x")
    with pytest.raises(InputError, match="same response"):
        compare({"a": counts, "b": fit_multilevel(squad(), "y ~ x", "gaussian")})
    with pytest.raises(InputError, match="different data"):
        compare({"a": counts, "b": fit_multilevel(squad(seed=1), "y ~ x")})


def test_an_unseen_category_or_level_is_named(squad):
    fit = fit_multilevel(squad(), "y ~ factor(athlete) + (1 | club)")
    with pytest.raises(InputError, match="'athlete' holds '77'"):
        fit.predict(pd.DataFrame({"athlete": [77]}))
    with pytest.raises(InputError, match="no level 'team'"):
        fit.group_effects("team")
