"""Tables that look like the marks of a race, and may not be."""

from dataclasses import replace

import numpy as np

from modelling.roles.column_facts import Columns
from modelling.roles.meaning import Doubt, Roles

_FEWEST_ABREAST = 3


def checked_marks(roles: Roles, columns: Columns) -> Roles | None:
    """None for the drills of a session. With a question where the marks may be events, as 100 m and 200 m are."""
    if roles.row != "mark" or "row" in columns.told or roles.contest or not (roles.mark and roles.when):
        return roles
    mark = columns[roles.mark]
    if roles.outcome:
        # Everyone spends the same time on a drill, as they never do on a lap.
        times = columns[roles.outcome].cells.groupby([columns[roles.when].cells, mark.cells])
        shared = times.count() >= _FEWEST_ABREAST
        if shared.any() and (times.nunique() <= times.count() / 2)[shared].mean() > 0.8:
            return None
    if mark.says(("distance",)) and mark.is_number:
        lengths = np.unique(mark.values)
        if lengths[0] > 0 and (lengths[1:] >= 1.8 * lengths[:-1]).all():
            question = f"Is each '{roles.mark}' a mark on the way through one race, or an event of its own?"
            return replace(roles, doubts=(Doubt(role="row", question=question, options=("mark", "result")),))
    return roles
