"""Ratings, by the cumulative logit:  P(rating k or lower) = logistic(cₖ − η).

The engine keeps its intercept, so the cuts c are centred and the shape is the gaps between them. With a and b the
logistic at a row's upper and lower cuts,  ℓ = log(a − b) = log a + log(1 − b) + log(1 − e^−gap).
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from modelling.errors import InputError
from modelling.labels import label_text
from modelling.multilevel.families.base import Family, Integrated, Outcome, Response, Rows
from modelling.numerics import Floats, Ints
from modelling.wording.phrases import quoted

MOST_RATINGS = 30
_LARGEST_LOGIT = 100.0

# Words whose order nobody would dispute, lowest first.
_SCALES = [
    "none, minimal, very mild, slight, mild, moderate, severe, very severe, extreme",
    "none, very low, low, below average, medium, moderate, average, normal, above average, high, very high",
    "rest, very easy, very light, easy, light, moderate, medium, somewhat hard, hard, heavy, very hard, maximal",
    "very poor, very bad, poor, bad, fair, ok, okay, average, good, very good, great, excellent",
    "never, rarely, sometimes, often, usually, always",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "much worse, worse, same, better, much better",
    "l, loss, lost, lose, d, draw, drawn, drew, t, tie, w, win, won",
    "none, bronze, silver, gold",
    "no, yes",
]


@dataclass(frozen=True)
class Between:
    """Each row's rating, and the chances beyond it."""

    codes: Ints
    above: Floats  # 1 − a
    below: Floats  # b

    @property
    def slopes(self) -> tuple[Floats, Floats]:
        """The logistic density at the upper and lower cuts."""
        return self.above * (1 - self.above), self.below * (1 - self.below)

    @property
    def bends(self) -> tuple[Floats, Floats]:
        """Its derivative at each."""
        upper, lower = self.slopes
        return upper * (2 * self.above - 1), lower * (1 - 2 * self.below)


