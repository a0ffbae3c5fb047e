"""The actions for resources and their trade, and the limits on both."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from engine.ledger.ledger import Ledger, Row
from engine.ledger.name_lookup import rows_as_named
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.ids import ActionId
from engine.packs.norbayne.lookups.realm_view import LEAST_GRADES, RESOURCES, RealmView
from engine.packs.norbayne.lookups.regions import kind_of, region_name, regions_of
from engine.packs.norbayne.orders import WHOLE_REALM, Act, Export, ResourceWork
from engine.rules.table_schema import REGIONS
from grammar.inflection import listed

Graded = Sequence[tuple[str, str | None, bool]]


def graded(view: RealmView, resources: Sequence[Row]) -> Graded:
    """Returns each resource's name, its grade, and whether it is food."""
    return [(row.key[1], row.text("grade"), view.resource_is(row, "food")) for row in resources]


def resource_excesses(view: RealmView, region: Row, resources: Graded) -> Iterator[str]:
    """Yields in words each of a region's limits that the resources pass. A Minor resource takes no room."""
    limits, polar, place = view.pack.figures["resources"], kind_of(region) == "polar", region_name(region)
    regions = view.region_count.most if region.name == WHOLE_REALM else 1
    most = limits["polar"] if polar else region.number("resource_limit") or limits["most"] * regions
    greats = [(name, food) for name, grade, food in resources if grade == "great"]
    expanded = not polar and not view.has_map and view.remarks.has_expanded_limits
    if (count := sum(grade not in LEAST_GRADES for _, grade, _ in resources)) > most and not expanded:
        yield f"{count} resources in {place}, and {'a polar region' if polar else 'it'} can have {most}"
    if len(greats) > (most := region.number("great_limit") or limits["great"] * regions) and not expanded:
        yield f"{len(greats)} Great resources in {place}, and it can have {most}"
    yield from (f"Great {name} in {place}, and polar food is Good at best" for name, food in greats if polar and food)


def goods_of(ledger: Ledger, player: str) -> list[Row]:
    return [row for region in regions_of(ledger, player) for row in ledger.rows_of(RESOURCES, region.name)]


def count_partners(resource: Row) -> int:
    return max(len(resource.items("partners")), resource.number("partner_count") or 0)


def partner_excess(view: RealmView, resource: Row, count: int) -> str | None:
    """Returns in words why a resource cannot have so many partners, or None if it can."""
    grade = resource.text("grade") or "great"
    if count <= (most := view.pack.figures["partners"]["minor" if grade in LEAST_GRADES else grade]):
        return None
    return f"{count} partners for {resource.key[1]}, and a {grade.title()} resource can have {most}"


def check_stockpile(handler: NorbayneHandler) -> None:
    """Objects to an action of any kind that saves a resource for a later round."""
    if handler.order.saves_stack or rows_as_named(handler.order.saves.text, handler.view.resources):
        handler.violation("Resources cannot be stockpiled for a later round.", sure=False)


