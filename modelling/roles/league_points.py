"""How a league gives points beyond a plain win, draw and loss, and which way a table of matches suggests."""

from dataclasses import dataclass, replace

import pandas as pd

from modelling.roles.column_facts import Columns
from modelling.roles.extra_time import went_to_extra_time
from modelling.roles.meaning import Doubt, Roles, Signal
from modelling.roles.side_columns import Pair

_LOW_SCORE = 6  # a side's average; above it, as in basketball, a loss in overtime is just a loss
_FEWEST_MATCHES = 20  # with fewer, a run without draws says little


@dataclass(frozen=True)
class System:
    """`win` and `draw` are None where they follow from the sport's scores. The other points are added to them."""

    title: str
    win: float | None = None
    draw: float | None = None
    needs: str = ""  # "overtime", "sets", or a key of BONUSES
    late_win: float = 0  # in overtime or a deciding set
    late_loss: float = 0
    close_loss: int = 0  # a loss by this much or less earns a point
    tries: int = 0  # so many earn a point
    tries_clear: int = 0  # so many more than the opponent's earn a point


SYSTEMS = {
    "results": System("Wins and draws alone"),
    "overtime_2": System("2 for any win, 1 for an overtime loss", win=2, draw=1, needs="overtime", late_loss=1),
    "overtime_3": System(
        "3 for a win, or 2 and 1 after overtime", win=3, draw=1, needs="overtime", late_win=-1, late_loss=1
    ),
    "sets": System("3 for a win, or 2 and 1 in a deciding set", win=3, draw=1, needs="sets", late_win=-1, late_loss=1),
    "rugby": System("A bonus for 4 tries, or a loss within 7", win=4, draw=2, needs="tries", close_loss=7, tries=4),
    "rugby_clear": System(
        "A bonus for 3 tries clear, or a loss within 5", win=4, draw=2, needs="tries", close_loss=5, tries_clear=3
    ),
    "listed": System("The bonus points that the file lists", win=4, draw=2, needs="bonus_points"),
}
BONUSES = {"tries": "tries", "bonus_points": "bonus points"}
_SPELLINGS = {
    "tries": ({"tries"}, {"try"}, {"tries", "scored"}),
    "bonus_points": ({"bonus"}, {"bp"}, {"bonus", "points"}, {"bonus", "pts"}),
}


def with_league_points(roles: Roles, columns: Columns, pairs: list[Pair]) -> Roles:
    """With the likeliest system, and a question if the table would suit several."""
    found = {
        kind: Signal(kind=kind, own=pair.own.columns[0], against=pair.against.columns[0])
        for kind, spellings in _SPELLINGS.items()
        for pair in reversed(pairs)
        if set(pair.stem) in spellings and pair.own.piece is None
    }
    roles = replace(roles, bonuses=columns.told.get("bonuses", tuple(found.values())))
    if "league_points" in columns.told or roles.score is None or roles.score_against is None:
        return roles
    options = _likely(roles, own=roles.score.of(columns.sample), other=roles.score_against.of(columns.sample))
    doubts = roles.doubts
    if len(options) > 1:
        doubts += (Doubt(role="league_points", question="How does the league give points?", options=options),)
    return replace(roles, league_points=options[0], doubts=doubts)


def _likely(roles: Roles, own: pd.Series, other: pd.Series) -> tuple[str, ...]:
    kinds = {bonus.kind for bonus in roles.bonuses}
    if "bonus_points" in kinds:
        return ("listed",)
    if "tries" in kinds:
        return ("rugby", "rugby_clear", "results")
    if roles.score_unit == "sets" and not roles.people:
        return ("sets", "results")
    never_level = own.count() >= _FEWEST_MATCHES and not (own == other).any()
    if roles.extra_time and never_level and own.mean() < _LOW_SCORE:
        return ("overtime_2", "overtime_3", "results")
    return ("results",)


def extra_points(table: pd.DataFrame, roles: Roles) -> tuple[pd.Series, pd.Series]:
    """In each row, what each side earns on top of the points for its result."""
    assert roles.score and roles.score_against
    system = SYSTEMS[roles.league_points]
    margin = roles.score.of(table) - roles.score_against.of(table)
    late = margin.abs() == 1 if system.needs == "sets" else went_to_extra_time(table, roles)
    own = other = pd.Series(float("nan"), index=table.index)
    for bonus in roles.bonuses:
        if bonus.kind == system.needs:
            own, other = (pd.to_numeric(table[name], errors="coerce").astype(float) for name in bonus.columns)

    def earned(lead: pd.Series, count: pd.Series, against: pd.Series) -> pd.Series:
        points = pd.Series(0.0, index=table.index)
        points[late & (lead > 0)] += system.late_win
        points[late & (lead < 0)] += system.late_loss
        points[(lead < 0) & (lead >= -system.close_loss)] += 1
        if system.tries:
            points[count >= system.tries] += 1
        if system.tries_clear:
            points[count - against >= system.tries_clear] += 1
        if system.needs == "bonus_points":
            points += count.fillna(0)
        return points.where(lead.notna())

    return earned(margin, count=own, against=other), earned(-margin, count=other, against=own)


def lacking(roles: Roles) -> str:
    """A sentence that says what the chosen system needs and the table does not have, if anything."""
    needs = SYSTEMS[roles.league_points].needs
    if needs == "overtime" and roles.extra_time is None:
        return "No column marks overtime, so its points are missing. Add one, or point at it on the Data page."
    if needs in BONUSES and needs not in {bonus.kind for bonus in roles.bonuses}:
        return f"No columns give the {BONUSES[needs]}, so that bonus is missing. Add them, or choose them on Data."
    return ""
