"""Times warm checks: five files in a project of 5,000, and a small project's page load.

Usage: python -m benchmarks.gate_speed
"""

import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from orchestrator.changes.changeset import FileChange
from orchestrator.checks.gate import Gate
from orchestrator.core.settings import Settings
from orchestrator.index.project_index import ProjectIndex
from orchestrator.workspace.workspace import Workspace

FILES = 5000
FUNCTIONS = 20
ROUNDS = 9
TARGET_MS = 300


def module(number: int) -> tuple[str, str]:
    """Half Python and half JavaScript, 50 to a folder, each importing one from the last folder."""
    folder, other = number // 50, max(number - 50, number % 2)
    if number % 2:
        head = f"import {{ step{other}_0 as base }} from '../part{other // 50}/m{other}.js';\n"
        body = (
            "export function step{}_{}(value) {{\n  const next = base(value);\n  return next;\n}}\n"
        )
    else:
        head = f"from part{other // 50}.m{other} import step{other}_0 as base\n"
        body = "\n\ndef step{}_{}(value):\n    result = base(value)\n    return result\n"
    text = head + "".join(body.format(number, index) for index in range(FUNCTIONS))
    return f"part{folder}/m{number}.{'js' if number % 2 else 'py'}", text


def open_project(root: Path, files: dict[str, str]) -> Gate:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    workspace = Workspace(root)
    return Gate(workspace, ProjectIndex(workspace), Settings())


def measure(label: str, gate: Gate, changes: dict[str, FileChange], *, passes: bool) -> float:
    times = []
    for _ in range(ROUNDS + 1):
        started = time.perf_counter()
        verdict = gate.check(changes)
        times.append((time.perf_counter() - started) * 1000)
        assert verdict.passed == passes, verdict.findings
    ran = ", ".join(check.name for check in verdict.checks if check.status != "skipped")
    median = statistics.median(times[1:])
    print(
        f"{label}: median {median:.0f} ms, worst {max(times[1:]):.0f}, first {times[0]:.0f} ({ran})"
    )
    return median


def renaming(index: int) -> dict[str, FileChange]:
    return {
        path: FileChange(text.encode(), text.replace(f"_{index}(", f"_{index}b(").encode())
        for path, text in map(module, range(2000, 2005))
    }


def main() -> int:
    with TemporaryDirectory() as scratch:
        gate = open_project(Path(scratch, "large"), dict(map(module, range(FILES))))
        bodies = {
            path: FileChange(edit.before, edit.before.replace(b"(value)", b"(value, )"))
            for path, edit in renaming(0).items()
        }
        slowest = max(
            measure("Five files edited", gate, bodies, passes=True),
            measure("Five exports renamed", gate, renaming(1), passes=True),
            measure("Five exports renamed, callers left", gate, renaming(0), passes=False),
        )
        page = '<!doctype html><script type="module" src="app.js"></script>'
        gate = open_project(Path(scratch, "web"), {"index.html": page, "app.js": ""})
        measure("A page", gate, {"app.js": FileChange(b"", b"document.title = 1;")}, passes=True)
        gate.close()
    return int(slowest >= TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
