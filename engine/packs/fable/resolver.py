"""The order of a Fable round: each empire's orders in turn, a check of its notes, then fallen towns and the refill."""

from collections.abc import Sequence

from engine.findings import Verdict
from engine.packs.fable.actions import economy, war
from engine.packs.fable.handler import FableHandler
from engine.packs.fable.ids import ActionId
from engine.packs.fable.lookups.empire import KIND_IN, read_tally
from engine.packs.fable.phases import bookkeeping, opening, upkeep
from engine.packs.fable.state import State
from engine.resolve.handler import ActionHandler
from engine.resolve.sequential import SequentialResolver
from engine.rules.pack import named_things
from engine.rules.table_schema import Column, Value
from engine.turns.apply_rulings import finding_as_ruled
from engine.turns.turn import Entry, Turn
from grammar.reading import Stated

_HANDLERS: dict[str, type[FableHandler]] = {
    "settle": war.SettleFirstTown,
    "build": economy.Construct,
    "train": economy.TrainUnit,
    "hire": economy.HireUnit,
    "research": economy.Research,
    "advance": economy.AdvanceAge,
    "exchange": economy.ExchangeStores,
    "cargo": economy.LoadCargo,
    "muster": war.FormArmy,
    "move": war.MoveArmy,
    "attack": war.JoinBattle,
    "strike": war.Strike,
    "capture": war.CaptureTown,
    "pillage": war.PillageTown,
    "destroy": war.ConquerTown,
}


class Resolver(SequentialResolver):
    state: State
    state_type = State
    handler_types = _HANDLERS
    default_handler = FableHandler

    def handler_type(self, turn: Turn, entry: Entry) -> type[ActionHandler]:
        if entry.action.id in (ActionId.BUILD, ActionId.TRAIN, ActionId.RESEARCH) and entry.action.thing is None:
            return economy.UnlistedThing
        return super().handler_type(turn, entry)

    def check(self, handler: ActionHandler) -> None:
        """Checks an order. One that is invalid anyway leaves the GM nothing to decide about the same turn."""
        super().check(handler)
        faults = (finding_as_ruled(each, handler.turn) for each in handler.findings if each.effect is Verdict.INVALID)
        if isinstance(handler, FableHandler) and any(not fault.set_aside for fault in faults):
            handler.findings = [each for each in handler.findings if each not in handler.same_turn_doubts]

    def stated_facts(self, turn: Turn) -> Sequence[Stated]:
        return opening.with_implied_facts(self.state, turn, super().stated_facts(turn))

    def is_same_value(self, column: Column, stated: Value, known: Value) -> bool:
        if kind := KIND_IN.get(column.id):
            return read_tally(str(stated), kind, self.pack) == read_tally(str(known), kind, self.pack)
        if column.id == "technologies":
            ours, theirs = (named_things(column.write(value), "technology", self.pack) for value in (stated, known))
            return {tech.id for tech in ours} == {tech.id for tech in theirs}
        return column.internal or super().is_same_value(column, stated, known)

    def fill_defaults(self, turn: Turn) -> None:
        opening.drop_unlisted_rows(self.state, turn, self.stated_facts(turn))
        opening.fill_from_rules(self.state, turn)

    def review(self) -> None:
        for turn in self.state.turns.values():
            bookkeeping.check_notes(self.state, turn, [fact for fact in self.stated_facts(turn) if not fact.after])

    def upkeep(self) -> None:
        upkeep.apply_war_losses(self.state)
        upkeep.deliver_cargoes(self.state)
        for player in self.state.turns:
            upkeep.refill(self.state, player)
