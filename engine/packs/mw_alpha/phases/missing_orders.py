"""Holds a battle back while there may be orders for it that were not read or not seen."""

from collections.abc import Collection, Iterator

from engine.packs.mw_alpha.actions.armies import Deployment
from engine.packs.mw_alpha.ids import Attribute
from engine.packs.mw_alpha.state import State
from engine.resolve.handler import ActionHandler
from engine.rulings import line_key
from grammar.lexer.vocabulary import OTHER
from grammar.phrases.deployments import speaks_of_defence
from grammar.reading import Role

_LONGEST_QUOTE = 120


def has_all_pages(state: State) -> bool:
    """Returns whether no page is missing, or the GM lets all the round's battles go ahead without it."""
    pages = state.posts.unseen_pages()
    waived = any((r.kind, r.code, r.player) == ("waive", "page-missing", None) for r in state.rulings)
    question = f"War orders may be unseen on {pages}. Do the battles go ahead without it?"
    return waived or not pages or bool(state.gm_requests.confirm(("war pages",), question))


def _stray_lines(state: State, player: str) -> Iterator[tuple[str, bool]]:
    """Yields the player's lines that put no army in the field, and whether each has the look of a war order."""
    for handler in state.handlers(ActionHandler, player):
        if handler.ruled or handler.action.by_gm or handler.entry.secret:
            continue
        if isinstance(handler, Deployment):
            has_no_effect = handler.is_void or not (handler.armies or handler.region)
            if has_no_effect and handler.defends and not handler.unclear_regions:
                yield handler.terms.text, True
        else:
            yield handler.terms.text, handler.action.id == OTHER and handler.entry.attribute == Attribute.MILITARY
    if any(finding.code == "post-unreadable" and not finding.ruling for finding in state.judged[player].findings):
        yield "a post that could not be read", True
    readings = (*state.turns[player].readings, *state.posts.outside_the_turn(player))
    for passage in (passage for reading in readings for passage in reading.passages):
        if passage.role in (Role.UNREAD, Role.STORY, Role.NON_ACTION, Role.BOOKKEEPING):
            yield passage.text, passage.role is Role.UNREAD


def has_all_defences(state: State, region: str, owner: str | None, engaged: Collection[str | None]) -> bool:
    """Returns whether no realm beyond those `engaged` may have meant to defend a region, or the GM rules that out."""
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
                f"{state.opening.realm_name(player)} wrote “{' '.join(line.split())[:_LONGEST_QUOTE]}”, which put no "
                f"army in region {region}. Does the attack go ahead without one? If not, correct the line's reading."
            )
            if doubtful and not state.gm_requests.confirm(("unread defence", region, line_key(line)), question):
                return False
    return True
