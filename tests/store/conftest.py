import pytest

from orchestrator.store.postgres import Postgres
from orchestrator.store.sqlite import SQLite


@pytest.fixture(params=[SQLite, Postgres])
def address(request, tmp_path):
    """The kind of database, and what it is made from."""
    if request.param is Postgres:
        return Postgres, request.getfixturevalue("postgres_url")
    return SQLite, tmp_path / "new 100%" / "state?.db"


@pytest.fixture
async def database(address):
    kind, place = address
    database = kind(place)
    await database.open()
    yield database
    await database.close()
