"""Norbayne's typed orders, and what else a post says of its realm. What it leaves out is None, False or empty."""

from dataclasses import dataclass
from enum import Enum, auto

from grammar.reading import NO_MENTION, Mention, Order, Roll

ARMS = ("land", "naval", "aerial")
UNIT_SIZE = 100
# The key of resources that a post lists for the whole realm, and of a region that it does not name.
WHOLE_REALM, UNNAMED = "the realm", "the capital"
# The pack's `[orders]` name each terrain after this.
TERRAIN = "terrain "
Scores = tuple[tuple[str, int], ...]


class Given(Enum):
    BY_NUMBER = auto()
    BY_NAME = auto()
    AS_CAPITAL = auto()
    AS_WORD = auto()


@dataclass(frozen=True)
class Site:
    """What may be a region. Only the ledger can tell a region's name from a person's.

    `at` and `end` place it in its line, so that troops can be paired with it. Troops come from one that `is_origin`,
    and only go by one that `is_passed`. A number in brackets may follow one that `has_aside`. Any word may be part of a
    name in lower case, above all one that `is_introduced` by "in", "attack" or the like.
    """

    at: int
    end: int
    name: str
    given: Given
    is_origin: bool = False
    has_aside: bool = False
    is_introduced: bool = False
    is_passed: bool = False


