"""Copies every row of a store into an empty one in PostgreSQL."""

from sqlalchemy import Connection, func, insert, select

from orchestrator.core.errors import ConflictError
from orchestrator.store import runs
from orchestrator.store.schema import metadata, projects

ROWS_AT_ONCE = 100


def copy_rows(target: Connection, source: Connection) -> dict[str, int]:
    """Returns the number of rows in each table."""
    if target.scalar(select(func.count()).select_from(projects)):
        raise ConflictError(
            "store_not_empty",
            "The PostgreSQL database already holds projects, so nothing was copied. "
            "Copy into a new database, before any server uses it.",
        )
    if runs.whereabouts(source):
        raise in_use()
    counts = {}
    for table in metadata.sorted_tables:
        for rows in source.execute(select(table)).mappings().partitions(ROWS_AT_ONCE):
            target.execute(insert(table), [dict(row) for row in rows])
        counts[table.name] = target.execute(select(func.count()).select_from(table)).scalar_one()
        if "number" in table.c:
            # A number that is given does not move the sequence on.
            sequence = func.pg_get_serial_sequence(table.name, "number")
            target.execute(select(func.setval(sequence, func.max(table.c.number))))
    return counts


def in_use() -> ConflictError:
    return ConflictError(
        "store_in_use", "A process is using the SQLite store. Stop it, and copy again."
    )
