"""Roles for a table of matches."""

from dataclasses import replace

from modelling.roles import scoring, set_scores, setting, side_columns
from modelling.roles.column_facts import Column, Columns
from modelling.roles.extra_time import propose_extra_time
from modelling.roles.league_points import with_league_points
from modelling.roles.meaning import WINS, Doubt, Period, Roles, Score
from modelling.roles.names import between_sides
from modelling.roles.result_roles import PEOPLE
from modelling.roles.venues import says_yes_or_no, spells_out_sides
from modelling.roles.winners import propose_winner

_FEWEST_TO_TELL = 15  # matches with a winner


def match_roles(columns: Columns, by_position: bool = False) -> Roles | None:
    """Roles if two sides and their scores can be found. `by_position` accepts scores whose names say nothing."""
    told_row = columns.told.get("row")
    who, against = side_columns.propose_sides(columns)
    if against is None:
        return Roles(row=told_row) if told_row else None
    from_one_side = who is None or columns[against].says(side_columns.OPPONENTS)
    if from_one_side and not told_row and side_columns.are_players_rows(columns):
        return None

    pairs = side_columns.propose_pairs(columns, who, against, from_one_side=from_one_side)
    winner_first = who is not None and side_columns.are_winner_and_loser(columns[who])
    possible = scoring.without_false_scores(columns.sample, pairs) if winner_first else pairs
    final, periods = scoring.propose_scoring(columns.sample, possible)
    final = final or next((pair for pair in pairs if scoring.are_wins(columns.sample, pair)), None)
    doubts: tuple[Doubt, ...] = ()
    if final is None and who and (by_position or told_row):
        final = side_columns.neighbouring_pair(columns, who, against)
        if final and not told_row:
            question = f"Is each row a match, with the scores in '{final.own}' and '{final.against}'?"
            doubts = (Doubt(role="row", question=question, options=("match", "other")),)
    if final is None and not told_row:
        return None

    winner_first = winner_first or (final is not None and not from_one_side and _first_always_wins(columns, final))
    second = side_columns.comes_second(columns, who, against)
    if final and not periods.before_the_last:
        listed = side_columns.listed_scores(columns, final, home_comes_second=second)
        final, periods = scoring.with_periods(columns.sample, final, listed)

    row = told_row or ("side" if from_one_side else "match")
    score = columns.told.get("score", final.own if final else None)
    if final:
        columns.taken |= {*final.own.columns, *final.against.columns}
    in_sets = final is not None and set_scores.are_sets(columns.sample, final)
    people = who is not None and _are_people(columns[who], columns[against], pairs, in_sets=winner_first and in_sets)
    unit = columns.told.get("score_unit") or ("sets" if in_sets else _unit(columns, final, score, people))
    # Between two people there is no home side, unless the names say so. White's first move is as good as one.
    hosted = not people or (who is not None and columns[who].says(("home", "white")))
    sets: tuple[Period, ...] = ()
    if final and unit == "sets":
        periods = scoring.Periods()
        sets = set_scores.sets_among(
            pairs, side_columns.listed_scores(columns, final, home_comes_second=second, every=True)
        )
    # A model of the winner's score would describe no team.
    alone = score is not None and len(score.columns) == 1 and score.piece is None and hosted and not winner_first
    roles = Roles(
        row=row,
        who=who,
        against=against,
        score=score,
        score_against=final.against if final else None,
        score_unit=unit,
        sets=sets,
        periods=periods.before_the_last,
        last_period=periods.last,
        running=periods.running,
        extra_time=propose_extra_time(columns, score.columns if score else ()),
        signals=scoring.propose_signals(pairs),
        venue=_propose_venue(columns, row),
        home_first=hosted and not winner_first,
        people=people,
        when=setting.propose_when(columns, also=("round",), named_rounds=True),
        season=setting.propose_season(columns),
        competition=setting.propose_competition(columns),
        stage=setting.propose_stage(columns),
        contest=columns.give("contest", columns.free(_identifies_a_match), columns.free(_is_called_id)),
        outcome=score.columns[0] if score and alone else None,
        doubts=doubts,
    )
    if "competition" not in columns.told and setting.is_a_tour(columns.sample, roles):
        roles = replace(roles, competition=None)
    roles = replace(roles, winner=columns.told.get("winner", propose_winner(columns, roles)))
    return with_league_points(roles, columns, pairs)


def _unit(columns: Columns, final: side_columns.Pair | None, score: Score | None, people: bool) -> str:
    if final and scoring.are_wins(columns.sample, final):
        return WINS
    unit = scoring.unit_of(columns.sample, score) if score else "goals"
    return "points" if people and unit == "goals" else unit


def _first_always_wins(columns: Columns, final: side_columns.Pair) -> bool:
    """No home advantage is so great. Such a list names the winner first, whatever it calls its columns."""
    margins = (final.own.of(columns.sample) - final.against.of(columns.sample)).dropna()
    decided = margins[margins != 0]
    return bool(len(decided) >= _FEWEST_TO_TELL and (decided > 0).mean() > 0.95)


def _are_people(side: Column, other: Column, pairs: list[side_columns.Pair], in_sets: bool) -> bool:
    """By what the sides are called, or by their having an age. Sets listed winner first are a racket sport's."""
    called_so = side.says({*PEOPLE, "fighter"} - {"name", "crew"}) or (side.says(("white",)) and other.says(("black",)))
    return in_sets or called_so or ("age",) in [pair.stem for pair in pairs]


def _propose_venue(columns: Columns, row: str) -> str | None:
    flags = columns.named(("neutral",) if row == "match" else ("home",), lambda column: says_yes_or_no(column.values))
    return columns.give("venue", columns.free(spells_out_sides), flags)


def _identifies_a_match(column: Column) -> bool:
    """ "Ash v Birch" does not, since they meet again."""
    return setting.names_a_match(column) and (column.values.is_unique or not between_sides(column))


def _is_called_id(column: Column) -> bool:
    return column.words == ("id",)
