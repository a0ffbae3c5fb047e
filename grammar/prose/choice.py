"""Chooses among a clause's mentions, the likeliest first, so that the others are scored with that in mind."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from grammar.prose.features import action_features, word_features
from grammar.prose.mentions import Clause, Mention
from grammar.prose.word_sorts import shape, size
from grammar.scoring.weights import Features, Scorer


@dataclass(frozen=True, eq=False)
class Choice:
    """A mention with its score. One that is taken may have a `rival`: the best that it has ruled out."""

    mention: Mention
    clause: Clause
    score: float
    rival: "Choice | None" = None

    @property
    def is_taken(self) -> bool:
        return self.score > 0


def _beside(mention: Mention, taken: Sequence[Choice]) -> Iterator[str]:
    for other in (choice.mention for choice in taken):
        where = "earlier" if other.start < mention.start else "later"
        yield from ("beside: an order", f"beside an order to: {other.action.id} {where}")
        yield f"words from an order: {size(abs(other.start - mention.start))}, {mention.sign}"
        yield f"beside: {'the same' if other.action is mention.action else 'another'} by {other.sign}"


def choose(clauses: Sequence[Clause], context: Callable[[Mention], Features], scorer: Scorer[Mention]) -> list[Choice]:
    """Returns the last clause's mentions in order, with their scores, but for those that share a taken one's words.

    `context` gives a mention's features from the rest of the post.
    """
    clause, taken, features = clauses[-1], list[Choice](), {}
    earlier = [other for other in clauses[-9:-1] if other.sentence_start == clause.sentence_start]
    of_words: dict[tuple[int, int, str], list[str]] = {}
    for mention in clause.mentions:
        if (span := (mention.start, mention.end, mention.sign)) not in of_words:
            of_words[span] = list(word_features(mention, clause))
        groups, names = context(mention)
        own = {*names, *of_words[span], *action_features(mention, clause, earlier)}
        features[mention] = ("any", mention.sign, mention.action.id, *groups), own

    def scored(mentions: Iterable[Mention]) -> list[Choice]:
        beside = {m: Features(features[m][0], features[m][1].union(_beside(m, taken))) for m in mentions}
        return sorted((Choice(m, clause, scorer(m, beside[m])) for m in beside), key=lambda choice: -choice.score)

    left = scored(clause.mentions)
    while left and left[0].is_taken:
        best, *others = left
        taken.append(best)
        left = scored(o.mention for o in others if o.mention.sign != "open" and o.mention.start != best.mention.start)
        standing = {choice.mention for choice in left if choice.is_taken}
        rivals = (o for o in others if o.mention not in standing and o.mention.action is not best.mention.action)
        taken[-1] = Choice(best.mention, clause, best.score, next(rivals, None))
    return sorted((*taken, *left), key=lambda choice: choice.mention.start)


def _start_within(choice: Choice, before: Choice) -> int:
    """Returns where an order's words start, after another's in the same clause: at its verb, article or count."""
    words, start = choice.clause.segment.words, choice.mention.start
    verbs = {verb.start for verb in choice.clause.verbs if verb.action is choice.mention.action}
    while start > before.mention.end:
        word, is_free = words[start - 1], words[start - 2].is_mark or start - 2 in verbs
        is_count = word.is_a("SPELT") or (word.is_a("QUANTITY", "X") and (is_free or words[start - 2].is_a("QUANTITY")))
        if not (is_count or start - 1 in verbs or word.is_a("A", "THE") or shape(word) == "fresh"):
            break
        start -= 1
    return start


def starts_of(taken: Sequence[Choice]) -> list[int]:
    """Returns the word at which each of a segment's orders starts. The first of a sentence has all before it."""
    starts = [taken[0].clause.sentence_start] if taken else []
    for before, choice in pairwise(taken):
        if choice.clause.sentence_start > before.clause.start:
            starts.append(choice.clause.sentence_start)
        else:
            starts.append(_start_within(choice, before) if choice.clause is before.clause else choice.clause.start)
    return starts
