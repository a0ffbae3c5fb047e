"""Captures, sightings, edit histories, sheets, rulings and the watcher's notes."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "versions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("digest", sa.String, nullable=False, unique=True),
        *(sa.Column(name, sa.String, nullable=False) for name in ("post", "author")),
        *(sa.Column(name, sa.String) for name in ("author_id", "editor", "reason")),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("times_sure", "edited")),
        sa.Column("posted_at", sa.Integer, nullable=False),
        sa.Column("edited_at", sa.Integer),
        sa.Column("markup", sa.Text, nullable=False),
    )
    op.create_table(
        "pages",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("digest", sa.String, nullable=False, unique=True),
        *(sa.Column(name, sa.String, nullable=False) for name in ("forum", "thread", "viewer", "route")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("number", "pages")),
        *(sa.Column(name, sa.Integer) for name in ("total", "first_position")),
        sa.Column("whole", sa.Boolean, nullable=False),
    )
    op.create_table(
        "sightings",
        sa.Column("page_id", sa.Integer, sa.ForeignKey("pages.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("post", sa.String, nullable=False),
        sa.Column("version_id", sa.Integer, sa.ForeignKey("versions.id")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "captures",
        sa.Column("page_id", sa.Integer, sa.ForeignKey("pages.id"), primary_key=True),
        sa.Column("at", sa.Integer, primary_key=True),
        sa.Column("dated", sa.Boolean, primary_key=True),
        sa.Column("source", sa.String, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "revisions",
        sa.Column("author", sa.String, primary_key=True),
        *(sa.Column(name, sa.Integer, primary_key=True) for name in ("posted_at", "since")),
        sa.Column("markup", sa.Text, nullable=False),
    )
    op.create_table(
        "sheets",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("rows", sa.JSON, nullable=False),
    )
    op.create_table(
        "notes",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("at", sa.Integer, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "rulings",
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("at", "round", "nth")),
        *(sa.Column(name, sa.String, nullable=False) for name in ("kind", "gm", "reason", "value")),
        *(sa.Column(name, sa.String) for name in ("player", "post", "line", "code", "undone_by")),
        sa.Column("undone_at", sa.Integer),
    )
