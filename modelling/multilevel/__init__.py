"""Multilevel models: from a formula and a table to a fit, and what can be read from it."""