class NewResource(NorbayneHandler):
    """Brings in a Good resource, or raises one by a grade."""

    order: ResourceWork
    grade = "good"

    @cached_property
    def place(self) -> Row:
        """The resource's region, or the stand-in for the whole realm."""
        view = self.view
        if self.home and (view.resources_of(self.home) or all(row.name != WHOLE_REALM for row in view.resources)):
            return self.home
        regions = view.regions if self.order.upgrades else []
        holders = (row for row in regions if rows_as_named(self.order.resource.text, view.resources_of(row)))
        return next(holders, None) or self._place_by_gm() or self.opening.row(REGIONS, WHOLE_REALM)

    def _place_by_gm(self) -> Row | None:
        """Returns the region that the GM picks for it, where the tables list the realm's and the line names none."""
        regions = {region_name(row): row for row in self.view.regions if self.opening.has(row)}
        if self.home or not (regions and self.view.has_map):
            return self.home if self.view.has_map else None
        text = f"{self.realm_name} names no region for “{self.action.wording}”. Where is it?"
        if (answer := self.state.gm_requests.ask(("region", *self.key), text, *regions)) is None:
            self.wait("the GM's answer on its region")
        return regions.get(answer or "")

    @cached_property
    def improved(self) -> Row | None:
        """The resource whose grade it raises."""
        named = rows_as_named(self.order.resource.text, self.view.resources_of(self.place))
        return next((row for row in named if self.order.upgrades or row.is_one_of("grade", *LEAST_GRADES)), None)

    @cached_property
    def name(self) -> str | None:
        if self.improved:
            return self.improved.key[1]
        is_place = any(region_name(row) in (self.order.name or "") for row in self.regions)
        if self.order.name is not None and not (is_place and self.order.name[0].islower()):
            return self.order.name or None
        ruler = self.view.realm.text("ruler") or ""
        others = [name for name in self.view.other_names(self.order.sites) if name not in ruler]
        return others[0] if len(others) == 1 else None

    def check(self) -> None:
        old = self.improved
        self.check_entry()
        if old and old.is_one_of("grade", "great"):
            self.violation(f"{self.name} is Great already.", sure=False)
        if (old and not old.is_one_of("grade", *LEAST_GRADES)) or (old is None and self.order.upgrades_to_great):
            self.grade = "great"
        elif "great" in self.order.grades:
            message = "One special brings a resource in as Good; only a Good one can become Great."
            self.violation(message, sure=False, code="over-limit")
        self._check_room()

    def left_out(self) -> Iterator[str]:
        yield from self.other_own_regions()
        # A new resource whose name holds an old one's may be that one, made better.
        named = rows_as_named(self.order.resource.text if self.improved else self.name or "", self.view.resources)
        yield from (row.key[1] for row in named if row.key[1] != self.name)

    def check_entry(self) -> None:
        """Checks that the resource can have its row: it has a name, and one that is new is not there already."""
        if self.home and self.regions and self.view.has_map:
            self.require_own(self.home)
        there = self.view.known.find(RESOURCES, (self.place.name, self.name or ""))
        if self.name is None and self.view.has_map:
            self.leave_to_gm("The resource's name is not clear. Correct the reading, with the name in quotation marks.")
        elif not self.improved and self.opening.has(there):
            self.violation(f"There is {self.name} in {region_name(self.place)} already.", sure=False)

    def _check_room(self) -> None:
        view, rows = self.view, self.view.resources_of(self.place)
        food = view.resource_is(self.improved, "food") if self.improved else self.order.is_food
        kept = graded(view, [row for row in rows if row is not self.improved])
        before = set(resource_excesses(view, self.place, graded(view, rows)))
        for excess in resource_excesses(view, self.place, [*kept, (self.name or "food", self.grade, food)]):
            if excess not in before:
                self.violation(f"That would make {excess}.", code="over-cap")
        if not rows:
            self.unchecked.append("whether the region has room for it")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.place.name == WHOLE_REALM or not (self.name or self.won):
            return
        name = self.name or f"goods of round {self.state.round}"
        self.sentence_key = ("improved" if self.improved else "graded") if self.won else None
        self.details |= {"thing": name, "grade": self.grade.title(), "where": region_name(self.place)}
        if self.opening.has(self.place):
            row = self.improved or self.opening.find(RESOURCES, (self.place.name, name))
            writer.set_known(row, grade=self.grade, partners=None if self.opening.has(row) else ())


class MagicResource(NewResource):
    grade, improved = "poor", None

    def check(self) -> None:
        self.check_entry()
        if self.order.grades & {"good", "great"} and not self.order.is_poor:
            self.violation("A magical resource starts as Poor.", sure=False, code="over-limit")


def resources_to_grow(view: RealmView, order: Act) -> list[Row]:
    """Returns the own resources that a line names with a grade, or the Poor ones with a word of growth."""
    named = rows_as_named(order.words.text, view.resources)
    is_grown = (order.speaks_of_growth and row.is_one_of("grade", *LEAST_GRADES) for row in named)
    return [row for row, grown in zip(named, is_grown, strict=True) if grown or order.speaks_of_grade]


class GrowResource(NorbayneHandler):
    """An ordinary action that would raise a resource's grade. The book gives no rate for that, so the GM is asked."""

    def on_success(self, writer: LedgerWriter) -> None:
        for row in (row for row in resources_to_grow(self.view, self.order) if self.opening.has(row)):
            name, where = row.key[1], region_name(self.opening.row(REGIONS, row.key[0]))
            higher = ("Good", "Great") if row.is_one_of("grade", *LEAST_GRADES) else ("Great",)
            if row.is_one_of("grade", "great"):
                continue
            text = f"{self.realm_name} orders “{self.action.wording}”. What is the grade of {name} in {where} after it?"
            grade = self.state.gm_requests.ask(("grade", *self.key, *row.key), text, *higher, "unchanged")
            if grade and grade in higher:
                writer.set_known(row, grade=grade.lower())
                self.sentence_key = "improved" if self.won else None
                self.details |= {"thing": name, "grade": grade, "where": where}


