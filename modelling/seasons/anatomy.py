"""A model as the analyst builds it: its equation and its path diagram."""

import re
from dataclasses import dataclass

from modelling.charts.path_diagram import Frame, path_diagram
from modelling.findings import Finding
from modelling.multilevel.families import FAMILIES
from modelling.multilevel.specification import Drift, Specification, Term, term_name
from modelling.roles.meaning import Roles
from modelling.seasons import choices
from modelling.seasons.sentences import described, level_words

_LOW = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_LETTERS = "UVWABCEFGHJKLMNPQRST"


@dataclass(frozen=True)
class _Level:
    group: choices.Group
    slopes: dict[str, str]  # each effect's symbol, and the predictor whose slope it changes, if any
    blocks: list[list[str]]  # the symbols that may be correlated with each other


def _low(number: int) -> str:
    return str(number).translate(_LOW)


def _levels(model: Specification) -> list[_Level]:
    """The nested levels, finest first, and then the crossed ones."""
    crossed = choices.crossed_groups(model)
    nested = sorted((group for group in choices.groups(model) if group not in crossed), key=len, reverse=True)
    levels = []
    for i, group in enumerate([*nested, *crossed]):
        effects: list[Term] = [(), *choices.slopes_of(model, group)]
        symbols = {effect: f"{_LETTERS[i % len(_LETTERS)]}{_low(j)}" for j, effect in enumerate(effects)}
        level = _Level(group=group, slopes={}, blocks=[])
        for term in model.random:
            if term.group == group:
                own = [(), *term.effects.terms] if term.effects.intercept else term.effects.terms
                block = {symbols[effect]: term_name(effect) for effect in own}
                level.slopes.update(block)
                level.blocks.extend([list(block)] if term.correlated else [[symbol] for symbol in block])
        levels.append(level)
    return levels


def _drifts(model: Specification) -> dict[str, Drift]:
    return {f"D{_low(j)}": drift for j, drift in enumerate(model.drifts, start=1)}


def _law(model: Specification) -> str:
    """The response's distribution, with the column of tries in the place of n."""
    tries = model.trials or "1"
    if model.failures:
        tries = f"{model.response.name} + {model.failures}"
    law = re.sub(r"\bn\b", lambda _: tries, FAMILIES[model.family].notation)
    if model.zero_inflated:
        return f"{model.response.name} = 0 with chance π, or else ~ {law}"
    return f"{model.response.name} ~ {law}"


def equation(model: Specification, roles: Roles) -> str:
    """In plain text, a line for each part."""
    family, notes = FAMILIES[model.family], []
    parts = [offset.name for offset in model.offsets]
    if model.fixed.intercept and not family.has_thresholds:
        parts.append("β₀")
    parts += [f"β{_low(j)}·{term_name(term)}" for j, term in enumerate(model.fixed.terms, start=1)]
    for j, variable in enumerate(model.smooths, start=1):
        parts.append(f"f{_low(j)}({variable.name})")
        notes.append(f"f{_low(j)} is a smooth curve")
    for level in _levels(model):
        parts += [f"{symbol}·{slope}" if slope else symbol for symbol, slope in level.slopes.items()]
        laws = [f"({', '.join(b)}) ~ N(0, Σ)" if len(b) > 1 else f"{b[0]} ~ N(0, τ²)" for b in level.blocks]
        apart = ", independently" if len(laws) > 1 else ""
        notes.append(f"{', '.join(laws)} for each {level_words(roles, level.group)}{apart}")
    for symbol, drift in _drifts(model).items():
        parts.append(f"{symbol}({drift.time})")
        whose = f"for each {level_words(roles, drift.group)}" if drift.group else "for all rows together"
        notes.append(f"{symbol} wanders {whose}: cov = τ²·exp(−|t − t′| / L)")

    total = " + ".join(parts) or "0"
    if family.has_thresholds:
        mean = f"{family.link_name} P({model.response.name} ≤ k) = θₖ − ({total})"
    elif family.link_name == "identity":
        mean = f"μ = {total}"
    else:
        mean = f"{family.link_name} μ = {total}"
    return "\n".join([_law(model), mean, *notes])


def diagram(model: Specification, roles: Roles) -> Finding:
    """The paper's Figures 1, 3 and 5."""
    nested = set(choices.groups(model)) - set(choices.crossed_groups(model))
    effects = {level.group: level.slopes for level in _levels(model)}
    for symbol, drift in _drifts(model).items():
        effects.setdefault(drift.group or (drift.time,), {})[symbol] = ""
    frames = [
        Frame(name=level_words(roles, group), effects=own, crossed=group not in nested)
        for group, own in effects.items()
    ]
    curves = {variable.name: f"s({variable.name})" for variable in model.smooths}
    names = list(map(term_name, choices.predictor_terms(model)))
    chart = path_diagram(model.response.name, {name: curves.get(name, name) for name in names}, roles.row_noun, frames)
    detail = "Boxes are measured and circles are estimated. A circle that points at an arrow changes that slope."
    if model.drifts:
        detail += " Each D changes through time."
    return Finding("Path diagram", figure=chart, detail=detail, method=f"Model: {described(model)}.")
