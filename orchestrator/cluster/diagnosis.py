"""What `doctor` says of a cluster."""

from orchestrator.cluster.queue import Queue, count_workers
from orchestrator.core.errors import StorageError
from orchestrator.models.diagnosis import Diagnosis
from orchestrator.store.postgres import Postgres


async def diagnose_cluster(url: str, worker_timeout: float) -> Diagnosis:
    database = Postgres(url)
    try:
        await database.open()
        async with Queue(database).opened():
            workers = await database.read(count_workers, worker_timeout)
    except StorageError as error:
        return Diagnosis("PostgreSQL", False, error.message)
    finally:
        await database.close()
    remedy = None if workers else "Runs wait until you start one, with `orchestrator worker`."
    return Diagnosis("PostgreSQL", bool(workers), f"reachable; workers: {workers}", remedy)
