"""A check's verdict, and the search for a change of model that makes a failed check pass."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from modelling.errors import InputError
from modelling.findings import Finding
from modelling.multilevel.specification import Specification


@dataclass(frozen=True)
class Cure:
    """A change of model that one click makes."""

    label: str
    model: Specification


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    finding: Finding  # its headline is the verdict
    advice: str  # what to do if it fails and no cure works
    remedies: tuple[Cure, ...] = ()  # the changes that are worth trying, plainest first


def working_cures(found: list[Check], checks_of: Callable[[Specification], list[Check]]) -> dict[Cure, list[str]]:
    """Remedies that were tried and worked, each with the names of the failed checks that it mends.

    Of a check's remedies that work, the one that leaves the fewest checks failing is kept.
    """
    failed, cures = [check for check in found if not check.passed], dict[Cure, list[str]]()
    for check in failed:
        if any(check.name in mended for mended in cures.values()):
            continue
        # A remedy that mends every check for which it was suggested cannot be bettered.
        kin = {other.name for other in failed if other.remedies == check.remedies}
        left: dict[Cure, set[str]] = {}
        for remedy in check.remedies:
            with suppress(InputError):
                still = {other.name for other in checks_of(remedy.model) if not other.passed}
                if check.name not in still:
                    left[remedy] = still
                if not still & kin:
                    break
        if left:
            best = min(left, key=lambda remedy: len(left[remedy]))
            cures[best] = [other.name for other in failed if other.name not in left[best]]
    return cures
