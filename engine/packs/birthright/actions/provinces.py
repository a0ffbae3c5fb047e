"""Ruling provinces and holdings, and specialty holdings."""

from engine.ledger.ledger import bare_name
from engine.ledger.stated_facts import is_from_gm
from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.actions.rolled import RolledAction
from engine.packs.birthright.ids import ActionId
from engine.packs.birthright.lookups.domain import Work, indefinite
from engine.packs.birthright.orders import AgitateOrder, HoldingOrder, RuleOrder
from engine.rules.catalogue import Thing


class Agitate(RolledAction):
    order: AgitateOrder

    def check_order(self) -> None:
        (low, high), loyalty = self.figures["loyalty"], self.order.to_loyalty
        if loyalty is not None and not low <= loyalty <= high:
            self.warn(f"Loyalty runs from {low} to {high}, and cannot become {loyalty}.")
        self.pay_for_action()

    def on_success(self, writer: LedgerWriter) -> None:
        """Asks the GM for the new loyalty where the tables keep one, since the rules have lost their table for it."""
        if not self.won:
            return
        requests, posted = self.state.gm_requests, self.order.to_loyalty
        rows = (self.state.closing.row(row.table, *row.key) for row in self.target_rows)
        site = next((row for row in rows if row.number("loyalty") is not None), None)
        if site is None:
            if not (self.site or self.target_rows) and any(row.number("loyalty") for row in self.domain.places):
                text = f"{self.realm_name} succeeds in “{self.action.wording}”. Will you change a loyalty by hand?"
                requests.ask(("loyalty by hand", *self.key), text, "by hand", "no change")
            return
        (low, high), says = self.figures["loyalty"], f"{self.realm_name} agitates in {site.key[1]}."
        if posted not in (None, site.number("loyalty")):
            text = f"{says} Does its loyalty become {posted}, as the post says?"
            if requests.confirm(("loyalty", *self.key), text):
                writer.set(site, "loyalty", posted)
        else:
            text = f"{says} Its loyalty was {site.number('loyalty')}. What is it now?"
            if answer := requests.ask(("new loyalty", *self.key), text, *map(str, range(low, high + 1))):
                writer.set(site, "loyalty", int(answer))


class Contest(RolledAction):
    def on_success(self, writer: LedgerWriter) -> None:
        """Reminds the GM that the holding is theirs to change, since the rules do not say what becomes of it."""
        if self.won and self.other_player and self.opening.rows_of("provinces", self.other_player):
            text = f"{self.realm_name} succeeds in “{self.action.wording}”. Will you change the tables by hand?"
            self.state.gm_requests.ask(("contested", *self.key), text, "by hand", "no change")


class RuleProvince(RolledAction):
    order: RuleOrder
    needs_site = True

    @property
    def level(self) -> int | None:
        """The province's level before the action, by the ledger or else by the order."""
        known, start, goal = self.site_number("level"), self.order.from_level, self.order.to_level
        if known is not None and self.current_site and (now := self.current_site.number("level")) is not None:
            # A levy that was lost earlier in the season has cost a level.
            known = min(known, now)
        return known if known is not None else start if start is not None else goal and goal - 1

    def _check_cooldown(self, level: int) -> None:
        ruled, season, name = self.site_number("ruled"), self.state.round, self.site_name
        ago = season - ruled if ruled is not None and season >= ruled else self.site_number("ruled_ago")
        wait = level + 1 if self.pack.chosen("cooldown_count") == "after-level" else level
        if ago is None:
            self.unchecked.append("when the province was last ruled")
        elif ago < wait:
            self.violation(f"At level {level}, {name} must wait {wait} seasons to be ruled again; it has waited {ago}.")

    def check_order(self) -> None:
        level, goal, name = self.level, self.order.to_level, self.site_name
        self.details["aimed"] = f" for {self.site_name}" if self.site else ""
        self.details["level"] = "a new level" if level is None else f"level {level + 1}"
        if self.used["ruled", name] and self.sites and not self.order.is_retry:
            self.violation(f"{name} is ruled twice in a season; that stands only if the first try fails.", sure=False)
        if level is not None:
            self._check_cooldown(level)
            site = self.current_site
            most = site and (self.current_domain.max_level(site) or site.number("max_level"))
            if most and level >= most:
                self.violation(f"{name} is at its maximum level of {most}.", code="over-cap")
            if goal and goal > level + 1:
                message = f"{name} has level {level}, and must wait at each level on the way to {goal}."
                self.violation(message, sure=False, code="over-limit")
        self.pay_for_action()

    def on_success(self, writer: LedgerWriter) -> None:
        self.used["ruled", self.site_name] += 1
        if site := self.current_site:
            self.set_level(writer, site, None if self.level is None else self.level + 1)
            writer.set(site, "ruled", self.state.round)


