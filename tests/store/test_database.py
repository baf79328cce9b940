import asyncio
import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from orchestrator.core.errors import StorageError
from orchestrator.store import projects
from orchestrator.store.schema import FORMAT, metadata
from orchestrator.store.sqlite import SQLite

OPEN = """
import asyncio, pathlib, pkgutil, sys
kind = pkgutil.resolve_name(sys.argv[1])
asyncio.run(kind(sys.argv[2] if "://" in sys.argv[2] else pathlib.Path(sys.argv[2])).open())
print("alembic" in sys.modules)
"""


async def opened_and_closed(kind, place):
    database = kind(place)
    try:
        await database.open()
    finally:
        await database.close()


async def test_the_migrations_lead_to_the_schema(database, address):
    def go_back_before_the_first(connection):
        metadata.drop_all(connection)
        connection.execute(text("DELETE FROM alembic_version"))

    def differences(connection):
        return compare_metadata(MigrationContext.configure(connection), metadata)

    config = Config()
    config.set_main_option("script_location", "orchestrator.store:migrations")
    await database.write(go_back_before_the_first)

    await opened_and_closed(*address)

    assert await database.read(differences) == []
    assert ScriptDirectory.from_config(config).get_current_head() == str(FORMAT)


def test_processes_may_open_a_new_database_at_once_and_none_needs_alembic(address):
    kind, place = address
    command = [sys.executable, "-c", OPEN, f"{kind.__module__}:{kind.__name__}", place]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]

    imported_alembic = [process.communicate()[0].strip() for process in processes]

    assert imported_alembic == ["False"] * 3


@pytest.mark.parametrize("version", [str(FORMAT + 1), "7f3a"])
async def test_a_newer_format_is_refused_and_left_alone(database, address, version):
    setting = text("UPDATE alembic_version SET version_num = :version")
    await database.write(lambda connection: connection.execute(setting, {"version": version}))

    with pytest.raises(StorageError, match=f"has format {version}.*Upgrade"):
        await opened_and_closed(*address)

    assert await database.read(lambda c: c.scalar(text("SELECT * FROM alembic_version"))) == version


async def test_another_programs_tables_are_not_taken_over(database, address):
    await database.write(lambda connection: connection.execute(text("DROP TABLE alembic_version")))

    with pytest.raises(StorageError, match="already exists"):
        await opened_and_closed(*address)


async def test_a_file_that_is_no_database_is_named(tmp_path):
    file = tmp_path / "state.db"
    file.write_text("Not a database. " * 100)

    with pytest.raises(StorageError, match=r"state\.db could not be used: file is not a database"):
        await opened_and_closed(SQLite, file)


async def test_a_read_sees_one_snapshot(database):
    loop = asyncio.get_running_loop()
    await database.write(projects.place, "p", "before")

    def read_twice(connection):
        first = projects.location_of(connection, "p")
        moving = database.write(projects.place, "p", "after")
        asyncio.run_coroutine_threadsafe(moving, loop).result()
        return first, projects.location_of(connection, "p")

    assert await database.read(read_twice) == ("before", "before")


async def test_a_write_that_fails_leaves_nothing(database):
    def fail_halfway(connection):
        projects.place(connection, "p", "demo")
        raise LookupError

    with pytest.raises(LookupError):
        await database.write(fail_halfway)

    assert await database.read(projects.location_of, "p") is None


async def test_writes_happen_in_order(database):
    await asyncio.gather(*(database.write(projects.place, "p", str(n)) for n in range(20)))

    assert await database.read(projects.location_of, "p") == "19"
