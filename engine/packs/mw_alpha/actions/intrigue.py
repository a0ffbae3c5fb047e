"""Plots against regions, goods and people, and what may be done in secret."""

from collections.abc import Hashable
from functools import cached_property

from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import RULERS
from engine.ledger.unknowns import negated
from engine.ledger.writer import SOMEONE, LedgerWriter
from engine.packs.mw_alpha.actions.exploring import Quest
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.ids import ActionId, Attribute
from engine.packs.mw_alpha.lookups.holdings import is_hidden
from engine.packs.mw_alpha.orders import InvestigationOrder, PlotOrder, TheftOrder
from engine.packs.mw_alpha.shared.effects import add_to_list, cause_unrest, transfer_artifact
from engine.rules.table_schema import NOBODY
from engine.verdicts.results import TOLD_AS_NEWS

_NEVER_SECRET = (ActionId.RECRUIT_UNIT, ActionId.ATTACK, ActionId.DEFEND, ActionId.BUYOUT, ActionId.EXPEDITION)
_CARRIED_BONUS, _FOREWARNED_BONUS, _BETRAYER_PENALTY, _RAISE_REBELS_TN = 2, 2, -4, 12


def check_secrecy(handler: MwAlphaHandler) -> None:
    """Checks that an action which was sent in secret may be done so."""
    rule = handler.entry.rule
    is_secret_quest = isinstance(handler, Quest) and (handler.is_errant or handler.order.is_epic)
    if rule.attribute == Attribute.INTRIGUE or is_secret_quest:
        return
    if rule.attribute == Attribute.DIPLOMACY or rule.special or rule.id in (*_NEVER_SECRET, ActionId.QUEST):
        handler.violation(f"{rule.name} cannot be done in secret.")
    else:
        handler.violation(f"The rules do not say whether {rule.name} can be done in secret.", sure=False)


class Investigate(MwAlphaHandler):
    order: InvestigationOrder

    def check(self) -> None:
        if self.order.is_of_secret_action:
            self.violation("A secret action cannot be investigated directly, though its results can.", sure=False)


class FomentUnrest(MwAlphaHandler):
    def check(self) -> None:
        self.require_cell("unrest", "stable", "the region is stable")

    def contest(self) -> None:
        self.oppose(self.owner, Attribute.INTRIGUE)

    def on_success(self, writer: LedgerWriter) -> None:
        cause_unrest(writer, self.place)


class SparkRebellion(FomentUnrest):
    @property
    def asset(self) -> Hashable | None:
        return self.region and (self.region, "unrest")

    def check(self) -> None:
        self.require_cell("unrest", "unrest", "the region is in unrest")

    def on_success(self, writer: LedgerWriter) -> None:
        self.write_region(writer, unrest="rebellion")
        if self.won:
            units = self.ask_gm_to_roll("Rebel units", "1d6", ("rebels", 1))
            hero = self.ask_gm_to_roll("Rebel hero", "1d4", ("hero", self.pack.settings.score_ranges["hero"][0] - 1))
            self.write_region(writer, rebels=units, rebel_hero=hero)


