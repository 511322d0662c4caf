import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modelling
from modelling import InputError
from modelling.multilevel.coding import Coding, Source
from modelling.multilevel.formula import parse_formula
from modelling.multilevel.specification import RandomTerm, Specification, Terms, Variable

PIECES = ["y", "a", "b", "`a b`", "`", "~", "+", "-", "*", ":", "/", "|", "||", "(", ")", "0", "1", "2", ",", "^", " "]
PIECES += ["log(", "I(", "offset(", "factor(", "cbind(", "scale(", "s(", "drift("]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("y~a*b+c", "y ~ a + b + c + a:b"),
        ("y ~ (a + b):c + b:a + a:b", "y ~ a:c + b:c + a:b"),
        ("y ~ a*b*c - a:b:c", "y ~ a + b + c + a:b + a:c + b:c"),
        ("y ~ a/b", "y ~ a + a:b"),
        ("y ~ a - 1", "y ~ 0 + a"),
        ("y ~ -1 + a", "y ~ 0 + a"),
        ("y ~ (a | g/h/k)", "y ~ 1 + (1 + a | g) + (1 + a | g:h) + (1 + a | g:h:k)"),
        ("y ~ (0 + a || g)", "y ~ 1 + (0 + a || g)"),
        ("log(y) ~ I(a^2) + scale(log(b+1)) + offset(log(`min played`))", None),
        ("y ~ (a + b + c)^2", "y ~ a + b + c + a:b + a:c + b:c"),
        ("y ~ (a + b)^5 - a", "y ~ b + a:b"),
        ("y ~ I(x*z) + offset(log(minutes/90))", "y ~ I(x * z) + offset(log(minutes/90))"),
        (
            "y ~ I((a + b)/2) + I(a - (b - c)) + I(-a) + I(1/a) + I(a^(1/2))",
            "y ~ I((a + b)/2) + I(a - (b - c)) + I(-a) + I(1/a) + I(a^0.5)",
        ),
        (
            "y ~ drift(`match day`|a/b) + s(log(x)) + drift(t)",
            "y ~ s(log(x)) + drift(`match day` | a) + drift(`match day` | a:b) + drift(t)",
        ),
        ("y ~ s + drift", None),
        ("cbind(a, b-a) ~ factor(c)", "cbind(a, b - a) ~ factor(c)"),
    ],
)
def test_a_formula_expands_as_in_r(typed, meant):
    assert str(parse_formula(typed)) == (meant or typed.replace("+1", " + 1"))


@pytest.mark.parametrize(
    "text",
    [
        *("", "y", "y ~", "y ~ a +", "y ~ (a", "y ~ a b", "y ~ a | g", "y ~ (1 | log(g))", "y ~ (0 | g)"),
        *("y ~ a^2", "y ~ (a + b)^0", "y ~ (a + b)^1.5", "y ~ I(2)", "y ~ I(a/(1/0))", "y ~ I(factor(a) * b)"),
        *("y ~ I(" + "a + " * 60 + "a)", "y ~ drift(log(t))", "y ~ (s(x) | g)", "y ~ x - s(x)", "y ~ (1 | g)^2"),
        *("y ~ a:(1 | g)", "y ~ print(1)", "y ~ I(a.sum())", "y ~ " + "(" * 50, "y ~ " + "*".join("abcdefghijklmnop")),
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError):
        parse_formula(text)


@settings(max_examples=400)
@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=12).map(lambda parts: "y ~ " + "".join(parts))))
def test_any_text_is_refused_or_reads_back_the_same(text):
    model = None
    with contextlib.suppress(InputError):
        model = parse_formula(text)
    if model is not None:
        assert set(parse_formula(str(model)).columns) == set(model.columns)


@given(st.text(min_size=1))
def test_any_column_name_survives(name):
    model = Specification(Variable(name), Terms(((Variable(name, ("log",)),),)), (RandomTerm((name,)),))
    assert parse_formula(str(model)) == model


def _sums(parts):
    """Arithmetic as a formula's text, paired with the function that it means."""
    signs = st.sampled_from([("+", np.add), ("-", np.subtract), ("*", np.multiply), ("/", np.divide)])
    return st.one_of(
        st.builds(lambda a, sign, b: (f"({a[0]} {sign[0]} {b[0]})", sign[1](a[1], b[1])), parts, signs, parts),
        parts.map(lambda a: (f"(-{a[0]})", -a[1])),
        parts.map(lambda a: (f"({a[0]}^2)", a[1] ** 2)),
    )


@settings(max_examples=150)
@given(st.recursive(st.sampled_from([("a", 1.37), ("b", -2.91), ("2.5", 2.5)]), _sums, max_leaves=6))
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_arithmetic_gives_its_value_and_reads_back_the_same(expression):
    text, value = expression
    source = Source(pd.DataFrame({"a": [1.37], "b": [-2.91]}), ["a", "b"])
    with contextlib.suppress(InputError):  # no column, or a division by zero
        model = parse_formula(f"y ~ I({text})")
        assert parse_formula(str(model)) == model
        assert Coding(model.predictors[0], source).numbers(source)[0] == pytest.approx(value)


def test_arithmetic_fits_as_the_column_that_it_stands_for(squad):
    table = squad()
    typed = modelling.fit_multilevel(table, "y ~ I(x*w) + offset(log(minutes/90)) + (1 | club)")
    added = table.assign(xw=table["x"] * table["w"], share=np.log(table["minutes"] / 90))
    plain = modelling.fit_multilevel(added, "y ~ xw + offset(share) + (1 | club)")
    assert typed.loglik == pytest.approx(plain.loglik)
    assert list(typed.predict(table.head())["expected"]) == pytest.approx(list(plain.predict(added.head())["expected"]))
    with pytest.raises(InputError, match=r"'x' is .* and 'venue' is 0"):
        modelling.fit_multilevel(table, "y ~ I(x/venue)")


def test_true_and_false_get_a_slope_each_as_in_r(squad):
    table = squad("gaussian").assign(indoor=lambda rows: rows["venue"] > 5)
    terms = modelling.fit_multilevel(table, "y ~ indoor:x", "gaussian").coefficients
    columns = np.c_[np.ones(len(table)), ~table["indoor"] * table["x"], table["indoor"] * table["x"]]
    assert list(terms.index) == ["(Intercept)", "indoorFALSE:x", "indoorTRUE:x"]
    assert list(terms["estimate"]) == pytest.approx(np.linalg.lstsq(columns, table["y"])[0])
    both = modelling.fit_multilevel(table, "y ~ indoor + indoor:x", "gaussian")
    assert both.loglik == pytest.approx(modelling.fit_multilevel(table, "y ~ indoor * x", "gaussian").loglik)


def test_a_double_bar_gives_each_label_its_own_independent_effect(squad):
    table = squad("gaussian").assign(surface=lambda rows: np.array(["clay", "grass", "hard"])[rows["venue"] % 3])
    fit = modelling.fit_multilevel(table, "y ~ (surface || club)", "gaussian")
    added = table.assign(grass=1.0 * (table["surface"] == "grass"), hard=1.0 * (table["surface"] == "hard"))
    plain = modelling.fit_multilevel(added, "y ~ (1 | club) + (0 + grass | club) + (0 + hard | club)", "gaussian")
    assert fit.loglik == pytest.approx(plain.loglik)
