"""Reads a post whose orders are plain sentences. A game's own reader says what each sentence is."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, ClassVar

from grammar.lexer.vocabulary import Vocabulary
from grammar.limits import MAX_LINES, limit_lines, limit_orders
from grammar.lines.header import read_follow_up, read_realm, read_ruler
from grammar.markup.body import Body
from grammar.phrases.amounts import find_round
from grammar.prose.passive import passive_order
from grammar.prose.sentences import Sentence, sentences
from grammar.reading import Action, Reading, Role, Stated

_HEADER = 4


class PlainReader:
    """The base of a game's own reader, which overrides `role` and from there adds orders and stated facts.

    `makes` gives the verb for each kind of thing, so that `role` sees "a farm is built (1 wealth)" as "build a farm".
    """

    makes: ClassVar[Mapping[str, str]] = {}

    def __init__(self, body: Body, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.sentences = list(map(self._in_active_voice, islice(sentences(body, vocabulary), MAX_LINES + 1)))
        limit_lines(len(self.sentences))
        self.roles: dict[Sentence, Role] = {}
        self.actions: list[Action] = []
        self.stated: dict[tuple[str, tuple[str, ...], str, bool], Stated] = {}
        self.set_aside: list[Sentence] = []

    @classmethod
    def read_post(cls, body: Body, vocabulary: Vocabulary) -> Reading:
        return cls(body, vocabulary).read()

    def _in_active_voice(self, sentence: Sentence) -> Sentence:
        found = passive_order(sentence, self.makes)
        return found.reworded(self.vocabulary) if found and found.is_priced else sentence

    def _unpriced_orders(self) -> Iterator[Sentence]:
        """Yields story that may be an order with no price, for a thing that no other sentence orders."""
        ordered = {action.thing for action in self.actions}
        noted = set(self.set_aside)
        for sentence, role in self.roles.items():
            found = passive_order(sentence, self.makes) if role is Role.STORY else None
            if found and found.thing not in ordered and sentence not in noted:
                yield sentence

    def role(self, sentence: Sentence) -> Role | None:
        """Reads a sentence and returns its role, or None. One with a `mood` is no order, but may state facts."""
        raise NotImplementedError

    def finish(self) -> None:
        """Does whatever needs the whole post."""

    def looks_like_order(self, sentence: Sentence) -> bool:
        """Whether to tell the player that a sentence could not be read."""
        return sentence.mood is None and bool(sentence.rolls or (sentence.is_listed and sentence.amounts))

    def add_order(self, action: str, sentence: Sentence, **fields: Any) -> Role:
        """Adds an order. `fields` are those of an `Action`."""
        limit_orders(len(self.actions) + 1)
        fields = {"wording": sentence.wording, "links": sentence.links} | fields
        self.actions.append(Action(action, None, sentence.text, sentence.place, **fields))
        return Role.ACTION

    def add_fact(self, table: str, column: str, value: object, *key: str, after: bool = False) -> None:
        """Records a stated fact, in place of any earlier one. `value` is written as in a cell of the GM's sheet."""
        self.stated[table, key, column, after] = Stated(table, key, column, str(value), after)

    def round(self, header: list[Sentence]) -> int | None:
        numbers = (find_round(sentence.words) for sentence in header if sentence.mood is None)
        return next((number for number in numbers if number is not None), None)

    def names(self, header: list[Sentence]) -> tuple[str | None, str | None]:
        """Returns the realm's name and the ruler's."""
        return read_realm([s for s in header if not self.roles[s].is_mechanical])[0], read_ruler(header)

    def read(self) -> Reading:
        for sentence in self.sentences:
            self.roles[sentence] = self.role(sentence) or (
                Role.UNREAD if self.looks_like_order(sentence) else Role.HEADING if sentence.is_heading else Role.STORY
            )
        self.finish()
        limit_orders(len(self.actions) + sum(role is Role.UNREAD for role in self.roles.values()))
        self.set_aside += list(self._unpriced_orders())
        first = min((action.place.line for action in self.actions), default=_HEADER)
        header = [s for s in self.sentences if s.place.line < first or s is self.sentences[0]]
        realm, ruler = self.names(header)
        return Reading(
            passages=tuple(sentence.passage(role) for sentence, role in self.roles.items()),
            actions=tuple(self.actions),
            realm=realm,
            ruler=ruler,
            round=self.round(header),
            follow_up=read_follow_up(header),
            set_aside=tuple(sentence.passage(self.roles[sentence]) for sentence in self.set_aside),
            stated=tuple(self.stated.values()),
        )
