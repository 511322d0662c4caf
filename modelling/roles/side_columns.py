"""Columns that come in pairs, one for each side of a match."""

import re
from dataclasses import dataclass
from itertools import combinations, pairwise

from modelling.roles.column_facts import Column, Columns
from modelling.roles.meaning import BOTH_SCORES, TIE_BREAK, Score
from modelling.roles.result_roles import PEOPLE
from modelling.roles.setting import IDENTIFIERS, TEAMS

OPPONENTS = ("opponent", "opponents", "opposition", "opp", "versus", "vs", "against")
PERIODS = ("q", "qtr", "quarter", "period", "p", "half", "h", "set", "inning", "innings", "chukka")

Marks = tuple[tuple[str, ...], tuple[str, ...]]
"""The words that mark the first side, and the second. "" stands for a name with no such word."""

_HOME_AND_AWAY = (
    ("home", "h", "host", "local", "heim"),
    ("away", "a", "visitor", "visitors", "visiting", "road", "guest", "gast", "v"),
)
_WINNER_AND_LOSER = ("winner", "winning", "w"), ("loser", "losing", "l")
_OWN_AND_OTHER = (
    ("for", "scored", "team", "tm", "our", "own", "us", "f", ""),
    (*OPPONENTS, "conceded", "allowed", "them", "a"),
)
_MARKS = _HOME_AND_AWAY, (("1",), ("2",)), (("a",), ("b",)), _WINNER_AND_LOSER, _OWN_AND_OTHER
_GLUED = re.compile(
    r"(home|away|h|a|w|l)(team|score|goals|behinds|points|pts|sets|xg)|(goals|score|pts)(home|away|w|l)"
)
_SHORT: dict[str, tuple[str, ...]] = {
    "gf": ("goals", "for"),
    "ga": ("goals", "against"),
    "pf": ("points", "for"),
    "pa": ("points", "against"),
}
_SHORT |= {"xga": ("xg", "against"), "hg": ("home", "goals"), "ag": ("away", "goals")}
_SHORT |= {f"{time}{side}g": (time, side, "goals") for time in ("ft", "ht") for side in "ha"}
_BOTH_SCORES = re.compile(r"[A-Z]?,? ?(\(\d+\) ?)?\d{1,3} ?[-–—:] ?\d{1,3}(,? ?[(\[].*|,? ?[A-Za-z.*].*| \dOT.*)?")
_ONE_LISTED = f"{BOTH_SCORES}{TIE_BREAK}"
_LISTED_SCORES = re.compile(rf"[(\[]?{_ONE_LISTED}([,;|/ ]+{_ONE_LISTED})+([)\]]| [A-Za-z.]+)?|[(\[]{BOTH_SCORES}[)\]]")
_NOT_SIDES = ("coach", "manager", "captain", "formation", "referee", "umpire", "pitcher", "qb", "city", "conference")


@dataclass(frozen=True)
class Pair:
    """The same figure for both sides. `stem` is what their names have in common."""

    stem: tuple[str, ...]
    own: Score
    against: Score
    counts: bool  # whether it holds whole numbers


def propose_sides(columns: Columns) -> tuple[str | None, str | None]:
    """The two columns that name the sides, the home side's first. A club's own fixtures have only the second."""
    if "who" in columns.told and "against" in columns.told:
        return columns.told["who"], columns.told["against"]
    labels = columns.free(_could_name_sides)
    found = [(own, against) for _, own, against in _mirrored(labels) if _meet(own, against, named=True)]
    found.sort(key=_unlikeliness)
    if not found:
        texts = [column for column in labels if column.is_label][:12]
        found = [_home_first(*pair) for pair in combinations(texts, 2) if _meet(*pair, named=False)]
    if found:
        return columns.give("who", [found[0][0]]), columns.give("against", [found[0][1]])
    against = columns.give("against", columns.named(OPPONENTS, lambda column: column.is_label))
    if against is None:
        return None, None
    return columns.give("who", columns.named(TEAMS, lambda column: column.is_label)), against


def are_winner_and_loser(who: Column) -> bool:
    return bool(set(_words(who)) & set(_WINNER_AND_LOSER[0]))


def are_players_rows(columns: Columns) -> bool:
    """Whether a row is one player's match, which repeats the team's score."""
    return bool(columns.named(set(PEOPLE) - {"name"}, lambda column: len(column.words) < 3 and column.distinct > 1))


def propose_pairs(columns: Columns, who: str | None, against: str, from_one_side: bool) -> list[Pair]:
    """Every figure that the table gives for both sides."""
    numbers = columns.free(lambda column: column.is_number and not column.is_season)
    # A name that stands twice, as in "Visitor, PTS, Home, PTS", belongs to the side that it is next to.
    home_comes_second = comes_second(columns, who, against)
    repeated = [
        (first.words, second, first) if home_comes_second else (first.words, first, second)
        for first, second in combinations(numbers, 2)
        if second.words[:-1] == first.words and second.words[-1:] in (("1",), ("2",))
    ]
    marks: tuple[Marks, ...] = _MARKS
    if from_one_side:  # any home and away figures are the whole match's
        marks = (_OWN_AND_OTHER,)
    elif who is not None and are_winner_and_loser(columns[who]):  # so W1 goes with L1, and not with W2
        marks = (_WINNER_AND_LOSER, *_MARKS)
    mirrored = _mirrored(numbers, marks)
    pairs = [
        Pair(stem=stem, own=Score((own.name,)), against=Score((other.name,)), counts=own.is_count and other.is_count)
        for stem, own, other in [*mirrored, *repeated]
    ]
    for column in columns.free(_holds_both_scores):
        pieces = (1, 0) if home_comes_second else (0, 1)
        own, other = (Score((column.name,), piece=piece) for piece in pieces)
        pairs.append(Pair(stem=column.words, own=own, against=other, counts=True))
    return pairs


