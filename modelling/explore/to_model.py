"""From what is being looked at to a multilevel model of it."""

from dataclasses import replace

from modelling.errors import InputError
from modelling.explore.choice import MOST_GROUPS, Choice
from modelling.explore.columns import Columns
from modelling.multilevel.specification import Drift, Specification, Variable
from modelling.seasons import choices
from modelling.seasons.candidates import plainest_family
from modelling.seasons.proposal import model_for
from modelling.tables.dataset import Dataset
from modelling.tables.steps import Compute
from modelling.tables.untangling import score_expression

_FEW_LABELS = 4  # so few are compared as predictors, since they say too little of a variance
_VALUES_FOR_A_CURVE = 10


def obstacle(columns: Columns, choice: Choice) -> str:
    """Why the choice cannot be a model, or nothing if it can."""
    if columns.kinds[choice.show] != "number" and len(columns.labels(choice.show).names) != 2:
        return "A model needs numbers or two outcomes. Show another column, or merge its labels on the Prepare page."
    if choice.per is not None and (columns.numbers(choice.show) % 1 > 0).any():
        return "Only whole counts can be modelled out of something. Compute the ratio on the Prepare page."
    return ""


def as_model(data: Dataset, columns: Columns, choice: Choice) -> tuple[Dataset, Specification]:
    """The data, with any total or margin that the choice uses as a column, and the model.

    Whoever the rows belong to is always a level, since an athlete's or a team's rows are not independent.
    """
    if reason := obstacle(columns, choice):
        raise InputError(reason)
    for name, sign in columns.added.items():
        if name in (choice.show, choice.against, choice.by, choice.per):
            data = data.with_step(Compute(name=name, expression=_score_sum(columns, sign)))

    model = _out_of(model_for(columns.table, columns.roles, choice.show), columns, choice)
    grouping = [choice.by, columns.roles.who, columns.roles.against]
    if columns.roles.row in ("race", "mark"):
        grouping.append(columns.roles.contest)
    kind = None if choice.against is None else columns.axis_kind(choice.against)
    if choice.against is not None and kind == "number":
        variable = Variable(choice.against)
        curved = not columns.has_few_values(choice.against, most=_VALUES_FOR_A_CURVE - 1)
        model = choices.with_curve(model, variable, wanted=curved)
    elif choice.against is not None and kind == "date":
        model = choices.with_drift(model, Drift(choice.against), wanted=True)
    else:
        grouping.insert(0, choice.against)

    for column in dict.fromkeys(grouping):
        if column is None or column == choice.show or column not in columns.kinds:
            continue
        count = len(columns.labels(column).names)
        most_fixed = MOST_GROUPS if column == choice.against and kind == "label" else _FEW_LABELS
        if count > most_fixed and count < len(columns.table):
            model = choices.with_level(model, (column,), wanted=True)
        elif 1 < count <= most_fixed:
            steps = () if columns.table[column].dtype == "str" else ("factor",)
            model = choices.with_predictor(model, (Variable(column, steps),), wanted=True)
    return data, model


def _out_of(model: Specification, columns: Columns, choice: Choice) -> Specification:
    """Hits out of tries, or a count over an exposure, as the chart has it."""
    if choice.per is None:
        if model.trials is None:
            return model
        return choices.with_family(model, plainest_family("count"))
    could_be_tries = not (columns.numbers(choice.show) > columns.numbers(choice.per)).any()
    if choice.per == columns.tries_of(choice.show) and could_be_tries:
        return replace(choices.with_family(model, plainest_family("hits")), trials=choice.per)
    return choices.with_exposure(choices.with_family(model, plainest_family("count")), choices.exposure(choice.per))


def _score_sum(columns: Columns, sign: int) -> str:
    own, other = columns.roles.score, columns.roles.score_against
    assert own is not None and other is not None
    return f"({score_expression(own)}) {'+' if sign > 0 else '-'} ({score_expression(other)})"
