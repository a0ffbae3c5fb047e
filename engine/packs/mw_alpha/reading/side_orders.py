"""Reads non-actions and sub-actions: what a realm resists, supports, consents to or hands over."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

from engine.packs.mw_alpha import orders
from engine.packs.mw_alpha.ids import ActionId
from engine.packs.mw_alpha.orders import Goods, Places, Stance
from engine.packs.mw_alpha.reading.parts import (
    amounts_in,
    choices_in,
    faith_in,
    outlay_in,
    party_after,
    places_of,
    targets_in,
)
from grammar.lexer.cues import Cues
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import has_kind, lexicon
from grammar.markup.body import Body, Line
from grammar.phrases.order_terms import clauses, read_terms
from grammar.reading import NO_MENTION, Mention, NonAction, SideOrder
from grammar.tagged.reader import read_lines

_STANCES: tuple[Stance, ...] = ("allow", "resist", "support")
_IN_RETURN = re.compile(r"(?i)\b(?:in (?:exchange|return) for|for|and (?:receive|get|accept)s?)\b")
# In "send envoys to talk about region 2" or "give the TP in region 2", the region is only a place.
_AS_A_PLACE = re.compile(r"(?i)\b(?:in|at|on|to|about|over|near|from|through|across|(?<!control )of) regions? [\w.]+")
# A name that is itself the thing given, as in "Cede the Peatlands to Orm" but not in "Give Peatlands timber to Orm".
_NAME_AS_OBJECT = re.compile(r"(?<= )(?:[A-Z][\w'’-]*+ ?){1,6}(?=to\b|from\b|and\b|,|\W*$)")
_AFTER_A_PREPOSITION = re.compile(
    r"\b(?:in|at|on|to|about|over|near|from|with|(?<!control )of) (?:the )?(?:[A-Z]\S* ?)+"
)

_SENTENCE_END = re.compile(r"(?<=[\w)\]]{3}[.!?])\s+(?=\D)|(?<=[\d)\]][.!?])\s+(?=[A-Z])")
_NEXT_DEED = re.compile(r"(?i)[,;:]? (?:where|and there|and then|but(?! (?:only|if|not|next))|[–—-]) |[;(]")
_A_DEED = re.compile(
    r"(?i),? and (?=(?:\w+ )?(?:give|gift|pay|cede|trade|swap|sell|teach|accept|receive|swear|pledge|sign)s?\b)"
)
# A deal with no verb, like "sub: Pottery to Orm for Masonry".
_TERSE_DEAL = re.compile(
    r"(?:^\W*|[:,] )(?P<deal>(?:\d+ (?:\w+ )?\w+|[Rr]egion \w+|\w+(?: [A-Z]\w+){0,2}) (?:to|[-=]>|→|(?P<from>from)) .+)"
)

_DEFENDS = re.compile(r"(?i)\W*(?:non\W?actions?\W+)?(?:(?:we|i) (?:will )?)?(?:defend|guard|protect)\b")
_LETS = re.compile(r"(?i)\b(?:we|i)(?: will| shall|['’]ll)? let\b(?!.*\b(?:try|know|think|nobody|none|but|before)\b)")
_NOT_RESISTING = re.compile(r"(?i)(?:\bnot|n['’]?t|\bnever) (?:resist|oppose|contest)\b(?!.*\bnot\b)")
# These words say what kind of line it is, and deny nothing in it.
_COSTS_NO_ACTION = re.compile(r"(?i)\b(?:not|no)[ -](?:an? )?actions?\b(?= *(?:needed|required|[^\w ]|$|(?:I|we)\b))")


@cache
def _stance_cues(vocabulary: Vocabulary) -> Cues[str]:
    return Cues((name, vocabulary.orders.get(name, ())) for name in (*_STANCES, "not"))


def _first_verb(clause: str, vocabulary: Vocabulary) -> tuple[Stance, int | None] | None:
    """Returns the first verb that takes a side, and how many words before it its own sentence denies it, if at all.

    A later denial does not count: "Resist all that I do not support" resists.
    """
    hits = _stance_cues(vocabulary).find(words := lexicon(vocabulary).words(clause))
    denials = [hit for hit in hits if hit.meaning == "not"]
    verbs = [hit for hit in hits if hit.meaning != "not" and all(hit.start != denial.start for denial in denials)]
    if not verbs:
        return None
    verb = min(verbs, key=lambda hit: hit.start)
    gaps = (words[denial.end : verb.start] for denial in denials if denial.start <= verb.end)
    distance = min((len(gap) for gap in gaps if not has_kind(gap, "STOP", "COLON")), default=None)
    return next(stance for stance in _STANCES if stance == verb.meaning), distance


def _stance(clause: str, vocabulary: Vocabulary) -> Stance | None:
    verb, denial = _first_verb(clause, vocabulary) or (None, None)
    return orders.OPPOSITE[verb] if verb and denial is not None else verb


def _goods(text: str, vocabulary: Vocabulary) -> Goods:
    rest = read_terms(_AS_A_PLACE.sub("", text), vocabulary)
    is_land = re.search(r"(?i)\bregions?\b", rest.text) and not (rest.slots or re.search(r"(?i)\b(?:tp|post)\b", text))
    amounts = tuple(amount for amount in amounts_in(read_terms(text, vocabulary), vocabulary) if amount.count)
    objects = Mention(", ".join(_NAME_AS_OBJECT.findall(_AFTER_A_PREPOSITION.sub("", text))), is_name=True)
    return Goods(Mention(text), amounts, Places(rest.regions if is_land else (), objects))


def sentences_of(line: str) -> list[str]:
    return _SENTENCE_END.split(line)


def traded_goods(text: str, vocabulary: Vocabulary) -> tuple[Goods, Goods | None]:
    """Returns the goods that some words name first, and any that are in return for those."""
    first, *rest = _IN_RETURN.split(text, 1)
    return _goods(first, vocabulary), _goods(rest[0], vocabulary) if rest else None


def _direction(text: str, vocabulary: Vocabulary) -> tuple[bool, Mention]:
    """Returns whether the verb is one of receiving, and its subject if that is a third person."""
    words = text.split()
    for index, word in enumerate(words):
        if verb := read_terms(word, vocabulary).cues & {"give", "receive"}:
            subject = " ".join(words[:index])
            third_person = (word.endswith("s") or subject.endswith("will")) and subject[-1:].isalpha()
            return "receive" in verb, Mention(subject if third_person else "")
    return True, NO_MENTION


class _Clause:
    """One clause of a line. `head` is what every order that it gives starts with."""

    def __init__(self, line: str, text: str, stance: Stance | None, vocabulary: Vocabulary) -> None:
        self.line, self.stance, self.vocabulary = line, stance, vocabulary
        self.terms, self.head = read_terms(text, vocabulary), (line, Mention(text))
        self.has = self.terms.has
        self.is_firm = stance != "resist" and not self.has("not", "later", "if")

    def _position(self, stance: Stance, is_general: bool) -> orders.Position:
        terms, has = self.terms, self.has
        verb, denial = _first_verb(terms.text, self.vocabulary) or (None, None)
        return orders.Position(
            *self.head,
            stance=stance,
            actions=tuple(sorted(terms.actions)),
            is_general=is_general,
            covers_all=has("everything"),
            has_exception=has("except"),
            regions=places_of(terms),
            slots=terms.slots,
            party=party_after("by" if ActionId.CONVERT in terms.actions else "by|from", terms.text),
            faith=faith_in(terms.text) if ActionId.CONVERT in terms.actions else NO_MENTION,
            total=terms.total,
            uses_liege=has("liege"),
            outlay=outlay_in(read_terms(self.line, self.vocabulary), "spend"),
            columns=choices_in(terms, terms.actions),
            targets=targets_in(terms.text),
            is_qualified=has("if", "later") or (has("not") and not _NOT_RESISTING.search(terms.text)),
            may_resist=verb == "resist" and (denial or 0) > 1 and not has("except"),
        )

    def possible_position(self, has_other_sense: bool) -> orders.PossiblePosition:
        """Returns what it would say of another realm's action, though it has no verb that always takes a side."""
        text = self.terms.text
        lets = bool(_LETS.search(text)) and bool(self.terms.actions or re.search(r"(?i)\b(?:have|take)\b", text))
        position = self._position("allow" if lets else "resist", is_general=True)
        position = replace(position, actions=tuple(each for each in position.actions if each != ActionId.DEFEND))
        is_plain = (lets or bool(_DEFENDS.match(text))) and not (position.is_qualified or position.has_exception)
        return orders.PossiblePosition(*self.head, position, is_plain, has_other_sense)

    def positions(self, is_sub_action: bool) -> Iterator[SideOrder]:
        """Yields what it says of other realms' actions and armies."""
        terms, stance, has, line = self.terms, self.stance, self.has, self.line.casefold()
        if stance:
            # "Accept Pottery from Slag" names no action, but is not about all of them.
            is_about_else = is_sub_action or has("allow", "give", "receive", "passage", "duel")
            yield self._position(stance, is_general=not terms.actions and not is_about_else)
        if has("passage") and stance != "resist" and not has("not"):
            yield orders.FreePassage(*self.head)
        if stance == "support" and "head" in line:
            yield orders.HeadBacking(*self.head)
        if self.is_firm and "claim" in line and (has("forfeit") or stance == "support"):
            yield orders.ClaimForfeit(
                self.line, Mention(self.line), Places(terms.regions, party_after("on", self.line))
            )
        if has("base") and stance in ("allow", "support"):
            yield orders.BaseAbandoned(*self.head, places_of(terms))

    def dealings(self) -> Iterator[SideOrder]:
        """Yields what it gives to or takes from another realm."""
        text, has, vocabulary = self.terms.text, self.has, self.vocabulary
        is_terse = not (has("give", "receive", "spend") or self.stance or self.terms.actions - {ActionId.EMBASSY})
        terse = _TERSE_DEAL.search(text) if is_terse else None
        if terse or (has("give", "receive") and self.stance != "resist"):
            words = re.sub("[-=]>|→", "to", terse["deal"]) if terse else text
            goods, in_return = traded_goods(words, vocabulary)
            receives, subject = _direction(goods.things.text, vocabulary)
            yield orders.Deal(
                *self.head,
                party_after("to|from|with", words),
                goods,
                in_return or Goods(),
                bool(terse["from"]) if terse else receives,
                subject,
                expects_return=bool(in_return) and (has("swap") or bool(terse)),
                is_conditional=has("if"),
                is_for_now=not has("not", "later"),
                is_implied=bool(terse),
            )
        if self.is_firm and has("receive", "allow") and not (self.terms.actions or has("passage", "duel", "vassal")):
            yield orders.Acceptance(*self.head, _goods(text, vocabulary), has("everything", "give"))
        if has("vassal"):
            yield orders.VassalTaken(*self.head)

    def decrees(self) -> Iterator[SideOrder]:
        """Yields the changes that it makes in the realm itself."""
        terms, has = self.terms, self.has
        if not self.is_firm:
            return
        if has("capital"):
            yield orders.CapitalChoice(*self.head, Places(terms.regions, Mention(terms.text)))
        if has("resign"):
            yield orders.Resignation(*self.head)
        if has("disband"):
            units = tuple(each for each in amounts_in(terms, self.vocabulary) if each.column != "treasure")
            yield orders.Disbanding(*self.head, units)
        if has("favor"):
            yield orders.FavorSpent(*self.head, ActionId.RAISE_REPUTATION in terms.actions)
        if has("give"):
            yield orders.Entrusting(*self.head, places_of(terms), has("order"))
        if has("swear") and not has("vassal"):
            yield orders.Fealty(*self.head)
        if has("yield"):
            yield orders.Surrender(*self.head)

    def at_event(self) -> Iterator[SideOrder]:
        """Yields what only a sub-action of an event can be."""
        terms, has = self.terms, self.has
        if not (self.stance or has("contest")) and (action := self._full_action()):
            yield orders.FullAction(*self.head, action)
        kinds = self.vocabulary.orders["contest"][0].split("|")[::-1]
        kind = next((word for word in kinds if word in self.line.casefold()), None)
        if kind and not terms.actions - {ActionId.EVENT}:
            yield orders.ContestEntry(
                *self.head, kind, terms.attribute, terms.total, has("ruler"), has("support", "aid")
            )

    def _full_action(self) -> str | None:
        if self.has("give", "receive"):
            return ActionId.EXCHANGE_POST.value if self.terms.slots and self.has("give") else None
        if not self.terms.actions:
            return None
        line = Line(re.sub(r"(?i)^\W*sub\W?actions?\W*", "1. ", self.line), by_gm=True)
        read = read_lines(Body((Line("Actions:"), line)), self.vocabulary).actions[:1]
        return next((action.id for action in read if action.id in self.terms.actions), None)


