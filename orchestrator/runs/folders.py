"""The two ways to find a project: in a folder of projects, or as one folder opened in place."""

from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from platformdirs import user_state_path

from orchestrator.core.errors import ConflictError, NotFoundError
from orchestrator.core.settings import Settings
from orchestrator.store.urls import file_named_by, postgres_named_by


def database_file(settings: Settings, directory: Path | None) -> Path:
    """Other state lies beside it. With PostgreSQL, only that does."""
    if settings.database_url and not postgres_named_by(settings.database_url):
        return file_named_by(settings.database_url)
    if directory:
        return user_state_path("orchestrator", appauthor=False) / "state.db"
    return settings.projects_dir.absolute() / ".orchestrator" / "state.db"


@dataclass(frozen=True)
class OneFolder:
    """Stands in for `ProjectFolders`. The folder is the user's own, and is never moved."""

    root: Path

    def names(self) -> list[str]:
        return [self.root.name]

    def path(self, name: str) -> Path:
        if name != self.root.name:
            raise NotFoundError(
                "project_not_found",
                f"There is no project {name!r}. The only one here is {self.root.name!r}.",
            )
        if not self.root.is_dir():
            raise NotFoundError(
                "project_not_found", f"{self.root} is not a folder. Create it, or name another."
            )
        return self.root

    def create(self, name: str) -> NoReturn:
        self._refuse()

    def vacancy(self, name: str) -> NoReturn:
        self._refuse()

    def rename(self, old: str, new: str) -> NoReturn:
        self._refuse()

    def delete(self, name: str) -> NoReturn:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise ConflictError(
            "single_project",
            f"This service has one folder open in place, {self.root.name!r}. "
            "To create, import, rename or delete projects, start it without --dir.",
        )
