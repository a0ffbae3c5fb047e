"""Who leads each army."""

from collections.abc import Sequence

from engine.ledger.ledger import Row
from engine.ledger.name_lookup import named_row
from engine.packs.mw_alpha.actions.armies import Army, Commander, Deployment
from engine.rules.table_schema import REALMS
from grammar.phrases.deployments import Conduct
from grammar.phrases.order_terms import read_terms


def borrowed_score(act: "Deployment", text: str, roll: str) -> int | None:
    """A liege's Military serves maneuvering where a line says so, and otherwise the battle."""
    lines = (read_terms(line, act.pack.vocabulary).says for line in text.split("\n"))
    asks = any(
        "liege" in says and ("maneuver" in says and "battle" not in says) == (roll == "maneuver") for says in lines
    )
    return act.state.modifiers.liege_score(act.player, "military") if asks else None


def _ruler(act: "Deployment") -> Commander:
    return Commander(f"the ruler of {act.realm_name}", "ruler", act.state.score(act.player, "military"), act.player)


def half(score: int | None) -> int | None:
    return score and (score + 1) // 2


def lesser(act: "Deployment", serving: str | None = None) -> Commander:
    return Commander(f"a commander of {act.realm_name}", "other", half(_ruler(act).score), serving or act.player)


def _hero(act: "Deployment", hero: Row) -> Commander:
    if hero.holds("status", "lost", "captured", "dead"):
        act.add_finding(
            "needs-unmet",
            "warning",
            f"By the tables {hero.name} is {hero.text('status')}, so a lesser commander leads.",
        )
        return lesser(act)
    if any(quest.hero == hero for quest in act.state.acts("quest", act.player)):
        act.add_finding("order-unclear", "info", f"{hero.name} both quests and commands in this round.")
    return Commander(hero.name, "hero", hero.number("score"), hero.text("realm") or act.player)


def _is_ruler(realm: Row, conduct: Conduct) -> bool:
    """By a name, or by the rank alone, as "the Duke"."""
    called = set((realm.text("ruler") or "").casefold().replace(",", " ").split()) - {"the", "of"}
    return not called.isdisjoint(conduct.names or (conduct.leader or "").casefold().split())


def _named(act: "Deployment", army: "Army") -> Commander | None:
    """None if the order names nobody."""
    conduct, state = army.conduct, act.state
    leader, own = conduct.leader, act.held.of_realm("heroes", act.player)
    if leader is None:
        hero = named_row(army.text, own)
        return _hero(act, hero) if hero else None
    if hero := named_row(leader, own):
        return _hero(act, hero)
    if _is_ruler(act.realm, conduct):
        return _ruler(act)
    hero = named_row(leader, act.opening.rows("heroes"))
    allies = (
        [hero.text("realm")]
        if hero
        else [row.name for row in act.opening.rows(REALMS) if conduct.names and _is_ruler(row, conduct)]
    )
    for ally in allies or state.names.players(leader, act.player):
        if ally == act.owner and not act.defends:
            return None
        return _hero(act, hero) if hero else lesser(act, ally)
    knows_ruler = bool(act.realm.text("ruler"))
    if "ruler" in read_terms(leader, act.pack.vocabulary).says and not (knows_ruler and conduct.names):
        return _ruler(act)
    if "heroes" in act.opening.kept and knows_ruler:
        return lesser(act)
    low, high = act.pack.settings.hero_scores
    stated = conduct.score or read_terms(army.text, act.pack.vocabulary).score
    if "heroes" not in act.opening.kept and stated and low <= stated <= high:
        return Commander(leader, "hero", stated, act.player)
    return Commander(leader, "unknown", None, act.player)


def _take_up(act: "Deployment", chosen: Commander) -> Commander:
    """Each character leads one army."""
    is_own = chosen.kind in ("ruler", "hero") and chosen.player == act.player
    if not is_own or act.state.modifiers.once(act.player, chosen.name):
        return chosen
    act.add_finding(
        "order-unclear", "info", f"Another army has {chosen.name} already, so a lesser commander leads this one."
    )
    return lesser(act)


def appoint(armies: Sequence["Army"]) -> None:
    """Those who are named come first. A ruler who is still free leads the first army that names nobody."""
    named = [(army, army.act, _named(army.act, army)) for army in armies if army.act and not army.main]
    for army, act, chosen in sorted(named, key=lambda each: each[2] is None):
        army.commander = _take_up(act, chosen or _ruler(act))
    for army in armies:
        army.commander = army.main.commander if army.main else army.commander


def identify(army: "Army") -> bool:
    """Asks who commands, and with what score, once a battle depends on it. False until the GM has said."""
    act, commander, where = army.act, army.commander, f"region {army.region}"
    if act is None:
        return True
    if commander.kind == "unknown":
        low, high = act.pack.settings.hero_scores
        options = {"the ruler": _ruler(act), "a lesser commander": lesser(act)}
        options |= {f"a hero of {n}": Commander(commander.name, "hero", n, act.player) for n in range(low, high + 1)}
        answer = act.ask(
            f"commander {where}", f"Who is “{commander.name}”, who leads {act.realm_name} in {where}?", *options
        )
        if answer is None:
            return False
        army.commander = options[answer]
    return True
