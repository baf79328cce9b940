"""Runs a worker until it is told to stop."""

import asyncio
import logging
import signal

from prometheus_client import start_http_server

from orchestrator.cluster.worker import Worker
from orchestrator.core.errors import OrchestratorError
from orchestrator.core.settings import Settings
from orchestrator.server import logs
from orchestrator.server.metrics import Metrics
from orchestrator.server.starting import announce_model, widen_thread_pool

logger = logging.getLogger(__name__)


def work(settings: Settings, url: str) -> None:
    logs.configure(settings)
    asyncio.run(_work(settings, url))


async def _work(settings: Settings, url: str) -> None:
    loop = asyncio.get_running_loop()
    widen_thread_pool()
    worker = Worker(settings, url)

    def drain() -> None:
        logger.info("Stopping. Open runs have %g seconds to end.", settings.drain_seconds)
        loop.add_signal_handler(signal.SIGTERM, worker.stop, 0)
        worker.stop(settings.drain_seconds)

    loop.add_signal_handler(signal.SIGTERM, drain)
    loop.add_signal_handler(signal.SIGINT, worker.stop, 0)
    if settings.metrics_port:
        _serve_metrics(settings.host, settings.metrics_port, Metrics(worker.runner))
    async with worker.opened():
        logger.info("Waiting for runs on %s", settings.projects_dir.absolute())
        announcing = asyncio.create_task(announce_model(worker.models, settings))
        await worker.work()
        announcing.cancel()


def _serve_metrics(host: str, port: int, metrics: Metrics) -> None:
    try:
        start_http_server(port, host, metrics.registry)
    except (OSError, OverflowError) as error:
        raise OrchestratorError(
            "cannot_listen",
            f"Cannot listen on {host}:{port}: {error}. Choose another --host or --metrics-port.",
        ) from error
