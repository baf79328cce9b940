"""The command check: the operator's own command passes on the staged source."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from orchestrator.checks.comparison import Comparison
from orchestrator.checks.outcome import Outcome
from orchestrator.checks.sandbox import Run, run_sandboxed, sandbox_problem
from orchestrator.checks.side import Side
from orchestrator.core.findings import Finding
from orchestrator.core.settings import Settings
from orchestrator.workspace.secrets import is_secret

_MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt")
_INSTALLED = {"node_modules": ".bin", ".venv": "bin", "venv": "bin"}
_SHOWN_LINES = 20


def check_command(change: Comparison, root: Path, settings: Settings) -> Outcome:
    command, seconds = settings.check, settings.check_timeout
    if not command:
        return Outcome(skipped="No check command is set.")
    if problem := sandbox_problem():
        reason = f"`{command}` was not run, because {problem}."
        return Outcome((Finding("", None, "check_skipped", reason, "warning"),), reason)
    root = root.resolve()
    run = _run_on(change.new, root, change, command, seconds)
    if run.status == 0:
        return Outcome()
    path, line = _blamed(change, run.output)
    how = f"ran past {seconds:g} s" if run.status is None else f"failed with status {run.status}"
    tail = "\n".join(run.output.strip().splitlines()[-_SHOWN_LINES:])
    if _run_on(change.old, root, change, command, seconds).status == 0:
        message = f"`{command}` {how}; fix the cause.\n{tail}".strip()
        return Outcome((Finding(path, line, "check_failed", message),))
    reason = f"`{command}` {how}, but it also fails without the change."
    warning = Finding(path, line, "check_failed", f"{reason}\n{tail}".strip(), "warning")
    return Outcome((warning,), reason)


def _run_on(side: Side, root: Path, change: Comparison, command: str, seconds: float) -> Run:
    with TemporaryDirectory(prefix="orchestrator-check-", ignore_cleanup_errors=True) as copy:
        for path in side.paths:
            if not is_secret(path) and (content := side.tree.read(path)) is not None:
                target, original = Path(copy, path), root / (change.origin(path) or path)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)
                if original.is_file():
                    shutil.copymode(original, target)
        # The copy stands at the project's own path, which editable installs and scripts name.
        mounts = ["--bind", copy, str(root), "--chdir", str(root)]
        installed = list(_installed(side, root))
        for folder in installed:
            mounts += ["--ro-bind", str(folder), str(folder)]
        programs = [
            folder / _INSTALLED[folder.name] for folder in installed if folder.parent == root
        ]
        return run_sandboxed(command, mounts, seconds, programs)


def _installed(side: Side, root: Path) -> Iterator[Path]:
    """Folders of dependencies, which are lent read-only instead of being copied."""
    homes = {root} | {(root / path).parent for path in side.paths if path.endswith(_MANIFESTS)}
    for folder in (home / name for home in sorted(homes) for name in _INSTALLED):
        if folder.is_dir() and not folder.is_symlink():
            yield folder


def _blamed(change: Comparison, output: str) -> tuple[str, int | None]:
    """The changed file and line that the output names, so that a repair knows where to look."""
    for path in change.written:
        if lines := re.findall(rf'(?<![\w.-]){re.escape(path)}(?::|", line |\()(\d+)', output):
            return path, int(lines[-1])
    return next(iter(change.written), ""), None
