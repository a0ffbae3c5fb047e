"""Reads a GM's post for the opening or closing of a round. A reminder is neither.

Each notice says how firm its wording is. What stands around it in the thread is for the engine to weigh.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, english, has_kind, has_word, letter_words, lexicon
from grammar.lines.sections import round_number
from grammar.markup.body import Body
from grammar.markup.own_reports import own_lines_and_titles
from grammar.notices.wording import (
    BARE_VERBS,
    LOCKED_THINGS,
    Firmness,
    firmness_of,
    first_clause,
    has_happened,
    is_a_date,
    is_of_the_calendar,
)
from grammar.phrases.scanner import Phrase, grammar

Event = Literal["opens", "closes", "locks", "reports", "reopens", "titled"]
_EVENTS: dict[str, Event] = {
    "opened": "opens",
    "opens": "opens",
    "closed": "closes",
    "closes": "closes",
    "reopened": "reopens",
}
_FAREWELLS = tuple(english()["notices"]["farewells"])
_INVITATIONS = english()["notices"]["invitations"]
_LONGEST_SENTENCE = 200


@dataclass(frozen=True)
class Notice:
    """One thing that a post announces. `round` is None for "the round is over".

    `added` marks a line that says it was edited in. The weaker events are `titled`, a post headed by nothing but a
    round's number; `locks`, which ends play without naming a round; and `reports`, the heading of a closer.
    """

    event: Event
    round: int | None
    added: bool = False
    firmness: Firmness = Firmness.STATED

    @property
    def ends(self) -> bool:
        return self.event in ("closes", "locks", "reports")


def _sentences(words: Words) -> Iterator[list[Word]]:
    sentence: list[Word] = []
    for word in words:
        sentence.append(word)
        if word.is_a("STOP") or word.text == ";" or len(sentence) == _LONGEST_SENTENCE:
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def _extends(sentence: Words, phrase: Phrase) -> bool:
    near = sentence[max(0, phrase.start - 2) : phrase.end + 3]
    return has_word(near, "extending", "extended") and not (has_kind(sentence, "NOT") or has_word(sentence, "war"))


def _is_a_title(line: Words) -> bool:
    return 0 < len(letter_words(line)) <= 8 and not (
        line[-1].is_a("DOT") or line[0].is_a("GREETING") or is_a_date(line)
    )


def _without_asides(sentence: Words) -> Words:
    """Drops a name in brackets after a round's number, as in "Month 9 (Gozran) begins"."""
    for start in (n for n, word in enumerate(sentence) if word.text == "(" and n > 1):
        end = next((n for n in range(start, len(sentence)) if sentence[n].text == ")"), start)
        goes_on = has_kind(sentence[end + 1 : end + 4], "OPENS", "OPENED", "CLOSES", "CLOSED")
        if sentence[start - 2].is_a("ROUND") and end > start and goes_on:
            return [*sentence[:start], *sentence[end + 1 :]]
    return sentence


def _notices_in(sentence: Words, under_a_title: bool = False) -> Iterator[Notice]:
    sentence = _without_asides(sentence)
    text = _keys(letter_words(sentence))
    for phrase in grammar("notice").scan(sentence):
        if is_of_the_calendar(sentence, phrase):
            continue
        square = phrase.get("SQUARE")
        if phrase.name == "opens" and text.startswith(_FAREWELLS):
            yield Notice("closes", round_number(phrase))
        elif phrase.name in _EVENTS and (square is None or square.key == "r") and has_happened(sentence, phrase):
            event = "reports" if has_word(phrase.words, "closer") else _EVENTS[phrase.name]
            added = letter_words(sentence)[0].key in ("edit", "update")
            yield Notice(event, round_number(phrase), added, firmness_of(sentence, phrase, under_a_title))
        elif phrase.get("ROUND") and _extends(sentence, phrase):
            yield Notice("reopens", round_number(phrase))


def _ends_play(sentence: Words) -> bool:
    """Whether the sentence ends play without naming the round, like "Action posts are now locked"."""
    words = letter_words(sentence)
    keys = [word.key for word in words]
    # "No more edits will be accepted" is about the present.
    harmless = ("from", "will") if keys[:1] == ["no"] else ("from",)
    if sentence[-1].text == "?" or any(word.is_a("NOT_YET", "WHEN") and word.key not in harmless for word in words):
        return False
    text = " ".join(keys).removeprefix("the ")
    state = next((n for n, key in enumerate(keys) if key in ("locked", "closed", "frozen")), None)
    if state is not None:
        # What is locked must be the play itself, not recruitment or the dice thread.
        return all(
            word.key in LOCKED_THINGS or word.is_a("GLUE", "AND") or word.key.endswith("aand") for word in words[:state]
        )
    elsewhere = "to" in keys and not LOCKED_THINGS & {*keys[keys.index("to") :]} and "round" not in keys
    return "no longer accepting" in text or (text.startswith(_FAREWELLS) and not elsewhere)


def _keys(sentence: Words) -> str:
    return " ".join(word.key for word in sentence)


