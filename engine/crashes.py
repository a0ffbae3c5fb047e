"""Confines a crash in our own code to the post or the action that set it off."""

import logging
from collections.abc import Callable, Iterable

from engine.findings import Finding, Verdict
from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.rules.table_schema import REALMS

LOG = logging.getLogger("thread-reader")
# With no handler at all, Python would print each traceback.
LOG.addHandler(logging.NullHandler())
# The columns that say who or what a row is, which does not hang on any one action.
_IDENTITY = ("realm", "aliases", "ruler", "retired", "name")


def log_crash(what: str) -> None:
    """Logs the traceback of the exception that is being handled."""
    LOG.exception("Thread Reader broke while %s.", what)


def crash_finding(what: str, error: Exception, actions: tuple[int, ...] = ()) -> Finding:
    """Logs a crash, and returns the finding that tells the GM of it."""
    what = what.replace("_", " ")
    log_crash(f"making the {what} check")
    message = f"The {what} check broke ({type(error).__name__}: {error}). Please check this by hand."
    return Finding("check-failed", "warning", message, actions, Verdict.GM_DECIDES if actions else None)


def run_guarded(what: str, check: Callable[[], Iterable[Finding]]) -> list[Finding]:
    """Returns a check's findings, or one that reports its crash."""
    try:
        return list(check())
    except Exception as error:
        return [crash_finding(what, error)]


def rows_written_by(writer: LedgerWriter) -> list[Row]:
    """Returns the rows in which a writer has set a value."""
    rows = (row for table in writer.ledger.tables for row in writer.ledger.rows(table))
    return [row for row in rows if any(fact.source == writer.source for fact in row.facts.values())]


def make_unknown(writer: LedgerWriter, rows: Iterable[Row]) -> None:
    """Makes unknown all that a broken step may have changed or left undone in some rows, but for names and the map."""
    for row in rows:
        for column in writer.ledger.tables[row.table].value_columns:
            is_name = column.id in _IDENTITY and (row.table == REALMS or column.type != "realm")
            if column.id in writer.current(row).facts and not (is_name or column.lists_regions):
                writer.set(row, column.id, None)
