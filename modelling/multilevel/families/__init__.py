"""Response distributions, one a file. A file that sets `FAMILY` is found and offered everywhere."""

from importlib import import_module
from pkgutil import iter_modules

from modelling.errors import InputError
from modelling.multilevel.families.base import Family, Integrated
from modelling.multilevel.families.zero_inflated import ZeroInflated
from modelling.wording.phrases import quoted


def _discovered() -> dict[str, Family]:
    modules = [import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__)]
    families = [module.FAMILY for module in modules if hasattr(module, "FAMILY")]
    return {family.name: family for family in sorted(families, key=lambda family: (family.rank, family.name))}


FAMILIES = _discovered()


def find_family(name: str, zero_inflated: bool = False) -> Family:
    """The family that a specification names."""
    if name not in FAMILIES:
        raise InputError(f"There is no family '{name}'. Choose among {quoted(FAMILIES, len(FAMILIES))}.")
    family = FAMILIES[name]
    if not zero_inflated:
        return family
    if not (family.takes_extra_zeros and isinstance(family, Integrated)):
        counts = quoted(other.name for other in FAMILIES.values() if other.takes_extra_zeros)
        raise InputError(f"The {family.title} family cannot have extra zeros. Leave them out, or choose from {counts}.")
    return ZeroInflated(family)
