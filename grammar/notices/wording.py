"""Whether a sentence says that a round has opened or closed, and how firmly."""

from enum import IntEnum
from itertools import takewhile

from grammar.lexer.words import Word, Words, english, has_kind, has_word, letter_words
from grammar.lines.sections import round_number
from grammar.phrases.scanner import Phrase

LOCKED_THINGS = frozenset(english()["notices"]["locked"])
_PLAY = LOCKED_THINGS.union(english()["notices"]["play"])
_PRESENTING = english()["notices"]["presenting"]
_OF = ("for", "of", "in", "during", "on", "to")
_NOW = ("now", "here", "today", "hereby", "officially", "right", "immediately")
BARE_VERBS = ("begin", "commence", "go")


class Firmness(IntEnum):
    """How firmly a post says it.

    `HINTED`: the round is named in or under a title about something else, or something else opens or closes.
    `LIKELY`: the post is about the round, but does not say that its time has come. `STATED`: it says so.
    """

    HINTED = 0
    LIKELY = 1
    STATED = 2


def _is_foretold(before: Words) -> bool:
    """Whether the words before the phrase make it a reminder, a condition or a mere date."""
    pause = max((n for n, word in enumerate(before) if word.is_a("COMMA", "DASH", "AND")), default=-1)
    if has_kind(before[pause + 1 :], "NOT_YET"):
        return True
    dates_something = [word.key for word in before[-2:]] in (["to", "the"], ["for", "the"]) and not has_word(
        before, "come", "comes", "brings", "welcome"
    )
    return (
        dates_something
        or has_word(before[:3], "reminder", "remember", "if", "when", "once")
        or has_word(before, "between")
        or has_word(before[-3:], "as")
    )


def has_happened(sentence: Words, phrase: Phrase) -> bool:
    """Whether the sentence says that it has happened, not that it will."""
    if sentence[-1].text == "?" or _is_foretold(sentence[: phrase.start]):
        return False
    rest = sentence[phrase.end :]
    after = list(takewhile(lambda w: not w.is_a("COMMA", "AND", "OPEN", "DASH") and w.key not in ("so", "but"), rest))
    if has_word([*after[:2], *phrase.words], "now", "hereby", "officially"):
        return True
    if phrase.name in ("opened", "closed", "reopened"):
        on_a_day = phrase.name != "opened" and len(after) < 4 and has_word(after[:2], "on")
        return not (on_a_day or has_word(after[:2], "when", "once", "if", "tomorrow", "next"))
    if phrase.name == "opens" and has_word(after[:1], "today", "with"):
        return True
    if has_kind(after, "WHEN"):
        return False
    if not after or after[0].is_mark:
        return True
    is_dated = has_kind(after, "NUMBER") or has_word(after[:1], "at", "in", "on")
    return not (is_dated or has_word(after, "is", "was", "has"))


def is_of_the_calendar(sentence: Words, phrase: Phrase) -> bool:
    """Whether the game's word for a round is only story here, as in "the rainy season is over"."""
    word = phrase.get("ROUND")
    if word is None or word.key in english()["terms"]["ROUND"] or round_number(phrase):
        return False
    return any(other.key not in ("the", "this") for other in letter_words(sentence[: sentence.index(word)])[-1:])


def first_clause(words: Words) -> list[Word]:
    """Returns the words up to the first mark or conjunction. A hyphen within a word ends nothing."""

    def goes_on(pair: tuple[Word, Word]) -> bool:
        word, following = pair
        hyphen = word.text == "-" and (following.start == word.end or following.end == word.start)
        return hyphen or not (word.is_mark or (word.is_a("AND", "SO", "BECAUSE") and word.key not in (*_OF, *_NOW)))

    return letter_words([word for word, _ in takewhile(goes_on, zip(words, [*words[1:], *words[-1:]], strict=True))])


def _is_play(words: Words) -> bool:
    return all(word.key in _PLAY or word.key in _NOW or word.is_a("GLUE", "OUR") for word in words)


def _is_a_noun(phrase: Phrase) -> bool:
    """Whether it only names the moment, like "end of round 8" or "round 9 opener", where a verb would say it."""
    if phrase.name not in ("opens", "closes") or phrase.get("WELCOME"):
        return False
    keys, event = [word.key for word in phrase.words], phrase.words[-1]
    if phrase.parts[-1][0] not in ("OPENS", "CLOSES"):
        return "of" in keys
    linked = any(word.is_mark for word in phrase.words[1:]) or phrase.get("GLUE")
    return event.key in ("opener", "closer") or not (linked or event.key.endswith("s") or event.key in BARE_VERBS)


def _firmness_of_noun(sentence: Words, phrase: Phrase, before: Words, after: Words, under_a_title: bool) -> Firmness:
    rest = sentence[phrase.end :]
    if after or not (_is_play(before) or has_word(before, *_PRESENTING)):
        return Firmness.HINTED
    heads_a_list = bool(rest) and rest[-1].is_a("COLON")
    if under_a_title:
        return Firmness.LIKELY if has_word(sentence, "opener", "closer") and not heads_a_list else Firmness.HINTED
    return Firmness.LIKELY if heads_a_list or not is_a_date(rest) or not round_number(phrase) else Firmness.STATED


def _has_other_subject(phrase: Phrase, before: Words) -> bool:
    """Whether what opens or closes is not play itself, as in "Voting for round 8 is closed"."""
    subject = [word for word in before if not word.is_a("THE")]
    if _is_play(subject):
        return False
    terminal, first = phrase.parts[0]
    if subject[-1].key in _OF and terminal not in ("OPENS", "CLOSES"):
        return True
    return has_word(phrase.words[1:], "for") and not first.is_a("ROUND")


def firmness_of(sentence: Words, phrase: Phrase, under_a_title: bool) -> Firmness:
    """Returns how firmly the sentence announces the phrase. `under_a_title`: the post's title is about other things."""
    before, rest = first_clause(sentence[: phrase.start][::-1])[::-1], first_clause(sentence[phrase.end :])
    after = [word for word in rest if word.key not in _NOW]
    if _is_a_noun(phrase):
        return _firmness_of_noun(sentence, phrase, before, after, under_a_title)
    if _has_other_subject(phrase, before):
        return Firmness.HINTED
    if phrase.name in ("opened", "closed", "reopened"):
        limited = has_word(after[:1], "for", "to") and not has_word(after, *_PLAY)
        return Firmness.HINTED if limited else Firmness.STATED
    if has_word([*before, *rest], *_NOW):
        return Firmness.STATED
    if not round_number(phrase) and len(letter_words(sentence)) > phrase.end - phrase.start + 4:
        return Firmness.HINTED
    return Firmness.LIKELY if after else Firmness.STATED


def is_a_date(words: Words) -> bool:
    """Whether the words are no more than the years of a round, if that."""
    rest = [word for word in words if not word.is_mark]
    return not rest or rest[0].is_a("NUMBER") or (rest[0].is_a("MEASURE") and has_kind(rest[1:2], "NUMBER"))