def listed_scores(columns: Columns, final: Pair | None, home_comes_second: bool, every: bool = False) -> list[Pair]:
    """The scores that follow the final one, as in "28:25 (14:12)", or fill a column, as in "(1-0, 2-2, 0-1)"."""
    sources = [(column, 0) for column in columns.free(lambda column: column.share_like(_LISTED_SCORES) > 0.7)]
    if final and final.own.piece is not None:
        sources.insert(0, (columns[final.own.columns[0]], 1))
    for column, first in sources:
        # Only some matches have overtime, so unless `every` score is wanted, the usual number is taken.
        held = column.values.astype("str").str.count(BOTH_SCORES)
        usual = int(held.max() if every else held[held > 0].median())
        found = []
        for place in range(first, usual):
            pieces = (2 * place + 1, 2 * place) if home_comes_second else (2 * place, 2 * place + 1)
            own, against = (Score((column.name,), piece=piece) for piece in pieces)
            found.append(Pair(stem=(), own=own, against=against, counts=True))
        if found:
            return found
    return []


def comes_second(columns: Columns, who: str | None, against: str) -> bool:
    """Whether the home side is named after the other, and so has the second of two scores. Side 1 never has."""
    if who is None or columns[who].says(("1",)):
        return False
    order = list(columns.all)
    return order.index(who) > order.index(against)


def neighbouring_pair(columns: Columns, who: str, against: str) -> Pair | None:
    """Where names say nothing: the counts that follow each side's name, or else the first two side by side."""
    order = list(columns.all)
    counts = [c.name for c in columns.free(lambda c: c.is_count and not c.is_season and not c.says(IDENTIFIERS))]
    following = dict(pairwise(order))
    found = [(following.get(who), following.get(against))]
    later = order[min(order.index(who), order.index(against)) :]
    found += [pair if order.index(who) < order.index(against) else pair[::-1] for pair in pairwise(later)]
    for own, other in found:
        if own in counts and other in counts:
            return Pair(stem=(), own=Score((own,)), against=Score((other,)), counts=True)
    return None


def _unlikeliness(pair: tuple[Column, Column]) -> tuple[bool, ...]:
    """Names come before ids, and a side and its opponent before the home and away sides of the same match."""
    own, against = pair
    other_trait = len(own.words) > 1 and not own.says((*TEAMS, "name"))
    return not own.is_label, other_trait, not against.says(OPPONENTS)


def _could_name_sides(column: Column) -> bool:
    if column.is_label:
        return not column.says(_NOT_SIDES) and not _holds_both_scores(column)
    return column.is_count and "id" in _words(column)


def _holds_both_scores(column: Column) -> bool:
    timing = column.says(("time", "kick", "start", "record", "formation")) and not column.says(("half", "full"))
    return column.is_label and not column.is_season and not timing and column.share_like(_BOTH_SCORES) > 0.7


def _meet(own: Column, against: Column, named: bool) -> bool:
    """Whether two columns draw on one set of names, and no side plays itself."""
    first, second = own.uniques, against.uniques
    shared = len(first & second)
    called_teams = named and bool(set(_words(own)) & {*TEAMS, "home"})
    if not called_teams and (len(first) + len(second) - shared < 3 or shared < 0.5 * min(len(first), len(second))):
        return False
    return bool((own.cells.astype("str") == against.cells.astype("str")).mean() <= 0.02)


def _home_first(first: Column, second: Column) -> tuple[Column, Column]:
    if second.says(_HOME_AND_AWAY[0]) or first.says(OPPONENTS):
        return second, first
    return first, second


def _mirrored(columns: list[Column], marks: tuple[Marks, ...] = _MARKS) -> list[tuple[tuple[str, ...], Column, Column]]:
    """The pairs whose names differ only in the word for the side, each with the words that they share."""
    found = []
    paired: set[str] = set()
    for own_marks, other_marks in marks:
        others = {stem: column for column in reversed(columns) for stem in _stems(column, other_marks)}
        for column in columns:
            for stem in _stems(column, own_marks):
                other = others.get(stem)
                if other is not None and other is not column and not paired & {column.name, other.name}:
                    found.append((tuple(word for word in stem if word != "team"), column, other))
                    paired |= {column.name, other.name}
    return found


def _stems(column: Column, marks: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The name without its word for the side. The 1 of "q1" numbers a period, not a side."""
    words = _words(column)
    stems = [
        (*words[:i], *words[i + 1 :])
        for i, word in enumerate(words)
        if word in marks and not (word.isdigit() and i > 0 and words[i - 1] in PERIODS)
    ]
    return [*stems, words] if "" in marks else stems


def _words(column: Column) -> tuple[str, ...]:
    """The name's words, with "hscore" and "GF" spelt out."""
    words: list[str] = []
    for word in column.words:
        glued = _GLUED.fullmatch(word)
        words += filter(None, glued.groups()) if glued else _SHORT.get(word, (word,))
    return tuple(words)
