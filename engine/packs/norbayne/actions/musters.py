"""The actions that raise troops, militia and agents, and the Winning Tactic."""

from collections.abc import Iterator

from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import rows_as_named
from engine.ledger.unknowns import any_of
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.actions.projects import ProjectStep
from engine.packs.norbayne.actions.technologies import TECHNOLOGIES
from engine.packs.norbayne.actions.troop_orders import TroopHandler
from engine.packs.norbayne.handler import NorbayneHandler, units_text
from engine.packs.norbayne.ids import ActionId, BonusId
from engine.packs.norbayne.lookups.realm_view import PROJECTS
from engine.packs.norbayne.lookups.regions import region_name, units_in
from engine.packs.norbayne.orders import Agents, Levy, MilitiaLevy, Tactic


def _check_claimed_bonus(handler: NorbayneHandler, claimed: int | None, what: str, due: int) -> None:
    if claimed and claimed > due:
        handler.warn(f"The bonus of {what} is +{due}, not +{claimed}.")


class RaiseUnit(NorbayneHandler):
    order: Levy

    def check(self) -> None:
        order, size = self.order, self.figures["unit_size"]
        copies = sum(entry.action.place == self.action.place for entry in self.turn.entries)
        if order.soldiers and order.soldiers > size * copies:
            message = f"One action raises {size} troops, and this raises {order.soldiers}."
            self.add_finding("over-limit", "error", message, Verdict.INVALID)
        if order.arm is None and not (order.is_another and any(other.order.arm for other in self.earlier(RaiseUnit))):
            message = "The line must say whether these are land, naval or aerial troops."
            self.violation(message, sure=False, code="order-unclear")
        self._take_own_region()
        self._check_region()
        if order.arm == "naval":
            self._check_wood()
        elif order.arm == "aerial":
            self._check_flight()

    def _take_own_region(self) -> None:
        """Gives each action of a line like "Raise a unit in Ash and in Birch x2" its own region."""
        twins = [entry for entry in self.turn.entries if entry.action.own_text == self.action.own_text]
        own = [row for row in self.regions if self.view.owns(row)]
        if len(own) == len(twins) > 1:
            self.home = own[self.entry.place_among(twins)]

    def left_out(self) -> Iterator[str]:
        if sum(entry.action.own_text == self.action.own_text for entry in self.turn.entries) == 1:
            yield from self.other_own_regions()
            yield from (units_text(troops) for troops in self.order.troops[1:] if troops.is_added)
            yield from (str(figure) for figure in self.order.spare_figures if figure != self.order.soldiers)

    def _check_region(self) -> None:
        says_where = self.home or self.order.names_place or self.order.points_to_place
        if not says_where and self.view.region_count.least > 1:
            message = "A realm of several regions must say in which one it raises troops."
            self.violation(message, sure=False, code="order-unclear")
        self.set_place(self.home)
        if self.home and (self.regions or not self.order.names_place):
            self.require_own(self.home)
            self._check_cap(self.home)

    def _check_cap(self, region: Row) -> None:
        caps, people, units = self.figures["army_cap"], region.number("population"), units_in(region)
        cap = caps["other" if self.view.is_capital(region) is False else "capital"]
        cap = cap if people is None else min(cap, people // caps["people_per_unit"])
        away = (region.number("away") or 0) if self.pack.chosen("army_cap_basis") == "raised" else 0
        after = (units or 0) + away + 1 + sum(other.home == region for other in self.earlier(RaiseUnit))
        if after > cap:
            place = region_name(region) + (f", with {people:,} people," if people is not None else "")
            self.violation(f"{place} can raise {cap} units, and this would make {after}.", code="over-cap")
        elif people is None or units is None:
            self.unchecked.append(f"whether {region_name(region)} has room for another unit")

    def _check_wood(self) -> None:
        """Leaves a lack of wood to the GM: the troops need not have boats, and a minor resource may be in no list."""
        view, said = self.view, self.view.remarks
        by_post = said.has_wood and not said.lacks_wood and "resources" not in self.opening.kept
        has = by_post or any(view.is_kind_of(name, "wood") for name in view.goods)
        otherwise = False if view.resources or said.lacks_wood else None
        self.require_fact(has or otherwise, "the realm has wood for boats", "none is among its resources", sure=False)

    def _allows_flight(self, technology: str) -> bool | None:
        flag = self.opening.find(TECHNOLOGIES, (technology,)).flag("flight")
        return (self.view.is_kind_of(technology, "flight") or None) if flag is None else flag

    def _check_flight(self) -> None:
        view, all_listed = self.view, self.view.realm.knows_all_items("technologies")
        flies = any_of(map(self._allows_flight, view.realm.items("technologies")))
        if flies or (not all_listed and self.order.cites_technology):
            return
        sure = all_listed and flies is False
        unmentioned = not view.remarks.has_flight and (all_listed or view.resources)
        lacks = sure or unmentioned or view.remarks.lacks_flight
        self.require_fact(
            False if lacks else None, "the realm has a technology for flight", "it is not known to have one", sure
        )

    def on_success(self, writer: LedgerWriter) -> None:
        arm = self.order.arm or "land"
        if is_lost := self.is_overrun(self.home):
            self.fail_as_overrun()
        elif self.home:
            self.sentence_key, self.details["arm"] = "raised", arm
            self.state.add_units(writer.uncertain_if(is_lost is None), self.home, arm, 1)


class TrainMilitia(NorbayneHandler):
    order: MilitiaLevy

    def _is_invaded(self) -> bool:
        if not self.is_single_post:
            return any(each.invades(self.player) for each in self.state.handlers(TroopHandler))
        return self.view.remarks.is_invaded

    def _sizes(self, regions: list[Row]) -> list[int]:
        """Returns the militia of each of the regions for which it can be worked out."""
        return [size for row in regions if (size := self.view.militia_of(row, self._is_invaded())) is not None]

    def check(self) -> None:
        if self.order.is_for_this_round:
            self.violation("Militia serve only in the round after the one in which they are trained.", sure=False)
        sizes = self._sizes(self.view.regions)
        if len(sizes) < max(1, len(self.view.regions), self.view.region_count.least):
            self.unchecked.append("how many militia there are")
            return
        per, claimed, here = self.figures["militia"]["per_bonus"], self.order.counts, self._sizes(self.regions)
        due = here[0] if len(self.regions) == 1 and here and not self.order.is_everywhere else sum(sizes)
        if claimed and claimed[-1] > due:
            self.warn(f"The realm can raise {due:,} militia, not {claimed[-1]:,}.")
        elif self.order.bonus and self.order.bonus > (most := max(claimed, default=due) // per):
            self.warn(f"Every {per} militia give +1, which makes +{most}, not +{self.order.bonus}.")

    def on_success(self, writer: LedgerWriter) -> None:
        regions = [row for row in self.view.regions if not self.is_overrun(row)]
        sizes = {row.name: self.view.militia_of(row, self._is_invaded()) for row in regions}
        writer.set(self.realm, "militia_round", self.state.round + 1)
        for row in filter(self.opening.has, regions):
            writer.uncertain_if(self.is_overrun(row) is None).set(row, "militia", sizes[row.name])
        if sizes and None not in sizes.values():
            self.sentence_key, self.details["militia"] = "counted", f"{sum(size or 0 for size in sizes.values()):,}"


class IntroduceAgents(NorbayneHandler):
    order: Agents

    def _has_school(self) -> bool:
        """Returns whether a school is finished: by the Projects table, or else by what the post says."""
        view, length = self.view, self.figures["great_project"]
        schools = [row for row in view.known.rows_of(PROJECTS, self.player) if view.is_kind_of(row.key[1], "school")]
        if schools or PROJECTS in self.opening.kept:
            return any((row.number("done") or 0) >= length for row in schools)
        steps = (step for step in self.state.handlers(ProjectStep, self.player) if step.action.id == ActionId.PROJECT)
        if not view.remarks.schools and any(step.order.is_school for step in steps):
            return False
        said = [school for school in (self.order.school, *view.remarks.schools) if school]
        return bool(said) and not any(each.is_unfinished or min(each.steps, default=length) < length for each in said)

    def _is_people(self, resource: Row) -> bool:
        """Returns whether it is a kind of people. One that the pack does not list counts if the line draws on it."""
        is_named = bool(rows_as_named(self.order.drawn_from.text, [resource]))
        drawn_on = is_named and resource.key[1].endswith(("ers", "ors", "men", "ists", "ans"))
        return drawn_on or self.view.resource_is(resource, "people")

    def check(self) -> None:
        has = any(map(self._is_people, self.view.resources)) or self._has_school()
        otherwise = False if self.view.resources or self.view.remarks.lacks_school_or_people else None
        condition = "the realm has a kind of people as a resource, or a finished school"
        self.require_fact(has or otherwise, condition, "neither is known", sure=False)
        _check_claimed_bonus(self, self.order.bonus, "agents", self.pack.bonuses[BonusId.AGENTS].value)
        if self.earlier(IntroduceAgents) or self.order.keeps_old:
            message = "A realm has one type of agent at a time; a new type replaces the old."
            self.violation(message, sure=False, code="over-limit")
        elif self.order.name is None and self.view.has_map:
            self.leave_to_gm("The agents' name is not clear. Correct the reading, with it in quotation marks.")

    def on_success(self, writer: LedgerWriter) -> None:
        name = self.order.name or self.action.wording
        writer.set(self.realm, "agents", name)
        self.details["aim"] = name


class WinningTactic(NorbayneHandler):
    order: Tactic

    def check(self) -> None:
        _check_claimed_bonus(self, self.order.bonus, "a Winning Tactic", self.figures["tactic"])
        if self.order.is_one_of_several or self.earlier(WinningTactic):
            self.violation("A realm has one Winning Tactic, for one kind of terrain.", sure=False, code="over-limit")
        elif not self.order.terrain:
            self.leave_to_gm("The line names none of the usual terrains. Enter the tactic's in the Realms table.")

    def on_success(self, writer: LedgerWriter) -> None:
        writer.set(self.realm, "tactic", self.order.terrain)
        self.details["aim"] = self.order.terrain or ""
