"""Missions, expeditions and quests."""

import re
from dataclasses import replace
from functools import cached_property

from engine.findings import Verdict
from engine.gm_requests import Parts
from engine.ledger.ledger import Row, Source
from engine.ledger.name_lookup import named_row, named_rows
from engine.ledger.sheets import as_value
from engine.ledger.unknowns import any_of
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler, carry, unsettle
from engine.packs.mw_alpha.lookups.modifiers import Occasion
from engine.packs.mw_alpha.shared.side_rolls import SideRoll, resistance, thrown
from engine.turns.apply_rulings import action_anchor
from engine.turns.standing_orders import StandingOrder

_QUEST_AID = 2
_AIDED = re.compile(r"(?i)\b(?:aid|help|assist|support)\w* (?:from|of|by)\b")


class Exploration(MwAlphaHandler):
    follow_up = ""
    reach = "the region borders the realm"

    @property
    def is_great(self) -> bool:
        return self.verdict is Verdict.GREAT_SUCCESS

    def check(self) -> None:
        if self.region and self.opening.has(self.place):
            explored = self.place.holds("kind", "populated", "wilderness") or self.owner
            self.require(not explored, "the region is unexplored", sure=False)
        self.require(self.within_reach(), self.reach)
        origin = self.held.region((self.action.direction or "").partition("region ")[2])
        if self.follow_up and origin.holds("owner", self.player) is False:
            # Sailing can make a far coast adjacent, and "south of 7" may still lie on the realm's border.
            self.require(False, "it sets out from one of the realm's regions", sure=False)

    def within_reach(self) -> bool | None:
        if self.region and self.state.atlas.borders[self.region]:
            return self.state.atlas.touches(self.player, self.region)
        return None

    def reveal(self, writer: LedgerWriter) -> None:
        """Enters what the GM says was found."""
        anchor = action_anchor(self.entry, self.turn)
        found = [ruling for ruling in self.turn.rulings if ruling.kind == "found" and ruling.anchor.same(anchor)]
        for ruling in found if self.won else ():
            self.region, terms = ruling.terms["region"], ruling.terms
            gm = LedgerWriter(writer.ledger, Source("ruling", ruling.round, str(ruling.id)))
            unowned = {"owner": ""} if gm.current(self.place).text("owner") is None else {}
            self.put(gm, **unowned | {name: as_value(value) for name, value in terms["cells"].items()})
            if gm.current(self.place).holds("kind", "unexplored"):
                gm.set(self.place, "kind", None)
            resource = gm.current(self.place).text("resource")
            told = terms.get("text") or f"region {self.region}" + f", with its {resource}" * bool(resource)
            self.details["found"], self.sentence_key = told.rstrip("."), "found-great" if self.is_great else "found"
        if self.region and self.follow_up:
            carry(writer, self.realm, "follow_ups", f"{self.follow_up} {self.region}")


class Mission(Exploration):
    follow_up = "establish-claim"

    def contest(self) -> None:
        earlier = any(act.verdict is Verdict.GREAT_SUCCESS for act in self.earlier)
        if self.is_great and (earlier or self.state.has_claimed(self.player, "mission")):
            self.decide(Verdict.SUCCESS)

    def on_success(self, writer: LedgerWriter) -> None:
        self.reveal(writer)
        if self.is_great:
            carry(writer, self.realm, "claims_made", "mission")
            # Until the GM says which region it is, the realm has a claim that the list cannot name.
            writer.uncertain_if(not self.region).include(self.realm, "claims", self.region or "unnamed")


class Expedition(Exploration):
    follow_up = "buyout"

    def on_success(self, writer: LedgerWriter) -> None:
        self.reveal(writer)
        if self.is_great or not self.won:
            writer.add(self.realm, "treasure", 1)


