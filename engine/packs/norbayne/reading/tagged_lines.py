"""Puts to the GM each line of a turn that has an attribute's tag and gave no action."""

import re
from dataclasses import replace

from engine.packs.norbayne.reading.parsed_line import parse_line
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import lexicon
from grammar.phrases.action_names import action_names
from grammar.phrases.line_prefix import read_prefix
from grammar.reading import Passage, Reading, Role

_LAST_BRACKETS = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\W*$")
# Fewer words under an action are a note on it, such as "Queen Ida leads (Military 5)".
_SHORTEST_ORDER = 6


def _asked_about(passage: Passage, vocabulary: Vocabulary) -> Passage:
    """Returns a tagged line as an unread one, with all its words in its likeliest reading, and any other as it is."""
    words = lexicon(vocabulary).words(passage.text)
    prefix = read_prefix(words)
    own = words[prefix.end :]
    if prefix.tag in (None, "loose") or not any(word.text.isalpha() and not word.attribute for word in own):
        return passage
    is_note = len(own) - 4 * (prefix.tag == "trailing") < _SHORTEST_ORDER or any(word.is_a("DICE") for word in own)
    # "Specials used: Diplomacy 5 (round 2)" keeps the books.
    is_record = parse_line(passage.text, vocabulary).has_cue("spent", "unspent") and len(own) < 2 * _SHORTEST_ORDER
    if (passage.role is Role.DETAIL and is_note) or (is_record and any(word.is_a("TIER") for word in words)):
        return passage
    text = passage.text[own[0].start :]
    if prefix.tag == "trailing" and (last := _LAST_BRACKETS.search(text)):
        is_only_tag = all(w.attribute or not w.text.isalpha() for w in lexicon(vocabulary).words(last[0]))
        text = text[: last.start()] if is_only_tag else text
    named = (*(passage.likeliest or ())[:1], *action_names(vocabulary).mentions(own))
    kind = next((each for each in named if vocabulary.actions[each].attribute in (None, prefix.attribute)), None)
    return replace(passage, role=Role.UNREAD, likeliest=(kind, text.rstrip(" .")) if kind else passage.likeliest)


def with_tagged_lines_unread(reading: Reading, vocabulary: Vocabulary) -> Reading:
    """Returns a turn with no tagged line passed over as story, or as a part of the action above it."""
    if not (reading.actions or reading.scores or reading.growth) and len(reading.passages) > 1:
        return reading
    passages = tuple(
        _asked_about(passage, vocabulary) if passage.role in (Role.STORY, Role.DETAIL, Role.UNREAD) else passage
        for passage in reading.passages
    )
    return replace(reading, passages=passages, set_aside=tuple(each for each in reading.set_aside if each in passages))
