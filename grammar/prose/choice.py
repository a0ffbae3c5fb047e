"""Chooses among a clause's mentions, the likeliest first, so that the others are scored with that in mind."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from grammar.prose.features import own_features
from grammar.prose.mentions import Clause, Mention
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
        yield from ("clause has an order", f"clause orders {other.action.id} {where}")
        yield f"{mention.sign} beside an order by {other.sign}, {'same' if other.action is mention.action else 'other'}"


def choose(
    clause: Clause,
    earlier: Sequence[Clause],
    context: Callable[[Mention], Iterable[str]],
    scorer: Scorer[Mention],
) -> list[Choice]:
    """Returns the clause's mentions in order, each with its score. Those that share a taken one's words are left out.

    `earlier` are the sentence's clauses before it, and `context` gives a mention's features from the rest of the post.
    """
    names = {mention: {*own_features(mention, clause, earlier), *context(mention)} for mention in clause.mentions}
    taken = list[Choice]()

    def scored(mentions: Iterable[Mention]) -> list[Choice]:
        found = []
        for m in mentions:
            groups = ("any", m.sign, m.action.id)
            found.append(Choice(m, clause, scorer(m, Features(groups, names[m].union(_beside(m, taken))))))
        return sorted(found, key=lambda choice: -choice.score)

    left = scored(clause.mentions)
    while left and left[0].is_taken:
        best, *others = left
        taken.append(best)
        left = scored(o.mention for o in others if o.mention.sign != "open" and o.mention.start != best.mention.start)
        standing = {choice.mention for choice in left if choice.is_taken}
        rivals = (o for o in others if o.mention not in standing and o.mention.action is not best.mention.action)
        taken[-1] = Choice(best.mention, clause, best.score, next(rivals, None))
    return sorted((*taken, *left), key=lambda choice: choice.mention.start)
