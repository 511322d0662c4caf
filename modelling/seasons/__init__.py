"""The season analysis: what an analyst chooses, and the findings that a multilevel fit gives."""
