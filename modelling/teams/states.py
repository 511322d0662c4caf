"""What is believed about a pool's teams at one moment, and how that passes from one season to the next.

A state lists, for each channel, the home advantage and each league's log scoring rate. Then it lists each team's
attack and defence, and where there are signals, the further attack and defence that only its scores show.
"""

from dataclasses import dataclass

import numpy as np

from modelling.numerics import Floats, Ints
from modelling.teams.pools import Pool, Term
from modelling.teams.settings import Settings

FORCE4 = False


@dataclass(frozen=True, eq=False)
class Belief:
    """A normal distribution for the state. In the filter, both arrays have a first axis for the settings tried."""

    mean: Floats
    covariance: Floats


@dataclass(frozen=True)
class Slots:
    """Where each quantity is in the state."""

    channels: int
    levels: int

    @classmethod
    def of(cls, pool: Pool) -> "Slots":
        return cls(channels=1 + len(pool.signals), levels=pool.levels)

    @property
    def parts(self) -> int:
        return 2 if self.channels == 1 and not FORCE4 else 4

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
        """The team's attack. Its defence is next."""
        return self.shared + self.parts * np.asarray(team)


def _team_shape(slots: Slots, settings: Settings, fin: float) -> Floats:
    m = settings.movement

    def pair(style):
        together = (1 - style**2) / (1 + style**2)
        return np.array([[1, together], [together, 1]]) * settings.scoring.luck**2

    out = np.zeros((4, 4))
    out[:2, :2] = pair(m.style)
    out[2:, 2:] = pair(m.fin_style) * fin**2
    return out[: slots.parts, : slots.parts]


def _assembled(slots, home, level, common, teams, shape):
    size = slots.shared + len(teams) * slots.parts
    c = np.zeros((size, size))
    for ch in range(slots.channels):
        h = slots.home(ch)
        c[h, h] = home**2
        c[h + 1 : h + 1 + slots.levels, h + 1 : h + 1 + slots.levels] = (
            np.eye(slots.levels) * level[min(ch, 1)] ** 2 + common[min(ch, 1)] ** 2
        )
    c[slots.shared :, slots.shared :] = np.kron(teams, shape)
    return c


def daily_step(slots: Slots, term: Term, settings: Settings) -> Floats:
    m, luck = settings.movement, settings.scoring.luck
    return _assembled(
        slots,
        m.home_drift * luck,
        (m.level_drift * luck / 2, m.signal_drift / 2),
        (m.level_drift * luck, m.signal_drift),
        np.eye(len(term.teams)) * m.drift**2,
        _team_shape(slots, settings, m.fin_drift),
    )


def first_belief(slots: Slots, term: Term, settings: Settings) -> Belief:
    m, luck = settings.movement, settings.scoring.luck
    same = term.divisions[:, None] == term.divisions
    c = _assembled(
        slots,
        0.15 * luck,
        (0.15 * luck, 0.2),
        (0.15 * luck, 0.2),
        m.spread**2 * (np.eye(len(same)) + same),
        _team_shape(slots, settings, m.finishing),
    )
    mean = np.zeros(len(c))
    for ch in range(slots.channels):
        mean[slots.home(ch)] = 0.25 * luck
        mean[slots.level(ch, np.arange(slots.levels))] = np.log(settings.scoring.means[ch])
    return Belief(mean, c)


def next_season(slots: Slots, belief: Belief, old: Term, new: Term, settings: Settings) -> Belief:
    m, luck = settings.movement, settings.scoring.luck
    was = old.teams.get_indexer(new.teams)
    origin = np.where(was >= 0, old.divisions[was], "")
    now = new.teams.get_indexer(old.teams)
    destination = np.where(now >= 0, new.divisions[now], "")

    def share(mask):
        return mask / np.maximum(mask.sum(axis=1, keepdims=True), 1)

    inside = old.divisions == new.divisions[:, None]
    fresh = ~inside.any(axis=1)
    stays = (origin == new.divisions) | (fresh & (was >= 0))
    inside[fresh] = True
    average = share(inside)
    own = (was[:, None] == np.arange(len(old.teams))).astype(float)
    left = inside & (destination == origin[:, None])
    leavers = np.where(left.any(axis=1, keepdims=True), share(left), average)
    fellows = share((old.divisions == origin[:, None]) & (destination == new.divisions[:, None]))
    arrive = average + m.replacing * (leavers - average) + m.moving * (own - fellows)
    T = np.zeros((slots.size(new), slots.size(old)))
    T[: slots.shared, : slots.shared] = np.eye(slots.shared)
    for part in range(slots.parts):
        carry = m.carry if part < 2 else m.lasting
        T[slots.shared + part :: slots.parts, slots.shared + part :: slots.parts] = np.where(
            stays[:, None], average + carry * (own - average), arrive
        )
    sd = np.where(stays, m.summer, m.arrival)
    Q = _assembled(
        slots,
        0.01 * luck,
        (m.level_summer * luck, m.signal_summer / 2),
        (m.level_summer * luck, m.signal_summer),
        np.diag(sd**2),
        _team_shape(slots, settings, m.fin_drift),
    )
    return Belief(T @ belief.mean, T @ belief.covariance @ T.T + Q)
