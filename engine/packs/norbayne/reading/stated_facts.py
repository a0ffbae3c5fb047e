"""Reads what a post states of its ruler and realm, as cells of the ledger."""

import re
from collections.abc import Iterator

from engine.packs.norbayne.reading.parsed_line import Wording, cells_in, order_wording, wording
from engine.packs.norbayne.reading.stated_regions import Lands
from engine.rules.table_schema import REALMS
from grammar.lexer.vocabulary import Vocabulary
from grammar.reading import Passage, Reading, Role, Stated

_SHORT = 14
_GRADED = ("(?i)resource|good", "(?i)quality|grade")
_STEP = re.compile(r"([^,;:()]+?)\W*(\d) ?(?:/|of) ?(\d)\b")


def _row(cells: dict[str, str]) -> str:
    """A grade goes in brackets after its resource."""
    resource, grade = (next((h for h in cells if re.match(words, h)), None) for words in _GRADED)
    if resource and grade:
        cells[resource] += f" ({cells.pop(grade)})"
    return ", ".join(f"{heading}: {cell}" for heading, cell in cells.items())


def _spelt_out(passages: list[Passage]) -> Iterator[tuple[Passage, str]]:
    """Puts a table's headings before the cells of each row."""
    headings: list[str] = []
    for passage in passages:
        cells = cells_in(passage.text)
        if (
            len(cells) > 1
            and not re.search(r"\d", passage.text)
            and re.search(r"(?i)\b(pop|units|grade|quality)", passage.text)
        ):
            headings = cells
        elif len(cells) == len(headings):
            yield passage, _row(dict(zip(headings, cells, strict=True)))
        else:
            headings = []
            yield passage, passage.text


def _title(line: Wording) -> str | None:
    about_us = (
        len(line.words) <= _SHORT or line.has("OUR", "ACTIONS", "ACTION") or line.words[0].key in ("as", "we", "i")
    )
    if line.says("untitled") or line.denies("great-kingdom"):
        return "none"
    if not about_us or line.says("aspires", "foreign"):
        return None
    return next((title for title in ("empire", "great-kingdom") if line.says(title)), None)


def _is_regency(line: Wording, above: bool) -> bool | None:
    if line.says("legitimate") and not line.says("under-age"):
        return False
    if line.denies("regent"):
        return False
    early = any(hit.meaning == "regent" and hit.start < _SHORT // 2 for hit in line.hits) and line.has("COLON")
    named = above and (len(line.words) <= _SHORT or early) and line.says("regent")
    return ((named or line.says("as-regent")) and not line.says("foreign")) or None


def _spent(line: Wording, above: bool, round_: int | None) -> Iterator[str]:
    """Below the actions, a list of spent specials may take in this round's."""
    specials = line.all("special")
    # "I raised it with Curiosity 5 in round 3" tells of one too.
    by_means = any(p.start and line.words[p.start - 1].key in ("with", "using", "via") for p in specials)
    recalled = by_means and line.says("own-reign") and line.says("made") and line.figure("round") is not None
    if not (line.says("spent") or recalled) or line.says("predecessor", "this-round"):
        return
    for phrase, following in zip(specials, (*specials[1:], None), strict=False):
        stretch = range(
            phrase.start if phrase is not specials[0] else 0, following.start if following else len(line.words)
        )
        when = [p.parts[-1][1].value for p in line.all("round") if p.start in stretch]
        earlier = when[0] != round_ if when else above or line.says("past")
        if earlier and not any(hit.meaning == "unspent" and hit.start in stretch for hit in line.hits):
            yield f"{phrase.parts[0][1].attribute} {phrase.parts[-1][1].value}"


def _labelled(line: Wording) -> Iterator[tuple[str, str]]:
    """The realm's columns that a line like "Technologies: Masonry, Sailing" fills."""
    label, colon, value = line.text.partition(":")
    heads = {hit.meaning for hit in line.hits if line.words[hit.start].start < len(label)} if colon else set()
    if len(label.split()) <= 4 and "necessity" not in heads and value.strip():
        for column in heads & {"technologies", "imports", "agents", "tactic"}:
            yield column, re.sub(r"\([^()]*\)|\.$|\bfrom [^,;]*", "", value).replace(" and ", ", ").strip()
    if line.says("militia") and (when := line.figure("round")) is not None:
        active = any(word.key in ("active", "until", "through") for word in line.words[: line.all("round")[0].start])
        yield "militia_round", str(when + (not active))


def _projects(line: Wording) -> Iterator[Stated]:
    label, _, value = line.text.partition(":")
    for name, done, needed in _STEP.findall(value) if "project" in label.casefold() else ():
        yield Stated("projects", (name.strip(),), "done", done)
        yield Stated("projects", (name.strip(),), "needed", needed)


def stated_in(reading: Reading, vocabulary: Vocabulary) -> tuple[Stated, ...]:
    first = min((action.place.line for action in reading.actions), default=len(reading.passages))
    own = [p for p in reading.passages if p.role not in (Role.ACTION, Role.DETAIL, Role.UNREAD)]
    lands, realm, spent, projects = Lands(vocabulary), dict[str, str](), list[str](), list[Stated]()
    for passage, text in _spelt_out(own):
        line, above = wording(text, vocabulary), passage.place.line <= first
        if not line.words:
            continue
        lands.read(line)
        realm |= dict(_labelled(line))
        spent += _spent(line, above, reading.round)
        projects += _projects(line)
        if (above or line.has("ACTIONS", "ACTION") or line.words[0].key == "title") and (title := _title(line)):
            realm["title"] = title if line.words[0].key == "title" else realm.get("title", title)
        if (regent := _is_regency(line, above)) is not None and realm.get("regent") != "no":
            realm["regent"] = "yes" if regent else "no"
    for action in reading.actions:
        line = order_wording(action.text, action.more, vocabulary)
        if action.id in ("recruit-unit", "train-militia"):
            lands.read_aside(line, recruits=action.id == "recruit-unit")
        if line.says("bonus-action") and not vocabulary.actions[action.id].special:
            for title in filter(line.says, ("empire", "great-kingdom")):
                realm.setdefault("title", title)
    if (
        reading.realm
        and wording(reading.realm, vocabulary).says("named-empire")
        and len(reading.actions) > vocabulary.usual_actions
    ):
        realm.setdefault("title", "empire")
    realm |= {"specials": ", ".join(spent)} if spent else {}
    return (*(Stated(REALMS, (), column, text) for column, text in realm.items()), *lands.stated(), *projects)
