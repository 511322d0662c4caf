"""What a family states about itself, and the derivatives that the engine needs from it.

η is the linear predictor and `mean` is its inverse link. `shape` is the vector of the family's own
parameters, which may be empty. Arrays have rows on their last axis, and η may have nodes before that.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal, NoReturn

import numpy as np
from scipy.special import gammaln

from modelling.errors import InputError
from modelling.numerics import Floats

LARGEST_ETA = 300.0

LEAST_SHAPE = 1e-10
"""What stands for zero in a shape that is divided by."""


@dataclass(frozen=True)
class Outcome:
    """The response as the engine sees it, and for successes out of several trials how many there were."""

    y: Floats
    trials: Floats | None = None

    def __getitem__(self, rows: Any) -> "Outcome":
        return Outcome(self.y[rows], None if self.trials is None else self.trials[rows])

    @property
    def size(self) -> Floats | float:
        return 1.0 if self.trials is None else self.trials

    def times_trials(self, values: Floats) -> Floats:
        return values if self.trials is None else self.trials * values

    @cached_property
    def tally(self) -> tuple[Floats, Floats]:
        """For whole numbers: the distinct values of y, and how often each occurs."""
        return tallied(self.y)


@dataclass(frozen=True)
class Response:
    """The response as the table holds it."""

    name: str
    values: Floats  # numbers, or each row's position in `labels`
    labels: list[str] | None = None  # for text, sorted; for an ordered category, in its own order
    ordered: bool = False  # whether the labels came with an order
    trials: Floats | None = None  # already checked to be counts, and no fewer than `values`


@dataclass(frozen=True)
class Rows:
    """Some rows at one η. `kept` is whatever `density` saved for the later derivatives."""

    outcome: Outcome
    eta: Floats
    shape: Floats
    r: Floats
    kept: Any


class Family:
    """What every family can say about its response and about a fitted model."""

    name: str
    title: str
    description: str  # the kind of response, as a widget offers it
    notation: str  # the distribution, as an equation writes it
    link_name: str
    effect_scale: Literal["difference", "ratio", "odds"]  # what a coefficient is, or is the log of
    support: Literal["count", "hits", "real", "positive", "rating"]
    wider: str | None = None  # the family that allows more spread than this one
    rank = 100  # its place in a list of families
    has_reml = False
    takes_trials = False
    takes_exposure = False
    takes_extra_zeros = False
    has_thresholds = False  # whether the intercept is reported as part of the thresholds between ratings
    shape_names: tuple[str, ...] = ()
    success: str | None = None  # for a response of two labels, the one whose chance is modelled
    ratings: Mapping[str, float] = MappingProxyType({})  # for ordered labels, the number of each, lowest first

    def read(self, response: Response) -> tuple["Family", Outcome]:
        """Check the response. Returns this family, or a copy that knows the response's labels, and the outcome."""
        raise NotImplementedError

    def explains_lone_rows(self, outcome: Outcome) -> bool:
        """Whether a level with one row a unit cannot be told from this family's own chance."""
        return False

    def link(self, mean: Floats) -> Floats:
        raise NotImplementedError

    def mean(self, eta: Floats) -> Floats:
        """The inverse link."""
        raise NotImplementedError

    def expected(self, mean: Floats, shape: Floats) -> Floats:
        """The expected response of one row, or of one trial."""
        return mean

    def link_of(self, expected: Floats, shape: Floats) -> Floats:
        """The η that has this expected response."""
        return self.link(expected)

    def variance(self, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        """Of a row's response."""
        raise NotImplementedError

    def link_variance(self, mean: float, shape: Floats) -> float:
        """The level-1 variance on the link scale, given the response's average."""
        raise NotImplementedError

    def draw(self, rng: np.random.Generator, mean: Floats, shape: Floats, trials: Floats | float) -> Floats:
        """A response for each row, coded as `Outcome.y` is."""
        raise NotImplementedError

    def at_most(self, y: Floats, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        """The chance that a row gives y or less."""
        raise NotImplementedError

    def cuts_by_shape(self) -> Floats:
        """(cut, shape): the weights that give the cuts between ratings. Needed only where there are thresholds."""
        raise NotImplementedError

    def dispersion(self, shape: Floats) -> float | None:
        """The family's measure of spread, as other software reports it."""
        return None

    def remarks(self, shape: Floats) -> list[str]:
        """Sentences on a shape that has reached its boundary."""
        return []

    def unsuited(self, response: Response, fault: str, cure: str) -> NoReturn:
        raise InputError(f"'{response.name}' {fault}, which does not suit the {self.title} family. {cure}.")

    def numbers(self, response: Response) -> Floats:
        """The response's values, which must not be labels."""
        if response.labels is not None:
            self.unsuited(
                response, f"holds labels such as '{response.labels[0]}'", "Choose numbers, or the binomial family"
            )
        return response.values

    def counts(self, name: str, values: Floats) -> Floats:
        """`values`, which must be 0, 1, 2 and so on."""
        bad = (values < 0) | (values != np.rint(values)) | (values > 1e15)
        if bad.any():
            raise InputError(
                f"'{name}' holds {values[bad][0]:g}, but the {self.title} family needs counts: "
                "0, 1, 2 and so on. Choose the Gaussian family for a measurement."
            )
        return values


class Integrated(Family):
    """A family whose random effects are integrated out numerically.

    A row's log-density ℓ is split in three: `density`, which depends on η; `shape_part`, which depends on
    the shape alone; and `constant`. For the first,  r = ∂ℓ/∂η,  w = −∂²ℓ/∂η²  and  skew = ∂w/∂η.
    The search moves through unbounded `free` parameters, which `shape_from` turns into the shape.
    """

    log_concave = True  # False if w can be negative
    roots: tuple[int, ...] = ()  # the free parameters that enter squared, so that zero is their boundary

    def start(self, outcome: Outcome) -> Floats:
        """A rough η for each row, from its response alone."""
        raise NotImplementedError

    def start_free(self, outcome: Outcome) -> Floats:
        """Rough free parameters, one for each of `shape_names`."""
        return np.zeros(0)

    def shape_from(self, free: Floats) -> tuple[Floats, Floats]:
        """The shape, and its derivatives as (shape, free). By default each is a square."""
        return LEAST_SHAPE + free**2, np.diag(2 * free)

    def constant(self, outcome: Outcome) -> float:
        """The part of Σℓ that depends on no parameter."""
        raise NotImplementedError

    def shape_part(self, outcome: Outcome, shape: Floats) -> tuple[float, Floats]:
        """The part of Σℓ that depends on the shape but not on η, and its gradient."""
        return 0.0, np.zeros(len(shape))

    def density(self, outcome: Outcome, eta: Floats, shape: Floats) -> tuple[Floats, Floats, Any]:
        """Each row's ℓ, then r, then anything worth keeping for the methods below. η must be left as it is."""
        raise NotImplementedError

    def weight(self, rows: Rows) -> Floats:
        raise NotImplementedError

    def skew(self, rows: Rows, w: Floats) -> Floats:
        raise NotImplementedError

    def shape_scores(self, rows: Rows) -> Floats:
        """∂/∂shape of the ℓ that `density` gives, as (shape, …, row). Needed only where there is a shape."""
        raise NotImplementedError

    def shape_slopes(self, rows: Rows, w: Floats) -> tuple[Floats, Floats]:
        """∂r/∂shape and ∂w/∂shape, each as (shape, row). Needed only where there is a shape."""
        raise NotImplementedError

    def rows(self, outcome: Outcome, eta: Floats, shape: Floats) -> tuple[Floats, Rows]:
        """Each row's ℓ, and what the other derivatives start from."""
        loglik, r, kept = self.density(outcome, eta, shape)
        return loglik, Rows(outcome=outcome, eta=eta, shape=shape, r=r, kept=kept)


def tallied(counts: Floats) -> tuple[Floats, Floats]:
    """The distinct whole numbers in `counts`, and how often each occurs."""
    if counts.max() > len(counts):
        values, repeats = np.unique(counts, return_counts=True)
        return values, repeats.astype(float)
    repeats = np.bincount(counts.astype(np.intp))
    return np.flatnonzero(repeats).astype(float), repeats[repeats > 0].astype(float)


def log_factorials(counts: Floats) -> float:
    """Σ log count!."""
    values, repeats = tallied(counts)
    return float(repeats @ gammaln(values + 1))
