"""What holds a battle back: orders that may exist, but were not read or not seen."""

from collections.abc import Collection, Iterator

from engine.findings import Verdict
from engine.packs.mw_alpha.actions.armies import Army, Deployment
from engine.packs.mw_alpha.state import State
from engine.resolve.handler import ActionHandler
from engine.rulings import line_key
from grammar.lexer.vocabulary import OTHER
from grammar.phrases.deployments import speaks_of_defence
from grammar.reading import Role

_QUOTED = 120


def _goes_ahead(state: State, key: tuple[object, ...], question: str) -> bool:
    return state.gm_requests.ask(key, question, "yes", "no") == "yes"


def has_all_pages(state: State) -> bool:
    """One question covers every battle of the round."""
    pages = state.posts.unseen_pages()
    waived = any((r.kind, r.code, r.player) == ("waive", "page-missing", None) for r in state.rulings)
    if waived or not pages:
        return True
    return _goes_ahead(
        state, ("war pages",), f"War orders may be unseen on {pages}. Do the battles go ahead without it?"
    )


def _stray_lines(state: State, player: str) -> Iterator[tuple[str, bool]]:
    """The player's lines that put no army in the field, and whether each has the look of a war order."""
    turn = state.turns[player]
    for handler in state.handlers(ActionHandler, player):
        if handler.ruled or handler.action.by_gm or handler.entry.secret:
            continue
        if isinstance(handler, Deployment):
            void = any(finding.effect is Verdict.INVALID for finding in handler.findings)
            if handler.defends and not handler.unsettled and (void or not (handler.armies or handler.region)):
                yield handler.terms.text, True
        else:
            yield handler.terms.text, handler.action.id == OTHER and handler.entry.attribute == "military"
    if any(finding.code == "post-unreadable" and not finding.ruling for finding in state.judged[player].findings):
        yield "a post that could not be read", True
    # A post in which no action was found is no part of the turn.
    missed = state.posts.outside_the_turn(player)
    for passage in (passage for reading in (*turn.readings, *missed) for passage in reading.passages):
        if passage.role in (Role.UNREAD, Role.STORY, Role.NON_ACTION, Role.BOOKKEEPING):
            yield passage.text, passage.role is Role.UNREAD


def knows_defence(state: State, region: str, owner: str | None, engaged: Collection[str | None]) -> bool:
    """Whether no realm beyond those `engaged` may have meant to defend the region, or the GM has ruled that out."""
    for player in sorted(set(state.turns) - set(engaged)):
        for line, is_order in _stray_lines(state, player):
            names_it = region.casefold() in line.casefold() and region.casefold() in line_key(line).split()
            if not (names_it or is_order or player == owner):
                continue
            defends, counts = speaks_of_defence(line, state.pack.vocabulary)
            if player == owner:
                doubtful = is_order or (defends and (names_it or counts))
            else:
                doubtful = (names_it and (is_order or (defends and counts))) or (owner is None and is_order and defends)
            question = (
                f"{state.opening.realm_name(player)} wrote “{' '.join(line.split())[:_QUOTED]}”, which put no army in "
                f"region {region}. Does the attack go ahead without one? If not, correct the line's reading."
            )
            if doubtful and not _goes_ahead(state, ("unread defence", region, line_key(line)), question):
                return False
    return True


def trespasses(state: State, army: Army) -> Iterator[tuple[str, str]]:
    """The regions on the way, with their owners, that are neither the enemy's nor opened to the army."""
    held, player = state.held, army.player or ""
    free = (player, *held.vassals(player), held.region(army.region).text("owner"))
    for step in army.way[:-1]:
        owner = held.region(step.region).text("owner")
        if owner and owner not in free and held.is_player(owner) and not allows_passage(state, owner, player):
            yield step.region, owner


def allows_passage(state: State, owner: str, player: str) -> bool:
    orders = (order for order in state.orders.get(owner, ()) if order.says("passage") and order.stance != "resist")
    return any(
        player in state.named_in(order) or not state.named_in(order) for order in orders if not order.says("not")
    )
