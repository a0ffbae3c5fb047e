"""The base class of a regent's orders."""

from fractions import Fraction
from functools import cached_property
from typing import cast

from engine.dice.odds import DueCheck
from engine.findings import Verdict
from engine.ledger.ledger import Row, bare_name
from engine.ledger.stated_facts import is_from_gm
from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.ids import UNNAMED, UNPRICED, ActionId
from engine.packs.birthright.lookups.domain import Domain, Work, indefinite
from engine.packs.birthright.orders import Check, DomainOrder, Slot
from engine.packs.birthright.state import State
from engine.resolve.priced import PRICES, PricedHandler, balance
from engine.rules.catalogue import Thing, format_number, money, parse_fraction, sum_money
from engine.turns.outcome import AuditedRoll
from engine.turns.turn import Entry, Turn
from grammar.reading import Money


class BirthrightHandler(PricedHandler):
    """Handles what all orders share: the season's slots, the site, the price and the roll.

    A subclass overrides `check_order`. A minor order counts as an action only if it is posted as one. Of one that
    `may_take_action` the rules do not say, so the GM is asked if it matters. `is_priced` is whether its cost is known.
    The GM is asked for the province of one that `needs_site`, if the order names none that the tables have.
    """

    state: State
    order: DomainOrder
    pays_to_try = True
    takes_slot = True
    is_minor = False
    may_take_action = False
    is_rolled = False
    is_priced = False
    needs_site = False

    def __init__(self, state: State, turn: Turn, entry: Entry) -> None:
        super().__init__(state, turn, entry)
        self.order = cast("DomainOrder", self.action.order)

    def check(self) -> None:
        site = "" if self.site_name == "the province" else f" in {self.site_name}"
        self.details = {"site": site, "province": self.site_name, "thing": ""}
        if self.takes_slot and self.entry.counted:
            self.check_slot()
        self.check_order()

    def violation(self, message: str, sure: bool = True, code: str = "needs-unmet", advice: str | None = None) -> None:
        """Makes the action invalid, but not for a lack that a payment or a loss before the GM may yet make good."""
        may_pass = code in ("cannot-pay", "over-cap") and self.player in self.state.unsettled
        super().violation(message, sure and not may_pass, code, advice)

    def check_order(self) -> None:
        """Checks what is particular to the order, and sets its cost."""
        self.pay_for_action()

    @property
    def domain(self) -> Domain:
        """The domain as the season opened."""
        return self.state.domains[self.player]

    @property
    def current_domain(self) -> Domain:
        """The domain as the earlier orders have left it."""
        return Domain(self.state.closing, self.player, self.pack)

    def named_in(self, order: DomainOrder) -> list[Row]:
        rows = [*map(self.domain.place_called, order.provinces), *self.domain.places_in(order.possible_places)]
        if not rows and self.action.id == ActionId.CREATE_HOLDING:
            rows = [self.domain.place(row.key[1]) for row in self.domain.places_in(order.possible_places, anyones=True)]
        return list({row.key: row for row in rows}.values())

    @property
    def fellows(self) -> list["BirthrightHandler"]:
        """The orders of its sentence, itself among them."""
        own = self.state.handlers(BirthrightHandler, self.player)
        return [h for h in own if (h.entry.post.id, h.action.place) == (self.entry.post.id, self.action.place)]

    def _site_by_answer(self, named: list[Row]) -> list[Row]:
        """Asks the GM for the province, and makes the order wait until they say."""
        rows = {row.key[1]: row for row in (*self.domain.places, *named) if not row.key[1].startswith(UNNAMED)}
        text = f"Which province does {self.realm_name} mean in “{self.action.own_text}”?"
        answer = self.state.gm_requests.ask(("site", *self.key), text, *rows)
        if answer is None:
            self.wait_for_name("The order names none of the domain's provinces, so the GM is asked which it is for.")
        return [rows[answer]] if answer else []

    @cached_property
    def sites(self) -> list[Row]:
        """The provinces that the order names, as the season opened. Two orders of a kind may share one at their end."""
        later = (h for h in self.fellows if h.entry.number >= self.entry.number and h.action.id == self.action.id)
        named = next(filter(None, (self.named_in(h.order) for h in (self, *later))), [])
        is_listed = any(is_from_gm(row) for row in self.domain.places)
        if not (self.needs_site and is_listed and self.entry.counted):
            return named
        known = sorted(named, key=lambda row: not self.state.closing.has(row))
        is_clear = self.state.closing.has(known[0]) if known else len(self.domain.places) == 1
        return known if is_clear else self._site_by_answer(named)

    @cached_property
    def site(self) -> Row | None:
        """The first province that the order names, or else the domain's only one."""
        places = self.domain.places
        only = places[0] if len(places) == 1 else None
        # A province whose level is given only in some other order need not be the domain's only one.
        is_in_passing = only and only.number("level") and not (only.flag("own") or is_from_gm(only))
        return self.sites[0] if self.sites else None if is_in_passing else only

    @property
    def target_rows(self) -> list[Row]:
        """Every domain's rows for the province that it is aimed at: its own first, and then the ruler's."""
        named = self.sites or self.domain.places_in(self.order.possible_places, anyones=True)
        target = named[0] if named else self.site
        name = target and bare_name(target.key[1])
        rows = (row for row in self.opening.rows("provinces") if bare_name(row.key[1]) == name)
        return sorted(rows, key=lambda row: (row.key[0] != self.player, bool(row.flag("foreign"))))

    @property
    def current_site(self) -> Row | None:
        return self.site and self.current_domain.place(self.site.key[1])

    @property
    def site_name(self) -> str:
        return self.site.key[1] if self.site and not self.site.key[1].startswith(UNNAMED) else "the province"

    def site_number(self, column: str) -> int | None:
        return self.site.number(column) if self.site else None

    def level_of(self, column: str) -> int | None:
        """Returns the site's present level, or for a holding the better of that and its opening one.

        A holding may be given with no province.
        """
        levels = [self.domain.level(self.site, column), self.current_domain.level(self.current_site, column)]
        known = [level for level in levels if level is not None]
        return known[-1] if known and column == "level" else max(known, default=None)

    def set_level(self, writer: LedgerWriter, site: Row, level: int | None) -> None:
        """Sets a province's level, also in the rows of the domains that only have a holding there."""
        for row in self.state.closing.rows("provinces"):
            if row.flag("foreign") and row.key != site.key and bare_name(row.key[1]) == bare_name(site.key[1]):
                writer.set(row, "level", level)
        writer.set(site, "level", level)

    def record_work(self, writer: LedgerWriter, work: Work) -> None:
        """Enters a work at the site in place of any other of its kind, except that there may be several bridges."""
        row = self.current_site or self.paying_row
        for old in writer.current(row).items("works"):
            if work.thing.id != "bridge" and work.thing.name in old:
                writer.remove_item(row, "works", old)
        row, column = (self.paying_row, "secrets") if work.trait("secret") else (row, "works")
        (writer.add_another if work.thing.id == "bridge" else writer.add_item)(row, column, str(work))

    def compare(self, what: str, claimed: int | None, due: int | None) -> None:
        """Warns if a figure in the post differs from the rules' own."""
        if claimed is not None and due is not None and claimed != due:
            self.warn(f"{what} is {due}, but the post says {claimed}.")

    def assume(self, condition: str, message: str, unless: object) -> None:
        """Lists as unchecked a condition that no table shows, `unless` the post says that it is broken."""
        self.require(False if unless else None, condition, message=message)

    def require_level(self, what: str, column: str, least: int) -> None:
        level, name = self.level_of(column), "province" if column == "level" else column.title()
        if level is None or (column == "level" and not (self.site or self.domain.provinces)):
            self.unchecked.append(f"whether there is a {name} of level {least}")
        elif level < least:
            has = f"{self.site_name} has {f'level {level}' if level else 'none'}"
            self.violation(f"{what} takes a {name} of level {least}, and {has}.", sure=self.site is not None)

    def require_room(self, what: str, has: int | None, more: int, cap: int | None, reason: str) -> None:
        """Requires that `more` of something stay within a cap. `reason` stands before the cap in the message."""
        if cap is not None and (has or 0) + more > cap:
            self.violation(f"That would make {(has or 0) + more} {what}, and {reason} {cap}.", code="over-cap")
        elif has is None or cap is None:
            self.unchecked.append(f"whether there is room for more {what}")

    def require_people(self, thing: Thing, row: Row | None = None) -> None:
        """Requires that the regent, or the province `row`, be of a people that may have the thing."""
        if peoples := thing.traits.get("peoples"):
            races = {race.id for source in (row, None) if (race := self.domain.thing_in("race", source))}
            names = " or ".join(self.pack.catalogue["race"][key].name for key in peoples)
            unsure = not races or ("rjurik" in peoples and races == {"human"})
            fits = None if unsure else not races.isdisjoint(peoples)
            self.require(fits, f"the domain is {names}", message=f"{thing.name} is only for these peoples: {names}.")

    def require_only_one(self, thing: Thing, called_second: bool) -> None:
        if scope := thing.traits.get("one"):
            if called_second or self.current_domain.works_of(thing.id) or self.used[thing.id]:
                self.violation(f"A {scope} may have only one {thing.name}, and this is a second.", code="over-limit")
            elif not self.domain.lists_all("works"):
                self.unchecked.append(f"whether the {scope} has {indefinite(thing.name)} already")

    def entered_gb(self, name: str) -> Fraction | None:
        return balance(self.prices_row(name), "gb")

    def quoted(self, thing: Thing, column: str) -> Fraction | None:
        """Returns the figure that the post itself gives a unit or a ship, for a column of Prices."""
        cell = PRICES, (thing.name,), column
        stated = self.entry.post.reading.stated
        return next((parse_fraction(fact.text) for fact in stated if (fact.table, fact.key, fact.column) == cell), None)

    def agrees_with_post(self, price: Money) -> bool:
        """Returns whether the post gives no price, or this one.

        A posted price may be that of this order alone or of its whole line, and a total that of the season so far.
        """
        posted = self.order.price.options
        earlier = self.state.handlers(BirthrightHandler, self.player)[: self.entry.number - 1]
        groups = [[], [handler for handler in earlier if handler.action.place.line == self.action.place.line]]
        if self.order.price.is_total:
            groups.append(earlier)
        totals = (sum_money([price, *(handler.cost or {} for handler in group)]) for group in groups)
        return not posted or any(total.get("gb", 0) in posted for total in totals)

    def _warn_of_price(self, what: str, price: Money) -> None:
        """Warns of a wrong price. One that closes a sentence is also that of the unpriced orders before it."""
        sharing = [h for h in self.fellows if h.entry.number < self.entry.number and not h.action.price]
        if not any(h.cost for h in sharing):
            self.compare_price(what, price)
        elif not any(h.findings for h in sharing):
            total = sum_money([price, *(h.cost or {} for h in sharing)])
            self.compare_price(f"{what}, with what comes before it in the sentence,", total)

    def pay(self, what: str, price: Money | None) -> None:
        """Charges a price and any further RP that the post spends. With no price, it charges the posted one.

        Where the rules ask for no sum, one that is not written as a price is left to the GM's question on payments.
        """
        if self.action.id in UNPRICED and not self.order.price.is_plain:
            return
        posted = money(self.action.price)
        if price is not None and not self.agrees_with_post(price):
            self._warn_of_price(what, price)
        rp = max(posted.get("rp", Fraction()), (price or {}).get("rp", Fraction()))
        self.is_priced = price is not None or bool(self.action.price)
        self.charge(what, posted if price is None else money({**price, "rp": rp}))

    def specialties(self) -> list[Thing]:
        """Returns the specialty holdings whose higher DC and cost the action takes."""
        applies = self.is_rolled and self.pack.chosen("specialty_scope") == "domain"
        return [work.thing for work, _ in self.domain.works if work.thing.kind == "specialty"] if applies else []

    def pay_for_action(self) -> None:
        """Charges the base cost, which is the GM's or what the post calls so, and the surcharge for specialties."""
        name, usual = self.entry.rule.name, self.order.price.usual
        entered = self.entered_price(name)
        base = entered if entered is not None or usual is None else {"gb": usual}
        extra = money(self.figures["surcharge"], len(self.specialties()))
        posted = self.order.price.options
        if base is None:
            self.unchecked.append(f"the base cost of {name}, which the GM enters in Prices")
            if extra and posted and max(posted) < extra["gb"]:
                adds, pays = self.format_price(extra), format_number(max(posted))
                self.warn(f"A specialty adds {adds}, but the post pays {pays} GB in all.", "wrong-price")
            self.pay(name, None)
        else:
            itemised = entered is None and all(price == extra.get("gb") for price in posted)
            self.pay(name, None if itemised else sum_money([base, extra]))

    def roll_against(self, dc: int | None, check: Check) -> None:
        """Decides the order by the roll in its post. A DC of 0 needs no roll, and the GM is asked for a missing one."""
        roll = self.action.roll
        total = self.typed_total(roll) if roll else check.total
        if total is not None and not roll:
            self.roll = AuditedRoll(total, "self-reported")
        if self.awaits_name:
            return
        if dc is None:
            self.needs_value(f"the base DC of {self.entry.rule.name}", "in the ledger's Prices table")
        elif dc and total is None:
            self.due_check = DueCheck(dc, ())
            self.wait("its roll")
        elif dc and total is not None:
            self.set_target_number(dc)
            self.decide(Verdict.SUCCESS if total >= dc else Verdict.FAILURE)
            if roll and total - roll.modifier < dc <= total:
                self.unchecked.append(f"the modifier of {roll.modifier:+}, without which the roll fails")
            if total < dc and check.claims_success:
                self.warn(f"The post claims a success, but the total is {total} and the DC {dc}.", "false-claim")

    def take_slot(self, kind: str) -> int:
        """Takes a slot, and returns how many of its kind are taken. The orders under one "Action:" share one."""
        taken = self.state.slots[self.player, kind]
        line = self.entry.post.id, self.action.place.line
        taken.add(line if self.order.slot is Slot.ACTION else self.entry.number)
        return len(taken)

    def check_slot(self) -> None:
        """Counts the order against the season's actions, or as the lieutenant's action."""
        slot = self.order.slot
        if slot is Slot.LIEUTENANT:
            self._check_lieutenants_action()
        elif slot is Slot.ACTION or not (self.is_minor or (slot is Slot.FREE and self.action.id == ActionId.OTHER)):
            self.take_slot("action")
            self._check_action_count()
        elif slot is None and self.may_take_action:
            key = self.state.unlabelled[self.player][self.entry.rule.name] = f"takes an action: {self.action.id}"
            if self.state.gm_requests.answer_about_rules(key) != "no":
                self._check_action_count()

    def _check_lieutenants_action(self) -> None:
        order, casts = self.order, self.action.id == ActionId.CAST
        if self.take_slot("lieutenant") > 1:
            message = "Only one lieutenant may act in a season, once, and this is a further action."
            self.violation(message, code="over-limit")
        if self.action.price.get("rp") and not (casts or order.is_realm_spell):
            self.violation("Regency may not be spent on a lieutenant's action, except to cast a realm spell.")
        called_so = order.is_realm_action and not casts
        is_realm_action = called_so or self.prices_row(self.entry.rule.name).flag("realm_action")
        if is_realm_action is None and self.action.id == ActionId.RULE:
            self.violation("A lieutenant may take no realm action, and ruling a province may be one.", sure=False)
        else:
            allowed = None if is_realm_action is None else not is_realm_action
            self.require(
                allowed,
                "a lieutenant may give it",
                message="A lieutenant may take no realm action.",
            )

    def _check_action_count(self) -> None:
        """Checks the season's limit. All its unlabelled orders of one kind, such as its musters, count once at most."""
        requests, most = self.state.gm_requests, int(self.pack.chosen("actions_a_season"))
        keys = self.state.unlabelled[self.player]
        answers = {name: requests.answer_about_rules(key) for name, key in keys.items()}
        count = len(self.state.slots[self.player, "action"]) + list(answers.values()).count("yes")
        unsure = [name for name, answer in answers.items() if answer is None]
        if count > most and not (self.order.slot is None and self.entry.rule.name in unsure):
            sure = self.order.slot is Slot.ACTION
            unless = "" if sure else ", unless one is a free action or a lieutenant's"
            self.violation(f"That makes {count} actions, and a season has {most}{unless}.", sure, "over-budget")
        elif count + len(unsure) > most and self.is_single_post:
            self.unchecked += [f"whether {name} uses up one of the season's actions" for name in unsure]
        elif count + len(unsure) > most:
            for name in unsure:
                text = f"Does {name} use up one of a season's {most} actions? Your answer holds for later seasons too."
                requests.ask_about_rules(keys[name], text, "yes", "no")
            message = f"The GM has yet to say whether {' or '.join(unsure)} uses up one of the season's {most} actions."
            self.add_finding("value-needed", "info", message, Verdict.PENDING)
