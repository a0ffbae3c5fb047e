"""Raising troops, militia and agents, and the Winning Tactic."""

from functools import cached_property

from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.unknowns import any_of
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.actions.deployments import is_invaded
from engine.packs.norbayne.handler import NorbayneHandler, terrains
from engine.packs.norbayne.lookups.realm_view import label, units_in
from grammar.phrases.order_terms import given_name


def _compare_bonus(act: NorbayneHandler, what: str, due: int) -> None:
    claimed = max(act.line.figures("bonus"), default=due)
    if claimed > due and not act.line.has("DICE"):
        act.add_finding("wrong-sum", "warning", f"The bonus of {what} is +{due}, not +{claimed}.")


class Recruit(NorbayneHandler):
    @cached_property
    def arm(self) -> str | None:
        return self.line.arm or ("land" if self.line.says("land") else None)

    def check(self) -> None:
        size, troops = self.figures["unit_size"], self.line.troops[:1]
        twins = sum(entry.action.place == self.action.place for entry in self.turn.entries)
        if troops and troops[0].soldiers > size * twins:
            message = f"One action raises {size} troops, and this raises {troops[0].soldiers}."
            self.add_finding("over-limit", "error", message, Verdict.INVALID)
        if self.arm is None and not (self.line.says("another") and any(act.arm for act in self._others())):
            self.violation(
                "The line must say whether these are land, naval or aerial troops.", False, code="order-unclear"
            )
        elsewhere = any(self.line.words[name.at - 1].key in ("in", "at", "from") for name in self.line.names if name.at)
        if self.home is None and self.held.count.least > 1 and not (elsewhere or self.line.says("capital", "there")):
            self.violation(
                "A realm of several regions must say in which one it raises troops.", False, code="order-unclear"
            )
        self.name_place(self.home)
        if self.home and (self.regions or not elsewhere):
            self.require_stated(
                self.held.owns(self.home), f"the realm holds {label(self.home)}", sure=self.held.has_map
            )
            self._check_cap(self.home)
        if self.arm == "naval":
            self._check_wood()
        elif self.arm == "aerial":
            self._check_flight()

    def _others(self) -> list["Recruit"]:
        return [act for act in self.earlier(self.action.id) if isinstance(act, Recruit)]

    def _check_cap(self, region: Row) -> None:
        caps, people, units = self.figures["army_cap"], region.number("population"), units_in(region)
        cap = caps["other" if self.held.is_capital(region) is False else "capital"]
        cap = cap if people is None else min(cap, people // caps["people_per_unit"])
        away = (region.number("away") or 0) * (self.pack.chosen("army_cap_basis") == "raised")
        after = (units or 0) + away + 1 + sum(act.home == region for act in self._others())
        if after > cap:
            why = f", with {people:,} people," if people is not None else ""
            self.violation(f"{label(region)}{why} can raise {cap} units, and this would make {after}.", code="over-cap")
        elif people is None or units is None:
            self.unchecked.append(f"whether {label(region)} has room for another unit")

    def _check_wood(self) -> None:
        """The troops need not have boats, and a minor resource may be in no list, so a lack is the GM's to judge."""
        held = self.held
        lines = (line for line in held.all_lines if line.says("wood") and "resources" not in self.opening.kept)
        only_wanted = (line.says("necessity") and line.says("imports") and not line.says("secured") for line in lines)
        has = held.has_any("wood", held.goods) or (not all(only_wanted) and not held.denies("wood"))
        lacks = False if held.resources or held.denies("wood") else None
        self.require_stated(has or lacks, "the realm has wood for boats", "none is among its resources", False)

    def _check_flight(self) -> None:
        held, names = self.held, self.held.realm.items("technologies")
        flags = [self.opening.find("technologies", (name,)).flag("flight") for name in names]
        flies = any_of(
            held.is_a(name, "flight") or None if flag is None else flag for name, flag in zip(names, flags, strict=True)
        )
        listed = held.realm.is_whole("technologies")
        if flies or (not listed and self.line.says("technology") and not self.line.denies("technology")):
            return
        means = held.says("flight") and not held.denies("flight", "technology")
        none = (
            (listed and (flies is False or not means))
            or held.denies("flight", "technology")
            or (bool(held.resources) and not means)
        )
        self.require_stated(
            False if none else None, "the realm has a technology for flight", "none is known", listed and flies is False
        )

    def on_success(self, writer: LedgerWriter) -> None:
        arm = self.arm or "land"
        if self.home:
            self.sentence_key, self.details["arm"] = "raised", arm
            self.round.station(writer, self.home, arm, 1)


class TrainMilitia(NorbayneHandler):
    def _is_invaded(self) -> bool:
        if not self.is_single_post:
            return is_invaded(self.round, self.player)
        told = any(line.says("invaded") and not line.says("feared") for line in self.held.all_lines)
        return told and not self.held.denies("invaded")

    def check(self) -> None:
        if self.line.says("at-once") and not self.line.says("later"):
            self.violation(
                "Militia serve only in the round after the one in which they are trained.", False, code="needs-unmet"
            )
        sizes = [self.held.militia_of(row, self._is_invaded()) for row in self.held.regions]
        known = [size for size in sizes if size is not None]
        if not known or len(known) < len(sizes) or len(known) < self.held.count.least:
            self.unchecked.append("how many militia there are")
            return
        per, claimed = self.figures["militia"]["per_bonus"], self.line.militia
        here = [n for row in self.regions if (n := self.held.militia_of(row, self._is_invaded())) is not None]
        fair = here if len(self.regions) == 1 and here and "all" not in self.line.text else [*known, sum(known)]
        bonuses = [bonus for bonus in self.line.figures("bonus") if not self.line.has("DICE")]
        if claimed and claimed[-1] > max(fair):
            self.add_finding("wrong-sum", "warning", f"The realm can raise {max(fair):,} militia, not {claimed[-1]:,}.")
        elif bonuses and bonuses[-1] > (most := max(claimed or fair) // per):
            self.add_finding(
                "wrong-sum", "warning", f"Every {per} militia give +1, which makes +{most}, not +{bonuses[-1]}."
            )

    def on_success(self, writer: LedgerWriter) -> None:
        sizes = {row.name: self.held.militia_of(row, self._is_invaded()) for row in self.held.regions}
        writer.set(self.realm, "militia_round", self.state.round + 1)
        for row in (row for row in self.held.regions if self.opening.has(row)):
            writer.set(row, "militia", sizes[row.name])
        if sizes and None not in sizes.values():
            self.sentence_key, self.details["militia"] = "counted", f"{sum(size or 0 for size in sizes.values()):,}"


class Agents(NorbayneHandler):
    def _has_school(self) -> bool:
        held, length = self.held, self.figures["great_project"]
        schools = [
            row for row in held.known.rows("projects") if row.name == self.player and held.is_a(row.key[1], "school")
        ]
        if schools or "projects" in self.opening.kept:
            return any((row.number("done") or 0) >= length for row in schools)
        others = [act.line for act in self.round.handlers(NorbayneHandler, self.player) if act.action.id == "project"]
        told = [line for line in (self.line, *held.lines) if line.says("school")]
        underway = any(line.says("school") for line in others) and all(line is self.line for line in told)
        underway |= any(line.denies("finished") or line.says("unfinished") for line in told)
        return bool(told) and not underway and not any(step < length for line in told for step in line.figures("step"))

    def check(self) -> None:
        held = self.held
        people = any(held.is_resource(row, "people") for row in held.resources)
        # An unlisted kind of people shows as the resource that the line draws on.
        drawn_on = any(
            row.key[1].casefold() in self.line.text.casefold()
            and row.key[1].endswith(("ers", "ors", "men", "ists", "ans"))
            for row in held.resources
        )
        has = people or drawn_on or self._has_school()
        known = bool(held.resources) or held.denies("school", "people")
        self.require_stated(
            has or (False if known else None),
            "the realm has a kind of people as a resource, or a finished school",
            "neither is known",
            False,
        )
        _compare_bonus(self, "agents", self.pack.bonuses["agents"].value)
        if any(self.earlier("agents")) or self.line.says("keeps"):
            self.violation(
                "A realm has one type of agent at a time; a new type replaces the old.", False, code="over-limit"
            )

    def on_success(self, writer: LedgerWriter) -> None:
        writer.set(self.realm, "agents", given_name(self.action.wording, self.pack.vocabulary) or self.action.wording)


class WinningTactic(NorbayneHandler):
    @property
    def terrains(self) -> list[str]:
        head = self.action.wording.partition("replac")[0]
        return terrains(head, self.pack)

    def check(self) -> None:
        _compare_bonus(self, "a Winning Tactic", self.figures["tactic"])
        joined = len(self.terrains) > 1 and any(word in self.action.wording for word in (" and ", "&", "/"))
        if joined or self.line.says("keeps") or any(self.earlier("winning-tactic")):
            self.violation("A realm has one Winning Tactic, for one kind of terrain.", False, code="over-limit")
        elif not self.terrains:
            self.leave_to_gm("The line names none of the usual terrains. Enter the tactic's in the Realms table.")

    def on_success(self, writer: LedgerWriter) -> None:
        writer.set(self.realm, "tactic", next(iter(self.terrains), None))
