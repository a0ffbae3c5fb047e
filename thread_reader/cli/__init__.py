"""The command line. Each command imports what it needs, so that `--help` is quick."""

import atexit
import gc
import io
import os
import sys

import typer

from thread_reader.cli import (
    answers,
    closing,
    gm_facts,
    inputs,
    ledger,
    map_drawing,
    maps,
    messages,
    organizations,
    outputs,
    publishing,
    rolls,
    rules,
    rulings,
    start,
    stored_pages,
    team,
    watching,
)
from thread_reader.cli.options import global_options
from thread_reader.errors import UserError

_NO_MEMORY = "This computer ran out of memory; close other programs, or bring in fewer pages at a time."

app = typer.Typer(
    help=(
        "Reads a play-by-post game's threads, checks the turns and drafts the closer. New here? Try: thread-reader demo"
    ),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(global_options)
for commands in (start, inputs, outputs, closing, publishing, rolls, organizations, watching, messages):
    app.add_typer(commands.app)
app.add_typer(answers.app, name="answers")
app.add_typer(stored_pages.app, name="pages")
app.add_typer(ledger.app, name="ledger")
maps.app.add_typer(map_drawing.app)
app.add_typer(maps.app, name="map")
rulings.app.add_typer(gm_facts.app)
rulings.app.add_typer(organizations.ruling_app)
app.add_typer(rulings.app, name="ruling")
app.add_typer(rules.app, name="rules")
app.add_typer(team.app, name="team")


def main() -> None:
    """Runs a command, and turns a UserError or a fault of the computer's into a message and an exit status."""
    # A game is a great many small objects that stay. Looking them over for cycles, often or at exit, finds nothing.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # A Windows console or redirect may otherwise be unable to hold a player's name.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="thread-reader")
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    except MemoryError:
        sys.exit(_NO_MEMORY)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        name = error.filename or "A file"
        sys.exit(f"{name} could not be used ({error.strerror}); check the folder and the free space.")
