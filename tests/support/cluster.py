"""Workers, in a thread or as processes of their own."""

import asyncio
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from orchestrator.cluster.worker import Worker
from tests.support.service import PATIENCE, scripted_environment, wait_until


@contextmanager
def running_worker(settings):
    ready = Future()

    async def work():
        worker = Worker(settings, settings.database_url)
        async with worker.opened():
            ready.set_result((asyncio.get_running_loop(), worker))
            await worker.work()

    thread = threading.Thread(target=asyncio.run, args=(work(),), daemon=True)
    thread.start()
    loop, worker = ready.result(PATIENCE)
    try:
        yield worker
    finally:
        loop.call_soon_threadsafe(worker.stop, 0)
        thread.join()


@dataclass
class WorkerProcess:
    process: subprocess.Popen
    log: Path

    def said(self, text):
        return text in self.log.read_text()


@contextmanager
def worker_process(projects_dir, model_url, *options):
    log = projects_dir.with_name(f"worker-{time.monotonic_ns()}.log")
    command = [sys.executable, "-m", "orchestrator", "worker", "--projects-dir", projects_dir]
    with (
        log.open("wb") as output,
        subprocess.Popen(
            [*command, *options], env=scripted_environment(model_url), stderr=output
        ) as process,
    ):
        worker = WorkerProcess(process, log)

        def is_ready():
            assert process.poll() is None, log.read_text()
            return worker.said("Waiting for runs")

        try:
            wait_until(is_ready, "the worker to start")
            yield worker
        finally:
            process.kill()
