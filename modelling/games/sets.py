"""Matches that go to whoever first wins so many sets. Each set is taken as the same contest, whatever the score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betainc, betaincinv

from modelling.findings import Finding
from modelling.games import bars
from modelling.games.sides import Side
from modelling.numerics import Floats
from modelling.roles.meaning import Roles
from modelling.wording.figures import percent, score_text
from modelling.wording.phrases import ordinal, possessive, sentences

_METHOD = "The chance before the match is the team ratings'. Every set is given the one chance that would lead to it."


@dataclass(frozen=True)
class SetChances:
    needed: int  # sets to win
    before: float  # the chance of the match at 0–0

    @classmethod
    def of(cls, side: Side) -> "SetChances":
        start = side.steps.iloc[0]
        needed = int(max(*_result(side), 1))
        return cls(needed=needed, before=float(start["win"] + start["draw"] / 2))

    def at(self, won: int, lost: int) -> float:
        """The chance of `a` successes before `b` failures is the incomplete beta function of a and b."""
        if self.needed in (won, lost):
            return float(won == self.needed)
        each = betaincinv(self.needed, self.needed, self.before)
        return float(betainc(self.needed - won, self.needed - lost, each))


def set_scores(side: Side, table: pd.DataFrame, roles: Roles) -> Floats:
    """(set, [own, opponent's]), or no rows unless the sets that the table gives add up to the result."""
    place = int(np.argmax(side.games.matches.of_row == side.match))
    row = table.iloc[[place]]
    scores = np.array([[one.own.of(row).iloc[0], one.against.of(row).iloc[0]] for one in roles.sets]).reshape(-1, 2)
    scores = scores[np.abs(scores[:, 0] - scores[:, 1]) > 0]
    if side.is_home == side.games.matches.flipped[place]:
        scores = scores[:, ::-1]
    won = int((scores[:, 0] > scores[:, 1]).sum())
    return scores if (won, len(scores) - won) == _result(side) else scores[:0]


def set_by_set(side: Side, scores: Floats) -> Finding:
    scored, conceded = _result(side)
    chances, won = SetChances.of(side), scored > conceded
    own, other = np.cumsum(scores[:, 0] > scores[:, 1]), np.cumsum(scores[:, 0] < scores[:, 1])
    states = [(0, 0), *zip(own.tolist(), other.tolist(), strict=True)]
    path = np.array([chances.at(*state) for state in states])
    names = ["Before the match"]
    names += [f"Set {i + 1} ({score_text(*points)}): {score_text(*states[i + 1])}" for i, points in enumerate(scores)]

    result = score_text(scored, conceded)
    verb = {1: "beat", 0: "were level with", -1: "lost to"}[int(np.sign(scored - conceded))]
    headline = f"{side.team} {verb} {side.opponent} {result}"
    turn = int(path[:-1].argmin() if won else path[:-1].argmax()) if len(scores) else 0
    if turn:
        # It turned there only if the losers took no more sets. Otherwise it was still open until the last.
        turned = max(states[turn]) == min(states[-1])
        verb, decisive = ("turned", turn) if turned else ("was settled", len(scores) - 1)
        headline += (
            f", having had a chance of {percent(path[turn])} at {score_text(*states[turn])}. "
            f"It {verb} in the {ordinal(decisive + 1, in_words=True)} set ({score_text(*scores[decisive])})"
        )
    else:
        headline += f", from a chance of {percent(path[0])} before the match"
    detail = sentences(
        f"{side.games.matches.day_name(side.row['day'], side.row['season'])}.",
        "Each bar gives the chances after that set. Only who won a set counts, and not by how much."
        if len(scores)
        else "The data do not give this match's sets in order. Add them, as in 3–1 (25–21, 19–25, 25–20, 25–23).",
    )
    rows = {name: pd.Series({"win": chance, "loss": 1 - chance}) for name, chance in zip(names, path, strict=True)}
    chart = bars.chance_bars(rows, side.team, side.opponent, draws=False)
    return Finding(headline, chart, detail=detail, method=_METHOD)


def every_score(side: Side) -> Finding:
    """The chance at each score that the match could have reached."""
    chances = SetChances.of(side)
    counts = range(chances.needed)
    table = pd.DataFrame(
        {f"{lost} lost": [percent(chances.at(won, lost)) for won in counts] for lost in counts},
        index=pd.Index([f"{won} won" for won in counts], name="Sets"),
    )
    headline = (
        f"Against {side.opponent}, {possessive(side.team)} chance was {percent(chances.at(1, 0))} if they took the "
        f"first set, and {percent(chances.at(0, 1))} if they lost it"
    )
    return Finding(headline, table=table, method=_METHOD)


def _result(side: Side) -> tuple[float, float]:
    home, away = side.row["home_score"], side.row["away_score"]
    return (home, away) if side.is_home else (away, home)
