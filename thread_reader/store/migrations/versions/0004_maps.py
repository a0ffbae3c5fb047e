"""The GM's map: its picture, a point in each region, and the regions' shapes."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "maps",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("points", sa.JSON, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
        sa.Column("shapes", sa.LargeBinary),
        sa.Column("picture", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
