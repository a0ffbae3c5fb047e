"""What holds a battle back: orders that may exist, but were not read or not seen."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from engine.coverage import describe
from engine.findings import Verdict
from engine.packs.mw_alpha.armies import Army, Deployment
from engine.posts import readings
from engine.rulings import line_key
from grammar.deployments import speaks_of_defence
from grammar.reading import Role
from grammar.vocabulary import OTHER

if TYPE_CHECKING:
    from engine.packs.mw_alpha.round import Round

_QUOTED = 120


def _goes_ahead(sitting: "Round", key: tuple[object, ...], question: str) -> bool:
    return sitting.owed.ask(key, question, "yes", "no") == "yes"


def has_all_pages(sitting: "Round") -> bool:
    """One question covers every battle of the round."""
    timeline, round_ = sitting.dice.timeline, sitting.dice.round
    gaps = [gap for gap in timeline.gaps_in("actions") if gap.touches(round_.earliest, round_.closed_at)]
    waived = any((r.kind, r.code, r.player) == ("waive", "page-missing", None) for r in sitting.rulings)
    if waived or not gaps:
        return True
    pages = describe(gaps[0], timeline.evidence)
    return _goes_ahead(
        sitting, ("war pages",), f"War orders may be unseen on {pages}. Do the battles go ahead without it?"
    )


def _stray_lines(sitting: "Round", player: str) -> Iterator[tuple[str, bool]]:
    """The player's lines that put no army in the field, and whether each has the look of a war order."""
    turn, timeline = sitting.turns[player], sitting.dice.timeline
    for deed in sitting.deeds_of[player]:
        if deed.ruled or deed.action.by_gm or deed.entry.secret:
            continue
        if isinstance(deed, Deployment):
            void = any(finding.effect is Verdict.INVALID for finding in deed.findings)
            if deed.defends and not deed.unsettled and (void or not (deed.armies or deed.region)):
                yield deed.terms.text, True
        else:
            yield deed.terms.text, deed.action.id == OTHER and deed.entry.attribute == "military"
    if any(finding.code == "post-unreadable" and not finding.ruling for finding in sitting.judged[player].findings):
        yield "a post that could not be read", True
    # A post in which no action was found is no part of the turn.
    others = (post for post in timeline.posts_in(sitting.dice.round) if timeline.author(post) == player)
    missed = [r for post in others if not timeline.is_turn(post) for r in list(readings(post, timeline.setup))[-1:]]
    for passage in (passage for reading in (*turn.readings, *missed) for passage in reading.passages):
        if passage.role in (Role.UNREAD, Role.STORY, Role.NON_ACTION, Role.BOOKKEEPING):
            yield passage.text, passage.role is Role.UNREAD


def knows_defence(sitting: "Round", region: str, owner: str | None, engaged: Collection[str | None]) -> bool:
    """Whether no realm beyond those `engaged` may have meant to defend the region, or the GM has ruled that out."""
    for player in sorted(set(sitting.turns) - set(engaged)):
        for line, is_order in _stray_lines(sitting, player):
            names_it = region.casefold() in line.casefold() and region.casefold() in line_key(line).split()
            if not (names_it or is_order or player == owner):
                continue
            defends, counts = speaks_of_defence(line, sitting.pack.vocabulary)
            if player == owner:
                doubtful = is_order or (defends and (names_it or counts))
            else:
                doubtful = (names_it and (is_order or (defends and counts))) or (owner is None and is_order and defends)
            question = (
                f"{sitting.ledger.realm_name(player)} wrote “{' '.join(line.split())[:_QUOTED]}”, which put no army in "
                f"region {region}. Does the attack go ahead without one? If not, correct the line's reading."
            )
            if doubtful and not _goes_ahead(sitting, ("unread defence", region, line_key(line)), question):
                return False
    return True


def trespasses(sitting: "Round", army: Army) -> Iterator[tuple[str, str]]:
    """The regions on the way, with their owners, that are neither the enemy's nor opened to the army."""
    held, player = sitting.held, army.player or ""
    free = (player, *held.vassals(player), held.region(army.region).text("owner"))
    for step in army.way[:-1]:
        owner = held.region(step.region).text("owner")
        if owner and owner not in free and held.is_player(owner) and not allows_passage(sitting, owner, player):
            yield step.region, owner


def allows_passage(sitting: "Round", owner: str, player: str) -> bool:
    orders = (order for order in sitting.orders.get(owner, ()) if order.says("passage") and order.stance != "resist")
    return any(
        player in sitting.named_in(order) or not sitting.named_in(order) for order in orders if not order.says("not")
    )
