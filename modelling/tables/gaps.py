"""Results that give the leader's time in full, and everyone else's as a gap such as +12.3."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from modelling.cells import Mask
from modelling.tables.log import Log
from modelling.wording.phrases import counted

_MOSTLY = 0.95  # of races have a leader's time; in the rest it went with a disqualification


def with_gaps_added(table: pd.DataFrame, signed: Mapping[str, Mask], log: Log) -> tuple[pd.DataFrame, list[str]]:
    """The table with whole times, and the columns that held gaps. `signed` marks the cells written with a plus."""
    changed = [name for name in signed if _holds_gaps(table[name], signed[name])]
    about = table.drop(columns=list(signed)).select_dtypes(exclude="float")
    for name in changed:
        times = table[name].astype(float)
        whole = times.where(~signed[name] & (times > 0))
        leaders = next(_leaders(about, times, whole), pd.Series(np.nan, index=table.index))
        table = table.assign(**{name: whole.fillna(leaders + times).round(6)})
        if lost := int((times.notna() & table[name].isna()).sum()):
            log.warnings.append(
                f"'{name}' has {counted(lost, 'gap')} with no leader's time to add to, now missing. "
                "Add a column that names each race, or write the times in full."
            )
        log.notes.append(f"In '{name}', a time with + is a gap, and the leader's time has been added to it.")
    return table, changed


def _holds_gaps(times: pd.Series, signed: Mask) -> bool:
    """Where every cell is a gap, or some are negative, there is no leader's time among them."""
    if times.dtype.kind not in "iuf" or times.min() < 0:
        return False
    whole, gaps = times[~signed & (times > 0)], times[signed].dropna()
    return bool(0 < len(whole) <= len(gaps) and whole.min() > 2 * gaps.median())


def _leaders(about: pd.DataFrame, times: pd.Series, whole: pd.Series) -> Iterator[pd.Series]:
    """Each row's leader's time, by each way of parting the rows that leaves one whole time in a race."""
    kinds = {name: cells.nunique() for name, cells in about.items() if 1 < cells.nunique() <= whole.count() / _MOSTLY}
    runs = {name: about[name].ne(about[name].shift()).sum() / count for name, count in kinds.items()}
    for columns in (sorted(kinds, key=runs.__getitem__), sorted(kinds, key=kinds.__getitem__, reverse=True)):
        race = pd.Series(0, index=about.index)
        for name in columns:
            finer = about.groupby([race, about[name]], dropna=False).ngroup()
            if whole.groupby(race).nunique().max() > 1 and (whole.groupby(finer).count() > 0).mean() >= _MOSTLY:
                race = finer
        if whole.groupby(race).nunique().max() == 1:
            yield whole.groupby(race).transform("first")
    # No column names the races, but they are listed in finishing order.
    if (times.mask(whole.notna()).diff() < 0).mean() < 1 - _MOSTLY:
        yield whole.ffill()
