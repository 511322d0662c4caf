"""Forward stepwise selection, stage by stage, under the sequential model as in the paper."""

from collections.abc import Mapping, Sequence

import numpy as np

from modelling.numerics import Z95, Floats
from modelling.sequential.design import Training
from modelling.sequential.stage import StageFit, fit_logit_stage


def select_forward(
    training: Training, candidates: Mapping[str, Sequence[str]], constant: Sequence[str]
) -> dict[str, tuple[str, ...]]:
    """In each stage, add the best candidate for as long as its likelihood-ratio test passes at 5%."""
    chosen, score = {}, np.zeros(len(training.layout.rows))
    for stage, offered in candidates.items():
        values = dict(zip([*constant, *offered], training.values([*constant, *offered]), strict=True))
        terms = list(constant)
        best = _fit(training, terms, values, score)
        while left := [term for term in offered if term not in terms]:
            trials = {term: _fit(training, [*terms, term], values, score) for term in left}
            term = max(left, key=lambda name: trials[name].loglik)
            if 2 * (trials[term].loglik - best.loglik) < Z95**2:
                break
            terms, best = [*terms, term], trials[term]
        chosen[stage] = tuple(term for term in offered if term in terms)
        score = best.scores(training.values(best.terms), score[None], None)[0]
    return chosen


def _fit(training: Training, terms: Sequence[str], values: Mapping[str, Floats], score: Floats) -> StageFit:
    x = np.array([values[term] for term in terms]).reshape(len(terms), len(score))
    return fit_logit_stage(training.layout, terms, x, score, training.events)
