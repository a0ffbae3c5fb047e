"""Finds the sentences of a post that may hand something to another realm, whether or not they were read as a deal."""

import re
from collections.abc import Iterator

from engine.packs.mw_alpha.ids import ActionId
from engine.packs.mw_alpha.orders import Goods, Handover, Release
from engine.packs.mw_alpha.reading.side_orders import sentences_of, traded_goods
from grammar.lexer.vocabulary import Vocabulary
from grammar.reading import Mention, Passage, Reading, Role

# In another action's line, only these verbs hand something over: "pay 1 treasure" is for its roll.
_GIVES = re.compile(
    r"(?i)\b(?:giv(?:e|es|ing)|gift(?:s|ing)?|ced(?:e|es|ing)|sell(?:s|ing)?|teach(?:es|ing)?|lend(?:s|ing)?|swaps?"
    r"|donat(?:e|es|ing)|transfers?|hands? over|(?:pay|send)s? (?:\S+ ){1,3}treasure to)\b(?! (?:\w+ ){0,2}\+)"
)
_CHANGES_HANDS = re.compile(
    r"(?i)\b(?:give[ns]?|gave|giving|gift\w*|ced\w+|sell\w*|sold|teach\w*|taught|learn\w*|len[dt]\w*|loan\w*|swap\w*"
    r"|donat\w+|transfer\w*|hand(?:s|ed|ing)|hand over|shar(?:e[sd]?|ing)|pa(?:ys?|id|ying|yment)|trade[sd]|exchang\w+"
    r"|receiv\w+|accept\w*|offer\w*|grant\w*|present\w*|deliver\w*|surrender\w*|return\w*|tribute|dowry|yours|theirs"
    r"|(?:can|may|shall) have)\b"
)
_TREASURE = re.compile(r"(?i)\b(?:treasures?|(?:\d+|one|two|three) (?:gold|coins?|t))\b")
_KEPT_OR_SPENT = re.compile(
    r"(?i)\b(?:hoard|sav|spen[dt]|stash)\w* (?:\w+ ){0,2}?treasures?\b(?! (?:to|for) (?-i:[A-Z]))"
)
_FEALTY = re.compile(r"(?i)\b(?:vassal\w*|fealty|homage|liege|overlord|allegiance|(?:bend|bent)s? the knee)\b")
_POST = re.compile(r"(?i)\b(?:trad(?:e|ing) posts?|tp ?\d*|post \d)\b")
_NOT_NOW = re.compile(
    r"(?i)\b(?:next|last|previous) (?:round|turn)\b"
    r"|(?:\bnot|n['’]t|\bnever|\b(?:refuse|decline|reject)s?)(?: to)? (?:giv|pay|accept|trad|sell|shar|ced|swear|be)"
    r"|^\W*(?:\S+: )?(?:we |i )?(?:refuse|decline|reject)\b"
)
_TO_SOMEBODY = re.compile(r"(?:\b(?:to|from)|[-=]>|→) (?:the )?[A-Z]")
_STOCK = re.compile(r"(?i)\W*(?:\w+ )?(?:treasury|treasure|tech\w*|units|vassals?|liege)\b[^:.]{0,15}:")
_TWO_NAMES = re.compile(r"[A-Z][a-z].*[a-z,] [A-Z]")
_LETS_GO = re.compile(
    r"(?i)\b(?:releas\w+|free[sd]?|freedom|ransom\w*|pardon\w*|parol\w+|liberat\w+|return\w*|exchang\w+|swap\w*"
    r"|let\w* (?:\S+ ){1,4}go|(?:send|sent|giv|hand|go)\w* (?:\S+ ){0,4}(?:back|home))\b"
)
_PRISONER = re.compile(r"(?i)\b(?:prisoner|captive|hostage)s?\b")
_PLACES_OF_DEALS = (ActionId.EVENT, ActionId.EMBASSY, ActionId.OTHER)


def _in_passage(passage: Passage, reading: Reading, vocabulary: Vocabulary) -> Iterator[Handover]:
    text = passage.text
    actions = [each for each in reading.actions if text in (each.text, *each.more, *each.sub_actions)]
    is_side_order = passage.role in (Role.SUB_ACTION, Role.NON_ACTION)
    context = tuple(map(Mention, dict.fromkeys((text, *(action.text for action in actions)))))
    for at, sentence in enumerate(sentences_of(text)):
        own = [each for each in actions if each.clause and (sentence in each.clause or each.clause in sentence)]
        kinds = {action.id for action in own or actions}
        is_of_deals = not kinds.isdisjoint(_PLACES_OF_DEALS)
        is_of_action = bool(kinds) and not (is_of_deals or is_side_order)
        is_stock, gives = passage.role is Role.BOOKKEEPING or _STOCK.match(text), _GIVES.search(sentence)
        if ActionId.EXCHANGE_POST in kinds or _NOT_NOW.search(sentence) or (is_stock and not gives):
            continue
        has_verb = bool(gives or _CHANGES_HANDS.search(sentence) or (is_side_order and _TO_SOMEBODY.search(sentence)))
        if is_of_action and not gives and (own or not at or not has_verb):
            continue
        found = {"treasure": _TREASURE, "fealty": _FEALTY} | ({"post": _POST} if has_verb else {})
        words = sentence if gives else _KEPT_OR_SPENT.sub("", sentence)
        kinds_named = tuple(kind for kind, pattern in found.items() if pattern.search(words))
        if has_verb or kinds_named or is_side_order or is_of_deals:
            goods, in_return = traded_goods(words[gives.start() if gives and is_of_action else 0 :], vocabulary)
        elif _TWO_NAMES.search(sentence) and not actions:
            goods, in_return = Goods(Mention(sentence)), None
        else:
            continue
        terms = goods, in_return or Goods(), kinds_named, has_verb, bool(gives), is_side_order or is_of_deals
        yield Handover(Mention(sentence), context, *terms)


def read_handovers(reading: Reading, vocabulary: Vocabulary) -> Iterator[Handover]:
    """Yields each such sentence. An unread line has a question already, and scores hand nothing over."""
    for passage in reading.passages:
        if passage.role not in (Role.UNREAD, Role.SCORES, Role.GROWTH, Role.ROLLS):
            yield from _in_passage(passage, reading, vocabulary)


def read_releases(reading: Reading) -> Iterator[Release]:
    for sentence in (each for passage in reading.passages for each in sentences_of(passage.text)):
        if _LETS_GO.search(sentence):
            yield Release(Mention(sentence), bool(_PRISONER.search(sentence)))
