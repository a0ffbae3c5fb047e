"""The features of a mention within its own sentence."""

from collections.abc import Iterator, Sequence

from grammar.lexer.cues import stem
from grammar.lexer.words import Word, Words, bracket_depths, letter_words
from grammar.prose.mentions import Clause, Mention
from grammar.prose.word_sorts import ending, figure_sorts, label_of, moods_in, shape, size, sorts_in, token
from grammar.scoring.weights import each, true_ones

# How far back in its sentence a clause looks for "if" or "next round", and how far on for a price or a roll.
_MOST_WORDS_BEFORE, _MOST_WORDS_AFTER = 40, 25
_DETERMINERS = ("A", "THE", "OUR", "QUANTITY", "NUMBER", "SPELT", "X")
_IN_A_LIST = ("COMMA", "AND", "PLUS", "SLASH", "OF", "CURRENCY", "OPEN", "CLOSE")
# The sorts of word that tell whether what follows them is meant now, and by whom.
_MOODS = frozenset(
    ("past", "would", "wish", "later", "condition", "denial", "speech", "yours", "theirs", "now", "will")
)


def _around(mention: Mention, before: Words, after: Words) -> Iterator[str]:
    """Yields the mention's own words and those next to it, by themselves and by their sorts."""
    shapes = [*map(shape, before[:-4:-1]), "edge"], [*map(shape, after[:3]), "edge"]
    for side, near, sorts in zip(("before", "after"), (before[:-3:-1], after[:2]), shapes, strict=True):
        tokens = [*map(token, near), "edge"]
        yield from (f"{count} sorts {side}: {' '.join(sorts[:count])}" for count in (1, 2, 3))
        yield from (f"{count} words {side}: {' '.join(tokens[:count])}" for count in (1, 2))
        yield from each(f"second word {side}", tokens[1:2])
    yield f"between: {shapes[0][0]} {shapes[1][0]}"
    if own := mention.segment.words[mention.start : mention.end]:
        yield from (f"word: {own[0].key}", f"stem: {stem(own[0].key)}", f"ending: {ending(own[0])} {shapes[0][0]}")
        yield from true_ones(
            "name",
            {
                "has a capital": before and own[0].text[0].isupper(),
                "has several words": own[1:],
                "is misspelt": mention.is_misspelt,
                "is inside another": mention.sign != "thing" and own[0].meanings,
            },
        )


def _is_list_word(word: Word) -> bool:
    return word.is_a(*_DETERMINERS, *_IN_A_LIST) or bool(word.meanings) or shape(word) in ("fresh", "sequence")


def _governed(before: Words, after: Words) -> Iterator[str]:
    """Yields the words on either side of the list that a mention stands in: "builds" for "builds a farm and a mine"."""
    first = next((n + 1 for n in reversed(range(len(before))) if not _is_list_word(before[n])), 0)
    determiner = next((shape(word) for word in before[:-4:-1] if word.is_a(*_DETERMINERS)), "none")
    follower = next((word for word in after if not _is_list_word(word)), None)
    governor = shape(before[first - 1]) if first else "edge"
    yield from (f"governor's sort: {governor}", f"determiner: {determiner}", f"governed: {governor} {determiner}")
    yield from each("governor", map(stem, map(token, before[max(first - 1, 0) : first])))
    yield f"governors: {' '.join(map(shape, before[max(first - 2, 0) : first]))}"
    yield f"follower: {token(follower) if follower else 'edge'}"
    yield f"list between: {governor} {shape(follower) if follower else 'edge'}"


