"""The words of a post that give one order, as a game's own reader gets them."""

from dataclasses import dataclass, replace
from typing import Any

from grammar.lexer.words import Words, has_kind, letter_words, skip_kinds
from grammar.phrases.dice import find_rolls
from grammar.prose.sentences import Sentence
from grammar.reading import Action, Roll
from grammar.scoring.doubt import NARROW_LEAD

_LONGEST_LABEL = 4
# A label of these words alone says when or as what an order is posted, and nothing of the order itself.
_LABEL_WORDS = ("order", "orders", "free", "bonus", "extra", "month", "months")


def _is_bare_label(words: Words) -> bool:
    if not 0 < len(words) <= _LONGEST_LABEL:
        return False
    is_bare = all(word.key in _LABEL_WORDS or word.is_a("ORDINAL", "SPELT", "AND") for word in words)
    return is_bare or has_kind(words, "ACTION", "ACTIONS")


@dataclass(frozen=True)
class OrderText:
    """The words that give an order: a stretch of a sentence, and the `more` sentences that go on with it.

    `start`, `end` and `at` count the sentence's words, and the one `at` names the order or its `thing`.
    A `doubt` says why the GM must confirm it. One that `is_narrow` is only put to them if it breaks a rule.
    """

    action: str
    thing: str | None
    sentence: Sentence
    start: int
    end: int
    at: int
    doubt: str | None = None
    more: tuple[Sentence, ...] = ()
    follows_mention: bool = False
    is_narrow: bool = False

    @property
    def words(self) -> Words:
        return self.sentence.words[self.start : self.end]

    @property
    def sentences(self) -> tuple[Sentence, ...]:
        return self.sentence, *self.more

    @property
    def rolls(self) -> list[Roll]:
        return [*(roll for _, roll in find_rolls(self.words)), *(roll for each in self.more for roll in each.rolls)]

    @property
    def wording(self) -> str:
        """Its own words, without a bullet, a joining "and", or a label like "Action:", "Free -" or "Month 2:"."""
        sentence, start = self.sentence, self.sentence.after_bullet
        marks = (at for at in sentence.where("SEPARATOR") if start < at < self.at)
        end = next((at for at in marks if sentence.words[at].end < sentence.words[at + 1].start), start)
        is_labelled = _is_bare_label(letter_words(sentence.words[start:end]))
        return self._text_from(max(self.start, end + 1) if is_labelled else self.start)

    def _text_from(self, start: int) -> str:
        sentence, start = self.sentence, max(start, self.sentence.after_bullet)
        words = sentence.words[skip_kinds(sentence.words, "JOINER", "AND", "COMMA", start=start) : self.end]
        return sentence.line.text[words[0].start : words[-1].end].strip(" .,;") if words else sentence.wording

    def as_action(self, **fields: Any) -> Action:
        """Returns the order as an action. `fields` are those of an `Action`."""
        sentence = self.sentence
        action = Action(
            self.action,
            None,
            sentence.text,
            sentence.place,
            self.wording,
            thing=self.thing,
            links=tuple(link for each in self.sentences for link in each.links),
            more=tuple(each.text for each in self.more),
            clause=self._text_from(self.start) if self.end - self.start < len(sentence.words) else None,
            guess=self.doubt or (NARROW_LEAD if self.is_narrow else None),
            is_unsure=self.doubt is not None,
            follows_mention=self.follows_mention,
        )
        return replace(action, **fields)
