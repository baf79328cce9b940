"""Gets a model from Hugging Face into the library. Runs as a child process."""

import io
import json
import re
import shutil
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils.tqdm import tqdm
from rich.console import Console
from rich.markup import escape
from rich.progress import DownloadColumn, Progress, TransferSpeedColumn

from orchestrator.core.errors import ModelError
from orchestrator.models.local.child import take_order
from orchestrator.models.local.convert import QUANTIZATIONS, convert, convertible, read_json
from orchestrator.models.local.library import MODEL_FILE, MODELFILE, FetchOrder

_PREFERRED_VARIANTS = ("q4_k_m", "q4_0", "q5_k_m", "q8_0", "")
_NOT_A_WHOLE_MODEL = re.compile(r"mmproj|-\d{5}-of-\d{5}")
_NEEDED_TO_CONVERT = ("tokenizer*.json", "*.jinja", "model*.safetensors")


def download(spec: str, folder: Path) -> None:
    """Raises `ModelError`. A second process waits for the first, and finds the work done."""
    repository, _, variant = spec.partition(":")
    # No repository has a space in its name, so this folder is never listed.
    staging = folder.with_name(f"{folder.name} partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name} lock")):
            if (folder / MODEL_FILE).is_file():
                return
            names = hub.list_repo_files(repository)
            staging.mkdir(exist_ok=True)
            if any(name.lower().endswith(".gguf") for name in names):
                chosen = choose_gguf(spec, names)
                _get(repository, chosen, staging).replace(staging / MODEL_FILE)
            else:
                _get_and_convert(repository, names, variant.upper(), staging)
            _publish(staging, folder)
    except (OSError, httpx2.HTTPError, ValueError) as error:
        raise _explain(spec, folder, error) from None


def _publish(staging: Path, folder: Path) -> None:
    """The model's file moves last, since it marks the folder as whole."""
    folder.mkdir(exist_ok=True)
    for name in (MODELFILE, MODEL_FILE):
        if (staging / name).exists():
            (staging / name).replace(folder / name)
    shutil.rmtree(staging)


def choose_gguf(spec: str, names: list[str]) -> str:
    whole = [n for n in names if n.lower().endswith(".gguf") and not _NOT_A_WHOLE_MODEL.search(n)]
    variant = spec.partition(":")[2].lower()
    for wanted in (variant,) if variant else _PREFERRED_VARIANTS:
        if matches := [name for name in whole if wanted in name.lower()]:
            return min(matches, key=len)
    raise ModelError(
        "model_not_found",
        f"{spec} matches no GGUF model in a single file. After a colon, name one of its "
        f"repository's ({', '.join(whole) or 'it has none'}), or give the path of a file.",
    )


def _get_and_convert(repository: str, names: list[str], variant: str, target: Path) -> None:
    config = _get(repository, "config.json") if "config.json" in names else None
    if not (config and convertible(read_json(config)) and variant in ("", *QUANTIZATIONS)):
        raise ModelError(
            "model_not_supported",
            f"{repository} has no GGUF file, and only SmolLM2 and SmolLM3 can be converted, to "
            f"{' or '.join(QUANTIZATIONS)}. Name a repository of GGUF files.",
        )
    for name in names:
        if "/" not in name and any(fnmatch(name, pattern) for pattern in _NEEDED_TO_CONVERT):
            _get(repository, name)
    with Console(stderr=True).status(f"Converting {repository}"):
        convert(config.parent, target, variant or None)


def _get(repository: str, name: str, folder: Path | None = None) -> Path:
    columns = (*Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(escape(name), total=None)

        class Relay(tqdm):
            """The hub reports progress only to a tqdm."""

            def __init__(self, **options: Any) -> None:
                options |= {"disable": False, "file": io.StringIO()}
                super().__init__(**options)  # type: ignore[no-untyped-call]

            def display(self, *_: Any, **__: Any) -> None:
                bar.update(task, completed=self.n, total=self.total)

        return Path(hub.hf_hub_download(repository, name, local_dir=folder, tqdm_class=Relay))


def _explain(spec: str, folder: Path, error: Exception) -> ModelError:
    # The hub's client reports a refused file as a missing copy in its cache, with the cause behind.
    for cause in (error, error.__cause__):
        if isinstance(cause, HfHubHTTPError) and cause.response.status_code in (401, 403, 404):
            return ModelError(
                "download_refused",
                f"Hugging Face refused {spec} (HTTP {cause.response.status_code}). Check the name, "
                "and set HF_TOKEN if the model is gated.",
            )
    reason = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
    return ModelError(
        "download_failed",
        f"{spec} could not be downloaded to {folder} ({reason}). Check the network and the free "
        "disk space, or use --model with a GGUF file or a running server's model.",
    )


def main() -> None:
    fields, answers = take_order()
    order = FetchOrder(**fields)
    try:
        download(order.spec, Path(order.folder))
    except ModelError as error:
        print(json.dumps([error.code, error.message]), file=answers)
    else:
        print(file=answers)


if __name__ == "__main__":
    main()
