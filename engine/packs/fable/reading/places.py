"""Names, terrains and water, as both orders and notes speak of them."""

from grammar.lexer.span import capitalized, words_before
from grammar.lexer.words import Word, Words, has_kind, has_word


def proper_name(words: Words) -> str | None:
    """Returns the name that these words start with, unless it is one of the game's own."""
    return None if words and (words[0].meanings or words[0].is_a("WE")) else capitalized(words)


def _goes_on_a_name(before: Word, word: Word) -> bool:
    return bool(proper_name([before])) or (before.text == "-" and before.end == word.start)


def terrains_in(words: Words, beside: bool = False) -> list[str]:
    """Returns the terrains that something is on, and with `beside` those it is next to. "Oak Ford" is only a name."""
    ruled_out_by = ("DENIES",) if beside else ("DENIES", "BESIDE")
    return [
        terrain
        for index, word in enumerate(words)
        if (terrain := word.means("TERRAIN"))
        and not has_kind(words_before(words, index, 3), *ruled_out_by)
        and not (index > 1 and word.text[0].isupper() and _goes_on_a_name(words[index - 1], word))
    ]


def ground_in(words: Words) -> str | None:
    """Returns the terrain that a building stands on. Water counts only after "on" or "in": it is mostly beside one."""
    waters = (at for at, word in enumerate(words) if word.means("TERRAIN") == "water")
    afloat = any(has_word(words_before(words, at, 2), "on", "in") for at in waters)
    return next((each for each in terrains_in(words) if each != "road" and (each != "water" or afloat)), None)


def is_by_water(cues: frozenset[str]) -> bool | None:
    return "dry" not in cues if cues & {"dry", "wet"} else None
