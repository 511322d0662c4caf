"""A whole debrief about a multilevel model, and every result table."""

import pandas as pd

from modelling.findings import Finding
from modelling.seasons import effects, ranking, through_time, trajectories
from modelling.seasons.cautions import cautions
from modelling.seasons.paper_tables import paper_tables
from modelling.seasons.study import Study


def season_story(
    study: Study,
    *,
    predictor: str | None = None,
    level_name: str | None = None,
    highlight: str | None = None,
    series: str | None = None,
) -> dict[str, Finding]:
    """The trajectories, where each unit stands, what changed through time, and anything to beware of."""
    level, story = trajectories.line_level(study, level_name), {}
    if study.axes:
        story["trajectories"] = trajectories.trajectories(study, predictor, level_name, highlight=highlight)
    if len(study.predictors) > 1 or (study.predictors and not study.axes):
        story["effects"] = effects.effects(study)
    if level is not None:
        story["ranking"] = ranking.ranking(study, level.name)
    if study.timeline:
        story["through time"] = through_time.through_time(study, highlight=series)
    if found := cautions(study):
        story["cautions"] = Finding("Read these charts with care", detail=" ".join(caution.text for caution in found))
    return story


def result_tables(study: Study) -> dict[str, pd.DataFrame]:
    tables = {name.replace("_", " ").capitalize(): found.table for name, found in paper_tables(study).items()}
    if links := effects.ordered_links(study):
        tables["Effects"] = effects.effect_table(study, links)
    tables["Variance shares"] = effects.variance_shares(study).to_frame()
    for number, level in enumerate(study.fit.levels, start=1):
        tables[f"Ranking {number}"] = ranking.standings(study, level.name)
    if study.timeline:
        tables["Through time"] = through_time.path(study).rates
    return {name: table for name, table in tables.items() if table is not None}
