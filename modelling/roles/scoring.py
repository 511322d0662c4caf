"""Among the figures given for both sides: the score, the scores by period, and the signals of strength."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from modelling.roles.column_facts import Column, Columns, words_of
from modelling.roles.meaning import WINS, Period, Roles, Score, Signal, written_score
from modelling.roles.side_columns import PERIODS, Pair

_SCORES = (
    "score",
    "scores",
    "points",
    "pts",
    "goals",
    "runs",
    "sets",
    "frames",
    "legs",
    "g",
    "result",
    "res",
    "ergebnis",
    "resultat",
    "résultat",
    "resultado",
    "uitslag",
)
_FINAL = ("final", "ft", "full", "time", "fulltime", "total", "tot", "end")
_HALF_TIME = ("ht", "half", "halftime")
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_PERIOD_WORDS = (*PERIODS, *_HALF_TIME, *_ORDINALS, "st", "nd", "rd", "th")
# Sports that are published as their ways of scoring, with what each is worth: Australian, then Gaelic football.
_WORTH = ({"goals": 6.0, "behinds": 1.0}, {"goals": 3.0, "points": 1.0})
_MOST_TABLE_POINTS = 5  # a column of "points" that never passes this is for the league table
_BREAKS = {1: ("Half time",), 3: ("Quarter time", "Half time", "Three-quarter time")}
_BAT_AND_BALL = {"inning", "innings", "pitcher", "wickets", "overs"}
_GAELIC = re.compile(r"\d ?[-–] ?\d\d?( \(\d+\))?")
_SPREAD_OF_SCORES = 12  # a standard deviation, which for seconds is 17
_AT_THE_END = 0
FEWEST_MATCHES = 8  # from which to tell how they are won
_MOST_GOALS = 40  # a side's average


class Periods(NamedTuple):
    """As `Roles` has them."""

    before_the_last: tuple[Period, ...] = ()
    last: Period | None = None
    running: bool = True


def propose_scoring(rows: pd.DataFrame, pairs: list[Pair]) -> tuple[Pair | None, Periods]:
    """The final score and its periods."""
    by_period: dict[int, list[Pair]] = {}
    for pair in pairs:
        if pair.counts:
            by_period.setdefault(period_number(pair.stem), []).append(pair)
    scores = {number: score for number, found in by_period.items() if (score := _score_among(rows, found))}
    final = scores.pop(_AT_THE_END, None)
    return with_periods(rows, final, [scores[number] for number in sorted(scores)])


def with_periods(rows: pd.DataFrame, final: Pair | None, periods: list[Pair]) -> tuple[Pair | None, Periods]:
    """As `propose_scoring`, from the periods' scores in order. Sets, which pass the final score, are dropped."""
    if not periods:
        return final, Periods()

    values = np.array([pd.concat([pair.own.of(rows), pair.against.of(rows)]) for pair in periods])
    running = bool(np.mean((np.diff(values, axis=0) < 0).any(axis=0)) < 0.02)
    if final is None:
        if len(periods) == 1:
            return None, Periods()
        final = periods[-1] if running else _added(periods)
    totals = pd.concat([final.own.of(rows), final.against.of(rows)]).to_numpy()
    reached = values[-1] if running else values.sum(axis=0)
    known = ~np.isnan(reached + totals)
    if not known.any() or np.mean(reached[known] > totals[known]) > 0.5:
        return final, Periods()
    last = None
    if len(periods) > 1 and np.mean(reached[known] == totals[known]) > 0.7:  # the rest went to extra time
        periods, last = periods[:-1], Period(name="Normal time", own=periods[-1].own, against=periods[-1].against)
    named = zip(break_names(len(periods)), periods, strict=True)
    breaks = tuple(Period(name=name, own=pair.own, against=pair.against) for name, pair in named)
    return final, Periods(before_the_last=breaks, last=last, running=running)


def scores_read_as_times(table: pd.DataFrame) -> str | None:
    """A column of scores such as 28:25. The seconds of real times would be spread from 0 to 59."""

    def could_be(column: Column) -> bool:
        return column.read_as_time and column.is_count and (column.values % 60).std() < _SPREAD_OF_SCORES

    return next((column.name for column in Columns(table, told={}).named(_SCORES, could_be)), None)


def goals_and_points(table: pd.DataFrame) -> tuple[str, str] | None:
    """Two columns in which each side's score is written as Gaelic games write it: 1-15 is a goal and 15 points."""

    def could_be(column: Column) -> bool:
        return column.is_label and column.share_like(_GAELIC) > 0.95

    found = Columns(table, told={}).named(_SCORES, could_be)
    if len(found) != 2:
        return None
    first, second = (name for name in table.columns if name in (found[0].name, found[1].name))
    goals, points = (written_score(table[first].astype("str"), piece).mean() for piece in (0, 1))
    return (first, second) if points > 4 * goals else None


