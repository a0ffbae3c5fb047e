"""The Improvement phase: claims, buildings, roads and the works of a hex."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil

from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.reading.figures import site_in
from engine.resolve.priced import PRICES, set_balance
from engine.rules.catalogue import Thing, figure, money

_NOUNS = {"build": "buildings", "develop": "farms and other works", "road": "roads", "claim": "claims"}
Split = tuple[Fraction, Fraction]


def _share(value: float) -> Fraction:
    return Fraction(str(value))


class Improvement(KingmakerHandler):
    """`due` is what the kingdom owes for it, if that is known."""

    kind, limits = "work", "hex"
    due: Fraction | None = None

    @property
    def thing(self) -> Thing:
        name = self.action.thing or "Hex"
        return self.pack.catalogue[self.kind].get(name) or Thing(name, self.kind, name, (), None, {})

    @property
    def site(self) -> str | None:
        return site_in(self.told.words)

    @property
    def count(self) -> int:
        words = self.told.words
        index = next((n for n, word in enumerate(words) if word.is_a("BUILDING", "WORK", "HEX")), 0)
        if index and words[index - 1].is_a("QUANTITY") and words[index - 1].value:
            return words[index - 1].value
        several = self.action.id == "claim" or (self.action.id != "build" and words[index].key.endswith("s"))
        return max(1, len({site.about for site in self.told.named("site")})) if several else 1

    @property
    def share(self) -> Fraction:
        halved = self.pack.chosen("halve_hex_costs") == "true" and self.action.id != "claim"
        return _share(self.rule("city")["share"]) if halved else Fraction(1)

    def adjustment(self, price: Fraction) -> Fraction:
        return Fraction(0)

    def _within_allowance(self) -> None:
        step, size = self.action.id, self.state.opening_kingdom.number("size")
        most = self.paying_row.number(step)
        if most is None and size:
            most = next(
                (row.get(step) for row in reversed(self.preset("allowances") or ()) if row["size"] <= size), None
            )
        if most is None:
            self.unchecked.append(f"how many {_NOUNS[step]} Table 2-1 allows a month")
        elif (count := self.tally.used[step] + self.count) > most:
            self.violation(
                f"That makes {count} {_NOUNS[step]} this month, and the allowance is {most}.", code="over-limit"
            )

    def _splits(self) -> Iterator[Split]:
        """The ways to read what is paid. An extra Wealth for quality may or may not be in the sum before it."""
        wealth, labor = ([f.value for f in self.told.sums(name)] or [Fraction(0)] for name in ("wealth", "labor"))
        if self.told.sums("wealth", "labor"):
            yield from reversed(list(zip(wealth, labor, strict=False)))
            yield from ((each, labor[-1]) for each in (*wealth, sum(wealth, Fraction(0))) if len(wealth) > len(labor))

    def _posted_prices(self) -> list[Fraction]:
        points = set(self.told.sums("bp"))
        named = [f for f in self.told.figures if f in points or (f.name == "number" and f.follows("HALF", "BOOK"))]
        return [f.value for f in named]

    def _price(self) -> Fraction | None:
        """The full price: by the GM, by the rules, or failing both by the post."""
        posted, thing = self._posted_prices(), self.thing
        if thing.price or self.opening.find(PRICES, (thing.name,)).number("bp") is not None:
            price = (self.price_of(thing) or {}).get("bp", Fraction(0))
            listed = len(posted) > 1 and posted[0] == 2 * posted[1] and self.count == 1
            if listed and price not in posted and not self.adjustment(price):
                self.add_finding(
                    "wrong-price", "warning", f"{thing.name} is priced at {self.bp(price)}, not {self.bp(posted[0])}."
                )
            return price
        self.price_of(thing)
        paid = next((sum(split) for split in self._splits()), None)
        marked = self.told.has("BOOK") or "private" in self.told.says or bool(posted and self.adjustment(posted[0]))
        is_share = len(set(posted)) == 1 and paid in (None, *posted) and not marked
        return None if not posted or is_share or self.count > 1 else max(posted)

    def _dues(self, price: Fraction) -> list[Fraction]:
        """A payment may also cover the unpaid orders before it on its line."""
        due = self.due = (price * self.share + self.adjustment(price)) * self.count
        earlier = [
            step.due
            for step in self.tally.done
            if isinstance(step, Improvement) and step.due and step.action.text == self.action.text and step.told.is_idle
        ]
        months = self.thing.traits.get("months") if "instalment" in self.told.says else None
        return [due, Fraction(ceil(due)), due / self.count, due + sum(earlier), *([due / months] if months else ())]

    def _why(self, price: Fraction) -> str:
        how = "half of its price" if self.share < 1 else "its full price"
        change = self.adjustment(price)
        return (
            f"{how} of {self.bp(price)}"
            + f", {'plus' if change > 0 else 'less'} {figure(abs(change))} for quality" * bool(change)
        )

    def _pay(self) -> None:
        price, name, posted = self._price(), self.thing.name, self._posted_prices()
        dues = [] if price is None else self._dues(price)
        splits = list(self._splits())
        split = next((split for split in splits if sum(split) in dues), next(iter(splits), None))
        paid = split[0] + split[1] if split else posted[-1] if posted else None
        quoted = split is None and (
            any(each in dues for each in posted) or (posted == [price] and not self.told.has("PAY"))
        )
        if price is not None and paid is not None and paid not in dues and not quoted:
            owed = f"The kingdom pays {self.bp(dues[0])} for {name} ({self._why(price)})"
            self.violation(f"{owed}, but the post pays {self.bp(paid)}.", sure=False, code="wrong-price")
        if split is None:
            self.unchecked.append("how much of the cost is Wealth, and how much Labor")
            self.state.uncertain |= {"wealth", "labor"}
            message = "The post does not say how much Wealth and Labor it pays, so the treasury is now unknown."
            self.add_finding("order-unclear", "info", message)
            return
        wealth, labor = split
        if labor > (ratio := self.rule(self.limits)["labor_to_wealth"]) * wealth:
            paying = f"{figure(wealth)} Wealth and {figure(labor)} Labor"
            self.violation(
                f"{name} is paid with {paying}, but the limit is {ratio} Labor to 1 Wealth.", code="over-limit"
            )
        self.charge(name, money({"wealth": wealth, "labor": labor}))

    def _compare_gifts(self, more: dict[str, int]) -> None:
        gives = self.thing.traits.get("gives")
        for effect in (effect for effect in self.told.named("effect") if effect.about):
            stat = str(effect.about)
            own, quality = (gives or {}).get(stat, 0), more.get(stat, 0)
            known = gives is not None or (quality and (effect.near("LASTING") or len(self.told.named("effect")) == 1))
            if known and effect.value not in {own, quality, own + quality, own * self.count} - {0}:
                self.misstates(
                    f"{self.thing.name} gives {own + quality:+} {stat.title()} here, not {int(effect.value):+}."
                )
        if gives is None:
            self.unrest = self.posted_unrest() or 0
            self.state.uncertain |= {"unrest"} if self.action.id == "build" and not self.unrest else set()
        elif change := gives.get("unrest", 0):
            self.unrest = change
            self.state.uncertain |= (
                {"unrest"} if self.paying_row.number("unrest") and not self.told.named("unrest") else set()
            )
            self.compare_unrest(self.thing.name, change)

    def check(self) -> None:
        self._within_allowance()
        self._pay()
        name = self.thing.name
        self.details |= {
            "thing": f"{name} ×{self.count}" if self.count > 1 else f"{'an' if name[0] in 'AEIOU' else 'a'} {name}",
            "site": f" in {self.site}" if self.site else "",
            "paid": f" for {self.spell(self.cost)}" if self.cost else "",
        }

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        self.tally.used[self.action.id] += self.count
        if self.cost is None and self.turn.round is not None:
            set_balance(writer, self.paying_row, "wealth", None)
        for stat, amount in self.thing.traits.get("gives", {}).items():
            if stat in ("stability", "economy", "loyalty"):
                writer.add(self.paying_row, stat, amount * self.count)


class Claim(Improvement):
    def check(self) -> None:
        super().check()
        sites = [str(site.about) for site in self.told.named("site")]
        self.details["thing"] = " and ".join(sites) or ("a hex" if self.count == 1 else f"{self.count} hexes")

    def _pay(self) -> None:
        """The rules set no limit on the Labor in a claim, and a bare sum of BP comes from the treasury."""
        wealth, labor = self.told.first("wealth", "bp"), self.told.first("labor")
        if wealth is None and labor is None:
            price = self.price_of(self.thing)
            wealth = price.get("bp", Fraction(0)) * self.count if price is not None else None
            self.state.uncertain.add("wealth")
        if wealth is not None or labor is not None:
            split = self.told.first("wealth") if labor else wealth
            self.charge("The claim", money({"wealth": split, "labor": labor}))

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        writer.add(self.paying_row, "size", self.count)
        for row in (writer.ledger.find("hexes", (str(site.about),)) for site in self.told.named("site")[: self.count]):
            if writer.sure and not writer.ledger.has(row):
                writer.set(row, "works", None)


class Build(Improvement):
    kind, limits = "building", "city"

    @property
    def share(self) -> Fraction:
        private = "private" in self.told.says and "public" not in self.told.says
        return Fraction(1) if private else _share(self.rule("city")["share"])

    @property
    def quality(self) -> str | None:
        says, tenth = self.told.says, any(f.value in (10, -10) for f in self.told.named("percent"))
        effects = {(f.about, f.value > 0) for f in self.told.named("effect") if f.near("LASTING") or self.thing.traits}
        if "shoddy" in says or ("fine" not in says and ("economy", False) in effects):
            return "shoddy"
        extra = self.told.has("EXTRA") and (tenth or any(f.near("EXTRA") for f in self.told.sums("bp", "wealth")))
        return "fine" if "fine" in says or extra or ("loyalty", True) in effects else None

    def adjustment(self, price: Fraction) -> Fraction:
        step = Fraction(max(1, ceil(price * _share(self.rule("quality")["share"]))))
        return {"fine": step, "shoddy": -step}.get(self.quality or "", Fraction(0))

    def check(self) -> None:
        super().check()
        quality = self.quality
        self._compare_gifts(self.rule("quality")[quality] if quality else {})
        if quality == "shoddy" and "no_penalty" in self.told.says:
            self.misstates("Saving on a building gives a penalty to Economy for a time.")
        elif quality and "permanent" in self.told.says and len(self.told.named("effect")) == 1:
            self.misstates("The modifier for a building's quality is temporary.")
        self.details["quality"] = {"fine": ", above average in quality", "shoddy": ", below average in quality"}.get(
            quality or "", ""
        )

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        name = self.thing.name + f" ({self.quality})" * bool(self.quality)
        if self.site:
            city = writer.ledger.find("cities", (self.site,))
            twins = sum(item.startswith(self.thing.name) for item in city.items("buildings"))
            writer.include(city, "buildings", f"{name} {twins + 1}" if twins else name)
        for stat, value in self.rule("quality")[self.quality].items() if self.quality else ():
            self.add_modifier(writer, name + self.details["site"], stat, value)


class Develop(Improvement):
    becomes: str | None = None

    @property
    def hexes(self) -> list[Row]:
        sites = [str(site.about) for site in self.told.named("site")][: self.count] or [self.site or ""]
        return [self.state.closing.find("hexes", (site,)) for site in sites if site]

    def _rivals(self) -> Iterator[str]:
        """The works that the ledger has on the hex, and those that the order itself says are there."""
        exclusive = {
            work.id: work.name for work in self.pack.catalogue["work"].values() if work.traits.get("exclusive")
        }
        yield from (name for row in self.hexes for name in exclusive.values() if row.lists("works", name))
        words = self.told.words
        for index, word in enumerate(words if len({site.about for site in self.told.named("site")}) < 2 else ()):
            if not word.is_a("WORK"):
                continue
            near = words[max(0, index - 5) : index + 4]
            there = any(w.is_a("HAVE", "OUR") or w.key in ("same", "top") for w in near)
            apart = any(w.is_a("NEAR", "DENIES", "ALLOWED", "DEED") and not w.is_a("FROM") for w in near)
            if word.means("WORK") in exclusive.keys() - {self.thing.id} and there and not apart:
                yield exclusive[str(word.means("WORK"))]

    def _terraform(self) -> None:
        traits, words = self.thing.traits, self.told.words
        grounds = list(dict.fromkeys(ground for word in words if (ground := word.means("TERRAIN"))))
        if any(word.key.startswith("plant") for word in words) and grounds[:1] == ["forest"]:
            grounds.reverse()
        known = next((row.text("terrain") for row in self.hexes), None)
        if len(grounds) == 1 and known and known.casefold() not in grounds:
            grounds.insert(0, known.casefold())
        if len(grounds) > 1:
            self.becomes = grounds[1]
            if grounds[1] not in traits["turns"].get(grounds[0], ()):
                self.violation(f"Terraforming cannot turn {grounds[0]} into {grounds[1]}.", code="needs-unmet")
        now = self.paying_row.number("month")
        spans = [f.value for f in self.told.named("months") if not f.near("LEFT")][:1]
        ends = [f.value - now + 1 for f in self.told.named("month") if now and f.value > now]
        if span := next((span for span in (*spans, *ends[-1:]) if span < traits["months"]), None):
            self.misstates(f"Terraforming takes {traits['months']} months, not {figure(span)}.")
        self.sentence_key, self.details["months"] = "begun", str(traits["months"])

    def check(self) -> None:
        super().check()
        traits = self.thing.traits
        self._compare_gifts({})
        if "hexes" in self.opening.kept:
            unlisted = (row for row in self.hexes if not self.state.closing.has(row))
            self.unchecked += [f"whether the kingdom holds {row.name}, which is not in Hexes" for row in unlisted]
        if traits.get("exclusive") and "replacing" not in self.told.says and (rival := next(self._rivals(), None)):
            self.violation(
                f"The hex has a {rival} already, and it can hold only one farm, mine or camp.", code="needs-unmet"
            )
        if "months" in traits:
            self._terraform()
        if (
            "hexes" in traits
            and (most := max((f.value for f in self.told.named("hexes")), default=0)) > traits["hexes"]
        ):
            self.misstates(f"A {self.thing.name} opens {traits['hexes']} hexes of river, not {figure(most)}.")

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        for row in self.hexes:
            if months := self.thing.traits.get("months"):
                writer.fill(row, becomes=self.becomes, ready=self.state.round + months)
                continue
            for work in self.pack.catalogue["work"].values() if self.thing.traits.get("exclusive") else ():
                if work.traits.get("exclusive"):
                    writer.exclude(row, "works", work.name)
            writer.include(row, "works", self.thing.name)
