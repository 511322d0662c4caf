"""From a table to the numbers that the stages read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.labels import INTERCEPT
from modelling.numerics import Floats, Ints, Mask
from modelling.sequential.races_by_size import Layout
from modelling.wording.phrases import counted

SCORE = "score"
FEWEST_RACES = 10

_ANSWERS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "y", "won", "win", "w"), 1.0),
    **dict.fromkeys(("0", "0.0", "false", "no", "n", "lost", "loss", "lose", "l"), 0.0),
}


def factors(term: str, columns: Collection[str]) -> list[str]:
    """The columns whose product a term is. A column with a colon in its own name is not an interaction."""
    return [term] if term in columns else term.split(":")


def numbers(table: pd.DataFrame, column: str) -> Floats:
    """A column of numbers or of yes and no, with NaN for whatever is missing or infinite."""
    require_columns(table, [column])
    cells = table[column]
    if not pd.api.types.is_numeric_dtype(cells):
        text = cells.astype("str").str.strip().str.casefold()
        cells = text.map(_ANSWERS).astype(float).fillna(pd.to_numeric(text, errors="coerce"))
        unread = table[column][cells.isna() & text.notna() & (text != "")]
        if len(unread):
            raise InputError(f"'{column}' holds '{unread.iloc[0]}', which is not a number, a yes or a no. Mend it.")
    values = cells.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def outcomes(table: pd.DataFrame, column: str) -> Floats:
    """1 for a win, 0 for a loss and NaN where the result is not known."""
    values = numbers(table, column)
    odd = values[~np.isin(values, (0, 1)) & ~np.isnan(values)]
    if len(odd):
        raise InputError(f"The outcome '{column}' holds {odd[0]:g}. Use 1 for a win and 0 for a loss.")
    return values


def term_values(table: pd.DataFrame, terms: Sequence[str]) -> Floats:
    """(terms, rows)."""
    values = np.ones((len(terms), len(table)))
    for row, term in zip(values, terms, strict=True):
        for column in [] if term == INTERCEPT else factors(term, table.columns):
            row *= numbers(table, column)
    return values


def race_codes(table: pd.DataFrame, race: str | None) -> Ints | None:
    if race is None:
        return None
    require_columns(table, [race])
    return pd.factorize(table[race], sort=True)[0]


def contested(known: Mask, race: Ints | None) -> Mask:
    """The `known` rows that have someone to race against."""
    if race is None:
        return known
    known = known & (race >= 0)
    return known & (np.bincount(race[known], minlength=len(race))[race] > 1)


def _check_races_differ(race: str | None, winners: Ints) -> None:
    """Dead heats are rare. Many races with several `winners` are different races under one name."""
    shared = int(np.count_nonzero(winners > 1))
    if shared > max(np.count_nonzero(winners) / 3, 5):
        raise InputError(
            f"{counted(shared, 'race')} in '{race}' have several winners, too many for dead heats. "
            "Give each race a name of its own, for example with its year."
        )


@dataclass(frozen=True, eq=False)
class Training:
    """The complete races of a table, which all stages are fitted to."""

    table: pd.DataFrame
    layout: Layout

    @classmethod
    def of(cls, table: pd.DataFrame, outcome: str, terms: Sequence[str], race: str | None) -> "Training":
        if any(outcome in factors(term, table.columns) for term in terms):
            raise InputError(f"'{outcome}' is the outcome, so it cannot be a covariate too. Take it out of its stage.")
        result, values, codes = outcomes(table, outcome), term_values(table, terms), race_codes(table, race)
        usable = contested(~np.isnan(result) & ~np.isnan(values).any(axis=0), codes)
        won = result == 1
        if codes is not None:
            _check_races_differ(race, np.bincount(codes[won & (codes >= 0)]))
            for winners in (won & (codes >= 0), won & usable):
                usable &= np.bincount(codes[winners], minlength=len(codes))[codes] == 1
        layout = Layout(np.flatnonzero(usable), codes, won)
        if layout.n_races < FEWEST_RACES:
            gaps = np.isnan(values).sum(axis=1)
            worst = f" '{terms[gaps.argmax()]}' is missing in {counted(gaps.max(), 'row')}." if gaps.any() else ""
            raise InputError(
                f"The table has {counted(layout.n_races, 'race')} with one winner and every covariate, "
                f"and a fit needs {FEWEST_RACES}.{worst} Add races, or check the race and outcome columns."
            )
        if layout.head_to_head and len(set(layout.won)) == 1:
            raise InputError(f"'{outcome}' is the same in every race. A fit needs both wins and losses.")
        return cls(table.copy(deep=False), layout)  # later edits to the caller's table must not reach the fit

    def values(self, terms: Sequence[str]) -> Floats:
        """(terms, rows), in the layout's order."""
        return self.layout.centred(term_values(self.table, terms)[:, self.layout.rows])

    @property
    def events(self) -> int:
        """The count of the rarer outcome. In a field that is the winners."""
        wins = int(self.layout.won.sum())
        return min(wins, len(self.layout.won) - wins)
