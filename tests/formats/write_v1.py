"""Wrote v1.formline and v1-races.formline from the simulated samples: python -m tests.formats.write_v1

The examples stand for files in users' hands, so they are never written again once version 1 is released.
"""

from dataclasses import replace
from pathlib import Path

import modelling
from modelling.debrief.analysis import Analysis
from modelling.debrief.results import saved_file, settled
from modelling.races.story import draft
from modelling.samples import load_sample
from modelling.seasons.trajectories import trajectories

if __name__ == "__main__":
    lanes = Analysis(load_sample("lanes"))
    races = modelling.analyse_races(lanes.data.table)
    curve = draft(races, races.featured, races.curves(races.featured).competitors[0])[0]

    football = settled(Analysis(load_sample("football"), title="Example", cards=lanes.with_findings([curve]).cards))
    football = football.with_findings([trajectories(modelling.fit_multilevel(football.data.table, football.season))])
    cards = tuple(replace(card, id=name) for card, name in zip(football.cards, ("race", "seasons"), strict=True))
    Path(__file__).with_name("v1.formline").write_bytes(saved_file(replace(football, cards=cards)))

    lanes = replace(lanes, cards=cards[:1])
    Path(__file__).with_name("v1-races.formline").write_bytes(saved_file(lanes))
