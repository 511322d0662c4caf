"""The team model's settings, and what is assumed before any match is seen."""

from dataclasses import dataclass

from modelling.numerics import Floats


@dataclass(frozen=True, eq=False)
class Scoring:
    """How a sport's scores and signals scatter round what is expected of them."""

    means: Floats  # (channel) a side's usual score, then each signal's usual value
    noise: Floats  # (side and channel, side and channel): covariance of (value - expected) / sqrt(expected)
    counts: bool  # whether scores are small Poisson counts, rather than large ones with a normal margin
    draw_weight: float = 1.0  # multiplies the odds of a draw
    stretch: float = 1.0  # multiplies the gap between two sides' ratings in a forecast

    @property
    def luck(self) -> float:
        """The standard deviation of the log of one side's score in one match: the unit of `Movement`."""
        return float((self.margin_dispersion / self.means[0]) ** 0.5)

    @property
    def margin_dispersion(self) -> float:
        """The variance of the margin over the expected total score, which is 1 for Poisson counts."""
        return float(self.noise[0, 0] - self.noise[0, len(self.means)])


@dataclass(frozen=True)
class Movement:
    """How ratings differ and move. Standard deviations are in units of `Scoring.luck`, so they suit any sport."""

    spread: float = 0.25  # between the teams of a league
    drift: float = 0.0055  # from one day to the next
    summer: float = 0.06  # from one season to the next
    carry: float = 0.9  # the share of a team's lead over its league that lasts into the next season
    arrival: float = 0.14  # of a team that is new to its league
    replacing: float = 0.8  # how like those who left a league the arrivals are
    moving: float = 0.5  # the share of its lead over those who move with it that a promoted or relegated team keeps
    style: float = 0.58  # the spread of attack less defence, as a share of that of attack plus defence
    finishing: float = 0.4  # the spread of what scores show and signals do not, as a share of the rest
    loading: float = 0.8  # how strongly signals follow the ratings, where scores follow them by 1
    lasting: float = 0.9
    fin_drift: float = 0.4
    level_drift: float = 0.002
    home_drift: float = 0.0005
    level_summer: float = 0.02
    signal_summer: float = 0.15
    signal_drift: float = 0.004
    tilt: float = 1.0
    cap: float = 4.0
    absence: float = 0.5
    route: float = 0.05
    fin_style: float = 0.58


@dataclass(frozen=True, eq=False)
class Settings:
    scoring: Scoring
    movement: Movement
    matches: int = 0  # how many they were estimated from
