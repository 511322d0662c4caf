"""Win, draw and loss through a match, for any sport that keeps a score."""
