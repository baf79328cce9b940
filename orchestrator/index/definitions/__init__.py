"""Finds the symbols in source code: one walker, and a table of rules for each language."""
