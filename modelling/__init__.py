"""Formline's public API. See docs/api.md.

Each name is imported when it is first used, so that a page or script starts without the engines that it never calls.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "InputError": "errors",
    "Roles": "roles.meaning",
    "analyse_games": "games.scored_games",
    "analyse_races": "races.analysed_races",
    "compare": "multilevel.comparison",
    "fit_error_stage": "sequential.stage",
    "fit_multilevel": "multilevel.fit",
    "fit_sequential": "sequential.chain",
    "follow_athletes": "athletes.careers",
    "open_analysis": "saving.archive",
    "propose_roles": "roles.proposal",
    "rate_teams": "teams.ratings",
    "read_football": "tables.reading",
    "read_sample": "samples",
    "read_table": "tables.reading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'modelling' has no attribute '{name}'")
    return getattr(import_module(f"modelling.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
