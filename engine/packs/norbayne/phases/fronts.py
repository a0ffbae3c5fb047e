"""Each front as it stands before the dice, and which of them a ruler leads."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from engine.fronts import (
    ATTACKS,
    DEFENDS,
    LESSER_COMMANDER,
    NOT_KNOWN,
    RULER,
    ArmyAsRead,
    FrontAsRead,
    Term,
    marked,
    number_term,
    option_term,
)
from engine.ledger.ledger import Row
from engine.packs.norbayne.actions.maneuvers import Maneuver
from engine.packs.norbayne.actions.troop_orders import Front, TroopHandler, ruler_of
from engine.packs.norbayne.ids import ActionId, Attribute
from engine.packs.norbayne.lookups.regions import region_name, units_in
from engine.packs.norbayne.lookups.warfare import half_score
from engine.packs.norbayne.state import State

# The fronts of both sides, by the name of each region that is attacked.
Battles = Mapping[str, Sequence[Front]]


def _allies(front: Front, battles: Battles) -> list[str]:
    beside = battles.get(front.region.name, ()) if front.region else ()
    return sorted({each.handler.player for each in beside if each.attacks == front.attacks} - {front.handler.player})


def ally_in_command(front: Front, battles: Battles) -> str | None:
    """Returns the ally on the same side under whose ruler the troops are put."""
    return front.led_by if front.led_by in _allies(front, battles) else None


def is_ruler_away(front: Front, battles: Battles) -> bool | None:
    """Returns whether a realm fights there without its ruler, who can lead only one battle. The GM may be asked."""
    handler, order = front.handler, front.handler.order
    own = [each for fronts in battles.values() for each in fronts if each.handler.player == handler.player]
    if ruled := front.corrections.get("commander"):
        return ruled != RULER
    if led := [each.region for each in own if each.corrections.get("commander") == RULER]:
        return front.region not in led
    if ally_in_command(front, battles):
        return True
    own = [each for each in own if "commander" not in each.corrections and not ally_in_command(each, battles)]
    if len(own) < 2 or front not in own:
        return order.ruler_is_away and not (order.ruler_leads or front.led_by == handler.player)
    stated = [each for each in own if each.handler.order.ruler_leads and len(each.handler.fronts) == 1]
    stated += [each for each in own if each.led_by == handler.player]
    places = sorted({region_name(each.region) for each in stated or own if each.region})
    text = f"Which battle does the ruler of {handler.realm_name} lead?"
    place = handler.state.gm_requests.ask(("leads", handler.player), text, *places)
    return None if place is None or front.region is None else place != region_name(front.region)


def _terms(front: Front, region: Row, battles: Battles) -> Iterator[Term]:
    handler = front.handler
    if not handler.view.owns(region):
        yield option_term("side", ATTACKS if front.attacks else DEFENDS, (ATTACKS, DEFENDS), "")
    yield number_term("units", front.units)
    yield Term("arms", "", "" if front.arms <= {"land"} else ", ".join(sorted(front.arms)))
    sources = dict.fromkeys(region_name(row) for row, _, _ in front.draws if row != region)
    yield Term("from", "", ", ".join(sources))
    is_away, score = is_ruler_away(front, battles), handler.turn.score(Attribute.MILITARY)[0]
    commander = NOT_KNOWN if is_away is None else LESSER_COMMANDER if is_away else RULER
    rulers = {ally: ruler_of(handler.opening.realm_name(ally)) for ally in _allies(front, battles)}
    ally = ally_in_command(front, battles)
    yield option_term("commander", rulers[ally] if ally else commander, (RULER, LESSER_COMMANDER, *rulers.values()))
    if score and is_away is not None and not ally:
        yield Term("score", "", str(half_score(handler.pack, score) if is_away else score))
    maneuvers = (each for each in handler.state.handlers(Maneuver, handler.player) if each.region == region)
    yield Term("manoeuvres for", "", ", ".join(terrain for each in maneuvers for terrain in each.order.terrains))
    yield Term("own roll", "", str(handler.natural_roll or ""))


def _as_read(front: Front, region: Row, battles: Battles) -> ArmyAsRead:
    handler, terms = front.handler, marked(_terms(front, region, battles), front.corrections)
    side = ATTACKS if front.attacks else DEFENDS
    return ArmyAsRead(handler.realm_name, side, terms, handler.player, handler.entry.number)


def _front(state: State, region: Row, fronts: Sequence[Front], battles: Battles) -> FrontAsRead:
    armies = sorted((_as_read(front, region, battles) for front in fronts), key=lambda army: army.side)
    owner, name, facts = region.text("owner"), region_name(region), []
    if region.name in battles and all(front.attacks for front in battles[region.name]):
        if owner in state.turns:
            facts.append("No defence has been read for it.")
        else:
            terms = number_term("units", units_in(region)), number_term("score", region.number("military"))
            armies.append(ArmyAsRead(f"the host of {name}", DEFENDS, terms))
    if region.name in battles and (bonus := region.number("defence")):
        facts.append(f"The defence adds {bonus} (terrain).")
    if region.name in battles and (winner := region.text("won_by")):
        facts.append(f"{state.opening.realm_name(winner)} won here in the last round.")
    title = name if region.name in name else f"{name} (region {region.name})"
    holder = state.opening.realm_name(owner) if owner else None
    return FrontAsRead(region.name, title, holder, tuple(armies), tuple(facts))


def under_leader(front: FrontAsRead, allies: Sequence[str], leader: str) -> FrontAsRead:
    """Returns a front in which the armies of some `allies` show the realm that leads them, and no score."""

    def led(army: ArmyAsRead) -> ArmyAsRead:
        if army.name not in allies or not any(term.name == "score" for term in army.terms):
            return army
        terms = (replace(term, shown=f"that of {leader}") if term.name == "commander" else term for term in army.terms)
        return replace(army, terms=tuple(term for term in terms if term.name != "score"))

    return replace(front, armies=tuple(map(led, front.armies)))


def fronts_as_read(state: State, battles: Battles) -> list[FrontAsRead]:
    """Returns the regions that are attacked or defended. A move to a region with no battle makes no front."""
    regions: dict[str, tuple[Row, list[Front]]] = {}
    for front in (front for handler in state.handlers(TroopHandler) for front in handler.fronts):
        if front.region and (front.region.name in battles or front.attacks or front.handler.action.id != ActionId.MOVE):
            regions.setdefault(front.region.name, (front.region, []))[1].append(front)
    return [_front(state, *regions[name], battles) for name in sorted(regions, key=lambda name: (len(name), name))]
