"""A look at a table before any model: one column against another, by group."""
