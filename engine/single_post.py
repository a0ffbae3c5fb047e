"""Judges one post with no game around it: the ledger holds only what the post states."""

from dataclasses import replace
from datetime import UTC, datetime

from engine.dice.audit import audit
from engine.dice.log import DiceLog
from engine.dice.modifiers import ModifierBreakdown
from engine.dice.round_dice import RoundDice
from engine.evidence.copies import Address, Evidence
from engine.findings import Finding
from engine.ledger.realm import Realm
from engine.ledger.sheets import first_ledger
from engine.pack_loading import resolver_for
from engine.resolve.handler import ActionHandler
from engine.resolve.inputs import round_inputs
from engine.resolve.resolver import RoundResolver
from engine.rounds.rounds import Round
from engine.rules.pack import Pack
from engine.setup import Setup
from engine.turns.merge_posts import make_turn
from engine.turns.outcome import AuditedRoll
from engine.turns.timeline import Timeline
from engine.turns.turn import Entry, Turn, TurnPost
from engine.verdicts.results import JudgedTurn
from engine.verdicts.verdicts import what_it_needs
from grammar.reading import Reading


class OwnDice(RoundDice):
    """Knows only the rolls that the post itself shows."""

    def audit_roll(self, entry: Entry, turn: Turn, breakdown: ModifierBreakdown) -> AuditedRoll:
        return audit(entry, turn, breakdown, None)


class _UncheckedHandler(ActionHandler):
    """Lists an action's prerequisites as unchecked."""

    def check(self) -> None:
        if self.entry.rule.needs:
            self.unchecked.append(what_it_needs(self.entry.rule.needs))


class _SharedChecksResolver(RoundResolver):
    """Runs only the checks that every game shares."""

    default_handler = _UncheckedHandler


def empty_dice_log(setup: Setup) -> DiceLog:
    return DiceLog(Timeline(Evidence((), (), Address), setup, datetime.min.replace(tzinfo=UTC)))


def judge_post(reading: Reading, pack: Pack, faults: tuple[Finding, ...] = ()) -> JudgedTurn:
    """Resolves a round that holds this one post. A handler can tell that by `is_single_post`."""
    # Only a pack's own reader takes facts from a post. Without those, its handlers have nothing to check against.
    resolver_type = resolver_for(pack) if pack.has_own_reader else _SharedChecksResolver
    log, round_ = empty_dice_log(Setup(pack)), Round(reading.round or 0)
    turn = make_turn(pack, Realm("", reading.realm), None, False, [TurnPost("", reading, faults=faults)])
    inputs = round_inputs(log, round_, None, first_ledger(pack), [turn])
    resolver = resolver_type(replace(inputs, dice=OwnDice(log, round_, None)))
    (judged,) = resolver.run()
    return replace(judged, findings=[*judged.findings, *resolver.state.findings])
