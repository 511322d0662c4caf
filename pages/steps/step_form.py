"""The widgets from which a step's form is made. Each starts at the value that the step being edited has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from modelling.roles.meaning import Roles
from modelling.tables.attrs import kind_of
from modelling.tables.steps import AnyStep


@dataclass(frozen=True)
class Form:
    key: str
    name: str  # of the table
    tables: Mapping[str, pd.DataFrame]  # as the step finds them
    roles: Roles
    step: AnyStep | None = None
    earlier: Sequence[AnyStep] = ()

    @property
    def table(self) -> pd.DataFrame:
        return self.tables[self.name]

    def columns(self, *kinds: str) -> list[str]:
        return [name for name in self.table.columns if not kinds or kind_of(self.table, name) in kinds]

    def held(self, field: str, default: Any = None) -> Any:
        return getattr(self.step, field, default)

    def one(self, label: str, field: str, options: Sequence[Any], default: Any = None, **more: Any) -> Any:
        held = self.held(field, default)
        index = list(options).index(held) if held in options else None
        return st.selectbox(label, options, index, key=self.key_of(field, default), **more)

    def among(self, label: str, field: str, options: Mapping[Any, str], default: Any = None) -> Any:
        """One of a fixed set, shown by its words."""
        first = next(iter(options)) if default is None else default
        chosen = self.one(label, field, list(options), first, format_func=options.get)
        return first if chosen is None else chosen

    def several(
        self, label: str, field: str, options: Sequence[str], default: Sequence[str | None] = (), **more: Any
    ) -> tuple[str, ...]:
        held = [name for name in dict.fromkeys(self.held(field, default)) if name in options]
        return tuple(st.multiselect(label, options, held, key=self.key_of(field, default), **more))

    def text(self, label: str, field: str, suggestion: str = "", **more: Any) -> str:
        """What is typed, or else the suggestion that the empty box shows."""
        typed = st.text_input(label, self.held(field, ""), key=self.key_of(field), placeholder=suggestion, **more)
        return " ".join(typed.split()) or suggestion

    def tick(self, label: str, field: str, default: bool = False, **more: Any) -> bool:
        return st.checkbox(label, self.held(field, default), key=self.key_of(field), **more)

    def key_of(self, field: str, default: Any = None) -> str:
        """A widget whose default changes with an earlier choice starts again."""
        return f"{self.key}_{field}" if default is None else f"{self.key}_{field}_{default}"


def row() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom")
