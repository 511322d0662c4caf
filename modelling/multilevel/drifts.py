"""drift(time | unit): a path for each unit, known at the times when it was seen, its points."""

from dataclasses import dataclass

import numpy as np

from modelling.errors import InputError
from modelling.multilevel.coding import Source
from modelling.multilevel.engine.layout import Grouping
from modelling.multilevel.engine.paths import ENDLESS, Timing
from modelling.multilevel.levels import Units, read_units
from modelling.multilevel.specification import Drift
from modelling.multilevel.time_reading import TimeUnit
from modelling.numerics import Floats, Ints, distinct

_LONGEST_ALONE = 2.0  # L, in spans of the data


@dataclass(frozen=True, kw_only=True)
class Paths:
    """One drift in the fitted rows. Points are sorted by path, and then by time."""

    drift: Drift
    owners: Units | None  # whose path each is; None where all rows share one
    grouping: Grouping  # the point of each row
    path_of_point: Ints
    times: Floats  # of each point
    unit: TimeUnit

    @property
    def name(self) -> str:
        return self.drift.name

    def find(self, source: Source) -> tuple[Ints, Floats]:
        """Each row's path, or −1 for a new one, and its time, or NaN where it has none."""
        paths, times = np.zeros(source.size, dtype=np.intp), np.full(source.size, np.nan)
        if self.owners is not None:
            paths = self.owners.find(source)
        if self.drift.time in source.series:
            times = source.times(self.drift.time, like=self.unit)[0]
        return paths, times


def read_paths(drift: Drift, source: Source, restricted: bool, noisy: bool) -> Paths:
    """`restricted` says that the fit is by REML, and `noisy` that each row's own chance has a size to estimate."""
    times, unit = source.times(drift.time)
    if not np.isfinite(times).all():
        raise InputError(f"'{drift.time}' is infinite in some rows. Correct them or filter them out.")
    moments, moment_of_row = np.unique(times, return_inverse=True)
    owners = read_units(drift.group, source) if drift.group else None
    if owners is None:
        keys, codes = np.arange(len(moments)), moment_of_row
    else:
        keys, codes = distinct(
            owners.grouping.codes * len(moments) + moment_of_row, owners.grouping.units * len(moments)
        )
    paths, times = keys // len(moments), moments[keys % len(moments)]
    gaps = np.where(paths[1:] == paths[:-1], np.diff(times), np.inf)
    if not np.isfinite(gaps).any():
        seen = f"No '{owners.name}' is seen at two times" if owners else f"'{drift.time}' is the same in every row"
        raise InputError(f"{seen}, so {drift.name} has nothing to follow. Remove it.")
    # REML is blind to the level of a lone path, which would be free to grow without end as its fading slowed.
    longest = _LONGEST_ALONE if restricted and paths[-1] == 0 else ENDLESS
    timing = Timing(times=times, gaps=gaps, longest=longest, like_noise=noisy and len(keys) > 0.9 * len(codes))
    grouping = Grouping(codes=codes, units=len(keys), effects=1, timing=timing)
    return Paths(drift=drift, owners=owners, grouping=grouping, path_of_point=paths, times=times, unit=unit)
