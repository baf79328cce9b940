import pytest

from orchestrator.store.database import Database


@pytest.fixture
async def database(tmp_path):
    database = Database(tmp_path / "store" / "state.db")
    await database.open()
    yield database
    await database.close()
