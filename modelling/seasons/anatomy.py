"""A model as the analyst builds it: its equation, its path diagram and its units."""

from modelling.charts.path_diagram import Frame, path_diagram
from modelling.findings import Finding
from modelling.multilevel.families import FAMILIES
from modelling.multilevel.specification import Specification, term_name
from modelling.seasons import choices
from modelling.seasons.words import level_words

_LOW = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_LETTERS = "UVWABCDEFGHJKLMNPQRST"


def _effects(model: Specification) -> dict[choices.Group, dict[str, str]]:
    """For each level, finest first, the symbol of each effect and the slope that it belongs to."""
    chain = choices.nested_columns(model)
    nested = sorted((g for g in choices.groups(model) if g == chain[: len(g)]), key=len, reverse=True)
    symbols = {}
    for i, group in enumerate([*nested, *choices.crossed_groups(model)]):
        level = any(term.effects.intercept for term in model.random if term.group == group)
        slopes = list(enumerate(["", *map(term_name, choices.slopes_of(model, group))]))[not level :]
        symbols[group] = {f"{_LETTERS[i % len(_LETTERS)]}{str(j).translate(_LOW)}": slope for j, slope in slopes}
    return symbols


def equation(model: Specification) -> str:
    """In plain text, a line for each part."""
    family, response = FAMILIES[model.family], model.response.name
    law = {
        "poisson": "Poisson(μ)",
        "negative_binomial": "negative binomial(μ, k)",
        "binomial": f"binomial({model.trials or ('trials' if model.failures else 1)}, μ)",
        "gaussian": "N(μ, σ²)",
    }[model.family]
    parts = [offset.name for offset in model.offsets] + ["β₀"] * model.fixed.intercept
    parts += [f"β{str(j).translate(_LOW)}·{term_name(term)}" for j, term in enumerate(model.fixed.terms, 1)]
    lines = []
    for group, effects in _effects(model).items():
        parts += [f"{symbol}·{slope}" if slope else symbol for symbol, slope in effects.items()]
        spread = f"({', '.join(effects)}) ~ N(0, Σ)" if len(effects) > 1 else f"{next(iter(effects))} ~ N(0, τ²)"
        lines.append(f"{spread} for each {level_words(group)}")
    left = "μ" if family.link_name == "identity" else f"{family.link_name} μ"
    return "\n".join([f"{response} ~ {law}", f"{left} = {' + '.join(parts) or 0}", *lines])


def diagram(model: Specification, rows: str) -> Finding:
    """The paper's Figures 1, 3 and 5. `rows` names one row of the table."""
    crossed = choices.crossed_groups(model)
    frames = [Frame(level_words(group), effects, group in crossed) for group, effects in _effects(model).items()]
    chart = path_diagram(model.response.name, [term_name(term) for term in model.fixed.terms], rows, frames)
    detail = "Boxes are measured and circles are estimated. A circle that points at an arrow changes that slope."
    return Finding("Path diagram", chart, detail=detail, method=f"Model: {model}.")
