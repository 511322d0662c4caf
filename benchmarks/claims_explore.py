"""Explore's claim of a link, on noise and on a planted link. Athletes differ in both columns, as real ones do."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.claim_rates import sign_of
from modelling.explore.choice import Choice
from modelling.explore.looks import explore_table
from modelling.roles.meaning import Roles


def link(random: Generator, planted: bool, athletes: int, each: int, by: str | None = None) -> int:
    athlete = np.arange(athletes).repeat(each)
    load = random.normal(size=athletes)[athlete] + random.normal(size=len(athlete))
    jump = random.normal(size=athletes)[athlete] + random.normal(size=len(athlete))
    if planted:
        jump += load
    table = pd.DataFrame({"athlete": athlete, "squad": athlete % 4, "load": load, "jump": jump})
    finding = explore_table(table, Choice("jump", against="load", by=by), Roles(row="result", who="athlete"))
    return sign_of(finding)


CLAIMS: dict[str, Callable[[Generator, bool], int]] = {
    "Explore: a link, in single rows": partial(link, athletes=100, each=1),
    "Explore: a link, in 12 athletes' repeated rows": partial(link, athletes=12, each=40),
    "Explore: a link in one of four groups": partial(link, athletes=60, each=10, by="squad"),
}
