"""Checks what a player adds to an action's roll against the ledger."""

from collections.abc import Sequence
from dataclasses import replace

from engine.dice.modifiers import ModifierBreakdown
from engine.gm_requests import Parts, sum_parts
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import row_spelt_out
from engine.packs.mw_alpha.ids import ActionId, BonusId
from engine.packs.mw_alpha.lookups.modifiers import RollContext
from engine.packs.mw_alpha.orders import ActionOrder, BonusClaim
from engine.packs.mw_alpha.state import State
from engine.resolve.handler import ActionHandler
from engine.turns.standing_orders import StandingOrder


class ActionModifiers:
    """Sorts the bonuses of one roll. Each starts as `optional`, and becomes `due` or `barred` if the ledger knows."""

    def __init__(
        self, state: State, handler: ActionHandler, order: ActionOrder, context: RollContext, bonuses: Parts
    ) -> None:
        self.state, self.handler, self.order, self.context = state, handler, order, context
        self.pack, self.modifiers, self.player = state.pack, state.modifiers, handler.player
        self.posted = state.dice.modifier_breakdown(handler.entry, handler.turn)
        self.optional, self.barred = dict(self.posted.bonuses), dict[str, int]()
        self.due = [*self.modifiers.automatic(context), *bonuses]

    def _is_meant_by(self, order: StandingOrder[BonusClaim]) -> bool:
        handler, claim = self.handler, order.terms
        if claim.number is not None:
            return claim.number == (handler.action.number or handler.entry.number)
        nth = self.state.handlers_for(handler.action.id, self.player).index(handler) + 1
        is_there = self.state.is_for_region(order, claim.regions, self.context.region)
        return handler.action.id in claim.actions and is_there and claim.nth in (None, nth)

    def _is_named(self, source: BonusId) -> bool:
        """Returns whether the post ties a bonus to this very action."""
        claims = self.state.standing(BonusClaim, self.player)
        is_tied = any(source in claim.terms.bonuses and self._is_meant_by(claim) for claim in claims)
        return is_tied or any(bonus.source == source for bonus in self.handler.action.bonuses)

    def _bar(self, source: BonusId, why: str) -> None:
        value = self.optional.pop(source, 0)
        if value and self._is_named(source):
            self.barred[why] = value

    def _make_due(self, source: BonusId) -> None:
        self.optional.pop(source, None)
        self.due.append((source, self.pack.bonuses[source].value))

    def spend_treasure(self) -> int:
        """Sets aside the treasure that the post puts on the roll, as far as it is allowed, and returns how much."""
        bonus, left = BonusId.TREASURE, self.state.spending.left(self.player, "treasure")
        wanted = max(self.optional[bonus], self.order.treasure) if bonus in self.optional else 0
        most = self.state.holdings.title_figure("treasure_on_a_roll", self.player) or self.pack.bonuses[bonus].allowed
        allowed = min(wanted, most, wanted if left is None else left)
        if not allowed:
            self._bar(bonus, "no treasure was left from the round's opening")
        elif self._is_named(bonus):
            self.optional[bonus] = allowed
            self.state.spending.draw(self.player, "treasure", allowed)
            if wanted > allowed:
                self.barred[f"at most {allowed} treasure can go on this roll"] = wanted - allowed
            return allowed
        return 0

    def _check_technology(self) -> None:
        if self.modifiers.knows_technologies(self.player):
            if self.modifiers.from_technologies(self.context):
                self.optional.pop(BonusId.TECHNOLOGY, None)
            self._bar(BonusId.TECHNOLOGY, "no working technology of the realm's helps this roll")

    def _check_artifacts(self) -> None:
        modifiers, bonus = self.modifiers, BonusId.ARTIFACT
        own = self.state.holdings.of_realm("artifacts", self.player)
        named = self.handler.names.rows(self.order.details, "artifacts", among=own)
        usable = modifiers.usable_artifacts(self.context, named)
        described = all(row.items("applies_to") for row in own)
        if usable and (named or self._is_named(bonus)):
            self.optional[bonus] = sum_parts(modifiers.use_artifacts(self.player, usable if named else usable[:1]))
        elif usable:
            self.optional[bonus] = sum(row.number("bonus") or 1 for row in usable)
        elif spent := [row for row in named if modifiers.is_used(self.player, row.name)]:
            self.optional.pop(bonus, None)
            self.barred |= {f"{row.name} serves one roll a round": row.number("bonus") or 1 for row in spent}
        elif "artifacts" in self.state.opening.kept and described:
            self._bar(bonus, "no artifact of the realm's can serve this roll")

    def _check_aid(self, prayers: Sequence[ActionHandler]) -> None:
        heard = [prayer for prayer in prayers if prayer.may_succeed and not self._was_rolled_later(prayer)]
        if self.handler.action.id in self.handler.turn.realm.aided:
            return
        if not prayers:
            lapses = self.pack.chosen("aid_window") == "same-round"
            if lapses and self.state.closed and not self.state.handlers_for(ActionId.SEEK_AID, self.player):
                self._bar(BonusId.AID, "no Seek Aid of this round is for this roll")
        elif not heard:
            late = any(prayer.may_succeed for prayer in prayers)
            self._bar(BonusId.AID, "Seek Aid was rolled after this roll" if late else "Seek Aid did not succeed")
        elif any(prayer.player != self.player and prayer.won for prayer in heard):
            self._make_due(BonusId.AID)

    def _was_rolled_later(self, prayer: ActionHandler) -> bool:
        aid, own = (self.state.dice.match(each.entry, each.turn).roll for each in (prayer, self.handler))
        return aid is not None and own is not None and aid.at > own.at

    def _check_support(self, entitled: list[str] | None, slot: int | None) -> None:
        bonus, value = BonusId.SUPPORT, self.pack.bonuses[BonusId.SUPPORT].value
        asked = self.state.possible_supporters if entitled != [] else []
        orders = (self.state.order_on(self.context, player, slot) for player in asked)
        giving = {order.player for order in orders if order and order.terms.stance == "support"}
        if entitled is None:
            if giving - {self.player}:
                self.optional[bonus] = value
        elif giving & set(entitled):
            self._make_due(bonus)
        elif self.player in entitled:
            # Support that the post does not name must not make up for a penalty that it forgot.
            if all(part >= 0 for _, part in self.due):
                self.optional[bonus] = value
        elif self.state.closed or not entitled:
            self._bar(bonus, "no realm that may support this has posted its support")

    def _with_base(self) -> ModifierBreakdown:
        """Returns the posted breakdown with the score that the roll rests on: the ruler's, a hero's or a liege's."""
        handler, entry, posted, hero = self.handler, self.handler.entry, self.posted, self.context.hero
        if entry.secret_cover and (not entry.rule.rolled_by or self.pack.chosen("secret_quest_stat") == "intrigue"):
            score, sure = handler.turn.score(entry.attribute)
            return replace(posted, base_name=self.pack.attribute_name(entry.attribute), base=score, exact=sure)
        if hero and (score := handler.opening.row("heroes", hero).number("score")):
            return replace(posted, base_name=hero, base=score, exact=True)
        if entry.rule.rolled_by:
            return replace(posted, base=None) if entry.secret_cover else posted
        if self.order.uses_liege and not entry.rule.special and handler.action.id != ActionId.BREAK_VASSALAGE:
            lent = self.modifiers.borrow_liege_score(self.player, entry.attribute or "")
            if lent or handler.realm.text("liege") is None:
                return replace(posted, base_name=f"liege's {posted.base_name}", base=lent, exact=True)
            best = self.modifiers.best_liege_score(self.player, entry.attribute or "")
            if best and posted.base and best > posted.base:
                self.barred["a liege's score serves one roll a round"] = best - posted.base
        return posted

    def _allows_improved_dice(self) -> bool | None:
        own = self.modifiers.has_improved_dice(self.context)
        logged = self.state.dice.match(self.handler.entry, self.handler.turn).roll
        roll = logged.roll if logged else self.handler.action.roll
        borrows = not own and roll is not None and roll.dice == self.pack.settings.improved_dice
        return own if not borrows or (lent := self.modifiers.borrow_identity(self.context)) is False else lent

    def _check_specialty(self, organization: Row) -> None:
        """Counts a listed favor as a specialty. While the tables give none, so is what the GM rolls as one."""
        handler, specialty = self.handler, self.modifiers.specialty
        logged = self.state.dice.match(handler.entry, handler.turn).roll
        roll = logged.roll if logged else handler.action.roll
        as_specialty = (self.posted.base or 0) + sum_parts(self.due) + specialty[1]
        is_rolled_so = organization.value("specialties") is None and roll and roll.modifier >= as_specialty
        favor = row_spelt_out(handler.line_mention.text, self.state.holdings.benefits(organization.name, favors=True))
        if specialty not in self.due and (is_rolled_so or favor):
            self.due.append(specialty)

    def breakdown(
        self, prayers: Sequence[ActionHandler], entitled: list[str] | None, slot: int | None
    ) -> ModifierBreakdown:
        """Checks the other bonuses. `prayers` are the Seek Aids for the roll, and the `entitled` may support it."""
        self._check_technology()
        self._check_artifacts()
        self._check_aid(prayers)
        self._check_support(entitled, slot)
        known = self.modifiers.knows_technologies(self.player) and "artifacts" in self.state.opening.kept
        if organization := self.state.holdings.organization(self.player):
            self._check_specialty(organization)
        return replace(
            self._with_base(),
            bonuses=tuple(self.optional.items()),
            slack=0 if known or organization else self.posted.slack,
            due=tuple(self.due),
            barred=tuple(self.barred.items()),
            improved=self._allows_improved_dice(),
            claimed=frozenset(bonus for bonus in BonusId if bonus in self.optional and self._is_named(bonus)),
        )
