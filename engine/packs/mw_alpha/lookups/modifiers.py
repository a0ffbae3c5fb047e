"""What the ledger and the GM add to a roll of any kind."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from engine.gm_requests import Parts
from engine.ledger.ledger import Row, bare_name
from engine.ledger.organizations import has_hindered_headquarters
from engine.ledger.unknowns import any_of
from engine.packs.mw_alpha.ids import ActionId
from engine.packs.mw_alpha.lookups.holdings import SEATED_RANK, Holdings, is_troubled
from engine.rules.roll_names import names_roll
from engine.rulings import Ruling

_WAR_ROLLS = ("battle", "maneuver", "duel")
_SPARED_BY_UNREST = {
    "stabilize": (ActionId.STABILIZE,),
    "battle-and-stabilize": (ActionId.STABILIZE, ActionId.SUPPRESS_UNREST, "battle"),
}


@dataclass(frozen=True)
class RollContext:
    """Who rolls, for what and where. `kind` is an action's id, or "battle", "maneuver" or "duel".

    `column` is the action's choice, if it has any. `row` is the `row_id` of a target that is no region or realm.
    """

    player: str
    kind: str
    attribute: str | None
    region: str | None = None
    resisting: bool = False
    hero: str | None = None
    column: str | None = None
    row: str | None = None


def _suffers_abroad(roll: RollContext) -> bool:
    return not roll.resisting and roll.kind not in (*_WAR_ROLLS, ActionId.SACK)


class Modifiers:
    """Finds the modifiers of a round's rolls. What serves once a round goes to the first roll that asks for it."""

    def __init__(self, holdings: Holdings, rulings: Sequence[Ruling]) -> None:
        self.holdings, self.pack, self.figures = holdings, holdings.pack, holdings.figures
        self._ruled = [ruling for ruling in rulings if ruling.kind == "modifier"]
        self._used: set[tuple[str, str]] = set()
        self._technologies = cache(lambda player: list(holdings.working_technologies(player)))

    def _covers(self, text: str | None, roll: RollContext) -> bool:
        return bool(text) and names_roll(str(text), roll.kind, roll.attribute, roll.resisting, self.pack)

    def use_once(self, player: str, what: str) -> bool:
        """Marks something as used in this round, and returns whether it was still free."""
        free = not self.is_used(player, what)
        self._used.add((player, what))
        return free

    def is_used(self, player: str, what: str) -> bool:
        return (player, what) in self._used

    def from_technologies(self, roll: RollContext) -> Parts:
        """Returns the best bonus of each category."""
        by_category: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
        script, owner = self.holdings.realm(roll.player).text("script"), self.holdings.region(roll.region).text("owner")
        shares_script = script and self.holdings.realm(owner).text("script") == script
        for row in self._technologies(roll.player):
            covered = any(self._covers(text, roll) for text in row.items("applies_to"))
            if covered or (row.name == "Writing" and roll.kind == ActionId.CONVERT and shares_script):
                by_category[bare_name(row.text("category") or row.name)].append((row.name, row.number("bonus") or 0))
        return tuple(max(found, key=lambda part: part[1]) for found in by_category.values())

    def knows_technologies(self, player: str) -> bool:
        """Returns whether the ledger has all the realm's technologies, and the effect of each."""
        described = all(row.items("applies_to") or row.items("crosses") for row in self._technologies(player))
        return self.holdings.realm(player).knows_all_items("technologies") and described

    def _from_unrest(self, roll: RollContext) -> Iterator[tuple[str, int]]:
        region, penalty = self.holdings.region(roll.region), self.figures["unrest"]
        if roll.kind not in _SPARED_BY_UNREST[self.pack.chosen("unrest_exempt")] and is_troubled(region):
            if region.is_one_of("owner", roll.player):
                yield "unrest", penalty
            if region.is_one_of("unrest", "rebellion"):
                yield "rebellion", penalty
        capital = self.holdings.capital(roll.player)
        if capital.is_one_of("unrest", "rebellion") and capital.is_one_of("owner", roll.player) is not False:
            yield "capital in rebellion", penalty

    def foreign_continent(self, player: str, region: str | None) -> str | None:
        """Returns the region's continent, if the map is split and the realm's capital is on another."""
        home, there = self.holdings.capital(player).text("continent"), self.holdings.region(region).text("continent")
        split = self.pack.chosen("split_start") == "true"
        return there if split and home and there and bare_name(home) != bare_name(there) else None

    def _from_continent(self, roll: RollContext) -> Iterator[tuple[str, int]]:
        continent = self.foreign_continent(roll.player, roll.region)
        if continent and _suffers_abroad(roll):
            realm = self.holdings.realm(roll.player)
            own, embassies = self.holdings.regions(roll.player), map(self.holdings.capital, realm.items("embassies"))
            footholds = [any(row.is_one_of("continent", continent) for row in rows) for rows in (own, embassies)]
            yield self._abroad(sum((bool(realm.has_item("languages", continent)), *footholds)))

    def _abroad(self, reliefs: int) -> tuple[str, int]:
        figures = self.figures["foreign"]
        return "foreign continent", min(figures["best"], figures["base"] + figures["relief"] * reliefs)

    @property
    def specialty(self) -> tuple[str, int]:
        """What an organization adds to its usual score in a specialty."""
        return "specialty", self.figures["organization_score"] - self.figures["organizations"]["score"]

    def _of_organization(self, organization: Row, roll: RollContext) -> Iterator[tuple[str, int]]:
        """Yields what its specialties, its headquarters and the reach of its bases add. A specialty also resists."""
        kinds = (roll, replace(roll, resisting=False))
        if any(self._covers(text, kind) for text in organization.items("specialties") for kind in kinds):
            yield self.specialty
        if has_hindered_headquarters(organization):
            yield "headquarters", self.figures["organizations"]["hindered"]
        holdings, there = self.holdings, self.holdings.region(roll.region).text("continent")
        if there and self.pack.chosen("split_start") == "true" and _suffers_abroad(roll):
            bases = [row for row in holdings.ledger.rows("regions") if row.is_one_of("base", organization.name)]
            bases.append(holdings.region(organization.text("headquarters")))
            if any(row.text("continent") for row in bases) and not any(
                row.is_one_of("continent", there) for row in bases
            ):
                allies = map(holdings.capital, holdings.ranked_at_least(organization.name, SEATED_RANK))
                yield self._abroad(any(row.is_one_of("continent", there) for row in allies))

    def _from_ranks(self, roll: RollContext) -> Iterator[tuple[str, int]]:
        for row in self.holdings.ledger.rows("benefits"):
            applies = not row.number("cost") and any(self._covers(text, roll) for text in row.items("applies_to"))
            if applies and self.holdings.has_rank_for(roll.player, row):
                yield row.key[1], row.number("bonus") or 0

    def _from_gm(self, roll: RollContext) -> Iterator[tuple[str, int]]:
        for ruling in self._ruled:
            applies = ruling.player in (None, roll.player) and ruling.terms.get("region") in (None, roll.region)
            if applies and self._covers(ruling.terms["on"], roll):
                yield ruling.terms["name"], ruling.terms["value"]

    def automatic(self, roll: RollContext) -> Parts:
        """Returns what applies whether or not the player names it. In a duel, that is only the GM's modifiers."""
        if roll.kind == "duel":
            return tuple(self._from_gm(roll))
        realm = self.holdings.realm(roll.player)
        parts = [*self.from_technologies(roll), *self._from_unrest(roll), *self._from_continent(roll)]
        parts += self._from_gm(roll)
        organization = self.holdings.organization(roll.player)
        parts += self._of_organization(organization, roll) if organization else self._from_ranks(roll)
        if self._covers(self.holdings.faith_bonus(roll.player, 5), roll):
            parts.append(("faith", 1))
        if not roll.resisting and realm.has_item("follow_ups", f"{roll.kind} {roll.region}"):
            parts.append(("exploration", 1))
        if self.holdings.is_landless(roll.player) and realm.has_item("stirred", roll.region or ""):
            parts.append(("partisans", self.figures["rebel_leader"]["bonus"]))
        return tuple(part for part in parts if part[1])

    def _has_identity(self, player: str, roll: RollContext) -> bool | None:
        realm = self.holdings.realm(player)
        texts = (realm.text("identity"), *realm.items("permanent_identities"))
        unknown = realm.text("identity") is None or realm.is_undecided("permanent_identities")
        return any(self._covers(text, roll) for text in texts) or (None if unknown else False)

    def has_improved_dice(self, roll: RollContext) -> bool | None:
        """Returns whether an identity of the realm's own, or its faith, gives the larger dice."""
        if roll.kind in ("battle", "maneuver"):
            return False
        return self._covers(self.holdings.faith_bonus(roll.player, 10), roll) or self._has_identity(roll.player, roll)

    def borrow_identity(self, roll: RollContext) -> bool | None:
        """Returns whether a vassal's identity gives the larger dice, which it does once a round."""
        lent = any_of(self._has_identity(vassal, roll) for vassal in self.holdings.vassals(roll.player))
        return lent if lent is False or self.use_once(roll.player, "identity") else False

    def best_liege_score(self, player: str, attribute: str) -> int:
        lieges = map(self.holdings.realm, self.holdings.lieges(player))
        return max((liege.number(attribute) or 0 for liege in lieges), default=0)

    def borrow_liege_score(self, player: str, attribute: str) -> int | None:
        score = self.best_liege_score(player, attribute)
        return score if score and self.use_once(player, "liege") else None

    def usable_artifacts(self, roll: RollContext, named: Sequence[Row]) -> list[Row]:
        """Returns those that could serve the roll. One whose effect is not entered serves any roll that names it."""
        at_home = roll.region is None or self.holdings.region(roll.region).is_one_of("owner", roll.player) is not False

        def serves(row: Row) -> bool:
            effects, bearer = row.items("applies_to"), row.text("hero")
            return (
                (any(self._covers(text, roll) for text in effects) if effects else row in named)
                and (not bearer or bare_name(bearer) == bare_name(roll.hero or ""))
                and (not row.text("order") or at_home)
                and not self.is_used(roll.player, row.name)
            )

        return list(filter(serves, named or self.holdings.of_realm("artifacts", roll.player)))

    def use_artifacts(self, player: str, artifacts: Sequence[Row]) -> Parts:
        return tuple((row.name, row.number("bonus") or 1) for row in artifacts if self.use_once(player, row.name))
