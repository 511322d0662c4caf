"""Kept models as findings: which fits best, and how their estimates differ."""

from collections.abc import Mapping

import pandas as pd

from modelling.findings import Finding
from modelling.multilevel.comparison import Simplification, comparable, compare
from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.specification import Specification
from modelling.wording.phrases import listed

Kept = tuple[tuple[str, Specification], ...]

CURRENT = "Current model"
_COLUMNS = {"n_obs": "rows", "loglik": "log-likelihood", "aic": "AIC", "bic": "BIC", "delta_aic": "AIC behind best"}
_COLUMNS |= {"against": "tested against", "lr": "likelihood ratio"}


def with_kept(kept: Kept, name: str, model: Specification) -> Kept:
    """One more model, under a name that no other has."""
    names, name = {CURRENT, *(other for other, _ in kept)}, name.strip() or f"Model {len(kept) + 1}"
    while name in names:
        name += "′"
    return (*(pair for pair in kept if pair[1] != model), (name, model))


def rivals(kept: Kept, current: Specification) -> dict[str, Specification]:
    """The current model and the kept ones whose likelihood can be compared with its own."""
    alike = {
        name: model
        for name, model in kept
        if model.response == current.response and (model.family == "gaussian") == (current.family == "gaussian")
    }
    return alike if current in alike.values() else {**alike, CURRENT: current}


def side_by_side(fits: Mapping[str, MultilevelFit]) -> dict[str, Finding]:
    common = comparable(fits)
    table = compare(common)
    close = [str(name) for name in table.sort_values("aic").query("delta_aic < 2").index]
    headline = f"{close[0]} fits best" if len(close) == 1 else f"{listed(close)} fit about equally well"
    rows = table["n_obs"].iloc[0]
    detail = f"All are fitted by maximum likelihood to the {rows:,} rows that they have in common. Lower AIC is better."
    detail += " Each p-value tests a model against the largest one that it contains." * bool(table["p"].notna().any())
    method = " ".join(f"{name}: {fit.model}." for name, fit in common.items())
    table = table if table["note"].any() else table.drop(columns="note")
    estimates = pd.concat(
        [fit.coefficients[["estimate", "se"]].set_axis([name, f"{name} se"], axis=1) for name, fit in common.items()],
        axis=1,
    )
    return {
        "comparison": Finding(headline, None, table.round(3).rename(columns=_COLUMNS), detail, method),
        "estimates": Finding("Estimates side by side", table=estimates, method=method),
    }


def simplified(result: Simplification) -> str:
    """What a stepwise search did."""
    dropped = [f"{name} (p = {p:.2f})" for name, p in result.dropped["p"].items()]
    return f"Dropped {listed(dropped, 12)}." if dropped else "Every predictor earns its place, so none was dropped."
