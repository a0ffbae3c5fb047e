"""What a realm or a faith holds, and the caps that follow."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from engine.ledger.fog import EXPLORED
from engine.ledger.ledger import Ledger, Row, bare_name
from engine.ledger.organizations import organization_rows
from engine.ledger.unknowns import UNCOUNTED, ZERO, CountRange, all_of
from engine.packs.mw_alpha.ids import TitleId
from engine.packs.mw_alpha.lookups.wording import FaithFinder, faith_names
from engine.rules.pack import PLAIN_REALM, Pack
from engine.rules.table_schema import NOBODY, REALMS

# Columns of the regions table, and of the realms table.
POSTS, HOLY_ORDERS = ("post_1", "post_2", "post_3"), ("holy_order", "second_order")
# Ranks with an organization. From `SEATED_RANK` up, the seats are limited.
LOWEST_RANK, SEATED_RANK, TOP_RANK = -3, 3, 4


def is_hidden(row: Row, column: str) -> bool:
    """Returns whether a secret action set the value, so that the players do not know it."""
    return column in row.facts and row.facts[column].shown != row.facts[column].value


def is_troubled(region: Row) -> bool:
    """Returns whether a region is known to be in unrest or in rebellion."""
    return bool(region.is_one_of("unrest", "unrest", "rebellion"))


def slots(region: Row) -> list[int]:
    """Returns the numbers of a region's trading posts, as far as they are known."""
    posts = region.number("posts")
    given = [slot for slot, column in enumerate(POSTS, 1) if region.text(column) is not None]
    return given if posts is None else list(range(1, posts + 1))


def post_holder(region: Row, slot: int | None) -> str | None:
    return region.text(f"post_{slot}")


