"""Commands by which the GM has the last word."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thread_reader.cli.shared import ConfigOption, PlainFormat, PlainFormatOption, RoundOption, open_game, show, tell
from thread_reader.errors import UserError

if TYPE_CHECKING:
    from engine.rulings import Kind, Ruling
    from thread_reader.bench import Bench

app = typer.Typer(help="Overrule a reading, a verdict or a finding, or grant an exception.", no_args_is_help=True)

Player = Annotated[str, typer.Argument(help="The player's forum name, or the realm's.")]
Code = Annotated[str, typer.Argument(help="The finding's code, as the summary shows it.")]
Reason = Annotated[str, typer.Option("--reason", help="Why. Only GMs see it.", show_default=False)]
Gm = Annotated[str | None, typer.Option("--gm", help="Who rules, if the game has several GMs.", show_default=False)]
On = Annotated[
    str | None,
    typer.Option("--on", help="Which, if there are several: an action's number, a post's, or words of the line."),
]


class Given(StrEnum):
    SUCCESS = "success"
    GREAT_SUCCESS = "great-success"
    FAILURE = "failure"
    INVALID = "invalid"


class EditChoice(StrEnum):
    ALLOW = "allow"
    VOID = "void"
    RESTORE = "restore"


def _rule(
    context: typer.Context,
    config: Path | None,
    round_: int | None,
    gm: str | None,
    reason: str,
    make: Callable[["Bench"], "Ruling"],
) -> None:
    from reports.wording import ruling_text
    from thread_reader.bench import Bench

    bench = Bench(open_game(context, config), round_, gm, reason)
    ruling = make(bench)
    tell(f"Ruling {ruling.id}, round {ruling.round}: {ruling_text(ruling, bench.game.setup)}")


@app.command()
def verdict(
    context: typer.Context,
    player: Player,
    action: int,
    given: Given,
    reason: Reason,
    gm: Gm = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Give an action's verdict yourself."""
    from engine.findings import Verdict

    _rule(context, config, round_, gm, reason, lambda bench: bench.verdict(player, action, Verdict(given)))


@app.command()
def reading(
    context: typer.Context,
    player: Player,
    line: Annotated[str, typer.Argument(help="An action's number, or some words of any line.")],
    meant: Annotated[str, typer.Argument(help='The action as it should have been written, or "none".')],
    reason: Reason,
    gm: Gm = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Correct how a line is read."""
    _rule(context, config, round_, gm, reason, lambda bench: bench.reading(player, line, meant))


def _settling_command(kind: "Kind", purpose: str) -> None:
    @app.command(kind, help=purpose)
    def settle(
        context: typer.Context,
        player: Player,
        code: Code,
        reason: Reason,
        on: On = None,
        gm: Gm = None,
        round_: RoundOption = None,
        config: ConfigOption = None,
    ) -> None:
        _rule(context, config, round_, gm, reason, lambda bench: bench.settle(kind, player, [code.casefold()], on))


_settling_command("waive", "Set a finding aside.")
_settling_command("uphold", "Confirm a finding: actions in question become invalid, and the player is told.")


@app.command()
def edit(
    context: typer.Context,
    player: Player,
    choice: EditChoice,
    reason: Reason,
    on: On = None,
    gm: Gm = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Allow a late edit, void the post, or restore its text from before the edit."""
    _rule(context, config, round_, gm, reason, lambda bench: bench.edit(player, choice, on))


@app.command()
def bonus(
    context: typer.Context,
    player: Player,
    actions: int,
    reason: Reason,
    gm: Gm = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Grant bonus actions for one round."""
    _rule(context, config, round_, gm, reason, lambda bench: bench.bonus(player, actions))


@app.command()
def excuse(
    context: typer.Context,
    player: Player,
    reason: Reason,
    gm: Gm = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Excuse a player's absence from one round."""
    _rule(context, config, round_, gm, reason, lambda bench: bench.excuse(player))


@app.command()
def deadline(
    context: typer.Context,
    time: Annotated[str, typer.Argument(help='Like "2026-02-08 18:00", in the game\'s time zone.')],
    reason: Reason,
    player: Annotated[str | None, typer.Option(help="Only for this player. By default, for all.")] = None,
    gm: Gm = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Move the close. The checks for late posts and edits follow it."""
    from thread_reader.times import parse_time

    _rule(
        context,
        config,
        round_,
        gm,
        reason,
        lambda bench: bench.deadline(player, parse_time(time, bench.game.setup.zone, bench.game.now)),
    )


@app.command("list")
def list_(
    context: typer.Context,
    round_: RoundOption = None,
    form: PlainFormatOption = PlainFormat.TEXT,
    config: ConfigOption = None,
) -> None:
    """Show a round's rulings."""
    from reports.render import render
    from reports.summary import rulings_of

    snapshot = open_game(context, config).snapshot()
    number = snapshot.round(round_).number
    show(render("rulings", {"round": number, "rulings": rulings_of(number, snapshot.game.setup)}, form))


@app.command()
def undo(context: typer.Context, number: int, gm: Gm = None, config: ConfigOption = None) -> None:
    """Take a ruling back."""
    from thread_reader.bench import ruling_gm
    from thread_reader.store.rulings import undo_ruling

    folder = open_game(context, config)
    with folder.database.writing() as connection:
        if not (0 < number < 2**31 and undo_ruling(connection, number, ruling_gm(folder, gm), folder.clock())):
            raise UserError(f"No ruling {number} is in force; `thread-reader ruling list` shows those that are.")
    tell(f"Ruling {number} is undone.")