class HoldingAction(RolledAction):
    """An action on one holding, which may be a specialty holding."""

    order: HoldingOrder

    @property
    def needs_site(self) -> bool:  # type: ignore[override]
        return not (self.action.id == ActionId.CREATE_HOLDING and self.named_in(self.order))

    @property
    def specialty(self) -> Thing | None:
        """The specialty that the order names."""
        return self.pack.catalogue["specialty"].get(self.order.holding or "")

    @property
    def kind(self) -> str:
        """The holding's column: law, temple, guild or source."""
        return str(self.specialty.traits["holding"] if self.specialty else self.order.holding or "law")

    def bonus_of(self, thing: Thing, posted_grade: str | None) -> int | None:
        is_no_temple = self.order.holding in ("law", "guild", "source")
        return 0 if is_no_temple and thing.traits.get("aids") == "temple" else super().bonus_of(thing, posted_grade)

    def specialties(self) -> list[Thing]:
        works = [work for work, row in self.domain.works if row is None or (self.site and row.key == self.site.key)]
        own = [self.specialty] if self.specialty else [w.thing for w in works if w.trait("holding") == self.kind]
        return list({thing.id: thing for thing in (*own[:1], *super().specialties())}.values())


class RuleHolding(HoldingAction):
    """Creates a holding, or raises its level."""

    def check_order(self) -> None:
        self.details["thing"] = self.kind.title()
        if self.order.holding is None:
            self.leave_to_gm("The post does not say which kind of holding this is. Correct its reading.")
        elif self.action.id == ActionId.CREATE_HOLDING and (has := self.site_number(self.kind)):
            self.violation(
                f"The domain has a {self.kind.title()} of level {has} in {self.site_name} already.", sure=False
            )
        has = self.current_site.number(self.kind) if self.current_site else None
        is_raised = has is not None and self.action.id == ActionId.RULE_HOLDING
        level, goal = self.level_of("level"), self.order.to_level or ((has or 0) + 1 if is_raised else None)
        if is_raised and goal and has and goal <= has and self.site and is_from_gm(self.site, self.kind):
            self.violation(f"The {self.kind.title()} in {self.site_name} has level {has} already.", sure=False)
        above = sum(t.traits.get("above", 0) for t in self.specialties() if t.traits["holding"] == self.kind)
        if self.kind != "source" and self.site and level is not None and goal and goal > level + above:
            message = f"In {self.site_name}, this holding can rise to level {level + above}, not {goal}."
            self.violation(message, sure=False, code="over-cap")
        self.pay_for_action()

    def on_success(self, writer: LedgerWriter) -> None:
        if self.order.holding and (site := self.current_site):
            level = site.number(self.kind)
            goal = self.order.to_level or (None if level is None else level + 1)
            rows = self.state.closing.rows("provinces") if writer.sure and not self.state.closing.has(site) else ()
            for row in (r for r in rows if bare_name(r.key[1]) == bare_name(site.key[1]) and is_from_gm(r, "level")):
                writer.set_known(site, foreign=True, **{key: row.value(key) for key in ("level", "race", "goods")})
            writer.set(site, self.kind, 0 if self.action.id == ActionId.CREATE_HOLDING else goal)


class Specialize(HoldingAction):
    def check_order(self) -> None:
        if thing := self.specialty:
            self.details["thing"] = indefinite(thing.name)
            self.require_level(thing.name, self.kind, thing.traits["least"])
            self.require_people(thing)
            self.require_only_one(thing, self.order.is_second)
            if allowed := thing.traits.get("alignments"):
                own, names = self.domain.thing_in("alignment"), " or ".join(map(str.upper, allowed))
                message = f"{thing.name} is only for a regent who is {names}."
                self.require(own.id in allowed if own else None, f"the regent is {names}", message=message)
        else:
            self.leave_to_gm("The post names no specialty that the rules have. Correct its reading, or give a verdict.")
        # The book does not say that the change itself takes the specialty's surcharge.
        self.pay(self.entry.rule.name, None if self.action.price else self.entered_price(self.entry.rule.name))

    def specialties(self) -> list[Thing]:
        return super().specialties() if any(each.source != "race" for each in self.order.check.modifiers) else []

    def on_success(self, writer: LedgerWriter) -> None:
        if self.specialty:
            self.used[self.specialty.id] += 1
            self.record_work(writer, Work(self.specialty))


class Revert(HoldingAction):
    """Turns a specialty holding back into an ordinary one."""

    is_rolled = needs_site = False

    def check_order(self) -> None:
        self.details["thing"] = self.specialty.name if self.specialty else "specialty holding"
        if self.specialty and not self.domain.works_of(self.specialty.id) and self.domain.lists_all("works"):
            self.violation(f"The domain has no {self.specialty.name}.", sure=False)
        if self.order.holding == "bank":
            has_loans = self.used["lent"] or self.order.has_loans
            self.assume("all loans are repaid", "A Bank cannot be reverted while a loan is unpaid.", unless=has_loans)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.specialty:
            places = [row for _, row in self.domain.works_of(self.specialty.id) if row]
            if site := self.current_site or (places[0] if len(places) == 1 else None):
                writer.remove_item(site, "works", self.specialty.name)
