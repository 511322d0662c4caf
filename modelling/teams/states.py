"""What is believed about a pool's teams at one moment, and how that passes from day to day and season to season.

A state lists, for each channel (the score, then each signal), the home advantage and each league's log rate. Then it
lists the parts of each team's rating: its attack and its defence; where there are signals, the further attack and
defence that only scores show; and last a passing spell of form, which adds to both and fades.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modelling.numerics import Floats, Ints, Mask
from modelling.teams.pools import Pool, Term
from modelling.teams.settings import Settings

SPELL_HALF_LIFE = 50.0  # days

_HOME_ADVANTAGE = 0.25  # before any match is seen, in units of luck
_TOGETHER = 0.66  # the correlation of attack with defence
_STYLE_CARRY = 0.85  # attack less defence lasts this much as well as attack plus defence
_OUTSIDE = -1  # the division of a team that is in none of the pool's


@dataclass(frozen=True)
class _Shifts:
    """Standard deviations of what all teams share: the first two in units of luck, and the last on the log scale."""

    home: float
    rate: float
    signal_rate: float


_AT_FIRST = _Shifts(home=0.15, rate=0.15, signal_rate=0.3)
_DAILY = _Shifts(home=0.0007, rate=0.001, signal_rate=0.003)
_SUMMER = _Shifts(home=0.01, rate=0.012, signal_rate=0.15)  # what counts as a shot changes between seasons


@dataclass(frozen=True, eq=False)
class Belief:
    """A normal distribution for the state. In the filter, both arrays have a first axis for the settings tried."""

    mean: Floats
    covariance: Floats

    def under(self, tried: int) -> "Belief":
        """A copy for one of the settings tried."""
        return Belief(mean=self.mean[tried].copy(), covariance=self.covariance[tried].copy())

    def as_only_one_tried(self) -> "Belief":
        return Belief(mean=self.mean[None], covariance=self.covariance[None])


@dataclass(frozen=True)
class Slots:
    """Where each quantity is in the state."""

    signals: tuple[str, ...]
    levels: int

    @classmethod
    def of(cls, pool: Pool) -> "Slots":
        return cls(signals=pool.signals, levels=pool.levels)

    @property
    def channels(self) -> int:
        return 1 + len(self.signals)

    @property
    def parts(self) -> int:
        """How many numbers describe a team."""
        return 5 if self.signals else 3

    @property
    def loadings(self) -> Floats:
        """(channel, [attack, defence], part): which parts add up to each."""
        if not self.signals:
            return np.array([[[1.0, 0, 1], [0, 1, 1]]])
        score, signal = [[1.0, 0, 1, 0, 1], [0, 1, 0, 1, 1]], [[1.0, 0, 0, 0, 1], [0, 1, 0, 0, 1]]
        return np.array([score, *(signal for _ in self.signals)])

    def spells(self, size: int) -> Mask:
        """Which of a state's entries are spells of form."""
        place = np.arange(size) - self.shared
        return (place >= 0) & (place % self.parts == self.parts - 1)

    @property
    def shared(self) -> int:
        """How many come before the teams'."""
        return self.channels * (1 + self.levels)

    def size(self, term: Term) -> int:
        return self.shared + self.parts * len(term.teams)

    def home(self, channel: Ints | int) -> Ints:
        return np.asarray(channel) * (1 + self.levels)

    def level(self, channel: Ints | int, level: Ints | int) -> Ints:
        return self.home(channel) + 1 + level

    def team(self, team: Ints | int) -> Ints:
        """Where the team's parts begin."""
        return self.shared + self.parts * np.asarray(team)


def _each(tried: Sequence[Settings], name: str) -> Floats:
    """(setting, 1, 1): one of `Movement`'s values."""
    return np.array([getattr(settings.movement, name) for settings in tried])[:, None, None]


def _luck(tried: Sequence[Settings]) -> Floats:
    return np.array([settings.scoring.luck for settings in tried])[:, None, None]


def _for_each_part(between_teams: Floats, between_parts: Floats) -> Floats:
    """The Kronecker product of each setting's two matrices."""
    product = between_teams[..., :, None, :, None] * between_parts[..., None, :, None, :]
    return product.reshape(*product.shape[:-4], product.shape[-4] * product.shape[-3], -1)


