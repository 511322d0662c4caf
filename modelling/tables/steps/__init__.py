"""The steps that prepare a table. Each is a small frozen value, which a saved analysis stores."""

from modelling.tables.steps.by_column import Age, Combine, Compute, KeepColumns, MergeLabels, Rename, Retype
from modelling.tables.steps.by_row import DropRepeats, Filter, KeepBest
from modelling.tables.steps.joins import Join, Stack
from modelling.tables.steps.opponents import Opponents
from modelling.tables.steps.shapes import Lengthen, Sides, Summarise, Widen
from modelling.tables.steps.windows import Window

AnyStep = (
    Age
    | Combine
    | Compute
    | DropRepeats
    | Filter
    | Join
    | KeepBest
    | KeepColumns
    | Lengthen
    | MergeLabels
    | Opponents
    | Rename
    | Retype
    | Sides
    | Stack
    | Summarise
    | Widen
    | Window
)
