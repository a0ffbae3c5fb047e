"""Each front as it stands before the dice: its armies and its ground."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from engine.findings import Verdict
from engine.fronts import (
    ATTACKS,
    DEFENDS,
    INTERCEPTS,
    NOT_KNOWN,
    ArmyAsRead,
    FrontAsRead,
    Term,
    marked,
    number_term,
    option_term,
)
from engine.gm_requests import Parts
from engine.packs.mw_alpha.actions.armies import DUELS, NO_DOCTRINE, PLAIN, Army, Deployment, Invasion
from engine.packs.mw_alpha.phases.battle import Side
from engine.packs.mw_alpha.phases.commanders import commander_terms, identify_commander
from engine.packs.mw_alpha.phases.natives import Natives
from engine.packs.mw_alpha.state import State
from grammar.inflection import counted

# An order for a region, with the army that it has put there, if any.
_Order = tuple[Deployment, Army | None]


def terrain(state: State, region: str, border: str = "") -> Parts:
    """Returns what the place adds to a defence against an army that comes over that border."""
    row, figures = state.holdings.region(region), state.pack.figures
    parts = (
        ("deep water" if border == "deep" else border, figures["border_defence"].get(border, 0)),
        ("city", figures["battle"]["city"] if row.is_one_of("city", "standing") else 0),
        ("fortress", figures["battle"]["fortress"] if row.flag("fortress") else 0),
    )
    return tuple(part for part in parts if part[1])


def border_defended(state: State, region: str, attackers: Sequence[Army]) -> str | None:
    """Returns the border that counts for a defence. The rules do not say which of several does, so the GM is asked."""
    defence = state.pack.figures["border_defence"]
    largest_first = sorted(attackers, key=lambda army: -army.size)
    if len({defence.get(army.border, 0) for army in attackers}) < 2:
        return largest_first[0].border
    ways = (
        f"{army.name} with {counted(army.size, 'unit')} by a {army.border or PLAIN} border "
        f"({defence.get(army.border, 0):+} to the defence)"
        for army in largest_first
    )
    question = f"Region {region} is attacked from several sides: {'; '.join(ways)}. Which border counts?"
    options = dict.fromkeys(army.border or PLAIN for army in largest_first)
    return state.gm_requests.ask(("border", region), question, *options)


def _further_orders(handler: Deployment, army: Army) -> Iterator[str]:
    front, ledger = army.front, handler.opening
    yield from (f"lies in wait for {ledger.realm_name(foe)}" for foe in army.foes)
    yield from ["stops where it beats an interceptor"] * front.stops
    yield from ["spends 1 treasure"] * front.outlay.treasure
    yield from [f"uses {row.name}" for row in army.artifacts] or ["uses its artifacts"] * front.outlay.any_artifact
    yield from (f"borrows its liege's Military for the {roll} roll" for roll in front.liege_rolls)
    for relief in (each for each in handler.armies if each.main is army):
        yield f"{relief.size} of its units march there by {', '.join(step.region for step in relief.path)}"


def _march_terms(handler: Deployment, army: Army) -> Iterator[Term]:
    atlas, route = handler.state.atlas, ", ".join(step.region for step in army.path)
    distance = sum(atlas.distance(step, atlas.home_regions(handler.player)) for step in army.path)
    shown = "direct" if len(army.path) == 1 else route
    if army.path or not handler.defends:
        yield Term("route", route, f"{shown} (distance {distance})" if route else NOT_KNOWN, "regions")
    if not handler.defends:
        is_known = army.path or "border" in army.corrections
        kinds = (PLAIN, *handler.figures["border_words"])
        yield option_term("border", army.border or PLAIN, kinds, None if is_known else NOT_KNOWN)


def _army_terms(handler: Deployment, army: Army) -> Iterator[Term]:
    parts = [each for each in handler.armies if army in (each, each.main)]
    yield number_term("units", sum(each.units["units"] for each in parts))
    for column in handler.pack.units[1:]:
        count = sum(each.units[column] for each in parts)
        yield Term(column.replace("_", " "), str(count), str(count or ""), "number")
    if handler.may_succeed:
        yield from commander_terms(handler, army)
    yield from _march_terms(handler, army)
    common = (row.name for row in handler.opening.sorted_rows("doctrines") if row.flag("common"))
    name = army.doctrine.name if army.doctrine else NO_DOCTRINE
    shown = f"{name}, which the realm lacks" if army.lacks_doctrine else name
    yield option_term("doctrine", name, (NO_DOCTRINE, *common, *handler.realm.items("doctrines")), shown)
    yield option_term("duel", next(word for word, duel in DUELS.items() if duel == army.front.duel), DUELS)
    yield Term("also", "", ", ".join(_further_orders(handler, army)))


def _as_read(handler: Deployment, region: str, army: Army | None) -> ArmyAsRead:
    """Describes an army, or an order that has put none in the field."""
    side = INTERCEPTS if army and army.intercepts else DEFENDS if handler.defends else ATTACKS
    sides = (ATTACKS, DEFENDS) if isinstance(handler, Invasion) else (DEFENDS, INTERCEPTS)
    terms = [option_term("side", side, sides, "")]
    terms += _army_terms(handler, army) if army else [number_term("units", None)]
    corrections = handler.corrections(region)
    return ArmyAsRead(handler.realm_name, side, marked(terms, corrections), handler.player, handler.entry.number)


def _facts(state: State, region: str, attackers: Sequence[Army], guards: Sequence[Army]) -> Iterator[str]:
    for name, armies in (("attack", attackers), ("defence", guards)):
        if len({army.player for army in armies}) > 1:
            side = Side(armies)
            yield f"If all arrive, {side.commander.name} leads the {name}, with {counted(side.size, 'unit')}."
    if (border := border_defended(state, region, attackers)) is None:
        yield "The attackers come by different borders, and the GM says which counts."
    elif ground := terrain(state, region, border):
        yield f"The defence adds {', '.join(f'{value} ({name})' for name, value in ground)}."


def _front(state: State, natives: Natives, region: str, orders: Sequence[_Order]) -> FrontAsRead:
    row = state.holdings.region(region)
    fielded = [(handler, army) for handler, army in orders if army and handler.may_succeed and not handler.ruled]
    attacks = [(handler, army) for handler, army in fielded if not handler.defends]
    attackers = [army for handler, army in attacks if handler.verdict is not Verdict.GM_DECIDES]
    guards = [army for handler, army in fielded if handler.defends and not army.intercepts]
    is_a_realms = row.text("owner") is None and any(handler.other_player for handler, _ in attacks)
    meets_natives = row.is_one_of("unrest", "rebellion") and not attacks if guards else attackers and not is_a_realms
    count = natives.count_in(region) if meets_natives else 0
    is_defended = guards or count != 0 or any(handler.may_succeed and not army for handler, army in orders)
    facts = ["No defence has been read for it."] if attackers and not is_defended else []
    if attackers and (guards or count):
        for army in (*attackers, *guards):
            identify_commander(army)
        facts = list(_facts(state, region, attackers, guards))
    armies = sorted((_as_read(handler, region, army) for handler, army in orders), key=lambda army: army.side)
    if count != 0:
        armies.append(
            ArmyAsRead(
                f"the army of {natives.name_in(region)}", ATTACKS if guards else DEFENDS, natives.terms(region, count)
            )
        )
    name, owner = row.text("name"), row.text("owner")
    title = f"{name} (region {region})" if name else f"region {region}"
    return FrontAsRead(region, title, state.opening.realm_name(owner) if owner else None, tuple(armies), tuple(facts))


def fronts_as_read(state: State, natives: Natives) -> list[FrontAsRead]:
    """Returns the fronts, and asks what their battles will need, so that the GM can answer before any dice."""
    orders: defaultdict[str, list[_Order]] = defaultdict(list)
    for handler in state.handlers(Deployment):
        for army in (army for army in handler.armies if not army.main):
            orders[army.region].append((handler, army))
        named = {
            *handler.unclear_regions,
            handler.region,
            *(front.region for front in handler.fronts if handler.defends),
        }
        for region in sorted(filter(None, named - {army.region for army in handler.armies})):
            orders[region].append((handler, None))
    in_order = sorted(orders, key=lambda region: (len(region), region))
    return [_front(state, natives, region, orders[region]) for region in in_order]
