"""Plots against regions, goods and people, and what may be done in secret."""

import re
from collections.abc import Hashable
from functools import cached_property

from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import named_row
from engine.ledger.unknowns import all_of, negated
from engine.ledger.writer import SOMEONE, LedgerWriter
from engine.packs.mw_alpha.actions.exploring import Quest
from engine.packs.mw_alpha.handler import MwAlphaHandler, carry, row_called, unsettle
from engine.packs.mw_alpha.lookups.holdings import is_hidden
from engine.rules.table_schema import NOBODY
from engine.verdicts.results import TOLD_AS_NEWS
from grammar.phrases.order_terms import read_terms

_NEVER_SECRET = ("recruit-unit", "attack", "defend", "buyout", "expedition")
_HERO_GUARD, _WARY, _BETRAYER, _RECRUITING = 2, 2, -4, 12
_STATUS = {"freed": "free", "captured": "captured", "killed": "dead"}
# In "the king's jester" and "the heir of Queen Ilsa", the mark is not the one who is named.
_SOMEONE_ELSES = re.compile(
    r"(?i)\b\w+['’]s\b|\b(?:heir|son|daughter|child|brother|sister|wife|husband|consort|squire|advis[eo]r) (?:of|to) .*"
)


def check_secrecy(act: MwAlphaHandler) -> None:
    rule = act.entry.rule
    errand = isinstance(act, Quest) and (act.is_errant or act.says("epic"))
    if rule.attribute == "intrigue" or errand:
        return
    barred = rule.attribute == "diplomacy" or rule.special or rule.id in (*_NEVER_SECRET, "quest")
    if barred:
        act.violation(f"{rule.name} cannot be done in secret.")
    else:
        act.violation(f"The rules do not say whether {rule.name} can be done in secret.", sure=False)


class Investigate(MwAlphaHandler):
    def check(self) -> None:
        if "secret action" in self.action.wording.casefold():
            self.violation("A secret action cannot be investigated directly, though its results can.", sure=False)


class Foment(MwAlphaHandler):
    needed_unrest = "stable"

    def check(self) -> None:
        self.require(
            self.place.holds("unrest", self.needed_unrest),
            f"the region is {'stable' if self.needed_unrest == 'stable' else 'in unrest'}",
        )

    def contest(self) -> None:
        if defender := self.defender(self.owner):
            self.against(self.defence(defender, "intrigue"))

    def on_success(self, writer: LedgerWriter) -> None:
        unsettle(writer, self.place)


class SparkRebellion(Foment):
    needed_unrest = "unrest"

    def on_success(self, writer: LedgerWriter) -> None:
        self.put(writer, unrest="rebellion")
        if self.won:
            low = self.pack.settings.hero_scores[0]
            self.put(
                writer,
                rebels=self.ask_gm_to_roll("Rebel units", "1d6", ("rebels", 1)),
                rebel_hero=self.ask_gm_to_roll("Rebel hero", "1d4", ("hero", low - 1)),
            )


class Theft(MwAlphaHandler):
    @cached_property
    def loot(self) -> Row | None:
        """An artifact or a technology. None for treasure, or for what the tables do not list."""
        text = self.action.wording
        return named_row(text, self.opening.rows("artifacts")) or named_row(text, self.held.known_technologies())

    @property
    def is_artifact(self) -> bool:
        return self.loot is not None and self.loot.table == "artifacts"

    @property
    def victim(self) -> str | None:
        if self.loot and self.is_artifact and (self.other_player is None or is_hidden(self.loot, "realm")):
            return self.loot.text("realm")
        return self.other_player

    @property
    def contested_target(self) -> Hashable | None:
        return self.loot.key if self.loot and self.is_artifact else None

    @property
    def is_noticed(self) -> bool:
        """A technology is only copied, so its owner misses nothing. Nor is treasure missed that nobody knew of."""
        purse = self.held.realm(self.victim).facts.get("treasure")
        was_seen = self.sentence_key != "empty" and not (purse and purse.shown == 0)
        took_treasure = self.loot is None and self.says("treasure") and was_seen
        return self.won and (self.is_artifact or took_treasure)

    def check(self) -> None:
        self.require(self._is_there(), "the target has the thing")
        self.details["thing"] = self.loot.name if self.loot else "1 treasure" * self.says("treasure")
        if not self.details["thing"] and self.held.realm(self.victim).is_whole("technologies"):
            self.unclear("the thing to be stolen")

    def _is_there(self) -> bool | None:
        """What a secret action has changed must not come out in a finding."""
        victim, loot = self.held.realm(self.victim), self.loot
        if loot and self.is_artifact:
            return None if is_hidden(loot, "realm") else loot.holds("realm", self.victim or "-")
        if loot:
            return victim.lists("technologies", loot.name)
        known = self.says("treasure") and not is_hidden(victim, "treasure")
        return negated(victim.holds("treasure", 0)) if known else None

    @property
    def guard(self) -> int:
        if self.loot and self.loot.text("order"):
            return int(self.figures["holy_order"])
        return _HERO_GUARD if self.loot and self.loot.text("hero") else 0

    def contest(self) -> None:
        hidden = self.loot is not None and is_hidden(self.loot, "realm")
        if victim := self.defender(self.victim):
            self.against(self.defence(victim, "intrigue", ("its guard", self.guard), hidden=hidden))

    def on_success(self, writer: LedgerWriter) -> None:
        self.tell_of(self.details.get("thing"))
        if self.loot and self.is_artifact:
            writer.set(self.loot, "realm", self.player)
            writer.fill(self.loot, **{column: NOBODY for column in ("hero", "order") if self.loot.text(column)})
        elif self.loot:
            writer.include(self.realm, "technologies", self.loot.name)
        elif self.says("treasure") and self.victim:
            if self.state.purse.draw(self.victim, "treasure", 1) is False:
                self.sentence_key, self.details["thing"] = "empty" if self.won else None, "nothing"
                return
            writer.add(self.held.realm(self.victim), "treasure", -1)
            writer.add(self.realm, "treasure", 1)


