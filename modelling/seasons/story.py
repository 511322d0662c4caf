"""Whole debriefs about a season, and every result table."""

import pandas as pd

from modelling.findings import Finding
from modelling.multilevel.fit import MultilevelFit
from modelling.seasons import effects, trajectories, typical
from modelling.seasons.cautions import cautions
from modelling.seasons.paper_tables import paper_tables


def season_story(fit: MultilevelFit, highlight: str | None = None) -> list[Finding]:
    """The trajectories, where each unit stands, what changed through time, and anything to beware of."""
    level, story = trajectories.line_level(fit), []
    if typical.numeric_predictors(fit):
        story.append(trajectories.trajectories(fit, highlight=highlight))
    story.append(effects.ranking(fit, level.name))
    if typical.timeline(fit):
        story.append(trajectories.through_time(fit))
    if found := cautions(fit):
        story.append(Finding("Read these charts with care", detail=" ".join(caution.text for caution in found)))
    return story


def result_tables(fit: MultilevelFit) -> dict[str, pd.DataFrame]:
    tables = {name.replace("_", " ").capitalize(): found.table for name, found in paper_tables(fit).items()}
    tables |= {"Effects": effects.contrasts(fit), "Variance shares": fit.variance_shares().to_frame()}
    if typical.timeline(fit):
        tables["Through time"] = trajectories.season_rates(fit)
    return {name: table for name, table in tables.items() if table is not None}
