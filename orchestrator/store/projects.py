"""Where each project was last seen: a name in the projects folder, or an absolute path."""

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from orchestrator.store.schema import projects

# Built once, as they stand between a request and its first frame.
_LOCATION = select(projects.c.location).where(projects.c.id == bindparam("project"))
_MOVE = update(projects).where(projects.c.id == bindparam("project"))


def location_of(connection: Connection, project: str) -> str | None:
    location: str | None = connection.scalar(_LOCATION, {"project": project})
    return location


def place(connection: Connection, project: str, location: str) -> None:
    if not connection.execute(_MOVE, {"project": project, "location": location}).rowcount:
        connection.execute(insert(projects), {"id": project, "location": location})


def remove(connection: Connection, project: str) -> None:
    """Its conversations and runs go with it."""
    connection.execute(delete(projects).where(projects.c.id == project))
