import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from orchestrator.core.errors import InvalidError, StorageError
from orchestrator.store import projects
from orchestrator.store.database import Database, file_named_by
from orchestrator.store.schema import FORMAT, metadata

OPEN = """
import asyncio, pathlib, sys
from orchestrator.store.database import Database
asyncio.run(Database(pathlib.Path(sys.argv[1])).open())
print("alembic" in sys.modules)
"""


async def opened_and_closed(file):
    database = Database(file)
    try:
        await database.open()
    finally:
        await database.close()


async def test_the_migrations_lead_to_the_schema(tmp_path):
    def differences(connection):
        return compare_metadata(MigrationContext.configure(connection), metadata)

    config = Config()
    config.set_main_option("script_location", "orchestrator.store:migrations")

    with closing(sqlite3.connect(tmp_path / "state.db")) as before_the_first:
        before_the_first.execute("CREATE TABLE alembic_version (version_num TEXT)")
    database = Database(tmp_path / "state.db")
    await database.open()
    found = await database.read(differences)
    await database.close()

    assert found == []
    assert ScriptDirectory.from_config(config).get_current_head() == str(FORMAT)


def test_processes_may_open_a_new_database_at_once_and_none_needs_alembic(tmp_path):
    command = [sys.executable, "-c", OPEN, tmp_path / "new 100%" / "state?.db"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]

    imported_alembic = [process.communicate()[0].strip() for process in processes]

    assert imported_alembic == ["False"] * 3


@pytest.mark.parametrize("version", [str(FORMAT + 1), "7f3a"])
async def test_a_newer_format_is_refused_and_left_alone(tmp_path, version):
    file = tmp_path / "state.db"
    await opened_and_closed(file)
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = ?", [version])
    before = file.read_bytes()

    with pytest.raises(StorageError, match=f"has format {version}.*Upgrade"):
        await opened_and_closed(file)

    assert file.read_bytes() == before


async def test_a_file_that_is_no_database_is_named(tmp_path):
    file = tmp_path / "state.db"
    file.write_text("Not a database. " * 100)

    with pytest.raises(StorageError, match=r"state\.db could not be used: file is not a database"):
        await opened_and_closed(file)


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


@pytest.mark.parametrize("url", ["state.db", "sqlite://", "sqlite:///:memory:", "mysql://u:pw@h/d"])
def test_a_url_must_name_a_file(url):
    with pytest.raises(InvalidError, match="sqlite:///PATH") as refusal:
        file_named_by(url)

    assert "pw" not in refusal.value.message


def test_a_url_may_be_relative():
    assert file_named_by("sqlite:///data/state.db") == Path.cwd() / "data" / "state.db"
