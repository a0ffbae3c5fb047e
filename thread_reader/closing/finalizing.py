"""Freezing a round, and opening it again."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from engine.ledger.frozen import to_frozen
from engine.remedies import GmMessage
from reports.gm.summary import summary_report
from reports.wording import players_named
from thread_reader import remedies
from thread_reader.closing.agenda import is_plainly_invalid
from thread_reader.closing.closers import narration
from thread_reader.closing.round_reports import REPORTS, as_judged_today, corrections
from thread_reader.errors import UserError
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.rulings import ruling_gm
from thread_reader.store.finals import finalized_rounds, reopen_final, store_final


@dataclass(frozen=True)
class Undecided:
    """Something still open in a round. `code` is that of the finding, the roll, the question or the gap.

    A finding that `stands` is a plain breach of the rules, which needs no ruling.
    """

    kind: Literal["finding", "action", "roll", "question", "gap", "text", "round"]
    text: str
    player: str | None = None
    code: str | None = None
    stands: bool = False


def _refuse_if_later_finalized(number: int, finalized: Collection[int]) -> None:
    if (last := max(finalized, default=number)) > number:
        raise UserError(
            f"Round {last} is finalized, and its tables rest on round {number}; ",
            remedies.REOPEN.format(round=last),
            ".",
        )


def _refuse_out_of_order(snapshot: Snapshot, number: int, finalized: Collection[int]) -> None:
    if number in finalized:
        raise UserError(f"Round {number} is already finalized; ", remedies.UNDO_FINALIZING.format(round=number), ".")
    _refuse_if_later_finalized(number, finalized)
    if finalized and (skipped := [each for each in snapshot.judged_numbers if max(finalized) < each < number]):
        raise UserError(
            f"Round {max(finalized)} is finalized but round {skipped[0]} is not; ",
            remedies.FINALIZE_FIRST.format(round=skipped[0]),
            ".",
        )


def round_to_finalize(snapshot: Snapshot, number: int | None) -> int:
    """Returns the round if it can be finalized: by default the one after the last finalized, or the latest closed."""
    game, finalized = snapshot.game, snapshot.finals
    if number is None and finalized:
        number = next((each for each in snapshot.judged_numbers if each > max(finalized)), max(finalized))
    elif number is None:
        number = next((round_.number for round_ in reversed(game.judged_rounds) if game.is_closed(round_)), None)
    judged = snapshot.judged(number)
    number = judged.round.number
    _refuse_out_of_order(snapshot, number, finalized)
    if not judged.closed:
        raise UserError(
            f"Round {number} is still open; post its closing notice (",
            remedies.CLOSING_NOTICE,
            "), bring the pages in, and try again.",
        )
    if judged.open_for:
        waiting = players_named(judged.open_for)
        raise UserError(f"Round {number} is still open for {waiting}; wait until that deadline has passed.")
    return number


def _in_the_round(snapshot: Snapshot, number: int) -> Iterator[Undecided]:
    judged = snapshot.judged(number)
    data = summary_report(judged, snapshot.context)
    for item in data["needs_gm"]:
        yield Undecided("finding", item["message"], item["player"], item["code"], is_plainly_invalid(item))
    for item in (item for item in data["to_resolve"] if not item["told_in_closer"]):
        waits = f"waits for {item['waits_for']}" if item["waits_for"] else "is yours to decide"
        yield Undecided("action", f"{item['label']} {waits}.", item["player"])
    yield from (Undecided("roll", f"A roll is owed: {roll.label}.", code=roll.code) for roll in judged.rolls_owed)
    yield from (Undecided("question", question.text, code=question.code) for question in judged.questions)


def _before_the_round(snapshot: Snapshot, number: int) -> Iterator[Undecided]:
    before = max((each for each in snapshot.judged_numbers if each < number), default=None)
    if before is not None and before not in snapshot.finals:
        yield Undecided("round", f"Round {before} is not finalized; its results are frozen into this round's tables.")
    elif before is not None and corrections(snapshot, before):
        yield Undecided(
            "round",
            GmMessage(f"Round {before} has corrections on offer; ", remedies.SEE_ROUND.format(round=before), "."),
        )


def undecided(snapshot: Snapshot, number: int) -> list[Undecided]:
    own = narration(snapshot, number)
    return [
        *_before_the_round(snapshot, number),
        *_in_the_round(snapshot, number),
        *(Undecided("gap", f"A gap in the closer: {gap.within or gap.draft}", code=gap.code) for gap in own.gaps),
        *(Undecided("text", f"Your text has lost its place: “{text}”", code=c) for c, text in own.unplaced.items()),
    ]


def finalize(
    folder: GameFolder, number: int | None, gm: str | None, confirmed: bool = False, seen: Snapshot | None = None
) -> int:
    """Freezes a round and returns its number. `seen` is the game as the GM confirmed it, and is what is frozen."""
    snapshot, gm = seen or folder.snapshot(), ruling_gm(folder, gm)
    number = round_to_finalize(snapshot, number)
    if not confirmed and undecided(snapshot, number):
        raise UserError(
            f"Round {number} was not finalized; settle what is undecided, or ", remedies.CONFIRM_FINALIZING, "."
        )
    reports = {name: as_judged_today(snapshot, name, number) for name in REPORTS}
    with folder.database.writing() as connection:
        _refuse_out_of_order(snapshot, number, finalized_rounds(connection))
        store_final(connection, number, gm, folder.clock(), to_frozen(snapshot.judged(number).closing), reports)
    return number


def reopen(folder: GameFolder, number: int | None, gm: str | None) -> int:
    """Reopens a finalized round, by default the last, and returns its number."""
    gm = ruling_gm(folder, gm)
    with folder.database.writing() as connection:
        finalized = finalized_rounds(connection)
        if not finalized:
            raise UserError("No round is finalized, so there is none to reopen.")
        number = max(finalized) if number is None else number
        if number not in finalized:
            raise UserError(f"Round {number} is not finalized; the last that is, is round {max(finalized)}.")
        _refuse_if_later_finalized(number, finalized)
        reopen_final(connection, number, gm, folder.clock())
    return number
