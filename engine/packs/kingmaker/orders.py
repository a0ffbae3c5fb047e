"""The steps of a kingdom turn as a post orders them. Every figure is the post's own, and may be wrong."""

from dataclasses import dataclass
from enum import StrEnum, auto
from fractions import Fraction

from grammar.reading import Order, Roll

DIE = 20


class Cause(StrEnum):
    """What a post says that a roll's modifier is for."""

    UNREST = auto()
    LEADER_ACTIONS = auto()
    OTHER = auto()


class Quality(StrEnum):
    FINE = auto()
    SHODDY = auto()


@dataclass(frozen=True)
class Modifier:
    value: int
    cause: Cause | None


@dataclass(frozen=True)
class Check:
    """A roll, with its modifiers one by one. A check is the kingdom's or a leader's own."""

    roll: Roll
    modifiers: tuple[Modifier, ...] = ()
    dc: int | None = None
    claims_success: bool | None = None
    stat: str | None = None
    is_kingdoms: bool = False


@dataclass(frozen=True)
class Effect:
    """A bonus or a penalty, like "a temporary +1 Loyalty", which `is_lasting`."""

    stat: str | None
    value: int
    is_lasting: bool = False


@dataclass(frozen=True)
class Payment:
    """Wealth and Labor. Unless it `names_wealth`, the Labor may be only a part of what is paid."""

    wealth: Fraction
    labor: Fraction
    names_wealth: bool = True

    @property
    def total(self) -> Fraction:
        return self.wealth + self.labor


@dataclass(frozen=True)
class ItemTax:
    """A percentage that may set the tax on items. With a `change`, it may be meant as so much more or less."""

    percent: Fraction
    change: int | None
    is_called_tax: bool


@dataclass(frozen=True)
class Gold:
    """A sum in gp. It may be left from an earlier month, be left after this step, or be added to the sum before it."""

    gp: Fraction
    is_from_earlier: bool
    is_remainder: bool
    is_added: bool


@dataclass(frozen=True)
class Opening:
    """What a post says before its first step, beyond the ledger's columns. `taxes` is the Wealth that they brought."""

    is_first_year: bool = False
    npcs: frozenset[str] = frozenset()
    item_taxes: tuple[ItemTax, ...] = ()
    taxes: Fraction | None = None
    effects: tuple[Effect, ...] = ()


@dataclass(frozen=True)
class Position:
    """Where a step stands in its post: in which `month`, counted from 0, and under which of that month's `phases`."""

    month: int = 0
    phase: str | None = None
    phases: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class Step(Order):
    """What any step may say. Filling item slots, the Royal Assassin and keeping Labor say no more than this.

    With `keeps_hexes`, its post denies that Unrest costs a hex that month.
    """

    checks: tuple[Check, ...] = ()
    claims_success: bool | None = None
    effects: tuple[Effect, ...] = ()
    unrest_by: int | None = None
    unrest_to: int | None = None
    wealth_left: Fraction | None = None
    keeps_hexes: bool = False
    position: Position = Position()
    opening: Opening = Opening()

    @property
    def check(self) -> Check | None:
        return self.checks[0] if self.checks else None


@dataclass(frozen=True)
class StabilityOrder(Step):
    gained_bp: Fraction | None


@dataclass(frozen=True)
class ConsumptionOrder(Step):
    """Pays Consumption, which the post says is `stated`. `paid` has the first sum of BP, and any that it ends with.

    A `subtraction` like "23 - 2 = 21" may take Consumption from the treasury, or work Consumption out.
    """

    stated: Fraction | None
    paid: tuple[Fraction, ...]
    labor: Fraction | None
    subtraction: tuple[Fraction, Fraction] | None


@dataclass(frozen=True)
class HexLossOrder(Step):
    count: int


@dataclass(frozen=True)
class SkipOrder(Step):
    pleads_no_hexes: bool


@dataclass(frozen=True)
class LeaderOrder(Step):
    """All of one leader's `actions`, with whether the post calls each one extra.

    `penalties` are what the post takes for them, in all or for each. It may speak of a check that it does not show.
    """

    is_npc: bool | None
    is_first_year: bool
    actions: tuple[bool, ...]
    penalties: tuple[int, ...]
    is_penalty_for_each: bool
    journeys: bool
    speaks_of_personal_check: bool
    speaks_of_kingdom_check: bool
    waives_checks: bool
    takes_bonus: bool
    takes_reward: bool
    changes_figures: bool


