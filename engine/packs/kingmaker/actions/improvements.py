"""The Improvement phase: claims, buildings, roads and the works of a hex."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import ceil

from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.handler import KingmakerHandler, as_bp
from engine.packs.kingmaker.ids import STATISTICS, ActionId
from engine.packs.kingmaker.orders import BuildOrder, ImprovementOrder, Payment, Quality, WorkOrder
from engine.resolve.priced import set_balance
from engine.rules.catalogue import Thing, format_number, money
from grammar.inflection import listed, with_article

_NOUNS: dict[str, str] = {
    ActionId.BUILD: "buildings",
    ActionId.DEVELOP: "farms and other works",
    ActionId.ROAD: "roads",
    ActionId.CLAIM: "claims",
}


def _exactly(value: float) -> Fraction:
    return Fraction(str(value))


class ImprovementStep(KingmakerHandler):
    """Checks an improvement's allowance and price. `due` is what the kingdom must pay for it, if that is known.

    `kind` is its part of the catalogue, and `limits` the entry of `[figures]` that limits its Labor.
    """

    order: ImprovementOrder
    kind, limits = "work", "hex"
    due: Fraction | None = None

    @property
    def thing(self) -> Thing:
        name = self.action.thing or "Hex"
        thing = self.pack.catalogue[self.kind].get(name) or Thing(name, self.kind, name, (), None, {})
        gms_name = self.prices_row(thing.name).name
        is_renamed = self.kind == "building" and gms_name.casefold() in thing.aliases
        return replace(thing, name=gms_name) if is_renamed else thing

    @property
    def share(self) -> Fraction:
        """The share of the full price that the kingdom pays."""
        halved = self.pack.chosen("halve_hex_costs") == "true" and self.action.id != ActionId.CLAIM
        return _exactly(self.figures["city"]["share"]) if halved else Fraction(1)

    def quality_surcharge(self, price: Fraction) -> Fraction:
        """Returns what a building's quality adds to the cost, or takes off it."""
        return Fraction(0)

    def _check_allowance(self) -> None:
        step, size = self.action.id, self.state.opening_kingdom.number("size")
        most = self.kingdom.number(step)
        if most is None and size:
            reached = [row for row in self.preset("allowances") or () if row["size"] <= size]
            most = reached[-1].get(step) if reached else None
        if most is None:
            self.unchecked.append(f"how many {_NOUNS[step]} Table 2-1 allows a month")
        elif (count := self.tally.used[step] + 1) > most:
            message = f"That makes {count} {_NOUNS[step]} this month, and the allowance is {most}."
            self.violation(message, code="over-limit")

    def _full_price(self) -> Fraction | None:
        """Returns the full price: by the GM, by the rules, or failing both by the post."""
        posted, thing = self.order.prices, self.thing
        if thing.price or self.prices_row(thing.name).number("bp") is not None:
            price = (self.price_of(thing) or {}).get("bp", Fraction(0))
            gives_both = len(posted) > 1 and posted[0] == 2 * posted[1] and self.order.batch == 1
            if gives_both and price not in posted and not self.quality_surcharge(price):
                self.warn(f"{thing.name} is priced at {as_bp(price)}, not {as_bp(posted[0])}.", "wrong-price")
            return price
        self.price_of(thing)  # Asks the GM for it.
        paid = next((payment.total for payment in self.order.payments if payment.names_wealth), None)
        is_full = self.order.gives_full_price or (posted and self.quality_surcharge(posted[0]))
        is_share = len(set(posted)) == 1 and paid in (None, *posted) and not is_full
        return None if not posted or is_share or self.order.batch > 1 else max(posted)

    def _dues(self, price: Fraction) -> list[Fraction]:
        """Returns each sum that the post may rightly pay. That may cover the unpaid orders before it on its line."""
        due = self.due = price * self.share + self.quality_surcharge(price)
        on_line = (step for step in self.tally.done_of(ImprovementStep) if step.action.text == self.action.text)
        earlier = [step.due for step in on_line if step.due and not (step.order.payments or step.order.prices)]
        months = self.thing.traits.get("months") if self.order.is_instalment else None
        return [due, Fraction(ceil(due)), due * self.order.batch, due + sum(earlier), due / (months or 1)]

    def _price_in_words(self, price: Fraction) -> str:
        how = "half of its price" if self.share < 1 else "its full price"
        change = self.quality_surcharge(price)
        quality = f", {'plus' if change > 0 else 'less'} {format_number(abs(change))} for quality" if change else ""
        return f"{how} of {as_bp(price)}{quality}"

    def _pay(self) -> None:
        price, name, posted = self._full_price(), self.thing.name, self.order.prices
        dues = [] if price is None else self._dues(price)
        payments = [each for each in self.order.payments if each.names_wealth or each.total in dues]
        split = next((payment for payment in payments if payment.total in dues), next(iter(payments), None))
        paid = split.total if split else posted[-1] if posted else None
        only_quotes = any(each in dues for each in posted) or (posted == (price,) and not self.order.says_paid)
        if price is not None and paid is not None and paid not in dues and (split or not only_quotes):
            pays = f"The kingdom pays {as_bp(dues[0])} for {name} ({self._price_in_words(price)})"
            self.violation(f"{pays}, but the post pays {as_bp(paid)}.", sure=False, code="wrong-price")
        self._charge_split(split and self._own_part(split, self.due))

    def _own_part(self, payment: Payment, due: Fraction | None) -> Payment:
        """Returns its part of what is paid for a batch, unless that sum is just the price of one."""
        batch = 1 if payment.total == due else self.order.batch
        return replace(payment, wealth=payment.wealth / batch, labor=payment.labor / batch)

    def _charge_split(self, split: Payment | None) -> None:
        if split is None:
            self.unchecked.append("how much of the cost is Wealth, and how much Labor")
            self.state.uncertain |= {"wealth", "labor"}
            message = "The post does not say how much Wealth and Labor it pays, so the treasury is now unknown."
            self.add_finding("order-unclear", "info", message)
            return
        wealth, labor, name = split.wealth, split.labor, self.thing.name
        if labor > (ratio := self.figures[self.limits]["labor_to_wealth"]) * wealth:
            paid = f"{name} would be paid with {format_number(wealth)} Wealth and {format_number(labor)} Labor"
            self.violation(f"{paid}, but the limit is {ratio} Labor to 1 Wealth.", code="over-limit")
        self.charge(name, money({"wealth": wealth, "labor": labor}))

    def _compare_effects(self, of_quality: dict[str, int]) -> None:
        """Compares the effects that the post claims with the rules', and sets the change in Unrest."""
        gives = self.thing.traits.get("gives")
        for effect in (effect for effect in self.order.effects if effect.stat):
            stat = str(effect.stat)
            own, quality = (gives or {}).get(stat, 0), of_quality.get(stat, 0)
            known = gives is not None or (quality and (effect.is_lasting or len(self.order.effects) == 1))
            if known and effect.value not in {own, quality, own + quality, own * self.order.batch} - {0}:
                self.warn(f"{self.thing.name} gives {own + quality:+} {stat.title()} here, not {effect.value:+}.")
        if gives is None:
            self.unrest_change = self.posted_unrest_change() or 0
            if self.action.id == ActionId.BUILD and not self.unrest_change:
                self.state.uncertain.add("unrest")
        elif change := gives.get("unrest", 0):
            self.unrest_change = change
            if self.kingdom.number("unrest") and self.order.unrest_to is self.order.unrest_by is None:
                self.state.uncertain.add("unrest")
            self.compare_unrest(self.thing.name, change)

    def _approved_effects(self) -> dict[str, int]:
        """Returns what the post says that it adds to the statistics, where the rules do not say, if the GM agrees."""
        effects = (each for each in self.order.effects if not each.is_lasting and self.won)
        known = [stat for stat in STATISTICS if self.kingdom.number(stat) is not None]
        if not (posted := {each.stat: each.value for each in effects if each.stat and each.stat in known}):
            return {}
        gives = listed(f"{value:+} {stat.title()}" for stat, value in posted.items())
        text = (
            f"The post says that {self.details['thing']}{self.details['site']} gives {gives}. Add that to the kingdom?"
        )
        return posted if self.state.gm_requests.confirm(("effects", *self.key), text) else {}

    def check(self) -> None:
        self._check_allowance()
        self._pay()
        name = self.thing.name
        self.details |= {
            "thing": with_article(name),
            "site": f" in {self.order.site}" if self.order.site else "",
            "paid": f" for {self.format_price(self.cost)}" if self.cost else "",
        }
        if self.action.id in (ActionId.BUILD, ActionId.DEVELOP) and self.action.thing:
            self.details["aimed"] = f" for {self.details['thing']}{self.details['site']}"

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        self.tally.used[self.action.id] += 1
        if self.cost is None and not self.is_single_post:
            set_balance(writer, self.kingdom, "wealth", None)
        for stat, amount in (self.thing.traits.get("gives") or self._approved_effects()).items():
            if stat in STATISTICS:
                writer.add(self.kingdom, stat, amount)


