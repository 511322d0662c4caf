"""A whole debrief about a multilevel model, and every result table."""

from dataclasses import replace

import pandas as pd

from modelling.findings import Finding
from modelling.seasons import effects, ranking, through_time, trajectories
from modelling.seasons.cautions import cautions
from modelling.seasons.paper_tables import parameter_table
from modelling.seasons.study import Study
from modelling.wording.phrases import sentences

_ROWS_A_SLIDE = 16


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
        story["effects"] = effects.effects(study, summed_up=bool(study.axes))
    if level is not None:
        story["ranking"] = ranking.ranking(study, level.name, most_drawn=_ROWS_A_SLIDE)
    if study.timeline:
        story["through time"] = through_time.through_time(study, highlight=series)
    found = cautions(study)
    if grave := [caution.text for caution in found if caution.grave]:
        story["cautions"] = Finding("Read these charts with care", detail=sentences(*grave))
    method = sentences(study.method, *(caution.text for caution in found if not caution.grave))
    return {key: replace(finding, method=method) for key, finding in story.items()}


def result_tables(study: Study) -> dict[str, pd.DataFrame]:
    tables = {"Parameters": parameter_table(study.fit)}
    if links := effects.ordered_links(study):
        tables["Effects"] = effects.effect_table(study, links)
    tables["Variance shares"] = effects.variance_shares(study).to_frame()
    for level in study.fit.levels:
        noun = study.level_words(level.group)
        tables[f"Effects by {noun}"] = study.fit.group_effects(level.name)
        tables[f"Ranking by {noun}"] = ranking.standings(study, level.name)
    if study.timeline:
        tables["Through time"] = through_time.path(study).rates
    if study.timeline and study.timeline.series and study.shared_timeline:
        tables["Through time, all together"] = through_time.path(study, line=study.shared_timeline).rates
    return tables
