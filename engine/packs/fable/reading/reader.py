"""Reads a turn of Fable: fills in each order that is found, and takes the rest for notes or story."""

from collections.abc import Iterator
from itertools import takewhile

from engine.packs.fable.reading.accounts import Accounts
from engine.packs.fable.reading.context import with_context
from engine.packs.fable.reading.filling import actions_of
from engine.packs.fable.reading.places import proper_name
from grammar.lexer.vocabulary import Vocabulary
from grammar.markup.body import Body
from grammar.phrases.amounts import find_round
from grammar.prose.order_text import OrderText
from grammar.prose.reader import PlainReader
from grammar.prose.sentences import Sentence
from grammar.reading import Action, Role


def _has_a_name(heading: Sentence) -> bool:
    """Returns whether a heading may name a realm, as "My turn", "Notes" and "Economy" do not."""
    words = takewhile(lambda word: not word.is_a("ROUND"), heading.letter_words)
    return heading.has("POLITY") or any(word.kinds == ("WORD",) for word in words)


class Reader(PlainReader):
    def __init__(self, body: Body, vocabulary: Vocabulary) -> None:
        super().__init__(body, vocabulary)
        self.accounts = Accounts(self.sentences, vocabulary)

    def enter(self, sentence: Sentence) -> bool:
        if sentence in self.found:
            self.accounts.note_order(sentence)
        return False

    def fill(self, text: OrderText) -> Iterator[Action]:
        return actions_of(text, self.vocabulary)

    def role(self, sentence: Sentence) -> Role | None:
        is_talk = sentence.mood in ("speech", "question")
        return self.accounts.read_heading(sentence) or (None if is_talk else self.accounts.read(sentence))

    def looks_like_order(self, sentence: Sentence) -> bool:
        # The 2 of "2 food left" may pass for a line's number.
        return super().looks_like_order(sentence) and not any(amount.start == 0 for amount in sentence.amounts)

    def round(self, header: list[Sentence]) -> int | None:
        """Returns the turn's number, unless the header gives several, as a diary does. A battle has rounds too."""
        of_turns = (sentence for sentence in header if sentence.mood is None and "battle" not in sentence.cues)
        numbers = {find_round(sentence.words) for sentence in of_turns} - {None}
        return numbers.pop() if len(numbers) == 1 else None

    def finish(self) -> None:
        self.actions = list(with_context(self.actions, self.sentences))
        self.add_facts(self.accounts.stated(self.actions))

    def names(self, header: list[Sentence]) -> tuple[str | None, str | None]:
        """Returns the realm's name from a title like "Osric the King of Brackenholt", or else from a heading."""
        for words in (sentence.words for sentence in header[:3]):
            for index in range(len(words) - 2):
                article, start = ("The ", index + 3) if words[index + 2].is_a("THE") else ("", index + 2)
                titled = words[index].is_a("TITLE") and words[index + 1].is_a("OF")
                if titled and (realm := proper_name(words[start:])):
                    return article + realm, None
        headings = (each for each in header[:1] if self.roles[each] is Role.HEADING and _has_a_name(each))
        return super().names(list(headings))
