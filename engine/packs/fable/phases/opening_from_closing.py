"""Works out an empire as its turn began, from notes that show it after the orders."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.packs.fable.ids import ActionId
from engine.packs.fable.lookups.empire import KIND_IN, Tally, read_tally, tally_text
from engine.packs.fable.orders import Purchase
from engine.rules.catalogue import Thing
from engine.rules.pack import Pack, named_things
from engine.rules.table_schema import Key
from grammar.reading import Action, Stated

_Made = list[tuple[Action, Thing]]
_MAKES: dict[str, str] = {
    ActionId.BUILD: "building",
    ActionId.TRAIN: "unit",
    ActionId.HIRE: "unit",
    ActionId.RESEARCH: "technology",
}


def opening_from_closing(facts: Sequence[Stated], actions: Sequence[Action], pack: Pack) -> Iterator[Stated]:
    """Yields each fact from after the orders as it was before them, where that can be worked back."""
    closing = [replace(fact, after=False) for fact in facts if fact.after]
    made = [(each, pack.catalogue[_MAKES[each.id]][each.thing]) for each in actions if each.id in _MAKES and each.thing]
    in_old_towns = [(action, thing) for action, thing in made if not thing.traits.get("founds")]
    towns = list(dict.fromkeys(fact.key for fact in closing if fact.table == "towns"))
    new_towns = towns[max(1, len(towns) - (len(made) - len(in_old_towns))) :]
    gains = _gains(made, len(new_towns))
    for fact in (fact for fact in closing if fact.key not in new_towns):
        if fact.column in KIND_IN:
            yield replace(fact, text=_list_before(fact, in_old_towns, towns, pack) or "none")
        elif fact.column == "technologies":
            yield replace(fact, text=_technologies_before(fact.text, made, pack) or "none")
        elif fact.column in gains and fact.text.isdigit():
            yield replace(fact, text=str(int(fact.text) - gains[fact.column]))
        elif _held_before(fact, closing, actions, pack):
            yield fact


def _gains(made: _Made, new_towns: int) -> Tally:
    """Returns what the orders add to each of the empire's figures."""
    gains = sum((Tally(thing.traits.get("gives", {})) for _, thing in made), Tally(towns=new_towns))
    gains["units"] += sum(thing.kind == "unit" for _, thing in made)
    return gains


def _list_before(fact: Stated, made: _Made, towns: Sequence[Key], pack: Pack) -> str:
    """Returns a list of buildings or units without those just made, and takes each that it finds out of `made`."""
    things = read_tally(fact.text, KIND_IN[fact.column], pack)
    for action, thing in list(made):
        town = (action.order.town if isinstance(action.order, Purchase) else None,)
        if things[thing.id] and (town == fact.key or town not in towns):
            things[thing.id] -= 1
            made.remove((action, thing))
    return tally_text(things, fact.column, pack)


def _technologies_before(text: str, made: _Made, pack: Pack) -> str:
    known = named_things(text, "technology", pack)
    return ", ".join(tech.name for tech in known if all(tech is not new for _, new in made))


def _held_before(fact: Stated, closing: Sequence[Stated], actions: Sequence[Action], pack: Pack) -> bool:
    """Returns whether a fact can stand for the start of the turn too."""
    if fact.column in pack.currencies:
        # Stores cannot be worked back, as the notes may include the refill. Full ones were at most full before.
        return any((other.column, other.text) == (f"max_{fact.column}", fact.text) for other in closing)
    return fact.column != "age" or all(action.id != ActionId.ADVANCE for action in actions)