class Holdings:
    """Answers questions about one ledger, with None for what it does not know.

    `author` gives the player behind a post, who may yet gain what its undecided action is after.
    """

    def __init__(self, ledger: Ledger, pack: Pack, faiths: FaithFinder, author: Callable[[str], str | None]) -> None:
        self.ledger, self.pack, self.figures = ledger, pack, pack.figures
        self._faiths, self._author = faiths, cache(author)
        self._organizations = {row.name: row for row in organization_rows(ledger)}

    def realm(self, player: str | None) -> Row:
        return self.ledger.row(REALMS, player)

    def region(self, name: str | None) -> Row:
        """Returns a region's row. To the rules, one that is not explored is of the kind "unexplored"."""
        row = self.ledger.row("regions", name)
        if row.flag(EXPLORED) is not False:
            return row
        return replace(row, facts={**row.facts, "kind": replace(row.facts[EXPLORED], value="unexplored")})

    def capital(self, player: str) -> Row:
        return self.region(self.realm(player).text("capital"))

    def is_player(self, name: str | None) -> bool:
        """Returns whether a holder is a realm or an organization, and so can resist."""
        return self.ledger.has(self.realm(name)) or self.organization(name) is not None

    def tracks(self, column: str) -> bool:
        """Returns whether the GM keeps this column of the regions table."""
        return f"regions.{column}" in self.ledger.kept

    def _count(self, player: str, column: str) -> CountRange:
        """Counts the regions whose column has the player in it, and those where that is undecided."""

        def may_hold(row: Row) -> bool:
            undecided = [fact for fact in row.facts[column].history if fact.value is None]
            last = next((fact.value for fact in row.facts[column].history if fact.value is not None), None)
            return last == player or any(self._author(fact.source.ref) in (player, None) for fact in undecided)

        held = len(self.ledger.where("regions", column, player))
        open_to = sum(row.is_undecided(column) and may_hold(row) for row in self.ledger.where("regions", column, None))
        return CountRange(held, held + open_to)

    def regions(self, player: str) -> list[Row]:
        return self.ledger.where("regions", "owner", player)

    def region_count(self, player: str) -> CountRange:
        """Counts a realm's regions. One with none is just not in the table, unless it has lost its land in play."""
        listed = self.regions(player) or self.realm(player).items("lost_regions")
        return self._count(player, "owner") if self.tracks("owner") and listed else UNCOUNTED

    def is_landless(self, player: str) -> bool:
        return self.region_count(player) == ZERO

    def cities(self, player: str) -> list[Row]:
        return [region for region in self.regions(player) if region.text("city")]

    def _post_regions(self, player: str) -> list[Row]:
        """Returns a region for each of the realm's trading posts, its cities' included."""
        held = [region for column in POSTS for region in self.ledger.where("regions", column, player)]
        return held + [region for region in self.cities(player) if region.is_one_of("city", "standing")]

    def post_count(self, player: str) -> CountRange:
        if not self.tracks(POSTS[0]):
            return UNCOUNTED
        counts = [self._count(player, column) for column in POSTS]
        held = len(self._post_regions(player))
        return CountRange(held, held + sum(count.most - count.least for count in counts))

    def open_routes(self, player: str) -> list[Row]:
        anchored = (row for row in self.ledger.rows("routes") if player in self.anchors(row))
        return [route for route in anchored if not route.is_one_of("status", "ended", "halted")]

    def anchors(self, route: Row) -> list[str]:
        """Returns the owners of the cities at the two ends of a trade route."""
        course = route.items("regions")
        return [owner for end in course[:1] + course[-1:] if (owner := self.region(end).text("owner"))]

    def resources(self, player: str) -> list[str] | None:
        """Returns the resource of each of the realm's trading posts, or None unless all are known."""
        on_routes = [self.region(name) for route in self.open_routes(player) for name in route.items("regions")]
        names = [region.text("resource") for region in self._post_regions(player) + on_routes]
        count = self.post_count(player)
        known = self.tracks("resource") and count.least == count.most and None not in names
        return [bare_name(str(name)) for name in names] if known else None

    def working_technologies(self, player: str) -> Iterator[Row]:
        """Yields those whose needs are met. Each uses up a trading post of its resources, the oldest first."""
        realm = self.realm(player)
        stock = self.resources(player) if realm.items("technologies") else None
        for name in realm.items("technologies"):
            row = self.ledger.find("technologies", (name,))
            needs = set(map(bare_name, row.items("resources")))
            if all_of(realm.has_item("technologies", parent) for parent in row.items("requires")) is False:
                continue
            if stock is not None:
                if not needs <= set(stock):
                    continue
                for resource in needs:
                    stock.remove(resource)
            yield row
        for tier in (20, 40):
            if granted := self.faith_bonus(player, tier):
                yield self.ledger.find("technologies", (granted,))

    def known_technologies(self) -> list[Row]:
        """Returns those of the table, and those that only a realm's own list names."""
        listed = (name for realm in self.ledger.rows(REALMS) for name in realm.items("technologies"))
        rows = (*(Row("technologies", (name,), {}) for name in listed), *self.ledger.rows("technologies"))
        return list({bare_name(row.name): row for row in rows}.values())

    def have_embassy(self, player: str, other: str | None) -> bool | None:
        ours = self.realm(player).has_item("embassies", other or "")
        theirs = self.realm(other).has_item("embassies", player)
        known = [listed for listed in (ours, theirs) if listed is not None]
        return any(known) if known and other is not None else None

    def lieges(self, player: str) -> list[str]:
        """Returns the realm's liege, that one's liege, and so on."""
        chain: list[str] = []
        while (liege := self.realm((chain or [player])[-1]).text("liege")) and liege not in (player, *chain):
            chain.append(liege)
        return chain

    def vassals(self, player: str) -> list[str]:
        """Returns the realm's vassals at any depth."""
        sworn = (row.name for row in self.ledger.rows(REALMS) if row.text("liege"))
        return [vassal for vassal in sworn if player in self.lieges(vassal)]

    def title(self, player: str | None) -> str | None:
        return self.realm(player).text("title")

    def may_take_title(self, player: str) -> bool | None:
        liege = self.realm(player).text("liege")
        return None if liege is None else liege == NOBODY or self.realm(liege).is_one_of("title", TitleId.EMPIRE)

    def title_figure(self, figure: str, player: str) -> int | None:
        """Returns the realm's value of one of the pack's `[figures]` that goes by title."""
        values, title = self.figures[figure], self.title(player)
        return None if title is None else int(values.get(title, values[PLAIN_REALM]))

    def units_supported(self, column: str, regions: int, with_capital: bool = True) -> int:
        cap = self.figures["naval_units" if column == "naval_units" else "land_units"]
        return int(regions and (cap["first"] if with_capital else cap["further"]) + cap["further"] * (regions - 1))

    def unit_cap(self, player: str, column: str) -> int | None:
        count, regions = self.region_count(player), self.regions(player)
        if count.least != count.most or not regions or column not in ("units", "naval_units"):
            return None
        if column == "units":
            by_vassalage = len(self.vassals(player)) - len(self.lieges(player))
            return max(0, self.units_supported(column, len(regions)) + by_vassalage)
        coastal = sum(bool(region.flag("coastal")) for region in regions)
        return self.units_supported(column, coastal) if self.tracks("coastal") else None

    def faith_named(self, name: str | None) -> str | None:
        """Returns the one spelling of a faith that the tables and the posts may write in several ways."""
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

    def is_of_faith(self, region: Row, column: str, faith: str | None) -> bool | None:
        held = region.text(column)
        return None if held is None or faith is None else bare_name(self.faith_named(held) or "") == bare_name(faith)

    def followers(self, faith: str | None) -> list[str]:
        playing = (row.name for row in self.ledger.rows(REALMS) if not row.flag("retired"))
        return [name for name in playing if faith and self.faith(name) == faith and not self.is_cast_out(name, faith)]

    def is_cast_out(self, player: str, faith: str | None) -> bool:
        return bool(faith) and self.faith_named(self.realm(player).text("cast_out")) == faith

    def site_count(self, faith: str | None) -> CountRange:
        """Counts a faith's holy sites. A holy order counts as one."""
        if not faith or not self.tracks("holy_site"):
            return UNCOUNTED
        columns = ("holy_site", *HOLY_ORDERS)
        cells = [(row, column) for row in self.ledger.rows("regions") for column in columns if column in row.facts]
        held = sum(bool(self.is_of_faith(row, column, faith)) for row, column in cells)
        return CountRange(held, held + sum(row.is_undecided(column) for row, column in cells))

    def faith_bonus(self, player: str, tier: int) -> str | None:
        """Returns what a tier of the realm's faith gives it, which is nothing while the faith has too few sites."""
        faith = self.faith(player)
        bonus = self.faith_row(faith).text(f"bonus_{tier}")
        applies = bonus and not self.is_cast_out(player, faith) and self.site_count(faith).at_least(tier) is not False
        return bonus if applies else None

    def holy_order_bonus(self, region: Row) -> int:
        """Returns what holy orders add to the defence of the region's holy site."""
        faith = self.faith_named(region.text("holy_site"))
        orders = sum(bool(faith and self.is_of_faith(region, order, faith)) for order in HOLY_ORDERS)
        return int(self.figures["holy_order"]) * orders

    def organizations(self) -> list[Row]:
        return organization_rows(self.ledger)

    def organization(self, name: str | None) -> Row | None:
        """Returns the organization that a player or a holder is, or None for a realm."""
        return self._organizations.get(name or "")

    def benefits(self, organization: str, favors: bool) -> list[Row]:
        """Returns the favors that an organization lists, or else what its ranks give for free."""
        own = (row for row in self.ledger.rows("benefits") if bare_name(row.name) == bare_name(organization))
        return [row for row in own if bool(row.number("cost")) == favors]

    def has_rank_for(self, player: str, benefit: Row) -> bool | None:
        """Returns whether a realm has a benefit's rank or a higher one. A rank below 0 takes in the lower ones."""
        rank, needed = self.rank(player, benefit.name), benefit.number("rank")
        return None if rank is None or needed is None else rank <= needed if needed < 0 else rank >= needed

    def reputation(self, player: str, organization: str) -> Row:
        return self.ledger.find("reputations", (player, organization))

    def rank(self, player: str, organization: str | None) -> int | None:
        row = self.reputation(player, organization or "")
        unlisted = organization is not None and "reputations" in self.ledger.kept and "rank" not in row.facts
        return 0 if unlisted else row.number("rank")

    def ranked_at_least(self, organization: str, rank: int) -> list[str]:
        rows = (row for row in self.ledger.sorted_rows("reputations") if (row.number("rank") or 0) >= rank)
        return [row.name for row in rows if bare_name(row.key[1]) == bare_name(organization)]

    def free_seats(self, organization: str, rank: int) -> int:
        return int(self.figures["seats"].get(str(rank), 999)) - len(self.ranked_at_least(organization, rank))

    def is_seated_elsewhere(self, player: str, organization: str) -> bool:
        others = (row.name for row in self.organizations() if bare_name(row.name) != bare_name(organization))
        return any((self.rank(player, other) or 0) >= SEATED_RANK for other in others)

    def of_realm(self, table: str, player: str | None) -> list[Row]:
        """Returns a realm's living heroes, or its artifacts."""
        rows = self.ledger.where(table, "realm", player) if player else []
        return [row for row in rows if not row.is_one_of("status", "dead")]

    def carried_by(self, hero: Row) -> list[Row]:
        name = bare_name(hero.name)
        return [row for row in self.ledger.rows("artifacts") if bare_name(row.text("hero") or "") == name]
