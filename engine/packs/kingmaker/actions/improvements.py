"""The Improvement phase: claims, buildings, roads and the works of a hex."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil

from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.handler import KingmakerHandler, as_bp
from engine.packs.kingmaker.ids import STATISTICS, ActionId
from engine.packs.kingmaker.reading.figures import site_in
from engine.resolve.priced import set_balance
from engine.rules.catalogue import Thing, format_number, money
from grammar.inflection import with_article

_NOUNS: dict[str, str] = {
    ActionId.BUILD: "buildings",
    ActionId.DEVELOP: "farms and other works",
    ActionId.ROAD: "roads",
    ActionId.CLAIM: "claims",
}
WealthAndLabor = tuple[Fraction, Fraction]


def _exactly(value: float) -> Fraction:
    return Fraction(str(value))


class ImprovementStep(KingmakerHandler):
    """Checks an improvement's allowance and price. `due` is what the kingdom must pay for it, if that is known.

    `kind` is its part of the catalogue, and `limits` the entry of `[figures]` that limits its Labor.
    """

    kind, limits = "work", "hex"
    due: Fraction | None = None

    @property
    def thing(self) -> Thing:
        name = self.action.thing or "Hex"
        return self.pack.catalogue[self.kind].get(name) or Thing(name, self.kind, name, (), None, {})

    @property
    def site(self) -> str | None:
        return site_in(self.facts.words)

    @property
    def hex_names(self) -> list[str]:
        return [str(site.about) for site in self.facts.named("site")]

    @property
    def count(self) -> int:
        words = self.facts.words
        index = next((n for n, word in enumerate(words) if word.is_a("BUILDING", "WORK", "HEX")), 0)
        if index and words[index - 1].is_a("QUANTITY") and words[index - 1].value:
            return words[index - 1].value
        is_plural = self.action.id != ActionId.BUILD and words[index].key.endswith("s")
        return max(1, len(set(self.hex_names))) if is_plural or self.action.id == ActionId.CLAIM else 1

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
        elif (count := self.tally.used[step] + self.count) > most:
            message = f"That makes {count} {_NOUNS[step]} this month, and the allowance is {most}."
            self.violation(message, code="over-limit")

    def _splits(self) -> Iterator[WealthAndLabor]:
        """Yields each way to read what is paid. An extra Wealth for quality may or may not be in the sum before it."""
        wealth, labor = ([f.value for f in self.facts.sums(name)] or [Fraction(0)] for name in ("wealth", "labor"))
        if self.facts.sums("wealth", "labor"):
            yield from reversed(list(zip(wealth, labor, strict=False)))
            yield from ((each, labor[-1]) for each in (*wealth, sum(wealth, Fraction(0))) if len(wealth) > len(labor))

    def _posted_prices(self) -> list[Fraction]:
        points = set(self.facts.sums("bp"))
        bare = {f for f in self.facts.named("number") if f.follows("HALF", "BOOK")}
        return [f.value for f in self.facts.figures if f in points or f in bare]

    def _full_price(self) -> Fraction | None:
        """Returns the full price: by the GM, by the rules, or failing both by the post."""
        posted, thing = self._posted_prices(), self.thing
        if thing.price or self.prices_row(thing.name).number("bp") is not None:
            price = (self.price_of(thing) or {}).get("bp", Fraction(0))
            gives_both = len(posted) > 1 and posted[0] == 2 * posted[1] and self.count == 1
            if gives_both and price not in posted and not self.quality_surcharge(price):
                self.warn(f"{thing.name} is priced at {as_bp(price)}, not {as_bp(posted[0])}.", "wrong-price")
            return price
        self.price_of(thing)  # Asks the GM for it.
        paid = next((sum(split) for split in self._splits()), None)
        called_full = self.facts.has("BOOK") or "private" in self.facts.cues
        is_full = called_full or (posted and self.quality_surcharge(posted[0]))
        is_share = len(set(posted)) == 1 and paid in (None, *posted) and not is_full
        return None if not posted or is_share or self.count > 1 else max(posted)

    def _dues(self, price: Fraction) -> list[Fraction]:
        """Returns each sum that the post may rightly pay. That may cover the unpaid orders before it on its line."""
        due = self.due = (price * self.share + self.quality_surcharge(price)) * self.count
        on_line = (step for step in self.tally.done_of(ImprovementStep) if step.action.text == self.action.text)
        earlier = [step.due for step in on_line if step.due and step.facts.is_empty]
        months = self.thing.traits.get("months") if "instalment" in self.facts.cues else None
        return [due, Fraction(ceil(due)), due / self.count, due + sum(earlier), *([due / months] if months else ())]

    def _price_in_words(self, price: Fraction) -> str:
        how = "half of its price" if self.share < 1 else "its full price"
        change = self.quality_surcharge(price)
        quality = f", {'plus' if change > 0 else 'less'} {format_number(abs(change))} for quality" if change else ""
        return f"{how} of {as_bp(price)}{quality}"

    def _pay(self) -> None:
        price, name, posted = self._full_price(), self.thing.name, self._posted_prices()
        dues = [] if price is None else self._dues(price)
        splits = list(self._splits())
        split = next((split for split in splits if sum(split) in dues), next(iter(splits), None))
        paid = split[0] + split[1] if split else posted[-1] if posted else None
        only_quotes = any(each in dues for each in posted) or (posted == [price] and not self.facts.has("PAY"))
        if price is not None and paid is not None and paid not in dues and (split or not only_quotes):
            pays = f"The kingdom pays {as_bp(dues[0])} for {name} ({self._price_in_words(price)})"
            self.violation(f"{pays}, but the post pays {as_bp(paid)}.", sure=False, code="wrong-price")
        self._charge_split(split)

    def _charge_split(self, split: WealthAndLabor | None) -> None:
        if split is None:
            self.unchecked.append("how much of the cost is Wealth, and how much Labor")
            self.state.uncertain |= {"wealth", "labor"}
            message = "The post does not say how much Wealth and Labor it pays, so the treasury is now unknown."
            self.add_finding("order-unclear", "info", message)
            return
        (wealth, labor), name = split, self.thing.name
        if labor > (ratio := self.figures[self.limits]["labor_to_wealth"]) * wealth:
            paid = f"{name} is paid with {format_number(wealth)} Wealth and {format_number(labor)} Labor"
            self.violation(f"{paid}, but the limit is {ratio} Labor to 1 Wealth.", code="over-limit")
        self.charge(name, money({"wealth": wealth, "labor": labor}))

    def _compare_effects(self, of_quality: dict[str, int]) -> None:
        """Compares the effects that the post claims with the rules', and sets the change in Unrest."""
        gives = self.thing.traits.get("gives")
        for effect in (effect for effect in self.facts.named("effect") if effect.about):
            stat = str(effect.about)
            own, quality = (gives or {}).get(stat, 0), of_quality.get(stat, 0)
            known = gives is not None or (quality and (effect.near("LASTING") or len(self.facts.named("effect")) == 1))
            if known and effect.value not in {own, quality, own + quality, own * self.count} - {0}:
                self.warn(f"{self.thing.name} gives {own + quality:+} {stat.title()} here, not {int(effect.value):+}.")
        if gives is None:
            self.unrest_change = self.posted_unrest_change() or 0
            if self.action.id == ActionId.BUILD and not self.unrest_change:
                self.state.uncertain.add("unrest")
        elif change := gives.get("unrest", 0):
            self.unrest_change = change
            if self.kingdom.number("unrest") and not self.facts.named("unrest"):
                self.state.uncertain.add("unrest")
            self.compare_unrest(self.thing.name, change)

    def check(self) -> None:
        self._check_allowance()
        self._pay()
        name = self.thing.name
        self.details |= {
            "thing": f"{name} ×{self.count}" if self.count > 1 else with_article(name),
            "site": f" in {self.site}" if self.site else "",
            "paid": f" for {self.format_price(self.cost)}" if self.cost else "",
        }

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        self.tally.used[self.action.id] += self.count
        if self.cost is None and not self.is_single_post:
            set_balance(writer, self.kingdom, "wealth", None)
        for stat, amount in self.thing.traits.get("gives", {}).items():
            if stat in STATISTICS:
                writer.add(self.kingdom, stat, amount * self.count)


