"""Augmented castles, magical items, laboratories and spells."""

from math import ceil

from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import Work
from engine.packs.birthright.orders import AugmentOrder, CastOrder, EnchantOrder, RentOrder
from engine.rules.catalogue import Thing, money, parse_fraction
from grammar.reading import Money


def _require_any(handler: BirthrightHandler, column: str, options: list[Thing], names_others: bool = False) -> None:
    """Requires that the caster have one of some feats or spells. With `names_others`, the order uses others."""
    domain, names = handler.domain, " or ".join(thing.name for thing in options)
    if not any(domain.row.has_item(column, thing.name) for thing in options):
        denied = all(domain.lacks(thing.name) for thing in options)
        lacks = denied or names_others or domain.lists_all(column)
        message = f"The order needs {names}, which is not among your caster's {column}."
        handler.require(False if lacks else None, f"the caster has {names}", sure=denied, message=message)


def require_caster(handler: BirthrightHandler, thing: Thing, feat: str, named: tuple[str, ...]) -> None:
    """Requires the caster level, the feat and the spell that an enchantment takes. `named` are the order's spells."""
    catalogue, least, level = handler.pack.catalogue, thing.traits["caster"], handler.domain.row.number("caster_level")
    message = f"{thing.name} takes caster level {least}, and the caster has {level}."
    handler.require(None if level is None else level >= least, f"the caster is of level {least}", message=message)
    _require_any(handler, "feats", [catalogue["feat"][feat]])
    spells = [catalogue["spell"][key] for key in thing.traits["spells"]]
    if set(named).isdisjoint(thing.traits["spells"]) or all(handler.domain.lacks(spell.name) for spell in spells):
        _require_any(handler, "spells", spells, names_others=bool(named))


class Augment(BirthrightHandler):
    """Enchants a castle."""

    order: AugmentOrder

    @property
    def thing(self) -> Thing | None:
        return self.pack.catalogue["augmentation"].get(self.order.augmentation or "")

    def _castle_level(self, price: Money) -> int | None:
        """Returns the level of the site's castle, or else of that one of the domain's which best fits the order."""
        if self.sites and (level := self.level_of("castle")):
            return level
        levels = sorted(filter(None, (row.number("castle") for row in self.current_domain.places)), reverse=True)
        if (covered := self.order.levels) and covered >= min(levels, default=0):
            return covered
        return next((n for n in levels if self.agrees_with_post(money(price, n))), next(iter(levels), None))

    def check_order(self) -> None:
        if (thing := self.thing) is None:
            self.needs_value(f"the enchantment in “{self.action.wording}”", "as a verdict on this action")
            self.details["thing"] = "that it has devised"
            return
        self.details["thing"] = thing.name
        require_caster(self, thing, "augment-structures", self.order.spells)
        self.require_people(thing, self.site)
        if self.findings:
            self.details["aimed"] = f" for the enchantment “{thing.name}”{self.details['site']}"
        if thing.traits.get("moves"):
            low, high = self.figures["adaptation"]
            adapted = f"the castle was adapted while it was built, at {low} to {high} GB a level"
            self.assume(adapted, f"It moves only if {adapted}.", unless=self.order.is_unadapted)
        covered, price = self.order.levels, self.price_of(thing) or {}
        castle = self._castle_level(price)
        if covered and castle and covered < castle:
            self.violation(f"An enchantment is useless unless it covers all {castle} levels of the castle.")
        levels, rate = castle or covered, self.order.price.rate
        if rate not in (None, price.get("gb")):
            self.warn(f"{thing.name} costs {self.format_price(price)} a level.", "wrong-price")
        if levels is None:
            self.unchecked.append("the price, which depends on the castle's level")
        self.pay(f"{thing.name} on {levels} levels", money(price, levels) if levels else None)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.thing:
            self.record_work(writer, Work(self.thing))


class RentLaboratory(BirthrightHandler):
    order: RentOrder
    is_minor = may_take_action = True

    def check_order(self) -> None:
        level = self.order.level
        self.used["rented"] = level or 0
        self.pay(f"A rented laboratory of level {level}", money({"gb": level}) if level else None)


class Enchant(BirthrightHandler):
    """Makes a magical item."""

    order: EnchantOrder

    def _best_power(self) -> int | None:
        """Returns the higher level of the best temple and of the source in the laboratory's province."""
        domain = self.domain
        laboratories = [row for row in domain.places if row.number("laboratory")]
        row = self.sites[0] if self.sites else laboratories[0] if len(laboratories) == 1 else None
        rented = self.used["rented"] or self.order.in_rented_laboratory
        source = domain.level(None if rented else row, "source")
        if source is None and domain.level(None, "source") and row and row.flag("own"):
            source = 0
        return max((level for level in (domain.level(None, "temple"), source) if level is not None), default=None)

    def check_order(self) -> None:
        self.pay_for_action()
        if (level := self.order.caster_level) is None:
            self.unchecked.append("what it needs, since the post does not give the item's caster level")
            return
        what, now, power = f"An item of caster level {level}", self.current_domain, self._best_power()
        least = ceil(level * (parse_fraction(self.figures["enchanting_share"]) or 0))
        needs = f"{what} takes a temple, or a source in the laboratory's province, of level {least}"
        is_enough = None if power is None else power >= least
        self.require(is_enough, f"a temple or source has level {least}", message=f"{needs}; the best is {power}.")
        laboratories = (now.level(None, "laboratory"), now.sum_of_works("laboratory"), self.used["rented"])
        best = max(filter(None, laboratories), default=None)
        message = f"{what} takes a laboratory of that level, not {best}."
        self.require(best >= level if best else None, f"a laboratory has level {level}", message=message)
        if (own := self.domain.row.number("caster_level")) is not None and own < level:
            self.violation(f"{what} is beyond a caster of level {own}.", sure=False)


class CastSpell(BirthrightHandler):
    order: CastOrder

    def check_slot(self) -> None:
        self.is_minor = self.order.in_battle
        super().check_slot()

    def check_order(self) -> None:
        spell = self.pack.catalogue["spell"].get(self.order.spell or "")
        self.details["thing"] = spell.name if spell else "a spell"
        self.pay_for_action()
        if self.order.in_battle:
            _require_any(self, "feats", [self.pack.catalogue["feat"]["battle-caster"]])
            if spell is None or not spell.traits.get("battle", True):
                self.violation("That is not among the spells that affect whole units.", sure=spell is not None)
