"""A numbered copy for each saved page, pasted post and polled page, so that the GM can list it and take it back."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_CAPTURES = (
    "SELECT page_id, at, dated, source, route, thread, number FROM captures "
    "JOIN pages ON pages.id = page_id ORDER BY at, thread, number, page_id"
)


def _number_the_captures(copies: sa.Table) -> None:
    """What came in together was not recorded, so pages that share a time are taken for one batch."""
    connection = op.get_bind()
    numbers: dict[object, int] = {}
    batches: dict[object, int] = {}
    rows, links = [], []
    for capture in connection.execute(sa.text(_CAPTURES)).all():
        polled = capture.route == "poll"
        key = (capture.thread, capture.number) if polled else tuple(capture)
        if key not in numbers:
            numbers[key] = len(numbers) + 1
            sitting = key if capture.route == "paste" else (capture.at, capture.dated)
            batch = None if polled else batches.setdefault(sitting, len(batches) + 1)
            rows.append({"id": numbers[key], "batch": batch, "name": f"{capture.thread} {capture.number}" * polled})
        links.append({**capture._asdict(), "copy_id": numbers[key]})
    if rows:
        connection.execute(copies.insert(), rows)
        same = "page_id = :page_id AND at = :at AND dated = :dated AND source = :source"
        connection.execute(sa.text(f"UPDATE captures SET copy_id = :copy_id WHERE {same}"), links)


def upgrade() -> None:
    copies = op.create_table(
        "copies",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("batch", sa.Integer),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("brought_at", sa.Integer),
        sa.Column("file_at", sa.Integer),
        sa.Column("clock", sa.Integer),
        sa.Column("taken_back", sa.Boolean, nullable=False, server_default="0"),
        sa.Column("html", sa.LargeBinary),
    )
    op.add_column("captures", sa.Column("copy_id", sa.Integer, nullable=False, server_default="0"))
    _number_the_captures(copies)