class ClaimHex(ImprovementStep):
    def check(self) -> None:
        super().check()
        self.details["thing"] = " and ".join(self.hex_names) or ("a hex" if self.count == 1 else f"{self.count} hexes")

    def _pay(self) -> None:
        """Charges the claim. The rules set no limit on its Labor, and a bare sum of BP comes from the treasury."""
        wealth, labor = self.facts.first_sum("wealth", "bp"), self.facts.first_sum("labor")
        if wealth is None and labor is None:
            price = self.price_of(self.thing)
            wealth = price.get("bp", Fraction(0)) * self.count if price is not None else None
            self.state.uncertain.add("wealth")
        if wealth is not None or labor is not None:
            split = self.facts.first_sum("wealth") if labor else wealth
            self.charge("The claim", money({"wealth": split, "labor": labor}))

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        writer.add(self.kingdom, "size", self.count)
        for row in (writer.ledger.find("hexes", (name,)) for name in self.hex_names[: self.count]):
            if writer.sure and not writer.ledger.has(row):
                writer.set(row, "works", None)


class BuildInCity(ImprovementStep):
    kind, limits = "building", "city"

    @property
    def share(self) -> Fraction:
        private = "private" in self.facts.cues and "public" not in self.facts.cues
        return Fraction(1) if private else _exactly(self.figures["city"]["share"])

    @property
    def quality(self) -> str | None:
        cues, tenth = self.facts.cues, any(f.value in (10, -10) for f in self.facts.named("percent"))
        effects = {(f.about, f.value > 0) for f in self.facts.named("effect") if f.near("LASTING") or self.thing.traits}
        if "shoddy" in cues or ("fine" not in cues and ("economy", False) in effects):
            return "shoddy"
        extra = self.facts.has("EXTRA") and (tenth or any(f.near("EXTRA") for f in self.facts.sums("bp", "wealth")))
        return "fine" if "fine" in cues or extra or ("loyalty", True) in effects else None

    def quality_surcharge(self, price: Fraction) -> Fraction:
        step = Fraction(max(1, ceil(price * _exactly(self.figures["quality"]["share"]))))
        return {"fine": step, "shoddy": -step}.get(self.quality or "", Fraction(0))

    def check(self) -> None:
        super().check()
        quality = self.quality
        self._compare_effects(self.figures["quality"][quality] if quality else {})
        if quality == "shoddy" and "no_penalty" in self.facts.cues:
            self.warn("Saving on a building gives a penalty to Economy for a time.")
        elif quality and "permanent" in self.facts.cues and len(self.facts.named("effect")) == 1:
            self.warn("The modifier for a building's quality is temporary.")
        self.details["quality"] = f", {'above' if quality == 'fine' else 'below'} average in quality" if quality else ""

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        name = f"{self.thing.name} ({self.quality})" if self.quality else self.thing.name
        if self.site:
            city = writer.ledger.find("cities", (self.site,))
            alike = sum(item.startswith(self.thing.name) for item in city.items("buildings"))
            writer.add_item(city, "buildings", f"{name} {alike + 1}" if alike else name)
        for stat, value in self.figures["quality"][self.quality].items() if self.quality else ():
            self.add_modifier(writer, name + self.details["site"], stat, value)


