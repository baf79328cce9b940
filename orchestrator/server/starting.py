"""What a server and a worker both do as they start."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

from orchestrator.core.settings import Settings
from orchestrator.models.catalog import Catalog

logger = logging.getLogger(__name__)

THREADS = 32


def widen_thread_pool() -> None:
    """Checks wait on other programs, so the default of a few threads a core is too few."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))


async def announce_model(models: Catalog, settings: Settings) -> None:
    state = await models.describe()
    if state.default:
        chosen = "as set" if settings.model else "picked; --model names another"
        logger.info("The model is %s (%s).", state.default, chosen)
    if state.problem:
        logger.warning(state.problem)