class Trade(NorbayneHandler):
    order: Export

    @cached_property
    def sold(self) -> Row | None:
        """The own resource that the line offers."""
        rows = rows_as_named(self.order.offer.text, self.view.resources) or self._own_named() or self._asked_for()
        return max(rows, key=lambda row: (row.key[1] == rows[0].key[1], -count_partners(row)), default=None)

    def _own_named(self) -> list[Row]:
        """Returns the own resources anywhere in the line, but for any that the partner has too."""
        theirs = {row.key[1] for player in self._players for row in self._goods_of(player)}
        return [row for row in rows_as_named(self.order.words.text, self.view.resources) if row.key[1] not in theirs]

    def _asked_for(self) -> list[Row]:
        """Returns the own resources that the partner's trade asks for, as "Accept Ash's offer" names none."""
        offers = (each for player in self._players for each in self.state.handlers(Trade, player))
        prices = " ".join(each.order.price.text for each in offers if self.player in each._players)
        return rows_as_named(prices, self.view.resources)

    def _goods_of(self, player: str) -> list[Row]:
        return [row for region in regions_of(self.opening, player) for row in self.view.resources_of(region)]

    @cached_property
    def _players(self) -> list[str]:
        """The players that it trades with, named by realm or by ruler, or else by one of their regions."""
        owners = {row.text("owner") for row in self.regions} & set(self.state.turns) - {self.player}
        return self.names.players(self.state.names.with_aliases(self.order.realms)) or sorted(map(str, owners))

    def is_borne_out(self) -> bool:
        return bool(self.sold and self._players) and not self.order.ends

    @property
    def as_read(self) -> str:
        if not (self.sold and self._players):
            return "a trade that changes no table"
        partners = listed(map(self.opening.realm_name, self._players))
        return f"{'the end of ' * self.order.ends}a trade of {self.sold.key[1]} to {partners}"

    def left_out(self) -> Iterator[str]:
        yield from self.named_technologies
        if self.sold and self._players:
            yield from (row.key[1] for row in self._own_named() if row.key[1] != self.sold.key[1])
        elif self.sold:
            yield self.sold.key[1]
        elif RESOURCES in self.opening.kept:
            yield from self.named_goods
            yield from map(self.opening.realm_name, self._players)

    @cached_property
    def buyers(self) -> list[str]:
        """The partners that it adds, with made-up names if the line gives none."""
        named = self._players or self.order.buyers
        old = self.sold.items("partners") if self.sold else []
        new = [name for name in named if not any(name in known or known in name for known in old)]
        return new if named else [f"partner {self.entry.number}.{n}" for n in range(self.order.buyer_count)]

    def check(self) -> None:
        if self.order.ends and len(self._players) > 1 and not self.action.by_gm:
            self.leave_to_gm(f"This is read as {self.as_read}. If one takes the other's place, correct the reading.")
        if self.sold is None or self.order.ends:
            self.unchecked.append("whether a stack is free")
            return
        earlier = (name for other in self.earlier(Trade) if other.sold == self.sold for name in other.buyers)
        count = count_partners(self.sold) + len({*self.buyers, *earlier})
        if self.buyers and (excess := partner_excess(self.view, self.sold, count)):
            self.violation(f"That would make {excess}.", code="over-cap")

    def on_success(self, writer: LedgerWriter) -> None:
        players = self._players
        for player in () if self.order.ends else players:
            self._take_price(player, writer)
        if not (self.sold and self.opening.has(self.sold) and players):
            return
        for player in players:
            (writer.remove_item if self.order.ends else writer.add_item)(self.sold, "partners", player)
        if self.won and self.action.id == ActionId.TRADE:
            self.sentence_key = "ends" if self.order.ends else "exports"
            self.details |= {"thing": self.sold.key[1], "other": listed(map(self.opening.realm_name, players))}

    def _is_promised(self, goods: Row, player: str) -> bool:
        """Returns whether a partner says in a non-action that it sends these goods to this realm."""
        changes = self.state.views[player].remarks.changes if player in self.state.views else ()
        gifts = (c.sentence for c in changes if c.is_order and "hands-over" in c.cues and "breaks-off" not in c.cues)
        named = (gift for gift in gifts if rows_as_named(gift.text, [goods]))
        return any(self.state.players_in(gift, but=player) == [self.player] for gift in named)

    def _take_price(self, player: str, writer: LedgerWriter) -> None:
        """Writes what comes in return if the GM says that it does, where the partner has posted no trade of its own."""
        is_answered = any(self.player in other._players for other in self.state.handlers(Trade, player))
        if is_answered or not self.won or self.entry.is_hidden:
            return
        for row in rows_as_named(self.order.price.text, self._goods_of(player))[:1]:
            if self.player in row.items("partners") or partner_excess(self.view, row, count_partners(row) + 1):
                return
            other, name = self.opening.realm_name(player), row.key[1]
            text = f"{self.realm_name} trades for the {name} of {other}, which has posted no such trade. Is it sent?"
            key, requests = ("price", *self.key, player), self.state.gm_requests
            if (self._is_promised(row, player) and not requests.answer_to(key)) or requests.confirm(key, text):
                writer.add_item(row, "partners", self.player)
                self.state.add_news("export", realm=other, thing=name, other=self.realm_name)
