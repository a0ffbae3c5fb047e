"""Reads what a post states of its resources: their grades, their regions and who buys them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.packs.norbayne.orders import UNNAMED, WHOLE_REALM
from engine.packs.norbayne.reading.parsed_line import ParsedLine, parse_line, split_items
from grammar.lexer.span import leading
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, has_word
from grammar.reading import Stated

_LONGEST_NAME, _MOST_RESOURCES = 3, 100
_NO_NAME = ("ARTICLE", "ABOUT", "AND", "LABEL", "GRADE", "QUANTITY", "NONE", "TROOPS", "OUR")
_NO_GRADE = ("project", "projects", "king", "queen", "kingdom")


@dataclass
class StatedRegion:
    name: str | None = None
    number: str | None = None
    cells: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return self.number or self.name or UNNAMED


@dataclass
class _Resource:
    """A stated resource. `region` is the last one named above it; `inline` is whether it shares that one's line."""

    name: str
    region: StatedRegion | None
    inline: bool
    grade: str | None = None
    partners: list[str] = field(default_factory=list)
    partner_count: int | None = None


def _leading_name(words: Words) -> list[Word]:
    """Returns the words up to the first that is no part of a name."""

    def fits(word: Word) -> bool:
        return word.is_a("WORD") and not word.is_a(*_NO_NAME) and word.key not in ("are", "has", "have", "goes", "sold")

    return leading(words[:_LONGEST_NAME], fits)


def _graded(item: ParsedLine, listed: bool) -> Iterator[tuple[str, str]]:
    """Yields the name and the grade of each "Iron (Good)", and in a list of resources of each "Good Iron"."""
    words = item.words
    for index in item.where("GRADE"):
        word, following = words[index], words[index + 1 :]
        if has_word(following[:1], *_NO_GRADE):
            continue
        marked = index > 1 and (words[index - 1].is_mark or words[index - 1].key in ("is", "are"))
        ahead = _leading_name(following[1:] if following and following[0].text == "]" else following)
        ahead = ahead if listed and ahead and ahead[0].key != "quality" else []
        behind = _leading_name(words[index - 2 :: -1])[::-1] if marked else []
        if name := (behind or ahead) if index > 1 and words[index - 1].is_a("OPEN") else (ahead or behind):
            yield item.text[name[0].start : name[-1].end], word.key.title()


class ResourceReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._resources: list[_Resource] = []

    def _find_or_add(self, name: str, region: StatedRegion | None, inline: bool) -> _Resource:
        for resource in self._resources:
            if resource.name.casefold() == name.casefold() and (not inline or resource.region is region):
                return resource
        resource = _Resource(name, region, inline)
        if len(self._resources) < _MOST_RESOURCES:
            self._resources.append(resource)
        return resource

    def _find_in(self, item: ParsedLine) -> _Resource | None:
        return next((r for r in self._resources if re.search(rf"(?i)\b{re.escape(r.name)}\b", item.text)), None)

    def _items(self, text: str, traded: bool) -> list[ParsedLine]:
        """Splits a list into its items. In a list of exports, the partners stay with their resource."""
        texts: list[str] = []
        for item in split_items(text, self._vocabulary):
            starts = not traded or item.has("GRADE") or self._find_in(item)
            if texts and (not starts or all(word.is_a("GRADE") for word in item.words)):
                texts[-1] += f", {item.text}"
            else:
                texts.append(item.text)
        return [parse_line(text, self._vocabulary) for text in texts]

    def read(self, clause: ParsedLine, listing: str | None, region: StatedRegion | None, inline: bool) -> None:
        """Reads the resources in a clause. `listing` is what the label or heading over it says that it lists."""
        label, colon, rest = clause.text.partition(":")
        listed, traded = listing == "resources" or (inline and clause.has("GRADE")), listing == "trade"
        # "Wine goes to Hask" needs no label, once Wine is known for a resource.
        traded = traded or (clause.has_cue("sent") and any(clause.text.startswith(r.name) for r in self._resources))
        if not (listed or traded or (clause.has("GRADE") and clause.has("OPEN", "COLON"))):
            return
        heading = parse_line(label, self._vocabulary)
        headed = (
            colon and heading.has_cue("resources", "trade") and not heading.has("OPEN") and not self._find_in(heading)
        )
        shared = next((word.key.title() for word in heading.words if headed and word.is_a("GRADE")), None)
        for item in self._items(rest if headed else clause.text, traded or clause.has_cue("trade")):
            resource = self._find_in(item) if traded else None
            for name, grade in _graded(item, listed or traded):
                resource = self._find_or_add(name, region, inline)
                resource.grade = resource.grade or grade
            if resource is None and listed and headed and len(_leading_name(item.words)) == len(item.words):
                resource = self._find_or_add(item.text, region, inline)
                resource.grade = resource.grade or shared
            if resource and (traded or item.has_cue("trade") or item.figure("partners")):
                names = item.listed_after("to", "with", "partners") or item.listed_after("->", "→", ":")
                resource.partners += [name for name in names if name not in resource.partners]
                resource.partner_count = item.figure("partners") or item.figure("step") or resource.partner_count

    def stated(self, only: StatedRegion | None, last: StatedRegion | None) -> Iterator[Stated]:
        """Yields the resources' cells. One list below the `last` of several regions is the whole realm's."""
        spread = len({id(resource.region) for resource in self._resources}) > 1
        for resource in self._resources:
            own = resource.region if resource.inline or spread or resource.region is not last else None
            key = (home.key if (home := only or own) else WHOLE_REALM, resource.name)
            cells = {
                "grade": resource.grade,
                "partners": ", ".join(resource.partners) or ("none" if resource.grade is None else ""),
                "partner_count": resource.partner_count,
            }
            yield from Stated.row("resources", key, {column: text for column, text in cells.items() if text})
