"""An action's DC by race and specialty, and the bonuses that its post claims."""

from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.ids import UNNAMED
from engine.packs.birthright.lookups.domain import Work
from engine.packs.birthright.reading.mentions import grade_at, troops
from engine.rules.catalogue import Thing

_AIDED = {
    "temple": ("rule_holding", "create_holding"),
    "research": ("research", "augment", "enchant"),
    "study": ("research", "augment", "enchant", "other"),
}


class Difficulty:
    def __init__(self, step: BirthrightHandler) -> None:
        self.step, self.order, self.domain = step, step.order, step.domain_at_start
        self.claimed = dict(step.order.modifiers)

    def compare(self, what: str, claimed: int | None, due: int | None) -> None:
        if claimed is not None and due is not None and claimed != due:
            self.step.add_finding("wrong-sum", "warning", f"{what} is {due}, but the post says {claimed}.")

    @property
    def race(self) -> int | None:
        rows = (self.step.site, self.domain.place(f"{UNNAMED} 1"))
        subjects = next((race for row in rows if row and (race := self.domain.kind_of("race", "race", row))), None)
        return self.domain.coexistence(subjects, self.order.says("other_nation"))

    @property
    def base(self) -> int | None:
        """As the post gives it: "base DC 10", "10 base", or the first term of "DC 10 + 2"."""
        clause = self.order.clause
        before = (at - 1 for at, w in enumerate(clause.words) if w.key == "base" and clause.is_at(at - 1, "QUANTITY"))
        summed = (
            f.value
            for f in clause.figures
            if f.about == "dc" and clause.is_at(f.end, "PLUS") and clause.where("EQUALS")
        )
        opened = (
            at + 1
            for at in clause.where("OPEN", "EQUALS")
            if clause.is_at(at + 1, "QUANTITY")
            and clause.is_at(at + 2, "PLUS")
            and clause.words[max(0, at - 2)].key == "dc"
        )
        found = [*(clause.words[at].value for at in (*before, *opened)), *summed]
        return self.order.number("base_dc") or next(iter(found), None)

    @property
    def posted(self) -> int | None:
        """The DC that the post ends on."""
        clause = self.order.clause
        thrown = next(iter(clause.where("THROW")), len(clause.words))
        figures = [
            f for f in clause.figures if f.about in ("dc", "base_dc") and not clause.is_at(f.end - 2, "PLUS", "MINUS")
        ]
        if not figures:
            return None
        last = figures[-1]
        end = next((f.start for f in clause.figures if f.about == "roll" and f.start > last.start), len(clause.words))
        ends = (
            at + 1
            for at in clause.where("EQUALS", "ARROW", "TOTAL_OF")
            if last.end <= at < min(end, thrown if thrown > last.end else end)
        )
        summed = [at for at in ends if clause.is_at(at, "QUANTITY") and not clause.is_at(at + 1, "PLUS", "GAUGE")]
        if summed:
            return clause.words[summed[-1]].value
        return None if last.about == "base_dc" or clause.is_at(last.end, "PLUS") else last.to or last.value

    def _bonus_of(self, thing: Thing) -> int | None:
        clause, action = self.order.clause, self.step.action.id
        aids = _AIDED.get(thing.traits.get("aids", ""))
        if aids and (
            action not in aids or (thing.traits["aids"] == "temple" and self.order.thing in ("law", "guild", "source"))
        ):
            return 0
        at = next(at for at, word in enumerate(clause.words) if word.means("WORK", "SPECIALTY") == thing.id)
        having = self.domain.having(thing.id)
        if (
            thing.id == "chapel"
            and self.step.sites
            and having
            and all(row and row.key != self.step.sites[0].key for _, row in having)
        ):
            return 0
        grade = next((work.grade for work, _ in having if work.grade), None) or grade_at(clause, at)
        found: int | None = Work(thing, grade).trait("bonus")
        return found

    def bonuses(self) -> None:
        catalogue, aid = self.step.pack.catalogue, self.step.pack.figures["aid"]
        ours = {thing.id for thing in self.step.specialties()}
        for source, value in self.claimed.items():
            thing = catalogue["work"].get(source) or catalogue["specialty"].get(source)
            if thing and source not in ours and (thing.kind == "work" or "bonus" in thing.traits):
                self.compare(f"The bonus of the {thing.name} to this action", abs(value), self._bonus_of(thing))
        if "spies" in self.claimed and abs(self.claimed["spies"]) > aid["spy"] * (self.order.number("spies") or 1):
            self.compare("A spy's bonus", abs(self.claimed["spies"]), aid["spy"])
        if "scouts" in self.claimed:
            units = next((n for kind, n, _ in troops(self.order.clause) if kind == "scouts" and n > 1), None)
            counted = (
                units
                or self.order.number("scouts")
                or self.order.number("units")
                or self.domain.row.number("scouts")
                or 1
            )
            if abs(self.claimed["scouts"]) > aid["scouts"] * counted:
                self.compare(f"The bonus of {counted} of Scouts", abs(self.claimed["scouts"]), aid["scouts"] * counted)

    def checked(self) -> int | None:
        """Compares the post's figures with the rules', and gives the DC if the GM has entered the base."""
        race, special = self.race, list(self.step.specialties())
        self.bonuses()
        self.compare("The racial modifier", self.claimed.get("race"), race)
        for thing in special:
            self.compare(
                f"The DC modifier of {thing.name}",
                self.claimed.get(thing.id, self.claimed.get("specialty")),
                thing.traits["dc"],
            )
        if race is None:
            self.step.unchecked.append("the racial modifier")
        added = (self.claimed.get("race", 0) if race is None else race) + sum(thing.traits["dc"] for thing in special)
        entered = self.step.listed(self.step.entry.rule.name).number("dc")
        base, posted = self.base if entered is None else entered, self.posted
        signed = [f.value for f in self.order.clause.figures if f.form == "signed"]
        # A post may take its bonuses and its RP off the DC.
        lowered = sum(value for value in signed if value < 0)
        if (
            base
            and posted is not None
            and posted != base + added + lowered
            and (race is not None or posted < base + added + lowered)
        ):
            others = sum(value for value in signed if value > 0) > added and posted > base + added + lowered
            self.compare("The DC", None if others or self.step.findings else posted, base + added)
        bare = next(
            (
                f.value
                for f in self.order.clause.figures
                if f.about == "dc" and self.order.clause.is_at(f.end - 2, "PLUS")
            ),
            None,
        )
        if not self.claimed and (race is not None or special):
            self.compare("The change to the DC", bare, added)
        return entered and entered + added