class DevelopHex(ImprovementStep):
    """Builds a road or another work in a hex. `becomes` is the terrain that terraforming will make."""

    becomes: str | None = None

    @property
    def hexes(self) -> list[Row]:
        sites = self.hex_names[: self.count] or [self.site or ""]
        return [self.state.closing.find("hexes", (site,)) for site in sites if site]

    @property
    def _exclusive_names(self) -> dict[str, str]:
        return {work.id: work.name for work in self.pack.catalogue["work"].values() if work.traits.get("exclusive")}

    def _rival_works(self) -> Iterator[str]:
        """Yields the farms, mines and camps that the ledger has on the hex, or that the order says are there."""
        exclusive = self._exclusive_names
        yield from (name for row in self.hexes for name in exclusive.values() if row.has_item("works", name))
        words = self.facts.words
        for index, word in enumerate(words if len(set(self.hex_names)) < 2 else ()):
            if not word.is_a("WORK"):
                continue
            near = words[max(0, index - 5) : index + 4]
            there = any(w.is_a("HAVE", "OUR") or w.key in ("same", "top") for w in near)
            apart = any(w.is_a("NEAR", "DENIES", "ALLOWED", "ACTION_WORD") and not w.is_a("FROM") for w in near)
            if word.means("WORK") in exclusive.keys() - {self.thing.id} and there and not apart:
                yield exclusive[str(word.means("WORK"))]

    def _check_terraforming(self) -> None:
        traits, words = self.thing.traits, self.facts.words
        terrains = list(dict.fromkeys(terrain for word in words if (terrain := word.means("TERRAIN"))))
        if any(word.key.startswith("plant") for word in words) and terrains[:1] == ["forest"]:
            terrains.reverse()
        known = next((row.text("terrain") for row in self.hexes), None)
        if len(terrains) == 1 and known and known.casefold() not in terrains:
            terrains.insert(0, known.casefold())
        if len(terrains) > 1:
            self.becomes = terrains[1]
            if terrains[1] not in traits["turns"].get(terrains[0], ()):
                self.violation(f"Terraforming cannot turn {terrains[0]} into {terrains[1]}.")
        now = self.kingdom.number("month")
        spans = [f.value for f in self.facts.named("months") if not f.near("LEFT")][:1]
        ends = [f.value - now + 1 for f in self.facts.named("month") if now and f.value > now]
        if span := next((span for span in (*spans, *ends[-1:]) if span < traits["months"]), None):
            self.warn(f"Terraforming takes {traits['months']} months, not {format_number(span)}.")
        self.sentence_key, self.details["months"] = "begun", str(traits["months"])

    def check(self) -> None:
        super().check()
        traits = self.thing.traits
        self._compare_effects({})
        if "hexes" in self.opening.kept:
            unlisted = (row for row in self.hexes if not self.state.closing.has(row))
            self.unchecked += [f"whether the kingdom holds {row.name}, which is not in Hexes" for row in unlisted]
        needs_room = traits.get("exclusive") and "replacing" not in self.facts.cues
        if needs_room and (rival := next(self._rival_works(), None)):
            self.violation(f"The hex has a {rival} already, and it can hold only one farm, mine or camp.")
        if "months" in traits:
            self._check_terraforming()
        most = max((f.value for f in self.facts.named("hexes")), default=0)
        if "hexes" in traits and most > traits["hexes"]:
            self.warn(f"A {self.thing.name} opens {traits['hexes']} hexes of river, not {format_number(most)}.")

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        for row in self.hexes:
            if months := self.thing.traits.get("months"):
                writer.set_known(row, becomes=self.becomes, ready=self.state.round + months)
                continue
            if self.thing.traits.get("exclusive"):
                for name in self._exclusive_names.values():
                    writer.remove_item(row, "works", name)
            writer.add_item(row, "works", self.thing.name)
