"""The tables. A change here needs a migration in `migrations/versions`."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Dialect,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
)


class UtcTime(TypeDecorator[datetime]):
    """Whole seconds since 1970. SQLite's own type would drop the offset, and a late post would compare as on time."""

    impl = Integer
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        if value is not None and value.tzinfo is None:
            raise ValueError(f"{value} has no time zone")
        return None if value is None else int(value.timestamp())

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


metadata = MetaData()

# Each distinct state of a post, and of a page, is stored once. A poll that finds nothing new adds only a capture.
versions = Table(
    "versions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest", String, nullable=False, unique=True),
    Column("post", String, nullable=False),
    Column("author", String, nullable=False),
    Column("author_id", String),
    Column("posted_at", UtcTime, nullable=False),
    Column("times_sure", Boolean, nullable=False),
    Column("markup", Text, nullable=False),
    Column("edited", Boolean, nullable=False),
    Column("edited_at", UtcTime),
    Column("editor", String),
    Column("reason", String),
)
pages = Table(
    "pages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest", String, nullable=False, unique=True),
    Column("forum", String, nullable=False),
    Column("thread", String, nullable=False),
    Column("number", Integer, nullable=False),
    Column("pages", Integer, nullable=False),
    Column("total", Integer),
    Column("first_position", Integer),
    Column("viewer", String, nullable=False),
    Column("route", String, nullable=False),
    Column("whole", Boolean, nullable=False),
)
sightings = Table(
    "sightings",
    metadata,
    Column("page_id", Integer, ForeignKey("pages.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("post", String, nullable=False),
    Column("version_id", Integer, ForeignKey("versions.id")),
    sqlite_with_rowid=False,
)
# `source` is the digest of an imported file, so that a later import can give it a date.
captures = Table(
    "captures",
    metadata,
    Column("page_id", Integer, ForeignKey("pages.id"), primary_key=True),
    Column("at", UtcTime, primary_key=True),
    Column("dated", Boolean, primary_key=True),
    Column("source", String, primary_key=True),
    Column("copy_id", Integer, nullable=False, server_default="0"),
    sqlite_with_rowid=False,
)
# A saved file or a pasted post has one capture, and the `batch` that it came in. A polled page has many, and no batch.
copies = Table(
    "copies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("batch", Integer),
    Column("name", String, nullable=False),
    Column("brought_at", UtcTime),
    Column("file_at", UtcTime),
    Column("clock", UtcTime),
    Column("taken_back", Boolean, nullable=False, server_default="0"),
    Column("html", LargeBinary),
)
revisions = Table(
    "revisions",
    metadata,
    Column("author", String, primary_key=True),
    Column("posted_at", UtcTime, primary_key=True),
    Column("since", UtcTime, primary_key=True),
    Column("markup", Text, nullable=False),
)
sheets = Table(
    "sheets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("round", Integer, nullable=False),
    Column("name", String, nullable=False),
    Column("rows", JSON, nullable=False),
    Column("table", String, nullable=False, server_default="realms"),
    Column("replaced", Boolean, nullable=False, server_default="0"),
    Column("layout", JSON),
)
# What the watcher must remember: robots.txt, a Retry-After, the last poll, the alerts sent.
notes = Table(
    "notes",
    metadata,
    Column("key", String, primary_key=True),
    Column("at", UtcTime, nullable=False),
    Column("text", Text, nullable=False),
)
rulings = Table(
    "rulings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", UtcTime, nullable=False),
    Column("round", Integer, nullable=False),
    Column("kind", String, nullable=False),
    Column("gm", String, nullable=False),
    Column("reason", String, nullable=False),
    Column("player", String),
    Column("post", String),
    Column("line", String),
    Column("nth", Integer, nullable=False),
    Column("code", String),
    Column("value", String, nullable=False),
    Column("undone_at", UtcTime),
    Column("undone_by", String),
)
# A round that is reopened keeps its row.
finals = Table(
    "finals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("round", Integer, nullable=False),
    Column("at", UtcTime, nullable=False),
    Column("gm", String, nullable=False),
    Column("ledger", JSON, nullable=False),
    Column("reports", JSON, nullable=False),
    Column("reopened_at", UtcTime),
    Column("reopened_by", String),
)
# The GM's own text for the closer. The last row for a code holds.
narration = Table(
    "narration",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("round", Integer, nullable=False),
    Column("code", String, nullable=False),
    Column("text", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
)
proofs = Table(
    "proofs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("ruling_id", Integer, ForeignKey("rulings.id"), nullable=False),
    Column("name", String, nullable=False),
    Column("data", LargeBinary, nullable=False),
)
# Every attempt to send a player a message.
messages = Table(
    "messages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("round", Integer, nullable=False),
    Column("player", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("digest", String, nullable=False),
    Column("text", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
    Column("delivered", Boolean, nullable=False),
)
# The map in force, and at most one draft, whose regions the GM is still marking. A draft has no `shapes`.
maps = Table(
    "maps",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String, nullable=False),
    Column("points", JSON, nullable=False),
    Column("details", JSON, nullable=False),
    Column("shapes", LargeBinary),
    Column("picture", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)
