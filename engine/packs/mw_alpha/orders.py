"""What an MW Alpha post orders, in the game's terms. `reading/` makes these, and the rules act on them."""

from dataclasses import dataclass, field
from typing import Literal

from grammar.reading import NO_MENTION, Mention, Order, SideOrder

Aim = Literal["kill", "kidnap", "rescue"]
Duel = Literal["challenges", "accepts", "refuses"]
Stage = Literal["starts", "continues"]
Stance = Literal["resist", "support", "allow"]
OPPOSITE: dict[Stance, Stance | None] = {"resist": "allow", "allow": "resist", "support": None}

# Parts of orders.


@dataclass(frozen=True)
class Amount:
    """A number of what a column of the realms table counts. `count` is None for "all"."""

    column: str
    count: int | None


@dataclass(frozen=True)
class Places:
    """Regions, by their `numbers` and by the words that may have their `names`."""

    numbers: tuple[str, ...] = ()
    names: Mention = NO_MENTION


@dataclass(frozen=True)
class LooseNumber:
    """A number that may be an action's region or its total, like the 12 of "Stabilize Orm 12"."""

    value: int
    was_read_as_total: bool
    is_bracketed: bool
    was_guessed: bool


@dataclass(frozen=True)
class RollKind:
    """The roll that an identity or a bonus is for: an action's, the one that `resists` it, or one like "battle"."""

    action: str
    resists: bool


@dataclass(frozen=True)
class FaithBonus:
    """A faith's bonus for having `tier` holy sites."""

    tier: int | None
    roll: RollKind | None


@dataclass(frozen=True)
class Effect:
    """What a post says that a new thing does. `needs` are resources and technologies, and losses are in steps."""

    bonuses: tuple[tuple[RollKind, int], ...]
    needs: tuple[str, ...]
    category: str | None
    crosses: tuple[str, ...]
    own_losses: int | None
    enemy_losses: int | None


@dataclass(frozen=True)
class Outlay:
    """What a realm puts on a battle or on a defender's roll."""

    treasure: bool = False
    any_artifact: bool = False
    artifacts: Mention = NO_MENTION


@dataclass(frozen=True)
class Goods:
    """One side of a deal. `things` may name technologies and artifacts."""

    things: Mention = NO_MENTION
    amounts: tuple[Amount, ...] = ()
    regions: Places = field(default_factory=Places)


@dataclass(frozen=True)
class Leader:
    """Who is said to lead an army. `ranks` has its words if they hold no name, and `is_ruler` is for "the queen".

    `is_anyone` is for "a general", who is nobody in the tables.
    """

    called: Mention
    ranks: tuple[str, ...]
    is_ruler: bool
    score: int | None
    is_anyone: bool = False


@dataclass(frozen=True)
class Front:
    """The part of a war order that is about one region. `troops` is None where a count is not shared out.

    A region may be given by its name, as the `place`.
    `details` may name a hero, a doctrine or a realm. `doctrine` is what stands under that label, which is empty for
    "None". The army `stops` in a region where it beats an interceptor, and borrows a liege's score for `liege_rolls`.
    """

    region: str | None = None
    place: Mention = NO_MENTION
    troops: tuple[Amount, ...] | None = ()
    details: Mention = NO_MENTION
    leader: Leader | None = None
    doctrine: Mention | None = None
    duel: Duel | None = None
    route: tuple[str, ...] = ()
    is_hostile: bool = False
    invades: bool = False
    intercepts: bool = False
    stops: bool = False
    liege_rolls: tuple[str, ...] = ()
    outlay: Outlay = Outlay()
    maneuver_total: int | None = None
    duel_total: int | None = None


@dataclass(frozen=True)
class WarHint:
    """A line that may have been meant to put an army in the field, in one of the `regions`."""

    line: str
    regions: tuple[str, ...] = ()
    defends: bool = False
    counts_troops: bool = False
    is_unread: bool = False


@dataclass(frozen=True)
class Succession:
    """What a post says of a change of ruler. `announcement` is a sentence by which some ruler leaves the throne.

    `is_later` is for words like "next round". `includes_growth` is None unless the post says so of the heir.
    """

    announcement: str | None = None
    is_later: bool = False
    is_unrelated: bool = False
    includes_growth: bool | None = None


@dataclass(frozen=True)
class Handover:
    """A `sentence` that may pass `goods` between realms. Its `context` are its line and its action's.

    `kinds` are "treasure", "post" and "fealty", if it has a word for them. It `has_verb` if any word in it may mean
    that things change hands, and it `gives` if one must. It `is_order` if it stands where deals do.
    """

    sentence: Mention
    context: tuple[Mention, ...]
    goods: Goods
    in_return: Goods
    kinds: tuple[str, ...]
    has_verb: bool
    gives: bool
    is_order: bool


@dataclass(frozen=True)
class Release:
    """A sentence that may let a prisoner go. It `is_of_any` if it speaks of prisoners, and so needs no name."""

    sentence: Mention
    is_of_any: bool


