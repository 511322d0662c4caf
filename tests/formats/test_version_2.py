import json
from pathlib import Path
from typing import get_args

from modelling import open_analysis
from modelling.tables.steps import AnyStep
from tests.formats.write_v2 import shown

FOLDER = Path(__file__).parent


def test_the_example_opens_as_it_was_saved():
    opened = open_analysis(FOLDER / "v2.formline")
    assert shown(opened) == json.loads((FOLDER / "v2-shown.json").read_text())
    assert {type(step) for step in opened.data.steps} == set(get_args(AnyStep))
