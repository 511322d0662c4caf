"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches

import pandas as pd


class InputError(ValueError):
    """Something the user can mend. The message names the cause and the cure."""


def require_columns(table: pd.DataFrame, columns: Iterable[str]) -> None:
    """Raise an `InputError` for the first column that the table lacks or holds twice."""
    for column in columns:
        if column not in table.columns:
            known = {str(name).casefold(): str(name) for name in table.columns}
            close = get_close_matches(str(column).casefold(), known, n=1)
            cure = f"Did you mean '{known[close[0]]}'?" if close else "Add it, or choose another."
            raise InputError(f"The table has no column '{column}'. {cure}")
        if not table.columns.is_unique and (table.columns == column).sum() > 1:
            raise InputError(f"The table has two columns called '{column}'. Rename one.")