@dataclass(frozen=True, kw_only=True)
class ImprovementOrder(Step):
    """Claims a hex, or is the base of an order to build. `site` is a hex by its number, or a place by its name.

    `payments` are the ways to read what is paid. `prices` are the sums of plain BP, each of which may be the full
    price or the kingdom's share. Unless it `says_paid`, the post may only be quoting them. In a `batch` of several,
    like "two farms for 4 BP", the sums may be for each or for all.
    """

    batch: int = 1
    site: str | None = None
    is_site_a_hex: bool = False
    payments: tuple[Payment, ...] = ()
    prices: tuple[Fraction, ...] = ()
    gives_full_price: bool = False
    says_paid: bool = False
    is_instalment: bool = False


@dataclass(frozen=True)
class BuildOrder(ImprovementOrder):
    is_private: bool
    quality: Quality | None
    denies_penalty: bool
    is_effect_permanent: bool


@dataclass(frozen=True)
class WorkOrder(ImprovementOrder):
    """Builds a road or another work in a hex, where the post says that the `standing_works` are.

    Terraforming turns the first of the `terrains` into the second, in so many `months` or by the `last_month`. A Lock
    opens `river_hexes`.
    """

    standing_works: tuple[str, ...]
    replaces_work: bool
    terrains: tuple[str, ...]
    months: Fraction | None
    last_month: int | None
    river_hexes: Fraction


@dataclass(frozen=True, kw_only=True)
class ExchangeOrder(Step):
    """Withdraws BP as gold, or is the base of an order that turns gold into BP. The sums are in the post's order."""

    gold: tuple[Gold, ...] = ()
    bp: tuple[Fraction, ...] = ()


@dataclass(frozen=True)
class DepositOrder(ExchangeOrder):
    """Deposits gold. With `depositors`, each of them gives the first sum."""

    depositors: Fraction | None


@dataclass(frozen=True)
class SaleOrder(ExchangeOrder):
    """Sells items. `counts` may say how many, and `tax_unrest_modifiers` are what the post gives for their tax."""

    counts: tuple[Fraction, ...]
    item_taxes: tuple[ItemTax, ...]
    tax_unrest_modifiers: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class IncomeOrder(Step):
    """The base of the orders that say what the Economy check brings."""

    wealth: tuple[Fraction, ...] = ()
    labor: tuple[Fraction, ...] = ()


@dataclass(frozen=True)
class WaiverOrder(IncomeOrder):
    is_before_roll: bool | None


@dataclass(frozen=True)
class TaxOrder(IncomeOrder):
    bp: Fraction | None
    is_waived: bool


@dataclass(frozen=True)
class FestivalOrder(Step):
    """Holds a special event for a `bonus` to a `stat`, which the post takes or only hopes for."""

    payment: Payment | None
    bonus: Effect | None
    stat: str | None
    takes_bonus: bool
    is_bonus_permanent: bool
    lacks_stability_check: bool


@dataclass(frozen=True)
class TaxUnrestOrder(Step):
    """Makes the check for the Wealth from `taxes` and the BP from `sales`. `modifiers` are listed beside the roll."""

    taxes: Fraction | None
    sales: Fraction
    item_taxes: tuple[ItemTax, ...]
    modifiers: tuple[int, ...]
    includes_penalty: bool
    denies_penalty: bool
    has_other_modifiers: bool


@dataclass(frozen=True)
class ExpiryOrder(Step):
    """Speaks of a modifier whose `chance` to expire grows by `rate` a month.

    Its `age` is in months. Failing that the post may give the month that it dates from, or only that it `is_new`.
    """

    is_bonus: bool | None
    age: int | None
    since_month: int | None
    is_new: bool | None
    rate: Fraction | None
    chance: Fraction | None
    is_tried: bool
    claims_expiry: bool
    suspends_permanent: bool


@dataclass(frozen=True)
class NarratedOrder(Step):
    """An event, an edict or a change of leaders, whose effects only the GM can work out."""

    changes_figures: bool
