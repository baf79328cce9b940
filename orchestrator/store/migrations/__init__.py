"""Alembic migrations. A revision is a whole number: the format that it leads to."""