class Ordinal(Integrated):
    name = "ordinal"
    title = "ordinal"
    description = "A rating on a scale"
    notation = "OrderedLogistic(η, thresholds)"
    link_name = "logit"
    effect_scale = "odds"
    support = "rating"
    rank = 60
    has_thresholds = True

    def __init__(self, ratings: dict[str, float] | None = None, shares: Sequence[float] = (0.5,)) -> None:
        """`ratings` maps each label to its number, lowest first. `shares` are those of the rows below each cut."""
        self.ratings = ratings or {}
        self.values = np.array(list(self.ratings.values()))
        self.shape_names = tuple(f"width of {label}" for label in list(self.ratings)[1:-1])
        self._rough = logit(shares)
        # ∂cuts/∂gaps, with the cuts centred where most rows lie, and a row of zeros for each open end.
        weights, steps = np.multiply(shares, np.subtract(1, shares)), np.tri(len(shares), len(shares) - 1, -1)
        self._cuts_by_gap = steps - weights @ steps / weights.sum()
        self._padded = np.pad(self._cuts_by_gap, ((1, 1), (0, 0))).T

    def read(self, response: Response) -> tuple[Family, Outcome]:
        if response.labels is None:
            y = response.values
            ratings = {label_text(value): float(value) for value in np.unique(y)[: MOST_RATINGS + 1]}
        else:
            labels = response.labels if response.ordered else _in_order(response.name, response.labels)
            ratings = {label: float(place) for place, label in enumerate(labels, start=1)}
            y = np.array([ratings[label] for label in response.labels])[response.values.astype(np.intp)]
        if len(ratings) > MOST_RATINGS:
            self.unsuited(response, f"has more than {MOST_RATINGS} different values", "Choose the Gaussian family")
        shares = np.cumsum(np.unique(y, return_counts=True)[1])[:-1] / len(y)
        return Ordinal(ratings, shares.tolist() or [0.5]), Outcome(y)

    def explains_lone_rows(self, outcome: Outcome) -> bool:
        return True

    def cuts_by_shape(self) -> Floats:
        return self._cuts_by_gap

    def cuts(self, shape: Floats) -> Floats:
        return self._cuts_by_gap @ shape

    def link(self, mean: Floats) -> Floats:
        return mean

    def link_of(self, expected: Floats, shape: Floats) -> Floats:
        cuts = self.cuts(shape)
        grid = np.linspace(cuts[0] - 12, cuts[-1] + 12, 4001)
        return np.interp(expected, self.expected(grid, shape), grid, left=-np.inf, right=np.inf)

    def mean(self, eta: Floats) -> Floats:
        """The mean of the hidden logistic variable that the cuts divide, which is η itself."""
        return eta

    def _moment(self, values: Floats, mean: Floats, shape: Floats) -> Floats:
        return values[0] + expit(np.asarray(mean)[..., None] - self.cuts(shape)) @ np.diff(values)

    def expected(self, mean: Floats, shape: Floats) -> Floats:
        """The average rating. Labels count as 1, 2, 3 and so on."""
        return self._moment(self.values, mean, shape)

    def variance(self, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        steps = self.values - self.values[0]
        return np.maximum(self._moment(steps**2, mean, shape) - self._moment(steps, mean, shape) ** 2, 0)

    def link_variance(self, mean: float, shape: Floats) -> float:
        return np.pi**2 / 3

    def draw(self, rng: np.random.Generator, mean: Floats, shape: Floats, trials: Floats | float) -> Floats:
        return self.values[np.searchsorted(self.cuts(shape), rng.logistic(mean))]

    def at_most(self, y: Floats, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        cuts = np.concatenate([[-np.inf], self.cuts(shape), [np.inf]])
        return expit(cuts[np.searchsorted(self.values, y, side="right")] - mean)

    def remarks(self, shape: Floats) -> list[str]:
        if all(label == label_text(value) for label, value in self.ratings.items()):
            return []
        return [f"From lowest to highest the ratings are {quoted(self.ratings, MOST_RATINGS)}, counted from 1."]

    def start(self, outcome: Outcome) -> Floats:
        """Three times the distance of each row's mid-rank from the middle, as a step of Newton's method gives."""
        below = np.concatenate([[0], expit(self._rough), [1]])
        centre = self.cuts(np.diff(self._rough))[0] - self._rough[0]
        return centre + 3 * (below[1:] + below[:-1] - 1)[np.searchsorted(self.values, outcome.y)]

    def start_free(self, outcome: Outcome) -> Floats:
        return np.log(1.1 * np.diff(self._rough))

    def shape_from(self, free: Floats) -> tuple[Floats, Floats]:
        gaps = np.exp(np.clip(free, -30, 5))
        return gaps, np.diag(gaps)

    def constant(self, outcome: Outcome) -> float:
        return 0.0

    def shape_part(self, outcome: Outcome, shape: Floats) -> tuple[float, Floats]:
        counts = np.bincount(np.searchsorted(self.values, outcome.y), minlength=len(self.values))[1:-1]
        return float(counts @ np.log(-np.expm1(-shape))), counts / np.expm1(shape)

    def density(self, outcome: Outcome, eta: Floats, shape: Floats) -> tuple[Floats, Floats, Between]:
        codes, odds = np.searchsorted(self.values, outcome.y), np.exp(np.clip(eta, -_LARGEST_LOGIT, _LARGEST_LOGIT))
        cuts = np.exp(np.clip(self.cuts(shape), -_LARGEST_LOGIT, _LARGEST_LOGIT))
        # The odds of a higher rating than the row's, and of a lower one.
        higher, lower = odds * np.append(1 / cuts, 0)[codes], np.append(0, cuts)[codes] / odds
        between = Between(codes=codes, above=higher / (1 + higher), below=lower / (1 + lower))
        return -np.log((1 + higher) * (1 + lower)), between.below - between.above, between

    def weight(self, rows: Rows) -> Floats:
        return np.add(*rows.kept.slopes)

    def skew(self, rows: Rows, w: Floats) -> Floats:
        return -np.add(*rows.kept.bends)

    def _by_gap(self, codes: Ints, by_upper: Floats, by_lower: Floats) -> Floats:
        """(gap, …, row), from derivatives in each row's upper and lower cuts."""
        size = (len(self._padded), *(1 for _ in by_upper.shape[1:]), len(codes))
        upper, lower = self._padded[:, 1:].take(codes, axis=1), self._padded.take(codes, axis=1)
        return upper.reshape(size) * by_upper + lower.reshape(size) * by_lower

    def shape_scores(self, rows: Rows) -> Floats:
        return self._by_gap(rows.kept.codes, rows.kept.above, -rows.kept.below)

    def shape_slopes(self, rows: Rows, w: Floats) -> tuple[Floats, Floats]:
        return self._by_gap(rows.kept.codes, *rows.kept.slopes), self._by_gap(rows.kept.codes, *rows.kept.bends)


def _in_order(name: str, labels: list[str]) -> list[str]:
    """Labels that came with no order, by the numbers that they begin with or by a well-known scale."""
    starts = [re.match(r"\s*[-+]?\d+(\.\d+)?", label) for label in labels]
    numbers = {label: float(start[0]) for label, start in zip(labels, starts, strict=True) if start}
    if len(set(numbers.values())) == len(labels):
        return sorted(labels, key=numbers.__getitem__)
    words = {label: " ".join(label.replace("_", " ").casefold().split()) for label in labels}
    for scale in (text.split(", ") for text in _SCALES):
        if len(set(words.values()) & set(scale)) == len(labels):
            return sorted(labels, key={label: scale.index(word) for label, word in words.items()}.__getitem__)
    raise InputError(
        f"The order of the labels of '{name}' ({quoted(labels)}) is not known. Begin each with its number, "
        f"as in '1 {labels[0]}', or make the column an ordered category."
    )


FAMILY = Ordinal()
