"""Judges one post with no game around it: the ledger holds only what the post states."""

from dataclasses import replace
from datetime import UTC, datetime

from engine.dice.audit import audit
from engine.dice.log import DiceLog
from engine.dice.modifiers import ModifierBreakdown
from engine.dice.round_dice import RoundDice
from engine.evidence.copies import Address, Evidence
from engine.ledger.realm import Realm
from engine.ledger.sheets import first_ledger
from engine.packs.loading import resolver_for
from engine.resolve.inputs import round_inputs
from engine.rounds.rounds import Round
from engine.rules.pack import Pack
from engine.setup import Setup
from engine.turns.outcome import AuditedRoll
from engine.turns.timeline import Timeline
from engine.turns.turn import Entry, Turn, TurnPost, make_turn
from engine.verdicts.results import JudgedTurn
from engine.verdicts.verdicts import judge_alone
from grammar.reading import Reading


class _OwnDice(RoundDice):
    """Only the rolls that the post itself shows."""

    def audit_roll(self, entry: Entry, turn: Turn, account: ModifierBreakdown) -> AuditedRoll:
        return audit(entry, turn, account, None)


def judge_post(reading: Reading, pack: Pack) -> JudgedTurn:
    """A procedure can tell that it works on a single post by `Deed.alone`."""
    if not pack.has_own_reader:
        return judge_alone(reading, pack)
    timeline = Timeline(Evidence((), (), Address), Setup(pack), datetime.min.replace(tzinfo=UTC))
    log, round_ = DiceLog(timeline), Round(reading.round or 0)
    turn = make_turn(pack, Realm("", reading.realm), None, False, [TurnPost("", reading)])
    inputs = round_inputs(log, round_, None, first_ledger(pack), [turn])
    resolver = resolver_for(pack)(replace(inputs, dice=_OwnDice(log, round_, None)))
    (judged,) = resolver.run()
    return replace(judged, findings=[*judged.findings, *resolver.state.findings])
