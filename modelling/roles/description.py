"""The roles as a sentence or two, for the user to check."""

from modelling.roles.league_points import SYSTEMS
from modelling.roles.meaning import ROWS, SIGNALS, WINS, Roles, Score
from modelling.wording.measures import UNITS
from modelling.wording.phrases import listed, opening, sentences


def described(roles: Roles) -> str:
    if roles.row in ("match", "side"):
        return sentences(_sides(roles), _scores(roles), _setting(roles), _league_points(roles))
    if roles.row == "event":
        return sentences(
            "Each row is an event in a match.",
            _givers(
                {
                    "the side": roles.who,
                    "the period": roles.stage,
                    "the minute": roles.minute,
                    "added time": roles.added,
                    "what happened": roles.event,
                    "its detail": roles.detail,
                    "what it scored": roles.points,
                    "a running score": roles.tally,
                    "the other side's": roles.tally_against,
                }
            ),
            _setting(roles),
        )
    if roles.row == "other":
        return "Formline found no matches, races or athletes' results here. You can explore and model any column."
    race = {"the placing": roles.place, "who did not finish": roles.status, "the mark": roles.mark}
    return sentences(_competitor(roles), _result(roles), _givers(race) if roles.has_races else "", _setting(roles))


def _sides(roles: Roles) -> str:
    if roles.against is None:
        return "Each row is a match, but no columns have been chosen for its sides."
    if roles.row == "side":
        own = f"'{roles.who}'" if roles.who else "your team"
        venue = f", and '{roles.venue}' says who was at home" if roles.venue else ", with nobody at home"
        return f"Each row is one side's match: {own} against '{roles.against}'{venue}."
    if roles.venue:
        return f"Each row is a match: '{roles.who}' against '{roles.against}', and '{roles.venue}' gives the venue."
    if roles.home_first:
        return f"Each row is a match: '{roles.who}' at home to '{roles.against}'."
    return f"Each row is a match: '{roles.who}' against '{roles.against}', with nobody at home."


def _scores(roles: Roles) -> str:
    if roles.score is None or roles.score_against is None:
        return "No columns have been chosen for the scores."
    if roles.score_unit == WINS:
        return f"There are no scores, only who won: {_score(roles.score)} is 1 for a win and ½ for a draw."
    text = f"The {roles.score_unit} are {_score(roles.score)} to {_score(roles.score_against)}"
    if roles.score.piece is not None and roles.score.columns == roles.score_against.columns:
        first = "first" if roles.score.piece < (roles.score_against.piece or 0) else "second"
        whose = f"'{roles.who}'" if roles.who else "your team"
        text = f"The {roles.score_unit} are in '{roles.score.columns[0]}', with those of {whose} {first}"
    if roles.periods:
        kind = "running scores" if roles.running else "each period's scores"
        text += f", with {kind} at {listed([period.name.lower() for period in roles.periods])}"
    if roles.sets:
        text += ", and the points of each set are read too"
    if not roles.signals:
        return f"{text}."
    return f"{text}. Ratings also learn from {listed([SIGNALS[signal.kind] for signal in roles.signals])}."


def _league_points(roles: Roles) -> str:
    if roles.league_points == "results" or any(doubt.role == "league_points" for doubt in roles.doubts):
        return ""
    return f"League points: {SYSTEMS[roles.league_points].title.lower()}."


def _score(score: Score) -> str:
    return str(score) if score.piece is not None else f"'{score}'"


def _competitor(roles: Roles) -> str:
    text = f"Each row is {ROWS[roles.row]}"
    if roles.who and roles.against:
        return f"{text}, '{roles.who}' and '{roles.against}'."
    return f"{text}, named in '{roles.who}'." if roles.who else f"{text}."


def _result(roles: Roles) -> str:
    if roles.outcome is None:
        return ""
    measure, text = roles.measure(roles.outcome), f"The result is '{roles.outcome}'"
    if roles.tries:
        text += f" out of '{roles.tries}'"
    elif roles.exposure:
        text += f" for each of '{roles.exposure}'"
    elif measure.unit == "time":
        text += ", a race time"
    elif measure.unit not in ("number", "count"):
        text += f" ({UNITS[measure.unit].lower()})"
    if measure.lower_is_better is None:
        return f"{text}."
    return f"{text}, and {'lower' if measure.lower_is_better else 'higher'} is better."


def _setting(roles: Roles) -> str:
    contest = "the meeting" if roles.row == "result" else "the race" if roles.has_races else "the match"
    competition = "the event" if roles.row == "result" or roles.has_races else "the competition"
    return _givers(
        {
            "the date or day": roles.when,
            "the season": roles.season,
            competition: roles.competition,
            contest: roles.contest,
            "who won": roles.winner,
            "any overtime": roles.extra_time,
            "the age": roles.born or roles.age,
        }
    )


def _givers(columns: dict[str, str | None]) -> str:
    """ "'date' gives the date or day and 'year' the season." """
    held = [(column, what) for what, column in columns.items() if column]
    if not held:
        return ""
    first, *rest = held
    return (
        opening(listed([f"'{first[0]}' gives {first[1]}", *(f"'{column}' {what}" for column, what in rest)], 9)) + "."
    )
