"""Brings a database to today's format."""

from sqlalchemy import Connection, inspect, text

from orchestrator.core.errors import StorageError
from orchestrator.store.schema import FORMAT, metadata


def is_current(connection: Connection) -> bool:
    return _format_of(connection) == str(FORMAT)


def make_current(connection: Connection, name: str) -> None:
    found = _format_of(connection)
    if found is None:
        _create(connection)
    elif not found.isdecimal() or int(found) > FORMAT:
        raise StorageError(
            "format_too_new",
            f"{name} has format {found}, and this release reads up to {FORMAT}. "
            "Upgrade orchestrator, or name another database with --database-url.",
        )
    elif int(found) < FORMAT:
        _migrate(connection)


def _format_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")) or 0)


def _create(connection: Connection) -> None:
    """As the migrations would, without the time that importing Alembic takes."""
    metadata.create_all(connection, checkfirst=False)
    connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)"))
    connection.execute(text("INSERT INTO alembic_version VALUES (:now)"), {"now": str(FORMAT)})


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "orchestrator.store:migrations")
    command.upgrade(config, "head")
