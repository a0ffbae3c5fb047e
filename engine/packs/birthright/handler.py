"""What all of a regent's orders share: the season's slots, the site, the price and the roll."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

from engine.findings import Verdict
from engine.ledger.ledger import Row, bare_name
from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.ids import UNNAMED
from engine.packs.birthright.lookups.domain import Domain, Work, a
from engine.packs.birthright.reading.clause import Clause
from engine.packs.birthright.reading.orders import Order
from engine.packs.birthright.state import State
from engine.resolve.priced import PRICES, PricedHandler, balance
from engine.rules.catalogue import Thing, added, figure, money
from engine.turns.outcome import AuditedRoll
from grammar.reading import Money


class BirthrightHandler(PricedHandler):
    """A subclass overrides `examine`. A `minor` one counts as an action only if it is posted as one.

    Of one that `may_take_action` the rules do not say, so the GM is asked if it matters.
    """

    state: State
    pays_to_try = True
    minor = False
    may_take_action = False
    rolled = False
    priced = False

    @cached_property
    def order(self) -> Order:
        # An order that the GM words anew has no terms.
        found: Order = self.action.terms.get("order") or Order(self.action.id, Clause((), self.pack.vocabulary))
        return found

    @property
    def now(self) -> Domain:
        return Domain(self.state.closing, self.player, self.pack)

    @property
    def domain_at_start(self) -> Domain:
        return self.state.domains[self.player]

    @cached_property
    def sites(self) -> list[Row]:
        """The provinces that the order names, as the season opened."""
        text = f" {' '.join(word.key for word in self.order.clause.words)} "
        known = [row.key[1] for row in self.domain_at_start.places if f" {bare_name(row.key[1])} " in text]
        return list({row.key: row for row in map(self.domain_at_start.place, (*self.order.places, *known))}.values())

    @cached_property
    def site(self) -> Row | None:
        places = self.domain_at_start.places
        return self.sites[0] if self.sites else places[0] if len(places) == 1 else None

    @property
    def here(self) -> Row | None:
        """The site as the earlier orders have left it."""
        return self.site and self.now.place(self.site.key[1])

    @property
    def site_name(self) -> str:
        return self.site.key[1] if self.site and not self.site.key[1].startswith(UNNAMED) else "the province"

    def site_has(self, column: str) -> int | None:
        return self.site.number(column) if self.site else None

    def level_of(self, column: str) -> int | None:
        """The better of the opening and the present level. A holding may be given with no province."""
        levels = [self.domain_at_start.holding(self.site, column), self.now.holding(self.here, column)]
        return max((level for level in levels if level is not None), default=None)

    def at_least(self, what: str, column: str, least: int) -> None:
        level, name = self.level_of(column), "province" if column == "level" else column.title()
        if level is None:
            self.unchecked.append(f"whether there is a {name} of level {least}")
        elif level < least:
            has = f"{self.site_name} has {f'level {level}' if level else 'none'}"
            self.violation(
                f"{what} takes a {name} of level {least}, and {has}.", sure=self.site is not None, code="needs-unmet"
            )

    def marked(self, what: str, column: str, quality: str) -> None:
        """A province that is not marked so, where another is, most likely is not."""
        flag = self.site and self.site.flag(column)
        others = any(row.flag(column) for row in self.domain_at_start.places) and self.site and self.site.flag("own")
        holds = False if flag is None and others else None if flag is None else bool(flag)
        message = f"{what} can be built only {quality}, and {self.site_name} is not given as such."
        self.require(holds, f"it is {quality}", sure=flag is not None or column == "capital", message=message)

    def within(self, what: str, has: int | None, more: int, cap: int | None, whose: str) -> None:
        if cap is not None and (has or 0) + more > cap:
            self.violation(f"That makes {(has or 0) + more} {what}, and {whose} {cap}.", code="over-cap")
        elif has is None or cap is None:
            self.unchecked.append(f"whether there is room for more {what}")

    def of_people(self, thing: Thing, row: Row | None = None) -> None:
        if peoples := thing.traits.get("peoples"):
            races = [
                race.id for source in (row, None) if (race := self.domain_at_start.kind_of("race", "race", source))
            ]
            names = " or ".join(self.pack.catalogue["race"][key].name for key in peoples)
            unsure = not races or ("rjurik" in peoples and set(races) == {"human"})
            fits = None if unsure else not set(races).isdisjoint(peoples)
            self.require(fits, f"the domain is {names}", message=f"{thing.name} is only for these peoples: {names}.")

    def only_one(self, thing: Thing) -> None:
        if scope := thing.traits.get("one"):
            second = self.order.at is not None and self.order.clause.follows(self.order.at, "SECOND", reach=2)
            if second or self.now.having(thing.id) or self.used[thing.id]:
                self.violation(f"A {scope} may have only one {thing.name}, and this is a second.", code="over-limit")
            elif not self.domain_at_start.lists("works", "works"):
                self.unchecked.append(f"whether the {scope} has {a(thing.name)} already")

    def has_learnt(self, column: str, options: list[Thing], used: bool = False) -> None:
        """One of some feats or spells. With `used`, the order names others instead."""
        row, names = self.domain_at_start.row, " or ".join(thing.name for thing in options)
        if not any(row.lists(column, thing.name) for thing in options):
            denied = all(self.domain_at_start.lacks(thing.name) for thing in options)
            known = denied or used or self.domain_at_start.lists(column, column)
            message = f"This takes {names}, which is not among the caster's {column}."
            self.require(False if known else None, f"the caster has {names}", sure=denied, message=message)

    def listed(self, name: str) -> Row:
        return self.opening.find(PRICES, (name,))

    def is_posted(self, price: Money) -> bool:
        """A price may be that of this order alone or of its whole line, and a total that of the season so far."""
        readings = self.order.sums.readings()
        if not readings or price.get("gb", 0) in readings:
            return True
        earlier = self.state.handlers(BirthrightHandler, self.player)[: self.entry.number - 1]
        groups = [[step for step in earlier if step.order.line == self.order.line]]
        groups += [earlier] * bool(self.order.sums.all("total"))
        return any(added([price, *(step.cost or {} for step in group)]).get("gb", 0) in readings for group in groups)

    def pay(self, what: str, price: Money | None) -> None:
        """With no price in the rules or the tables, the posted one is charged."""
        posted = money(self.action.price)
        if price is not None and not self.is_posted(price):
            self.compare_price(what, price)
        rp = {"rp": max(posted.get("rp", Fraction()), (price or {}).get("rp", Fraction()))}
        self.priced = price is not None or bool(self.action.price)
        self.charge(what, posted if price is None else money({**price, **rp}))

    def specialties(self) -> Iterator[Thing]:
        """Those whose higher DC and cost the action takes."""
        if self.rolled and self.pack.chosen("specialty_scope") == "domain":
            yield from (work.thing for work, _ in self.domain_at_start.works if work.thing.kind == "specialty")

    def pay_for_action(self) -> None:
        """The base cost is the GM's, or what the post calls so. A specialty holding adds to it."""
        name, usual = self.entry.rule.name, self.order.sums.first("usual")
        base = self.entered(name) or (None if usual is None else {"gb": usual})
        extra = money(self.pack.figures["surcharge"], len(list(self.specialties())))
        posted = self.order.sums.readings()
        if base is None:
            self.unchecked.append(f"the base cost of {name}, which the GM enters in Prices")
            if extra and posted and max(posted) < extra["gb"]:
                message = f"A specialty adds {self.spell(extra)}, but the post pays {figure(max(posted))} GB in all."
                self.add_finding("wrong-price", "warning", message)
            self.pay(name, None)
        else:
            itemised = self.entered(name) is None and posted == [extra.get("gb")] * len(posted)
            self.pay(name, None if itemised else added([base, extra]))

    def roll_against(self, dc: int | None, lacking: str) -> None:
        roll, typed = self.order.roll, self.order.number("roll", "gauge")
        total = self.add_up(roll) if roll else typed
        self.roll = AuditedRoll(total, "self-reported") if total is not None and not roll else self.roll
        if dc is None:
            self.needs_value(lacking, "in the ledger's Prices table")
        elif dc and total is None:
            self.wait("its roll")
        elif dc and total is not None:
            self.set_target_number(dc)
            self.decide(Verdict.SUCCESS if total >= dc else Verdict.FAILURE)
            if roll and total - roll.modifier < dc <= total:
                self.unchecked.append(f"the modifier of {roll.modifier:+}, without which the roll fails")
            claims = self.order.clause.where("SUCCESS") or (self.action.id == "desertion" and self.order.says("stays"))
            if total < dc and claims and not self.order.clause.where("FAILURE"):
                self.add_finding(
                    "false-claim", "warning", f"The post claims a success, but the total is {total} and the DC {dc}."
                )

    def take(self, slot: str) -> int:
        taken = self.state.slots[self.player, slot]
        taken.add((self.entry.post.id, self.order.line) if self.order.slot == "action" else self.entry.number)
        return len(taken)

    def _lieutenants_action(self) -> None:
        order = self.order
        if order.says("joins") and self.action.id == "other":
            return
        if self.take("lieutenant") > 1:
            self.violation(
                "Only one lieutenant may act in a season, once, and this is a further action.", code="over-limit"
            )
        if self.action.price.get("rp") and not (self.action.id == "cast" or order.says("realm_spell")):
            self.violation(
                "Regency may not be spent on a lieutenant's action, except to cast a realm spell.", code="needs-unmet"
            )
        barred = self.listed(self.entry.rule.name).flag("realm_action")
        if order.says("realm_action") and not order.says("non_realm") and self.action.id != "cast":
            barred = True
        if barred is None and self.action.id == "rule":
            self.violation(
                "A lieutenant may take no realm action, and ruling a province may be one.",
                sure=False,
                code="needs-unmet",
            )
        else:
            self.require(
                None if barred is None else not barred,
                "it is no realm action",
                message="A lieutenant may take no realm action.",
            )

    def take_slot(self) -> None:
        slot = self.order.slot
        if slot == "lieutenant_action":
            self._lieutenants_action()
        elif slot == "action" or not (self.minor or (slot == "free" and self.action.id == "other")):
            self.take("action")
            self._within_the_season()
        elif slot is None and self.may_take_action:
            key = self.state.unlabelled[self.player][self.entry.rule.name] = f"takes an action: {self.action.id}"
            if self.state.gm_requests.answer_for_the_game(key) != "no":
                self._within_the_season()

    def _within_the_season(self) -> None:
        """All of a season's unlabelled orders of one kind, such as its musters, take one action at most."""
        owed, most = self.state.gm_requests, int(self.pack.chosen("actions_a_season"))
        kinds = self.state.unlabelled[self.player]
        answers = {name: owed.answer_for_the_game(key) for name, key in kinds.items()}
        count = len(self.state.slots[self.player, "action"]) + list(answers.values()).count("yes")
        unsure = [name for name, answer in answers.items() if answer is None]
        if count > most:
            message = f"That makes {count} actions, and a season has {most}."
            self.violation(message, sure=self.order.slot == "action", code="over-budget")
        elif count + len(unsure) > most and self.is_single_post:
            self.unchecked += [f"whether {name} uses up one of the season's actions" for name in unsure]
        elif count + len(unsure) > most:
            for name in unsure:
                text = f"Does {name} use up one of a season's {most} actions? Your answer holds for later seasons too."
                owed.ask_for_the_game(kinds[name], text, "yes", "no")
            message = f"The GM has yet to say whether {' or '.join(unsure)} uses up one of the season's {most} actions."
            self.add_finding("value-needed", "info", message, Verdict.PENDING)

    def examine(self) -> None:
        self.pay_for_action()

    def check(self) -> None:
        named = self.site_name != "the province"
        self.details = {"site": f" in {self.site_name}" * named, "province": self.site_name, "thing": ""}
        self.take_slot()
        self.examine()

    def stand(self, writer: LedgerWriter, work: Work) -> None:
        """Enters a work in place of any other of its kind there, except a second bridge."""
        row = self.here or self.paying_row
        for old in writer.current(row).items("works") if work.thing.id != "bridge" else ():
            if work.thing.name in old:
                writer.exclude(row, "works", old)
        writer.include(
            self.paying_row if work.trait("secret") else row, "secrets" if work.trait("secret") else "works", str(work)
        )

    def quoted(self, thing: Thing) -> Iterator[Clause]:
        """The post's own remarks on a kind of unit or ship."""
        clauses: list[Clause] = self.action.terms.get("quotes", [])
        for clause in clauses:
            alone = len(set(clause.named(thing.kind.upper()))) == 1
            yield from (
                item for item in ([clause] if alone else clause.items()) if thing.id in item.named(thing.kind.upper())
            )

    def entered_gb(self, name: str) -> Fraction | None:
        return balance(self.listed(name), "gb")
