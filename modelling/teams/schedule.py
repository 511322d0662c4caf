"""One league's season: who is in it, which matches count for the table, and which are still to come."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np
import pandas as pd

from modelling.numerics import Floats, Ints
from modelling.wording.phrases import counted

_FIXTURE = ["home", "away", "at_home", "day"]
_LARGEST_ROUND_ROBIN = 30
_MOST_IN_HAND = 5


@dataclass(frozen=True, eq=False)
class Schedule:
    """`regular` and `play_offs` are rows of `Matches.table`, played or not."""

    teams: pd.Index  # in alphabetical order
    regular: pd.DataFrame
    play_offs: pd.DataFrame
    one_club: str | None  # the team that is in every match, if these are one club's own fixtures
    sideline: bool = False  # whether it is a few matches, such as friendlies, for teams that mostly play elsewhere
    of_people: bool = False

    def places(self, fixtures: pd.DataFrame) -> tuple[Ints, Ints]:
        """Where the home and the away sides are in `teams`."""
        return self.teams.get_indexer(pd.Index(fixtures["home"])), self.teams.get_indexer(pd.Index(fixtures["away"]))

    @cached_property
    def extras(self) -> list[tuple[Floats, Floats]]:
        """For a win, a draw and a loss: the extra league points that have come with one, and how often each has."""
        played = self.regular[self.regular["played"]]
        results = np.sign(played["home_score"] - played["away_score"]).to_numpy()
        results, extra = np.append(results, -results), np.append(played["home_extra"], played["away_extra"])
        counted_up = [np.unique(extra[results == sign], return_counts=True) for sign in (1, 0, -1)]
        return [(values, counts / max(counts.sum(), 1)) for values, counts in counted_up]

    @cached_property
    def is_league(self) -> bool:
        """Whether all play about as often, so that a table means something. In a cup or on a tour, winners play on."""
        if self.one_club or self.sideline:
            return False
        sides = np.append(*self.places(self.regular))
        counts = np.bincount(sides, minlength=len(self.teams))
        few, many = np.quantile(counts, [0.1, 0.9])
        if self.of_people:  # they choose their tournaments, unless all play all
            return bool(many - few <= 2)
        if few > 0.6 * many or many - few < 2:
            return True
        results = np.sign(np.nan_to_num(self.regular["home_score"] - self.regular["away_score"]))
        lead = np.bincount(sides, np.append(results, -results), minlength=len(counts))
        # Early in a season, a side may just have matches in hand.
        winners_play_on = lead.any() and np.corrcoef(counts, lead)[0, 1] > 0.6
        return bool(many - few <= _MOST_IN_HAND and not winners_play_on)

    @property
    def mostly_met(self) -> bool:
        """Whether half of the pairs of teams have a match."""
        return bool((self.met() > 0).mean() >= 0.5)

    def hosted(self) -> Ints:
        """(team, team): how often the first is at home to the second."""
        counts = np.zeros((len(self.teams), len(self.teams)), dtype=np.intp)
        np.add.at(counts, self.places(self.regular), 1)
        return counts

    def met(self) -> Ints:
        hosted = self.hosted()
        return hosted + hosted.T

    def meetings(self) -> int | None:
        """How often every pair meets, if that is the same for all but a few."""
        pairs = self.met()[np.triu_indices(len(self.teams), 1)]
        return int(pairs.max()) if np.mean(pairs == pairs.max()) >= 0.97 else None


def schedule_of(matches: pd.DataFrame) -> Schedule:
    """From the rows of one league and season."""
    counts = pd.concat([matches["home"], matches["away"]]).value_counts()
    if len(counts) > 2 and counts.iloc[0] == len(matches):
        return Schedule(
            teams=counts.index.sort_values(), regular=matches, play_offs=matches[:0], one_club=str(counts.index[0])
        )
    matches = matches[~_rearranged(matches)]
    # A side with a handful of matches, where the others have a season's worth, is a guest from another division.
    members = counts.index[counts > counts.quantile(0.6) / 4] if counts.quantile(0.6) >= 10 else counts.index
    counted_in = matches["home"].isin(members) & matches["away"].isin(members) & ~_knockout_stages(matches)
    counted_in &= ~_after_the_last_round(matches[counted_in]).reindex(matches.index, fill_value=False)
    return Schedule(
        teams=members.sort_values(), regular=matches[counted_in], play_offs=matches[~counted_in], one_club=None
    )


def _rearranged(matches: pd.DataFrame) -> pd.Series:
    """Rows without a score whose fixture comes again later, and is there more often than other fixtures are."""
    if matches["played"].all():
        return ~matches["played"]
    times = matches.groupby(["home", "away"])["day"].transform("size")
    return ~matches["played"] & matches.duplicated(["home", "away"], keep="last") & (times > times.quantile(0.8))


def _knockout_stages(matches: pd.DataFrame) -> pd.Series:
    """Stages that are named unlike the ordinary rounds, leave out many of the teams, and come at the end."""
    if matches["stage"].nunique() < 2:
        return pd.Series(False, index=matches.index)
    kinds = matches["stage"].str.replace(r"\d+", "", regex=True)
    sides = pd.concat([matches["home"], matches["away"]])
    entered = sides.groupby(pd.concat([kinds, kinds]).to_numpy()).nunique()
    ordinary = kinds.isin([kinds.mode()[0], *entered.index[entered > 0.7 * sides.nunique()]])
    begins = matches["day"].groupby(kinds).transform("min")
    return ~ordinary & (begins > matches.loc[ordinary, "day"].quantile(0.95))


def _after_the_last_round(matches: pd.DataFrame) -> pd.Series:
    """Matches that a few teams go on to play once all have played the same number."""
    sides = pd.concat([matches["home"], matches["away"]]).sort_index(kind="stable")
    number = sides.groupby(sides.to_numpy()).cumcount() + 1
    totals = sides.value_counts()
    season_long = totals.min()
    extra = (number > season_long).groupby(level=0).all()
    stopped = (totals == season_long).mean() >= 1 / 3 and season_long >= max(len(totals) / 2, 5)
    comes_last = matches.loc[extra, "day"].min() > matches.loc[~extra, "day"].max()
    # A single extra match could be the first of a new round, unless everyone has met home and away.
    if stopped and comes_last and (totals.max() >= season_long + 2 or season_long == 2 * (len(totals) - 1)):
        return extra
    return pd.Series(False, index=matches.index)


@lru_cache(maxsize=8)  # the outlook on each of a season's mornings asks again
def unlisted_fixtures(schedule: Schedule, earlier: Schedule | None, length: int | None) -> tuple[pd.DataFrame, str]:
    """The matches that a league's latest season must still hold but the table does not list, and how that is known."""
    hosted = schedule.hosted()
    pairs, source = _missing_pairs(schedule, earlier, length)
    at_home = float(schedule.regular["at_home"].mean() > 0.5)
    rows = []
    for first, second in pairs:
        # Whoever has hosted the other less often is at home, or else whoever has hosted less in all.
        home, away = min([(first, second), (second, first)], key=lambda pair: (hosted[pair], hosted[pair[0]].sum()))
        hosted[home, away] += 1
        rows.append((schedule.teams[home], schedule.teams[away], at_home, np.nan))
    return (pd.DataFrame(rows, columns=_FIXTURE) if rows else schedule.regular[_FIXTURE][:0]), source


