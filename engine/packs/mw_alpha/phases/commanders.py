"""Who leads each army."""

from collections.abc import Sequence

from engine.ledger.ledger import Row
from engine.ledger.name_lookup import named_row
from engine.packs.mw_alpha.actions.armies import Army, Commander, Deployment
from engine.packs.mw_alpha.actions.exploring import Quest
from engine.packs.mw_alpha.ids import Attribute
from engine.packs.mw_alpha.orders import Leader
from engine.rules.table_schema import REALMS


def appoint_commanders(armies: Sequence[Army]) -> None:
    """Gives each army its commander, those named first. A ruler who is still free leads the first that names none."""
    named = [(army, army.handler, _named(army.handler, army)) for army in armies if army.handler and not army.main]
    for army, handler, chosen in sorted(named, key=lambda each: each[2] is None):
        army.commander = _take_command(handler, chosen or _ruler(handler))
    for army in armies:
        army.commander = (army.main or army).commander


def identify_commander(army: Army) -> bool:
    """Asks who an unknown commander is, once a battle depends on it. Returns False until the GM has said."""
    handler, name, where = army.handler, army.commander.name, f"region {army.region}"
    if handler and army.commander.kind == "unknown":
        low, high = handler.pack.settings.score_ranges["hero"]
        options = {"the ruler": _ruler(handler), "a lesser commander": lesser_commander(handler)}
        options |= {f"a hero of {n}": Commander(name, "hero", n, handler.player) for n in range(low, high + 1)}
        question = f"Who is “{name}”, who leads {handler.realm_name} in {where}?"
        if (answer := handler.ask(f"commander {where}", question, *options)) is None:
            return False
        army.commander = options[answer]
    return True


def borrow_military(handler: Deployment, army: Army, roll: str) -> int | None:
    """Returns a liege's Military if the army's order asks for it on this roll."""
    asks = roll in army.front.liege_rolls
    return handler.state.modifiers.borrow_liege_score(handler.player, Attribute.MILITARY) if asks else None


def half(score: int | None) -> int | None:
    return score and (score + 1) // 2


def lesser_commander(handler: Deployment, serving: str | None = None) -> Commander:
    score = half(_ruler(handler).score)
    return Commander(f"a commander of {handler.realm_name}", "other", score, serving or handler.player)


def _ruler(handler: Deployment) -> Commander:
    score = handler.state.score(handler.player, Attribute.MILITARY)
    return Commander(f"the ruler of {handler.realm_name}", "ruler", score, handler.player)


def _hero(handler: Deployment, hero: Row) -> Commander:
    if hero.is_one_of("status", "lost", "captured", "dead"):
        handler.warn(f"By the tables {hero.name} is {hero.text('status')}, so a lesser commander leads.", "needs-unmet")
        return lesser_commander(handler)
    if any(quest.hero == hero for quest in handler.state.handlers(Quest, handler.player)):
        handler.add_finding("order-unclear", "info", f"{hero.name} both quests and commands in this round.")
    return Commander(hero.name, "hero", hero.number("score"), hero.text("realm") or handler.player)


def _names_ruler(leader: Leader, realm: Row) -> bool:
    """Returns whether the leader is a realm's ruler, by a name or by the rank alone, as "the Duke"."""
    called = set((realm.text("ruler") or "").casefold().replace(",", " ").split()) - {"the", "of"}
    return not called.isdisjoint(leader.names or leader.called.text.casefold().split())


def _named(handler: Deployment, army: Army) -> Commander | None:
    """Returns the commander that an army's order names, or None if it names nobody but the enemy's."""
    leader = army.front.leader
    called = (leader.called if leader else army.front.details).text
    if hero := named_row(called, handler.holdings.of_realm("heroes", handler.player)):
        return _hero(handler, hero)
    if leader is None:
        return None
    if _names_ruler(leader, handler.realm):
        return _ruler(handler)
    hero = named_row(called, handler.opening.rows("heroes"))
    by_ruler = [row.name for row in handler.opening.rows(REALMS) if leader.names and _names_ruler(leader, row)]
    serves = [hero.text("realm")] if hero else by_ruler or handler.state.names.players(called, handler.player)
    if not serves:
        return _unlisted(handler, leader)
    if serves[0] == handler.owner and not handler.defends:
        return None
    return _hero(handler, hero) if hero else lesser_commander(handler, serves[0])


def _unlisted(handler: Deployment, leader: Leader) -> Commander:
    """Returns the commander for a name that the tables do not have."""
    knows_ruler, knows_heroes = bool(handler.realm.text("ruler")), "heroes" in handler.opening.kept
    if leader.is_ruler and not (knows_ruler and leader.names):
        return _ruler(handler)
    if knows_heroes and knows_ruler:
        return lesser_commander(handler)
    low, high = handler.pack.settings.score_ranges["hero"]
    if not knows_heroes and leader.score and low <= leader.score <= high:
        return Commander(leader.called.text, "hero", leader.score, handler.player)
    return Commander(leader.called.text, "unknown", None, handler.player)


def _take_command(handler: Deployment, chosen: Commander) -> Commander:
    """Returns the chosen commander, or a lesser one if that ruler or hero leads another army."""
    is_own = chosen.kind in ("ruler", "hero") and chosen.player == handler.player
    if not is_own or handler.state.modifiers.use_once(handler.player, chosen.name):
        return chosen
    message = f"Another army has {chosen.name} already, so a lesser commander leads this one."
    handler.add_finding("order-unclear", "info", message)
    return lesser_commander(handler)