def _of_verb(mention: Mention, clause: Clause, earlier: Sequence[Clause]) -> Iterator[str]:
    """Yields what the last name of an action is, up to the mention, and in what mood it stands."""
    words, at = clause.segment.words, mention.start
    verbs = [verb for other in (*earlier, clause) for verb in other.verbs if verb.start <= at]
    last = [verb for verb in verbs if verb.start == verbs[-1].start]
    if any(verb.action is mention.action and verb.start >= mention.end for verb in clause.verbs):
        yield "own verb: follows"
    start = last[0].start if last else at
    own = next((verb.sign for verb in last if verb.action is mention.action), "other" if last else "none")
    lead = words[max(clause.sentence_start, start - 12) : start]
    moods = [name for name in sorts_in(lead) if name in _MOODS]
    yield f"verb and mood: {own} {moods[-1] if moods else 'plain'}"
    if last:
        where = size(at - start) if start >= clause.start else "in an earlier clause"
        yield from (
            f"verb is: {own} {where}",
            f"verb: {words[start].key}",
            f"verb's form: {own} {ending(words[start])}",
        )
        yield f"before the verb: {' '.join(map(shape, lead[-2:]))} {ending(words[start])}"
        yield from each("word before the verb", map(token, lead[-1:]))


def _of_rivals(mention: Mention, clause: Clause) -> Iterator[str]:
    for other in clause.mentions:
        if other is not mention and other.sign != "open":
            where = "here" if other.start == mention.start else "later" if other.start > mention.start else "earlier"
            yield f"rival: {other.action.id} {other.sign} {where}"
    yield from each("verb in its clause", (f"{verb.action.id} {verb.sign}" for verb in clause.verbs))


def action_features(mention: Mention, clause: Clause, earlier: Sequence[Clause]) -> Iterator[str]:
    """Yields the features that depend on a mention's action. `earlier` are the sentence's clauses before its own."""
    yield from _of_verb(mention, clause, earlier)
    yield from _of_rivals(mention, clause)


def word_features(mention: Mention, clause: Clause) -> Iterator[str]:
    """Yields the features that are the same for any mention by the same words and sign."""
    words = clause.segment.words
    first = max(clause.sentence_start, mention.start - _MOST_WORDS_BEFORE)
    before, lead = words[first : mention.start], words[clause.start : mention.start]
    after = words[mention.end : min(clause.sentence_end, mention.end + _MOST_WORDS_AFTER)]
    rest, later = after[: clause.end - mention.end], after[clause.end - mention.end :]
    opening = words[clause.sentence_start : min(clause.sentence_end, clause.sentence_start + 8)]
    yield f"sign: {mention.sign}"
    yield f"words in its clause: {size(len(letter_words(lead)))} before, {size(len(letter_words(rest)))} after"
    yield f"words in its sentence: {size(len(letter_words(before)))} before"
    yield from _around(mention, before, after)
    yield from _governed(before, after)
    yield from each("word in its lead", map(token, lead[-8:]))
    yield from each("word earlier", (stem(word.key) for word in letter_words(words[first : clause.start])))
    yield from each("word in the rest", map(stem, map(token, rest[:14])))
    yield from each("word later", (stem(word.key) for word in letter_words(later)))
    yield from each("sentence opens with", map(token, opening[:1]))
    for where, near in ("before", before), ("just before", lead[-4:]), ("just after", after[:4]), ("after", rest):
        yield from each(f"sort {where}", sorts_in(near))
    yield from each("sort that opens", sorts_in(opening[:2]))
    if label := label_of(opening):
        where = "in" if mention.start < clause.sentence_start + len(label) else "after"
        yield from each(f"{where} the label", ("any", *sorts_in(label), *(stem(w.key) for w in letter_words(label))))
    yield from each("figure in its clause", figure_sorts(clause.words))
    yield from each("figure after", figure_sorts(after))
    yield f"first figures: {' '.join([*figure_sorts(after[:10])][:2])}"
    yield from each("mood before", moods_in(before))
    yield from each("mood after", moods_in(rest))
    yield from true_ones(
        "stands",
        {
            "in brackets": before and bracket_depths(before)[-1],
            "in quotes": sum(word.text in '"“”' for word in before) % 2,
            "in the first clause": clause.start == clause.sentence_start,
            "in a question": words[clause.sentence_end - 1].text == "?",
        },
    )
