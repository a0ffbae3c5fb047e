"""Commands that overrule a verdict, a reading or a finding, or grant an exception."""

from collections.abc import Callable
from inspect import Signature, signature
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from thread_reader.cli.console import inform, show
from thread_reader.cli.options import ConfigOption, GmOption, PlainFormatOption, RoundOption, open_game

if TYPE_CHECKING:
    from engine.rulings import Ruling, RulingKind
    from thread_reader.rulings import RulingMaker

app = typer.Typer(help="Overrule, grant an exception, or enter what only you know.", no_args_is_help=True)

Player = Annotated[str, typer.Argument(help="The player's forum name, or the realm's.")]
Code = Annotated[str, typer.Argument(help="The finding's code, as the summary shows it.")]
Reason = Annotated[str, typer.Option("--reason", help="Why. Only GMs see it.")]
OnlyPlayer = Annotated[str | None, typer.Option("--player", help="Only for this player. By default, for all.")]
On = Annotated[
    str | None,
    typer.Option("--on", help="Which, if there are several: an action's number, a post's, or words of the line."),
]


def report_ruling(ruling: "Ruling", maker: "RulingMaker") -> None:
    from reports.gm.rulings import ruling_text
    from thread_reader.rulings.effects import as_understood, orders_replaced

    inform(f"Ruling {ruling.id}, round {ruling.round}: {ruling_text(ruling, maker.game.setup)}")
    for line in as_understood(maker.folder.snapshot(), ruling) if ruling.kind in ("reading", "secret") else ():
        inform(line)
    if ruling.kind == "reading":
        for line in orders_replaced(maker.lookup.judged, maker.folder.snapshot().judged(ruling.round), ruling):
            inform(line)
    if ruling.kind == "hand-over" and not maker.game.members.has_posted(ruling.value):
        inform(f"No stored post is by {ruling.value}; check that the forum spells the name so.")


def ruling_command(make: Callable[..., "Ruling"]) -> Callable[..., None]:
    """Makes a command of a function that stores a ruling. The options that all share replace its first argument."""

    def command(
        *, reason: Reason, gm: GmOption = None, round_: RoundOption = None, config: ConfigOption = None, **own: object
    ) -> None:
        from thread_reader.rulings import RulingMaker

        maker = RulingMaker(open_game(config), round_, gm, reason)
        report_ruling(make(maker, **own), maker)

    (_, *own), (*shared, _) = (signature(each).parameters.values() for each in (make, command))
    command.__name__, command.__doc__ = make.__name__, make.__doc__
    command.__signature__ = Signature([*own, *shared])  # type: ignore[attr-defined]
    return command


@app.command()
@ruling_command
def verdict(
    maker: "RulingMaker", player: Player, action: int, given: Literal["success", "great-success", "failure", "invalid"]
) -> "Ruling":
    """Give an action's verdict yourself."""
    from engine.findings import Verdict

    return maker.verdict(player, action, Verdict(given))


@app.command()
@ruling_command
def reading(
    maker: "RulingMaker",
    player: Player,
    line: Annotated[str, typer.Argument(help="An action's number, or some words of any line.")],
    meant: Annotated[str, typer.Argument(help='The action as it should have been written, or "none".')],
) -> "Ruling":
    """Correct how a line is read."""
    return maker.reading(player, line, meant)


@app.command()
def confirm(
    number: Annotated[int, typer.Argument(help="The ruling's number.")],
    action: Annotated[int | None, typer.Argument(help="The action that it is on, if its line has several.")] = None,
    reason: Reason = "Confirmed.",
    gm: GmOption = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Confirm a ruling whose line is read otherwise than when you made it."""
    from thread_reader.rulings import RulingMaker
    from thread_reader.rulings.record import round_of

    folder = open_game(config)
    maker = RulingMaker(folder, round_of(folder, number) if round_ is None else round_, gm, reason)
    report_ruling(maker.confirm(number, action), maker)


def _add_settling_command(kind: "RulingKind", purpose: str) -> None:
    @app.command(kind, help=purpose)
    @ruling_command
    def settle(maker: "RulingMaker", player: Player, code: Code, on: On = None) -> "Ruling":
        whole = player.casefold() == "round" and not maker.lookup.player_called(player)
        return maker.settle(kind, None if whole else player, [code.casefold()], on)


_add_settling_command("waive", "Set a finding aside. For one about the whole round, give “round” as the player.")
_add_settling_command("uphold", "Confirm a finding: actions in question become invalid, and the player is told.")


@app.command()
@ruling_command
def edit(maker: "RulingMaker", player: Player, choice: Literal["allow", "void", "restore"], on: On = None) -> "Ruling":
    """Allow a late edit, void the post, or restore its text from before the edit."""
    return maker.edit(player, choice, on)


@app.command()
@ruling_command
def bonus(maker: "RulingMaker", player: Player, actions: int) -> "Ruling":
    """Grant bonus actions for one round."""
    return maker.bonus(player, actions)


@app.command()
@ruling_command
def excuse(maker: "RulingMaker", player: Player) -> "Ruling":
    """Excuse a player's absence from one round."""
    return maker.excuse(player)


def _add_deadline_command(name: str, purpose: str, war: bool) -> None:
    @app.command(name, help=purpose)
    @ruling_command
    def deadline(
        maker: "RulingMaker",
        time: Annotated[str, typer.Argument(help='Like "2026-02-08 18:00", in the game\'s time zone.')],
        player: OnlyPlayer = None,
    ) -> "Ruling":
        from thread_reader.times import parse_time

        return maker.deadline(player, parse_time(time, maker.game.setup.zone, maker.game.now), war)


_add_deadline_command("deadline", "Move the close. The checks for late posts and edits follow it.", war=False)
_add_deadline_command("war-deadline", "Set or move the deadline for war orders.", war=True)


@app.command("list")
def list_(round_: RoundOption = None, form: PlainFormatOption = "text", config: ConfigOption = None) -> None:
    """Show a round's rulings."""
    from reports.formats.render import render
    from reports.gm.rulings import rulings_of
    from thread_reader.rulings.lookup import RoundLookup

    snapshot = open_game(config).snapshot()
    number = RoundLookup(snapshot, round_).number
    show(render("rulings", {"round": number, "rulings": rulings_of(number, snapshot.game.setup)}, form))


@app.command()
def undo(number: int, gm: GmOption = None, config: ConfigOption = None) -> None:
    """Take a ruling back."""
    from thread_reader import rulings
    from thread_reader.house_rules.wordings import drop_wording

    for undone in rulings.undo(folder := open_game(config), number, gm):
        inform(f"Ruling {undone.id} is undone.")
    for line in drop_wording(folder, number):
        inform(line)
