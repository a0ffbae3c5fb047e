"""Resources and their trade."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.lookups.realm_view import RESOURCES, Holdings, kind_of, label
from engine.packs.norbayne.reading.stated_resources import WHOLE_REALM
from grammar.phrases.order_terms import given_name

Graded = Sequence[tuple[str, str | None, bool]]


def graded(held: Holdings, rows: Sequence[Row]) -> Graded:
    """Each resource's name, its grade, and whether it is food."""
    return [(row.key[1], row.text("grade"), held.is_resource(row, "food")) for row in rows]


def over_limits(held: Holdings, region: Row, resources: Graded) -> Iterator[str]:
    """A Minor resource takes no room."""
    limits, polar, place = held.pack.figures["resources"], kind_of(region) == "polar", label(region)
    regions = held.count.most if region.name == WHOLE_REALM else 1
    most = limits["polar"] if polar else region.number("resource_limit") or limits["most"] * regions
    greats = [(name, food) for name, grade, food in resources if grade == "great"]
    expanded = not polar and not held.has_map and held.says("expanded")
    if (count := sum(grade != "minor" for _, grade, _ in resources)) > most and not expanded:
        yield f"{count} resources in {place}, and {'a polar region' if polar else 'it'} can have {most}"
    if len(greats) > (most := region.number("great_limit") or limits["great"] * regions) and not expanded:
        yield f"{len(greats)} Great resources in {place}, and it can have {most}"
    yield from (f"Great {name} in {place}, and polar food is Good at best" for name, food in greats if polar and food)


def partners(row: Row) -> int:
    return max(len(row.items("partners")), row.number("partner_count") or 0)


def over_traded(held: Holdings, row: Row, count: int) -> str | None:
    grade = row.text("grade")
    most = held.pack.figures["partners"][grade or "great"]
    return (
        f"{count} partners for {row.key[1]}, and a {(grade or 'great').title()} resource can have {most}"
        if count > most
        else None
    )


def _named(act: NorbayneHandler, rows: Sequence[Row]) -> list[Row]:
    found = [
        (m.start(), row)
        for row in rows
        if (m := re.search(rf"(?i)\b{re.escape(row.key[1].removesuffix('s'))}s?\b", act.line.text))
    ]
    return [row for _, row in sorted(found, key=lambda pair: pair[0])]


class NewResource(NorbayneHandler):
    grade = "good"

    @cached_property
    def place(self) -> Row:
        named = self.home and self.held.resources_of(self.home)
        unplaced = any(row.name == WHOLE_REALM for row in self.held.resources)
        lying = [
            row for row in self.held.regions if _named(self, self.held.resources_of(row)) and self.line.says("upgrade")
        ]
        return (
            self.home
            if self.home and (named or not unplaced)
            else next(iter(lying), self.opening.row("regions", WHOLE_REALM))
        )

    @cached_property
    def old(self) -> Row | None:
        """The resource that it improves."""
        named = _named(self, self.held.resources_of(self.place))
        return next((row for row in named if self.line.says("upgrade") or row.holds("grade", "minor")), None)

    @cached_property
    def thing(self) -> str | None:
        names = [name.text for name in self.line.names if name.at and name not in dict(self.held.mentions(self.line))]
        return (
            self.old.key[1]
            if self.old
            else given_name(self.action.wording, self.pack.vocabulary) or next(iter(names), None)
        )

    def _starts_as(self, *grades: str) -> bool:
        """Whether the line gives the resource a grade, as in "Tin (Great)" or "as a Great resource"."""
        pairs = pairwise(self.line.words)
        told = any(
            word.key in grades and (before.is_a("OPEN", "A") or before.key in ("to", "at", "new"))
            for before, word in pairs
        )
        return told and not self.line.says("great-project")

    def check(self) -> None:
        if self.old and self.old.holds("grade", "great"):
            self.violation(f"{self.thing} is Great already.", False, code="needs-unmet")
        if (self.old and not self.old.holds("grade", "minor")) or (
            self.line.says("upgrade") and self.old is None and re.search(r"(?i)\bgreat\b", self.line.text)
        ):
            self.grade = "great"
        elif self._starts_as("great"):
            self.violation(
                "One special brings a resource in as Good; only a Good one can become Great.", False, code="over-limit"
            )
        rows = self.held.resources_of(self.place)
        food = self.held.is_resource(self.old, "food") if self.old else self.line.says("food")
        kept = graded(self.held, [row for row in rows if row is not self.old])
        after = [*kept, (self.thing or "food", self.grade, food)]
        before = set(over_limits(self.held, self.place, graded(self.held, rows)))
        for excess in (text for text in over_limits(self.held, self.place, after) if text not in before):
            self.violation(f"That would make {excess}.", code="over-cap")
        if not rows:
            self.unchecked.append("whether the region has room for it")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.thing and self.place.name != WHOLE_REALM:
            self.sentence_key = "graded"
            self.details |= {"thing": self.thing, "grade": self.grade.title(), "where": label(self.place)}
            if self.opening.has(self.place):
                row = self.old or self.opening.row(RESOURCES, self.place.name, self.thing)
                writer.fill(row, grade=self.grade, partners=None if self.old else ())


class MagicResource(NewResource):
    grade, old = "minor", None

    def check(self) -> None:
        if self._starts_as("good", "great") and "poor" not in self.line.text.casefold():
            self.violation("A magical resource starts as Poor.", False, code="over-limit")


def check_stockpile(act: NorbayneHandler) -> None:
    line = act.line
    if (
        line.says("stockpile")
        and (line.says("later") or "stack" in line.text)
        and ("stack" in line.text or _named(act, act.held.resources))
    ):
        act.violation("Resources cannot be stockpiled for a later round.", False, code="needs-unmet")


class Trade(NorbayneHandler):
    @cached_property
    def sold(self) -> Row | None:
        """What comes after "for" is what the realm gets."""
        gives = re.split(r"(?i)\b(?:in (?:return|exchange) )for\b", self.line.text)[0].casefold()
        rows = [row for row in _named(self, self.held.resources) if row.key[1].casefold().removesuffix("s") in gives]
        return max(rows, key=lambda row: (row.key[1] == rows[0].key[1], -partners(row)), default=None)

    @cached_property
    def buyers(self) -> list[str]:
        named = self.state.names.all_players(self.action.wording, self.player) or self.line.listed_after("to", "with")
        old = self.sold.items("partners") if self.sold else []
        new = [name for name in named if not any(name in known or known in name for known in old)]
        counted = self.line.figure("partners")
        return new if named else [f"partner {self.entry.number}.{n}" for n in range(counted or 1)]

    def check(self) -> None:
        if self.sold is None or self.line.says("ends"):
            self.unchecked.append("whether a stack is free")
            return
        others = (act for act in self.earlier(*self.pack.actions) if isinstance(act, Trade) and act.sold == self.sold)
        count = partners(self.sold) + len({*self.buyers, *(name for act in others for name in act.buyers)})
        if self.buyers and (excess := over_traded(self.held, self.sold, count)):
            self.violation(f"That would make {excess}.", code="over-cap")

    def on_success(self, writer: LedgerWriter) -> None:
        players = self.state.names.all_players(self.action.wording, self.player)
        if not (self.sold and self.opening.has(self.sold) and players):
            return
        if self.line.says("ends"):
            writer.exclude(self.sold, "partners", players[0])
            return
        for player in players:
            writer.include(self.sold, "partners", player)
        if len(players) == 1 and self.action.id == "trade":
            self.sentence_key = "exports"
            self.details |= {"thing": self.sold.key[1], "other": self.opening.realm_name(players[0])}
