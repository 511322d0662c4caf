"""Formline's public API. See docs/api.md."""

from modelling.debrief.archive import open_analysis as open_analysis
from modelling.errors import InputError as InputError
from modelling.multilevel.comparison import compare as compare
from modelling.multilevel.fit import fit_multilevel as fit_multilevel
from modelling.races.analysis import analyse_races as analyse_races
from modelling.samples import read_sample as read_sample
from modelling.sequential.chain import fit_sequential as fit_sequential
from modelling.sequential.stage import fit_error_stage as fit_error_stage
from modelling.tables.reading import read_football as read_football
from modelling.tables.reading import read_table as read_table
