"""Resolves a round whose actions take effect one after another."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from engine.dice.unaccounted import unaccounted_bonuses
from engine.findings import Finding, Verdict
from engine.ledger.ledger import Ledger, Source
from engine.ledger.stated_facts import StatedCell, differences, fill_gaps, last_of_each, stated_cells
from engine.ledger.writer import LedgerWriter
from engine.resolve.handler import ActionHandler
from engine.resolve.resolver import RoundResolver
from engine.rules.catalogue import parse_fraction
from engine.rules.table_schema import Column, Value
from engine.turns.apply_rulings import finding_as_ruled
from engine.turns.struck_lines import with_strike_question
from engine.turns.turn import Turn
from engine.verdicts.results import JudgedTurn
from engine.verdicts.verdicts import judge_action
from grammar.reading import Stated


class SequentialResolver(RoundResolver):
    """Takes what the posts state into the ledger, then checks and applies each action before the next."""

    def complete_opening(self) -> None:
        for player, turn in self.state.turns.items():
            cells = self._cells(turn, self.state.opening, after=False)
            source = Source("post", self.state.round, turn.posts[0].id if turn.posts else "", "as stated")
            fill_gaps(cells, LedgerWriter(self.state.opening, source))
            self.fill_defaults(turn)
            self._note_differences(player, "Before the orders", cells)

    def stated_facts(self, turn: Turn) -> Sequence[Stated]:
        """Returns the facts in a turn's posts: the first of each from before the orders, and the last from after."""
        facts = [fact for reading in turn.readings for fact in reading.stated]
        return last_of_each([fact for fact in reversed(facts) if not fact.after] + [f for f in facts if f.after])

    def is_same_value(self, column: Column, stated: Value, known: Value) -> bool:
        """Returns whether a post's value says what the ledger's does."""
        if isinstance(stated, tuple) and isinstance(known, tuple):
            return set(map(str.casefold, stated)) == set(map(str.casefold, known))
        if str(stated).casefold() == str(known).casefold():
            return True
        return (number := parse_fraction(stated)) is not None and number == parse_fraction(known)

    def fill_defaults(self, turn: Turn) -> None:
        """Writes in `opening` what the rules give where neither the GM nor the post has."""

    def in_order(self) -> Iterable[ActionHandler]:
        """Returns the handlers in order. Each is applied before the next is drawn, so a generator can act between."""
        return self.all_handlers

    def _cells(self, turn: Turn, ledger: Ledger, after: bool) -> list[StatedCell]:
        facts = [fact for fact in self.stated_facts(turn) if fact.after == after]
        return list(stated_cells(facts, turn.realm.player, ledger))

    def _note_differences(self, player: str, when: str, cells: Sequence[StatedCell]) -> None:
        if differing := "; ".join(differences(cells, self.is_same_value)):
            self.state.add_note(player, Finding("bookkeeping-differs", "info", f"{when}, the post gives {differing}."))

    def _resolve_one(self, handler: ActionHandler, before: Mapping[str, JudgedTurn]) -> None:
        turn, judged = handler.turn, before[handler.player]
        if "dice" in self.pack.checks:
            handler.roll = self.state.dice.audit_roll(handler.entry, turn, handler.modifier_breakdown())
        if judged.actions[handler.entry.number - 1].verdict is not Verdict.INVALID:
            self.for_each([handler], self.check)
        entry, roll = handler.entry, handler.roll
        found = (*handler.findings, *roll.findings, *unaccounted_bonuses(turn, [(entry, roll)]))
        own = with_strike_question([finding_as_ruled(finding, turn) for finding in found], turn)
        action = judge_action(entry, turn, roll, [*judged.findings, *own], handler.outcome)
        handler.verdict, handler.ruled = action.verdict, action.ruling is not None
        self.apply_result(handler)

    def _resolve_all(self) -> None:
        before = dict(self.state.judged)
        for handler in self.in_order():
            self.for_each([handler], lambda step: self._resolve_one(step, before))

    def resolve(self) -> None:
        self.judge()
        self.guard("result", self._resolve_all)
        self.guard("result", self.review)
        self.state.changed.update(self.state.turns)
        self.judge()

    def finish(self) -> list[JudgedTurn]:
        ended = self.state.closing.copy()
        self.guard("upkeep", self.upkeep)
        for judged in self.state.judged.values():
            self.carry_over(judged)
            self.guard("bookkeeping", partial(self._compare_ending, judged.turn, ended), judged.player)
        return [self._finished(self.state.judged[player]) for player in self.state.turns]

    def review(self) -> None:
        """Checks each turn as a whole, once its actions are applied and before `upkeep`."""

    def _compare_ending(self, turn: Turn, ended: Ledger) -> None:
        """Notes a post's closing figures that fit the ledger neither before the upkeep nor after it."""
        pairs = zip(self._cells(turn, ended, True), self._cells(turn, self.state.closing, True), strict=True)
        cells = [cell for cell, later in pairs if differences([later], self.is_same_value)]
        self._note_differences(turn.realm.player, "After the orders", cells)
