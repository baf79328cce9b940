"""Where each project was last seen: a name in the projects folder, or an absolute path."""

from sqlalchemy import Connection, delete, insert, select, update

from orchestrator.store.schema import projects


def location_of(connection: Connection, project: str) -> str | None:
    location: str | None = connection.scalar(
        select(projects.c.location).where(projects.c.id == project)
    )
    return location


def place(connection: Connection, project: str, location: str) -> None:
    moved = update(projects).where(projects.c.id == project).values(location=location)
    if not connection.execute(moved).rowcount:
        connection.execute(insert(projects), {"id": project, "location": location})


def remove(connection: Connection, project: str) -> None:
    """Its conversations and runs go with it."""
    connection.execute(delete(projects).where(projects.c.id == project))
