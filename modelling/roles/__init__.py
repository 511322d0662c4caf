"""What a table's columns mean. Nothing outside this package reads meaning from a column's name."""
