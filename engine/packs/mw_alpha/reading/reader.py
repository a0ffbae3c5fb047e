"""Gives a post's actions, sub-actions and non-actions their orders, and reads what its other lines say."""

from collections.abc import Iterator
from dataclasses import replace

from engine.packs.mw_alpha.ids import ActionId
from engine.packs.mw_alpha.orders import Amount, Remarks
from engine.packs.mw_alpha.reading.actions import read_action, read_choice
from engine.packs.mw_alpha.reading.deployments import war_hint
from engine.packs.mw_alpha.reading.handovers import read_handovers, read_releases
from engine.packs.mw_alpha.reading.parts import amounts_in
from engine.packs.mw_alpha.reading.rulers import read_succession, ruler_beside_scores
from engine.packs.mw_alpha.reading.side_orders import read_bonus_claim, read_dealings_at_event, read_side_orders
from grammar.lexer.vocabulary import Vocabulary
from grammar.lines.heirs import heir_name
from grammar.phrases.order_terms import read_terms
from grammar.reading import Action, NonAction, Reading, Role

_SHORT_LINE = 40
_WITH_NO_ARMY = (Role.UNREAD, Role.STORY, Role.NON_ACTION, Role.BOOKKEEPING)


def _action(action: Action, reading: Reading, vocabulary: Vocabulary) -> Action:
    if action.by_gm:
        # Its order is from the line that the GM typed, and its text is still the player's.
        return action
    below = [order for line in action.sub_actions for order in read_side_orders(line, action.id, vocabulary)]
    if action.id == ActionId.EVENT:
        below += read_dealings_at_event(action.own_text, vocabulary)
    order, choice = read_action(action, reading, vocabulary), read_choice(action, vocabulary)
    return replace(action, order=order, thing=choice, sub_orders=tuple(below))


def _non_action(line: NonAction, vocabulary: Vocabulary) -> NonAction:
    return replace(line, orders=(*read_side_orders(line.text, None, vocabulary), *read_bonus_claim(line, vocabulary)))


def _stocks(reading: Reading, vocabulary: Vocabulary) -> Iterator[tuple[str, Amount]]:
    """Yields the counts of lines like "Treasure: 3". A line with a sum or a change in it is passed over."""
    for line in (passage.text for passage in reading.passages if passage.role is Role.BOOKKEEPING):
        if len(line) < _SHORT_LINE and not set(line) & set("+(->→"):
            terms = read_terms(line, vocabulary)
            if any(first.words & {"treasure", "units", "naval", "navy"} for first in terms.amounts[:1]):
                yield line, next(amounts_in(terms, vocabulary))


def _remarks(reading: Reading, vocabulary: Vocabulary) -> Remarks:
    passages = [passage for passage in reading.passages if passage.role in _WITH_NO_ARMY]
    hints = ((war_hint(each.text, vocabulary, each.role is Role.UNREAD), each.role) for each in passages)
    return Remarks(
        war_hints=tuple(replace(hint, is_unread=role is Role.UNREAD) for hint, role in hints if hint),
        stocks=tuple(_stocks(reading, vocabulary)),
        succession=read_succession(reading),
        handovers=tuple(read_handovers(reading, vocabulary)),
        releases=tuple(read_releases(reading)),
    )


def read_orders(reading: Reading, vocabulary: Vocabulary) -> Reading:
    remarks = _remarks(reading, vocabulary)
    return replace(
        reading,
        actions=tuple(_action(action, reading, vocabulary) for action in reading.actions),
        non_actions=tuple(_non_action(line, vocabulary) for line in reading.non_actions),
        ruler=reading.ruler or ruler_beside_scores(reading, vocabulary),
        heir_name=heir_name(reading, vocabulary),
        remarks=remarks,
    )
