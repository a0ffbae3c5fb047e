"""Reads what a post states of its ruler and realm, as cells of the ledger."""

import re
from collections.abc import Iterator

from engine.packs.norbayne.ids import TitleId
from engine.packs.norbayne.reading.parsed_line import ParsedLine, parse_line, parse_order, split_row
from engine.packs.norbayne.reading.stated_regions import RegionReader
from engine.rules.table_schema import REALMS
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import has_word
from grammar.reading import Passage, Reading, Role, Stated

_SHORT = 14
_GRADED = ("(?i)resource|good", "(?i)quality|grade")
_HEADING = re.compile(r"(?i)\b(pop|units|grade|quality)")
# Each is also the name of the cue that tells of it.
_TITLES = (TitleId.EMPIRE.value, TitleId.GREAT_KINGDOM.value)
_STEP = re.compile(r"([^,;:()]+?)\W*(\d) ?(?:/|of) ?(\d)\b")


def _row_as_line(cells: dict[str, str]) -> str:
    """Returns a table's row as "Heading: cell, ...", with a grade in brackets after its resource."""
    resource, grade = (next((h for h in cells if re.match(words, h)), None) for words in _GRADED)
    if resource and grade:
        cells[resource] += f" ({cells.pop(grade)})"
    return ", ".join(f"{heading}: {cell}" for heading, cell in cells.items())


def _with_headings(passages: list[Passage]) -> Iterator[tuple[Passage, str]]:
    """Yields each passage with its text, in which a table's row has the headings before its cells."""
    headings: list[str] = []
    for passage in passages:
        cells = split_row(passage.text)
        if len(cells) > 1 and not re.search(r"\d", passage.text) and _HEADING.search(passage.text):
            headings = cells
        elif len(cells) == len(headings):
            yield passage, _row_as_line(dict(zip(headings, cells, strict=True)))
        else:
            headings = []
            yield passage, passage.text


def _title(line: ParsedLine) -> str | None:
    """Returns the title that a line gives the player's own realm."""
    ours = len(line.words) <= _SHORT or line.has("OUR", "ACTIONS", "ACTION") or line.words[0].key in ("as", "we", "i")
    if line.has_cue("untitled") or line.denies("great-kingdom"):
        return TitleId.NONE.value
    if not ours or line.has_cue("aspires", "foreign"):
        return None
    return next((title for title in _TITLES if line.has_cue(title)), None)


def _is_regency(line: ParsedLine, above: bool) -> bool | None:
    """Returns whether a line says that a regent rules, or None if it is silent. It may be `above` the actions."""
    if line.denies("regent") or (line.has_cue("legitimate") and not line.has_cue("under-age")):
        return False
    early = any(hit.meaning == "regent" and hit.start < _SHORT // 2 for hit in line.hits) and line.has("COLON")
    named = above and (len(line.words) <= _SHORT or early) and line.has_cue("regent")
    return ((named or line.has_cue("as-regent")) and not line.has_cue("foreign")) or None


def _spent_specials(line: ParsedLine, above: bool, round_: int | None) -> Iterator[str]:
    """Yields the specials spent in earlier rounds. A list that is not `above` the actions may take in this one's."""
    specials = line.phrases_of("special")
    # "I raised it with Curiosity 5 in round 3" tells of one too.
    by_means = any(p.start and line.words[p.start - 1].key in ("with", "using", "via") for p in specials)
    recalled = by_means and line.has_cue("own-reign") and line.has_cue("made") and line.figure("round") is not None
    if not (line.has_cue("spent") or recalled) or line.has_cue("predecessor", "this-round"):
        return
    for phrase, following in zip(specials, (*specials[1:], None), strict=False):
        start = 0 if phrase is specials[0] else phrase.start
        stretch = range(start, following.start if following else len(line.words))
        when = [p.words[-1].value for p in line.phrases_of("round") if p.start in stretch]
        earlier = when[0] != round_ if when else above or line.has_cue("past")
        if earlier and not any(hit.meaning == "unspent" and hit.start in stretch for hit in line.hits):
            yield f"{phrase.words[0].attribute} {phrase.words[-1].value}"


def _labelled_cells(line: ParsedLine) -> Iterator[tuple[str, str]]:
    """Yields the realm's columns that a line like "Technologies: Masonry, Sailing" fills, with their text."""
    label, colon, value = line.text.partition(":")
    heads = {hit.meaning for hit in line.hits if line.words[hit.start].start < len(label)} if colon else set()
    if len(label.split()) <= 4 and "necessity" not in heads and value.strip():
        for column in heads & {"technologies", "imports", "agents", "tactic"}:
            yield column, re.sub(r"\([^()]*\)|\.$|\bfrom [^,;]*", "", value).replace(" and ", ", ").strip()
    if line.has_cue("militia") and (when := line.figure("round")) is not None:
        before = line.words[: line.phrases_of("round")[0].start]
        active = has_word(before, "active", "until", "through")
        yield "militia_round", str(when if active else when + 1)


def _projects(line: ParsedLine) -> Iterator[Stated]:
    label, _, value = line.text.partition(":")
    for name, done, needed in _STEP.findall(value) if "project" in label.casefold() else ():
        yield from Stated.row("projects", (name.strip(),), {"done": done, "needed": needed})


def read_stated_facts(reading: Reading, vocabulary: Vocabulary) -> tuple[Stated, ...]:
    first = min((action.place.line for action in reading.actions), default=len(reading.passages))
    own = [p for p in reading.passages if p.role not in (Role.ACTION, Role.DETAIL, Role.UNREAD)]
    regions, realm, spent, projects = RegionReader(vocabulary), dict[str, str](), list[str](), list[Stated]()
    for passage, text in _with_headings(own):
        line, above = parse_line(text, vocabulary), passage.place.line <= first
        if not line.words:
            continue
        regions.read(line)
        realm |= dict(_labelled_cells(line))
        spent += _spent_specials(line, above, reading.round)
        projects += _projects(line)
        if (above or line.has("ACTIONS", "ACTION") or line.words[0].key == "title") and (title := _title(line)):
            realm["title"] = title if line.words[0].key == "title" else realm.get("title", title)
        if (regent := _is_regency(line, above)) is not None and realm.get("regent") != "no":
            realm["regent"] = "yes" if regent else "no"
    for action in reading.actions:
        line = parse_order(action.own_text, action.more, vocabulary)
        if action.id in ("recruit-unit", "train-militia"):
            regions.read_aside(line, recruits=action.id == "recruit-unit")
        if line.has_cue("bonus-action") and not vocabulary.actions[action.id].special:
            for title in filter(line.has_cue, _TITLES):
                realm.setdefault("title", title)
    has_extra_actions = len(reading.actions) > vocabulary.usual_actions
    if has_extra_actions and reading.realm and parse_line(reading.realm, vocabulary).has_cue("named-empire"):
        realm.setdefault("title", TitleId.EMPIRE.value)
    realm |= {"specials": ", ".join(spent)} if spent else {}
    return (*Stated.row(REALMS, (), realm), *regions.stated(), *projects)
