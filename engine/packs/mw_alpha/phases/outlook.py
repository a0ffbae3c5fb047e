"""A realm's caps, bonuses, countdowns and targets as a round opens."""

from collections import defaultdict
from collections.abc import Iterator

from engine.ledger.ledger import Row
from engine.ledger.unknowns import all_of
from engine.packs.mw_alpha.ids import ActionId, Attribute
from engine.packs.mw_alpha.lookups.holdings import is_troubled, post_holder, slots
from engine.packs.mw_alpha.lookups.modifiers import RollContext
from engine.packs.mw_alpha.phases.upkeep import ROUNDS_TO_REPAIR, troubled_since
from engine.packs.mw_alpha.state import State
from engine.resolve.outlook import Cap, Outlook, Target, unfinished_projects
from engine.rules.table_schema import NOBODY, REALMS, REGIONS
from grammar.inflection import counted, listed


def _caps(state: State, player: str) -> Iterator[Cap]:
    holdings, columns = state.holdings, state.pack.tables[REALMS].columns
    caps = {column: holdings.unit_cap(player, column) for column in ("units", "naval_units")}
    for column, most in ({"treasure": holdings.title_figure("treasure_cap", player)} | caps).items():
        if most is not None:
            yield Cap(columns[column].name, most, holdings.realm(player).number(column))
    if (on_a_roll := holdings.title_figure("treasure_on_a_roll", player)) is not None:
        yield Cap("Treasure on one roll", on_a_roll)


def _rolls(state: State, player: str) -> Iterator[tuple[str, RollContext]]:
    """Yields each kind of roll that a realm may make, with its name."""
    for rule in (rule for rule in state.pack.actions.values() if rule.rolled and not rule.removed):
        yield rule.name, RollContext(player, rule.id, rule.attribute)
        if rule.roll == "opposed" or rule.id in (ActionId.BUYOUT, ActionId.CONVERT):
            yield f"resisting {rule.name}", RollContext(player, rule.id, rule.attribute, resisting=True)
    for kind, name in (("battle", "battles"), ("maneuver", "maneuvering"), ("duel", "duels")):
        yield name, RollContext(player, kind, Attribute.MILITARY)


def _bonuses(state: State, player: str) -> Iterator[str]:
    modifiers, rolls, served = state.modifiers, list(_rolls(state, player)), defaultdict[str, list[str]](list)
    for name, roll in rolls:
        for source, value in modifiers.automatic(roll):
            served[f"{source[:1].upper()}{source[1:]}: {value:+}"].append(name)
        for artifact in modifiers.usable_artifacts(roll, ()):
            served[f"{artifact.name}, once a round: {artifact.number('bonus') or 1:+}"].append(name)
        if modifiers.has_improved_dice(roll):
            served[f"{state.pack.settings.improved_dice} in place of {state.pack.settings.dice}"].append(name)
    for bonus, names in served.items():
        yield f"{bonus} for {'nearly every roll' if 2 * len(names) > len(rolls) else listed(names)}."
    for item in state.holdings.realm(player).items("follow_ups"):
        action, _, region = item.rpartition(" ")
        yield f"Exploration, in this round only: +1 for {state.pack.actions[action].name} in region {region}."
    for action in state.turns[player].realm.aided:
        yield f"Last round's Seek Aid may serve {state.pack.actions[action].name}."


def _due(state: State, timer: str, since: int) -> str:
    rounds = int(state.pack.chosen(timer))
    return f" Its time runs out with round {since + rounds}." if rounds else ""


def _region_countdowns(state: State, region: Row) -> Iterator[str]:
    where = f"region {region.name}"
    if is_troubled(region):
        since, trouble = troubled_since(state, region), region.text("unrest")
        due = _due(state, "unrest_rounds", since) if trouble == "unrest" else ""
        yield f"There has been {trouble} in {where} since round {since}.{due}"
    if region.is_one_of("written_up", False):
        since = region.unchanged_since("written_up")
        yield f"The write-up of {where} has been owed since round {since}.{_due(state, 'write_up_rounds', since)}"
    if region.is_one_of("city", "sacked"):
        last = region.unchanged_since("city") + ROUNDS_TO_REPAIR
        yield f"The city in {where} is sacked. A trade route of its own ends unless it is repaired by round {last}."


def _countdowns(state: State, player: str) -> Iterator[str]:
    realm, grace = state.holdings.realm(player), state.pack.figures["title_grace"]
    for region in state.holdings.regions(player):
        yield from _region_countdowns(state, region)
    if realm.flag("lacks_import"):
        since = realm.unchanged_since("lacks_import")
        yield f"The capital has lacked its import since round {since}.{_due(state, 'import_rounds', since)}"
    if lapsed := realm.text("lapsed_title"):
        last = realm.unchanged_since("lapsed_title") + grace[lapsed]
        yield f"The title of {state.pack.titles[lapsed].name} has lapsed, and can be won back until round {last}."
    if (short := realm.number("short_rounds")) and (title := realm.text("title")) in grace:
        yield f"With so few trading posts, the title is lost in {counted(grace[title] - short, 'round')}."
    for claim in realm.items("pressing"):
        yield f"The claim on region {claim} is half pressed, and takes its second action in this round."
    yield from unfinished_projects(state.opening, player)


def _invited(state: State, player: str, region: Row) -> list[str]:
    """Returns the names of the actions that a region of another's, or of nobody's, lends itself to."""
    is_free, holdings = region.is_one_of("owner", NOBODY), state.holdings
    may_claim = is_free and region.is_one_of("kind", "populated") and not state.has_claimed(player, "marriage")
    is_claimed = holdings.realm(player).has_item("claims", region.name)
    fitting = {
        "colonize": is_free and region.is_one_of("kind", "wilderness"),
        "establish-claim": may_claim and not is_claimed,
        "press-claim": is_free and is_claimed,
        "attack": region.text("owner") or region.is_one_of("kind", "populated"),
        "buyout": any(post_holder(region, slot) != player for slot in slots(region)),
        "convert": holdings.is_of_faith(region, "holy_site", holdings.faith(player)) is False,
    }
    return [rule.name for name, fits in fitting.items() if fits and not (rule := state.pack.actions[name]).removed]


def _targets(state: State, player: str) -> Iterator[Target]:
    atlas, own = state.atlas, {region.name for region in state.holdings.regions(player)}
    sails = atlas.can_cross(player, "deep")
    for region in (region for region in state.opening.sorted_rows(REGIONS) if region.name not in own):
        ways = [
            f"from region {start}" + (f" ({kind} border)" if kind else "")
            for start, kind in atlas.borders[region.name].items()
            if start in own and atlas.can_cross(player, kind) is not False
        ]
        if ways or all_of((sails, atlas.shares_coast(player, region.name))):
            yield Target(region.name, listed(ways, "or") or "by sea", _invited(state, player, region))


def outlook(state: State, player: str) -> Outlook:
    bonuses, countdowns = list(_bonuses(state, player)), list(_countdowns(state, player))
    return Outlook(list(_caps(state, player)), bonuses, countdowns, list(_targets(state, player)))
