"""Plotly figures of results, in one theme."""
