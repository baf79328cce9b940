"""Web servers and workers on several machines, around PostgreSQL. Needs the `postgres` extra."""
