"""Serves each project as a site, on an origin of its own."""