def _paired(slots: Slots, pair: Floats) -> Floats:
    """(part, part): `pair` for each attack with its defence, and 0 for the spell."""
    matrix = np.zeros((slots.parts, slots.parts))
    for attack in range(0, slots.parts - 1, 2):
        matrix[attack : attack + 2, attack : attack + 2] = pair
    return matrix


def _covariance(slots: Slots, tried: Sequence[Settings], shifts: _Shifts, between_teams: Floats) -> Floats:
    """For each setting, a covariance for all but the spells. `between_teams` is that of attacks, in units of luck."""
    luck, size = _luck(tried), slots.shared + slots.parts * between_teams.shape[-1]
    covariance = np.zeros((len(tried), size, size))
    # Leagues' rates shift mostly together.
    leagues = 1 + 0.25 * np.eye(slots.levels)
    for channel in range(slots.channels):
        home, rate = int(slots.home(channel)), shifts.signal_rate if channel else shifts.rate * luck
        rates = slice(home + 1, home + 1 + slots.levels)
        covariance[:, home, home] = (shifts.home * luck[:, 0, 0]) ** 2
        covariance[:, rates, rates] = rate**2 * leagues
    team = luck**2 * _paired(slots, np.array([[1, _TOGETHER], [_TOGETHER, 1]]))
    team[:, 2:, 2:] *= _each(tried, "finishing") ** 2
    covariance[:, slots.shared :, slots.shared :] = _for_each_part(between_teams, team)
    return covariance


def daily_step(slots: Slots, term: Term, tried: Sequence[Settings]) -> Floats:
    """For each setting, what a day adds to the covariance of all but the spells."""
    return _covariance(slots, tried, _DAILY, _each(tried, "drift") ** 2 * np.eye(len(term.teams)))


def _spell_variance(tried: Sequence[Settings]) -> Floats:
    """(setting, 1, 1), for a spell about which nothing is known."""
    return (_each(tried, "spell") * _luck(tried)) ** 2


def kept_after(slots: Slots, size: int, days: Floats | float) -> Floats:
    """(..., state): the share of each entry that is left after some days."""
    return np.where(slots.spells(size), _spell_kept(np.asarray(days)[..., None]), 1.0)


def _spell_kept(days: Floats) -> Floats:
    return 0.5 ** (days / SPELL_HALF_LIFE)


class Passing:
    """What days without a match do to a belief, under each of the settings tried."""

    def __init__(self, slots: Slots, term: Term, tried: Sequence[Settings]) -> None:
        # A day's step touches few entries, so only those are kept.
        step = daily_step(slots, term, tried)
        self._rows, self._columns = np.nonzero(step[0])
        self._step = step[:, self._rows, self._columns]
        self._is_spell = slots.spells(slots.size(term))
        self._spells = np.flatnonzero(self._is_spell)
        self._spell_variance = _spell_variance(tried)[:, 0]

    def after(self, belief: Belief, days: Floats) -> Belief:
        """Lasting strength takes a random walk. A spell fades, as the `drift` term of a multilevel model does."""
        of_a_spell = _spell_kept(days)
        kept = np.where(self._is_spell, of_a_spell, 1.0)
        covariance = belief.covariance * (kept[:, None] * kept)
        covariance[:, self._rows, self._columns] += days * self._step
        covariance[:, self._spells, self._spells] += self._spell_variance * (1 - of_a_spell**2)
        return Belief(mean=belief.mean * kept, covariance=covariance)


def first_belief(slots: Slots, pool: Pool, tried: Sequence[Settings]) -> Belief:
    """Every team is average, give or take the spread. So is every division, until their teams meet."""
    divisions, size = pool.terms[0].divisions, slots.size(pool.terms[0])
    between_teams = np.eye(len(divisions))
    if len(set(divisions)) > 1:
        between_teams += divisions[:, None] == divisions
    covariance = _covariance(slots, tried, _AT_FIRST, _each(tried, "spread") ** 2 * between_teams)
    covariance += _spell_variance(tried) * np.diag(slots.spells(size))
    mean = np.zeros((len(tried), size))
    for own, settings in zip(mean, tried, strict=True):
        for channel, rate in enumerate([settings.scoring.mean, *pool.first_signals]):
            own[slots.home(channel)] = _HOME_ADVANTAGE * settings.scoring.luck
            own[slots.level(channel, np.arange(slots.levels))] = np.log(rate)
    return Belief(mean=mean, covariance=covariance)


