"""The debrief, and the analysis that it is saved with."""
