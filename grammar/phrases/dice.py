"""Rolls as they are printed or typed."""

from itertools import takewhile

from grammar.lexer.words import Word, Words, has_kind
from grammar.phrases.scanner import Phrase, grammar
from grammar.reading import Roll

_LONGEST_LABEL = 3


def _modifier(phrase: Phrase) -> int:
    """Returns the sum of the bonuses beside the dice, or else of those beside the faces: both may be shown."""
    sides: list[list[int]] = [[], []]
    after_faces = False
    for index, (terminal, word) in enumerate(phrase.parts):
        after_faces = after_faces or terminal == "FACE"
        if terminal == "BONUS":
            sides[after_faces].append(-word.value if phrase.parts[index - 1][0] == "DASH" else word.value)
    return sum(sides[0] or sides[1])


def _roll(phrase: Phrase) -> Roll:
    dice = phrase.all("DICE")[0].key
    numbers = [word.value for word in phrase.all("FACE")]
    total, modifier = phrase.value("SUM"), _modifier(phrase)
    count = int(dice.partition("d")[0])
    if phrase.name == "shown":
        listed = phrase.get("COMMA") is not None or (len(numbers) == count > 1)
        total = sum(numbers) + modifier if listed and len(numbers) == count else numbers.pop()
    faces = tuple(numbers) if len(numbers) == count else ()
    return Roll(dice, modifier, total, faces, printed=phrase.name == "shown" or phrase.get("SQUARE") is not None)


def _with_labels(words: Words) -> list[Word]:
    """Returns the words with those marked that name a bonus inside a sum, like "chapel" in "+ 2 chapel = 10"."""
    found = list(words)
    for n in (n for n in range(2, len(words)) if words[n - 1].is_a("BONUS") and words[n - 2].is_a("PLUS", "DASH")):
        label = list(takewhile(lambda word: word.is_a("WORD"), words[n : n + _LONGEST_LABEL]))
        goes_on = has_kind(words[n + len(label) :][:1], "PLUS", "EQUALS")
        if goes_on and not has_kind(label, "TN", "VERSUS", "ROLL", "SUCCESS", "FAILURE"):
            found[n : n + len(label)] = [word.classed_as(("LABEL", "WORD")) for word in label]
    return found


def find_rolls(words: Words) -> list[tuple[Phrase, Roll]]:
    if not [word for word in words if "DICE" in word.kinds]:
        return []
    return [(phrase, _roll(phrase)) for phrase in grammar("dice").scan(_with_labels(words))]


def opening_roll(words: Words) -> tuple[Phrase, Roll]:
    """Returns the roll that begins with the first word, which must be dice."""
    phrase = grammar("dice").match(words)
    assert phrase is not None
    return phrase, _roll(phrase)
