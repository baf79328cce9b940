"""The index alone, for the commands that need no more."""

from pathlib import Path

from orchestrator.index.project_index import ProjectIndex
from orchestrator.workspace.workspace import Workspace


def fresh_index(folder: Path) -> ProjectIndex:
    index = ProjectIndex(Workspace(folder))
    index.refresh()
    return index
