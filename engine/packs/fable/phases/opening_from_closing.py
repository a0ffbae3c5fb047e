"""Completes what a post states: notes from after the orders give the empire before them, and lists give their sums."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.packs.fable.lookups.empire import KIND_IN, written
from engine.packs.fable.reading.tallies import Tally, read_tally
from engine.rules.pack import Pack, named_things
from engine.rules.table_schema import REALMS
from grammar.reading import Action, Stated

_KIND_OF = {"build": "building", "train": "unit", "hire": "unit", "research": "technology"}


def rewound(facts: Sequence[Stated], actions: Sequence[Action], pack: Pack) -> Iterator[Stated]:
    """Stores cannot be worked back, as the notes may include the refill. Full ones were at most full before."""
    made = [(a, pack.catalogue[_KIND_OF[a.id]][a.thing]) for a in actions if a.id in _KIND_OF and a.thing]
    founded = [action for action, thing in made if thing.traits.get("founds")]
    towns = list(dict.fromkeys(fact.key for fact in facts if fact.after and fact.table == "towns"))
    new_towns = towns[max(1, len(towns) - len(founded)) :]
    gains = sum((Tally(thing.traits.get("gives", {})) for _, thing in made), Tally(towns=len(new_towns)))
    gains["units"] += sum(thing.kind == "unit" for _, thing in made)
    cells = {(fact.column, fact.text) for fact in facts if fact.after}
    advanced = any(action.id == "advance" for action in actions)
    left = [(action, thing) for action, thing in made if action not in founded]
    for fact in (replace(fact, after=False) for fact in facts if fact.after and fact.key not in new_towns):
        if fact.column in KIND_IN:
            things = read_tally(fact.text, KIND_IN[fact.column], pack)
            for action, thing in list(left):
                elsewhere = (action.terms.get("at"),) in towns and (action.terms["at"],) != fact.key
                if things[thing.id] and not elsewhere:
                    things[thing.id] -= 1
                    left.remove((action, thing))
            yield replace(fact, text=written(things, fact.column, pack) or "none")
        elif fact.column == "technologies":
            known = [
                t.name for t in named_things(fact.text, "technology", pack) if all(t is not new for _, new in made)
            ]
            yield replace(fact, text=", ".join(known) or "none")
        elif fact.column in gains and fact.text.isdigit():
            yield replace(fact, text=str(int(fact.text) - gains[fact.column]))
        elif (fact.column not in pack.currencies or (f"max_{fact.column}", fact.text) in cells) and not (
            fact.column == "age" and advanced
        ):
            yield fact


def summed(facts: Sequence[Stated], pack: Pack) -> Iterator[Stated]:
    """The count of units, where every town's garrison is listed."""
    lists = [fact for fact in facts if not fact.after and fact.column in KIND_IN]
    towns = {fact.key for fact in lists if fact.table == "towns"}
    if towns and towns == {fact.key for fact in lists if fact.column == "garrison"}:
        things = [
            (KIND_IN[f.column], key) for f in lists for key in read_tally(f.text, KIND_IN[f.column], pack).elements()
        ]
        units = sum(
            kind == "unit" or pack.catalogue[kind][key].traits.get("gives", {}).get("units", 0) for kind, key in things
        )
        yield Stated(REALMS, (), "units", str(units))
