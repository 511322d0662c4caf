"""Rows that repeat an earlier one."""

import numpy as np
import pandas as pd

from modelling.cells import Mask


def repeated_rows(table: pd.DataFrame) -> Mask:
    """As `DataFrame.duplicated`, which is slow on a long, wide table, so it sees only rows whose numbers repeat."""
    numbers = table.select_dtypes("number")
    # Any weighted sum is equal for equal rows. These weights make it rare for other rows to share one.
    total = np.zeros(len(table))
    for place, (_, column) in enumerate(numbers.items()):
        total += np.log(2 + place) * np.nan_to_num(column.to_numpy(float), nan=0, posinf=0, neginf=0)
    suspects = pd.Series(total).duplicated(keep=False).to_numpy()
    repeated = np.zeros(len(table), bool)
    repeated[suspects] = table[suspects].duplicated()
    return repeated
