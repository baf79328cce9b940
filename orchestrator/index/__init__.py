"""Symbols, search, ranking and imports."""
