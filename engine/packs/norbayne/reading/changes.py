"""Finds the sentences outside a post's orders that may tell of a change to the tables."""

import re
from collections.abc import Iterator

from engine.packs.norbayne.orders import Change
from engine.packs.norbayne.reading.parsed_line import split_clauses
from grammar.lexer.vocabulary import Vocabulary
from grammar.reading import Mention, Reading, Role

_TELLING = ("dies", "reigns", "breaks-off", "hands-over", "discards", "relocates")
_DENIED = re.compile(r"(?i)\b(?:no (?:longer|more)|(?:not|never|won['’]t) (?:be )?(?:send|sell|trad|export|ship|buy))")


def read_changes(reading: Reading, vocabulary: Vocabulary) -> Iterator[Change]:
    """Yields each such sentence of a non-action or of story. One that is a threat or a memory changes nothing."""
    for passage in reading.passages:
        is_order = passage.role in (Role.NON_ACTION, Role.SUB_ACTION)
        if not (is_order or passage.role in (Role.STORY, Role.BOOKKEEPING)):
            continue
        for line in split_clauses(passage.text, vocabulary):
            cues = line.cues | ({"breaks-off"} if _DENIED.search(line.text) else set())
            if not (cues.isdisjoint(_TELLING) or line.has_cue("supposes", "recalls")):
                yield Change(Mention(line.text), cues, line.sites, bool(line.troops), is_order)
