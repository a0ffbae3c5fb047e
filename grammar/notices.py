"""Reads a GM's post for the opening or closing of a round. A reminder is neither.

Each notice says how firm its wording is. What stands around it in the thread is for the engine to weigh.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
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
# What may be open or closed when the round itself is: "Orders for round 8", "open for business".
_PLAY = _LOCKED_THINGS | {
    "deadline",
    "window",
    "time",
    "play",
    "moves",
    "changes",
    "business",
    "good",
    "everyone",
    "we",
}
_OF = ("for", "of", "in", "during", "on", "to")
_NOW = ("now", "here", "today", "hereby", "officially", "right", "immediately")
_BARE_VERBS = ("begin", "commence", "go")
# Words that present what follows them as having come: "That brings us to the end of round 8".
_PRESENTING = (
    "this",
    "that",
    "that's",
    "it's",
    "here",
    "here's",
    "brings",
    "come",
    "marks",
    "reached",
    "welcome",
    "let",
)
_LONGEST_SENTENCE = 200


class Wording(IntEnum):
    """How firmly a post says it.

    `HINTED`: the round is named in or under a title about something else, or something else opens or closes.
    `LIKELY`: the post is about the round, but does not say that its time has come. `STATED`: it says so.
    """

    HINTED = 0
    LIKELY = 1
    STATED = 2


@dataclass(frozen=True)
class Notice:
    """`round` is None for "the round is over". `added` marks a line that says it was edited in.

    The weaker events are `titled`, a post headed by nothing but a round's number; `locks`, which ends play without
    naming a round; and `reports`, the heading of a closer.
    """

    event: Event
    round: int | None
    added: bool = False
    wording: Wording = Wording.STATED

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
    if phrase.name == "opens" and _has(after[:1], "today", "with"):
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


def _clause(words: Sequence[Word]) -> list[Word]:
    """The words up to the first mark or conjunction. A hyphen within a word ends nothing."""

    def goes_on(pair: tuple[Word, Word]) -> bool:
        word, following = pair
        hyphen = word.text == "-" and (following.start == word.end or following.end == word.start)
        return hyphen or not (word.is_mark or (word.is_a("AND", "SO", "BECAUSE") and word.key not in (*_OF, *_NOW)))

    return spoken([word for word, _ in takewhile(goes_on, zip(words, [*words[1:], *words[-1:]], strict=True))])


def _is_play(words: Words) -> bool:
    return all(word.key in _PLAY or word.key in _NOW or word.is_a("GLUE", "OUR") for word in words)


def _is_a_noun(phrase: Phrase) -> bool:
    """Whether it only names the moment, like "end of round 8" or "round 9 opener", where a verb would say it."""
    if phrase.name not in ("opens", "closes") or phrase.get("WELCOME"):
        return False
    keys, event = [word.key for _, word in phrase.parts], phrase.parts[-1][1]
    if phrase.parts[-1][0] not in ("OPENS", "CLOSES"):
        return "of" in keys
    linked = any(word.is_mark for _, word in phrase.parts[1:]) or phrase.get("GLUE")
    return event.key in ("opener", "closer") or not (linked or event.key.endswith("s") or event.key in _BARE_VERBS)


def _wording(sentence: Words, phrase: Phrase, under_a_title: bool) -> Wording:
    before, rest = _clause(sentence[: phrase.start][::-1])[::-1], sentence[phrase.end :]
    after = [word for word in _clause(rest) if word.key not in _NOW]
    if _is_a_noun(phrase):
        if after or not (_is_play(before) or _has(before, *_PRESENTING)):
            return Wording.HINTED
        heads_a_list = bool(rest) and rest[-1].is_a("COLON")
        if under_a_title:
            return Wording.LIKELY if _has(sentence, "opener", "closer") and not heads_a_list else Wording.HINTED
        return Wording.LIKELY if heads_a_list or not _is_a_date(rest) or not _number(phrase) else Wording.STATED
    subject = [word for word in before if not word.is_a("THE")]
    if subject and subject[-1].key in _OF and phrase.parts[0][0] not in ("OPENS", "CLOSES") and not _is_play(subject):
        return Wording.HINTED
    if (
        any(word.key == "for" for _, word in phrase.parts[1:])
        and not phrase.parts[0][1].is_a("ROUND")
        and not _is_play(subject)
    ):
        return Wording.HINTED
    if phrase.name in ("opened", "closed", "reopened"):
        limited = _has(after[:1], "for", "to") and not any(word.key in _PLAY for word in after)
        return Wording.HINTED if limited else Wording.STATED
    if _has([*before, *_clause(rest)], *_NOW):
        return Wording.STATED
    if not _number(phrase) and len(spoken(sentence)) > phrase.end - phrase.start + 4:
        return Wording.HINTED
    return Wording.LIKELY if after else Wording.STATED


def _is_a_date(words: Words) -> bool:
    """Whether the words are no more than the years of a round, if that."""
    said = [word for word in words if not word.is_mark]
    return not said or said[0].is_a("NUMBER") or (said[0].is_a("MEASURE") and any(w.is_a("NUMBER") for w in said[1:2]))


def _is_a_title(line: Words) -> bool:
    return 0 < len(spoken(line)) <= 8 and not (line[-1].is_a("DOT") or line[0].is_a("GREETING") or _is_a_date(line))


def _without_asides(sentence: Words) -> Words:
    """Drops a name in brackets after a round's number, as in "Month 9 (Gozran) begins"."""
    for start in (n for n, word in enumerate(sentence) if word.text == "(" and n > 1):
        end = next((n for n in range(start, len(sentence)) if sentence[n].text == ")"), start)
        goes_on = any(word.is_a("OPENS", "OPENED", "CLOSES", "CLOSED") for word in sentence[end + 1 : end + 4])
        if sentence[start - 2].is_a("ROUND") and end > start and goes_on:
            return [*sentence[:start], *sentence[end + 1 :]]
    return sentence


