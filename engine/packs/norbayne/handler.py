"""The base class of Norbayne's handlers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import cast

from engine.dice.modifiers import ModifierBreakdown
from engine.findings import Verdict
from engine.ledger.ledger import Row, bare_name
from engine.ledger.name_lookup import rows_as_named
from engine.ledger.realm import read_special
from engine.ledger.unknowns import negated
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.ids import ActionId, Attribute, BonusId
from engine.packs.norbayne.lookups.realm_view import PROJECTS, RESOURCES
from engine.packs.norbayne.lookups.regions import region_name
from engine.packs.norbayne.orders import Act, Deployment, Troops
from engine.packs.norbayne.state import State
from engine.resolve.handler import UNDECIDED, ActionHandler
from engine.resolve.realm_carryover import own_slot
from engine.resolve.state import Handler
from engine.rules.table_schema import REGIONS
from engine.turns.turn import Entry, Turn
from grammar.inflection import listed
from grammar.scoring.doubt import Doubt

_DOUBTS_OF_KIND = (Doubt.MAY_BE_NO_ORDER, Doubt.MAY_BE_FLAVOUR)


def units_text(troops: Troops) -> str:
    return f"{troops.units} unit" + "s" * (troops.units != 1)


class NorbayneHandler(ActionHandler):
    """Adds what every Norbayne action has: its typed order, its regions, the agents' bonus and the specials' rules."""

    state: State
    order: Act

    def __init__(self, state: State, turn: Turn, entry: Entry) -> None:
        super().__init__(state, turn, entry)
        self.view, self.order = state.views[self.player], cast(Act, self.action.order)

    @cached_property
    def other_player(self) -> str | None:
        return self.names.player(self.state.names.with_aliases(self.mention), self.needs_other_player)

    @cached_property
    def regions(self) -> list[Row]:
        """The regions that the line names, each once."""
        return list({row.key: row for _, row in self.view.regions_at(self.order.sites)}.values())

    @cached_property
    def home(self) -> Row | None:
        """The own region that it is done in, which a realm of one need not name."""
        aims = [row for site, row in self.view.regions_at(self.order.sites) if not (site.is_origin or site.is_passed)]
        named = [row for row in (*aims, *self.regions) if self.view.owns(row)] or self.regions
        only = self.view.regions if len(self.view.regions) == self.view.region_count.least == 1 else []
        return next(iter(named or only), None)

    def earlier(self, kind: type[Handler]) -> list[Handler]:
        """Returns the realm's handlers of a class whose actions come before this one and broke no rule."""
        before = self.state.handlers(NorbayneHandler, self.player)[: self.entry.number - 1]
        return [other for other in before if other.entry.counted and not other.is_barred and isinstance(other, kind)]

    def turn_has(self, action_id: str) -> bool:
        return any(entry.action.id == action_id for entry in self.turn.entries)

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

    def is_borne_out(self) -> bool:
        """Returns whether the tables and the other orders show that the line is the action that it was read as."""
        return False

    def settle_guess(self) -> None:
        """Drops the question whether a tagged line is this action at all, if it `is_borne_out`."""
        action = self.entry.action
        is_of_kind = action.is_unsure and action.guess in _DOUBTS_OF_KIND and not action.clause
        if is_of_kind and self.view.has_map and self.is_borne_out():
            self.action = replace(action, guess=None, is_unsure=False)
            self.entry = replace(self.entry, action=self.action)
            self.state.changed.add(self.player)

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

    def left_out(self) -> Iterator[str]:
        """Yields what its line names that could change a result, and that the order as read makes no use of.

        An action with no rule of its own changes no table, so it uses no troops, project, goods or technology.
        """
        if type(self) is not NorbayneHandler or self.entry.rule.secret or self.entry.rule.investigates:
            return
        words, view = self.order.words.text, self.view
        if self.entry.attribute == Attribute.MILITARY and self.regions:
            yield from map(units_text, self.order.troops)
            yield from (
                region_name(row) for row in self.regions if self.action.id == ActionId.OTHER and self._is_at_stake(row)
            )
        if step := self.action.step:
            yield f"{step[0]}/{step[1]}"
        works = (row for row in view.known.rows_of(PROJECTS, self.player) if row.number("done") != row.number("needed"))
        yield from (row.key[1] for row in works if bare_name(row.key[1]) in words.casefold())
        if self.entry.attribute == Attribute.CURIOSITY or self.action.id == ActionId.ALLIANCE:
            if self.named_realms or len(self.named_goods) > 1:
                yield from self.named_goods
            if self.named_realms:
                yield from self.named_technologies

    def _is_at_stake(self, region: Row) -> bool:
        """Returns whether a region is another's, or is named in another realm's order to its troops."""
        others = (each for each in self.state.handlers(NorbayneHandler) if each.player != self.player)
        marches = (each for each in others if isinstance(each.order, Deployment))
        return not self.view.owns(region) or any(row.key == region.key for each in marches for row in each.regions)

    @property
    def named_goods(self) -> list[str]:
        """The resources that its line names, whoever has them."""
        rows = rows_as_named(self.order.words.text, self.view.known.rows(RESOURCES))
        return list(dict.fromkeys(row.key[1] for row in rows))

    @property
    def named_technologies(self) -> list[str]:
        """The technologies that its line names and the realm lacks."""
        return [name for name in self.view.foreign_technologies if name.casefold() in self.order.words.text.casefold()]

    @property
    def named_realms(self) -> list[str]:
        """The other players whose realms its line may name."""
        return self.state.names.all_players(self.order.words.text, but=self.player)

    def other_own_regions(self) -> Iterator[str]:
        """Yields the realm's regions that its line aims at besides `home`."""
        aims = (row for site, row in self.view.regions_at(self.order.sites) if not (site.is_origin or site.is_passed))
        others = (row for row in aims if row != self.home and self.view.owns(row))
        # A realm often has the name of one of its regions.
        names = (name for name in map(region_name, others) if name not in self.realm_name)
        # "Ambry oak" says where goods come from.
        words = self.order.words.text.casefold()
        return (name for name in names if not any(f"{name} {kind}".casefold() in words for kind in self.named_goods))

    def check_all_is_used(self) -> None:
        """Asks the GM to confirm an order that is worked out from only a part of its line."""
        is_asked = self.action.is_unsure or any(finding.effect in UNDECIDED for finding in self.findings)
        if is_asked or self.action.by_gm or self.is_single_post or not self.view.has_map:
            return
        if parts := [f"“{part}”" for part in dict.fromkeys(self.left_out())]:
            message = f"Read as {self.as_read}, which makes no use of {listed(parts)}."
            self.add_finding("reading-guessed", "warning", message)

    @property
    def as_read(self) -> str:
        """What the order is taken for, in a few words."""
        where = self.details.get("where")
        return f"{self.entry.rule.name} in {where}" if where else self.entry.rule.name

    def set_place(self, region: Row | None) -> None:
        """Sets the {where} of the closer's sentence."""
        if region:
            self.details["where"] = region_name(region)

    def is_overrun(self, region: Row | None) -> bool | None:
        """Returns whether this round's battles, which come before all else, have cost the realm one of its regions."""
        if region is None or self.opening.row(REGIONS, region.name).text("owner") != self.player:
            return False
        return negated(self.state.closing.row(REGIONS, region.name).is_one_of("owner", self.player))

    def fail_as_overrun(self) -> None:
        """Makes the action fail, as its region is lost."""
        self.decide(Verdict.FAILURE)
        self.sentence_key = "overrun"

    def write_region(self, writer: LedgerWriter, region: Row | None, **values: int | str) -> None:
        """Changes a region in the GM's table. One that only a post names gets no row."""
        if region and self.opening.has(region):
            writer.set_known(region, **values)
