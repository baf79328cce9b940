"""Turns a request into checked changes to a project folder."""