def _in_sentence(sentence: Words, under_a_title: bool = False) -> Iterator[Notice]:
    sentence = _without_asides(sentence)
    text = " ".join(word.key for word in spoken(sentence))
    for phrase in grammar("notice").scan(sentence):
        if _is_of_the_calendar(sentence, phrase):
            continue
        square = phrase.get("SQUARE")
        if phrase.name == "opens" and text.startswith(_FAREWELLS):
            yield Notice("closes", _number(phrase))
        elif phrase.name in _EVENTS and (square is None or square.key == "r") and _is_now(sentence, phrase):
            event = "reports" if any(word.key == "closer" for _, word in phrase.parts) else _EVENTS[phrase.name]
            added = spoken(sentence)[0].key in ("edit", "update")
            yield Notice(event, _number(phrase), added, _wording(sentence, phrase, under_a_title))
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


def _said(sentence: Words) -> str:
    return " ".join(word.key for word in sentence)


def _invites(sentence: Words) -> bool:
    """Whether the sentence calls for the players' turns."""
    sentence = list(takewhile(lambda word: word.key != "when" or _has(sentence[:1], "post"), sentence))
    if [word.key for word in spoken(sentence)] in ([verb] for verb in _BARE_VERBS):
        return True
    asks = _has(sentence, "actions", "orders", "turns") and _has(sentence, "due", "accepted", "post", "send")
    return (
        asks or any(words in _said(sentence) for words in (*_INVITATIONS, "post when ready", "post away"))
    ) and not any(word.is_a("DENIES") or word.key in ("will", "hold", "until") for word in sentence)


def _forbids(sentence: Words) -> bool:
    """Whether the sentence tells the players to leave their turns alone."""
    said = _clause(sentence)
    return (
        _has(said, "edits", "edit", "editing", "changes", "posts", "actions", "orders")
        and _has(said, "no", "don't", "final", "locked", "frozen")
        and not any(word.is_a("WHEN") and word.key != "will" for word in takewhile(lambda w: not w.is_mark, sentence))
    )


