"""Any table of matches, read once into one tidy form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.labels import labels_of
from modelling.numerics import Ints, Mask
from modelling.roles.league_points import SYSTEMS, System, extra_points, lacking
from modelling.roles.meaning import Roles
from modelling.roles.venues import home_side
from modelling.roles.winners import not_won_on_the_score
from modelling.tables.dataset import untangled_matches
from modelling.teams import timeline
from modelling.wording.figures import day_text
from modelling.wording.phrases import counted

OWN_CLUB = "Our team"
ONE_LEAGUE = "the league"

When = pd.Timestamp | str | float | tuple[str, float]
"""A date. Where the matches have none: a round of the last season, or a season and a round, counted from 1."""


@dataclass(frozen=True, eq=False)
class Matches:
    """`table` has a row for each match, in order of time, numbered from 0.

    Its columns are `league`, `season`, `stage`, `day` (since 1970, or a stand-in), `home`, `away`, `at_home` (1, or 0
    on neutral ground, where `home` is the side named first), `played`, and `home_` and `away_` before `score`,
    `extra` (league points on top of the result's) and each of `signals`. A score is NaN until the match is played.
    """

    table: pd.DataFrame
    index: pd.Index  # of the rows given
    of_row: Ints  # each given row's match, or -1 if it was left out
    flipped: Mask  # for each given row, whether its `who` is its match's `away`
    unit: str  # such as "goals" or "points"
    people: bool  # whether a side is one person
    signals: tuple[str, ...]
    system: System  # of league points
    lacking: str  # a sentence, if the table does not hold what that system needs
    dated: bool
    notes: tuple[str, ...]  # what was inferred or left out, a sentence each

    @property
    def has_leagues(self) -> bool:
        """Whether the table names its competitions."""
        return bool((self.table["league"] != ONE_LEAGUE).any())

    def for_rows(self, by_match: pd.DataFrame) -> pd.DataFrame:
        """Figures with a row for each match, on the rows that were given."""
        return by_match.reindex(self.of_row).set_axis(self.index)

    @cached_property
    def sides(self) -> pd.DataFrame:
        """Two rows a match, home first: `match`, `team`, `opponent`, `venue` (1, 0 or -1), the scores, `extra`."""
        shared = self.table[["league", "season", "day", "played"]].assign(match=self.table.index)
        views = [
            shared.assign(
                team=self.table[own],
                opponent=self.table[other],
                first=own == "home",
                venue=sign * self.table["at_home"],
                scored=self.table[f"{own}_score"],
                conceded=self.table[f"{other}_score"],
                extra=self.table[f"{own}_extra"],
            )
            for own, other, sign in (("home", "away", 1), ("away", "home", -1))
        ]
        return pd.concat(views).sort_values("match", kind="stable").reset_index(drop=True)

    def days(self, season: str) -> np.ndarray:
        return self.table.loc[self.table["season"] == season, "day"].unique()

    def day_of(self, when: When | None, season: str | None = None) -> float:
        """The `day` that `when` stands for. None is after everything."""
        if when is None:
            return np.inf
        if self.dated:
            return _day_of_date(when)
        if isinstance(when, tuple):
            season, when = when
        days = self.days(str(season or self.table["season"].iloc[-1]))
        if not isinstance(when, int | float | np.number) or not len(days):
            raise InputError("These matches have no dates. Give a round's number, or a season and a round's number.")
        return float(days[0]) if when < 2 else float(days[min(int(when) - 1, len(days)) - 1]) + 1

    def when_of(self, day: float, season: str) -> When:
        """What `day_of` turns into this `day`, if that follows a day with matches."""
        if self.dated:
            return timeline.date_of(day).date().isoformat()
        return int(np.searchsorted(self.days(season), day)) + 1

    def day_name(self, day: float, season: str) -> str:
        """ "3 March 2024", or "round 12"."""
        if self.dated:
            return day_text(timeline.date_of(day))
        return f"round {np.searchsorted(self.days(season), day) + 1}"


def _day_of_date(when: When) -> float:
    refusal = InputError(f"'{when}' is not a date. Write it like 2024-01-31.")
    if isinstance(when, tuple | int | float):
        raise refusal
    try:
        return float((pd.Timestamp(when).tz_localize(None).normalize() - timeline.EPOCH).days)
    except (ValueError, TypeError, AttributeError):
        raise refusal from None


def read_matches(table: pd.DataFrame, roles: Roles | None = None) -> Matches:
    """Rows may be whole matches or one side's view of them. A match that is there twice counts once."""
    table, roles = untangled_matches(table, roles)
    if not roles.has_matches:
        raise InputError("Rating teams needs both sides' names and both scores. Point at them on the Data page.")
    rows = _as_given(table.reset_index(drop=True), roles)
    named = rows["home"].notna() & rows["away"].notna() & (rows["home"] != rows["away"])
    notes = []
    if not named.all():
        notes.append(f"Left out: {counted(int((~named).sum()), 'row')} without two different sides.")
    overruled = named & not_won_on_the_score(table, roles).to_numpy()
    if overruled.any():
        notes.append(
            f"Left out: {counted(int(overruled.sum()), 'row')} whose score does not show the result in "
            f"'{roles.winner}', as after a retirement, a walkover or a revised target."
        )
    rows = rows[named & ~overruled]
    if not rows["played"].any():
        raise InputError("No match has both teams and both scores yet. Load some that have been played.")

    rows = rows.assign(named_first=rows["home"])
    rows = _home_first(rows)
    rows["key"] = _match_keys(rows, one_sided=roles.row == "side", wins_only=not roles.has_scores)
    matches = _merged(rows)
    if roles.row == "match" and len(matches) < len(rows):
        notes.append(f"Counted once: {counted(len(rows) - len(matches), 'repeated match', 'repeated matches')}.")
    dated = "date" in matches
    matches, timing_notes = _on_dates(matches) if dated else _on_rounds(matches)

    of_row, flipped = np.full(len(table), -1, dtype=np.intp), np.zeros(len(table), dtype=bool)
    of_row[rows.index] = matches.index.get_indexer(pd.Index(rows["key"]))
    flipped[rows.index] = rows["named_first"].to_numpy() != matches["home"].to_numpy()[of_row[rows.index]]
    return Matches(
        table=matches.drop(columns=["named_first", "date", "order"], errors="ignore").reset_index(drop=True),
        index=table.index,
        of_row=of_row,
        flipped=flipped,
        unit=roles.score_unit,
        people=roles.people,
        signals=tuple(dict.fromkeys(signal.kind for signal in roles.signals)),
        system=SYSTEMS[roles.league_points],
        lacking=lacking(roles),
        dated=dated,
        notes=(*notes, *timing_notes),
    )


def _as_given(table: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    """The tidy columns, with `who` as `home` and a venue of -1 where that is the wrong way round."""
    assert roles.score and roles.score_against
    labelled = {
        "home": roles.who,
        "away": roles.against,
        "league": roles.competition,
        "season": roles.season,
        "stage": roles.stage,
    }
    used = [*labelled.values(), roles.when, roles.venue, roles.extra_time, roles.winner]
    used += [*roles.score.columns, *roles.score_against.columns]
    used += [column for signal in (*roles.signals, *roles.bonuses) for column in signal.columns]
    require_columns(table, [column for column in used if column is not None])

    rows = pd.DataFrame({"home": OWN_CLUB, "league": ONE_LEAGUE, "stage": ""}, index=table.index)
    for name, column in labelled.items():
        if column is not None:
            rows[name] = labels_of(table[column]).str.strip().replace("", None)
    rows = rows.fillna({"league": ONE_LEAGUE, "stage": ""})
    rows["at_home"] = home_side(table, roles)

    scores = pd.DataFrame({"home_score": roles.score.of(table), "away_score": roles.score_against.of(table)})
    impossible = ((scores < 0) | np.isinf(scores)).any(axis=1)
    if impossible.any():
        row = int(impossible.argmax()) + 1
        raise InputError(f"Row {row} has a score that is negative or endless. Correct it, or leave it blank.")
    rows["played"] = scores.notna().all(axis=1)
    rows = rows.join(scores.where(rows["played"]))
    rows["home_extra"], rows["away_extra"] = extra_points(table, roles)
    for signal in roles.signals:
        for side, column in (("home", signal.own), ("away", signal.against)):
            values = pd.to_numeric(table[column], errors="coerce").astype(float)
            rows[f"{side}_{signal.kind}"] = values.where(rows["played"] & (values >= 0) & np.isfinite(values))

    dates = None if roles.when is None else timeline.dates_in(table[roles.when])
    if dates is not None and dates.notna().any():
        return rows.assign(date=dates)
    if roles.when is None:
        return rows.assign(order=0.0)
    if roles.stage is None:
        rows["stage"] = labels_of(table[roles.when]).fillna("")
    return rows.assign(order=timeline.round_order(table[roles.when]))


def _turned(rows: pd.DataFrame, which: pd.Series) -> pd.DataFrame:
    """With the two sides exchanged in some rows."""
    turned = rows.copy()
    for home in [name for name in rows.columns if name.startswith("home")]:
        away = home.replace("home", "away", 1)
        turned[home], turned[away] = rows[home].mask(which, rows[away]), rows[away].mask(which, rows[home])
    return turned


def _home_first(rows: pd.DataFrame) -> pd.DataFrame:
    return _turned(rows, rows["at_home"] < 0).assign(at_home=rows["at_home"].abs())


def _match_keys(rows: pd.DataFrame, one_sided: bool, wins_only: bool) -> pd.Series:
    """A number that is the same for the rows of one match, counted in the order of their first rows."""
    # Two sides' rows of one match may disagree about the venue, so it plays no part in pairing them.
    alike = _turned(rows, ((rows["at_home"] == 0) | one_sided) & (rows["home"] > rows["away"]))
    same = [name for name in ("league", "season", "date", "order") if name in rows]
    same += ["home", "away", "home_score", "away_score"]
    if one_sided or wins_only or "date" not in rows:
        # A side that lists the same match twice played it twice: its nth listing goes with the other side's nth.
        # Without scores, too, nothing tells a repeated row from a second match that day.
        alike["meeting"] = alike.groupby([*same, "named_first"], dropna=False).cumcount()
        same.append("meeting")
    return alike.groupby(same, dropna=False, sort=False).ngroup()


def _merged(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each key. What one side's row leaves blank is taken from the other's."""
    if rows["key"].is_unique:
        return rows.set_index("key")
    other_way = rows["home"] != rows.groupby("key")["home"].transform("first")
    merged = _turned(rows, other_way).groupby("key").first()
    # Where the rows do not name the same home side, the ground is taken as neutral.
    return merged.assign(at_home=merged["at_home"].mask(other_way.groupby(rows["key"]).any(), 0.0))


def _on_dates(matches: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    notes = []
    days = pd.Series(timeline.days_of(matches["date"]), index=matches.index)
    undated = days.isna()
    if undated.any():
        notes.append(
            f"No date for {counted(int(undated.sum()), 'match')}: "
            "a result takes the date of the row above, and a fixture goes last."
        )
        last = days.groupby([matches[name] for name in ("league", "season") if name in matches]).transform("max")
        days = days.ffill().bfill().mask(undated & ~matches["played"], last.fillna(days.max()) + 1)
    matches = matches.assign(day=days).sort_values("day", kind="stable")
    if "season" in matches and matches["season"].notna().any():
        return matches.assign(season=_filled_seasons(matches)), notes
    seasons = timeline.seasons_from_dates(matches)
    if seasons.nunique() > 1:
        notes.append("Seasons were told apart by the breaks between them.")
    return matches.assign(season=seasons), notes


def _filled_seasons(matches: pd.DataFrame) -> pd.Series:
    """A match with no season belongs to that of its league's match before."""
    return matches.groupby("league")["season"].ffill().fillna(matches["season"].ffill().bfill())


def _on_rounds(matches: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    if "season" in matches and matches["season"].notna().any():
        matches = matches.assign(season=_filled_seasons(matches))
    else:
        matches = matches.assign(season=timeline.seasons_from_rounds(matches))
    by = "their rounds" if matches["order"].nunique() > 1 else "the rows"
    matches = matches.assign(day=timeline.days_from_order(matches)).sort_values("day", kind="stable")
    return matches, [f"There are no dates, so the matches are taken in the order of {by}."]