class Theft(MwAlphaHandler):
    """Steals an artifact or 1 treasure, or copies a technology."""

    order: TheftOrder

    @cached_property
    def loot(self) -> Row | None:
        """The artifact or the technology. None for treasure, or for what the tables do not list."""
        return self.names.row(self.mention, "artifacts", "technologies")

    @property
    def needs_other_player(self) -> bool:
        return not self.artifact

    @property
    def artifact(self) -> Row | None:
        return self.loot if self.loot and self.loot.table == "artifacts" else None

    @property
    def victim(self) -> str | None:
        if self.artifact and (self.other_player is None or is_hidden(self.artifact, "realm")):
            return self.artifact.text("realm")
        return self.other_player

    @property
    def contested_target(self) -> Hashable | None:
        return self.artifact.key if self.artifact else None

    @property
    def is_noticed(self) -> bool:
        """Whether the victim misses something. A technology is only copied, and some treasure was never known of."""
        treasure = self.holdings.realm(self.victim).facts.get("treasure")
        was_seen = self.sentence_key != "empty" and not (treasure and treasure.shown == 0)
        took_treasure = self.loot is None and self.order.is_of_treasure and was_seen
        return self.won and (self.artifact is not None or took_treasure)

    def check(self) -> None:
        stock = self.holdings.realm(self.victim), "technologies" if self.loot else "treasure"
        fact = self.described(self.artifact, "realm") if self.artifact else self.described(*stock)
        self.require(self._victim_has_it(), "the target has the thing", fact=fact)
        self.details["thing"] = self.loot.name if self.loot else "1 treasure" if self.order.is_of_treasure else ""
        if not self.details["thing"] and self.holdings.realm(self.victim).knows_all_items("technologies"):
            self.mark_unclear("the thing to be stolen")

    def _victim_has_it(self) -> bool | None:
        """Returns None for what a secret action has changed, since that must not come out in a finding."""
        victim = self.holdings.realm(self.victim)
        if self.artifact:
            return None if is_hidden(self.artifact, "realm") else self.artifact.is_one_of("realm", self.victim or "-")
        if self.loot:
            return victim.has_item("technologies", self.loot.name)
        known = self.order.is_of_treasure and not is_hidden(victim, "treasure")
        return negated(victim.is_one_of("treasure", 0)) if known else None

    @property
    def guard_bonus(self) -> int:
        if self.loot and self.loot.text("order"):
            return int(self.figures["holy_order"])
        return _CARRIED_BONUS if self.loot and self.loot.text("hero") else 0

    def contest(self) -> None:
        hidden = self.loot is not None and is_hidden(self.loot, "realm")
        self.oppose(self.victim, Attribute.INTRIGUE, ("its guard", self.guard_bonus), hidden=hidden)

    def on_success(self, writer: LedgerWriter) -> None:
        self.name_in_closer(self.details.get("thing"))
        if self.artifact:
            transfer_artifact(writer, self.artifact, self.player)
        elif self.loot:
            writer.add_item(self.realm, "technologies", self.loot.name)
        elif self.order.is_of_treasure and self.victim:
            if self.state.spending.draw(self.victim, "treasure", 1) is False:
                self.sentence_key, self.details["thing"] = "empty" if self.won else None, "nothing"
                return
            writer.add(self.holdings.realm(self.victim), "treasure", -1)
            writer.add(self.realm, "treasure", 1)


class PlotOnPerson(MwAlphaHandler):
    """The base of actions against a person. `target` is the hero that the line names, if it names one."""

    order: PlotOrder

    @property
    def rescues(self) -> bool:
        return self.order.aim == "rescue"

    @cached_property
    def target(self) -> Row | None:
        living = [row for row in self.opening.rows("heroes") if not row.is_one_of("status", "dead")]
        return self.names.row(self.order.person, "heroes", among=living)

    @property
    def is_holder_hidden(self) -> bool:
        """Whether a secret action put the hero where they are."""
        return self.target is not None and is_hidden(self.target, "captor" if self.rescues else "realm")

    @property
    def asset(self) -> Hashable | None:
        return ("hero", self.target.name) if self.target else None


