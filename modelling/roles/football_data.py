"""The adapter for football-data.co.uk's results, with the football paper's predictors."""

from dataclasses import replace

from modelling.roles.column_facts import Columns
from modelling.roles.meaning import Period, Roles, Score, Signal
from modelling.wording.measures import Measure

PAPER_PREDICTORS = ("hthg", "htag", "sa", "fouls", "cards", "home1h", "away1h")
PAPER_RESPONSE = "goals"
PAPER_SLOPE = "sa"

_MEASURES = {
    "goals": Measure(name="goals", unit="goals"),
    "sa": Measure(name="shooting accuracy", unit="share"),
    "hthg": Measure(name="first-half home goals", unit="count"),
    "htag": Measure(name="first-half away goals", unit="count"),
    "home1h": Measure(name="a home lead at half time"),
    "away1h": Measure(name="an away lead at half time"),
    "dhtg": Measure(name="goals of half-time margin", unit="count"),
    "home": Measure(name="playing at home"),
}
_HALF_TIME = ("hthg", "htag", "home1h", "away1h", "dhtg", "half_time_goals")
_SIGNALS = (Signal(kind="shots_on_target", own="HST", against="AST"), Signal(kind="shots", own="HS", against="AS"))


def as_football(roles: Roles, columns: Columns) -> Roles:
    """The roles of matches, with what is known of this layout if the table has it."""

    def held(*names: str) -> tuple[str, ...]:
        return tuple(name for name in names if name in columns.all and columns[name].is_number)

    per_match = roles.row == "match"
    if per_match and roles.score_unit == "goals":  # the site's own columns, which a table may have without the paper's
        signals = tuple(signal for signal in _SIGNALS if len(held(signal.own, signal.against)) == 2)
        roles = replace(roles, signals=tuple({signal.kind: signal for signal in (*roles.signals, *signals)}.values()))
    if roles.score not in (Score(("home_goals",)), Score(("goals",))) or not held("goals") or roles.season != "season":
        return roles
    if per_match and len(held("hthg", "htag")) == 2:
        roles = replace(roles, periods=(Period(name="Half time", own=Score(("hthg",)), against=Score(("htag",))),))
    return replace(
        roles,
        adapter="football",
        outcome="goals",
        exposure=next(iter(held("players")), None),
        explains=held(*PAPER_PREDICTORS) if per_match else held("home"),
        parts_of_outcome=held(*_HALF_TIME, "home_goals", "away_goals"),
        measures={name: measure for name, measure in _MEASURES.items() if name in columns.all},
    )