def _calls_for_turns(sentence: Words) -> bool:
    sentence = list(takewhile(lambda word: word.key != "when" or has_word(sentence[:1], "post"), sentence))
    if [word.key for word in letter_words(sentence)] in ([verb] for verb in BARE_VERBS):
        return True
    asks = has_word(sentence, "actions", "orders", "turns") and has_word(sentence, "due", "accepted", "post", "send")
    invites = asks or any(words in _keys(sentence) for words in (*_INVITATIONS, "post when ready", "post away"))
    return invites and not any(word.is_a("DENIES") or word.key in ("will", "hold", "until") for word in sentence)


def _forbids_edits(sentence: Words) -> bool:
    """Whether the sentence tells the players to leave their turns alone."""
    words = first_clause(sentence)
    return (
        has_word(words, "edits", "edit", "editing", "changes", "posts", "actions", "orders")
        and has_word(words, "no", "don't", "final", "locked", "frozen")
        and not any(word.is_a("WHEN") and word.key != "will" for word in takewhile(lambda w: not w.is_mark, sentence))
    )


def _title_notice(lines: Sequence[Words]) -> Notice | None:
    """Returns the notice of a post headed by a round's number: likely an opener only if that is the whole heading."""
    for index, line in enumerate(lines[:2]):
        start = next((n for n, word in enumerate(line) if not word.is_a("MARK", "THE")), 0)
        title = grammar("notice").match(line, start)
        if title and title.get("ROUND") and round_number(title) and len(lines) > 1:
            rest = line[title.end :]
            says_more = has_kind(rest, "WHEN", "ACTIONS", "ROLL", "CLOSES", "NOT_YET")
            if not letter_words(rest) or (rest[0].is_mark and not says_more):
                subtitled = _is_a_title(lines[1]) and not lines[1][-1].is_a("STOP")
                alone = index == 0 and is_a_date(rest) and not subtitled
                return Notice("titled", round_number(title), firmness=Firmness.LIKELY if alone else Firmness.HINTED)
    return None


def _implied_notice(lines: Sequence[Words], sentences: Sequence[Words]) -> Notice | None:
    """Returns a notice with no word for opening or closing beside a round."""
    if any(word.key in ("reminder", "war", "extension", "extended") for line in lines[:2] for word in line):
        return None
    phrases = (phrase for line in lines[:3] for phrase in grammar("notice").scan(line))
    named = [phrase for phrase in phrases if phrase.get("ROUND") and round_number(phrase)]
    after_the_number = [
        lines[0][phrase.end :] for phrase in named[:1] if phrase.start == 0 and phrase.end < len(lines[0])
    ]
    if len(lines) <= 6 and any(_ends_play(sentence) for sentence in (*sentences, *after_the_number)):
        return Notice("locks", round_number(named[0]) if named else None)
    if named and any(invitation in _keys(sentence) for sentence in sentences for invitation in _INVITATIONS):
        return Notice("opens", round_number(named[-1]))
    return _title_notice(lines if len(lines) > 1 else sentences)


def _firmest(notices: Sequence[Notice], sentences: Sequence[Words]) -> list[Notice]:
    """Returns the firmest notice of each event. A call for turns bears out an opener, and a ban on edits a close."""
    best: dict[object, Notice] = {}
    for notice in notices:
        key = (notice.event, notice.round, notice.added)
        best[key] = max(best.get(key, notice), notice, key=lambda each: each.firmness)
    only_hints = all(notice.firmness is Firmness.HINTED for notice in notices)
    return [
        replace(notice, firmness=Firmness(notice.firmness + 1))
        if notice.firmness < Firmness.STATED
        and any(map(_forbids_edits if notice.ends else _calls_for_turns, sentences))
        else notice
        for notice in best.values()
        if only_hints or notice.firmness > Firmness.HINTED
    ]


def _candidate_lines(texts: Sequence[str], vocabulary: Vocabulary) -> list[Words]:
    """Returns the lines that may hold a notice. Far down a long opener, "round 5 is over" is rules talk or story."""
    cut = lexicon(vocabulary).words
    if len(texts) <= 8:
        return list(map(cut, texts))
    below = (cut(text) for text in texts[6:] if sum(map(str.isalpha, text.split())) <= 8)
    return [*map(cut, texts[:6]), *(line for line in below if len(letter_words(line)) <= 8)]


def read_notices(body: Body, vocabulary: Vocabulary) -> list[Notice]:
    """Returns what a GM's post says of a round's opening or close."""
    texts = list(own_lines_and_titles(body))
    if not texts:
        return []
    lines = [lexicon(vocabulary).words(text) for text in texts[:8]]
    candidates = _candidate_lines(texts, vocabulary)
    sentences = [sentence for line in candidates for sentence in _sentences(line)]
    in_title = [notice for sentence in _sentences(lines[0]) for notice in _notices_in(sentence)]
    other_title = _is_a_title(lines[0]) and not any(notice.firmness for notice in in_title)
    below_title = (sentence for line in candidates[1:] for sentence in _sentences(line))
    notices = in_title + [notice for sentence in below_title for notice in _notices_in(sentence, other_title)]
    if len({notice.round for notice in notices if notice.event == "opens" and notice.round}) > 1:
        # A list of what happens at the start of several rounds opens none, unless the title does.
        return _firmest([notice for notice in notices if notice in in_title or notice.event != "opens"], sentences)
    if not any(notice.firmness for notice in notices) and (implied := _implied_notice(lines, sentences)):
        notices += [implied] if implied.firmness or not notices else []
    return _firmest(notices, sentences)