def next_season(slots: Slots, belief: Belief, *, old: Term, new: Term, tried: Sequence[Settings]) -> Belief:
    """Teams that stay fall back a little towards their division. Arrivals take after those who went the other way."""
    was, now = old.teams.get_indexer(new.teams), new.teams.get_indexer(old.teams)
    origin = np.where(was >= 0, old.divisions[was], _OUTSIDE)[:, None]
    destination = np.where(now >= 0, new.divisions[now], _OUTSIDE)

    # Each of these has a row for a new team, which picks or averages old ones.
    division = old.divisions == new.divisions[:, None]
    founded = ~division.any(axis=1, keepdims=True)
    average = _mean_of(division | founded)
    own = was[:, None] == np.arange(len(old.teams))
    leavers = division & (destination == origin)
    fellows = _mean_of((old.divisions == origin) & (destination == new.divisions[:, None]))

    stays = (origin == new.divisions[:, None]) | (founded & (origin != _OUTSIDE))
    replaces = leavers.any(axis=1, keepdims=True)
    kept = _each(tried, "carry") * (own - average)
    inherited = _each(tried, "replacing") * np.where(replaces, _mean_of(leavers) - average, 0)
    lead = np.where(stays, kept, inherited + _each(tried, "moving") * (own - fellows))

    # Attack plus defence keeps that lead in full, and attack less defence keeps less of it. Spells end.
    fading = np.eye(2) - (1 - _STYLE_CARRY) / 2 * np.array([[1, -1], [-1, 1]])
    transition = np.zeros((len(tried), slots.size(new), slots.size(old)))
    transition[:, : slots.shared, : slots.shared] = np.eye(slots.shared)
    transition[:, slots.shared :, slots.shared :] = _for_each_part(average, _paired(slots, np.eye(2)))
    transition[:, slots.shared :, slots.shared :] += _for_each_part(lead, _paired(slots, fading))
    arriving = _each(tried, "spread") * np.where(replaces, _each(tried, "arrival"), 1)
    steps = np.where(stays, _each(tried, "summer"), arriving)
    return Belief(
        mean=(transition @ belief.mean[..., None])[..., 0],
        covariance=transition @ belief.covariance @ transition.mT
        + _covariance(slots, tried, _SUMMER, steps**2 * np.eye(len(new.teams)))
        + _spell_variance(tried) * np.diag(slots.spells(slots.size(new))),
    )


def _mean_of(chosen: Mask) -> Floats:
    """Weights for the mean of what each row chooses, or zeros."""
    return chosen / np.maximum(chosen.sum(axis=1, keepdims=True), 1)


def match_design(slots: Slots, size: int, *, sides: Ints, at_home: Floats, level: Ints) -> Floats:
    """(match, side, channel, state), whose product with a state is the log of what is expected."""
    match, side, channel = np.indices((len(sides), 2, slots.channels))
    design = np.zeros((*match.shape, size))
    design[match, side, channel, slots.level(channel, level[match])] = 1
    design[match, side, channel, slots.home(channel)] = at_home[match] * (0.5 - side)
    attack, defence = slots.team(sides[match, side]), slots.team(sides[match, 1 - side])
    for part in range(slots.parts):
        design[match, side, channel, attack + part] = slots.loadings[channel, 0, part]
        design[match, side, channel, defence + part] = -slots.loadings[channel, 1, part]
    return design


def rating_design(slots: Slots, term: Term, averaging: Floats, level: Ints) -> Floats:
    """(team, [scored, conceded], state): the log of each against an average side, on neutral ground.

    `averaging` has a row of weights for each team, which say who makes up that average side.
    """
    teams = np.arange(len(term.teams))
    attack, defence = slots.loadings[0]
    own = np.eye(len(teams))
    design = np.zeros((len(teams), 2, slots.size(term)))
    design[:, 0, slots.shared :] = np.kron(own, attack) - np.kron(averaging, defence)
    design[:, 1, slots.shared :] = np.kron(averaging, attack) - np.kron(own, defence)
    design[teams, :, slots.level(0, level)] = 1
    return design