class ClaimHex(ImprovementStep):
    def check(self) -> None:
        super().check()
        if self.order.is_site_a_hex and self.state.closing.has(
            self.state.closing.find("hexes", (str(self.order.site),))
        ):
            self.violation(f"The kingdom holds {self.order.site} already.", sure=False)
        self.details["thing"] = str(self.order.site) if self.order.is_site_a_hex else "a hex"

    def _pay(self) -> None:
        """Charges the claim. The rules set no limit on its Labor."""
        if self.order.payments:
            paid = self._own_part(self.order.payments[0], None)
            self.charge("The claim", money({"wealth": paid.wealth, "labor": paid.labor}))
            return
        self.state.uncertain.add("wealth")
        if (price := self.price_of(self.thing)) is not None:
            self.charge("The claim", money({"wealth": price.get("bp")}))

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        writer.add(self.kingdom, "size", 1)
        if self.order.site and self.order.is_site_a_hex and writer.sure:
            row = writer.ledger.find("hexes", (self.order.site,))
            if not writer.ledger.has(row):
                writer.set(row, "works", None)


class BuildInCity(ImprovementStep):
    order: BuildOrder
    kind, limits = "building", "city"

    @property
    def share(self) -> Fraction:
        return Fraction(1) if self.order.is_private else _exactly(self.figures["city"]["share"])

    @property
    def quality(self) -> Quality | None:
        """The quality that the post names, or else the one whose effect it takes."""
        effects = {(each.stat, each.value > 0) for each in self.order.effects if each.is_lasting or self.thing.traits}
        signs = {("economy", False): Quality.SHODDY, ("loyalty", True): Quality.FINE}
        return self.order.quality or next((quality for sign, quality in signs.items() if sign in effects), None)

    def quality_surcharge(self, price: Fraction) -> Fraction:
        step = Fraction(max(1, ceil(price * _exactly(self.figures["quality"]["share"]))))
        return {Quality.FINE: step, Quality.SHODDY: -step, None: Fraction(0)}[self.quality]

    def check(self) -> None:
        super().check()
        quality = self.quality
        self._compare_effects(self.figures["quality"][quality] if quality else {})
        if quality is Quality.SHODDY and self.order.denies_penalty:
            self.warn("Saving on a building gives a penalty to Economy for a time.")
        elif quality and self.order.is_effect_permanent:
            self.warn("The modifier for a building's quality is temporary.")
        self.details["quality"] = f", {'above' if quality == 'fine' else 'below'} average in quality" if quality else ""

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        name = f"{self.thing.name} ({self.quality})" if self.quality else self.thing.name
        if self.order.site:
            city = writer.ledger.find("cities", (self.order.site,))
            writer.add_another(city, "buildings", name)
        for stat, value in self.figures["quality"][self.quality].items() if self.quality else ():
            self.add_modifier(writer, name + self.details["site"], stat, value)


