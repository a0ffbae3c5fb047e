"""Completes the opening ledger from an empire's notes and from the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.ledger.ledger import Source, bare_name
from engine.ledger.stated_facts import is_from_gm, last_of_each
from engine.ledger.writer import LedgerWriter
from engine.packs.fable.lookups.empire import KIND_IN, Empire, Tally, read_tally, row_named, tally_in
from engine.packs.fable.phases.opening_from_closing import opening_from_closing
from engine.packs.fable.state import State
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS, Value
from engine.turns.turn import Turn
from grammar.reading import Stated


def with_implied_facts(state: State, turn: Turn, stated: Sequence[Stated]) -> Sequence[Stated]:
    """Returns a turn's stated facts, with those about the start of the turn that follow from them."""
    facts = list(_matched_to_gms_towns(stated, Empire(state.opening, turn.realm.player, state.pack)))
    facts = [*opening_from_closing(facts, [entry.action for entry in turn.entries], state.pack), *facts]
    return last_of_each([*_unit_count(facts, state.pack), *facts])


def _matched_to_gms_towns(facts: Sequence[Stated], empire: Empire) -> Iterator[Stated]:
    """Yields the facts under the GM's names for towns. If the GM lists them, notes can fill gaps but add no town."""
    kept = any(map(is_from_gm, empire.towns))
    for fact in facts:
        if fact.table != "towns" or not kept:
            yield fact
        elif town := row_named(fact.key[0], empire.towns):
            yield replace(fact, key=town.key[1:])


def _unit_count(facts: Sequence[Stated], pack: Pack) -> Iterator[Stated]:
    """Yields the count of units, if every town's garrison is listed."""
    lists = [fact for fact in facts if not fact.after and fact.column in KIND_IN]
    towns = {fact.key for fact in lists if fact.table == "towns"}
    if towns and towns == {fact.key for fact in lists if fact.column == "garrison"}:
        units = 0
        for kind, text in ((KIND_IN[fact.column], fact.text) for fact in lists):
            for key in read_tally(text, kind, pack).elements():
                units += 1 if kind == "unit" else pack.catalogue[kind][key].traits.get("gives", {}).get("units", 0)
        yield Stated(REALMS, (), "units", str(units))


def drop_unlisted_rows(state: State, turn: Turn, facts: Sequence[Stated]) -> None:
    """Drops the towns and armies that only earlier posts gave, if this turn has full notes that lack them."""
    empire = Empire(state.opening, turn.realm.player, state.pack)
    named = {(fact.table, *map(bare_name, fact.key)) for fact in facts}
    if any(fact.column == "buildings" for fact in facts) and not any(map(is_from_gm, empire.towns)):
        for row in (*empire.towns, *empire.armies):
            if (row.table, bare_name(row.key[1])) not in named and not is_from_gm(row):
                state.opening.drop(row)


def is_first_turn(state: State, turn: Turn) -> bool:
    return state.round == 1 and any(reading.round == 1 for reading in turn.readings)


def starting_figures(pack: Pack) -> dict[str, int]:
    start = pack.figures["start"]
    stores = {column: start[key] for key in pack.currencies for column in (key, f"max_{key}")}
    units = read_tally(start["garrison"], "unit", pack).total()
    return {**stores, "units": units, "cap": int(pack.chosen("start_unit_cap")), "towns": 1, "age": 1}


def fill_from_rules(state: State, turn: Turn) -> None:
    """Fills the gaps in an empire's row: with what a new one starts with, or with the cap that its buildings make."""
    empire = Empire(state.opening, turn.realm.player, state.pack)
    writer, start = LedgerWriter(state.opening, Source("rules", state.round)), state.pack.figures["start"]
    given: dict[str, Value | None]
    if is_first_turn(state, turn):
        given = {**starting_figures(state.pack), "technologies": ()}
        if not empire.towns:
            town = state.opening.row("towns", empire.player, "Town 1")
            writer.set_known(town, buildings=start["buildings"], garrison=start["garrison"])
    else:
        given = {"cap": _unit_cap(empire)}
    writer.set_known(empire.row, **{column: value for column, value in given.items() if column not in empire.row.facts})


def _unit_cap(empire: Empire) -> int | None:
    """Returns the cap, if all buildings and technologies are known and no bonus may change it."""
    pack, centres = empire.pack, empire.towns_with("town-centre")
    if not centres or not empire.row.knows_all_items("technologies") or empire.row.text("bonus"):
        return None
    per_centre = pack.catalogue["building"]["town-centre"].traits["gives"]["cap"]
    unlisted = len(centres) - sum(Tally(tally_in(town, "buildings", pack))["town-centre"] for town in empire.towns)
    # The starting cap has the first Town Centre in it.
    built = empire.given_by_buildings("cap") + (unlisted - 1) * per_centre
    researched = sum(tech.traits.get("gives", {}).get("cap", 0) for tech in empire.technologies)
    return int(starting_figures(pack)["cap"] + built + researched)
