"""Checks an order to attack, defend or move, and moves its troops. `phases/war.py` fights the battles."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.dice.modifiers import ModifierBreakdown
from engine.ledger.ledger import Row
from engine.ledger.unknowns import any_of
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.actions.statecraft import require_room_for_region
from engine.packs.norbayne.actions.troop_orders import Front, TroopHandler
from engine.packs.norbayne.ids import ActionId, Attribute
from engine.packs.norbayne.lookups.regions import are_adjacent, kind_of, region_name, units_in
from engine.packs.norbayne.lookups.warfare import half_score, terrains_in
from engine.packs.norbayne.orders import ARMS, Troops

_ALL_UNITS, _UNKNOWN_MILITIA_BONUS = Troops(0, 99_900, None), 99


class Deploy(TroopHandler):
    def modifier_breakdown(self) -> ModifierBreakdown:
        # The sum of a battle roll is checked by `_check_posted_roll`, which knows the army.
        return replace(super().modifier_breakdown(), base=None)

    def check(self) -> None:
        self.roll = replace(self.roll, unchecked=())
        self.set_place(self.fronts[0].region)
        for front in sorted(self.fronts, key=lambda front: not front.troops):
            self._check_units(front)
            if front.region:
                self._check_arms(front, front.region)
                self._check_reach(front, front.region)
        if self.action.id != ActionId.MOVE and not self.fronts[0].region and not self.is_single_post:
            self.violation("The line does not say in which region.", sure=False, code="order-unclear")
        self._check_battle_count()
        self._check_readiness()
        self._check_posted_roll()
        attacks = any(front.attacks for front in self.fronts)
        if attacks and self.order.annexes:
            require_room_for_region(self)

    def _sources(self, front: Front) -> list[Row]:
        """Returns the regions whose units a front may take, in order. One that defends at home starts with its own."""
        counts_all = self.action.id != ActionId.MOVE or (self.order.defends and "units" in front.corrections)
        local = [front.region] if front.region and front.is_home and counts_all else []
        if front.origins or (local and not front.troops and not self.order.sends_all):
            return local + front.origins
        return local + [row for row in self.view.regions if row != front.region]

    def _draw_units(self, front: Front, sources: list[Row], counts: Sequence[Troops]) -> None:
        """Adds to `front.draws` units that no other order has taken: as many as are counted, or else all."""
        for troops in counts or [_ALL_UNITS]:
            named = [front.region] if troops.local and front.region and front.is_home else []
            rows = [*named, *(row for row in front.starts.get(troops, ()) if row in sources), *sources]
            wanted = troops.units
            for row, kind in ((row, kind) for kind in ([troops.arm] if troops.arm else ARMS) for row in rows):
                if (taken := min(wanted, (row.number(kind) or 0) - self.view.units_sent[row.name, kind])) > 0:
                    self.view.units_sent[row.name, kind] += taken
                    front.draws.append((row, kind, taken))
                    wanted -= taken

    def _check_units(self, front: Front) -> None:
        """Takes a front's units, and checks that the realm has as many as the line sends."""
        view, sources = self.view, self._sources(front)
        joins = self.order.joins_garrison and front.is_home and "units" not in front.corrections
        joined = front.region if joins and any(row != front.region for row in sources) else None
        sources = [row for row in sources if row != joined]
        self._draw_units(front, sources, front.troops)
        all_known = bool(sources) and all(units_in(row) is not None for row in sources)
        all_known &= bool(front.origins) or len(view.regions) >= view.region_count.least
        sent, free = sum(troops.units for troops in front.troops), sum(count for _, _, count in front.draws)
        front.units = sent if sent or "units" in front.corrections else free if all_known else None
        most = free if all_known else view.realm.number("units")
        if most is not None and sent > max(free, most) and not self.order.assists:
            but = f"{most} are free"
            if self.turn_has(ActionId.RECRUIT_UNIT):
                but += ", and what is raised now serves from next round"
            self.require_fact(False, f"the realm has those {sent} units as the round opens", but)
        elif not all_known:
            self.unchecked.append("whether the realm has those units")
        if joined:
            self._draw_units(front, [joined], ())
            garrison = sum(count for row, _, count in front.draws if row == joined)
            front.units = None if front.units is None or units_in(joined) is None else front.units + garrison

    def _stated_kind(self, front: Front) -> str | None:
        """Returns "underground" or "island" if the line says so, and can mean no other region than the front's."""
        stated = self.order.region_kinds if len(self.fronts) == 1 else ()
        return next((kind for kind in stated if kind not in map(kind_of, front.origins)), None)

    def _check_arms(self, front: Front, region: Row) -> None:
        """Checks that naval and aerial units can fight in the region."""
        place, kind = region_name(region), kind_of(region) or self._stated_kind(front)
        ships_off_island = "naval" in front.arms and kind != "island"
        if front.attacks and ships_off_island:
            inland = kind == "underground" or self.order.is_inland
            coastal = False if inland else region.flag("coastal")
            self.require_fact(coastal, f"{place} is on the coast, for naval units", "it is not")
        if front.attacks and "aerial" in front.arms:
            self.require_fact(kind != "underground", f"{place} is above ground, for aerial units", "it is not")
        if self.is_single_post and self.action.id == ActionId.DEFEND and ships_off_island and front.troops:
            by_sea = self.order.enemy_comes_by_sea
            self.require_fact(by_sea, "the attack comes by sea, for naval units", f"{place} is no island")

    def _check_reach(self, front: Front, region: Row) -> None:
        """Checks that an attack without ships can get to the region."""
        view, place = self.view, region_name(region)
        starts = front.origins or ([] if view.region_count.most > len(view.regions) else view.regions)
        underground = [row for row in (*starts, region) if kind_of(row) == "underground"]
        if not (front.attacks and starts and "naval" not in front.arms and (underground or view.has_map)):
            return
        if any_of(are_adjacent(row, region) for row in (*starts, *view.regions)) is not False:
            return
        if 0 < len(underground) <= len(starts):
            but = "an underground region touches only its own kind and the one above it"
            self.require_fact(False, f"the army can reach {place}", but, sure=False)
        else:
            self.unchecked.append(f"whether the realms on the way to {place} let the army pass")

    def _check_battle_count(self) -> None:
        """Checks that one action may cover the line's battles, and that the ruler leads only one."""
        order, battles = self.order, sum(front.attacks or self.action.id == ActionId.DEFEND for front in self.fronts)
        if battles > 1 and self.pack.chosen("battle_action_cost") == "each":
            self.violation(f"In this game each battle takes an action, and this line has {battles}.", code="over-limit")
        others = (other for other in self.earlier(Deploy) if other.action.id != ActionId.MOVE)
        leads_another = any(other.order.ruler_leads and other.regions != self.regions for other in others)
        leads_all = battles > 1 and order.is_for_all_battles and not order.ruler_is_away
        if order.ruler_leads and (leads_another or leads_all):
            message = "The ruler can lead one battle; the others have half the Military score."
            self.violation(message, sure=False, code="over-limit")

    def _check_readiness(self) -> None:
        """Checks that the order counts on no militia or troops that do not serve in this round."""
        fights = self.action.id != ActionId.MOVE or any(front.attacks for front in self.fronts)
        if self.order.uses_militia and fights:
            trained_now = self.turn_has(ActionId.TRAIN_MILITIA) and not self.view.remarks.recalls_earlier_round
            serves = False if self.militia_serves is None and trained_now else self.militia_serves
            if all(front.attacks for front in self.fronts):
                self.violation("Militia only defend.", sure=False)
            else:
                self.require_fact(serves, "the militia were trained last round", "they were not", sure=not trained_now)
        elif self.turn_has(ActionId.RECRUIT_UNIT) and self.order.uses_new_troops and not self.findings:
            self.violation("Troops raised in this round cannot be used until the next.", sure=False)

    def _check_posted_roll(self) -> None:
        roll, dice = self.order.roll, self.figures["battle_dice"]
        if roll is None or roll.dice.endswith("d4") or self.action.id == ActionId.MOVE:
            return
        if roll.dice != dice:
            self.violation(f"The roll is {roll}, but a battle takes {dice}.", sure=False, code="wrong-dice")
        elif (score := self.turn.score(Attribute.MILITARY)[0]) and self.fronts[0].units is not None:
            parts = list(self._allowed_bonuses(score))
            if roll.modifier > sum(value for _, value in parts) and not self.order.has_other_bonus:
                shown = ", ".join(f"{name} {value:+}" for name, value in parts)
                message = f"The modifier is {roll.modifier:+}, but the post accounts for {shown}."
                self.violation(message, sure=False, code="modifier-unexplained")

    def _allowed_bonuses(self, military: int) -> Iterator[tuple[str, int]]:
        """Yields all that the post gives grounds to add to a battle roll."""
        front, order, name = self.fronts[0], self.order, self.pack.attribute_name(Attribute.MILITARY)
        leads_any = any(each.order.ruler_leads for each in self.state.handlers(Deploy, self.player))
        away = not order.ruler_leads and (order.ruler_is_away or leads_any)
        yield (f"half {name}", half_score(self.pack, military)) if away else (name, military)
        yield "units", max(front.units or 0, sum(troops.units for troops in order.troops))
        if self._may_use_tactic():
            yield "Winning Tactic", self.figures["tactic"]
        if order.names_militia or self.militia_serves:
            militia = order.militia or (front.region and front.region.number("militia")) or 0
            yield "militia", militia // self.figures["militia"]["per_bonus"] if militia else _UNKNOWN_MILITIA_BONUS
        for label, value in self.modifier_breakdown().bonuses:
            if label not in order.army_bonuses:
                yield label, value

    def _may_use_tactic(self) -> bool:
        """Returns whether there is a Winning Tactic, and the line does not put the battle on another terrain."""
        order, ours = self.order, set(terrains_in(self.view.realm.text("tactic"), self.pack))
        return ours.issuperset(order.terrains) or not ours.isdisjoint(order.battlefield) if ours else order.uses_tactic

    def on_success(self, writer: LedgerWriter) -> None:
        """Moves the troops that are sent to the realm's own regions. Those that fight abroad come home."""
        for front in (front for front in self.fronts if front.is_home):
            for row, arm, count in front.draws:
                if front.region and row != front.region:
                    self._move_units(replace(writer, sure=self.is_in_force), row, front.region, arm, count)

    def _move_units(self, writer: LedgerWriter, origin: Row, target: Row, arm: str, units: int) -> None:
        for region, change in ((origin, -units), (target, units)):
            self.state.add_units(writer, region, arm, change)
            if self.opening.has(region):
                writer.set(region, "away", (writer.current(region).number("away") or 0) - change)
