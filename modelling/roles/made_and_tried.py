"""Hits and tries that share a cell, as in a box score's "7-10"."""

import re

import pandas as pd

from modelling.roles.column_facts import Columns
from modelling.roles.meaning import Roles

_OUT_OF = re.compile(r"(\d{1,3}) ?- ?(\d{1,3})")
_FEWEST = 20


def hits_out_of_tries(table: pd.DataFrame, roles: Roles) -> list[str]:
    """The columns whose first number never passes its second and grows with it."""
    if roles.row not in ("result", "other") or roles.who is None:
        return []
    found = []
    for column in Columns(table, told={}).free(lambda column: column.share_like(_OUT_OF) > 0.95):
        parts = column.values.astype("str").str.extract(_OUT_OF).dropna()
        hits, tries = parts[0].astype(int), parts[1].astype(int)
        if len(parts) < _FEWEST or column.is_season or min(hits.nunique(), tries.nunique()) < 2:
            continue
        # A match's score with the loser's first is much the same, but is seldom level.
        if (hits <= tries).all() and (hits == tries).any() and hits.corr(tries) > 0.25:
            found.append(column.name)
    return found
