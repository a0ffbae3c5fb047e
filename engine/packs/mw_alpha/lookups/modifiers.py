"""What the ledger and the GM add to a roll of any kind."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.gm_requests import Parts
from engine.ledger.ledger import Row, bare_name
from engine.ledger.name_lookup import named_rows
from engine.ledger.unknowns import any_of
from engine.packs.mw_alpha.lookups.holdings import Holdings
from engine.rulings import Ruling
from engine.turns.standing_orders import covers

WAR_ROLLS = ("battle", "maneuver", "duel")
_SPARED = {"stabilize": ("stabilize",), "battle-and-stabilize": ("stabilize", "suppress-unrest", "battle")}


@dataclass(frozen=True)
class Occasion:
    """`roll` is an action's id, or one of the war rolls."""

    player: str
    roll: str
    attribute: str | None
    region: str | None = None
    resisting: bool = False
    hero: str | None = None


class Modifiers:
    """What serves once a round goes to the first roll that asks for it."""

    def __init__(self, held: Holdings, rulings: Sequence[Ruling]) -> None:
        self.held, self.pack, self.figures = held, held.pack, held.figures
        self._ruled = [ruling for ruling in rulings if ruling.kind == "modifier"]
        self._used: set[tuple[str, str]] = set()
        self._working: dict[str, list[Row]] = {}

    def _covers(self, text: str | None, on: Occasion) -> bool:
        return bool(text) and covers(str(text), on.roll, on.attribute, on.resisting, self.pack)

    def once(self, player: str, what: str) -> bool:
        free = not self.is_used(player, what)
        self._used.add((player, what))
        return free

    def is_used(self, player: str, what: str) -> bool:
        return (player, what) in self._used

    def working(self, player: str) -> list[Row]:
        if player not in self._working:
            self._working[player] = list(self.held.technologies(player))
        return self._working[player]

    def technologies(self, on: Occasion) -> Parts:
        by_category: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
        held = self.held
        script = held.realm(on.player).text("script")
        for row in self.working(on.player):
            shared = script and held.realm(held.region(on.region).text("owner")).text("script") == script
            written = row.name == "Writing" and on.roll == "convert" and shared
            if written or any(self._covers(text, on) for text in row.items("applies_to")):
                by_category[bare_name(row.text("category") or row.name)].append((row.name, row.number("bonus") or 0))
        return tuple(max(found, key=lambda part: part[1]) for found in by_category.values())

    def knows_technologies(self, player: str) -> bool:
        """Whether the ledger has all the realm's technologies, and the effect of each."""
        described = all(row.items("applies_to") or row.items("crosses") for row in self.working(player))
        return self.held.realm(player).is_whole("technologies") and described

    def _unrest(self, on: Occasion) -> Iterator[tuple[str, int]]:
        region, penalty = self.held.region(on.region), self.figures["unrest"]
        spared = _SPARED[self.pack.chosen("unrest_exempt")]
        if on.roll not in spared and region.holds("unrest", "unrest", "rebellion"):
            if region.holds("owner", on.player):
                yield "unrest", penalty
            if region.holds("unrest", "rebellion"):
                yield "rebellion", penalty
        capital = self.held.region(self.held.realm(on.player).text("capital"))
        if capital.holds("unrest", "rebellion") and capital.holds("owner", on.player) is not False:
            yield "capital in rebellion", penalty

    def foreign_continent(self, player: str, region: str | None) -> str | None:
        home = self.held.region(self.held.realm(player).text("capital")).text("continent")
        there = self.held.region(region).text("continent")
        split = self.pack.chosen("split_start") == "true"
        return there if split and home and there and bare_name(home) != bare_name(there) else None

    def _foreign(self, on: Occasion) -> Iterator[tuple[str, int]]:
        held, figures = self.held, self.figures["foreign"]
        continent = self.foreign_continent(on.player, on.region)
        if continent and not on.resisting and on.roll not in (*WAR_ROLLS, "sack"):
            realm = held.realm(on.player)
            capitals = [held.region(held.realm(other).text("capital")) for other in realm.items("embassies")]
            footholds = [
                any(r.holds("continent", continent) for r in rows) for rows in (held.regions(on.player), capitals)
            ]
            reliefs = sum((bool(realm.lists("languages", continent)), *footholds))
            yield "foreign continent", min(figures["best"], figures["base"] + figures["relief"] * reliefs)

    def _by_gm(self, on: Occasion) -> Iterator[tuple[str, int]]:
        for ruling in self._ruled:
            terms = ruling.terms
            if (
                ruling.player in (None, on.player)
                and terms.get("region") in (None, on.region)
                and self._covers(terms["on"], on)
            ):
                yield terms["name"], terms["value"]

    def standing(self, on: Occasion) -> Parts:
        """What applies whether or not the player names it. A duel takes artifacts alone."""
        if on.roll == "duel":
            return tuple(self._by_gm(on))
        realm = self.held.realm(on.player)
        parts = [*self.technologies(on), *self._unrest(on), *self._foreign(on), *self._by_gm(on)]
        if self._covers(self.held.faith_bonus(on.player, 5), on):
            parts.append(("faith", 1))
        if not on.resisting and realm.lists("follow_ups", f"{on.roll} {on.region}"):
            parts.append(("exploration", 1))
        if self.held.is_landless(on.player) and realm.lists("stirred", on.region or ""):
            parts.append(("partisans", self.figures["rebel_leader"]["bonus"]))
        return tuple(part for part in parts if part[1])

    def _has_identity(self, player: str, on: Occasion) -> bool | None:
        realm = self.held.realm(player)
        texts = (realm.text("identity"), *realm.items("permanent_identities"))
        unread = realm.text("identity") is None or realm.is_undecided("permanent_identities")
        return any(self._covers(text, on) for text in texts) or (None if unread else False)

    def improved(self, on: Occasion) -> bool | None:
        """Whether an identity of the realm's own, or of its faith, gives the larger dice."""
        if on.roll in WAR_ROLLS:
            return False
        return self._covers(self.held.faith_bonus(on.player, 10), on) or self._has_identity(on.player, on)

    def borrowed_identity(self, on: Occasion) -> bool | None:
        lent = any_of(self._has_identity(vassal, on) for vassal in self.held.vassals(on.player))
        return lent if lent is False or self.once(on.player, "identity") else False

    def best_liege_score(self, player: str, attribute: str) -> int:
        return max((self.held.realm(liege).number(attribute) or 0 for liege in self.held.lieges(player)), default=0)

    def liege_score(self, player: str, attribute: str) -> int | None:
        score = self.best_liege_score(player, attribute)
        return score if score and self.once(player, "liege") else None

    def named_artifacts(self, player: str, text: str) -> list[Row]:
        return named_rows(text, self.held.of_realm("artifacts", player))

    def artifacts(self, on: Occasion, named: Sequence[Row] = ()) -> list[Row]:
        """Those that could serve the roll. One whose effect is not entered serves any roll that names it."""

        def serves(row: Row) -> bool:
            effects, bearer = row.items("applies_to"), row.text("hero")
            at_home = on.region is None or self.held.region(on.region).holds("owner", on.player) is not False
            return (
                (any(self._covers(text, on) for text in effects) if effects else row in named)
                and (not bearer or bare_name(bearer) == bare_name(on.hero or ""))
                and (not row.text("order") or at_home)
                and not self.is_used(on.player, row.name)
            )

        return list(filter(serves, named or self.held.of_realm("artifacts", on.player)))

    def use(self, player: str, artifacts: Sequence[Row]) -> Parts:
        return tuple((row.name, row.number("bonus") or 1) for row in artifacts if self.once(player, row.name))
