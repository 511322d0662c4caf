"""What goes with the response, and how its variation is shared between the levels."""

import numpy as np
import pandas as pd

from modelling.charts import season_estimates as charts
from modelling.findings import Finding
from modelling.multilevel.variances import RESIDUAL
from modelling.seasons.contrasts import Link, links, step_label
from modelling.seasons.study import Study
from modelling.wording.figures import percent
from modelling.wording.phrases import listed, opening, plural, sentences

_MOST_DRAWN = 30
_MOST_SAID = 4
_RATIOS = {"ratio": "ratio", "odds": "odds ratio"}


def ordered_links(study: Study) -> list[Link]:
    """Clear links first and the largest first, but for those that only restate part of the result."""

    def importance(link: Link) -> tuple[bool, bool, float]:
        return link.main.claim.clear, link.main.step.column not in study.hindsight, abs(link.main.change)

    return sorted(links(study), key=importance, reverse=True)


def effect_table(study: Study, found: list[Link]) -> pd.DataFrame:
    """A row for each contrast, in the response's own units. `p` allows for all the contrasts."""
    rows = []
    for link in found:
        for contrast in link.contrasts:
            row = {
                "column": contrast.step.column,
                "label": step_label(study, contrast.step),
                "from": contrast.before,
                "to": contrast.after,
                "change": contrast.change,
                "lower": contrast.lower,
                "upper": contrast.upper,
            }
            if ratio := _RATIOS.get(study.fit.family.effect_scale):
                row[ratio] = np.exp(min(contrast.on_link, 50))
            rows.append({**row, "p": contrast.claim.p, "clear": contrast.claim.clear, "sentence": link.sentence})
    return pd.DataFrame(rows)


def effects(study: Study, summed_up: bool = False) -> Finding:
    """The forest plot, under the sentence about its first link, or `summed_up` in a list of the clear ones."""
    found, response = ordered_links(study), study.response
    if not found:
        return Finding("The model has no predictors", detail="Add some on the Levels page to see what goes with what.")
    table = effect_table(study, found)
    chart = charts.differences(table.head(_MOST_DRAWN), response.measure, f"Difference in {response.full_name}")
    headline, claim = found[0].sentence, found[0].main.claim
    if len(found) > 1 and not claim.clear:
        headline = f"No predictor has a clear link with {response.the}"
    elif len(found) > 1 and summed_up:
        names = dict.fromkeys(study.roles.name(link.main.step.column) for link in found if link.main.claim.clear)
        headline = f"What clearly goes with {response.the}: {listed(list(names), most=3)}"

    others = [link for link in found[1:_MOST_SAID] if link.main.claim.clear]
    notes = [f"{link.sentence}." for link in others if link.main.step.column not in study.hindsight]
    if len(study.predictors) > 1:
        notes.append("Each holds the other predictors at typical values, and none shows cause.")
    else:
        notes.append("A link is not a cause.")
    notes.append("Lines are 95% intervals.")
    if (~table["clear"] & (table["lower"] * table["upper"] > 0)).any():
        notes.append("With this many looked at, a line can just miss zero by luck.")
    if len(table) > _MOST_DRAWN:
        notes.append(f"The chart shows the first {_MOST_DRAWN} of {len(table):,}.")
    detail = sentences(*notes, study.hindsight_note)
    return Finding(headline, figure=chart, detail=detail, method=study.method, claim=claim)


def variance_shares(study: Study, kind: str = "average") -> pd.Series:
    """The fit's shares, each named by where its variation lies."""
    names = {RESIDUAL: f"between single {plural(study.roles.row_noun)}"}
    if study.fit.model.trials or study.fit.model.failures:
        names[RESIDUAL] = "in the luck of each single try"
    for level in study.fit.levels:
        between = f"between {plural(study.level_words(level.group))}"
        names[level.name] = between
        for effect in level.effects:
            part = f"their slopes for {effect.name}" if effect.parts else "their levels"
            names[f"{level.name} {effect.name}"] = f"{between}, in {part}"
    for drift in study.fit.model.drifts:
        whose = f"each {study.level_words(drift.group)}'s" if drift.group else "everyone's"
        names[drift.name] = f"in {whose} changes through time"
        if sum(other.group == drift.group for other in study.fit.model.drifts) > 1:
            names[drift.name] += f", by {study.roles.name(drift.time)}"
    return study.fit.variance_shares(kind).rename(names)


def shares(study: Study, kind: str = "average") -> Finding:
    parts, explained = variance_shares(study, kind), study.fit.r_squared
    headline = f"{percent(parts.max())} of the unexplained variation in {study.response.the} lies {parts.idxmax()}"
    detail = (
        f"These are shares of what the predictors leave unexplained. The predictors account for "
        f"{percent(explained['marginal'])} of all the variation (marginal R²), and with the levels "
        f"{percent(explained['conditional'])} (conditional R²)."
    )
    if kind == "paper":
        detail += " The paper's shares add slope variances as they stand, so they change with a predictor's units."
    return Finding(headline, figure=charts.share_bars(parts.rename(opening)), detail=detail, method=study.method)
