"""The features of a mention within its own sentence."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files

from grammar.lexer.cues import Cues, stem
from grammar.lexer.words import Word, Words, bracket_depths, english, has_kind, letter_words
from grammar.prose.mentions import Clause, Mention
from grammar.scoring.weights import true_ones

# How far back in its sentence a clause looks for "if" or "next round".
_MOST_WORDS_BEFORE = 40
_LONGEST_LABEL = 6
_CLASSES = (
    "DICE",
    "CURRENCY",
    "QUANTITY",
    "NUMBER",
    "ORDINAL",
    "ARROW",
    "DASH",
    "OPEN",
    "CLOSE",
    "A",
    "THE",
    "OUR",
    "IN",
)
_REPORTS = ("DICE", "CURRENCY", "QUANTITY", "SUCCESS", "FAILURE", "LEFT_OPEN", "SQUARE", "EQUALS", "DIRECTION")


@cache
def _moods() -> Cues[str]:
    return Cues.of(english()["moods"] | english()["sentence_marks"])


def moods_in(words: Words) -> list[str]:
    return [hit.meaning for hit in _moods().find(words)]


@cache
def _class_words() -> Mapping[str, list[str]]:
    found = defaultdict(list)
    for name, words in tomllib.loads(files(__package__).joinpath("word_classes.toml").read_text("utf-8")).items():
        for word in words.split():
            found[word if word[0] == "=" else stem(word)].append(name)
    return dict(found)


@lru_cache(maxsize=50_000)
def _classes(key: str) -> list[str]:
    first = key.partition(" ")[0]
    return _class_words().get(f"={first}") or _class_words().get(stem(first)) or []


def classes_in(words: Words) -> list[str]:
    """Returns the sorts of everyday word that are among the words, in order. A nought is `nil`."""
    return [name for word in words for name in (["nil"] if word.key == "0" else _classes(word.key))]


def _ending(word: Word) -> str:
    return next((f"-{end}" for end in ("ed", "ing", "'s", "s") if word.key.endswith(end)), "word")


def shape(word: Word) -> str:
    """Returns what sort of word it is: the kind of thing that it names, a number, a mark, or else its ending."""
    kind = next((kind for kind in _CLASSES if kind in word.kinds), None)
    if kind or word.meanings:
        return kind or word.meanings[0][0]
    if classes := _classes(word.key):
        return classes[0]
    return word.key if word.is_mark else "Name" if word.text.istitle() else _ending(word)


def token(word: Word) -> str:
    """Returns a word's key, or for a number what sort it is."""
    return word.key if word.is_a("WORD") and not word.is_a("QUANTITY", "CURRENCY") else shape(word)


def size(count: int) -> int:
    return min(count.bit_length(), 5)


def reports_in(words: Words) -> list[str]:
    """Returns which sorts of figure and result are among the words."""
    return [kind for kind in _REPORTS if has_kind(words, kind)]


def label_of(words: Words) -> Words:
    """Returns the few words before a colon or a dash that a sentence opens with."""
    ends = (n for n, word in enumerate(words[: _LONGEST_LABEL + 1]) if n and word.is_a("COLON", "DASH"))
    return words[: next((n for n in ends if words[n].is_a("COLON") or words[n - 1].end < words[n].start), 0)]


def _around(mention: Mention, before: Words, after: Words) -> Iterator[str]:
    """Yields the words next to a mention, by themselves and by their sorts."""
    for side, near in (("after", before[:-4:-1]), ("before", after[:3])):
        shapes, tokens = [*map(shape, near), "edge"], [*map(token, near), "edge"]
        yield from (f"{side} {' '.join(shapes[:count])}" for count in (1, 2, 3))
        yield from (f"{side} “{' '.join(tokens[:count])}”" for count in (1, 2))
        yield from (f"two {side} “{word}”" for word in tokens[1:2])
    yield f"between {shape(before[-1]) if before else 'edge'} and {shape(after[0]) if after else 'edge'}"
    own = mention.segment.words[mention.start : mention.end]
    if own:
        yield f"is “{own[0].key}”"
        yield from (f"{mention.sign}, {_ending(own[0])}", f"{mention.sign}, {shape(own[0])}")
        yield from true_ones(
            {"capital": before and own[0].text[0].isupper(), "several words": own[1:], "misspelt": mention.is_misspelt}
        )
        yield from true_ones({"inside a name": mention.sign != "thing" and own[0].meanings})


