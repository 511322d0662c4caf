"""What the analyses hand to a page or a debrief."""

from dataclasses import dataclass

import pandas as pd
from plotly.graph_objects import Figure

from modelling.wording.claims import Claim


@dataclass(frozen=True, eq=False)
class Finding:
    """A chart or a table under a headline that states what it shows. All text is plain, never markup."""

    headline: str
    figure: Figure | None = None
    table: pd.DataFrame | None = None
    detail: str = ""  # how to read it, or what else a coach should hear
    method: str = ""  # the data and the model behind it, for the end of a debrief
    claim: Claim | None = None  # what the headline rests on, unless it is a plain fact
