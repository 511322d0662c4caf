"""Formline's public API. See docs/api.md."""

from modelling.errors import InputError as InputError
