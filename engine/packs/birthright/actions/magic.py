"""Augmented castles, magical items, laboratories and spells."""

from math import ceil

from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import Work
from engine.rules.catalogue import Thing, exact, money


def can_cast(step: BirthrightHandler, thing: Thing, feat: str) -> None:
    """The feat, the spell and the caster level of an enchantment."""
    catalogue, least = step.pack.catalogue, thing.traits["caster"]
    level = step.domain_at_start.row.number("caster_level")
    message = f"{thing.name} takes caster level {least}, and the caster has {level}."
    step.require(None if level is None else level >= least, f"the caster is of level {least}", message=message)
    step.has_learnt("feats", [catalogue["feat"][feat]])
    spells, named = [catalogue["spell"][key] for key in thing.traits["spells"]], step.order.clause.named("SPELL")
    if set(named).isdisjoint(thing.traits["spells"]) or all(step.domain_at_start.lacks(spell.name) for spell in spells):
        step.has_learnt("spells", spells, used=bool(named))


class Augment(BirthrightHandler):
    @property
    def thing(self) -> Thing | None:
        return self.pack.catalogue["augmentation"].get(self.action.thing or "")

    def examine(self) -> None:
        if (thing := self.thing) is None:
            self.needs_value(f"the enchantment in “{self.action.wording}”", "as a verdict on this action")
            self.details["thing"] = "that it has devised"
            return
        self.details["thing"] = thing.name
        can_cast(self, thing, "augment-structures")
        self.of_people(thing, self.site)
        if thing.traits.get("moves"):
            low, high = self.pack.figures["adaptation"]
            adapted = f"the castle was adapted while it was built, at {low} to {high} GB a level"
            self.require(
                False if self.order.says("unadapted") else None, adapted, message=f"It moves only if {adapted}."
            )
        done, castle = self.order.number("levels", "count"), self.level_of("castle") or self.now.holding(None, "castle")
        if done and castle and done < castle:
            self.violation(
                f"An enchantment is useless unless it covers all {castle} levels of the castle.", code="needs-unmet"
            )
        price, levels, rate = self.price_of(thing) or {}, castle or done, self.order.sums.first("rate")
        if rate not in (None, price.get("gb")):
            self.add_finding("wrong-price", "warning", f"{thing.name} costs {self.spell(price)} a level.")
        if levels is None:
            self.unchecked.append("the price, which depends on the castle's level")
        self.pay(f"{thing.name} on {levels} levels", money(price, levels) if levels else None)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.thing:
            self.stand(writer, Work(self.thing))


class Rent(BirthrightHandler):
    minor = True
    may_take_action = True

    def examine(self) -> None:
        level = self.order.number("laboratory") or self.order.number("", "level")
        self.used["rented"] = level or 0
        self.pay(f"A rented laboratory of level {level}", money({"gb": level}) if level else None)


class Enchant(BirthrightHandler):
    def examine(self) -> None:
        self.pay_for_action()
        clause = self.order.clause
        levels = [f.value for f in clause.figures if f.about == "caster_level"]
        if not levels:
            self.unchecked.append("what it needs, since the post does not give the item's caster level")
            return
        level, what = min(levels), f"An item of caster level {min(levels)}"
        least = ceil(level * (exact(self.pack.figures["enchanting_share"]) or 0))
        labs = [row for row in self.domain_at_start.places if row.number("laboratory")]
        row = self.sites[0] if self.sites else labs[0] if len(labs) == 1 else None
        rented = self.used["rented"] or "rent" in clause.named("VERB") or any(w.key == "rented" for w in clause.words)
        powers = [
            self.domain_at_start.holding(None, "temple"),
            self.domain_at_start.holding(None if rented else row, "source"),
        ]
        if powers[1] is None and self.domain_at_start.holding(None, "source") and row and row.flag("own"):
            powers[1] = 0
        power = max((n for n in powers if n is not None), default=None)
        message = (
            f"{what} takes a temple, or a source in the laboratory's province, of level {least}; the best is {power}."
        )
        self.require(
            None if power is None else power >= least, f"a temple or source has level {least}", message=message
        )
        found = [self.now.holding(None, "laboratory"), self.now.from_works("laboratory"), self.used["rented"]]
        lab = max(filter(None, found), default=None)
        self.require(
            lab >= level if lab else None,
            f"a laboratory has level {level}",
            message=f"{what} takes a laboratory of that level, not {lab}.",
        )
        own = self.domain_at_start.row.number("caster_level")
        if own is not None and own < level:
            self.violation(f"{what} is beyond a caster of level {own}.", sure=False, code="needs-unmet")


class Cast(BirthrightHandler):
    @property
    def in_battle(self) -> bool:
        return not self.order.says("realm_spell") and (
            self.order.says("battle") or bool(self.order.clause.where("TROOP"))
        )

    def take_slot(self) -> None:
        self.minor = self.in_battle
        super().take_slot()

    def examine(self) -> None:
        spell = self.pack.catalogue["spell"].get(self.action.thing or "")
        self.details["thing"] = spell.name if spell else "a spell"
        self.pay_for_action()
        if self.in_battle:
            self.has_learnt("feats", [self.pack.catalogue["feat"]["battle-caster"]])
            if spell is None or not spell.traits.get("battle", True):
                self.violation(
                    "That is not among the spells that affect whole units.", sure=spell is not None, code="needs-unmet"
                )