def _titled(lines: Sequence[Words]) -> Notice | None:
    """A post headed by a round's number. It is likely an opener only if that is all of its heading."""
    for index, line in enumerate(lines[:2]):
        start = next((n for n, word in enumerate(line) if not word.is_mark and not word.is_a("THE")), 0)
        title = grammar("notice").match(line, start)
        if title and title.get("ROUND") and _number(title) and len(lines) > 1:
            rest = line[title.end :]
            if not spoken(rest) or (
                rest[0].is_mark and not any(word.is_a("WHEN", "ACTIONS", "ROLL", "CLOSES", "NOT_YET") for word in rest)
            ):
                subtitled = _is_a_title(lines[1]) and not lines[1][-1].is_a("STOP")
                alone = index == 0 and _is_a_date(rest) and not subtitled
                return Notice("titled", _number(title), wording=Wording.LIKELY if alone else Wording.HINTED)
    return None


def _implied(lines: Sequence[Words], sentences: Sequence[Words]) -> Notice | None:
    """A notice with no word for opening or closing beside a round."""
    if any(word.key in ("reminder", "war", "extension", "extended") for line in lines[:2] for word in line):
        return None
    named = [
        phrase
        for line in lines[:3]
        for phrase in grammar("notice").scan(line)
        if phrase.get("ROUND") and _number(phrase)
    ]
    after_the_number = [
        lines[0][phrase.end :] for phrase in named[:1] if phrase.start == 0 and phrase.end < len(lines[0])
    ]
    if len(lines) <= 6 and any(_locks(sentence) for sentence in (*sentences, *after_the_number)):
        return Notice("locks", _number(named[0]) if named else None)
    if named and any(invitation in _said(sentence) for sentence in sentences for invitation in _INVITATIONS):
        return Notice("opens", _number(named[-1]))
    return _titled(lines if len(lines) > 1 else sentences)


def _firmest(notices: Sequence[Notice], sentences: Sequence[Words]) -> list[Notice]:
    """One notice for each thing said. A call for turns bears out an opener, and a ban on edits a close."""
    best: dict[object, Notice] = {}
    for notice in notices:
        key = (notice.event, notice.round, notice.added)
        best[key] = max(best.get(key, notice), notice, key=lambda each: each.wording)
    only_hints = all(notice.wording is Wording.HINTED for notice in notices)
    return [
        replace(notice, wording=Wording(notice.wording + 1))
        if notice.wording < Wording.STATED and any(map(_forbids if notice.ends else _invites, sentences))
        else notice
        for notice in best.values()
        if only_hints or notice.wording > Wording.HINTED
    ]


def read_notices(body: Body, vocabulary: Vocabulary) -> list[Notice]:
    texts = list(_announced(body))
    if not texts:
        return []
    lines = [lexicon(vocabulary).words(text) for text in texts[:8]]
    # Far down a long opener, "round 5 is over" is rules talk or story.
    below = (lexicon(vocabulary).words(text) for text in texts[6:] if sum(map(str.isalpha, text.split())) <= 8)
    edges = lines if len(texts) <= 8 else lines[:6] + [line for line in below if len(spoken(line)) <= 8]
    sentences = [sentence for line in edges for sentence in _sentences(line)]
    titled = [notice for sentence in _sentences(lines[0]) for notice in _in_sentence(sentence)]
    other_title = _is_a_title(lines[0]) and not any(notice.wording for notice in titled)
    notices = titled + [
        notice for line in edges[1:] for sentence in _sentences(line) for notice in _in_sentence(sentence, other_title)
    ]
    if len({notice.round for notice in notices if notice.event == "opens" and notice.round}) > 1:
        # A list of what happens at the start of several rounds opens none, unless the title does.
        return _firmest([notice for notice in notices if notice in titled or notice.event != "opens"], sentences)
    if not any(notice.wording for notice in notices) and (implied := _implied(lines, sentences)):
        notices += [implied] if implied.wording or not notices else []
    return _firmest(notices, sentences)
