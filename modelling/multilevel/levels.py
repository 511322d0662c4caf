"""A level of a model: its units, their labels, and the effects that vary between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.labels import joined, label_text, natural_key
from modelling.multilevel.coding import Coding, Column, Source, expand
from modelling.multilevel.engine.layout import Grouping, member_of
from modelling.multilevel.specification import RandomTerm, Variable
from modelling.numerics import Ints

MAX_EFFECTS = 10


@dataclass(frozen=True)
class Units:
    """The distinct combinations of the `group` columns in the fitted rows."""

    group: tuple[str, ...]
    grouping: Grouping
    keys: list[tuple[Ints, pd.Index]]  # for each group column: every unit's code, and the values they stand for

    @property
    def name(self) -> str:
        return ":".join(self.group)

    @cached_property
    def units(self) -> pd.DataFrame:
        """Each unit's label in each group column."""
        texts = (
            pd.array([label_text(v) for v in values.tolist()], dtype="str").take(codes) for codes, values in self.keys
        )
        return pd.DataFrame(dict(zip(self.group, texts, strict=True)))

    @cached_property
    def order(self) -> Ints:
        """The units in natural order, seasons by time."""
        ranks = []
        for codes, values in self.keys:
            keys = [natural_key(label_text(value)) for value in values.tolist()]
            ranks.append(np.argsort(sorted(range(len(keys)), key=keys.__getitem__))[codes])
        return np.lexsort(ranks[::-1])

    @cached_property
    def index(self) -> pd.Index:
        """One label a unit, such as "Serie A:2010/11"."""
        return pd.Index(joined(self.units, ":"), name=self.name)

    def find(self, source: Source) -> Ints:
        """The unit of each of the source's rows, or −1 for a new one or where the source names none."""
        if not set(self.group) <= set(source.series):
            return np.full(source.size, -1)
        (steps, units), found = self._lookup, np.zeros(source.size, dtype=np.intp)
        for column, (numbers, combinations) in zip(self.group, steps, strict=True):
            codes, values = source.labels(column)
            own = np.array([*(numbers.get(label_text(value), -1) for value in values.tolist()), -1])[codes]
            found = combinations.get_indexer(
                pd.Index(np.where((found < 0) | (own < 0), -1, found * len(numbers) + own))
            )
        return np.append(units, -1)[found]

    @cached_property
    def _lookup(self) -> tuple[list[tuple[dict[str, int], pd.Index]], Ints]:
        """What `find` needs, worked out once.

        For each group column: a number for each label, and the distinct combinations of labels up to that
        column. Then the unit of each whole combination.
        """
        steps, combination = [], np.zeros(self.grouping.units, dtype=np.intp)
        for codes, values in self.keys:
            numbers: dict[str, int] = {}
            own = np.array([numbers.setdefault(label_text(value), len(numbers)) for value in values.tolist()])
            combination, distinct = pd.factorize(combination * len(numbers) + own[codes])
            steps.append((numbers, pd.Index(distinct)))
        return steps, member_of(combination, len(distinct))


@dataclass(frozen=True)
class Level(Units):
    blocks: list[list[Column]]  # effects are correlated within a block and independent between blocks

    @property
    def effects(self) -> list[Column]:
        return [column for block in self.blocks for column in block]


def read_units(group: tuple[str, ...], source: Source) -> Units:
    codes, units = unit_codes(group, source)
    members = member_of(codes, units)
    keys = [(own[members], values) for own, values in map(source.labels, group)]
    return Units(group=group, grouping=Grouping(codes=codes, units=units, effects=1), keys=keys)


def read_levels(terms: Sequence[RandomTerm], codings: dict[Variable, Coding], source: Source) -> list[Level]:
    """One level for each distinct grouping, those with most units first, as in lme4."""
    by_group: dict[frozenset[str], list[RandomTerm]] = {}
    for term in terms:
        by_group.setdefault(frozenset(term.group), []).append(term)
    levels = [_level(same, codings, source) for same in by_group.values()]
    return sorted(levels, key=lambda level: -level.grouping.units)


def unit_codes(group: Sequence[str], source: Source) -> tuple[Ints, int]:
    """Each row's unit, keyed by all the group's columns together, and the number of units."""
    codes, units = np.zeros(0, dtype=np.intp), 0
    for i, column in enumerate(group):
        own, values = source.labels(column)
        codes, units = (codes * len(values) + own, units * len(values)) if i else (own, len(values))
        if i or not isinstance(source.rows, slice):
            codes, distinct = pd.factorize(codes)
            units = len(distinct)
    return codes, units


def _level(terms: Sequence[RandomTerm], codings: dict[Variable, Coding], source: Source) -> Level:
    group, name = terms[0].group, terms[0].name
    blocks: list[list[Column]] = []
    for term in terms:
        columns = expand(term.effects, codings)
        blocks += [columns] if term.correlated else [[column] for column in columns]
    names = [column.name for block in blocks for column in block]
    if len(set(names)) < len(names):
        raise InputError(f"The level '{name}' has the same effect twice. Join its terms, as in (1 + x | {name}).")
    if len(names) > MAX_EFFECTS:
        raise InputError(f"The level '{name}' has {len(names)} effects; the most is {MAX_EFFECTS}. Use fewer slopes.")
    units = read_units(group, source)
    if units.grouping.units < 2:
        raise InputError(f"The level '{name}' has only one unit in the rows used, so nothing varies. Remove the level.")
    return Level(group=group, grouping=replace(units.grouping, effects=len(names)), keys=units.keys, blocks=blocks)
