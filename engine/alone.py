"""Judges one post with no game around it: the ledger holds only what the post states."""

from dataclasses import replace
from datetime import UTC, datetime

from engine.dice.audit import audit
from engine.dice.log import DiceLog
from engine.dice.modifiers import Account
from engine.dice.throws import RoundDice
from engine.evidence import Address, Evidence
from engine.judged import JudgedTurn
from engine.outcome import Throw
from engine.pack import Pack
from engine.realm import Realm
from engine.rounds import Round
from engine.setup import Setup
from engine.sheets import first_ledger
from engine.sitting import sitting_for
from engine.timeline import Timeline
from engine.turn import Entry, Turn, TurnPost, make_turn
from engine.verdicts import judge_alone
from grammar.reading import Reading


class _OwnDice(RoundDice):
    """Only the rolls that the post itself shows."""

    def throw(self, entry: Entry, turn: Turn, account: Account) -> Throw:
        return audit(entry, turn, account, None)


def judge_post(reading: Reading, pack: Pack) -> JudgedTurn:
    """A procedure can tell that it works on a single post by `Deed.alone`."""
    if not pack.plain_orders:
        return judge_alone(reading, pack)
    timeline = Timeline(Evidence((), (), Address), Setup(pack), datetime.min.replace(tzinfo=UTC))
    dice = _OwnDice(DiceLog(timeline), Round(reading.round or 0), None)
    turn = make_turn(pack, Realm("", reading.realm), None, False, [TurnPost("", reading)])
    sitting = sitting_for(pack)(pack, first_ledger(pack), [turn], dice, ())
    (judged,) = sitting.run()
    return replace(judged, findings=[*judged.findings, *sitting.findings])
