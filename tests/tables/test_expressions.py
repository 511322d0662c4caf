import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from modelling import InputError
from modelling.errors import require_columns
from modelling.tables.expressions.evaluation import FUNCTIONS, evaluate
from modelling.tables.expressions.syntax import columns_used, parse, written

NAN = np.nan
TABLE = pd.DataFrame(
    {
        "goals": [9, 0, NAN],
        "behinds": [10, 0, 1],
        "500 m": [91.5, 95.0, 90.0],
        "score": ["2-1", "0-0", None],
        "born": pd.to_datetime(["2000-03-01", "2000-02-29", "1999-12-31"]),
        "date": pd.to_datetime(["2021-03-01", "2021-02-28", None]),
    }
)


def value(text):
    tree = parse(text)
    require_columns(TABLE, columns_used(tree))
    return evaluate(tree, TABLE)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("6*goals + behinds", [64, 0, NAN]),
        ("= 6 × (goals − 1)", [48, -6, NAN]),
        ("-2^2 + 2^3^2 - 8/4/2", [507] * 3),
        ("2^-1", [0.5] * 3),
        ("goals / behinds", [0.9, NAN, NAN]),
        ("`500 m` < 1:31.5", [0, 0, 1]),
        ("goals > 1 and behinds > 1", [1, 0, 0]),
        ("not goals = 0 or behinds <> 1", [1, 1, NAN]),
        ("if(goals > 0, behinds, -1)", [10, -1, NAN]),
        ('if(score = "0-0", "dull", "fun")', ["fun", "dull", NAN]),
        ("fill(goals, 0) + missing(goals)", [9, 0, 1]),
        ("max(goals, behinds, 3) - min(behinds, 2)", [8, 3, NAN]),
        ("round(`500 m` + 1) + round(0.125, 2)", [93.13, 96.13, 91.13]),
        ("floor(age(born, date))", [21, 20, NAN]),
        ("date - born", [7670, 7670, NAN]),
        ("year(born + 1) * 100 + MONTH(born)", [200003, 200002, 200012]),
        ('date >= "2021-03-01"', [1, 0, NAN]),
        ('piece(score, "-", 2) & ":" & behinds', ["1:10", "0:0", NAN]),
        ("sqrt(abs(-goals)) + log(exp(1))", [4, 1, NAN]),
    ],
)
def test_values(text, expected):
    assert value(text).values.tolist() == pytest.approx(expected, nan_ok=True)


def test_rows_without_an_answer_are_counted():
    assert value("log(behinds) + 1/goals").gaps == [
        ("zero or less has no log", 1),
        ("nothing can be divided by zero", 1),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "stops short"),
        ("6 goals", "should end before 'goals'"),
        ("(goals + 1", "not closed"),
        ("goal + 1", "Did you mean 'goals'"),
        ("score + 1", "needs numbers in 'score'"),
        ("1 < goals < 3", "two things at a time"),
        ("log(goals, 2)", "Write it as log"),
        ("__import__('os')", "not a function"),
        ("goals[0]", "cannot be read"),
        ("(" * 100 + "1" + ")" * 100, "too many brackets"),
        ("1+" * 600 + "1", "characters long"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        value(text)


@given(st.text(min_size=1, max_size=12))
def test_any_name_can_be_written(name):
    assert columns_used(parse(f"{written(name)} + 1")) == (name,)


LEAVES = st.sampled_from([*map(written, TABLE), "2", "0", "1e308", "1:05", '"a"', '"2021-01-01"'])
SIGNS = st.sampled_from(["+", "-", "*", "/", "^", "&", "<", "=", "and", "or"])


def grown(parts):
    calls = st.builds(
        lambda f, a: f"{f}({', '.join(a)})", st.sampled_from(list(FUNCTIONS)), st.lists(parts, max_size=3)
    )
    return calls | st.builds("({} {} {})".format, parts, SIGNS, parts) | st.builds("-{}".format, parts)


@settings(max_examples=300)
@given(st.recursive(LEAVES, grown, max_leaves=4))
@example("round(1e308)")
def test_any_expression_gives_a_column_or_a_message(text):
    try:
        values = value(text).values
    except InputError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert len(values) == 3 and values.dtype in (float, "str", "datetime64[us]") and not values.isin([np.inf]).any()
