"""What a reading says, without its wording, so that two copies of a post can be compared by all that counts."""

import re
from collections.abc import Hashable

from engine.evidence.alignment import AddressParser
from engine.rules.pack import Pack
from grammar.lexer.words import english, kinds_of, lexicon
from grammar.lines.sections import announces_story
from grammar.phrases.order_terms import read_terms
from grammar.reading import Action, NonAction, Passage, Reading, Role

_STANCES = frozenset(("resist", "support", "allow", "not", "except", "give", "receive", "later", "if"))
_LINES_THAT_MAY_COMPLETE = 3
# A mention, a mail address, or what guests are shown in place of a link.
_IGNORED_LINK = re.compile(r"^member |^mail$|\b(?:login|register)\b")
_FIGURE = re.compile(r"(?<![\w@=/#.-])\d+(?:[./]\d+)?(?![\w.)]*[a-z]|[.)] )")


def _figures(text: str, pack: Pack) -> Hashable:
    terms = read_terms(text, pack.vocabulary)
    return terms.regions, terms.slots, terms.amounts, terms.route


def _action_key(action: Action, pack: Pack) -> Hashable:
    text = "\n".join((action.text, *action.more, *action.sub_actions))
    return (
        (action.id, action.attribute, action.thing, action.region, action.slot, action.direction),
        (action.step, action.rank, action.claimed_total, action.claimed_result, action.dice_posts),
        action.roll and (action.roll.dice, action.roll.modifier, action.roll.total, action.roll.corrected_total),
        tuple((bonus.source, bonus.value) for bonus in action.bonuses),
        (tuple(sorted(action.price.items())), len(action.sub_actions)),
        tuple(_FIGURE.findall(text)) if pack.has_own_reader else _figures(text, pack),
    )


def _non_action_key(order: NonAction, pack: Pack) -> Hashable:
    stances = read_terms(order.text, pack.vocabulary).cues & _STANCES
    return order.supports, order.mentions, stances, _figures(order.text, pack)


def sure_orders(reading: Reading, pack: Pack) -> Hashable:
    """Returns the orders, scores, increases and heirs that were read with no guess."""
    guessed = {passage.place for passage in reading.passages if passage.guess}
    return (
        tuple(_action_key(action, pack) for action in reading.actions if action.guess is None),
        tuple(_non_action_key(order, pack) for order in reading.non_actions if order.place not in guessed),
        tuple(sorted(reading.scores.items())),
        reading.growth and tuple(sorted(reading.growth.items())),
        (reading.new_ruler, tuple(sorted(reading.heir_scores.items()))),
    )


def whole_reading(reading: Reading, pack: Pack) -> Hashable:
    """Returns all that was read, guesses and the facts that the post states included, apart from its links."""
    return (
        sure_orders(reading, pack),
        tuple((_action_key(action, pack), action.number) for action in reading.actions if action.guess),
        tuple(_non_action_key(order, pack) for order in reading.non_actions),
        (reading.realm, reading.code, reading.ruler, reading.follow_up, reading.dice_posts, reading.stated),
        (len(reading.unread), len(reading.set_aside)),
    )


def counted_links(reading: Reading, address: AddressParser) -> list[str | None]:
    """Returns where the links lead that stand on a line of mechanics, or that may be a roll's. None: it was lost."""
    places = ((passage, address(link)) for passage in reading.passages for link in passage.links)
    return [
        place.key
        for passage, place in places
        if (place.post or not is_story(passage)) and not _IGNORED_LINK.search(place.key or "")
    ]


def is_story(passage: Passage) -> bool:
    """Whether the reader took a line for story or bookkeeping, with no doubt."""
    return passage.role in (Role.STORY, Role.BOOKKEEPING) and not passage.guess


def _is_open_ended(action: Action, pack: Pack) -> bool:
    """Whether the words below an action could give its target, its army or its effect."""
    rule = pack.actions[action.id]
    lacks_place = rule.target != "none" and not (action.region or action.direction)
    return bool(rule.names or rule.special or pack.has_own_reader) or rule.roll == "battle" or lacks_place


def _may_lead_to_orders(passage: Passage, pack: Pack) -> bool:
    if passage.role is Role.HEADING:
        return not announces_story(passage.text, pack.vocabulary)
    return passage.role.is_mechanical


def _terms_of_an_order(passage: Passage, follows_mechanics: bool, pack: Pack) -> set[Hashable]:
    """Returns what an order could hang on in a line: a place, a count of stocks, taking a side or a retraction."""
    terms, found = read_terms(passage.text, pack.vocabulary), set[Hashable]()
    kinds, signs = kinds_of(lexicon(pack.vocabulary).words(passage.text)), english()["edits"]
    if not kinds.isdisjoint(("REGION", "SITE")):
        found |= {*terms.regions, *terms.slots}
    retracts = "RETRACTS" in kinds and re.search(signs["word_for_an_order"], passage.text)
    if retracts or re.search(signs["numbered_order"], passage.text):
        found.add("retraction")
    if passage.role is Role.STORY:
        found |= {amount for amount in terms.amounts if amount.words.intersection(signs["stocks"])}
    stances = terms.cues & {"resist", "support", *(("allow", "give") if follows_mechanics or found else ())}
    found |= terms.cues & {"passage"}
    if found or (stances and (terms.actions or follows_mechanics)):
        found |= {*stances, *terms.actions, *(terms.cues & _STANCES)}
    return found


def unread_terms(reading: Reading, pack: Pack, among: set[Passage]) -> dict[Passage, set[Hashable]]:
    """Returns those of some story lines and headings that could hold an order which was not read, with its terms.

    The first story below an open-ended action could complete it, so that counts too.
    """
    found: dict[Passage, set[Hashable]] = {passage: {passage.key} for passage in among.intersection(reading.set_aside)}
    open_ended = {action.place for action in reading.actions if _is_open_ended(action, pack)}
    last_action, story_lines = None, 0
    for above, passage in zip((None, *reading.passages), reading.passages, strict=False):
        if passage.role is Role.ACTION:
            last_action, story_lines = passage.place, 0
        elif passage.role is Role.STORY:
            story_lines += 1
        elif passage.role.is_mechanical and passage.role is not Role.DETAIL:
            last_action = None
        if passage.role in (Role.STORY, Role.HEADING) and passage in among and passage not in found:
            follows = above is not None and _may_lead_to_orders(above, pack)
            completes = last_action in open_ended and story_lines <= _LINES_THAT_MAY_COMPLETE
            if (terms := _terms_of_an_order(passage, follows, pack)) or completes:
                found[passage] = terms
    return found
