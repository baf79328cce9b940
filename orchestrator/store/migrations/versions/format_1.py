"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _reference(name: str, *, key: bool = False) -> sa.Column[str]:
    target = sa.ForeignKey(f"{name}s.id", ondelete="CASCADE")
    return sa.Column(name, sa.String, target, nullable=False, primary_key=key, index=not key)


def upgrade() -> None:
    op.create_table(
        "projects",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("location", sa.JSON, nullable=False),
    )
    op.create_table(
        "conversations",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.String, nullable=False, unique=True),
        _reference("project"),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "runs",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.String, nullable=False, unique=True),
        _reference("project"),
        _reference("conversation"),
        sa.Column("owner", sa.String),
        sa.Column("status", sa.String, nullable=False, index=True),
        sa.Column("model", sa.JSON, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("ended_at", sa.Double),
        sa.Column("request", sa.Text, nullable=False),
        sa.Column("answer", sa.Text),
        sa.Column("outcome", sa.Text),
    )
    op.create_table(
        "frames",
        _reference("run", key=True),
        sa.Column("last_seq", sa.Integer, primary_key=True),
        sa.Column("frames", sa.Text, nullable=False),
    )
    op.create_table(
        "transcripts",
        _reference("run", key=True),
        sa.Column("frames", sa.LargeBinary, nullable=False),
        sa.Column("calls", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "proposals",
        _reference("run", key=True),
        sa.Column("changes", sa.LargeBinary, nullable=False),
    )
