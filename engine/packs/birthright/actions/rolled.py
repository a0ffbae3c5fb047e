"""The actions that are rolled against a DC, which race and specialty holdings raise."""

from engine.findings import Verdict
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.ids import UNNAMED, ActionId
from engine.packs.birthright.lookups.domain import Work
from engine.packs.birthright.reading.dcs import base_dc, final_dc
from engine.packs.birthright.reading.mentions import grade_at, troops_in
from engine.rules.catalogue import Thing

# By a work's `aids`, the actions that its bonus is for.
_AIDED = {
    "temple": (ActionId.RULE_HOLDING, ActionId.CREATE_HOLDING),
    "research": (ActionId.RESEARCH, ActionId.AUGMENT, ActionId.ENCHANT),
    "study": (ActionId.RESEARCH, ActionId.AUGMENT, ActionId.ENCHANT, ActionId.OTHER),
}


class RolledAction(BirthrightHandler):
    """An action of the base game, whose base DC and cost the GM enters."""

    is_rolled = True

    def check(self) -> None:
        super().check()
        if self.is_rolled:
            self._compare_bonuses()
            self.roll_against(self._checked_dc())

    def _bonus_of(self, thing: Thing) -> int | None:
        """Returns what a work or a specialty holding that the order names adds to its roll."""
        clause, aids, owned = self.order.clause, thing.traits.get("aids"), self.domain.works_of(thing.id)
        other_holding = aids == "temple" and self.order.thing in ("law", "guild", "source")
        if other_holding or (aids in _AIDED and self.action.id not in _AIDED[aids]):
            return 0
        elsewhere = self.sites and owned and all(row and row.key != self.sites[0].key for _, row in owned)
        if thing.id == "chapel" and elsewhere:
            return 0
        at = next(at for at, word in enumerate(clause.words) if word.means("WORK", "SPECIALTY") == thing.id)
        grade = next((work.grade for work, _ in owned if work.grade), None) or grade_at(clause, at)
        bonus: int | None = Work(thing, grade).trait("bonus")
        return bonus

    def _compare_bonuses(self) -> None:
        order, catalogue, aid = self.order, self.pack.catalogue, self.figures["aid"]
        claimed = {source: abs(value) for source, value in order.modifiers.items()}
        raising_dc = {thing.id for thing in self.specialties()}
        for source, value in claimed.items():
            thing = catalogue["work"].get(source) or catalogue["specialty"].get(source)
            if thing and source not in raising_dc and (thing.kind == "work" or "bonus" in thing.traits):
                self.compare(f"The bonus of the {thing.name} to this action", value, self._bonus_of(thing))
        if "spies" in claimed and claimed["spies"] > aid["spy"] * (order.number("spies") or 1):
            self.compare("A spy's bonus", claimed["spies"], aid["spy"])
        if "scouts" in claimed and claimed["scouts"] > aid["scouts"] * (units := self._scout_units()):
            self.compare(f"The bonus of {units} of Scouts", claimed["scouts"], aid["scouts"] * units)

    def _scout_units(self) -> int:
        order = self.order
        several = next((count for kind, count, _ in troops_in(order.clause) if kind == "scouts" and count > 1), None)
        return several or order.number("scouts") or order.number("units") or self.domain.row.number("scouts") or 1

    def _checked_dc(self) -> int | None:
        """Compares the post's DC with the rules', and returns the DC if the GM has entered the base."""
        clause, claimed, specialties = self.order.clause, self.order.modifiers, self.specialties()
        rows = (self.site, self.domain.place(f"{UNNAMED} 1"))
        subjects = next((race for row in rows if row and (race := self.domain.thing_in("race", row))), None)
        racial = self.domain.racial_modifier(subjects, self.order.has_cue("other_nation"))
        self.compare("The racial modifier", claimed.get("race"), racial)
        for thing in specialties:
            posted = claimed.get(thing.id, claimed.get("specialty"))
            self.compare(f"The DC modifier of {thing.name}", posted, thing.traits["dc"])
        if racial is None:
            self.unchecked.append("the racial modifier")
        raised = (claimed.get("race", 0) if racial is None else racial) + sum(t.traits["dc"] for t in specialties)
        entered = self.prices_row(self.entry.rule.name).number("dc")
        self._compare_final_dc(base_dc(clause) if entered is None else entered, raised, racial is not None)
        if not claimed and (racial is not None or specialties):
            change = next((f.value for f in clause.figures_about("dc") if clause.is_at(f.end - 2, "PLUS")), None)
            self.compare("The change to the DC", change, raised)
        return entered and entered + raised

    def _compare_final_dc(self, base: int | None, raised: int, knows_race: bool) -> None:
        posted = final_dc(self.order.clause)
        if not base or posted is None or self.findings:
            return
        signed = [f.value for f in self.order.clause.figures if f.form == "signed"]
        # A post may take its bonuses and its RP off the DC, and may add modifiers that these rules do not have.
        least = base + raised + sum(value for value in signed if value < 0)
        adds_others = sum(value for value in signed if value > 0) > raised
        if posted < least or (posted > least and knows_race and not adds_others):
            self.compare("The DC", posted, base + raised)


class OtherAction(RolledAction):
    """An action that these rules do not cover, so that the GM decides it. It is rolled only if the post rolls."""

    def check_order(self) -> None:
        self.is_rolled = bool(self.order.modifiers or self.order.number("dc") or self.order.roll)
        self.decide(Verdict.GM_DECIDES)
        self.pay(self.entry.rule.name, None)
