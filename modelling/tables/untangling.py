"""The steps that loading adds, to untangle names, scores and results as federations print them."""

from collections.abc import Iterator

import pandas as pd

from modelling.roles.blanks import are_failures_among, minutes_not_played
from modelling.roles.box_scores import AWAY_SIGN, both_views_in, box_scores_in
from modelling.roles.disciplines import event_parts
from modelling.roles.made_and_tried import hits_out_of_tries
from modelling.roles.meaning import Roles, Score
from modelling.roles.names import fixture_in, is_one_athletes_log, name_parts, seeded_names, venue_prefixes
from modelling.roles.rounds import AVERAGE_ROUND, unequal_rounds
from modelling.roles.scoring import goals_and_points, results_against_scores, scores_read_as_times
from modelling.roles.set_scores import only_the_sets
from modelling.roles.setting import times_across
from modelling.roles.winners import verdicts_in
from modelling.tables.expressions.syntax import written
from modelling.tables.steps import AnyStep, Combine, Compute, Filter, Lengthen, Opponents, Retype

_ATHLETE = "Athlete"
_FULL_NAME = "Full name"
_FULL_EVENT = "Full event"
_MATCH = "Match"
_VENUE = "Home or away"
_SIDES = ("Home team", "Away team")


def arranging_rows(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """Steps that give each result a row, a name and its tries."""
    finders = (joining_names, stacking_times, parting_tries, naming_one_athlete)
    return [step for finder in finders for step in finder(table, roles)]


def arranging_results(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """Steps that give the result a column of its own, if it has none, and that set like beside like."""
    return [*working_out_results(table, roles), *comparing_like_results(table, roles)]


def joining_names(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """Two people can share a family name, so it is joined to the given name."""
    wanted = roles.row not in ("match", "side", "event") and _FULL_NAME not in table.columns
    parts = name_parts(table) if wanted else None
    if parts is None:
        return []
    if table[list(parts)].notna().all(axis=None):
        return [Combine(name=_FULL_NAME, columns=parts)]
    given, family = map(written, parts)
    both = f'if(missing({family}), {given}, {given} & " " & {family})'
    return [Compute(name=_FULL_NAME, expression=f"if(missing({given}), {family}, {both})")]


def stacking_times(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """From a row for each athlete and a column for each season or day."""
    found = times_across(table) if roles.row == "other" and roles.who else None
    if found is None or {found[0], "Result"} & set(table.columns):
        return []
    kind, columns = found
    stacked = Lengthen(columns, names_to=kind, values_to="Result")
    return [stacked, Retype(column=kind, kind="date")] if kind == "Date" else [stacked]


def parting_tries(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """From cells such as "7-10"."""
    return [
        Compute(name=name, expression=f"score({written(column)}, {place})")
        for column in hits_out_of_tries(table, roles)
        for place, name in enumerate((f"{column} made", f"{column} attempts"), start=1)
        if name not in table.columns
    ]


def naming_one_athlete(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    if _ATHLETE in table.columns or not is_one_athletes_log(table, roles):
        return []
    return [Compute(name=_ATHLETE, expression='"Athlete 1"')]


def dropping_seeds(table: pd.DataFrame) -> list[AnyStep]:
    """A player is the same whatever their seeding in each draw."""
    return [
        Compute(name=name, expression=f'piece({written(name)}, " {bracket}", 1)', replaces=True)
        for name, bracket in seeded_names(table).items()
    ]


def finding_matches(table: pd.DataFrame, roles: Roles) -> Iterator[list[AnyStep]]:
    """Lists of steps to try in turn on a table that may hold matches. One is of use only if it then plainly does."""
    added_up = roles.score is not None and len(roles.score.columns) > 1
    if roles.row != "event" and not roles.has_races and (added_up or not roles.holds_matches_plainly):
        yield _counting_sets(table)
    if roles.holds_matches_plainly:
        yield [*_parting_venue(table, roles), *_marking_losses(table, roles)]
    elif roles.row != "event":
        scores = scores_read_as_times(table)
        yield [Retype(column=scores, kind="label"), *_parting_sides(table)] if scores else _parting_sides(table)
        yield _adding_goals_and_points(table)
        yield _pairing_rows(table) or _pairing_views(table, roles)
        if not roles.has_races:
            yield _counting_wins(table, roles)


def score_expression(score: Score) -> str:
    if score.piece is not None:
        return f"score({written(score.columns[0])}, {score.piece + 1})"
    parts = zip(score.columns, score.worth, strict=True)
    return " + ".join(written(name) if worth == 1 else f"{worth:g}*{written(name)}" for name, worth in parts)


def working_out_results(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """A column for a result that has none: a score that shares a cell or is a sum, or an average round."""
    if roles.has_matches and roles.outcome is None:
        whose, scores = roles.modelled_scores
        name = f"{whose} {roles.score_unit}"
        expression = " + ".join(map(score_expression, scores))
        return [Compute(name=name, expression=expression)] if scores and name not in table.columns else []
    rounds = [written(column) for column in unequal_rounds(table, roles)]
    if not rounds or AVERAGE_ROUND in table.columns:
        return []
    played = " - ".join([str(len(rounds)), *(f"missing({column})" for column in rounds)])
    return [Compute(name=AVERAGE_ROUND, expression=f"{written(str(roles.outcome))} / ({played})")]


def comparing_like_results(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """Leaves out fouls, missed lifts and games not played, and names an event that is spread over several columns."""
    if roles.row != "result" or roles.outcome is None:
        return []
    steps: list[AnyStep] = []
    if minutes := minutes_not_played(table, roles):
        steps.append(Filter(column=minutes, labels=("0",), exclude=True))
    if any(doubt.role == "outcome" for doubt in roles.doubts):
        return steps
    if are_failures_among(table[roles.outcome]):
        steps.append(Filter(column=roles.outcome, high=0.0, exclude=True))
    parts = event_parts(table, roles)
    for flag in (name for name in parts if set(table[name].dropna().unique()) == {0, 1}):
        words = roles.name(flag).replace('"', "")
        steps.append(Compute(name=flag, expression=f'if({written(flag)}, "{words}", "not {words}")', replaces=True))
    if len(parts) > 1 and _FULL_EVENT not in table.columns:
        steps.append(Combine(name=_FULL_EVENT, columns=parts))
    return steps


def _parting_venue(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """From opponents such as "vs Ash" and "@ Ash", which are one team."""
    prefixes = venue_prefixes(table, roles)
    if prefixes is None or _VENUE in table.columns:
        return []
    (home, away), column = prefixes, written(str(roles.against))

    def after(prefix: str) -> str:
        return f'piece("^" & {column}, "^{prefix}", 2)'  # the ^ ties the prefix to the start of the name

    at_home = f"fill({after(home)}, {column})" if home else column
    return [
        Compute(name=_VENUE, expression=f'if(missing({after(away)}), "Home", "Away")'),
        Compute(name=str(roles.against), expression=f"fill({after(away)}, {at_home})", replaces=True),
    ]


def _marking_losses(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """Where the winner's score comes first, "3–2" needs its W or L beside it."""
    results = results_against_scores(table, roles)
    if results is None or roles.score is None:
        return []
    name = roles.score.columns[0]
    marked = f'fill({written(results)} & " " & {written(name)}, {written(name)})'
    return [Compute(name=name, expression=marked, replaces=True)]


def _parting_sides(table: pd.DataFrame) -> list[AnyStep]:
    """From a column such as "Ash v Birch". The sides keep their order, so that each stays with its score."""
    fixture = None if set(_SIDES) & set(table.columns) else fixture_in(table)
    if fixture is None:
        return []
    column = written(fixture.column)
    names = _SIDES[::-1] if fixture.away_first else _SIDES
    return [
        Compute(name=name, expression=f'piece({column}, "{fixture.separator}", {place})')
        for place, name in enumerate(names, start=1)
    ]


def _pairing_rows(table: pd.DataFrame) -> list[AnyStep]:
    """From two rows a match, each with one team's figures."""
    found = box_scores_in(table)
    if found is None:
        return []
    steps: list[AnyStep] = [Opponents(match=(found.match,), team=found.team)]
    if found.fixture:
        host = f'piece({written(found.fixture)}, "{AWAY_SIGN}", 2)'
        steps.append(Compute(name=_VENUE, expression=f'if(missing({host}), "Home", "Away")'))
    return steps


def _pairing_views(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """The same, where a match is known by its day and its two sides."""
    found = both_views_in(table, roles)
    if found is None:
        return []
    when, team, opponent = map(written, found)
    sides = f'if({team} < {opponent}, {team} & " and " & {opponent}, {opponent} & " and " & {team})'
    return [Compute(name=_MATCH, expression=f'{sides} & ", " & {when}'), Opponents(match=(_MATCH,), team=found.team)]


def _adding_goals_and_points(table: pd.DataFrame) -> list[AnyStep]:
    return [
        Compute(name=name, expression=f"3*score({written(name)}, 1) + score({written(name)}, 2)", replaces=True)
        for name in goals_and_points(table) or ()
    ]


def _counting_sets(table: pd.DataFrame) -> list[AnyStep]:
    """From the points of each. A match with no first set stays unplayed."""
    sets = [(score_expression(pair.own), score_expression(pair.against)) for pair in only_the_sets(table)]

    def won(sign: str) -> str:
        first, *later = (f"{own} {sign} {other}" for own, other in sets)
        return " + ".join([f"({first})", *(f"fill({one}, 0)" for one in later)])

    if not sets:
        return []
    return [Compute(name="Sets for", expression=won(">")), Compute(name="Sets against", expression=won("<"))]


def _counting_wins(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """From a result such as "1-0", "W" or the winner's name."""
    found = verdicts_in(table, roles)
    if found is None:
        return []
    first = written(found.first) if found.first else '""'
    wins = f"wins({written(found.result)}, {first}, {written(found.second)})"
    own, other = ("Home wins", "Away wins") if found.home_first else ("Wins for", "Wins against")
    return [Compute(name=own, expression=wins), Compute(name=other, expression=f"1 - {written(own)}")]