class OnHero(MwAlphaHandler):
    @property
    def aimed_at(self) -> str:
        return _SOMEONE_ELSES.sub("", self.action.wording)

    @property
    def is_veiled(self) -> bool:
        """Whether a secret action put the hero where they are."""
        return self.target is not None and is_hidden(self.target, "captor" if self.says("rescue") else "realm")

    @cached_property
    def target(self) -> Row | None:
        living = [row for row in self.opening.rows("heroes") if not row.holds("status", "dead")]
        return named_row(self.aimed_at, living)

    @property
    def asset(self) -> Hashable | None:
        return ("hero", self.target.name) if self.target else None


class Assassinate(OnHero):
    @cached_property
    def victim(self) -> str | None:
        if self.target:
            return self.target.text("captor" if self.says("rescue") else "realm")
        realm = row_called(self.action.wording, self.opening.rows("realms"), "ruler")
        return realm.name if realm else self.other_player

    @property
    def is_on_ruler(self) -> bool:
        by_name = row_called(self.aimed_at, [self.held.realm(self.victim)], "ruler") is not None
        by_title = "ruler" in read_terms(self.aimed_at, self.pack.vocabulary).says
        return not self.target and not self.says("rescue") and (by_title or by_name)

    @property
    def mark(self) -> str:
        return self.target.name if self.target else "its ruler" if self.is_on_ruler else ""

    def check(self) -> None:
        self.details["thing"] = self.mark
        if self.target and self.says("rescue"):
            self.require(self.target.holds("status", "captured"), f"{self.target.name} is a captive")

    def contest(self) -> None:
        if victim := self.defender(self.victim):
            wary = ("forewarned", _WARY * bool(self.held.realm(victim).lists("wary", self.mark or "-")))
            hero = self.target if not self.says("rescue") else None
            base = (hero.name, hero.number("score")) if hero else ("", None)
            self.against(self.defence(victim, "intrigue", wary, base=base, hidden=self.is_veiled))

    def on_success(self, writer: LedgerWriter) -> None:
        fate = "killed"
        if self.says("rescue"):
            fate = "freed"
        elif self.says("kidnap"):
            fate = "captured"
        if self.target:
            writer.set(self.target, "status", _STATUS[fate])
            if fate == "captured":
                writer.set(self.target, "captor", self.player)
            elif fate == "freed":
                writer.set(self.target, "captor", NOBODY)
        elif self.is_on_ruler and self.won and self.victim:
            self.state.fallen.add(self.victim)
        if self.won and self.mark:
            self.details["thing"] = f"{self.mark} is {fate}"
            self.sentence_key = "freed" if fate == "freed" else "mark"

    def on_failure(self, writer: LedgerWriter) -> None:
        if self.victim and self.mark and not self.may_succeed:
            carry(writer, self.held.realm(self.victim), "wary", self.mark)


class InciteBetrayal(OnHero):
    def check(self) -> None:
        hero = self.target
        self.details["thing"] = hero.name if hero else ""
        self.require(negated(hero.holds("realm", self.player, NOBODY)) if hero else None, "the hero serves a rival")

    def contest(self) -> None:
        hero = self.target
        if employer := self.defender(hero.text("realm") if hero else None):
            carried = ("artifacts carried", _HERO_GUARD * len(self.held.carried(hero)) if hero else 0)
            fickle = ("betrayer", _BETRAYER * bool(hero and hero.flag("betrayer")))
            self.against(self.defence(employer, "diplomacy", carried, fickle, hidden=self.is_veiled))

    def on_success(self, writer: LedgerWriter) -> None:
        for row in (self.target, *self.held.carried(self.target)) if self.target else ():
            writer.set(row, "realm", self.player)
        if self.target:
            writer.set(self.target, "betrayer", True)
            self.tell_of(self.target.name)


class RaiseRebels(MwAlphaHandler):
    """A Rebel Leader's call to arms, which players write in their own words."""

    def prepare(self) -> None:
        self.rule_as(
            name="Raise Rebels", attribute="intrigue", roll="opposed", tn=_RECRUITING, event="war", section="14.14"
        )
        self.only_region([self.held.region(name) for name in self.realm.items("stirred")])

    def check(self) -> None:
        once = all(act.region != self.region for act in self.earlier if isinstance(act, RaiseRebels))
        self.require(
            all_of((bool(self.realm.lists("stirred", self.region or "")), once)),
            "the leader has stirred the region, and tries it once a round",
        )

    def contest(self) -> None:
        if defender := self.defender(self.owner):
            self.against(self.defence(defender, "intrigue"))

    def on_success(self, writer: LedgerWriter) -> None:
        raised = self.ask_gm_to_roll("Partisans", "1d4") if self.verdict is Verdict.SUCCESS else None
        writer.uncertain_if(raised is None).add(self.realm, "units", raised or 1)
        if raised:
            self.sentence_key = TOLD_AS_NEWS
            self.state.add_news(
                "partisans",
                () if self.entry.secret_cover else self.sums,
                realm=SOMEONE if self.entry.secret_cover else self.realm_name,
                where=f"region {self.region}",
                units=raised,
            )
