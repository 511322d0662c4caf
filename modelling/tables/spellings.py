"""One spelling for each unit. A team spelt in two ways would be modelled as two teams."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from modelling.cells import NO_LABEL, Cells, cells_of, distinct, matching, replaced
from modelling.labels import labels_of, season_label, season_start
from modelling.tables import limits
from modelling.tables.export import FORMULA_START
from modelling.tables.log import Log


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


def loose_names(names: list[str]) -> list[str]:
    """Column names as they are compared between files, whatever their case and spacing."""
    return [key.replace("_", " ") for key in keys(cells_of(names)).to_pylist()]


def read_labels(cells: Cells, column: str, log: Log) -> pd.Series:
    """The cells as labels, each unit in its commonest spelling."""
    written, codes = distinct(cells)
    limits.check("distinct labels", len(written), f"the column '{column}'")
    texts = _seasons_restored(tidied(written), column, log)
    blank = matching(texts, NO_LABEL)
    _, units = distinct(_seasons_as_one(keys(texts)))
    rows = np.bincount(codes, minlength=len(texts))
    ranked = np.lexsort((-rows, units))
    commonest = ranked[np.unique(units[ranked], return_index=True)[1]][units]
    for other in np.flatnonzero((commonest != np.arange(len(texts))) & ~blank):
        log.merged.append((column, written[other].as_py(), texts[commonest[other]].as_py(), int(rows[other])))
    if matching(texts, "NA").any():
        log.notes.append(f"'NA' in '{column}' is kept as a name. Filter it out if it stands for a missing value.")
    _warn_of_lost_zeros(texts, column, log)
    labels = texts.take(pa.array(commonest, mask=blank))
    return pd.Series(pd.array(labels.take(codes), dtype="str"))


def seasons_from_codes(column: pd.Series) -> pd.Series | None:
    """Seasons written as 9900, 0001 and 0102, or as 201819 or 20182019. None for any other column."""
    if column.dtype.kind == "M" or not all(map(_season_of_code, labels_of(column[:20].dropna()))):
        return None
    labels = labels_of(column)
    starts = {code: _season_of_code(code) for code in labels.dropna().unique()}
    years = sorted(start for start in starts.values() if start)
    # One code could be a year, and a few with no zeros in front could be anything.
    fewest = 2 if min(map(len, starts), default=0) >= 4 else 4
    if len(years) < max(len(starts), fewest) or 1 not in np.diff(years):
        return None
    return labels.map({code: season_label(start or 0) for code, start in starts.items()}).astype("str")


def _season_of_code(code: str) -> int | None:
    if not code.isdecimal() or len(code) > 8:
        return None
    digits = code.zfill(4)
    split = 2 if len(digits) == 4 else 4
    return season_start(f"{digits[:split]}/{digits[split:]}")


def _seasons_as_one(texts: Cells) -> Cells:
    """Gives 2005/06, 2005-06 and 2005/2006 one key, in a column that holds only seasons."""
    if not matching(texts, rf"\d+ ?[-/–] ?\d+|{NO_LABEL}").all():
        return texts
    starts = [(season_start(text), text) for text in texts.to_pylist()]
    return cells_of([str(start or text) for start, text in starts])


def _seasons_restored(texts: Cells, column: str, log: Log) -> Cells:
    """Excel turns 2001-02 to 2011-12 into the first days of those months, and leaves other seasons alone."""
    dated = matching(texts, r"20\d\d-\d\d-01")
    if not dated.any() or dated.all():
        return texts
    starts = [season_start(text[:7] if was else text) for text, was in zip(texts.to_pylist(), dated, strict=True)]
    if not all(start or blank for start, blank in zip(starts, matching(texts, NO_LABEL), strict=True)):
        return texts
    log.notes.append(f"Seasons in '{column}' that a spreadsheet had turned into dates are seasons again.")
    return cells_of([season_label(start) if start else "" for start in starts])


def _warn_of_lost_zeros(texts: Cells, column: str, log: Log) -> None:
    padded = texts.filter(matching(texts, r"0+\d+"))
    twins = padded.filter(pc.is_in(replaced(padded, r"^0+(\d)", r"\1"), texts))
    if len(twins):
        code = twins[0].as_py()
        log.warnings.append(
            f"'{column}' has both '{code}' and '{code.lstrip('0') or 0}', which count as two. "
            "If a spreadsheet has dropped the zeros, change the column's type to Number."
        )
