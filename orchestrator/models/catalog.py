"""Finds, picks and opens models, across the back ends."""

import asyncio
import builtins
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from orchestrator.core.errors import InvalidError, ModelError, OrchestratorError
from orchestrator.core.settings import Settings
from orchestrator.models.backend import Backend, ModelInfo, best
from orchestrator.models.local.models import LocalModels
from orchestrator.models.protocol import Model
from orchestrator.models.sources import Sources

_OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True, slots=True)
class ModelsState:
    models: list[ModelInfo]
    default: str | None
    """What a run with no model would use. It may be yet to download, and so not listed."""
    problem: str | None


@dataclass(frozen=True, slots=True)
class Listing:
    backend: str
    configured: bool
    models: list[ModelInfo]
    error: ModelError | None = None


class Catalog:
    def __init__(
        self,
        settings: Settings,
        on_notice: Callable[[str], None] | None = None,
        *,
        sources: Sources | None = None,
    ) -> None:
        self.default_name = settings.model
        self._settings = settings
        self._notify = on_notice or (lambda _: None)
        self._sources = sources or Sources.from_environment()
        self._local = LocalModels(self._sources.models_dir, settings, self._notify)
        self._backends: dict[str, Backend] = {"local": self._local}
        self._opened: dict[str | None, Model] = {}
        self._locks: defaultdict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def list(self) -> builtins.list[ModelInfo]:
        """The models that a request may name."""
        return _models(await self.survey())

    async def describe(self) -> ModelsState:
        return self.state_of(await self.survey())

    def state_of(self, listings: builtins.list[Listing]) -> ModelsState:
        models = _models(listings)
        if self._settings.model:
            return ModelsState(models, self._settings.model, self._problem(listings))
        try:
            if None not in self._opened:
                self.default_name = _pick(listings) or self._local.default_name()
        except ModelError as error:
            return ModelsState(models, None, error.message)
        errors = (each.error.message for each in listings if each.configured and each.error)
        return ModelsState(models, self.default_name, next(errors, None))

    def _problem(self, listings: builtins.list[Listing]) -> str | None:
        """What stands in the way of the operator's own choice."""
        name = self._settings.model or ""
        try:
            kind, _ = _split(name)
            listing = next(each for each in listings if each.backend == kind)
            if kind == "local":
                self._local.check(name.removeprefix("local/"))
            elif kind == "ollama" or listing.error:
                _require_listed(name, [listing])
        except OrchestratorError as error:
            return error.message
        return None

    async def open(self, name: str | None) -> Model:
        name = name or self._settings.model
        if name not in self._opened:
            if name and name != self._settings.model:
                _require_listed(name, await self.survey(only=_split(name)[0]))
            async with self._locks[name]:
                if name not in self._opened:
                    self._opened[name] = await (self._open(name) if name else self._open_pick())
        return self._opened[name]

    async def _open(self, name: str) -> Model:
        kind, rest = _split(name)
        return await (await self._backend(kind)).open(rest)

    async def _open_pick(self) -> Model:
        name = _pick(await self.survey()) or await self._local.fetch_default()
        model = await self.open(name)
        self.default_name = name
        self._notify(f"No model was named, so {name} was picked. Choose another with --model.")
        return model

    async def survey(self, only: str | None = None) -> builtins.list[Listing]:
        """Each back end that is worth asking, those that the operator set up first."""
        chosen = (self._settings.model or "").partition("/")[0]
        asked = {"ollama": bool(self._sources.ollama_host)}
        # A key alone, perhaps set for another tool, is no reason to contact a cloud.
        if self._sources.openai_url or chosen == "openai":
            asked["openai"] = True
        asked["local"] = False
        kinds = sorted((k for k in asked if only in (None, k)), key=lambda kind: not asked[kind])
        return await asyncio.gather(*(self._listing(kind, asked[kind]) for kind in kinds))

    async def _listing(self, kind: str, configured: bool) -> Listing:
        try:
            return Listing(kind, configured, await (await self._backend(kind)).list())
        except ModelError as error:
            return Listing(kind, configured, [], error)

    async def _backend(self, kind: str) -> Backend:
        async with self._locks[kind]:
            if kind not in self._backends:
                self._backends[kind] = await asyncio.to_thread(self._connect, kind)
        return self._backends[kind]

    def _connect(self, kind: str) -> Backend:
        """Runs in a thread, since importing a client takes up to a second."""
        sources = self._sources
        try:
            if kind == "ollama":
                from orchestrator.models.ollama_server import OllamaServer

                host = sources.ollama_host or sources.default_ollama_host
                return OllamaServer(host, self._settings)
            from orchestrator.models.openai_server import OpenAIServer

            url = sources.openai_url or _OPENAI_URL
            return OpenAIServer(url, sources.openai_key, self._settings)
        except ValueError:
            variable = "OLLAMA_HOST" if kind == "ollama" else "OPENAI_BASE_URL"
            message = f"{variable} is not an address. Write it as http://HOST:PORT."
            raise ModelError("model_unreachable", message) from None

    async def aclose(self) -> None:
        await asyncio.gather(*(backend.aclose() for backend in self._backends.values()))


def _split(name: str) -> tuple[str, str]:
    kind, _, rest = name.partition("/")
    if kind not in ("ollama", "openai", "local") or not rest:
        raise InvalidError(
            "unknown_model",
            f"{name!r} is not a model's name. Write ollama/NAME, openai/NAME or local/SPEC.",
        )
    return kind, rest


def _models(listings: list[Listing]) -> list[ModelInfo]:
    return [model for listing in listings for model in listing.models]


def _pick(listings: list[Listing]) -> str | None:
    for listing in listings:
        if listing.error and listing.configured:
            raise listing.error
        if listing.backend != "local" and (model := best(listing.models)):
            return model.name
    return None


def _require_listed(name: str, listings: list[Listing]) -> None:
    for listing in listings:
        if listing.error:
            raise listing.error
    names = [model.name for model in _models(listings)]
    if name not in names and name.removesuffix(":latest") not in names:
        known = f"Choose from {', '.join(names[:10])}" if names else "Its back end lists none"
        raise InvalidError(
            "unknown_model",
            f"The model {name} is not available. {known}. "
            "To add one, use `ollama pull`, or start with --model local/SPEC.",
        )
