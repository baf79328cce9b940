"""Small projects for the index's tests."""

import os

from orchestrator.index.project_index import ProjectIndex
from orchestrator.workspace.workspace import Workspace

LONG_AGO = 1_600_000_000


def write(root, files):
    """The files look old, so that the index has no reason to read them twice."""
    for path, content in files.items():
        file = root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        os.utime(file, (LONG_AGO, LONG_AGO))


def index_of(root, files=None):
    write(root, files or {})
    index = ProjectIndex(Workspace(root))
    index.refresh()
    return index