def read_side_orders(line: str, under: str | None, vocabulary: Vocabulary) -> Iterator[SideOrder]:
    """Yields the orders of a non-action, or of a sub-action `under` the action with that id."""
    for text in clauses(_COSTS_NO_ACTION.sub("Non-action", line), vocabulary):
        clause = _Clause(line, text, _stance(text, vocabulary), vocabulary)
        yield from clause.at_event() if under == ActionId.EVENT else ()
        given = (*clause.positions(under is not None), *clause.dealings(), *clause.decrees())
        yield from given
        if not any(isinstance(each, orders.Position) and (each.actions or each.is_general) for each in given):
            yield clause.possible_position(has_other_sense=bool(given) or under is not None)


def read_unlisted_action(wording: str, vocabulary: Vocabulary) -> tuple[SideOrder, ...]:
    """Returns the orders of what is posted as an action but needs none. Such a line takes no side in a contest."""
    clause = _Clause(wording, wording, None, vocabulary)
    return (*clause.positions(True), *clause.dealings(), *clause.decrees())


def read_dealings_at_event(line: str, vocabulary: Vocabulary) -> Iterator[SideOrder]:
    """Yields the deals and oaths in an event's own line, as in "Attend the fair. There I give Sailing to Orm"."""
    parts = [part for each in sentences_of(line) for deed in _NEXT_DEED.split(each) for part in _A_DEED.split(deed)]
    for text in (text for part in parts[1:] for text in clauses(part, vocabulary) if text):
        clause = _Clause(line, text, _stance(text, vocabulary), vocabulary)
        for order in (*clause.dealings(), *clause.decrees()):
            if isinstance(order, orders.Deal):
                yield replace(order, is_implied=True)
            elif isinstance(order, (orders.Acceptance, orders.Fealty, orders.VassalTaken)):
                yield order


def read_bonus_claim(non_action: NonAction, vocabulary: Vocabulary) -> Iterator[SideOrder]:
    """Yields the claim of a line like "Spend treasure on the buyout in 16", "on the second raid" or "on action 3"."""
    line, bonuses = non_action.text, tuple(bonus.source for bonus in non_action.bonuses if bonus.source)
    if not bonuses or non_action.supports:
        return
    words, terms = lexicon(vocabulary).words(line), read_terms(line, vocabulary)
    plain = [word for word in words if not word.is_a("HASH")]
    numbers = [word.value for before, word in pairwise(plain) if before.is_a("ACTION") and word.is_a("INDEX")]
    ranks = [word.value for word, after in pairwise(words) if word.is_a("ORDINAL") and not after.is_a("SITE", "ACTION")]
    number, nth = (found[0] if len(found) == 1 else None for found in (numbers, ranks))
    yield orders.BonusClaim(line, Mention(line), bonuses, number, non_action.mentions, places_of(terms), nth)