@dataclass(frozen=True)
class Troops:
    """A count of soldiers of one of the `ARMS`. `at` places it in its line.

    One that `is_added` comes on top of the count before it. Troops that are `local` stand where they are to fight, and
    those that `stay` are kept back.
    """

    at: int
    soldiers: int
    arm: str | None
    is_added: bool = False
    local: bool = False
    stay: bool = False

    @property
    def units(self) -> int:
        return -(-self.soldiers // UNIT_SIZE)


@dataclass(frozen=True, kw_only=True)
class Act(Order):
    """Any action. It `repeats_special` if it owns to a second use, and `saves` may name a resource to stockpile.

    `gift` is its wording if it gives something away. One of no known kind `may_be_battle` if troops fight in it.
    `words` are all its words, `troops` its counts of the realm's own, and `spare_figures` numbers of no known meaning.
    """

    words: Mention = NO_MENTION
    sites: tuple[Site, ...] = ()
    troops: tuple[Troops, ...] = ()
    spare_figures: tuple[int, ...] = ()
    rolled_attribute: str | None = None
    uses_agents: bool = False
    repeats_special: bool = False
    saves_stack: bool = False
    speaks_of_growth: bool = False
    speaks_of_grade: bool = False
    saves: Mention = NO_MENTION
    gift: Mention = NO_MENTION
    may_be_battle: bool = False


@dataclass(frozen=True, kw_only=True)
class Deployment(Act):
    """An order to attack, defend or move. `targets` are the names that it attacks.

    `shares` are its words for troops that it does not count, like "half the army". `commander` is who is said to lead.
    `region_kinds` are those that it gives a region. `terrains` are all that it names, and `battlefield` those before
    its roll. `army_bonuses` are its posted bonuses for what the rules work out themselves.
    """

    targets: tuple[Site, ...]
    commander: Mention
    sends_all: bool
    shares: tuple[str, ...]
    attacks: bool
    defends: bool
    assists: bool
    annexes: bool
    region_kinds: tuple[str, ...]
    is_inland: bool
    enemy_comes_by_sea: bool
    ruler_leads: bool
    ruler_is_away: bool
    joins_garrison: bool
    is_for_all_battles: bool
    uses_new_troops: bool
    names_militia: bool
    uses_militia: bool
    militia: int | None
    roll: Roll | None
    army_bonuses: frozenset[str]
    has_other_bonus: bool
    uses_tactic: bool
    terrains: tuple[str, ...]
    battlefield: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Contest(Act):
    """An action with an opposed roll. `totals` are its own and the other side's, and it `claims_gain` after them."""

    totals: tuple[int, int] | None
    claims_gain: bool


@dataclass(frozen=True, kw_only=True)
class Maneuvering(Contest):
    terrains: tuple[str, ...]
    is_for_all_battles: bool
    is_list: bool


@dataclass(frozen=True, kw_only=True)
class Taking(Contest):
    technologies: Mention
    takes_several: bool
    claims_consent: bool


@dataclass(frozen=True, kw_only=True)
class Invention(Act):
    name: str | None
    technology: Mention


@dataclass(frozen=True, kw_only=True)
class Levy(Act):
    """The raising of a unit. It `names_place` after "in", known or not, or else `points_to_place` with "there"."""

    arm: str | None
    soldiers: int | None
    is_another: bool
    names_place: bool
    points_to_place: bool
    cites_technology: bool


@dataclass(frozen=True, kw_only=True)
class MilitiaLevy(Act):
    counts: tuple[int, ...]
    bonus: int | None
    is_everywhere: bool
    is_for_this_round: bool


@dataclass(frozen=True)
class School:
    is_unfinished: bool
    steps: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Agents(Act):
    """New agents, who are `drawn_from` a people or come out of a `school`."""

    name: str | None
    drawn_from: Mention
    school: School | None
    bonus: int | None
    keeps_old: bool


@dataclass(frozen=True, kw_only=True)
class Tactic(Act):
    terrain: str | None
    bonus: int | None
    is_one_of_several: bool


@dataclass(frozen=True, kw_only=True)
class ProjectWork(Act):
    """A step of a project. One that `is_same_as_above` says so in place of a title."""

    title: str
    is_title_unclear: bool
    length: int | None
    is_great: bool
    is_school: bool
    begins: bool
    finishes: bool
    is_same_as_above: bool
    takes_two_steps: bool


@dataclass(frozen=True, kw_only=True)
class ResourceWork(Act):
    """A new resource of that `name`, or a better grade for the `resource`. `grades` are those that it claims."""

    name: str | None
    resource: Mention
    is_food: bool
    upgrades: bool
    upgrades_to_great: bool
    grades: frozenset[str]
    is_poor: bool


@dataclass(frozen=True, kw_only=True)
class Export(Act):
    """A trade of the `offer` to the `realms`. `buyers` are the names that it lists, players' or not.

    `price` is what it gets in return.
    """

    offer: Mention
    price: Mention
    realms: Mention
    buyers: tuple[str, ...]
    buyer_count: int
    ends: bool


@dataclass(frozen=True, kw_only=True)
class Stabilizing(Act):
    """`pairs` are the sites that "and" joins."""

    pairs: frozenset[tuple[Site, Site]]


@dataclass(frozen=True, kw_only=True)
class TitleClaim(Act):
    """The forming of a Great Kingdom or an Empire, with the counts of regions that it gives."""

    regions: int | None
    with_vassals: int


@dataclass(frozen=True, kw_only=True)
class Acquisition(Act):
    as_vassal: bool


@dataclass(frozen=True, kw_only=True)
class Match(Act):
    """A marriage. Its `stage` is a key of the action's sentences."""

    stage: str


@dataclass(frozen=True)
class Census:
    """A line that gives a population. `pips` are what its `dice` showed, and `kinds` those that it gives the region."""

    sites: tuple[Site, ...]
    kinds: frozenset[str]
    is_new: bool
    people: int
    dice: str | None
    pips: int | None


@dataclass(frozen=True)
class BattleAccount:
    """A player's own account of a battle, in which `lost` units fell. One that `is_defeat` left some of the army."""

    margin: int
    lost: int
    is_defeat: bool
    has_extra_losses: bool


@dataclass(frozen=True)
class Change:
    """A sentence that is no action but may tell of a change, with its `cues`. One that `is_order` is a non-action."""

    sentence: Mention
    cues: frozenset[str]
    sites: tuple[Site, ...]
    has_troops: bool
    is_order: bool


@dataclass(frozen=True, kw_only=True)
class Remarks(Order):
    """What a post says outside its orders and its stated cells. Several posts' remarks add up, field by field.

    `asides` are the lines that refuse nothing, and may give leave for something.
    `detached` has the sites of each line that sets regions apart. `absent_ruler_bonuses` is the Military that is added
    to rolls of battles without the ruler, and `decays` are units before, with the units or soldiers that are left.
    """

    asides: tuple[Mention, ...] = ()
    changes: tuple[Change, ...] = ()
    has_vassals: bool = False
    has_other_regions: bool = False
    region_kinds: tuple[str, ...] = ()
    detached: tuple[tuple[Site, ...], ...] = ()
    has_expanded_limits: bool = False
    has_wood: bool = False
    lacks_wood: bool = False
    has_flight: bool = False
    lacks_flight: bool = False
    has_agents: bool = False
    schools: tuple[School, ...] = ()
    lacks_school_or_people: bool = False
    is_founding: bool = False
    censuses: tuple[Census, ...] = ()

    recalls_earlier_round: bool = False
    is_invaded: bool = False
    is_at_war: bool = False
    battles: tuple[BattleAccount, ...] = ()
    annexes_after_one_win: bool = False
    absent_ruler_bonuses: tuple[int, ...] = ()
    decays: tuple[tuple[int, int], ...] = ()

    notes_highest_score: bool = False
    score_sets: tuple[Scores, ...] = ()
    ruler_dice: tuple[tuple[int, ...], ...] = ()
    hides_rerolls: bool = False
    is_first_ruler: bool = False
    has_succession: bool = False
    abdication: str | None = None
    gives_notice: bool = False
    heir_is_child: bool = False
    heir_is_unrelated: bool = False
    admits_no_notice: bool = False
