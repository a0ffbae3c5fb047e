"""Finds the orders in a post of plain sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf

from grammar.lexer.vocabulary import Vocabulary
from grammar.limits import limit_orders
from grammar.prose.choice import Choice, choose, starts_of
from grammar.prose.doubt import questions
from grammar.prose.mentions import Clause, Mention, clauses_of
from grammar.prose.neighbours import Neighbours
from grammar.prose.order_text import OrderText
from grammar.prose.sentences import Sentence
from grammar.scoring.doubt import leads_narrowly
from grammar.scoring.weights import Scorer

Clauses = Mapping[Sentence, Sequence[Clause]]


def clauses_by_sentence(sentences: Sequence[Sentence], vocabulary: Vocabulary) -> Clauses:
    return {s: clauses_of(s, vocabulary, s.after_bullet) for s in sentences if s.words}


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
    named = [choice for choice in own if choice.is_taken or choice.mention.sign != "open"]
    fitting = [choice for choice in named if action in (None, choice.mention.action)]
    unnamed = Choice(Mention(sentence, action, "open", 0, 0), first, inf) if action else None
    if (best := max(fitting, key=lambda choice: choice.score, default=unnamed)) is None:
        return []
    others = (choice for choice in own if choice.is_taken and choice.mention.start != best.mention.start)
    return sorted((replace(best, score=inf), *(others if fitting else ())), key=lambda choice: choice.mention.start)


def _follows_mention(choice: Choice, others: Sequence[Choice]) -> bool:
    """Whether an earlier clause names another order, and gives none."""
    giving = {other.clause.start for other in others if other.is_taken}
    return any(
        (other.mention.action, other.mention.thing) != (choice.mention.action, choice.mention.thing)
        and any(verb.sign == "named" and verb.action is other.mention.action for verb in other.clause.verbs)
        for other in others
        if other.clause.start < choice.clause.start and other.clause.start not in giving
    )


def _text(choice: Choice, sentence: Sentence, start: int, end: int) -> OrderText:
    mention, is_narrow = choice.mention, leads_narrowly(choice.score, choice.rival.score if choice.rival else None)
    return OrderText(mention.action.id, mention.thing, sentence, start, end, mention.start, is_narrow=is_narrow)


def orders_and_doubts(
    choices: Mapping[Sentence, Sequence[Choice]],
) -> Iterator[tuple[Sentence, list[OrderText], tuple[str, str] | None]]:
    """Yields each sentence with its orders. One with none may have the action and words that it likeliest orders."""
    lists = [[], *choices.values(), []]
    for n, (sentence, own) in enumerate(choices.items()):
        doubts, likeliest = questions(own, [choice for each in lists[n : n + 3] for choice in each])
        taken = [choice for choice in own if choice.is_taken]
        bounds = pairwise((0, *starts_of(taken)[1:], len(sentence.words)))
        texts = [
            replace(_text(choice, sentence, *span), doubt=doubt, follows_mention=_follows_mention(choice, own))
            for choice, doubt, span in zip(taken, doubts, bounds, strict=False)
        ]
        yield sentence, texts, (likeliest.mention.action.id, sentence.wording) if likeliest else None
