import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelling.charts.axes import measure_axis
from modelling.errors import InputError
from modelling.wording import claims
from modelling.wording.figures import a_chance, clock, still_open
from modelling.wording.measures import Measure
from modelling.wording.phrases import ordinal, plural, with_article

TIME, ACCURACY = Measure("time", "time", lower_is_better=True), Measure("accuracy", "share")


def test_times_read_as_on_a_results_sheet():
    seconds = (9.5, 113.28, 119.999, 3599.999, 7098, -61)
    assert [clock(s) for s in seconds] == ["9.50", "1:53.28", "2:00.00", "1:00:00.00", "1:58:18", "−1:01.00"]
    assert (TIME.change(-1.2), TIME.is_better(-1.2)) == ("1.20 s faster", True)
    assert measure_axis(TIME, [113.3, 121.9])["ticktext"] == ["1:52", "1:54", "1:56", "1:58", "2:00", "2:02"]


def test_typed_values_are_in_the_unit_that_is_shown():
    assert [TIME.parse(text) for text in ("6:10", "1:57.00", "1:57,5", "58.1 s", "2:04:30")] == [
        370,
        117,
        117.5,
        58.1,
        7470,
    ]
    assert ACCURACY.parse("35") == ACCURACY.parse("35%") == 0.35


@pytest.mark.parametrize(
    "measure, text", [(TIME, "1:75"), (TIME, "soon"), (ACCURACY, "nan"), (Measure("load"), "1,200")]
)
def test_a_typed_value_that_is_unclear_is_refused(measure, text):
    with pytest.raises(InputError, match=text):
        measure.parse(text)


@given(st.integers(-(10**7), 10**7))
def test_a_time_as_shown_for_typing_reads_back(hundredths):
    assert TIME.parse(TIME.typed(hundredths / 100)) == pytest.approx(hundredths / 100)


def test_phrases():
    assert [ordinal(n) for n in (1, 2, 11, 13, 23, 112)] == ["1st", "2nd", "11th", "13th", "23rd", "112th"]
    assert [plural(noun) for noun in ("match", "country", "day", "goals")] == ["matches", "countries", "days", "goals"]
    assert [with_article(text) for text in ("18%", "46%", "80%", "110")] == ["an 18%", "a 46%", "an 80%", "a 110"]


@pytest.mark.parametrize("looked_at", [1, 5, 40])
def test_the_most_striking_of_many_null_contrasts_is_claimed_one_time_in_twenty(looked_at):
    noise = np.random.default_rng(looked_at).standard_t(6, (2000, looked_at))
    claimed = np.mean([claims.strongest(row, errors=1, df=6).clear for row in noise])
    assert 0.035 < claimed < 0.065


def test_a_claim_says_only_what_the_evidence_supports():
    words = {"up": "rose", "down": "fell", "unclear": "held"}
    said = [claims.strongest(estimates, errors=1).say(**words) for estimates in ([0.5, 4], [-4, 1], [2, 0, 0, 0])]
    assert said == ["rose", "fell", "held"]


def test_a_forecast_is_never_said_to_be_certain():
    said = [a_chance(still_open(chance)) for chance in (0, 0.18, 0.46, 1)]
    assert said == ["under a 1% chance", "an 18% chance", "a 46% chance", "over a 99% chance"]


@pytest.mark.parametrize(
    ("unit", "lower_is_better", "words"),
    [
        ("runs", False, "more fewer most fewest"),
        ("time", True, "slower faster slowest fastest"),
        ("time", None, "longer shorter longest shortest"),
        ("place", True, "worse better worst best"),
        ("metres", False, "higher lower highest lowest"),
    ],
)
def test_a_larger_number_is_said_in_the_measures_own_way(unit, lower_is_better, words):
    measure = Measure(name="result", unit=unit, lower_is_better=lower_is_better)
    assert [say(up) for say in (measure.comparative, measure.superlative) for up in (True, False)] == words.split()
