"""Holds what a player adds to an action's roll against the ledger."""

from dataclasses import replace
from typing import Any

from engine.dice.modifiers import ModifierBreakdown
from engine.gm_requests import added
from engine.packs.mw_alpha.state import State


class Reckoning:
    """`may` is what the player is free to add. Each step moves its part to `due` or `barred` where the ledger knows."""

    def __init__(self, act: Any) -> None:
        self.act, self.on = act, act.occasion
        self.state: State = act.state
        self.posted: ModifierBreakdown = self.state.dice.modifier_breakdown(act.entry, act.turn)
        self.may, self.barred = dict(self.posted.bonuses), dict[str, int]()
        self.due = [*self.state.modifiers.standing(self.on), *act.bonuses()]

    def _names(self, source: str) -> bool:
        """Whether the post ties a bonus to this very action."""
        act = self.act
        orders = (order for reading in act.turn.readings for order in reading.non_actions if not order.supports)
        tied = (bonus for order in orders if act.action.id in order.mentions for bonus in order.bonuses)
        return any(bonus.source == source for bonus in (*act.action.bonuses, *tied))

    def _bar(self, source: str, why: str) -> None:
        value = self.may.pop(source, 0)
        if value and self._names(source):
            self.barred[why] = value

    def treasure(self) -> None:
        act, purse = self.act, self.state.purse
        wanted = max(self.may["treasure"], act.terms.count_of("treasure") or 0) if "treasure" in self.may else 0
        left = purse.left(act.player, "treasure")
        most = act.held.by_title("treasure_on_a_roll", act.player) or act.pack.bonuses["treasure"].allowed
        allowed = min(wanted, most, wanted if left is None else left)
        if not allowed:
            self._bar("treasure", "no treasure was left from the round's opening")
        elif self._names("treasure"):
            self.may["treasure"] = act.treasure = allowed
            purse.draw(act.player, "treasure", allowed)
            if wanted > allowed:
                self.barred[f"at most {allowed} treasure can go on this roll"] = wanted - allowed

    def technology(self) -> None:
        modifiers = self.state.modifiers
        if modifiers.knows_technologies(self.act.player):
            if modifiers.technologies(self.on):
                self.may.pop("technology", None)
            self._bar("technology", "no working technology of the realm's helps this roll")

    def artifact(self) -> None:
        act, modifiers = self.act, self.state.modifiers
        named = modifiers.named_artifacts(act.player, act.terms.text)
        serving = modifiers.artifacts(self.on, named)
        described = all(row.items("applies_to") for row in act.held.of_realm("artifacts", act.player))
        if serving and (named or self._names("artifact")):
            self.may["artifact"] = added(modifiers.use(act.player, serving if named else serving[:1]))
        elif serving:
            self.may["artifact"] = sum(row.number("bonus") or 1 for row in serving)
        elif spent := [row for row in named if modifiers.is_used(act.player, row.name)]:
            self.may.pop("artifact", None)
            self.barred |= {f"{row.name} serves one roll a round": row.number("bonus") or 1 for row in spent}
        elif "artifacts" in act.opening.kept and described:
            self._bar("artifact", "no artifact of the realm's can serve this roll")

    def aid(self) -> None:
        act, value = self.act, self.act.pack.bonuses["aid"].value
        prayers = [d for d in self.state.acts("seek-aid") if d.aids(act)]
        heard = [prayer for prayer in prayers if prayer.may_succeed and not self._came_after(prayer)]
        if act.action.id in act.turn.realm.aided:
            return
        if not prayers:
            lapses = act.pack.chosen("aid_window") == "same-round"
            if lapses and self.state.closed and not self.state.acts("seek-aid", act.player):
                self._bar("aid", "no Seek Aid of this round is for this roll")
        elif not heard:
            late = any(prayer.may_succeed for prayer in prayers)
            self._bar("aid", "Seek Aid was rolled after this roll" if late else "Seek Aid did not succeed")
        elif any(prayer.player != act.player and prayer.won for prayer in heard):
            self.may.pop("aid", None)
            self.due.append(("aid", value))

    def _came_after(self, prayer: Any) -> bool:
        aid, own = (self.state.dice.match(act.entry, act.turn).roll for act in (prayer, self.act))
        return aid is not None and own is not None and aid.at > own.at

    def support(self) -> None:
        act, value = self.act, self.act.pack.bonuses["support"].value
        entitled = act.supporters()
        asked = self.state.may_support if entitled != [] else []
        orders = (self.state.order_on(act, player, act.slot) for player in asked)
        giving = [order.player for order in orders if order and order.stance == "support"]
        if entitled is None:
            self.may |= {"support": value} if set(giving) - {act.player} else {}
        elif set(giving) & set(entitled):
            self.may.pop("support", None)
            self.due.append(("support", value))
        elif act.player in entitled:
            # Support that the post does not name must not make up for a penalty that it forgot.
            if all(part >= 0 for _, part in self.due):
                self.may["support"] = value
        elif self.state.closed or not entitled:
            self._bar("support", "no realm that may support this has posted its support")

    def _base(self) -> ModifierBreakdown:
        act, posted = self.act, self.posted
        if act.entry.secret_cover and (
            not act.entry.rule.by_hero or act.pack.chosen("secret_quest_stat") == "intrigue"
        ):
            score, sure = act.turn.score(act.entry.attribute)
            return replace(posted, base_name=act.pack.attribute_name(act.entry.attribute), base=score, exact=sure)
        if self.on.hero and (score := act.opening.row("heroes", self.on.hero).number("score")):
            return replace(posted, base_name=self.on.hero, base=score, exact=True)
        if act.entry.rule.by_hero:
            return replace(posted, base=None) if act.entry.secret_cover else posted
        if act.says("liege") and not act.entry.rule.special and act.action.id != "break-vassalage":
            lent = self.state.modifiers.liege_score(act.player, act.entry.attribute or "")
            if lent or act.realm.text("liege") is None:
                return replace(posted, base_name=f"liege's {posted.base_name}", base=lent, exact=True)
            best = self.state.modifiers.best_liege_score(act.player, act.entry.attribute or "")
            if best and posted.base and best > posted.base:
                self.barred["a liege's score serves one roll a round"] = best - posted.base
        return posted

    def _improved(self) -> bool | None:
        modifiers, act = self.state.modifiers, self.act
        own, logged = modifiers.improved(self.on), self.state.dice.match(act.entry, act.turn).roll
        roll = logged.roll if logged else act.action.roll
        borrows = not own and roll is not None and roll.dice == act.pack.settings.improved_dice
        return own if not borrows or (lent := modifiers.borrowed_identity(self.on)) is False else lent

    def account(self) -> ModifierBreakdown:
        for step in (self.treasure, self.technology, self.artifact, self.aid, self.support):
            step()
        act = self.act
        known = self.state.modifiers.knows_technologies(act.player) and "artifacts" in act.opening.kept
        return replace(
            self._base(),
            bonuses=tuple(self.may.items()),
            slack=0 if known else self.posted.slack,
            due=tuple(self.due),
            barred=tuple(self.barred.items()),
            improved=self._improved(),
        )
