"""Typed expressions such as `6*goals + behinds`. They are parsed here, and never run as code."""
