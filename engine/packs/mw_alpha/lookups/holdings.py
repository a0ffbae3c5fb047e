"""What a realm or a faith holds, and the caps that follow."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from engine.ledger.ledger import Ledger, Row, bare_name
from engine.ledger.name_lookup import NameLookup, faith_names
from engine.ledger.unknowns import NONE, UNCOUNTED, Count, all_of
from engine.rules.pack import PLAIN_REALM, Pack
from engine.rules.table_schema import NOBODY, REALMS

POSTS = ("post_1", "post_2", "post_3")
ORDERS = ("holy_order", "second_order")


def is_hidden(row: Row, column: str) -> bool:
    """Whether a secret action set the value, so that the players do not know it."""
    return column in row.facts and row.facts[column].shown != row.facts[column].value


def slots(region: Row) -> list[int]:
    """The region's trading posts, as far as they are known."""
    posts = region.number("posts")
    given = [slot for slot, column in enumerate(POSTS, 1) if region.text(column) is not None]
    return given if posts is None else list(range(1, posts + 1))


def holder(region: Row, slot: int | None) -> str | None:
    return region.text(f"post_{slot}")


class Holdings:
    """`author` gives the player behind a post, who may yet gain what its undecided action is after."""

    def __init__(self, ledger: Ledger, pack: Pack, directory: NameLookup, author: Callable[[str], str | None]) -> None:
        self.ledger, self.pack, self.figures, self._author = ledger, pack, pack.figures, cache(author)
        self._faiths = cache(directory.faiths)

    def realm(self, player: str | None) -> Row:
        return self.ledger.row(REALMS, player)

    def region(self, name: str | None) -> Row:
        return self.ledger.row("regions", name)

    def is_player(self, name: str | None) -> bool:
        return self.ledger.has(self.realm(name))

    def maps(self, column: str) -> bool:
        return f"regions.{column}" in self.ledger.kept

    def _count(self, player: str, column: str) -> Count:
        def may_hold(row: Row) -> bool:
            undecided = [fact for fact in row.facts[column].history if fact.value is None]
            last = next((fact.value for fact in row.facts[column].history if fact.value is not None), None)
            return last == player or any(self._author(fact.source.ref) in (player, None) for fact in undecided)

        held = len(self.ledger.where("regions", column, player))
        open_to = sum(row.is_undecided(column) and may_hold(row) for row in self.ledger.where("regions", column, None))
        return Count(held, held + open_to)

    def regions(self, player: str) -> list[Row]:
        return self.ledger.where("regions", "owner", player)

    def region_count(self, player: str) -> Count:
        """A realm with no row in the table has been left out of it, unless it has lost its land in play."""
        listed = self.regions(player) or self.realm(player).items("lost_regions")
        return self._count(player, "owner") if self.maps("owner") and listed else UNCOUNTED

    def is_landless(self, player: str) -> bool:
        return self.region_count(player) == NONE

    def cities(self, player: str) -> list[Row]:
        return [region for region in self.regions(player) if region.text("city")]

    def post_regions(self, player: str) -> list[Row]:
        """A region for each of the realm's trading posts, its cities' included."""
        held = [region for column in POSTS for region in self.ledger.where("regions", column, player)]
        return held + [region for region in self.cities(player) if region.holds("city", "standing")]

    def post_count(self, player: str) -> Count:
        if not self.maps(POSTS[0]):
            return UNCOUNTED
        counts = [self._count(player, column) for column in POSTS]
        held = len(self.post_regions(player))
        return Count(held, held + sum(count.most - count.least for count in counts))

    def routes(self, player: str) -> list[Row]:
        return [
            row
            for row in self.ledger.rows("routes")
            if player in self.anchors(row) and not row.holds("status", "ended")
        ]

    def anchors(self, route: Row) -> list[str]:
        course = route.items("regions")
        return [owner for end in course[:1] + course[-1:] if (owner := self.region(end).text("owner"))]

    def resources(self, player: str) -> list[str] | None:
        """One for each trading post. None unless all of them are known."""
        routes = (route for route in self.routes(player) if not route.holds("status", "halted"))
        regions = self.post_regions(player) + [self.region(name) for route in routes for name in route.items("regions")]
        names = [region.text("resource") for region in regions]
        count = self.post_count(player)
        known = self.maps("resource") and count.least == count.most and None not in names
        return [bare_name(str(name)) for name in names] if known else None

    def technologies(self, player: str) -> Iterator[Row]:
        """Those that work. Each uses up a trading post of its resources, and the oldest are served first."""
        realm = self.realm(player)
        stock = self.resources(player) if realm.items("technologies") else None
        for name in realm.items("technologies"):
            row = self.ledger.find("technologies", (name,))
            needs = list(map(bare_name, row.items("resources")))
            if all_of(realm.lists("technologies", parent) for parent in row.items("requires")) is False:
                continue
            if stock is not None and not set(needs) <= set(stock):
                continue
            for resource in needs if stock is not None else ():
                (stock or []).remove(resource)
            yield row
        for tier in (20, 40):
            if granted := self.faith_bonus(player, tier):
                yield self.ledger.find("technologies", (granted,))

    def known_technologies(self) -> list[Row]:
        """Those of the table, and those that only a realm's own list names."""
        listed = (name for realm in self.ledger.rows(REALMS) for name in realm.items("technologies"))
        rows = (*(Row("technologies", (name,), {}) for name in listed), *self.ledger.rows("technologies"))
        return list({bare_name(row.name): row for row in rows}.values())

    def lieges(self, player: str) -> list[str]:
        chain: list[str] = []
        while (liege := self.realm((chain or [player])[-1]).text("liege")) and liege not in (player, *chain):
            chain.append(liege)
        return chain

    def vassals(self, player: str) -> list[str]:
        """At any depth."""
        sworn = (row.name for row in self.ledger.rows(REALMS) if row.text("liege"))
        return [vassal for vassal in sworn if player in self.lieges(vassal)]

    def title(self, player: str | None) -> str | None:
        return self.realm(player).text("title")

    def may_take_title(self, player: str) -> bool | None:
        liege = self.realm(player).text("liege")
        return None if liege is None else liege == NOBODY or self.realm(liege).holds("title", "empire")

    def share(self, column: str, regions: int, with_capital: bool = True) -> int:
        """The units that so many regions support."""
        cap = self.figures["land_units" if column == "units" else "naval_units"]
        return int(regions and (cap["first"] if with_capital else cap["further"]) + cap["further"] * (regions - 1))

    def unit_cap(self, player: str, column: str) -> int | None:
        count, regions = self.region_count(player), self.regions(player)
        if count.least != count.most or not regions:
            return None
        if column == "units":
            return max(0, self.share(column, len(regions)) + len(self.vassals(player)) - len(self.lieges(player)))
        return self.share(column, sum(bool(r.flag("coastal")) for r in regions)) if self.maps("coastal") else None

    def by_title(self, figure: str, player: str) -> int | None:
        values, title = self.figures[figure], self.title(player)
        return None if title is None else int(values.get(title, values[PLAIN_REALM]))

    def faith_named(self, name: str | None) -> str | None:
        """The one spelling of a faith that the tables and the posts may write in several ways."""
        found = self._faiths(faith_names(name)[0]) if name else []
        return found[0] if len(found) == 1 else name and faith_names(name)[0]

    def faith(self, player: str | None) -> str | None:
        return self.faith_named(self.realm(player).text("state_faith"))

    def faith_row(self, faith: str | None) -> Row:
        return self.ledger.find("faiths", (faith or "",))

    def is_organized(self, faith: str | None) -> bool | None:
        row = self.faith_row(faith)
        if faith is not None and "faiths" in self.ledger.kept and not self.ledger.has(row):
            return False
        return True if row.flag("organized") is None and row.text("head") else row.flag("organized")

    def is_of(self, region: Row, column: str, faith: str | None) -> bool | None:
        held = region.text(column)
        return None if held is None or faith is None else bare_name(self.faith_named(held) or "") == bare_name(faith)

    def followers(self, faith: str | None) -> list[str]:
        rows = (row for row in self.ledger.rows(REALMS) if not row.flag("retired"))
        return [
            row.name
            for row in rows
            if faith and self.faith(row.name) == faith and not self.is_cast_out(row.name, faith)
        ]

    def is_cast_out(self, player: str, faith: str | None) -> bool:
        return bool(faith) and self.faith_named(self.realm(player).text("cast_out")) == faith

    def sites(self, faith: str | None, columns: Sequence[str] = ("holy_site", *ORDERS)) -> Count:
        if not faith or not self.maps("holy_site"):
            return UNCOUNTED
        cells = [(row, column) for row in self.ledger.rows("regions") for column in columns if column in row.facts]
        held = sum(bool(self.is_of(row, column, faith)) for row, column in cells)
        return Count(held, held + sum(row.is_undecided(column) for row, column in cells))

    def faith_bonus(self, player: str, tier: int) -> str | None:
        """What a tier of the realm's faith gives it now: a tier sleeps while the faith has too few sites."""
        faith = self.faith(player)
        bonus = self.faith_row(faith).text(f"bonus_{tier}")
        awake = bonus and not self.is_cast_out(player, faith) and self.sites(faith).at_least(tier) is not False
        return bonus if awake else None

    def order_guard(self, region: Row) -> int:
        """What holy orders add to the defence of the region's holy site."""
        faith = self.faith_named(region.text("holy_site"))
        return int(self.figures["holy_order"]) * sum(
            bool(faith and self.is_of(region, order, faith)) for order in ORDERS
        )

    def organizations(self) -> list[Row]:
        names = {row.key[1] for row in self.ledger.rows("reputations")}
        names |= {name for row in self.ledger.rows("regions") if (name := row.text("base"))}
        rows = (
            *(self.ledger.find("organizations", (name,)) for name in sorted(names)),
            *self.ledger.rows("organizations"),
        )
        return list({bare_name(row.name): row for row in rows}.values())

    def reputation(self, player: str, organization: str) -> Row:
        return self.ledger.find("reputations", (player, organization))

    def rank(self, player: str, organization: str | None) -> int | None:
        row = self.reputation(player, organization or "")
        unlisted = organization is not None and "reputations" in self.ledger.kept and "rank" not in row.facts
        return 0 if unlisted else row.number("rank")

    def of_realm(self, table: str, player: str | None) -> list[Row]:
        """The realm's heroes or artifacts."""
        rows = self.ledger.where(table, "realm", player) if player else []
        return [row for row in rows if not row.holds("status", "dead")]

    def carried(self, hero: Row) -> list[Row]:
        return [
            row for row in self.ledger.rows("artifacts") if bare_name(row.text("hero") or "") == bare_name(hero.name)
        ]
