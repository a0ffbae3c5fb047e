"""Reads a GM's post for the opening or closing of a round. A reminder is neither."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from grammar.body import Body
from grammar.phrases import Phrase, grammar
from grammar.segments import REPORT_END, own_lines
from grammar.vocabulary import Vocabulary
from grammar.words import Word, Words, english, lexicon, spoken

Event = Literal["opens", "closes", "locks", "reports", "reopens", "titled"]
_EVENTS: dict[str, Event] = {
    "opened": "opens",
    "opens": "opens",
    "closed": "closes",
    "closes": "closes",
    "reopened": "reopens",
}
_LOCKED_THINGS = {
    "actions",
    "action",
    "posts",
    "thread",
    "edits",
    "editing",
    "submissions",
    "orders",
    "posting",
    "ic",
    "we're",
    "that's",
    "it's",
    "your",
    "turns",
    "mechanical",
}
_FAREWELLS = (
    "pencils down",
    "pens down",
    "time's up",
    "time is up",
    "that's time",
    "that's a wrap",
    "deadline has passed",
    "no more edits",
    "no further edits",
    "no more actions",
    "no more posts",
    "no further posts",
    "no further actions",
)
_INVITATIONS = (
    "may now post",
    "can now post",
    "now accepting",
    "start posting",
    "begin posting",
    "time for round",
    "here we go",
)


@dataclass(frozen=True)
class Notice:
    """`round` is None for "the round is over". `added` marks a line that says it was edited in.

    The weaker events are `titled`, a post headed by nothing but a round's number; `locks`, which ends play without
    naming a round; and `reports`, the heading of a closer.
    """

    event: Event
    round: int | None
    added: bool = False

    @property
    def ends(self) -> bool:
        return self.event in ("closes", "locks", "reports")


def _sentences(words: Words) -> Iterator[list[Word]]:
    sentence: list[Word] = []
    for word in words:
        sentence.append(word)
        if word.is_a("STOP") or word.text == ";":
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def _number(phrase: Phrase) -> int | None:
    square = phrase.get("SQUARE")
    if square is not None:
        return phrase.value("SQUARE_NUMBER")
    return sum(word.value for word in phrase.all("NUMBER", "ROMAN", "SPELT", "ORDINAL")) or None


def _has(words: Words, *keys: str) -> bool:
    return any(word.key in keys for word in words)


def _is_foretold(before: Words) -> bool:
    """Whether the words before the phrase make it a reminder, a condition or a mere date."""
    pause = max((n for n, word in enumerate(before) if word.is_a("COMMA", "DASH", "AND")), default=-1)
    if any(word.is_a("NOT_YET") for word in before[pause + 1 :]):
        return True
    dates_something = [word.key for word in before[-2:]] in (["to", "the"], ["for", "the"]) and not _has(
        before, "come", "comes", "brings", "welcome"
    )
    return (
        dates_something
        or _has(before[:3], "reminder", "remember", "if", "when", "once")
        or _has(before, "between")
        or _has(before[-3:], "as")
    )


def _is_now(sentence: Words, phrase: Phrase) -> bool:
    """Whether the sentence says that it has happened, not that it will."""
    if sentence[-1].text == "?" or _is_foretold(sentence[: phrase.start]):
        return False
    after = list(
        takewhile(
            lambda word: not word.is_a("COMMA", "AND", "OPEN", "DASH") and word.key not in ("so", "but"),
            sentence[phrase.end :],
        )
    )
    if _has([*after[:2], *(word for _, word in phrase.parts)], "now", "hereby", "officially"):
        return True
    if phrase.name in ("opened", "closed", "reopened"):
        on_a_day = phrase.name != "opened" and len(after) < 4 and _has(after[:2], "on")
        return not (on_a_day or _has(after[:2], "when", "once", "if", "tomorrow", "next"))
    if phrase.name == "opens" and _has(after[:1], "today"):
        return True
    if any(word.is_a("WHEN") for word in after):
        return False
    return (
        not after
        or after[0].is_mark
        or not (
            any(word.is_a("NUMBER") for word in after)
            or _has(after, "is", "was", "has")
            or _has(after[:1], "at", "in", "on")
        )
    )


def _extends(sentence: Words, phrase: Phrase) -> bool:
    near = sentence[max(0, phrase.start - 2) : phrase.end + 3]
    return any(word.key in ("extending", "extended") for word in near) and not any(
        word.is_a("NOT") or word.key == "war" for word in sentence
    )


def _is_of_the_calendar(sentence: Words, phrase: Phrase) -> bool:
    """Where a game's round is a season or a month, "the rainy season is over" is still story."""
    word = phrase.get("ROUND")
    if word is None or word.key in english()["terms"]["ROUND"] or _number(phrase):
        return False
    return any(other.key not in ("the", "this") for other in spoken(sentence[: sentence.index(word)])[-1:])