def _missing_pairs(
    schedule: Schedule, earlier: Schedule | None, length: int | None
) -> tuple[list[tuple[int, int]], str]:
    """Each team plays `length` matches. Without it, the season is like the last, or else a double round robin."""
    met, lengths = schedule.met(), schedule.met().sum(axis=1)
    if not schedule.is_league:
        return [], ""
    if length is not None:
        return _least_met(met, length - lengths), f"drawn up so that each team plays {counted(length, 'match')}"
    usual = earlier.meetings() if earlier else None
    all_alike = np.ptp(lengths) == 0
    listed_in_full = all_alike and (~schedule.regular["played"]).sum() > len(met)
    if len(schedule.play_offs) or (listed_in_full and not usual):
        return [], ""
    if earlier and not usual:
        last_lengths = earlier.met().sum(axis=1)
        if np.ptp(last_lengths) > 1:
            return [], ""
        length = int(np.median(last_lengths))
        source = f"drawn up so that each team plays {counted(length, 'match')}, as last season"
        return _least_met(met, length - lengths), source
    usual = usual or 2
    # One pair that has met more often than usual has had a replay. Many are into another round.
    meetings = max(usual, int(np.quantile(met[np.triu_indices(len(met), 1)], 0.95, method="lower")))
    if len(met) > _LARGEST_ROUND_ROBIN or (meetings > usual and all_alike):
        return [], ""
    pairs = [pair for pair in combinations(range(len(met)), 2) for _ in range(meetings - met[pair])]
    times = {1: "once", 2: "twice"}.get(meetings, f"{meetings} times")
    return pairs, f"from a round robin in which each pair meets {times}"


def _least_met(met: Ints, wanted: Ints) -> list[tuple[int, int]]:
    """Pairs that give each team the matches that it wants, among those who have met least."""
    met, wanted, pairs = met.copy(), np.maximum(wanted, 0), []
    while (wanted > 0).sum() > 1:
        first = int(wanted.argmax())
        others = [team for team in np.flatnonzero(wanted) if team != first]
        second = int(min(others, key=lambda team: (-wanted[team], met[first, team])))
        pairs.append((first, second))
        wanted[[first, second]] -= 1
        met[first, second] = met[second, first] = met[first, second] + 1
    return pairs
