"""Provinces, holdings and their specialties, the court, and espionage."""

from collections.abc import Iterator

from engine.findings import Verdict
from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import Work, a
from engine.rules.catalogue import Thing


class Rolled(BirthrightHandler):
    """An action of the base game, whose DC and cost are the GM's."""

    rolled = True


class Agitate(Rolled):
    def examine(self) -> None:
        (low, high), loyalty = self.pack.figures["loyalty"], self.order.rise[1]
        if "loyalty" in self.order.clause.named("GAUGE") and loyalty is not None and not low <= loyalty <= high:
            self.add_finding("wrong-sum", "warning", f"Loyalty runs from {low} to {high}, and cannot become {loyalty}.")
        self.pay_for_action()


class Other(BirthrightHandler):
    def examine(self) -> None:
        self.rolled = bool(self.order.modifiers or self.order.number("dc") or self.order.roll)
        self.decide(Verdict.GM_DECIDES)
        self.pay(self.entry.rule.name, None)


class Rule(Rolled):
    @property
    def level(self) -> int | None:
        known, (start, goal) = self.site_has("level"), self.order.rise
        return known if known is not None else start if start is not None else goal and goal - 1

    def _cooldown(self, level: int) -> None:
        ruled, season = self.site_has("ruled"), self.state.round
        ago = self.site_has("ruled_ago")
        if ruled is not None and season >= ruled:
            ago = season - ruled
        wait = level + (self.pack.chosen("cooldown_count") == "after-level")
        if ago is None:
            self.unchecked.append("when the province was last ruled")
        elif ago < wait:
            message = (
                f"At level {level}, {self.site_name} must wait {wait} seasons to be ruled again; it has waited {ago}."
            )
            self.violation(message, code="needs-unmet")

    def examine(self) -> None:
        level, goal = self.level, self.order.rise[1]
        self.details["level"] = "a new level" if level is None else f"level {level + 1}"
        if self.used["ruled", self.site_name] and self.sites and not self.order.says("retry"):
            self.violation(
                f"{self.site_name} is ruled twice in a season; that stands only if the first try fails.",
                sure=False,
                code="needs-unmet",
            )
        if level is not None:
            self._cooldown(level)
            most = self.site and (self.domain_at_start.max_level(self.site) or self.site.number("max_level"))
            if most and level >= most:
                self.violation(f"{self.site_name} is at its maximum level of {most}.", code="over-cap")
            if goal and goal > level + 1:
                self.violation(
                    f"{self.site_name} has level {level}, and must wait at each level on the way to {goal}.",
                    sure=False,
                    code="over-limit",
                )
        self.pay_for_action()

    def on_success(self, writer: LedgerWriter) -> None:
        self.used["ruled", self.site_name] += 1
        if self.here:
            writer.set(self.here, "level", None if self.level is None else self.level + 1)
            writer.set(self.here, "ruled", self.state.round)


class OnHolding(Rolled):
    """An action on one holding, which may be a specialty holding."""

    @property
    def named(self) -> Thing | None:
        return self.pack.catalogue["specialty"].get(self.action.thing or "")

    @property
    def kind(self) -> str:
        return str(self.named.traits["holding"] if self.named else self.action.thing or "law")

    def specialties(self) -> Iterator[Thing]:
        works = [
            work for work, row in self.domain_at_start.works if row is None or (self.site and row.key == self.site.key)
        ]
        own = [self.named] if self.named else [work.thing for work in works if work.trait("holding") == self.kind]
        yield from {thing.id: thing for thing in (*own[:1], *super().specialties())}.values()


class RuleHolding(OnHolding):
    @property
    def goal(self) -> int | None:
        level = self.here.number(self.kind) if self.here else None
        return 0 if self.action.id == "create_holding" else self.order.rise[1] or (None if level is None else level + 1)

    def examine(self) -> None:
        self.details["thing"] = self.kind.title()
        level, goal = self.level_of("level"), self.order.rise[1]
        above = sum(
            thing.traits.get("above", 0) for thing in self.specialties() if thing.traits["holding"] == self.kind
        )
        if self.kind != "source" and self.site and level is not None and goal and goal > level + above:
            self.violation(
                f"In {self.site_name}, this holding can rise to level {level + above}, not {goal}.",
                sure=False,
                code="over-cap",
            )
        self.pay_for_action()

    def on_success(self, writer: LedgerWriter) -> None:
        if self.here:
            writer.set(self.here, self.kind, self.goal)