def _in_sentence(sentence: Words) -> Iterator[Notice]:
    text = " ".join(word.key for word in spoken(sentence))
    for phrase in grammar("notice").scan(sentence):
        if _is_of_the_calendar(sentence, phrase):
            continue
        square = phrase.get("SQUARE")
        if phrase.name == "opens" and text.startswith(_FAREWELLS):
            yield Notice("closes", _number(phrase))
        elif phrase.name in _EVENTS and (square is None or square.key == "r") and _is_now(sentence, phrase):
            event = "reports" if any(word.key == "closer" for _, word in phrase.parts) else _EVENTS[phrase.name]
            yield Notice(event, _number(phrase), added=spoken(sentence)[0].key in ("edit", "update"))
        elif phrase.get("ROUND") and _extends(sentence, phrase):
            yield Notice("reopens", _number(phrase))


def _locks(sentence: Words) -> bool:
    """Whether the sentence ends play without naming the round, like "Action posts are now locked"."""
    said = spoken(sentence)
    keys = [word.key for word in said]
    if (
        any(word.is_a("NOT_YET", "WHEN") and word.key not in ("from", "will" * (keys[:1] == ["no"])) for word in said)
        or sentence[-1].text == "?"
    ):
        return False
    text = " ".join(keys).removeprefix("the ")
    state = next((n for n, key in enumerate(keys) if key in ("locked", "closed", "frozen")), None)
    if state is not None:
        # What is locked must be the play itself, not recruitment or the dice thread.
        return all(
            word.key in _LOCKED_THINGS or word.is_a("GLUE", "AND") or word.key.endswith("aand") for word in said[:state]
        )
    elsewhere = "to" in keys and not _LOCKED_THINGS & {*keys[keys.index("to") :]} and "round" not in keys
    return "no longer accepting" in text or (text.startswith(_FAREWELLS) and not elsewhere)


def _announced(body: Body) -> Iterator[str]:
    """The GM's own lines, and of each of our reports only the title: the rest quotes players."""
    own = dict(own_lines(body))
    in_report = False
    for index, line in enumerate(body.lines):
        if line.text:
            if index in own or not in_report:
                yield line.text
            in_report = index not in own and not line.text.endswith(REPORT_END)


def read_notices(body: Body, vocabulary: Vocabulary) -> list[Notice]:
    texts = list(_announced(body))
    lines = [lexicon(vocabulary).words(text) for text in texts[:8]]
    # Far down a long opener, "round 5 is over" is rules talk or story.
    below = (lexicon(vocabulary).words(text) for text in texts[6:] if sum(map(str.isalpha, text.split())) <= 8)
    edges = lines if len(texts) <= 8 else lines[:6] + [line for line in below if len(spoken(line)) <= 8]
    sentences = [sentence for line in edges for sentence in _sentences(line)]
    notices = list(dict.fromkeys(notice for sentence in sentences for notice in _in_sentence(sentence)))
    if len({notice.round for notice in notices if notice.event == "opens" and notice.round}) > 1:
        # A list of what happens at the start of several rounds opens none, unless the title does.
        titled = [notice for sentence in _sentences(lines[0]) for notice in _in_sentence(sentence)]
        return [notice for notice in notices if notice in titled or notice.event != "opens"]
    if notices or not lines:
        return notices
    named = [
        phrase
        for line in lines[:3]
        for phrase in grammar("notice").scan(line)
        if phrase.get("ROUND") and _number(phrase)
    ]
    reminds = any(word.key in ("reminder", "war", "extension", "extended") for line in lines[:2] for word in line)
    if len(lines) <= 6 and not reminds and any(_locks(sentence) for sentence in sentences):
        return [Notice("locks", _number(named[0]) if named else None)]
    invites = any(
        invitation in " ".join(word.key for word in sentence) for sentence in sentences for invitation in _INVITATIONS
    )
    if invites and named and not reminds:
        return [Notice("opens", _number(named[-1]))]
    for line in lines[:2]:
        title = grammar("notice").match(
            line, next((n for n, word in enumerate(line) if not word.is_mark and not word.is_a("THE")), 0)
        )
        if title and title.get("ROUND") and _number(title) and not reminds and len(lines) > 1:
            rest = line[title.end :]
            if not spoken(rest) or (
                rest[0].is_mark and not any(word.is_a("WHEN", "ACTIONS", "ROLL", "CLOSES", "NOT_YET") for word in rest)
            ):
                return [Notice("titled", _number(title))]
    return []
