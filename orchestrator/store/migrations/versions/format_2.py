"""The HTTP status of what ended a run, for a process that did not see it happen."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("runs", sa.Column("error_status", sa.Integer))