class Assassinate(PlotOnPerson):
    """Kills, kidnaps or rescues someone. `victim` is the player who has that person."""

    @cached_property
    def victim(self) -> str | None:
        if self.target:
            return self.target.text("captor" if self.rescues else "realm")
        realm = self.names.row(self.mention, RULERS)
        return realm.name if realm else self.other_player

    @property
    def is_on_ruler(self) -> bool:
        by_name = bool(self.names.rows(self.order.person, RULERS, among=[self.holdings.realm(self.victim)]))
        return not self.target and not self.rescues and (self.order.is_on_ruler or by_name)

    @property
    def target_name(self) -> str:
        return self.target.name if self.target else "its ruler" if self.is_on_ruler else ""

    def check(self) -> None:
        self.details["thing"] = self.target_name
        if self.target and self.rescues:
            is_held, fact = self.target.is_one_of("status", "captured"), self.described(self.target, "status")
            self.require(is_held, f"{self.target.name} is a captive", fact=fact)

    def contest(self) -> None:
        if victim := self.find_defender(self.victim):
            is_wary = self.holdings.realm(victim).has_item("wary", self.target_name or "-")
            bonus = "forewarned", _FOREWARNED_BONUS if is_wary else 0
            hero = None if self.rescues else self.target
            base = (hero.name, hero.number("score")) if hero else None
            defence = self.resisting_roll(victim, Attribute.INTRIGUE, bonus, base=base, hidden=self.is_holder_hidden)
            self.decide_against(defence)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.rescues:
            fate, status, captor = "freed", "free", NOBODY
        elif self.order.aim == "kidnap":
            fate, status, captor = "captured", "captured", self.player
        else:
            fate, status, captor = "killed", "dead", None
        if self.target:
            writer.set_known(self.target, status=status, captor=captor)
        elif self.is_on_ruler and self.won and self.victim:
            self.state.fallen_rulers.add(self.victim)
        if self.won and self.target_name:
            self.details["thing"] = f"{self.target_name} is {fate}"
            self.sentence_key = "freed" if fate == "freed" else "mark"

    def on_failure(self, writer: LedgerWriter) -> None:
        if self.victim and self.target_name and not self.may_succeed:
            add_to_list(writer, self.holdings.realm(self.victim), "wary", self.target_name)


class InciteBetrayal(PlotOnPerson):
    def check(self) -> None:
        hero = self.target
        self.details["thing"] = hero.name if hero else ""
        serves = negated(hero.is_one_of("realm", self.player, NOBODY)) if hero else None
        self.require(serves, "the hero serves a rival", fact=self.described(hero, "realm") if hero else "")

    def contest(self) -> None:
        hero = self.target
        carried = "artifacts carried", _CARRIED_BONUS * len(self.holdings.carried_by(hero)) if hero else 0
        fickle = "betrayer", _BETRAYER_PENALTY if hero and hero.flag("betrayer") else 0
        employer = hero.text("realm") if hero else None
        self.oppose(employer, Attribute.DIPLOMACY, carried, fickle, hidden=self.is_holder_hidden)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.target:
            for row in (self.target, *self.holdings.carried_by(self.target)):
                writer.set(row, "realm", self.player)
            writer.set(self.target, "betrayer", True)
            self.name_in_closer(self.target.name)


class RaiseRebels(FomentUnrest):
    """A Rebel Leader's call to arms. It has no entry in `pack.toml`, since players write it in their own words."""

    def prepare(self) -> None:
        self.override_rule(name="Raise Rebels", section="14.14", event="war")
        self.override_rule(attribute=Attribute.INTRIGUE, roll="opposed", tn=_RAISE_REBELS_TN)
        self.infer_region([self.holdings.region(name) for name in self.realm.items("stirred")])

    def check(self) -> None:
        is_first = all(each.region != self.region for each in self.earlier if isinstance(each, RaiseRebels))
        stirred = bool(self.realm.has_item("stirred", self.region or ""))
        fact = "an earlier action of this turn tries it" if stirred else f"region {self.region} has not been stirred"
        self.require(stirred and is_first, "the leader has stirred the region, and tries it once a round", fact=fact)

    def on_success(self, writer: LedgerWriter) -> None:
        raised = self.ask_gm_to_roll("Partisans", "1d4") if self.verdict is Verdict.SUCCESS else None
        writer.uncertain_if(raised is None).add(self.realm, "units", raised or 1)
        if raised:
            self.sentence_key = TOLD_AS_NEWS
            sums, realm = ([], SOMEONE) if self.entry.secret_cover else (self.sums, self.realm_name)
            self.state.add_news("partisans", sums, realm=realm, where=f"region {self.region}", units=raised)