def _of_verb(mention: Mention, clause: Clause, earlier: Sequence[Clause]) -> Iterator[str]:
    """Yields what the last name of an action before the mention is, and whether one of its own follows."""
    verbs = [verb for each in (*earlier[-8:], clause) for verb in each.verbs if verb.start < mention.start]
    if any(verb.action is mention.action and verb.start >= mention.end for verb in clause.verbs):
        yield "own verb follows"
    if not verbs:
        yield "no verb before"
        return
    last = [verb for verb in verbs if verb.start == verbs[-1].start]
    word = clause.segment.words[last[0].start]
    whose = "own" if any(verb.action is mention.action for verb in last) else "other"
    where = f"{size(mention.start - last[0].start)} off" if last[0].start >= clause.start else "in an earlier clause"
    yield from (f"{whose} verb", f"{whose} verb {where}", f"{whose} verb, {_ending(word)}", f"verb “{word.key}”")


def _of_rivals(mention: Mention, clause: Clause) -> Iterator[str]:
    for other in clause.mentions:
        if other is not mention and other.sign != "open":
            where = "here" if other.start == mention.start else "later" if other.start > mention.start else "earlier"
            yield f"{other.action.id} {other.sign} {where}"
            yield f"{'same' if other.action is mention.action else 'other'} action {other.sign} {where}"
    yield from (f"verb of {verb.action.id}" for verb in clause.verbs)


def own_features(mention: Mention, clause: Clause, earlier: Sequence[Clause]) -> Iterator[str]:
    """Yields a mention's features. `earlier` are the clauses before its own in the sentence."""
    words = clause.segment.words
    first = max(clause.sentence_start, mention.start - _MOST_WORDS_BEFORE)
    before, lead = words[first : mention.start], words[clause.start : mention.start]
    rest, after = words[mention.end : clause.end], words[mention.end : mention.end + 25]
    opening = words[clause.sentence_start : clause.sentence_start + 8]
    yield from ("any", mention.sign, f"{mention.sign}, {size(len(letter_words(before)))} words before")
    yield f"{size(len(letter_words(lead)))} words before in its clause"
    yield f"{size(len(letter_words(rest)))} words after in its clause"
    yield from _around(mention, before, after)
    yield from _of_verb(mention, clause, earlier)
    yield from _of_rivals(mention, clause)
    yield from (f"led by “{token(word)}”" for word in lead[-8:])
    yield from (f"earlier “{word.key}”" for word in letter_words(words[first : clause.start]))
    yield from (f"with {stem(token(word))}" for word in rest[:14])
    yield from (f"later {stem(word.key)}" for word in letter_words(after[len(rest) :]))
    yield from (f"sentence opens with “{' '.join(map(token, opening[:count]))}”" for count in (1, 2))
    if label := label_of(opening):
        where = "in" if mention.start < clause.sentence_start + len(label) else "after"
        yield from (f"{where} a label", *(f"{where} the label {stem(word.key)}" for word in letter_words(label)))
        yield from (f"{where} a label of {name}" for name in classes_in(label))
    yield from (f"clause has {kind}" for kind in reports_in(clause.words))
    yield from (f"followed by {kind}" for kind in reports_in(after))
    near = [name for name in classes_in(before) if name not in ("place", "purpose", "fresh", "sequence")]
    yield from (f"last sorts {' '.join(near[-count:])}" for count in (1, 2))
    yield from (f"{name} before" for name in near)
    yield from (f"{name} in its lead" for name in classes_in(lead))
    yield from (f"{name} just before" for name in classes_in(lead[-4:]))
    yield from (f"{name} just after" for name in classes_in(after[:4]))
    yield from (f"{name} after" for name in classes_in(rest))
    yield from (f"{name} later" for name in classes_in(after[len(rest) :]))
    yield from (f"opens with {name}" for name in classes_in(opening[:2]))
    yield from (f"mood {mood} before" for mood in moods_in(before))
    yield from (f"mood {mood} after" for mood in moods_in(rest))
    yield from true_ones(
        {
            "in brackets": before and bracket_depths(before)[-1],
            "in quotes": sum(word.text in '"“”' for word in before) % 2,
            "first clause": not earlier,
            "asks": next((word.text for word in after if word.is_a("STOP")), "") == "?",
        }
    )
