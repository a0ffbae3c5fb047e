import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine
from sqlalchemy.exc import StatementError

from tests.support.commands import cli
from tests.support.games import turn
from thread_reader import UserError, summarize
from thread_reader.importing.pages import import_pages
from thread_reader.store import schema
from thread_reader.store.database import MIGRATIONS, Database, migrate

KILLED_IMPORT = """
import os, sys
from sqlalchemy import Engine, event
from thread_reader.cli import main

left = int(sys.argv.pop(1))

@event.listens_for(Engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    global left
    left -= statement.lstrip().startswith(("INSERT", "CREATE"))
    if left == 0:
        os._exit(9)

main()
"""


@pytest.fixture
def pages(table, forum):
    table.open(1)
    for player in range(12):
        forum.post(f"P{player}", turn("[Mil] Raise a unit", "They drill. " * 300))
    return table.write_pages()


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_the_migrations_give_the_schema_of_a_new_database(tmp_path):
    def described(connection):
        tables = connection.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE type = 'table'")
        return {name: [word in sql for word in ("WITHOUT ROWID", "AUTOINCREMENT")] for name, sql in tables}

    with create_engine("sqlite://").begin() as migrated:
        migrate(migrated)
        context = MigrationContext.configure(migrated, opts={"compare_server_default": True})
        assert compare_metadata(context, schema.metadata) == []
        assert described(migrated) == Database(tmp_path / "game.sqlite").read(described)


def test_a_time_without_a_zone_is_refused(table):
    with pytest.raises(StatementError, match="no time zone"):
        table.folder.notes.put("key", datetime.fromisoformat("2025-01-01 12:00"))


@pytest.mark.parametrize("writes", [3, 8, 10, 12, 15])
def test_a_command_that_dies_mid_write_leaves_whole_pages_only(table, forum, pages, writes):
    path = table.folder.database.path
    path.unlink()
    command = ["import", str(pages), "--seen-at", forum.now.isoformat()]
    assert subprocess.run([sys.executable, "-c", KILLED_IMPORT, str(writes), *command], cwd=table.home).returncode == 9
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    table.configure()
    assert len(table.folder.snapshot().game.histories) in (0, 5)
    import_pages(table.folder, [pages], forum.now)
    assert len(table.summary()["turns"]) == 12


def test_a_full_disk_loses_nothing(table, forum, pages, monkeypatch):
    import_pages(table.folder, [pages / "71-1.html"], forum.now)
    connect = sqlite3.connect

    def cramped(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        assert "disk is full" in str(import_pages(table.folder, [pages], forum.now).refused[0].error)
    assert len(table.folder.snapshot().game.histories) == 5
    assert import_pages(table.folder, [pages], forum.now).new_versions == 8


def test_commands_at_once_on_a_new_database(table, forum, pages):
    table.folder.database.path.unlink()
    commands = [("import", pages, "--seen-at", forum.now.isoformat())] * 3 + [("backup", "copy.sqlite")]
    with ThreadPoolExecutor(4) as pool:
        assert [done.returncode for done in pool.map(lambda words: cli(*words, cwd=table.home), commands)] == [0] * 4
    assert sql(table.folder.database.path, "SELECT count(*) FROM versions") == [(13,)]
    assert sql(table.home / "copy.sqlite", "PRAGMA integrity_check") == [("ok",)]


def test_a_backup_is_the_game(table, forum, pages):
    import_pages(table.folder, [pages], forum.now)
    before = table.summary()
    assert cli("backup", cwd=table.home).returncode == 0
    next((table.home / "backups").iterdir()).replace(table.folder.database.path)
    assert summarize(table.home / "config.toml") == before


def test_a_newer_database_is_refused_untouched(table):
    path = table.folder.database.path
    sql(path, "UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    with pytest.raises(UserError, match="newer Thread Reader"):
        Database(path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    (tmp_path / "game.sqlite").write_text("my notes " * 99)
    with pytest.raises(UserError, match="no Thread Reader game"):
        Database(tmp_path / "game.sqlite")
    assert (tmp_path / "game.sqlite").read_text() == "my notes " * 99


def test_a_migration_takes_a_backup_first_and_one_that_fails_changes_nothing(table, tmp_path):
    path, later = table.folder.database.path, shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    (revision,) = sql(path, "SELECT version_num FROM alembic_version")[0]
    script = (
        "from alembic import op\nrevision, down_revision = '9000', "
        f"'{revision}'\ndef upgrade():\n    op.drop_table('notes')\n    1 / 0\n"
    )
    (later / "versions" / "9000_later.py").write_text(script)
    with pytest.raises(ZeroDivisionError):
        Database(path, later)
    assert sql(path, "SELECT * FROM notes") == sql(tmp_path / "game-before-9000.sqlite", "SELECT * FROM notes") == []
