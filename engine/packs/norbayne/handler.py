"""The base class of Norbayne's handlers."""

from dataclasses import replace
from functools import cached_property
from typing import cast

from engine.dice.modifiers import ModifierBreakdown
from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.realm import read_special
from engine.ledger.unknowns import negated
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.ids import Attribute, BonusId
from engine.packs.norbayne.lookups.regions import region_name
from engine.packs.norbayne.orders import Act
from engine.packs.norbayne.state import State
from engine.resolve.handler import ActionHandler
from engine.resolve.realm_carryover import own_slot
from engine.resolve.state import Handler
from engine.rules.table_schema import REGIONS
from engine.turns.turn import Entry, Turn


class NorbayneHandler(ActionHandler):
    """Adds what every Norbayne action has: its typed order, its regions, the agents' bonus and the specials' rules."""

    state: State
    order: Act

    def __init__(self, state: State, turn: Turn, entry: Entry) -> None:
        super().__init__(state, turn, entry)
        self.view, self.order = state.views[self.player], cast(Act, self.action.order)

    @cached_property
    def regions(self) -> list[Row]:
        """The regions that the line names, each once."""
        return list({row.key: row for _, row in self.view.regions_at(self.order.sites)}.values())

    @cached_property
    def home(self) -> Row | None:
        """The own region that it is done in, which a realm of one need not name."""
        named = [row for row in self.regions if self.view.owns(row)] or self.regions
        only = self.view.regions if len(self.view.regions) == self.view.region_count.least == 1 else []
        return next(iter(named or only), None)

    def earlier(self, kind: type[Handler]) -> list[Handler]:
        """Returns the realm's handlers of a class whose actions come before this one and broke no rule."""
        before = self.state.handlers(NorbayneHandler, self.player)[: self.entry.number - 1]
        return [other for other in before if other.entry.counted and not other.is_barred and isinstance(other, kind)]

    def turn_has(self, action_id: str) -> bool:
        return any(entry.action.id == action_id for entry in self.turn.entries)

    @property
    def is_barred(self) -> bool:
        """Whether a finding so far makes it invalid. Unlike `verdict`, this is up to date during the checks."""
        return any(finding.effect is Verdict.INVALID for finding in (*self.findings, *self.entry.post.findings))

    def require_fact(self, holds: bool | None, condition: str, but: str, sure: bool = True) -> bool:
        """Does what `require` does, in words that do not cite the tables, as the fact may come from the post."""
        return self.require(holds, condition, sure, message=f"This is possible only if {condition}, but {but}.")

    def require_own(self, region: Row) -> None:
        owner = region.text("owner")
        but = f"it belongs to {self.opening.realm_name(owner)}" if owner else "it is not among the realm's regions"
        self.require_fact(self.view.owns(region), f"the realm holds {region_name(region)}", but, self.view.has_map)

    def modifier_breakdown(self) -> ModifierBreakdown:
        """Allows the agents' bonus if the realm has agents, or may have and the post names them."""
        breakdown, has_agents = super().modifier_breakdown(), self.view.has_agents
        bonuses = tuple(part for part in breakdown.bonuses if part[0] != BonusId.AGENTS)
        named = len(bonuses) < len(breakdown.bonuses) or self.order.uses_agents
        if has_agents or (named and has_agents is None):
            bonuses += ((BonusId.AGENTS.value, self.pack.bonuses[BonusId.AGENTS].value),)
        slack = breakdown.slack if has_agents is None and not named and not self.is_single_post else 0
        return replace(breakdown, bonuses=bonuses, slack=slack, improved=False)

    def check_special(self) -> None:
        """Checks that the ruler has the score for a special action, is no regent, and has not used it up."""
        rule, slot = self.entry.rule, own_slot(self.entry, self.turn)
        score, sure = self.turn.score(rule.attribute)
        name, needed = f"{self.pack.attribute_name(rule.attribute)} {rule.special}", rule.special or 0
        if score is not None and score < needed:
            sure = sure or 0 < self.turn.posted_scores.get(str(rule.attribute), 0) < needed
            self.violation(f"{rule.name} needs {name}, and the ruler has {score}.", sure, code="score-too-low")
        elif self.view.realm.flag("regent"):
            message = f"{rule.name} is a special action, and a regent can take none."
            self.violation(message, sure=not self.turn.realm.newly_crowned)
        elif slot:
            lists = (cell.value for cell in self.view.stated_cells if cell.column.id == "specials")
            stated = [read_special(item, self.pack) for items in lists if isinstance(items, tuple) for item in items]
            this_turn = (own_slot(other.entry, other.turn) for other in self.earlier(NorbayneHandler))
            spent = [*self.turn.realm.specials, *stated, *this_turn]
            same = [s for s in spent if s and (s.attribute, s.tier) == (slot.attribute, slot.tier)]
            if same or self.order.repeats_special:
                message = f"A ruler can take the {name} special only once, and this one has."
                self.violation(message, any(s.sure for s in same), code="special-used")

    def check_attribute(self) -> None:
        """Leaves to the GM an action that is tagged with one attribute and rolls another, or is tagged Luck."""
        rolled = self.order.rolled_attribute
        if rolled and self.entry.rule.attribute is None and self.action.attribute not in (None, rolled):
            own, tagged = map(self.pack.attribute_name, (rolled, self.action.attribute))
            message = f"An action belongs to the attribute that is rolled, {own}, but it is tagged {tagged}."
            self.add_finding("wrong-attribute", "warning", message, Verdict.GM_DECIDES)
        elif self.entry.attribute == Attribute.LUCK:
            self.leave_to_gm("The rules give Luck no actions, so the GM must say whether this is one.")

    def check_is_no_battle(self) -> None:
        """Leaves to the GM an action with no rule of its own that speaks of troops who attack or hold a region."""
        if self.order.may_be_battle and self.regions and not (self.action.by_gm or self.is_single_post):
            where = region_name(self.regions[0])
            self.leave_to_gm(f"This is not read as an attack on {where} or its defence. If it is, correct the reading.")

    def set_place(self, region: Row | None) -> None:
        """Sets the {where} of the closer's sentence."""
        if region:
            self.details["where"] = region_name(region)

    def is_overrun(self, region: Row | None) -> bool | None:
        """Returns whether this round's battles, which come before all else, have cost the realm one of its regions."""
        if region is None or self.opening.row(REGIONS, region.name).text("owner") != self.player:
            return False
        return negated(self.state.closing.row(REGIONS, region.name).is_one_of("owner", self.player))

    def write_region(self, writer: LedgerWriter, region: Row | None, **values: int | str) -> None:
        """Changes a region in the GM's table. One that only a post names gets no row."""
        if region and self.opening.has(region):
            writer.set_known(region, **values)
