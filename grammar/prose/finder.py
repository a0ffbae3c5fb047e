"""Finds the orders in a post of plain sentences, and the close calls."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Words, has_kind, letter_words, skip_kinds
from grammar.limits import limit_orders
from grammar.phrases.dice import find_rolls
from grammar.prose.choice import Choice, choose, starts_of
from grammar.prose.mentions import Clause, Mention, clauses_of
from grammar.prose.neighbours import Neighbours, targets_of
from grammar.prose.sentences import Sentence
from grammar.reading import Action, Roll
from grammar.scoring.doubt import close_call
from grammar.scoring.weights import Scorer

Clauses = Mapping[Sentence, Sequence[Clause]]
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
        sentence = self.sentence
        start = sentence.prefix.after_marker if sentence.is_listed else 0
        marks = (at for at in sentence.where("SEPARATOR") if start < at < self.at)
        end = next((at for at in marks if sentence.words[at].end < sentence.words[at + 1].start), start)
        is_labelled = _is_bare_label(letter_words(sentence.words[start:end]))
        return self._text_from(max(self.start, end + 1) if is_labelled else self.start)

    def _text_from(self, start: int) -> str:
        sentence = self.sentence
        start = max(start, sentence.prefix.after_marker if sentence.is_listed else 0)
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
            guess=self.doubt,
            is_unsure=self.doubt is not None,
            follows_mention=self.follows_mention,
        )
        return replace(action, **fields)


def clauses_by_sentence(sentences: Sequence[Sentence], vocabulary: Vocabulary) -> Clauses:
    return {s: clauses_of(s, vocabulary, s.prefix.after_marker if s.is_listed else 0) for s in sentences if s.words}


def choices_in(clauses: Clauses, vocabulary: Vocabulary, scorer: Scorer[Mention]) -> dict[Sentence, list[Choice]]:
    """Scores every mention, from the top of the post on."""
    neighbours, found, orders = Neighbours(clauses), dict[Sentence, list[Choice]](), 0
    for sentence, own in clauses.items():
        neighbours.enter_next()
        found[sentence] = []
        for end in range(1, len(own) + 1):
            choices = choose(own[:end], neighbours.features, scorer)
            neighbours.note(choices)
            found[sentence] += choices
        if own and sentence.line.by_gm and sentence.opens_line:
            found[sentence] = _as_typed(own[0], found[sentence], vocabulary)
        limit_orders(orders := orders + sum(choice.is_taken for choice in found[sentence]))
    return found


def _as_typed(first: Clause, choices: Sequence[Choice], vocabulary: Vocabulary) -> list[Choice]:
    """Returns the orders of a line that the GM typed. It has one at least, and that is the action that labels it."""
    sentence = first.segment
    label, colon, _ = sentence.text.casefold().partition(":")
    action = next((a for a in vocabulary.actions.values() if colon and a.name.casefold() == label), None)
    start = sentence.where("COLON")[0] + 1 if action else 0
    own = [choice for choice in choices if choice.mention.start >= start]
    fitting = [choice for choice in own if action in (None, choice.mention.action)]
    unnamed = Choice(Mention(sentence, action, "open", 0, 0), first, inf) if action else None
    if (best := max(fitting, key=lambda choice: choice.score, default=unnamed)) is None:
        return []
    others = (choice for choice in own if choice.is_taken and choice.mention.start != best.mention.start)
    return sorted((replace(best, score=inf), *(others if fitting else ())), key=lambda choice: choice.mention.start)


def _doubt(choice: Choice, near: Sequence[Choice]) -> str | None:
    """Returns why to ask about a mention. Which of two that are `near` gives one and the same order does not matter."""
    mention, rival = choice.mention, choice.rival
    twins = [
        other
        for other in near
        if other.is_taken != choice.is_taken
        and other.mention.action is mention.action
        and mention.thing in (other.mention.thing, None)
        and not (targets_of(mention) and targets_of(other.mention) - targets_of(mention))
    ]
    if twins and not choice.is_taken:
        return None
    return close_call(choice.score, (rival.mention.action.id, rival.score) if rival else None)


def _follows_mention(choice: Choice, others: Sequence[Choice]) -> bool:
    """Whether an earlier clause names another order, and gives none."""
    giving = {other.clause.start for other in others if other.is_taken}
    return any(
        (other.mention.action, other.mention.thing) != (choice.mention.action, choice.mention.thing)
        and any(verb.sign == "named" and verb.action is other.mention.action for verb in other.clause.verbs)
        for other in others
        if other.clause.start < choice.clause.start and other.clause.start not in giving
    )


def orders_and_doubts(
    choices: Mapping[Sentence, Sequence[Choice]],
) -> Iterator[tuple[Sentence, list[OrderText], tuple[str, str] | None]]:
    """Yields each sentence with its orders. One with none may have the action and words that it likeliest orders."""
    lists = [[], *choices.values(), []]
    for n, (sentence, own) in enumerate(choices.items()):
        near = [choice for each in lists[n : n + 3] for choice in each]
        taken = [choice for choice in own if choice.is_taken]
        passed = (choice for choice in own if not choice.is_taken and _doubt(choice, near))
        likeliest = max(passed, key=lambda choice: choice.score, default=None)
        starts = [0, *starts_of(taken)[1:]]
        texts = [
            OrderText(c.mention.action.id, c.mention.thing, sentence, start, end, c.mention.start, _doubt(c, near))
            for c, start, end in zip(taken, starts, (*starts[1:], len(sentence.words)), strict=False)
        ]
        texts = [replace(text, follows_mention=_follows_mention(c, own)) for text, c in zip(texts, taken, strict=True)]
        if likeliest and texts and not any(text.doubt for text in texts):
            texts[-1] = replace(texts[-1], doubt=f"its line may also order “{likeliest.mention.action.id}”")
        yield sentence, texts, (likeliest.mention.action.id, sentence.wording) if likeliest and not texts else None
