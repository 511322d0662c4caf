"""What each kind of event does to the score."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Floats
from modelling.wording.phrases import counted, quoted

RED_CARD = "red card"
MOST_POINTS = 20
MOST_KINDS = 200

Worth = int | str
"""What an event adds to its side's score, or if negative to the other side's; 0 for nothing; or RED_CARD."""

_TRY = 5
_SENT_OFF = r"\bred\b|redcard|\brc\b|sen[dt](ing)? off|(second|2nd) yellow|dismiss|\brouge\b|\broja\b|\brote?\b"
# Where the results cannot tell two kinds apart, as in a file of one match, the first of these that fits decides.
_GUESSES = (
    (r"miss|saved|disallow|cancel|no goal|shoot|assist|kick ?off|goal ?kick|attempt|conceded", 0),
    (r"\bown\b|\bo\.?g\b", -1),
    (r"penalty try", 7),
    (r"drop|field goal", 3),
    (r"goal|score|^pen(alty)?$", 1),
    (r"\btry\b", _TRY),
    (r"conversion", 2),
    (r"touchdown", 6),
)


def infer_worth(events: pd.DataFrame, results: Floats, told: Mapping[str, Worth]) -> dict[str, Worth]:
    """The whole numbers that make the most matches add up, by kind. What is `told` stands.

    `events` has `match`, `side` (1 for home, -1 for away) and `kind`. `results` has each match's two scores.
    """
    kinds = list(events["kind"].value_counts().index)
    if len(kinds) > MOST_KINDS:
        raise InputError(
            f"The events are of {len(kinds):,} kinds, and at most {MOST_KINDS} can be read. "
            "Point at the column that says goal, red card and so on."
        )
    _check(told)
    settled: dict[str, Worth] = {kind: RED_CARD for kind in kinds if is_sending_off(kind)}
    settled |= {kind: told[kind] for kind in kinds if kind in told}

    # A row for each side of each match. Its columns count its own events of each kind, then the other side's.
    matches, match = np.unique(events["match"], return_inverse=True)
    counts = np.zeros((len(matches), 2, len(kinds)))
    np.add.at(counts, (match, (events["side"] < 0).astype(int), pd.Index(kinds).get_indexer(events["kind"])), 1)
    design = np.concatenate([counts, counts[:, ::-1]], axis=2).reshape(-1, 2 * len(kinds))
    scores = results[matches].ravel()

    guess = np.array([points_of(settled[kind]) if kind in settled else _guess(kind) for kind in kinds], dtype=float)
    if any(_guess(kind) == _TRY for kind in kinds):  # in rugby a penalty is worth three
        guess[[kind not in settled and _guess(kind) == 1 and "pen" in _words(kind) for kind in kinds]] = 3
    free = np.tile([kind not in settled for kind in kinds], 2)
    candidates, trusted = [guess], np.ones(len(scores), dtype=bool)
    for _ in range(4):
        # Least squares, with a slight pull towards the guess, on the half or more of the rows that fitted best.
        used = design[trusted][:, free]
        misses = scores[trusted] - design[trusted] @ _both_sides(guess)
        solved = _both_sides(guess)
        solved[free] += np.linalg.solve(used.T @ used + 0.01 * np.eye(free.sum()), used.T @ misses)
        own, other = np.clip(solved.round(), 0, MOST_POINTS).reshape(2, -1)
        candidates.append(np.where(own >= other, own, -other))
        error = np.abs(scores - design @ solved)
        trusted = error <= max(np.median(error), 0.5)
    best = max(candidates, key=lambda worth: (design @ _both_sides(worth) == scores).sum())
    return {kind: settled.get(kind, int(points)) for kind, points in zip(kinds, best, strict=True)}


def points_of(worth: Worth) -> int:
    return 0 if isinstance(worth, str) else worth


def is_sending_off(kind: str) -> bool:
    return bool(re.search(_SENT_OFF, _words(kind)))


def is_own_goal(kind: str, worth: Worth) -> bool:
    """Whether the side that gains by it is not the one that did it, whichever of them it is listed under."""
    return points_of(worth) < 0 or (points_of(worth) > 0 and _guess(kind) < 0)


def worth_text(worth: Worth, unit: str) -> str:
    """ "1 goal", "1 goal to the other side", "a red card", "nothing"."""
    if isinstance(worth, str):
        return "a red card"
    if worth == 0:
        return "nothing"
    amount = counted(abs(worth), unit.removesuffix("s"))
    return amount if worth > 0 else f"{amount} to the other side"


def _check(told: Mapping[str, Worth]) -> None:
    allowed = [RED_CARD, *range(-MOST_POINTS, MOST_POINTS + 1)]
    if wrong := [kind for kind, worth in told.items() if worth not in allowed]:
        raise InputError(f"Change the worth of {quoted(wrong)} to a whole number up to {MOST_POINTS}, or '{RED_CARD}'.")


def _words(kind: str) -> str:
    return re.sub(r"[_\-]", " ", kind.casefold())


def _guess(kind: str) -> int:
    return next((points for pattern, points in _GUESSES if re.search(pattern, _words(kind))), 0)


def _both_sides(worth: Floats) -> Floats:
    """What each kind adds to its own side's score, then what it adds to the other's."""
    return np.concatenate([worth.clip(min=0), (-worth).clip(min=0)])
