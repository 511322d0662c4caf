"""One spelling for each unit. A team spelt in two ways would be modelled as two teams."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from modelling.labels import season_start
from modelling.tables import limits
from modelling.tables.cells import NO_LABEL, Cells, cells_of, distinct, matching, replaced
from modelling.tables.export import FORMULA_START
from modelling.tables.receipt import Log


def tidied(texts: Cells) -> Cells:
    """Labels in one Unicode form, with single spaces and without the guards that spreadsheets need."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = replaced(pc.utf8_normalize(texts, "NFC"), r"[\x{200b}\x{200e}\x{200f}\x{2060}\x{feff}\x{ad}]", "")
    texts = replaced(texts, rf"^'({FORMULA_START}|0\d+$)|^=\"(\d+)\"$", r"\1\2")
    return cells_of(replaced(texts, r"[\s\pZ]{2,}|[^\PZ ]|[\t\r\n]", " "))


def keys(texts: Cells) -> Cells:
    """What stays the same between the spellings of a tidied label."""
    lower = pc.utf8_lower(pc.utf8_normalize(texts, "NFKC"))
    return pc.replace_substring(pc.replace_substring(lower, "ß", "ss"), "’", "'")


def read_labels(cells: Cells, column: str, log: Log) -> pd.Series:
    """The cells as labels, each unit in its commonest spelling."""
    written, codes = distinct(cells)
    limits.check("distinct labels", len(written), f"the column '{column}'")
    texts = tidied(written)
    blank = matching(texts, NO_LABEL)
    _, units = distinct(_seasons_as_one(keys(texts)))
    rows = np.bincount(codes, minlength=len(texts))
    ranked = np.lexsort((-rows, units))
    commonest = ranked[np.unique(units[ranked], return_index=True)[1]][units]
    for other in np.flatnonzero((commonest != np.arange(len(texts))) & ~blank):
        log.merged.append((column, written[other].as_py(), texts[commonest[other]].as_py(), int(rows[other])))
    if matching(texts, "NA").any():
        log.notes.append(f"'NA' in '{column}' is kept as a name. Filter it out if it stands for a missing value.")
    labels = texts.take(pa.array(commonest, mask=blank))
    return pd.Series(pd.array(labels.take(codes), dtype="str"))


def _seasons_as_one(texts: Cells) -> Cells:
    """Gives 2005/06, 2005-06 and 2005/2006 one key, in a column that holds only seasons."""
    if not matching(texts, rf"\d+ ?[-/–] ?\d+|{NO_LABEL}").all():
        return texts
    starts = [(season_start(text), text) for text in texts.to_pylist()]
    return cells_of([str(start or text) for start, text in starts])
