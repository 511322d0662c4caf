"""An athlete's trajectory and the squad's, from a multilevel model of who, when and a result."""
