"""Sheets for every table of the ledger, finalized rounds, the GM's own text, proofs, and the messages sent."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _convert_sheets() -> None:
    """Until now only the last sheet of a round counted, and a row had a fixed shape."""
    sheets = sa.table("sheets", sa.column("id"), sa.column("round"), sa.column("rows", sa.JSON), sa.column("replaced"))
    stored = op.get_bind().execute(sa.select(sheets).order_by(sheets.c.id)).all()
    last = {sheet.round: sheet.id for sheet in stored}
    for sheet in stored:
        rows = [
            {name: value for name, value in {**row, **row["scores"]}.items() if value and name != "scores"}
            for row in sheet.rows
        ]
        op.execute(
            sheets.update().where(sheets.c.id == sheet.id).values(rows=rows, replaced=last[sheet.round] != sheet.id)
        )


def upgrade() -> None:
    op.add_column("sheets", sa.Column("table", sa.String, nullable=False, server_default="realms"))
    op.add_column("sheets", sa.Column("replaced", sa.Boolean, nullable=False, server_default="0"))
    op.add_column("sheets", sa.Column("layout", sa.JSON))
    _convert_sheets()
    op.create_table(
        "finals",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("at", sa.Integer, nullable=False),
        sa.Column("gm", sa.String, nullable=False),
        sa.Column("ledger", sa.JSON, nullable=False),
        sa.Column("reports", sa.JSON, nullable=False),
        sa.Column("reopened_at", sa.Integer),
        sa.Column("reopened_by", sa.String),
    )
    op.create_table(
        "narration",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("code", sa.String, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("at", sa.Integer, nullable=False),
    )
    op.create_table(
        "proofs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("ruling_id", sa.Integer, sa.ForeignKey("rulings.id"), nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "messages",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("player", sa.String, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("at", sa.Integer, nullable=False),
        sa.Column("delivered", sa.Boolean, nullable=False),
    )
