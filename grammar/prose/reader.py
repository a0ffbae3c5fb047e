"""Reads a post whose orders are plain sentences. A game's own reader fills in each order, and finds the facts."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from grammar.lexer.vocabulary import Vocabulary
from grammar.limits import MAX_LINES, limit_lines, limit_orders
from grammar.lines.header import read_follow_up, read_realm, read_ruler
from grammar.markup.body import Body
from grammar.phrases.amounts import find_round
from grammar.prose.continuation import adds_to, is_in_reach
from grammar.prose.finder import choices_in, clauses_by_sentence, orders_and_doubts
from grammar.prose.order_text import OrderText
from grammar.prose.sentences import Sentence, sentences
from grammar.reading import Action, Reading, Role, Stated
from grammar.scoring.weights import by_weights

_HEADER = 4
# An order is filled anew for each sentence that may go on with it, so only so many are tried.
_MOST_TRIES = 24


class PlainReader:
    """The base of a game's own reader, which overrides `fill` and `role`.

    `found` has the orders in each sentence of the post. `texts` and `actions` have those up to the present sentence.
    """

    def __init__(self, body: Body, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.sentences = list(islice(sentences(body, vocabulary), MAX_LINES + 1))
        limit_lines(len(self.sentences))
        choices = choices_in(clauses_by_sentence(self.sentences, vocabulary), vocabulary, by_weights(vocabulary.game))
        judged = list(orders_and_doubts(choices))
        self.found = {sentence: texts for sentence, texts, _ in judged if texts}
        self._likeliest = {sentence: likeliest for sentence, _, likeliest in judged if likeliest}
        self.roles: dict[Sentence, Role] = {}
        self.texts: list[OrderText] = []
        self.actions: list[Action] = []
        self.stated: dict[tuple[str, tuple[str, ...], str, bool], Stated] = {}
        self._open_from: int | None = None
        self._tries = 0

    @classmethod
    def read_post(cls, body: Body, vocabulary: Vocabulary) -> Reading:
        return cls(body, vocabulary).read()

    def fill(self, text: OrderText) -> Iterable[Action]:
        """Returns the actions of an order, each from `text.as_action`. It is asked again with each later sentence."""
        raise NotImplementedError

    def role(self, sentence: Sentence) -> Role | None:
        """Reads the facts in a sentence that is no part of an order, and returns its role or None."""
        raise NotImplementedError

    def enter(self, sentence: Sentence) -> bool:
        """Sees each sentence before it is read. Returns whether it starts a new part, in which no order goes on."""
        return False

    def finish(self) -> None:
        """Does whatever needs the whole post."""

    def looks_like_order(self, sentence: Sentence) -> bool:
        """Whether to tell the player that a sentence could not be read."""
        return sentence.mood is None and bool(sentence.rolls or (sentence.is_listed and sentence.amounts))

    def add_facts(self, facts: Iterable[Stated]) -> None:
        """Records stated facts, each in place of any earlier one for its cell."""
        self.stated |= {(fact.table, fact.key, fact.column, fact.after): fact for fact in facts}

    def round(self, header: list[Sentence]) -> int | None:
        numbers = (find_round(sentence.words) for sentence in header if sentence.mood is None)
        return next((number for number in numbers if number is not None), None)

    def names(self, header: list[Sentence]) -> tuple[str | None, str | None]:
        """Returns the realm's name and the ruler's."""
        return read_realm([s for s in header if not self.roles[s].is_mechanical])[0], read_ruler(header)

    def _goes_on(self, sentence: Sentence) -> bool:
        """Adds a sentence to the last order, if it goes on with that."""
        self._tries += 1
        if self._open_from is None or self._tries > _MOST_TRIES or not is_in_reach(text := self.texts[-1], sentence):
            return False
        longer = replace(text, more=(*text.more, sentence))
        actions = list(self.fill(longer))
        if not adds_to(self.actions[self._open_from :], actions, sentence.place.line == text.sentence.place.line):
            return False
        self.texts[-1], self.actions[self._open_from :] = longer, actions
        return True

    def _read_sentence(self, sentence: Sentence) -> Role:
        if self.enter(sentence):
            self._open_from = None
        for text in self.found.get(sentence, ()):
            self._open_from, self._tries = len(self.actions), 0
            self.texts.append(text)
            self.actions += self.fill(text)
            limit_orders(len(self.actions))
        if sentence in self.found:
            return Role.ACTION
        role = Role.DETAIL if self._goes_on(sentence) else self.role(sentence)
        if role is not Role.DETAIL and sentence.opens_line and (role or sentence.is_heading):
            self._open_from = None
        # Facts come with no check, so a sentence that has both may be an order too.
        has_check = role is Role.BOOKKEEPING and any(roll.dice == "1d20" and roll.total for roll in sentence.rolls)
        if sentence in self._likeliest or ((role is None or has_check) and self.looks_like_order(sentence)):
            return Role.UNREAD
        return role or (Role.HEADING if sentence.is_heading else Role.STORY)

    def read(self) -> Reading:
        for sentence in self.sentences:
            self.roles[sentence] = self._read_sentence(sentence)
        self.finish()
        limit_orders(len(self.actions) + sum(role is Role.UNREAD for role in self.roles.values()))
        first = min((action.place.line for action in self.actions), default=_HEADER)
        header = [s for s in self.sentences if s.place.line < first or s is self.sentences[0]]
        realm, ruler = self.names(header)
        return Reading(
            passages=tuple(
                replace(s.passage(role), likeliest=self._likeliest.get(s)) for s, role in self.roles.items()
            ),
            actions=tuple(self.actions),
            realm=realm,
            ruler=ruler,
            round=self.round(header),
            follow_up=read_follow_up(header),
            stated=tuple(self.stated.values()),
        )
