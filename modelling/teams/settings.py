"""The team model's settings. The defaults of `Movement` are what is assumed before any match is seen."""

from dataclasses import dataclass

import numpy as np

from modelling.numerics import Floats

SIGNAL_DISPERSIONS = {"expected_goals": 0.7, "shots_on_target": 2.2, "shots": 3.2}
"""The variance over the mean that the filter allows each signal, the most telling first.

It is about twice the real one, because the signals repeat each other and the score.
"""

# Where only wins are known, an expected margin m means winning (1 + m) / 2 of matches. This spread gives that share.
_SPREAD_OF_WINS = 0.45


@dataclass(frozen=True)
class Scoring:
    """How a sport's scores scatter round what is expected of them."""

    mean: float  # of one side's score
    margin_dispersion: float  # the margin's variance over the expected total, which is 1 for Poisson counts
    total_dispersion: float  # the same for the total
    draw_weight: float = 1.0  # multiplies the odds of a draw; 0 in a sport that has none
    stretch: float = 1.0  # multiplies the gap between two sides' log scoring rates
    wins_only: bool = False  # whether a score is 1 for a win, ½ for a draw and 0 for a loss

    @property
    def counts(self) -> bool:
        """Whether scores are small Poisson counts, rather than large ones with a normal margin."""
        return self.mean < 6 and self.margin_dispersion < 1.4 and not self.wins_only

    @property
    def decimals(self) -> int:
        """To which an amount a match is worth giving."""
        return 2 if self.mean < 10 else 1

    @property
    def luck(self) -> float:
        """The standard deviation of the log of one side's score in one match."""
        return float(np.sqrt(self.margin_dispersion / self.mean))

    @property
    def stretching(self) -> Floats:
        """The matrix that widens the gap between two log rates by `stretch`, and keeps their mean."""
        return np.eye(2) + (self.stretch - 1) / 2 * np.array([[1, -1], [-1, 1]])

    def figures(self, log_expected: Floats, doubt: Floats) -> dict[str, Floats]:
        """What `result_chances` needs, from (match, side) log rates and the variance that ratings add to the margin."""
        home, away = np.exp(log_expected @ self.stretching).T
        spread = np.sqrt(self.margin_dispersion * (home + away) + doubt)
        if self.wins_only:
            spread = np.full(len(home), _SPREAD_OF_WINS)
        return {
            "home_expected": home,
            "away_expected": away,
            "spread": np.full(len(home), np.nan) if self.counts else spread,
            "draw_weight": np.full(len(home), self.draw_weight),
        }


@dataclass(frozen=True)
class Movement:
    """How ratings differ and move. The first four are standard deviations in units of `Scoring.luck`."""

    spread: float = 0.27  # between the teams of a league
    spell: float = 0.06  # of a passing spell of form
    drift: float = 0.0046  # of lasting strength, from one day to the next
    summer: float = 0.075  # from one season to the next
    carry: float = 0.95  # the share of a team's lead over its league that lasts into the next season
    arrival: float = 0.52  # the doubt about a team that is new to its league, as a share of `spread`
    replacing: float = 0.8  # how like the teams that left a league are those that take their places
    moving: float = 0.7  # the share of its lead over those that move with it that a promoted or relegated team keeps
    finishing: float = 0.55  # the size of what scores show and signals do not, as a share of what both show
    signal_noise: float = 1.0  # multiplies SIGNAL_DISPERSIONS


@dataclass(frozen=True)
class Settings:
    scoring: Scoring
    movement: Movement
    matches: int = 0  # how many they were estimated from
