"""Kept models side by side: which fits best, and how their estimates differ."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from modelling.errors import InputError
from modelling.findings import Finding
from modelling.multilevel.comparison import Simplification, comparable, compare, likelihood_kind
from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.specification import Specification
from modelling.seasons.sentences import described
from modelling.wording.phrases import counted, listed, sentences

Kept = tuple[tuple[str, Specification], ...]

CURRENT = "Current model"
_CLOSE = 2  # in AIC
_COLUMNS = {
    "n_obs": "rows",
    "loglik": "log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
    "delta_aic": "AIC behind best",
    "against": "tested against",
    "lr": "likelihood ratio",
}


@dataclass(frozen=True)
class Comparison:
    fits: dict[str, MultilevelFit]  # on their common rows and by maximum likelihood, if there are two or more
    refused: dict[str, str]  # why each of the other models is left out


def with_kept(kept: Kept, name: str, model: Specification) -> Kept:
    """One more model, under a name that no other has."""
    others = tuple(pair for pair in kept if pair[1] != model)
    taken, name = {CURRENT, *dict(others)}, name.strip() or f"Model {len(others) + 1}"
    while name in taken:
        name += "′"
    return (*others, (name, model))


def _mismatch(model: Specification, current: Specification) -> str:
    """Why the two likelihoods cannot be compared, if they cannot."""
    if model.response != current.response:
        return f"It describes {model.response.name}, and the current model describes {current.response.name}."
    if likelihood_kind(model) != likelihood_kind(current):
        return "It takes the response as a different kind of thing from the current model, so AIC cannot rank them."
    return ""


def comparison(kept: Kept, current: Specification, fit_of: Callable[[Specification], MultilevelFit]) -> Comparison:
    """The current model and the kept ones. One that cannot be fitted or compared is named, and blocks no other."""
    models = dict(kept)
    if current not in models.values():
        models[CURRENT] = current
    fits, refused = {}, {}
    for name, model in models.items():
        try:
            fit = fit_of(model)
        except InputError as error:
            refused[name] = str(error)
            continue
        if reason := _mismatch(model, current):
            refused[name] = reason
        else:
            fits[name] = fit
    return Comparison(fits=comparable(fits) if len(fits) > 1 else fits, refused=refused)


def comparison_table(fits: dict[str, MultilevelFit]) -> pd.DataFrame:
    table = compare(fits)
    families = [fit.family.title for fit in fits.values()]
    if len(set(families)) > 1:
        table.insert(0, "family", families)
    if not table["note"].any():
        table = table.drop(columns="note")
    return table.rename(columns=_COLUMNS)


def estimates_table(fits: dict[str, MultilevelFit]) -> pd.DataFrame:
    own = [fit.coefficients[["estimate", "se"]].set_axis([name, f"{name} se"], axis=1) for name, fit in fits.items()]
    return pd.concat(own, axis=1)


def side_by_side(fits: dict[str, MultilevelFit], row_noun: str) -> dict[str, Finding]:
    """The findings of a `Comparison`'s fits."""
    table = comparison_table(fits)
    behind = table["AIC behind best"].sort_values()
    close = [str(name) for name in behind.index[behind < _CLOSE]]
    headline = f"{listed(close)} fit about equally well"
    if len(close) == 1:
        headline = f"{close[0]} fits best, {behind.iloc[1]:,.1f} ahead of {behind.index[1]} on AIC"
    rows = counted(table["rows"].iloc[0], row_noun)
    notes = [f"All are fitted by maximum likelihood to the {rows} that they have in common. Lower AIC is better."]
    if table["p"].notna().any():
        notes.append("Each p-value tests a model against the largest one that it contains.")
    method = " ".join(f"{name}: {described(fit.model)}." for name, fit in fits.items())
    return {
        "comparison": Finding(headline, table=table.round(3), detail=sentences(*notes), method=method),
        "estimates": Finding("Estimates side by side", table=estimates_table(fits), method=method),
    }


def simplified(result: Simplification) -> str:
    """What a stepwise search did."""
    dropped = [f"{name} (p = {p:.2f})" for name, p in result.dropped["p"].items()]
    if not dropped:
        return "Every predictor earns its place, so none was dropped."
    return f"Dropped {listed(dropped, most=12)}. The p-values of those that are left do not allow for this search."
