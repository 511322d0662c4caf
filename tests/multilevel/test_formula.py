import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modelling import InputError
from modelling.multilevel.formula import parse_formula
from modelling.multilevel.specification import RandomTerm, Specification, Terms, Variable

PIECES = ["y", "a", "b", "`a b`", "`", "~", "+", "-", "*", ":", "/", "|", "||", "(", ")", "0", "1", "2", ",", "^", " "]
PIECES += ["log(", "I(", "offset(", "factor(", "cbind(", "scale("]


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
        ("cbind(a, b-a) ~ factor(c)", "cbind(a, b - a) ~ factor(c)"),
    ],
)
def test_a_formula_expands_as_in_r(typed, meant):
    assert str(parse_formula(typed)) == (meant or typed.replace("+1", " + 1"))


@pytest.mark.parametrize(
    "text",
    [
        *("", "y", "y ~", "y ~ a +", "y ~ (a", "y ~ a b", "y ~ a | g", "y ~ (1 | log(g))", "y ~ (0 | g)"),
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
