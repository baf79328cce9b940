"""Writes known-good source into an empty project, and counts the gate's refusals.

Usage: python -m benchmarks.false_refusals FOLDER...
Each folder is a project's root, such as an unpacked npm package.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from orchestrator.changes.changeset import FileChange
from orchestrator.checks.gate import Gate
from orchestrator.core.findings import errors_in
from orchestrator.core.settings import Settings
from orchestrator.index.project_index import ProjectIndex
from orchestrator.index.roles import has_binary_name
from orchestrator.workspace.workspace import Workspace


def refusals(folder: Path) -> int:
    source = Workspace(folder)
    changes = {path: FileChange(None, source.read(path)) for path in source.paths()}
    with TemporaryDirectory() as empty:
        workspace = Workspace(Path(empty))
        gate = Gate(workspace, ProjectIndex(workspace), Settings())
        verdict = gate.check(changes, static_only=True)
    errors = errors_in(verdict.findings)
    warnings = Counter(f.code for f in verdict.findings if f.severity == "warning")
    texts = sum(not has_binary_name(path) for path in changes)
    print(f"{folder.name}: {texts} text files, {len(errors)} errors, warnings {dict(warnings)}")
    for error in errors:
        print(f"  {error}")
    return len(errors)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(1 if sum(refusals(Path(folder).resolve()) for folder in sys.argv[1:]) else 0)
