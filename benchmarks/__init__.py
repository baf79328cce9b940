"""Measurements of the product. docs/benchmarks.md gives the commands and the figures."""
