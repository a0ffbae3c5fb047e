"""Holds a battle back while there may be orders for it that were not read or not seen."""

from collections.abc import Collection, Iterator

from engine.packs.mw_alpha.actions.armies import Deployment
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.ids import Attribute
from engine.packs.mw_alpha.orders import UnlistedOrder, WarHint
from engine.packs.mw_alpha.state import State, remarks_in
from engine.rulings import line_key

_LONGEST_QUOTE = 120


def has_all_pages(state: State) -> bool:
    """Returns whether no page is missing, or the GM lets all the round's battles go ahead without it."""
    pages = state.posts.unseen_pages()
    waived = any((r.kind, r.code, r.player) == ("waive", "page-missing", None) for r in state.rulings)
    question = f"There may be more war orders in {pages}. Do the battles go ahead with the orders that are stored?"
    return waived or not pages or bool(state.gm_requests.confirm(("war pages",), question))


def _stray_lines(state: State, player: str) -> Iterator[tuple[WarHint, bool]]:
    """Yields the player's lines that put no army in the field, and whether each has the look of a war order."""
    for handler in state.handlers(MwAlphaHandler, player):
        if handler.ruled or handler.action.by_gm or handler.entry.secret or not (hint := handler.order.war_hint):
            continue
        if isinstance(handler, Deployment):
            has_no_effect = handler.is_barred or not (handler.armies or handler.region)
            if has_no_effect and handler.defends and not handler.unclear_regions:
                yield hint, True
        else:
            yield hint, isinstance(handler.order, UnlistedOrder) and handler.entry.attribute == Attribute.MILITARY
    if any(finding.code == "post-unreadable" and not finding.ruling for finding in state.judged[player].findings):
        yield WarHint("a post that could not be read"), True
    readings = (*state.turns[player].readings, *state.posts.outside_the_turn(player))
    yield from ((hint, hint.is_unread) for remarks in remarks_in(readings) for hint in remarks.war_hints)


def has_all_defences(state: State, region: str, owner: str | None, engaged: Collection[str | None]) -> bool:
    """Returns whether no realm beyond those `engaged` may have meant to defend a region, or the GM rules that out."""
    for player in sorted(set(state.turns) - set(engaged)):
        for hint, is_order in _stray_lines(state, player):
            line, names_it, defends, counts = hint.line, region in hint.regions, hint.defends, hint.counts_troops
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
