"""Stage-by-stage win probability: the naive, sequential and measurement-error models."""