@dataclass(frozen=True)
class Remarks(Order):
    """What a post says outside its orders. `stocks` are the player's own counts, each with its line."""

    war_hints: tuple[WarHint, ...]
    stocks: tuple[tuple[str, Amount], ...]
    succession: Succession
    handovers: tuple[Handover, ...]
    releases: tuple[Release, ...]


# Actions.


@dataclass(frozen=True)
class ActionOrder(Order):
    """What any action may say. `details` are all its lines, and `place` the words that may name its region.

    `treasure` is the amount that it puts on its roll.
    """

    details: Mention
    place: Mention
    loose_number: LooseNumber | None
    treasure: int
    uses_liege: bool
    raises_rebels: bool
    war_hint: WarHint | None


@dataclass(frozen=True)
class UnlistedOrder(ActionOrder):
    """An action that is in no list. Some, like swearing vassalage, are carried out as `side_orders`.

    It `may_attend` an event if it has a word for going or being somewhere.
    """

    regains_title: bool
    side_orders: tuple[SideOrder, ...]
    may_attend: bool


@dataclass(frozen=True)
class WarOrder(ActionOrder):
    """An attack or a defence. An army that `assists` takes no region for itself.

    `named_fronts` are the same order, shared out among places that it names. They hold only if those are regions.
    """

    fronts: tuple[Front, ...]
    named_fronts: tuple[Front, ...]
    assists: bool


@dataclass(frozen=True)
class EventOrder(ActionOrder):
    """`hosted` is the name of the event, if the realm is its host."""

    hosted: str | None


@dataclass(frozen=True)
class UnitOrder(ActionOrder):
    """`added_kind` is the column of a kind of unit that a house rule adds."""

    is_naval: bool
    added_kind: str | None


@dataclass(frozen=True)
class CreationOrder(ActionOrder):
    """A new artifact, doctrine, technology or hero, with the `name` that the player gives it."""

    name: str | None


@dataclass(frozen=True)
class HeroOrder(CreationOrder):
    score: int | None


@dataclass(frozen=True)
class InventionOrder(CreationOrder):
    effect: Effect


@dataclass(frozen=True)
class TechnologyOrder(InventionOrder):
    is_for_battle: bool


@dataclass(frozen=True)
class UpgradeOrder(ActionOrder):
    """A change of a region's resource. The new one is a guess unless the line `says_to_what` it changes."""

    resource: str | None
    says_to_what: bool


@dataclass(frozen=True)
class ProjectOrder(ActionOrder):
    """A step of a project. Its `stage` is known if the line has a counter, or a word like "begin" or "finish"."""

    title: Mention
    stage: Stage | None
    is_great: bool
    repairs_headquarters: bool


@dataclass(frozen=True)
class IdentityOrder(ActionOrder):
    roll: RollKind | None
    is_for_battle: bool


@dataclass(frozen=True)
class ExplorationOrder(ActionOrder):
    """A journey that sets out from the region `origin`. Its `heading` is in degrees clockwise from north."""

    origin: str | None
    heading: float | None


@dataclass(frozen=True)
class QuestOrder(ExplorationOrder):
    is_epic: bool
    is_errant: bool
    gives_aid: bool


@dataclass(frozen=True)
class TradingPostOrder(ActionOrder):
    is_on_city: bool


@dataclass(frozen=True)
class ExchangeOrder(ActionOrder):
    """The posts of both realms, by their `regions` and their numbers there."""

    regions: Places
    slots: tuple[int, ...]


@dataclass(frozen=True)
class RouteOrder(ActionOrder):
    course: Places


@dataclass(frozen=True)
class FaithOrder(ActionOrder):
    """An action that may name a `faith`, apart from one that is left behind."""

    faith: Mention


@dataclass(frozen=True)
class ConversionOrder(FaithOrder):
    says_to_what: bool
    is_on_holy_order: bool


@dataclass(frozen=True)
class PurgeOrder(ActionOrder):
    is_on_holy_order: bool
    is_on_holy_site: bool


@dataclass(frozen=True)
class AidOrder(ActionOrder):
    """Seek Aid for a roll of one of the `actions`, in one of the `regions`. Where either is empty, any will do."""

    actions: tuple[str, ...]
    regions: Places
    is_on_behalf: bool


@dataclass(frozen=True)
class BonusOrder(ActionOrder):
    bonus: FaithBonus


@dataclass(frozen=True)
class HeadshipOrder(ActionOrder):
    bonus: FaithBonus | None


@dataclass(frozen=True)
class OrganizingOrder(CreationOrder):
    """Organizes a faith, which may take a `new_name`."""

    new_name: str | None
    is_schism: bool
    bonus: FaithBonus | None


@dataclass(frozen=True)
class InvestigationOrder(ActionOrder):
    is_of_secret_action: bool


@dataclass(frozen=True)
class TheftOrder(ActionOrder):
    is_of_treasure: bool


@dataclass(frozen=True)
class PlotOrder(ActionOrder):
    """A plot on a `person`. It `is_on_ruler` if that person has a ruler's title."""

    person: Mention
    is_on_ruler: bool
    aim: Aim