def results_against_scores(table: pd.DataFrame, roles: Roles) -> str | None:
    """A column of W and L by which a side lost with the first and higher of two scores: the winner's comes first."""
    if roles.row != "side" or roles.score is None or roles.score_against is None or roles.score.piece is None:
        return None
    ahead = roles.score.of(table) > roles.score_against.of(table)
    lettered = Columns(table, told={}).free(lambda column: column.uniques <= {"W", "L", "D", "T"})
    return next((column.name for column in lettered if (ahead & (table[column.name] == "L")).sum() > 1), None)


def break_names(breaks: int) -> tuple[str, ...]:
    return _BREAKS.get(breaks) or tuple(f"End of period {number + 1}" for number in range(breaks))


def propose_signals(pairs: list[Pair]) -> tuple[Signal, ...]:
    kinds = {
        "expected_goals": ({"xg"}, {"expected", "goals"}),
        "shots_on_target": ({"shots", "on", "target"}, {"shots", "target"}, {"shots", "on", "goal"}, {"sot"}, {"sog"}),
        "shots": ({"shots"}, {"total", "shots"}, {"sh"}),
    }
    found = []
    for kind, spellings in kinds.items():
        pair = next((pair for pair in pairs if set(pair.stem) in spellings and pair.own.piece is None), None)
        if pair:
            found.append(Signal(kind=kind, own=pair.own.columns[0], against=pair.against.columns[0]))
    return tuple(found)


def unit_of(rows: pd.DataFrame, score: Score) -> str:
    """What a score is counted in: by its name or, failing that, by its size and spread."""
    name = " ".join(score.columns).casefold()
    if set(score.worth) != {1.0}:
        return "points"
    for unit, spelling in (
        ("goals", "goal"),
        ("runs", "run"),
        ("points", "point"),
        ("points", "pts"),
        ("frames", "frame"),
        ("legs", "leg"),
    ):
        if spelling in name:
            return unit
    if any(_BAT_AND_BALL.intersection(words_of(str(column))) for column in rows.columns):
        return "runs"
    scores = score.of(rows)
    # Scores that come one at a time, as in handball, vary no more than a Poisson count does.
    one_at_a_time = scores.mean() < _MOST_GOALS and scores.var() < 1.3 * scores.mean()
    return "points" if scores.mean() > 8 and not one_at_a_time else "goals"


def are_wins(rows: pd.DataFrame, pair: Pair) -> bool:
    """Whether the two sides share one point in every match: it says who won, and nothing of the score."""
    scores = pd.concat([pair.own.of(rows), pair.against.of(rows)], axis=1).dropna()
    enough = len(scores) >= (1 if WINS in pair.stem else FEWEST_MATCHES)
    return enough and bool(scores.isin([0, 0.5, 1]).all(axis=None) and (scores.sum(axis=1) == 1).all())


def without_false_scores(rows: pd.DataFrame, pairs: list[Pair]) -> list[Pair]:
    """Where the winner is named first, a figure in which they often trail, such as ranking points, is no score."""

    def could_be(pair: Pair) -> bool:
        if "sets" in pair.stem or period_number(pair.stem) != _AT_THE_END:
            return True
        return bool((pair.own.of(rows) < pair.against.of(rows)).mean() < 0.05)

    return [pair for pair in pairs if could_be(pair)]


def period_number(stem: tuple[str, ...]) -> int:
    for word in stem:
        if word.isdigit():
            return int(word)
        if word in _ORDINALS:
            return _ORDINALS[word]
    return 1 if set(stem) & set(_HALF_TIME) else _AT_THE_END


def _score_among(rows: pd.DataFrame, pairs: list[Pair]) -> Pair | None:
    """The pair, or the weighted sum of pairs, that is the score at one time."""
    by_word: dict[str, Pair] = {}
    for pair in pairs:
        rest = [word for word in pair.stem if word not in (*_FINAL, *_PERIOD_WORDS) and not word.isdigit()]
        if len(rest) < 2:
            by_word.setdefault("".join(rest), pair)
    if "points" in by_word and "goals" in by_word and by_word["points"].own.of(rows).max() <= _MOST_TABLE_POINTS:
        del by_word["points"]
    has_total = bool({"score", ""} & set(by_word)) or {"points", "behinds"} <= set(by_word)
    for worth in _WORTH:
        if not has_total and set(worth) <= set(by_word):
            return _added([by_word[word] for word in worth], tuple(worth.values()))
    return next((by_word[word] for word in (*_SCORES[:2], "", *_SCORES[2:]) if word in by_word), None)


def _added(pairs: list[Pair], worth: tuple[float, ...] | None = None) -> Pair:
    def total(scores: list[Score]) -> Score:
        weights = worth or (1.0,) * len(scores)
        return Score(
            columns=tuple(column for score in scores for column in score.columns),
            worth=tuple(weight * each for weight, score in zip(weights, scores, strict=True) for each in score.worth),
        )

    return Pair(stem=(), own=total([p.own for p in pairs]), against=total([p.against for p in pairs]), counts=True)
