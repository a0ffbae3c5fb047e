"""A regent's orders, as a post gives them. None is what the post does not say, and a thing goes by its id."""

from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction

from grammar.reading import Order, SideOrder


class Slot(StrEnum):
    """What an order is posted as."""

    ACTION = "action"
    LIEUTENANT = "lieutenant_action"
    FREE = "free"
    SCOUTING = "scouting"


@dataclass(frozen=True)
class Price:
    """The GB that an order pays. `options` are all that it could mean, the likeliest first.

    `usual` is what it calls the base cost, and `rate` the price of one level or unit. One that `is_plain` is
    written as a price, and is not just a sum in the order's sentences.
    """

    options: tuple[Fraction, ...]
    is_total: bool
    usual: Fraction | None
    rate: Fraction | None
    is_plain: bool = field(compare=False)


@dataclass(frozen=True)
class Modifier:
    """A claimed change to a roll or its DC. `grade` is that of the room that gives it."""

    source: str
    value: int
    grade: str | None


@dataclass(frozen=True)
class Check:
    """A roll against a DC. `total` is a result that is given without dice, and `dc_change` the 4 of "DC +4".

    `plus` and `minus` add up all the modifiers of each sign, whether or not their source is known.
    """

    total: int | None
    base_dc: int | None
    final_dc: int | None
    dc_change: int | None
    modifiers: tuple[Modifier, ...]
    plus: int
    minus: int
    claims_success: bool

    def modifier(self, *sources: str) -> int | None:
        """Returns the modifier from the first of those sources that gives one."""
        return next((each.value for source in sources for each in self.modifiers if each.source == source), None)


@dataclass(frozen=True)
class Troops:
    """Units of one kind, which is "units" if the post names none."""

    kind: str
    count: int


@dataclass(frozen=True)
class DomainOrder(Order):
    """What any order has. The first of its `provinces` is its site.

    `possible_places` are the phrases in which the ledger may know a province that the post alone does not show.
    """

    slot: Slot | None
    provinces: tuple[str, ...]
    possible_places: tuple[str, ...] = field(compare=False)
    price: Price
    is_realm_action: bool
    is_realm_spell: bool


@dataclass(frozen=True)
class RolledOrder(DomainOrder):
    """An action of the base game. `spies` and `scouts` count those that help, and `is_other_nation` is of humans."""

    check: Check
    spies: int | None
    scouts: int | None
    is_other_nation: bool


@dataclass(frozen=True)
class OtherOrder(RolledOrder):
    """An action that the rules do not cover. A lieutenant who `accompanies` the regent or an army takes no action.

    `affair` is what it is about, like "war" or "diplomacy". One that `is_consent` only allows what another regent asks.
    """

    affair: str | None
    is_consent: bool
    is_rolled: bool
    accompanies: bool


@dataclass(frozen=True)
class AgitateOrder(RolledOrder):
    to_loyalty: int | None


@dataclass(frozen=True)
class RuleOrder(RolledOrder):
    """Raises a province's level. One that `is_retry` is only for the case that an earlier try fails."""

    from_level: int | None
    to_level: int | None
    is_retry: bool


@dataclass(frozen=True)
class HoldingOrder(RolledOrder):
    """Creates, raises, specializes or reverts a holding. `holding` is its kind or its specialty."""

    holding: str | None
    to_level: int | None
    is_second: bool
    has_loans: bool


@dataclass(frozen=True)
class BuildOrder(DomainOrder):
    """Builds a work. `level` is given as the work's own, and `bare_level` could also be the province's.

    `spells` are those that it is made with. `lacks_hero` is for a statue, and `lacks_road` for the Great Workshop.
    """

    work: str | None
    grade: str | None
    from_level: int | None
    to_level: int | None
    added_levels: int | None
    level: int | None
    bare_level: int | None
    spells: tuple[str, ...]
    upkeep: tuple[tuple[str, Fraction], ...]
    is_second: bool
    lacks_hero: bool
    lacks_road: bool


@dataclass(frozen=True)
class ShipOrder(DomainOrder):
    ship: str
    count: int


@dataclass(frozen=True)
class AugmentOrder(DomainOrder):
    """Enchants so many `levels` of a castle by means of `spells`."""

    augmentation: str | None
    levels: int | None
    spells: tuple[str, ...]
    is_unadapted: bool


@dataclass(frozen=True)
class EnchantOrder(DomainOrder):
    caster_level: int | None
    in_rented_laboratory: bool


@dataclass(frozen=True)
class RentOrder(DomainOrder):
    level: int | None


@dataclass(frozen=True)
class CastOrder(DomainOrder):
    spell: str | None
    in_battle: bool


@dataclass(frozen=True)
class AppointOrder(DomainOrder):
    count: int


@dataclass(frozen=True)
class AmbassadorOrder(DomainOrder):
    """Sends an ambassador to a court of level `court`, where so many are `hosted` already."""

    court: int | None
    hosted: int | None
    upkeep: tuple[tuple[str, Fraction], ...]
    is_refused: bool


