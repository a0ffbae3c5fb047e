"""Fills in a typed order from its action's id, its words, the word that names its thing, and its label."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

from engine.packs.birthright import orders
from engine.packs.birthright.ids import LEVY
from engine.packs.birthright.orders import DomainOrder, Price, Slot, Troops
from engine.packs.birthright.reading.checks import read_check
from engine.packs.birthright.reading.clause import Clause
from engine.packs.birthright.reading.mentions import (
    PARTICIPLES,
    grade_at,
    is_work,
    ordering_participle,
    place_name,
    possible_places,
    troops_in,
)
from engine.packs.birthright.reading.sums import Sums
from engine.packs.birthright.reading.upkeep import read_payments
from grammar.reading import Money

# By action, the terminals that can name its thing.
_THING_KINDS = {
    "build": ("WORK",),
    "augment": ("AUGMENTATION",),
    "ship": ("SHIP",),
    "cast": ("SPELL",),
    **dict.fromkeys(("specialize", "revert"), ("SPECIALTY",)),
    **dict.fromkeys(("rule_holding", "create_holding"), ("HOLDING", "SPECIALTY")),
}
_IN_ONE_PROVINCE = ("rule", "rule_holding", "create_holding", "specialize", "build", "agitate")


@dataclass(frozen=True)
class OrderWords:
    """An order as it was found. `clause` includes the sentences that continue it, and its word `at` names it.

    `label` is the kind of the label or heading that it stands under, and `month` is the one that either names.
    """

    action: str
    clause: Clause
    at: int
    label: str | None
    month: int | None

    @cached_property
    def thing_at(self) -> int | None:
        """The index of the word for its thing: the one that names the order, or else the nearest after that."""
        clause = self.clause
        found = clause.where(*_THING_KINDS.get(self.action, ()))
        things = (at for at in found if at == self.at or self.action != "build" or is_work(clause, at))
        return min(things, key=lambda at: (clause.words[at].means("SHIP") == "ship", at < self.at, at), default=None)

    @property
    def thing(self) -> str | None:
        """The id of what it builds, casts or rules."""
        if self.action == "cast" and self.clause.has_cue("realm_spell"):
            return None
        if self.thing_at is None:
            if self.action != "build":
                return None
            if (at := ordering_participle(self.clause)) is not None:
                return PARTICIPLES[self.clause.words[at].key][1]
            return "irrigation" if self.clause.has_word("irrigate", "irrigates", "irrigating") else None
        return self.clause.words[self.thing_at].means(*_THING_KINDS[self.action], "GAUGE")

    @cached_property
    def sums(self) -> Sums:
        return Sums(self.clause)

    @property
    def price(self) -> Money:
        """The likeliest price in each currency."""
        prices = {key: found for key in ("gb", "rp") if (found := self.sums.possible_prices(key))}
        # Regency that is bid on a roll comes on top of the action's own.
        adds = self.clause.has_cue("bids") or any(
            self.clause.is_at(at - 1, "PLUS") for at in self.clause.where("MONEY")
        )
        return {key: found[-1 if key == "rp" and adds else 0] for key, found in prices.items()}

    @property
    def is_several(self) -> bool:
        """Whether it is for several provinces or works at once, as in "Rule Osk and Varn" or "Build two Churches"."""
        clause = self.clause
        if self.action not in _IN_ONE_PROVINCE or self.thing in ("road", "portal"):
            return False
        pairs = (at for at in clause.outside_brackets("PROVINCE") if clause.is_at(at + 1, "AND"))
        is_pair = any(clause.is_at(at + 2, "NAME") and not clause.is_at(at + 3, "VERB", "COPULA") for at in pairs)
        at = self.thing_at if self.action == "build" and self.thing != "watch-towers" else None
        is_plural = at is not None and clause.words[at].key.endswith(("es", "ms", "ls"))
        is_counted = is_plural and clause.follows(at or 0, "QUANTITY", "NUMERAL", reach=2)
        return is_counted or (is_pair and not clause.has_word("between"))

    @property
    def slot(self) -> Slot | None:
        """What it is posted as, by its label and its first sentence."""
        clause, label = self.clause.first_sentence, self.label
        if label in (Slot.LIEUTENANT, Slot.FREE, Slot.SCOUTING):
            return Slot(label)
        if clause.has_cue("lieutenant_action") and not clause.has("WITHOUT"):
            return Slot.LIEUTENANT
        if clause.has_cue("free"):
            return Slot.FREE
        return Slot.LIEUTENANT if label == "lieutenants" else Slot.ACTION if label == Slot.ACTION else None

    @property
    def provinces(self) -> tuple[str, ...]:
        """The provinces that it names, with those in brackets last, since they are seldom the site."""
        places = sorted(self.clause.where("PROVINCE"), key=lambda at: self.clause.depths[at] > 0)
        return tuple(dict.fromkeys(place_name(self.clause, at) for at in places))

    @property
    def is_second(self) -> bool:
        return self.thing_at is not None and self.clause.follows(self.thing_at, "SECOND", reach=2)

    @property
    def upkeep(self) -> tuple[tuple[str, Fraction], ...]:
        return tuple((key, found[0]) for key in ("gb", "rp") if (found := self.sums.all("upkeep", key)))

    @property
    def common(self) -> dict[str, Any]:
        """The fields of a `DomainOrder`."""
        clause, sums = self.clause, self.sums
        usual, rate = sums.first("usual"), sums.first("rate")
        return {
            "slot": self.slot,
            "provinces": self.provinces,
            "possible_places": possible_places(clause),
            "price": Price(sums.possible_prices(), bool(sums.all("total")), usual, rate, sums.is_plain_price),
            "is_realm_action": clause.has_cue("realm_action") and not clause.has_cue("non_realm"),
            "is_realm_spell": clause.has_cue("realm_spell"),
        }

    @property
    def rolled(self) -> dict[str, Any]:
        """The fields of a `RolledOrder`."""
        clause = self.clause
        several = next((count for kind, count, _ in troops_in(clause) if kind == "scouts" and count > 1), None)
        return self.common | {
            "check": read_check(clause),
            "spies": clause.number("spies"),
            "scouts": several or clause.number("scouts") or clause.number("units"),
            "is_other_nation": clause.has_cue("other_nation"),
        }


def _level_change(clause: Clause) -> tuple[int | None, int | None]:
    """Returns the level that an order starts from and the one that it reaches, where it says so."""
    for figure in clause.figures:
        if clause.follows(figure.start, "RULED") and not clause.follows(figure.start, "VERB"):
            continue
        if figure.name == "goal" or (figure.to is not None and figure.about != "dc"):
            return (None, figure.value) if figure.name == "goal" else (figure.value, figure.to)
    return None, None


def _troops(clause: Clause) -> tuple[Troops, ...]:
    """Returns those that an order musters or moves, without any that it says the domain has."""
    end = next((at for at in clause.where("HAS", "ALLOWS", "MONEY", "STOP") if at > 2), len(clause.words))
    found = list(troops_in(clause))
    rest = (t for t in found if t[2] >= end and not clause.depths[t[2]] and clause.follows(t[2], "AND"))
    first = [t for t in found if t[2] < end]
    listed = [t for t in first if not clause.depths[t[2]]] or first
    return tuple(Troops(kind, count) for kind, count, _ in (*listed, *(() if clause.has("HAS") else rest)))


def _other(found: OrderWords, clause: Clause) -> DomainOrder:
    fields = found.rolled
    is_rolled = bool(fields["check"].modifiers or clause.number("dc") or clause.has("THROW"))
    affairs = (cue for cue in clause.vocabulary.orders if cue.startswith("affair_") and cue in clause.cues)
    return orders.OtherOrder(
        **fields,
        affair=next(affairs, "").removeprefix("affair_") or None,
        is_consent=clause.has_cue("consents"),
        is_rolled=is_rolled,
        accompanies=clause.has_cue("joins"),
    )


def new_loyalty(clause: Clause) -> int | None:
    return _level_change(clause)[1] if "loyalty" in clause.ids_of("GAUGE") else None


def _agitate(found: OrderWords, clause: Clause) -> DomainOrder:
    return orders.AgitateOrder(**found.rolled, to_loyalty=new_loyalty(clause))


def _rule(found: OrderWords, clause: Clause) -> DomainOrder:
    start, goal = _level_change(clause)
    return orders.RuleOrder(**found.rolled, from_level=start, to_level=goal, is_retry=clause.has_cue("retry"))


def _holding(found: OrderWords, clause: Clause) -> DomainOrder:
    return orders.HoldingOrder(
        **found.rolled,
        holding=found.thing,
        to_level=_level_change(clause)[1],
        is_second=found.is_second,
        has_loans=clause.has_cue("loans") and not clause.has("WITHOUT"),
    )


def _build(found: OrderWords, clause: Clause) -> DomainOrder:
    (start, goal), at = _level_change(clause), found.thing_at
    return orders.BuildOrder(
        **found.common,
        work=found.thing,
        grade=(None if at is None else grade_at(clause, at)) or (clause.id_of("GRADE") if found.thing else None),
        from_level=start,
        to_level=goal,
        added_levels=clause.number("levels", "count"),
        level=clause.number(found.thing, "gauge"),
        bare_level=clause.number(None, "level"),
        spells=tuple(clause.ids_of("SPELL")),
        upkeep=found.upkeep,
        is_second=found.is_second,
        lacks_hero=clause.has_cue("no_hero"),
        lacks_road=clause.has_cue("no_road"),
    )


def _ship(found: OrderWords, clause: Clause) -> DomainOrder:
    ship = found.thing or "ship"
    return orders.ShipOrder(**found.common, ship=ship, count=clause.number(ship, "count") or 1)


def _augment(found: OrderWords, clause: Clause) -> DomainOrder:
    return orders.AugmentOrder(
        **found.common,
        augmentation=found.thing,
        levels=clause.number("levels", "count"),
        spells=tuple(clause.ids_of("SPELL")),
        is_unadapted=clause.has_cue("unadapted"),
    )


def _enchant(found: OrderWords, clause: Clause) -> DomainOrder:
    level = min((figure.value for figure in clause.figures_about("caster_level")), default=None)
    is_rented = "rent" in clause.ids_of("VERB") or clause.has_word("rented")
    return orders.EnchantOrder(**found.common, caster_level=level, in_rented_laboratory=is_rented)


def _rent(found: OrderWords, clause: Clause) -> DomainOrder:
    return orders.RentOrder(**found.common, level=clause.number("laboratory") or clause.number(None, "level"))


def _cast(found: OrderWords, clause: Clause) -> DomainOrder:
    is_on_troops = clause.has("TROOP") and found.thing is not None
    in_battle = not clause.has_cue("realm_spell") and (clause.has_cue("battle") or is_on_troops)
    return orders.CastOrder(**found.common, spell=found.thing, in_battle=in_battle)


def _appoint(found: OrderWords, clause: Clause) -> DomainOrder:
    count = None if clause.has("HAS") else clause.number("lieutenants", "count")
    return orders.AppointOrder(**found.common, count=count or 1)


def _ambassador(found: OrderWords, clause: Clause) -> DomainOrder:
    hosted = [figure.value for figure in clause.figures_about("ambassadors") if figure.start > 2]
    hosted += [clause.words[at + 1].value for at in clause.where("HAS") if clause.is_at(at + 1, "QUANTITY")]
    return orders.AmbassadorOrder(
        **found.common,
        court=next((figure.value for figure in clause.figures_about("court") if figure.value >= 0), None),
        hosted=next(iter(hosted), None),
        upkeep=found.upkeep,
        is_refused=clause.has_cue("refused"),
    )


def _host(found: OrderWords, clause: Clause) -> DomainOrder:
    counts = {clause.follows(f.start, "HAS"): f.value for f in reversed(clause.figures_about("ambassadors"))}
    return orders.HostOrder(**found.common, count=counts.get(False, 1), hosted=counts.get(True))


def _muster(found: OrderWords, clause: Clause) -> DomainOrder:
    troops, hits, times = _troops(clause), clause.number("hits"), clause.figures_about("months")
    # A unit usually takes as many months as it has Hits.
    if times[1:] and clause.part(max(0, times[0].start - 5), times[0].end + 1).has("USUAL"):
        usual, *times = times
        hits = hits or usual.value
    in_words = 0 if clause.has_cue("at_once") else 1 if clause.has_cue("one_month") else None
    return orders.MusterOrder(
        **found.common,
        troops=tuple(each for each in troops if each.kind != "units") or troops or (Troops("units", 1),),
        hits=hits,
        months=max((figure.value for figure in times), default=in_words),
        ranks=tuple(clause.ids_of("RANK")),
        xp=clause.number("xp"),
        is_over_limit=clause.has_cue("over_limit"),
        pays_double=clause.has_cue("double"),
        pays_usual=clause.has_cue("plain_cost"),
    )


def _reserve(found: OrderWords, clause: Clause) -> DomainOrder:
    return orders.ReserveOrder(
        **found.common,
        troops=_troops(clause),
        activates_at_once=clause.has_cue("at_once") and "activate" in clause.ids_of("VERB"),
        usual_upkeep=found.sums.first("usual_upkeep", "usual"),
        upkeep=next(reversed(found.sums.all("upkeep")), None),
    )


def _levy_lost(found: OrderWords, clause: Clause) -> DomainOrder:
    levels = [f.to or f.value for f in clause.figures if f.name in ("level", "goal") or f.about == "level"]
    gives_result = clause.has_cue("stays") or len(levels) > 1 or _level_change(clause)[1] is not None
    after = levels[-1] if levels and gives_result else None
    return orders.LostLevyOrder(**found.common, count=clause.number(LEVY, "count") or 1, level_after=after)


def _scout_tasks(clause: Clause) -> Iterator[int]:
    """Yields the index of each thing that scouts are sent to do."""
    errands = clause.outside_brackets("ERRAND")
    yield from errands[:1]
    yield from (b for a, b in pairwise(errands) if any(w.is_a("AND") or w.key == "then" for w in clause.words[a:b]))


def _scout(found: OrderWords, clause: Clause) -> DomainOrder:
    tasks, month = list(_scout_tasks(clause)), found.month
    lead = clause.words[: min(tasks, default=0) + 1]
    named = clause.figures_about("units", *clause.vocabulary.names["TROOP"])
    theirs = sum(f.value for f in named if f.name == "count" and f.about != "scouts" and f.start > 3)
    return orders.ScoutOrder(
        **found.common,
        check=read_check(clause),
        tasks=len(tasks) or 1,
        units=clause.number("scouts") or 1,
        unit=" ".join(word.key for word in lead if word.is_a("NAME", "ORDINAL", "NUMERAL")),
        month=month,
        in_one_month=month is not None or clause.has_cue("same_month"),
        is_covert=clause.has_cue("covert"),
        enemies=clause.number("enemies") or theirs or None,
    )


def _desertion(found: OrderWords, clause: Clause) -> DomainOrder:
    check = read_check(clause, passes=clause.has_cue("stays"))
    racial = check.modifier("race") if clause.has("RACIAL") else None
    races = tuple(clause.ids_of("RACE"))
    return orders.DesertionOrder(**found.common, check=check, races=races, racial_modifier=racial)


def _trap(found: OrderWords, clause: Clause) -> DomainOrder:
    return orders.TrapOrder(
        **found.common,
        check=read_check(clause),
        count=clause.number("traps") or 1,
        helpers=sum(troops.count for troops in _troops(clause)),
        has_elite_helpers="elite" in clause.ids_of("RANK") or "elite-infantry" in clause.ids_of("TROOP"),
        days=clause.number("days"),
        warcraft=clause.number("warcraft"),
    )


def _money(found: OrderWords, clause: Clause) -> DomainOrder:
    amounts = (clause.amount(at) for at in clause.where("MONEY") if not clause.follows(at, "ALLOWS"))
    return orders.MoneyOrder(**found.common, amount=next(amounts, Fraction()))


def _route_figures(found: OrderWords, clause: Clause) -> dict[str, Any]:
    cargo, levels = clause.number("cargo"), tuple(figure.value for figure in clause.figures_about("guild"))
    joints = (at for at in clause.where("PLUS", "AND") if all(clause.is_at(n, "QUANTITY") for n in (at - 1, at + 1)))
    pairs = ((clause.words[at - 1].value, clause.words[at + 1].value) for at in joints)
    is_mean = levels or clause.has("SLASH") or clause.has_word("average", "mean")
    return {
        "guild_levels": next(pairs, levels) if is_mean and len(levels) < 2 else levels,
        "cargo": Fraction(cargo) if cargo else found.sums.first("cargo"),
        "is_shared": clause.has_cue("shared"),
    }


def _route_income(found: OrderWords, clause: Clause) -> DomainOrder:
    income = found.sums.first("income") or found.price.get("gb")
    return orders.RouteIncomeOrder(**found.common, **_route_figures(found, clause), income=income)


def _route(found: OrderWords, clause: Clause) -> DomainOrder:
    return orders.RouteOrder(
        **found.rolled,
        **_route_figures(found, clause),
        income=found.sums.first("income"),
        by_sea=clause.has_cue("by_sea") or (clause.has("SHIP") and "keelboat" not in clause.ids_of("SHIP")),
        has_same_goods=clause.has_cue("same_goods") and not clause.has_cue("different"),
        is_refused=clause.has_cue("refused"),
        lacks_ship=clause.has_cue("no_ship"),
        lacks_road=clause.has_cue("no_road"),
        lacks_bridge=clause.has_cue("no_crossing"),
        has_crossing=clause.has_cue("crossing"),
        has_boat=not (clause.has("SHIP") and all(map(clause.is_denied, clause.where("SHIP")))),
    )


_FILLERS: dict[str, Callable[[OrderWords, Clause], DomainOrder]] = {
    **dict.fromkeys(("research", "contest", "spy", "espionage"), lambda found, _: orders.RolledOrder(**found.rolled)),
    **dict.fromkeys(("rule_holding", "create_holding", "specialize", "revert"), _holding),
    **dict.fromkeys(("finances", "lend"), _money),
    "other": _other,
    "agitate": _agitate,
    "rule": _rule,
    "build": _build,
    "ship": _ship,
    "augment": _augment,
    "enchant": _enchant,
    "rent": _rent,
    "cast": _cast,
    "appoint": _appoint,
    "train": lambda found, _: DomainOrder(**found.common),
    "ambassador": _ambassador,
    "host": _host,
    "muster": _muster,
    "reserve": _reserve,
    "levy_lost": _levy_lost,
    "scout": _scout,
    "desertion": _desertion,
    "trap": _trap,
    "route": _route,
    "route_income": _route_income,
    "upkeep": lambda found, clause: orders.UpkeepOrder(**found.common, payments=tuple(read_payments(clause))),
}


def fill_order(found: OrderWords) -> DomainOrder:
    """Returns the typed order."""
    return _FILLERS[found.action](found, found.clause)
