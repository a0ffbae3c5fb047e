"""What was found on a map's picture and what the GM has said of it, from which its borders follow."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pydantic import BaseModel, ConfigDict

from engine.ledger.borders import Pair, in_order, pair_of
from thread_reader.maps.line_colours import SAME, match_colours, sort_lines
from thread_reader.maps.points import Mark
from thread_reader.maps.tracing import Tracing
from thread_reader.store.maps import Point


@dataclass(frozen=True)
class FoundBorder:
    """A `Meeting` as it is stored. `colour` is that of its group of lines, or None where no line is drawn."""

    regions: Pair
    middle: Point
    neighbours: bool
    doubt: str
    colour: str | None
    is_colour_clear: bool


@dataclass(frozen=True)
class LineColour:
    """A colour that `count` borders have. `kind` is None until the GM has named it, and empty for plain."""

    colour: str
    count: int
    kind: str | None


class Survey(BaseModel):
    """The borders found on a map, and the GM's answers on them. `legend` has the kind of each named colour.

    `corrections` are the GM's word on single borders: a kind, which is empty for a plain one, or None for no border.
    A border that is only `confirmed` keeps the kind of its colour, which the GM may name later.
    """

    model_config = ConfigDict(frozen=True)

    size: Point
    marks: list[Mark]
    found: list[FoundBorder] = []
    unmarked: list[Point] = []
    tiny: list[str] = []
    legend: dict[str, str] = {}
    corrections: list[tuple[Pair, str | None]] = []
    confirmed: list[Pair] = []

    @classmethod
    def of_tracing(cls, tracing: Tracing, marks: list[Mark]) -> Self:
        lined = {meeting.regions: meeting.contact for meeting in tracing.meetings if meeting.has_line}
        colours, found = dict(zip(lined, sort_lines(list(lined.values())), strict=True)), []
        for meeting in tracing.meetings:
            (colour, misfit), contact = colours.get(meeting.regions, (None, 0)), meeting.contact
            is_clear = misfit <= SAME and not contact.changes_colour
            pair = pair_of(*meeting.regions)
            found.append(FoundBorder(pair, contact.middle, meeting.neighbours, meeting.doubt, colour, is_clear))
        height, width = tracing.shapes.shape
        return cls(size=(width, height), marks=marks, found=found, unmarked=tracing.unmarked, tiny=tracing.tiny)

    def changed(self, **fields: object) -> Self:
        return self.model_validate({name: getattr(self, name) for name in type(self).model_fields} | fields)

    def corrected(self, kinds: Mapping[Pair, str | None]) -> Self:
        confirmed = {pair for pair, kind in kinds.items() if kind is not None and kind == self._seen.get(pair)}
        corrections = [each for each in (dict(self.corrections) | dict(kinds)).items() if each[0] not in confirmed]
        return self.changed(corrections=corrections, confirmed=in_order({*self.confirmed, *confirmed}))

    def with_answers_of(self, other: Self) -> Self:
        """Returns this survey with what the GM has said of another, as far as that fits it."""
        matches = self.changed(legend=other.legend).matches.values()
        legend = {colour: kind for colour, kind in other.legend.items() if colour in matches}
        if other.size != self.size:
            return self.changed(legend=legend)
        corrections = [(pair, kind) for pair, kind in other.corrections if self.points.keys() >= set(pair)]
        return self.changed(legend=legend, corrections=corrections, confirmed=other.confirmed)

    @cached_property
    def points(self) -> dict[str, Point]:
        """The first point of each region."""
        first = dict(reversed(self.marks))
        return {mark.region: first[mark.region] for mark in self.marks}

    @cached_property
    def matches(self) -> dict[str, str]:
        """The colour of the legend that each colour of the picture's lines is taken for."""
        return match_colours(sorted({each.colour for each in self.found if each.colour}), self.legend)

    def kind_of(self, colour: str | None) -> str | None:
        return self.legend[self.matches[colour]] if colour in self.matches else None

    @property
    def colours(self) -> list[LineColour]:
        counts = Counter(each.colour for each in self.found if each.colour and each.neighbours)
        return [LineColour(colour, count, self.kind_of(colour)) for colour, count in counts.most_common()]

    @cached_property
    def _seen(self) -> dict[Pair, str]:
        """The kind of each line between two regions, by its colour."""
        return {each.regions: self.kind_of(each.colour) or "" for each in self.found}

    @cached_property
    def borders(self) -> dict[Pair, str]:
        found = (each.regions for each in self.found if each.neighbours or each.regions in self.confirmed)
        kinds = {pair: self._seen[pair] for pair in found} | dict(self.corrections)
        return {pair: kind for pair in in_order(kinds) if (kind := kinds[pair]) is not None}

    def _doubts(self) -> Iterator[tuple[Pair, str]]:
        has_kinds = any(self.legend.values())
        for each in self.found:
            if each.doubt:
                yield each.regions, each.doubt
            elif has_kinds and not each.is_colour_clear:
                yield each.regions, "The colour of its line is not clear."

    @property
    def doubts(self) -> dict[Pair, str]:
        """The borders to look at, each with the reason, until the GM has settled them."""
        doubts = dict(self._doubts())
        return {pair: doubts[pair] for pair in in_order(doubts.keys() - {*dict(self.corrections), *self.confirmed})}