@dataclass(frozen=True)
class HostOrder(DomainOrder):
    count: int
    hosted: int | None


@dataclass(frozen=True)
class MusterOrder(DomainOrder):
    """Musters troops in so many `months`. They start with one of the `ranks`, or with `xp`."""

    troops: tuple[Troops, ...]
    hits: int | None
    months: int | None
    ranks: tuple[str, ...]
    xp: int | None
    is_over_limit: bool
    pays_double: bool
    pays_usual: bool


@dataclass(frozen=True)
class ReserveOrder(DomainOrder):
    """Puts troops in reserve or activates them. The upkeep is in GB."""

    troops: tuple[Troops, ...]
    activates_at_once: bool
    usual_upkeep: Fraction | None
    upkeep: Fraction | None


@dataclass(frozen=True)
class LostLevyOrder(DomainOrder):
    count: int
    level_after: int | None


@dataclass(frozen=True)
class ScoutOrder(DomainOrder):
    """Gives so many `tasks` to so many `units` of Scouts. `unit` is their name or number, or empty.

    They are `in_one_month` if the post gives the `month` or says that it is the same.
    """

    check: Check
    tasks: int
    units: int
    unit: str
    month: int | None
    in_one_month: bool
    is_covert: bool
    enemies: int | None


@dataclass(frozen=True)
class DesertionOrder(DomainOrder):
    """A desertion roll. `races` may hold the regent's beside the unit's."""

    check: Check
    races: tuple[str, ...]
    racial_modifier: int | None


@dataclass(frozen=True)
class TrapOrder(DomainOrder):
    """Sets `count` traps with the help of so many units. `warcraft` is the ranks in that skill."""

    check: Check
    count: int
    helpers: int
    has_elite_helpers: bool
    days: int | None
    warcraft: int | None


@dataclass(frozen=True)
class MoneyOrder(DomainOrder):
    """Turns GB into cash, or lends them."""

    amount: Fraction


@dataclass(frozen=True)
class RouteIncomeOrder(DomainOrder):
    """Claims a trade route's income in GB. One that `is_shared` is split with another regent, or partly lost."""

    income: Fraction | None
    guild_levels: tuple[int, ...]
    cargo: Fraction | None
    is_shared: bool


@dataclass(frozen=True)
class RouteOrder(RouteIncomeOrder, RolledOrder):
    """Opens a trade route. What it `lacks` is what the post says that there is none of.

    `lacks_bridge` is said of a river on the way, which it may cross all the same if it `has_crossing`.
    """

    by_sea: bool
    has_same_goods: bool
    is_refused: bool
    lacks_ship: bool
    lacks_road: bool
    lacks_bridge: bool
    has_crossing: bool
    has_boat: bool


@dataclass(frozen=True)
class KeptWorks:
    """Works of one kind. Without a `count`, one that `is_general` is for all that there are, like "Bridge upkeep"."""

    work: str
    grade: str | None
    level: int | None
    count: int | None
    is_plural: bool
    is_general: bool


@dataclass(frozen=True)
class KeptAmbassadors:
    count: int | None


@dataclass(frozen=True)
class KeptTroops(Troops):
    usual_upkeep: Fraction | None
    in_reserve: bool


Kept = KeptWorks | KeptAmbassadors | KeptTroops


@dataclass(frozen=True)
class Payment:
    """A sum of upkeep, and what it is for. One that `is_rate` is for each of them."""

    currency: str
    amount: Fraction
    is_rate: bool
    kept: tuple[Kept, ...]


@dataclass(frozen=True)
class UpkeepOrder(DomainOrder):
    payments: tuple[Payment, ...]


@dataclass(frozen=True)
class Change(SideOrder):
    """What a sentence may change outside the rules of any order."""


@dataclass(frozen=True)
class MoneyChange(Change):
    """A sum that changes hands. One that `needs_party` counts only between players.

    It `is_charged` if its order takes it from the treasury already, and `is_gift` if it plainly goes to someone.
    """

    amounts: tuple[tuple[str, Fraction], ...]
    needs_party: bool = False
    is_charged: bool = False
    is_gift: bool = False
    is_loan: bool = False


@dataclass(frozen=True)
class TroopChange(Change):
    """Forces that are lost, disbanded or moved. `troops` are the units that the army may have fewer of."""

    troops: tuple[Troops, ...]
    possible_places: tuple[str, ...]


@dataclass(frozen=True)
class LandChange(Change):
    """A province, a holding or a work that is handed over, taken or destroyed. `is_cession` is of a whole province."""

    possible_places: tuple[str, ...]
    names_holding: bool
    is_cession: bool


@dataclass(frozen=True)
class RulerChange(Change):
    """A death, or if it `is_succession` a change of regent. `names` are those of the people in it.

    `later_names` are those in the rest of its paragraph, among whom may be the heir.
    """

    names: tuple[str, ...]
    is_succession: bool
    later_names: tuple[str, ...]


@dataclass(frozen=True)
class Changes(Order):
    """All of a post's changes."""

    changes: tuple[Change, ...]
