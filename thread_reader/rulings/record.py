"""Puts rulings and their proofs on record, and takes rulings back."""

from collections.abc import Sequence, Set
from dataclasses import replace

from sqlalchemy import Connection

from engine.rulings import Ruling, line_key
from thread_reader import remedies
from thread_reader.errors import UsageError, UserError
from thread_reader.files import MAX_PAGE, too_large
from thread_reader.game_folder import GameFolder
from thread_reader.store.finals import finalized_rounds
from thread_reader.store.proofs import store_proof
from thread_reader.store.rulings import load_rulings, store_ruling, undo_ruling


class FinalizedError(UserError):
    def __init__(self, number: int) -> None:
        super().__init__(
            f"Round {number} is finalized; to change its rulings, ", remedies.REOPEN.format(round=number), "."
        )


class OvertakenError(UserError):
    """Another command or browser tab got there first."""

    def __init__(self, first: Ruling) -> None:
        super().__init__(f"Ruling {first.id}, by {first.gm}, has settled that already; undo it to rule again.")
        self.first = first


def ruling_gm(folder: GameFolder, name: str | None) -> str:
    """Returns the GM of that name, or with no name the only GM."""
    gms = folder.config.game.gms
    fitting = [gm for gm in gms if not name or gm.casefold() == name.casefold()]
    if not fitting or (not name and len(fitting) > 1):
        raise UsageError(f"Say which GM rules, with --gm and one of: {', '.join(gms)}.")
    return fitting[0]


def _subject(ruling: Ruling) -> object:
    """Returns what a ruling decides. Two rulings with one subject would replace or double each other."""
    line = ruling.player, ruling.anchor.post, line_key(ruling.anchor.line or "")
    match ruling.kind:
        case "roll" | "answer":
            return ruling.code
        case "verdict" | "reading" | "secret":
            return line
        case "waive" | "uphold" | "restore":
            return line, ruling.anchor.nth, ruling.code, ruling.value
        case "ledger" if ruling.terms["add"]:
            return ruling.id
        case "ledger":
            return [ruling.terms[name] for name in ("table", "key", "column")]
        case "modifier":
            return ruling.player, ruling.terms["name"].casefold()
        case "hand-over" | "retire":
            return "leaves", ruling.player
    return ruling.kind, line, ruling.code


def record(folder: GameFolder, ruling: Ruling, known: Set[int]) -> Ruling:
    """Stores a ruling, unless one that its maker has not seen, which is any not `known`, has the same subject."""
    with folder.database.writing() as connection:
        if ruling.round in finalized_rounds(connection):
            raise FinalizedError(ruling.round)
        for other in load_rulings(connection):
            if other.id not in known and other.round == ruling.round and _subject(other) == _subject(ruling):
                raise OvertakenError(other)
        return replace(ruling, id=store_ruling(connection, ruling, folder.clock()))


def _in_force(connection: Connection, number: int) -> Ruling:
    ruling = next((ruling for ruling in load_rulings(connection) if ruling.id == number), None)
    if ruling is None:
        raise UserError(f"No ruling {number} is in force; ", remedies.SEE_RULINGS, ".")
    return ruling


def round_of(folder: GameFolder, number: int) -> int:
    """Returns the round of the ruling with that number."""
    return folder.database.read(_in_force, number).round


def _resting_on(first: Ruling, rulings: Sequence[Ruling]) -> list[Ruling]:
    """Returns the later hand-overs and retirements of a realm whose player has it only by the ruling `first`."""
    if first.kind != "hand-over" or first.value.casefold() == str(first.player).casefold():
        return []
    later = (r for r in rulings if r.kind in ("hand-over", "retire") and (r.round, r.id) > (first.round, first.id))
    holder, found = first.value.casefold(), []
    for ruling in sorted(later, key=lambda r: (r.round, r.id)):
        if str(ruling.player).casefold() == holder:
            found.append(ruling)
            holder = ruling.value.casefold() if ruling.kind == "hand-over" else holder
    return found


def undo(folder: GameFolder, number: int, gm: str | None) -> list[Ruling]:
    """Takes a ruling back, with any that mean nothing without it, and returns them all."""
    gm = ruling_gm(folder, gm)
    with folder.database.writing() as connection:
        ruling = _in_force(connection, number)
        undone = [ruling, *_resting_on(ruling, load_rulings(connection))]
        if final := [each.round for each in undone if each.round in finalized_rounds(connection)]:
            raise FinalizedError(final[0])
        for each in undone:
            undo_ruling(connection, each.id, gm, folder.clock())
    return undone


def attach_proofs(folder: GameFolder, post: str, proofs: Sequence[tuple[str, bytes]]) -> list[int]:
    """Keeps what a player has shown in a dispute over a post, all or none. Each is a file's name and contents."""
    if not proofs:
        raise UsageError("Choose a file, or paste what the player wrote.")
    if large := next((name for name, data in proofs if len(data) > MAX_PAGE), None):
        raise too_large(large, MAX_PAGE)
    with folder.database.writing() as connection:
        return [store_proof(connection, post, name, data, folder.clock()) for name, data in proofs]
