"""Marks, grades and reports for one class."""