class Quest(Exploration):
    reach = "the region borders an explored one"

    @cached_property
    def hero(self) -> Row | None:
        heroes = self.held.of_realm("heroes", self.player)
        named = named_rows(self.terms.text, heroes)
        first = min(named, key=lambda row: len(self.terms.text.partition(row.name)[0]), default=None)
        return first or (heroes[0] if len(heroes) == 1 and "heroes" in self.opening.kept else None)

    @property
    def modifies_other_rolls(self) -> bool:
        return self.says("aid") and not _AIDED.search(self.terms.text)

    @property
    def is_errant(self) -> bool:
        return not self.says("epic") and (self.says("errant") or bool(self.owner))

    @cached_property
    def companions(self) -> list["Quest"]:
        """The heroes sent to aid, if this line accepts them by their own or their realm's name."""
        text, named = self.terms.text, self.state.names.all_players(self.terms.text, self.player)
        aiding = (
            act
            for act in self.state.acts("quest")
            if isinstance(act, Quest) and act.modifies_other_rolls and not self.modifies_other_rolls
        )
        return [act for act in aiding if act.player in named or (act.hero and named_row(text, [act.hero]))]

    def prepare(self) -> None:
        if self.modifies_other_rolls:
            self.set_target_number(self.entry.rule.tn)

    def bonuses(self) -> Parts:
        return tuple(
            (f"aid of {act.hero.name if act.hero else act.realm_name}", _QUEST_AID)
            for act in self.companions
            if act.won
        )

    def within_reach(self) -> bool | None:
        near = self.state.atlas.borders[self.region or ""]
        return any_of(not self.held.region(other).holds("kind", "unexplored") for other in near) if near else None

    def check(self) -> None:
        heroes, hero = self.held.of_realm("heroes", self.player), self.hero
        taken = [act.hero for act in self.earlier]
        if hero:
            self.details["thing"] = hero.name
            self.require(
                not hero.holds("status", "lost", "captured") and hero not in taken, f"{hero.name} is free to go"
            )
        else:
            free = [row for row in heroes if not row.holds("status", "lost", "captured")]
            self.require(
                len(free) > len(taken) or (False if "heroes" in self.opening.kept else None),
                "the realm has a free hero",
            )
        if self.is_errant:
            self.need_explored()
        elif not (self.modifies_other_rolls or self.says("epic")):
            super().check()

    def contest(self) -> None:
        order = self.state.order_on(self, self.owner) if self.is_errant and self.owner != self.player else None
        if self.says("epic") and not self.modifies_other_rolls:
            self.sentence_key = "epic"
            self.decide(Verdict.GM_DECIDES)
        elif order and order.stance == "resist" and not self.modifies_other_rolls:
            self._seek_entry(order)

    @property
    def is_noticed(self) -> bool:
        """An errant hero leaves unrest behind, win or lose."""
        rode = self.is_errant and not self.modifies_other_rolls and self.sentence_key != "refused"
        return rode and (self.won or self.verdict is Verdict.FAILURE)

    def _seek_entry(self, order: StandingOrder) -> None:
        """The hero takes a tie."""
        private, host = bool(self.entry.secret_cover), self.opening.realm_name(order.player)
        on = Occasion(order.player, "quest", "diplomacy", self.region, resisting=True)
        refusing = SideRoll(("refuse", *self.key), f"Resist: {host} refuses {self.public_name}", None, ("", None))
        base = self.pack.attribute_name("diplomacy"), self.state.score(self.player, "diplomacy")
        entering = SideRoll(("enter", *self.key), f"Entry: {self.public_name}", None, base, private=private)
        refusal = resistance(self.state, on, order, replace(refusing, private=private))
        entry = thrown(self.state, entering)
        self.sums += [made for made in (entry, refusal) if made]
        if not (entry and refusal):
            self.wait("the rolls on whether the hero may enter")
        elif refusal.total > entry.total:
            self.sentence_key = "refused"
            self.decide(Verdict.FAILURE)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.modifies_other_rolls:
            self.sentence_key = "aids" if self.won else None
        elif self.is_errant:
            loot = self.ask_gm_to_roll("Loot", "1d4") if self.is_great else 1
            party = [self, *(act for act in self.companions if act.verdict is not Verdict.INVALID)]
            share, odd = divmod(loot or len(party), len(party))
            for act in party:
                replace(writer, hidden=self.entry.is_hidden).uncertain_if(loot is None).add(
                    act.realm, "treasure", share + odd * (act is self)
                )
            unsettle(writer, self.place)
            self.sentence_key, self.details["loot"] = "errant" if self.won else None, str(loot or "")
        elif not self.says("epic"):
            self.reveal(writer)
            for act in (self, *self.companions) if self.is_great or not self.won else ():
                writer.add(act.realm, "units", 1)

    def on_failure(self, writer: LedgerWriter) -> None:
        if self.modifies_other_rolls or self.says("epic") or self.sentence_key == "refused":
            return
        if self.is_errant:
            unsettle(writer, self.place)
        for hero in (act.hero for act in (self, *self.companions) if act.hero and not self.is_errant):
            writer.set(hero, "status", "lost")
        if not self.may_succeed:
            self.sentence_key = "errant-failed" if self.is_errant else "lost"
