"""A round of Fable: each empire's orders in turn, then the losses of towns and the refill."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import ceil, floor

from engine.findings import Finding
from engine.ledger.ledger import Row, Source, bare_name
from engine.ledger.stated_facts import is_the_gms, last_of_each
from engine.ledger.writer import LedgerWriter
from engine.packs.fable.actions import economy as works
from engine.packs.fable.actions import war
from engine.packs.fable.handler import FableHandler, may_excuse
from engine.packs.fable.lookups.empire import KIND_IN, Empire, listed, row_named
from engine.packs.fable.phases.opening_from_closing import rewound, summed
from engine.packs.fable.reading.tallies import read_tally
from engine.packs.fable.state import State
from engine.resolve.handler import ActionHandler
from engine.resolve.sequential import SequentialResolver
from engine.rules.catalogue import exact
from engine.rules.pack import named_things
from engine.rules.table_schema import REALMS, Column, Value
from engine.turns.turn import Entry, Turn
from grammar.reading import Stated

HANDLERS: dict[str, type[FableHandler]] = {
    "settle": war.Settle,
    "build": works.Build,
    "train": works.Train,
    "hire": works.Hire,
    "research": works.Research,
    "advance": works.Advance,
    "exchange": works.Exchange,
    "cargo": works.Cargo,
    "muster": war.Muster,
    "move": war.Move,
    "attack": war.Attack,
    "strike": war.Strike,
    "capture": war.Capture,
    "pillage": war.Pillage,
    "destroy": war.Conquest,
}


class Resolver(SequentialResolver):
    state: State
    state_type = State
    handler_types = HANDLERS
    default_handler = FableHandler

    def handler_type(self, turn: Turn, entry: Entry) -> type[ActionHandler]:
        if entry.action.id in ("build", "train", "research") and entry.action.thing is None:
            return works.Unlisted
        return super().handler_type(turn, entry)

    def stated(self, turn: Turn) -> Sequence[Stated]:
        facts = list(self._on_record(super().stated(turn), Empire(self.state.opening, turn.realm.player, self.pack)))
        earlier = [*rewound(facts, [entry.action for entry in turn.entries], self.pack), *facts]
        return last_of_each([*summed(earlier, self.pack), *earlier])

    def _on_record(self, facts: Sequence[Stated], empire: Empire) -> Iterator[Stated]:
        """Where the GM lists an empire's towns, its notes can fill their gaps but add no town."""
        kept = any(map(is_the_gms, empire.towns))
        for fact in facts:
            if fact.table != "towns" or not kept:
                yield fact
            elif town := row_named(fact.key[0], empire.towns):
                yield replace(fact, key=town.key[1:])

    def _forget_unlisted(self, turn: Turn) -> None:
        """Full notes replace the towns and armies that only earlier posts gave."""
        facts, empire = self.stated(turn), Empire(self.state.opening, turn.realm.player, self.pack)
        named = {(fact.table, *map(bare_name, fact.key)) for fact in facts}
        if any(fact.column == "buildings" for fact in facts) and not any(map(is_the_gms, empire.towns)):
            for row in (*empire.towns, *empire.armies):
                if (row.table, bare_name(row.key[1])) not in named and not is_the_gms(row):
                    self.state.opening.drop(row)

    def same(self, column: Column, stated: Value, known: Value) -> bool:
        if column.id in KIND_IN:
            return read_tally(str(stated), KIND_IN[column.id], self.pack) == read_tally(
                str(known), KIND_IN[column.id], self.pack
            )
        if column.id == "technologies":
            ours, theirs = (
                {t.id for t in named_things(column.write(v), "technology", self.pack)} for v in (stated, known)
            )
            return ours == theirs
        return column.internal or super().same(column, stated, known)

    def _start(self) -> dict[str, int]:
        start = self.pack.figures["start"]
        stores = {column: start[key] for key in self.pack.currencies for column in (key, f"max_{key}")}
        units = read_tally(start["garrison"], "unit", self.pack).total()
        return {**stores, "units": units, "cap": int(self.pack.chosen("start_unit_cap")), "towns": 1, "age": 1}

    def _is_first(self, turn: Turn) -> bool:
        return self.state.round == 1 and any(reading.round == 1 for reading in turn.readings)

    def complete(self, turn: Turn) -> None:
        """What the rules give a new empire, and the cap that its buildings make."""
        self._forget_unlisted(turn)
        empire, writer = (
            Empire(self.state.opening, turn.realm.player, self.pack),
            LedgerWriter(self.state.opening, Source("rules", self.state.round)),
        )
        given: dict[str, Value] = {}
        if self._is_first(turn):
            given = {**self._start(), "technologies": ()}
            if not empire.towns:
                start = self.pack.figures["start"]
                writer.fill(
                    self.state.opening.row("towns", empire.player, "Town 1"),
                    buildings=start["buildings"],
                    garrison=start["garrison"],
                )
        elif (
            (centres := empire.standing("town-centre"))
            and empire.row.is_whole("technologies")
            and not empire.row.text("bonus")
        ):
            per_centre = self.pack.catalogue["building"]["town-centre"].traits["gives"]["cap"]
            listed_centres = sum(
                (listed(town, "buildings", self.pack) or Counter())["town-centre"] for town in empire.towns
            )
            learnt = sum(tech.traits.get("gives", {}).get("cap", 0) for tech in empire.technologies)
            built = empire.from_buildings("cap") + (len(centres) - listed_centres - 1) * per_centre
            given = {"cap": self._start()["cap"] + built + learnt}
        writer.fill(empire.row, **{column: value for column, value in given.items() if column not in empire.row.facts})

    def _refill(self, most: int) -> int:
        share = most * (exact(self.pack.figures["refill"]) or 0)
        return ceil(share) if self.pack.chosen("regen_rounding") == "up" else floor(share)

    def _refill_faults(self, player: str, figures: Mapping[str, int]) -> Iterator[str]:
        row = self.state.closing.row(REALMS, player)
        for key in self.pack.currencies:
            if (most := row.number(f"max_{key}")) is None:
                continue
            due, left = self._refill(most), row.number(key)
            claimed = figures.get(f"regains_{key}", 0 if left is None else figures.get(f"refilled_{key}", 0) - left)
            if claimed > due:
                yield f"With a maximum of {most}, an empire regains {due} {key}, not {claimed}."
            elif figures.get(f"refilled_{key}", 0) > max(most, left or 0) and left is not None:
                yield f"The refill stops at the maximum of {most} {key}."

    def _start_faults(self, turn: Turn, figures: Mapping[str, int]) -> Iterator[str]:
        columns = self.pack.tables[REALMS].columns
        for column, given in self._start().items() if self._is_first(turn) else ():
            if figures.get(column, 0) > given:
                yield f"An empire starts with {columns[column].name} {given}, not {figures[column]}."

    def _miscount(self, turn: Turn, facts: Sequence[Stated], figures: Mapping[str, int]) -> Finding | None:
        """Notes that list more units than they count. It is a fault only where that hides an excess."""
        lists = (fact.text for fact in facts if KIND_IN.get(fact.column) == "unit")
        units = sum(read_tally(text, "unit", self.pack).total() for text in lists)
        if units <= (counted := figures.get("units", units)):
            return None
        message = f"The notes count {counted} units, but list {units}"
        # Troops that leave a garrison in this turn may stand in two lists.
        regrouped = any(entry.action.id in ("muster", "move") for entry in turn.entries)
        if counted <= (cap := figures.get("cap", units)) < units and not regrouped:
            return Finding("over-cap", "warning", f"{message}, and the cap is {cap}.")
        return Finding("bookkeeping-differs", "info", f"{message}.")

    def review(self) -> None:
        for player, turn in self.state.turns.items():
            empire = Empire(self.state.opening, player, self.pack)
            before = [fact for fact in self.stated(turn) if not fact.after]
            facts = (fact for fact in before if fact.table == REALMS)
            figures = {fact.column: int(fact.text) for fact in facts if fact.text.isdecimal() and len(fact.text) < 9}
            if miscount := self._miscount(turn, before, figures):
                self.state.add_note(player, miscount)
            faults = {"refill": self._refill_faults(player, figures), "start": self._start_faults(turn, figures)}
            for topic, messages in faults.items():
                excused = may_excuse(empire.row.text("bonus") or "", topic, empire) or (
                    topic == "start" and REALMS in self.state.opening.kept
                )
                for message in messages:
                    self.state.add_note(player, Finding("wrong-sum", "info" if excused else "warning", message))

    def upkeep(self) -> None:
        writer = self.state.writer("the fall of a town")
        for town, fate in self.state.lost:
            owner = self.state.closing.row(REALMS, town.name)
            writer.set(town, "fate", fate)
            writer.add(owner, "towns", -1)
            for key, count in (listed(writer.current(town), "buildings", self.pack) or {}).items():
                for column, amount in self.pack.catalogue["building"][key].traits.get("gives", {}).items():
                    writer.add(owner, column, -amount * count)
        for player, loot in self.state.looted:
            for key, amount in loot.items():
                writer.add(self.state.closing.row(REALMS, player), key, -int(amount))
        for player in self.state.fought:
            self.state.writer("a battle, whose losses the GM enters").set(
                self.state.closing.row(REALMS, player), "units", None
            )
        for player in self.state.turns:
            self._end_round(self.state.closing.row(REALMS, player), self.state.writer("the refill"))

    def _end_round(self, row: Row, writer: LedgerWriter) -> None:
        stores = []
        for key in self.pack.currencies:
            has, most, was = (
                row.number(key),
                row.number(f"max_{key}"),
                self.state.opening.row(REALMS, row.name).number(f"max_{key}"),
            )
            if has is None or most is None:
                if has is not None:
                    writer.set(row, key, None)
                continue
            has = max(min(most, has + self._refill(was or most)), has if self.pack.chosen("overflow") == "true" else 0)
            writer.set(row, key, has)
            stores.append(f"{has}/{most} {key}")
        writer.add(row, "xp", int(self.pack.chosen("xp_per_round")))
        if stores:
            self.state.add_news("refill", realm=self.state.opening.realm_name(row.name), stores=" and ".join(stores))
