"""Commands by which the GM has the last word."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thread_reader.cli.shared import (
    ConfigOption,
    GmOption,
    PlainFormat,
    PlainFormatOption,
    RoundOption,
    open_game,
    show,
    tell,
)

if TYPE_CHECKING:
    from engine.rulings import Kind, Ruling
    from thread_reader.rulings import RulingMaker

app = typer.Typer(help="Overrule, grant an exception, or enter what only you know.", no_args_is_help=True)

Player = Annotated[str, typer.Argument(help="The player's forum name, or the realm's.")]
Code = Annotated[str, typer.Argument(help="The finding's code, as the summary shows it.")]
Reason = Annotated[str, typer.Option("--reason", help="Why. Only GMs see it.", show_default=False)]
OnlyPlayer = Annotated[str | None, typer.Option("--player", help="Only for this player. By default, for all.")]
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


def tell_ruling(ruling: "Ruling", bench: "RulingMaker") -> None:
    from reports.gm.rulings import ruling_text

    tell(f"Ruling {ruling.id}, round {ruling.round}: {ruling_text(ruling, bench.game.setup)}")


def rule(
    context: typer.Context,
    config: Path | None,
    round_: int | None,
    gm: str | None,
    reason: str,
    make: Callable[["RulingMaker"], "Ruling"],
) -> "RulingMaker":
    from thread_reader.rulings import RulingMaker

    bench = RulingMaker(open_game(context, config), round_, gm, reason)
    tell_ruling(make(bench), bench)
    return bench


@app.command()
def verdict(
    context: typer.Context,
    player: Player,
    action: int,
    given: Given,
    reason: Reason,
    gm: GmOption = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Give an action's verdict yourself."""
    from engine.findings import Verdict

    rule(context, config, round_, gm, reason, lambda bench: bench.verdict(player, action, Verdict(given)))


@app.command()
def reading(
    context: typer.Context,
    player: Player,
    line: Annotated[str, typer.Argument(help="An action's number, or some words of any line.")],
    meant: Annotated[str, typer.Argument(help='The action as it should have been written, or "none".')],
    reason: Reason,
    gm: GmOption = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Correct how a line is read."""
    rule(context, config, round_, gm, reason, lambda bench: bench.reading(player, line, meant))


def _settling_command(kind: "Kind", purpose: str) -> None:
    @app.command(kind, help=purpose)
    def settle(
        context: typer.Context,
        player: Player,
        code: Code,
        reason: Reason,
        on: On = None,
        gm: GmOption = None,
        round_: RoundOption = None,
        config: ConfigOption = None,
    ) -> None:
        def make(bench: "RulingMaker") -> "Ruling":
            whole = player.casefold() == "round" and not bench.lookup.player_called(player)
            return bench.settle(kind, None if whole else player, [code.casefold()], on)

        rule(context, config, round_, gm, reason, make)


_settling_command("waive", "Set a finding aside. For one about the whole round, give “round” as the player.")
_settling_command("uphold", "Confirm a finding: actions in question become invalid, and the player is told.")


@app.command()
def edit(
    context: typer.Context,
    player: Player,
    choice: EditChoice,
    reason: Reason,
    on: On = None,
    gm: GmOption = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Allow a late edit, void the post, or restore its text from before the edit."""
    rule(context, config, round_, gm, reason, lambda bench: bench.edit(player, choice, on))


@app.command()
def bonus(
    context: typer.Context,
    player: Player,
    actions: int,
    reason: Reason,
    gm: GmOption = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Grant bonus actions for one round."""
    rule(context, config, round_, gm, reason, lambda bench: bench.bonus(player, actions))


@app.command()
def excuse(
    context: typer.Context,
    player: Player,
    reason: Reason,
    gm: GmOption = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Excuse a player's absence from one round."""
    rule(context, config, round_, gm, reason, lambda bench: bench.excuse(player))


def _deadline_command(name: str, purpose: str, war: bool) -> None:
    @app.command(name, help=purpose)
    def deadline(
        context: typer.Context,
        time: Annotated[str, typer.Argument(help='Like "2026-02-08 18:00", in the game\'s time zone.')],
        reason: Reason,
        player: OnlyPlayer = None,
        gm: GmOption = None,
        round_: RoundOption = None,
        config: ConfigOption = None,
    ) -> None:
        from thread_reader.times import parse_time

        def make(bench: "RulingMaker") -> "Ruling":
            return bench.deadline(player, parse_time(time, bench.game.setup.zone, bench.game.now), war)

        rule(context, config, round_, gm, reason, make)


_deadline_command("deadline", "Move the close. The checks for late posts and edits follow it.", war=False)
_deadline_command("war-deadline", "Set or move the deadline for war orders.", war=True)


@app.command("list")
def list_(
    context: typer.Context,
    round_: RoundOption = None,
    form: PlainFormatOption = PlainFormat.TEXT,
    config: ConfigOption = None,
) -> None:
    """Show a round's rulings."""
    from reports.formats.render import render
    from reports.gm.rulings import rulings_of
    from thread_reader.rulings.lookup import RoundLookup

    snapshot = open_game(context, config).snapshot()
    number = RoundLookup(snapshot, round_).number
    show(render("rulings", {"round": number, "rulings": rulings_of(number, snapshot.game.setup)}, form))


@app.command()
def undo(context: typer.Context, number: int, gm: GmOption = None, config: ConfigOption = None) -> None:
    """Take a ruling back."""
    from thread_reader import rulings

    rulings.undo(open_game(context, config), number, gm)
    tell(f"Ruling {number} is undone.")