class DevelopHex(ImprovementStep):
    """Builds a road or another work in a hex. `becomes` is the terrain that terraforming will make."""

    order: WorkOrder
    becomes: str | None = None

    @property
    def hexes(self) -> list[Row]:
        return [self.state.closing.find("hexes", (self.order.site,))] if self.order.site else []

    @property
    def _exclusive_names(self) -> dict[str, str]:
        return {work.id: work.name for work in self.pack.catalogue["work"].values() if work.traits.get("exclusive")}

    def _rival_works(self) -> Iterator[str]:
        """Yields the farms, mines and camps that the ledger has on the hex, or that the order says are there."""
        exclusive = self._exclusive_names
        yield from (name for row in self.hexes for name in exclusive.values() if row.has_item("works", name))
        yield from (exclusive[work] for work in self.order.standing_works if work in exclusive.keys() - {self.thing.id})

    def _check_terraforming(self) -> None:
        traits, terrains = self.thing.traits, list(self.order.terrains)
        known = next((row.text("terrain") for row in self.hexes), None)
        if len(terrains) == 1 and known and known.casefold() not in terrains:
            terrains.insert(0, known.casefold())
        if len(terrains) > 1:
            self.becomes = terrains[1]
            if terrains[1] not in traits["turns"].get(terrains[0], ()):
                self.violation(f"Terraforming cannot turn {terrains[0]} into {terrains[1]}.")
        now, last = self.kingdom.number("month"), self.order.last_month
        spans = (self.order.months, last - now + 1 if now and last and last > now else None)
        if span := next((span for span in spans if span and span < traits["months"]), None):
            self.warn(f"Terraforming takes {traits['months']} months, not {format_number(span)}.")
        self.sentence_key, self.details["months"] = "begun", str(traits["months"])

    def check(self) -> None:
        super().check()
        traits = self.thing.traits
        self._compare_effects({})
        if "hexes" in self.opening.kept:
            unlisted = (row for row in self.hexes if not self.state.closing.has(row))
            self.unchecked += [f"whether the kingdom holds {row.name}, which is not in Hexes" for row in unlisted]
        needs_room = traits.get("exclusive") and not self.order.replaces_work
        if needs_room and (rival := next(self._rival_works(), None)):
            self.violation(f"The hex has a {rival} already, and it can hold only one farm, mine or camp.")
        elif "months" in traits and any(row.text("becomes") for row in self.hexes) and not self.order.is_instalment:
            self.violation(f"{self.order.site} is being terraformed already.", sure=False)
        elif self.order.is_site_a_hex and any(row.has_item("works", self.thing.name) for row in self.hexes):
            self.violation(f"{self.order.site} has {with_article(self.thing.name)} already.", sure=False)
        if "months" in traits:
            self._check_terraforming()
        most = self.order.river_hexes
        if "hexes" in traits and most > traits["hexes"]:
            self.warn(f"A {self.thing.name} opens {traits['hexes']} hexes of river, not {format_number(most)}.")

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        for row in self.hexes:
            if months := self.thing.traits.get("months"):
                is_under_way = row.text("becomes") and self.order.is_instalment
                writer.set_known(row, becomes=self.becomes, ready=None if is_under_way else self.state.round + months)
                continue
            if self.thing.traits.get("exclusive"):
                for name in self._exclusive_names.values():
                    writer.remove_item(row, "works", name)
            writer.add_item(row, "works", self.thing.name)