# Non-actions and sub-actions. One clause may give several.


@dataclass(frozen=True)
class Position(SideOrder):
    """Resists, supports or allows other realms' `actions`, or if it `is_general` those of any kind.

    With `has_exception`, the realms and regions that it names get the opposite. `party` stands where a realm would,
    and `total` is a roll to resist. `columns` are the choices that it is limited to, such as one faction. `targets`
    are the words that may name a region or another row. It `is_qualified` by a word like "if" or "not".
    """

    stance: Stance
    actions: tuple[str, ...]
    is_general: bool
    covers_all: bool
    has_exception: bool
    regions: Places
    slots: tuple[int, ...]
    party: Mention
    faith: Mention
    total: int | None
    uses_liege: bool
    outlay: Outlay
    columns: tuple[str, ...]
    targets: Mention
    is_qualified: bool
    # It names resisting, and a denial some way before that may or may not turn it.
    may_resist: bool = False


def bare_position(line: str) -> Position:
    """Returns a position with no terms, for a line that the GM may say is one."""
    nowhere, outlay = Places((), NO_MENTION), Outlay(False, False, NO_MENTION)
    return Position(
        line,
        Mention(line),
        stance="resist",
        actions=(),
        is_general=True,
        covers_all=False,
        has_exception=False,
        regions=nowhere,
        slots=(),
        party=NO_MENTION,
        faith=NO_MENTION,
        total=None,
        uses_liege=False,
        outlay=outlay,
        columns=(),
        targets=NO_MENTION,
        is_qualified=False,
    )


@dataclass(frozen=True)
class PossiblePosition(SideOrder):
    """A clause that gives no position on an action, but would be `position` if it were about one.

    It `is_plain` if its verb leaves no doubt of the stance, and it `has_other_sense` if it gives some other order.
    """

    position: Position
    is_plain: bool
    has_other_sense: bool


@dataclass(frozen=True)
class BonusClaim(SideOrder):
    """Puts `bonuses` on the turn's action of that `number`, or on those of its `actions` that fit the rest."""

    bonuses: tuple[str, ...]
    number: int | None
    actions: tuple[str, ...]
    regions: Places
    nth: int | None


@dataclass(frozen=True)
class Deal(SideOrder):
    """The writer gives the `goods` to a realm, or `receives` them, for what is `in_return`. `party` may be its name.

    If the `subject` is that realm, as in "Slag gives us Pottery", the goods go the other way. One that
    `is_implied` has no verb, or stands in an event's own line, and is a deal only if it has goods and a realm.
    """

    party: Mention
    goods: Goods
    in_return: Goods
    receives: bool
    subject: Mention
    expects_return: bool
    is_conditional: bool
    is_for_now: bool
    is_implied: bool = False


@dataclass(frozen=True)
class Acceptance(SideOrder):
    goods: Goods
    covers_all: bool


@dataclass(frozen=True)
class FreePassage(SideOrder):
    """Lets armies through: those of the realms that are named, or else all."""


@dataclass(frozen=True)
class HeadBacking(SideOrder):
    """Backs a realm for the headship of the faith."""


@dataclass(frozen=True)
class ClaimForfeit(SideOrder):
    regions: Places


@dataclass(frozen=True)
class BaseAbandoned(SideOrder):
    regions: Places


@dataclass(frozen=True)
class CapitalChoice(SideOrder):
    regions: Places


@dataclass(frozen=True)
class Resignation(SideOrder):
    """Gives up the headship of a faith."""


@dataclass(frozen=True)
class Disbanding(SideOrder):
    troops: tuple[Amount, ...]


@dataclass(frozen=True)
class FavorSpent(SideOrder):
    raises_rank: bool


@dataclass(frozen=True)
class Entrusting(SideOrder):
    """May hand an artifact to a hero, or to the holy order in one of the `regions`."""

    regions: Places
    is_to_holy_order: bool


@dataclass(frozen=True)
class Fealty(SideOrder):
    """Swears vassalage to a realm."""


@dataclass(frozen=True)
class VassalTaken(SideOrder):
    """Accepts a realm as a vassal."""


@dataclass(frozen=True)
class Surrender(SideOrder):
    """Yields to the realm's rebels."""


@dataclass(frozen=True)
class FullAction(SideOrder):
    """An `action` that is posted as a sub-action of an event."""

    action: str


@dataclass(frozen=True)
class ContestEntry(SideOrder):
    """Enters a `contest` of an event, such as a joust, or `aids` another realm in it."""

    contest: str
    attribute: str | None
    total: int | None
    is_by_ruler: bool
    aids: bool


@dataclass(frozen=True)
class Goal:
    """What a request asks for, as far as an action could show it: the ids of actions, regions, or a gift."""

    actions: frozenset[str]
    regions: tuple[str, ...]
    is_gift: bool


@dataclass(frozen=True)
class Stakes:
    """A request's reward or penalty. `amounts` are by "favors", "rank" and "treasure"; the `rest` is for the GM."""

    amounts: tuple[tuple[str, int], ...]
    rest: str
