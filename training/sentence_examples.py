"""Turns a case of a game of plain sentences into the choices that the reader makes in it, each with its answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from engine.pack_loading import load_pack
from grammar.prose.finder import choices_in, clauses_by_sentence
from grammar.prose.mentions import Clause, Mention
from grammar.prose.sentences import sentences
from grammar.scoring.weights import Features
from thread_reader.forums.markup import as_html, body_of
from training.cases import Case
from training.quotes import Quote, quotes
from training.regression import Example

_SURE = 10.0


def meant(wanted: Iterable[Quote], clauses: Sequence[Clause]) -> dict[Mention, Quote]:
    """Returns the mention that gives each order: the nearest of its action, on its line or the next."""
    found: dict[Mention, Quote] = {}
    for quote in wanted:
        free = {m: c for c in clauses for m in c.mentions if m.action.id == quote.action and m not in found}
        nearest = min(free, key=lambda mention: quote.distance(free[mention], mention), default=None)
        if nearest and abs(nearest.segment.place.line - quote.line) <= 1:
            found[nearest] = quote
    return found


def sentence_examples(case: Case) -> list[Example]:
    """Reads the post with the case's own answers in place of scores, so that each clause has the right neighbours."""
    vocabulary, body = load_pack(case.pack).vocabulary, body_of(as_html(case.text))
    by_sentence = clauses_by_sentence(list(sentences(body, vocabulary)), vocabulary)
    clauses = [clause for own in by_sentence.values() for clause in own]
    orders, clause_of = meant(quotes(case, body), clauses), {m: c for c in clauses for m in c.mentions}
    times = Counter[Mention]()
    examples = defaultdict[tuple[Clause, int], Example](lambda: Example(case, [], []))

    def answer(mention: Mention, features: Features) -> float:
        example = examples[clause_of[mention], times[mention]]
        example.options.append(features)
        example.answers.append(mention in orders)
        times[mention] += 1
        return _SURE if mention in orders else -_SURE

    choices_in(by_sentence, vocabulary, answer)
    return list(examples.values())