class Specialize(OnHolding):
    def examine(self) -> None:
        if thing := self.named:
            self.details["thing"] = a(thing.name)
            self.at_least(thing.name, self.kind, thing.traits["least"])
            self.of_people(thing)
            self.only_one(thing)
            if allowed := thing.traits.get("alignments"):
                own, names = (
                    self.domain_at_start.kind_of("alignment", "alignment"),
                    " or ".join(allowed).upper().replace("OR", "or"),
                )
                self.require(
                    own.id in allowed if own else None,
                    f"the regent is {names}",
                    message=f"{thing.name} is only for a regent who is {names}.",
                )
        # The book does not say that the change itself takes the specialty's surcharge.
        self.pay(self.entry.rule.name, None if self.action.price else self.entered(self.entry.rule.name))

    def specialties(self) -> Iterator[Thing]:
        return super().specialties() if self.order.modifiers.keys() - {"race"} else iter(())

    def on_success(self, writer: LedgerWriter) -> None:
        if self.named:
            self.used[self.named.id] += 1
            self.stand(writer, Work(self.named))


class Revert(OnHolding):
    rolled = False

    def examine(self) -> None:
        self.details["thing"] = self.named.name if self.named else "specialty holding"
        if self.action.thing == "bank":
            owed = self.used["lent"] or (self.order.says("loans") and not self.order.clause.where("WITHOUT"))
            self.require(
                False if owed else None,
                "all loans are repaid",
                message="A Bank cannot be reverted while a loan is unpaid.",
            )

    def on_success(self, writer: LedgerWriter) -> None:
        if self.named and self.here:
            writer.exclude(self.here, "works", self.named.name)


class Espionage(Rolled):
    def take_slot(self) -> None:
        if self.order.slot != "free":
            return super().take_slot()
        count, granted = self.take("espionage"), self.domain_at_start.from_works("espionage")
        known = (
            granted
            or self.domain_at_start.works
            or self.domain_at_start.lists("works", "works")
            or self.domain_at_start.lacks("Oracle")
        )
        if count > granted and known:
            message = f"This is free Espionage {count}, and the domain's Oracles and Academies give {granted}."
            self.violation(message, sure=self.domain_at_start.lists("works", "works"), code="over-budget")
        elif count > granted:
            self.unchecked.append("whether an Oracle or a Great Academy makes it free")
        return None


class Appoint(BirthrightHandler):
    more = 1

    def examine(self) -> None:
        more = self.order.number("lieutenants", "count") if not self.order.clause.where("HAS") else None
        self.more = more or 1
        self.within(
            "lieutenants",
            self.paying_row.number("lieutenants"),
            self.more,
            self.domain_at_start.lieutenant_cap,
            "the regent's modifiers allow",
        )
        self.pay_for_action()

    def on_success(self, writer: LedgerWriter) -> None:
        writer.add(self.paying_row, "lieutenants", self.more)


class Train(BirthrightHandler):
    def take_slot(self) -> None:
        """It is free, and no lieutenant's action, whatever it is posted as."""

    def examine(self) -> None:
        self.pay(self.entry.rule.name, None)


class Ambassador(BirthrightHandler):
    def examine(self) -> None:
        order = self.order
        self.require(
            False if order.says("refused") else None,
            "the host permits it",
            message="An ambassador needs the permission of the host.",
        )
        court = self.other_player and self.opening.row("realms", self.other_player)
        level = court.number("court") if court else None
        hosted = court.number("ambassadors") if court else None
        counts = [f.value for f in order.clause.figures if f.about == "ambassadors" and f.start > 2]
        counts += [
            order.clause.words[at + 1].value
            for at in order.clause.where("HAS")
            if order.clause.is_at(at + 1, "QUANTITY")
        ]
        hosted, level = (
            next(iter(counts), None) if hosted is None else hosted,
            order.number("court") if level is None else level,
        )
        self.within("ambassadors at that court", hosted, 1, level, "its level is")
        for key, due in self.pack.figures["ambassador_upkeep"].items():
            if order.sums.first("upkeep", key) not in (None, due):
                self.add_finding(
                    "wrong-sum", "warning", f"An ambassador's upkeep is {self.spell({key: due})} a season."
                )
        self.pay_for_action()

    def on_success(self, writer: LedgerWriter) -> None:
        writer.add(self.paying_row, "sent", 1)


class Host(BirthrightHandler):
    more = 1
    minor = True
    may_take_action = True

    def examine(self) -> None:
        clause = self.order.clause
        count = next(
            (f.value for f in clause.figures if f.about == "ambassadors" and not clause.follows(f.start, "HAS")), 1
        )
        self.more, self.details["thing"] = count, "an ambassador" if count == 1 else f"{count} ambassadors"
        said = next(
            (f.value for f in clause.figures if f.about == "ambassadors" and clause.follows(f.start, "HAS")), None
        )
        hosted = self.paying_row.number("ambassadors")
        self.within(
            "ambassadors", said if hosted is None else hosted, count, self.domain_at_start.court, "the court's level is"
        )

    def on_success(self, writer: LedgerWriter) -> None:
        writer.add(self.paying_row, "ambassadors", self.more)
