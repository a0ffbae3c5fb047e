"""Who leads each army."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.fronts import LESSER_COMMANDER, RULER, Term, number_term, option_term
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import RULERS
from engine.packs.mw_alpha.actions.armies import Army, Commander, Deployment
from engine.packs.mw_alpha.actions.exploring import Quest
from engine.packs.mw_alpha.ids import Attribute
from engine.packs.mw_alpha.orders import Leader


def appoint_commanders(armies: Sequence[Army]) -> None:
    """Gives each army its commander, those named first. A ruler who is still free leads the first that names none."""
    named = [(army, army.handler, _named(army.handler, army)) for army in armies if army.handler and not army.main]
    named.sort(key=lambda each: ("commander" not in each[0].corrections, each[2] is None))
    for army, handler, chosen in named:
        army.commander = _take_command(handler, chosen or _ruler(handler))
        if score := army.corrections.get("score"):
            kind = "hero" if army.commander.kind == "unknown" else army.commander.kind
            army.commander = replace(army.commander, kind=kind, score=int(score))
    for army in armies:
        army.commander = (army.main or army).commander


def _candidates(handler: Deployment, army: Army) -> dict[str, Commander]:
    """Returns those whom the GM may put at an army's head. An ally's commander leads both armies."""
    heroes = handler.holdings.of_realm("heroes", handler.player)
    found = {RULER: _ruler(handler), LESSER_COMMANDER: lesser_commander(handler)}
    found |= {hero.name: Commander(hero.name, "hero", hero.number("score"), handler.player) for hero in heroes}
    for ally, _ in _allies(handler, army):
        found[f"the commander of {ally.realm_name}"] = lesser_commander(handler, ally.player)
    return found


def _allies(handler: Deployment, army: Army) -> Iterator[tuple[Deployment, Army]]:
    """Yields the other realms' armies on an army's side of its front, each with its order."""
    for ally in handler.state.handlers(Deployment):
        if ally.player != handler.player and ally.defends == handler.defends:
            yield from ((ally, each) for each in ally.armies if each.region == army.region)


def commander_terms(handler: Deployment, army: Army) -> tuple[Term, Term]:
    """Returns who leads an army and with what score, for its player and the GM. An ally's commander has their own."""
    commander, candidates = army.commander, _candidates(handler, army)
    same = (name for name, each in candidates.items() if replace(each, score=commander.score) == commander)
    value, ruler = next(same, commander.name), handler.realm.text("ruler")
    shown = f"{ruler}, {RULER}" if value == RULER and ruler else value
    lent = [each.commander.score for ally, each in _allies(handler, army) if ally.player == commander.player]
    score = max(lent, key=lambda each: each or 0) if lent and "score" not in army.corrections else commander.score
    return option_term("commander", value, candidates, shown), number_term("score", score)


def identify_commander(army: Army) -> bool:
    """Asks who an unknown commander is, once a battle depends on it. Returns False until the GM has said."""
    handler, name, where = army.handler, army.commander.name, f"region {army.region}"
    if handler and army.commander.kind == "unknown":
        low, high = handler.pack.settings.score_ranges["hero"]
        options = _candidates(handler, army)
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


def _by_rank(handler: Deployment, leader: Leader, heroes: Sequence[Row]) -> Row | None:
    """Returns the realm, or the one hero, whose title is all that the leader is called by, as "the Doge"."""
    names = [(handler.realm.text("ruler") or "", handler.realm), *((hero.name, hero) for hero in heroes)]
    ranks = set(leader.ranks)
    holders = [row for name, row in names if ranks and ranks <= set(name.casefold().replace(",", " ").split())]
    return holders[0] if len(holders) == 1 and not leader.is_anyone else None


def _named(handler: Deployment, army: Army) -> Commander | None:
    """Returns the commander that an army's order names, or None if it names nobody but the enemy's."""
    if "commander" in army.corrections and (ruled := _candidates(handler, army).get(army.corrections["commander"])):
        return ruled
    leader, names, heroes = army.front.leader, handler.names, handler.holdings.of_realm("heroes", handler.player)
    if leader is None:
        hero = names.row(army.front.details, "heroes", among=heroes)
        return _hero(handler, hero) if hero else None
    own = [*heroes, handler.realm]
    is_own = any(each.is_clear for each in handler.state.names.find(leader.called, "heroes", RULERS, among=own))
    person = next(iter(names.rows(leader.called, "heroes", RULERS, among=own if is_own else None)), None)
    person = person or _by_rank(handler, leader, heroes)
    if person is None and leader.ranks in (("he",), ("she",)):
        named = handler.state.names.find(army.front.details, "heroes", RULERS, among=own)
        person = next(iter(named[0].rows.values())) if len(named) == 1 and named[0].is_clear else None
    if person == handler.realm:
        return _ruler(handler)
    if handler.awaits_name:
        return Commander(leader.called.text, "unknown", None, handler.player)
    serves = (
        names.player(leader.called)
        if person is None
        else person.text("realm")
        if person.table == "heroes"
        else person.name
    )
    if person is None and serves is None:
        return _unlisted(handler, leader)
    if serves == handler.owner and serves != handler.player and not handler.defends:
        return None
    return _hero(handler, person) if person and person.table == "heroes" else lesser_commander(handler, serves)


def _unlisted(handler: Deployment, leader: Leader) -> Commander:
    """Returns the commander for a name that the tables do not have."""
    knows_ruler, knows_heroes = bool(handler.realm.text("ruler")), "heroes" in handler.opening.kept
    if leader.is_anyone:
        return lesser_commander(handler)
    if leader.is_ruler and not (knows_ruler and len(leader.ranks) != 1):
        return _ruler(handler)
    is_byname = leader.ranks or leader.called.text.casefold().startswith("the ")
    if knows_heroes and knows_ruler and not is_byname:
        message = f"The tables have no hero or ruler called “{leader.called.text}”, so a lesser commander leads."
        handler.add_finding("order-unclear", "info", message)
        return replace(lesser_commander(handler), called=leader.called.text)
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
