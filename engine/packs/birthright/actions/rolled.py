"""The actions that are rolled against a DC, which race and specialty holdings raise."""

from engine.findings import Verdict
from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.ids import UNNAMED, ActionId
from engine.packs.birthright.lookups.domain import Work, thing_named
from engine.packs.birthright.orders import OtherOrder, RolledOrder, Slot
from engine.rules.catalogue import Thing

# By a work's `aids`, the actions that its bonus is for.
_AIDED = {
    "temple": (ActionId.RULE_HOLDING, ActionId.CREATE_HOLDING),
    "research": (ActionId.RESEARCH, ActionId.AUGMENT, ActionId.ENCHANT),
    "study": (ActionId.RESEARCH, ActionId.AUGMENT, ActionId.ENCHANT, ActionId.OTHER),
}


class RolledAction(BirthrightHandler):
    """An action of the base game, whose base DC and cost the GM enters."""

    order: RolledOrder
    is_rolled = True

    def check(self) -> None:
        super().check()
        if self.is_rolled:
            self._compare_bonuses()
            self.roll_against(self._checked_dc(), self.order.check)

    def bonus_of(self, thing: Thing, posted_grade: str | None) -> int | None:
        """Returns what a work or a specialty holding that the order names adds to its roll."""
        aids, owned = thing.traits.get("aids"), self.domain.works_of(thing.id)
        if aids in _AIDED and self.action.id not in _AIDED[aids]:
            return 0
        elsewhere = self.sites and owned and all(row and row.key != self.sites[0].key for _, row in owned)
        if thing.id == "chapel" and elsewhere:
            return 0
        grade = next((work.grade for work, _ in owned if work.grade), None) or posted_grade
        bonus: int | None = Work(thing, grade).trait("bonus")
        return bonus

    def _compare_bonuses(self) -> None:
        order, catalogue, aid = self.order, self.pack.catalogue, self.figures["aid"]
        raising_dc = {thing.id for thing in self.specialties()}
        for modifier in order.check.modifiers:
            thing = catalogue["work"].get(modifier.source) or catalogue["specialty"].get(modifier.source)
            if thing and thing.id not in raising_dc and (thing.kind == "work" or "bonus" in thing.traits):
                due = self.bonus_of(thing, modifier.grade)
                self.compare(f"The bonus of the {thing.name} to this action", abs(modifier.value), due)
        spies, scouts = (abs(order.check.modifier(source) or 0) for source in ("spies", "scouts"))
        if spies > aid["spy"] * (order.spies or 1):
            self.compare("A spy's bonus", spies, aid["spy"])
        if scouts > aid["scouts"] * (units := order.scouts or self.domain.row.number("scouts") or 1):
            self.compare(f"The bonus of {units} of Scouts", scouts, aid["scouts"] * units)

    def _subjects(self) -> Thing | None:
        """Returns the people that it is aimed at, by any domain's row for the province or else by the post."""
        places = (*self.order.provinces[:1], f"{UNNAMED} 1")
        stated = {fact.key: fact.text for fact in self.entry.post.reading.stated if fact.column == "race"}
        texts = (*(row.text("race") for row in self.target_rows), *(stated.get((place,)) for place in places))
        return next(filter(None, (thing_named(text, "race", self.pack) for text in texts)), None)

    def _checked_dc(self) -> int | None:
        """Compares the post's DC with the rules', and returns the DC if the GM has entered the base."""
        check, specialties = self.order.check, self.specialties()
        racial = self.domain.racial_modifier(self._subjects(), self.order.is_other_nation)
        self.compare("The racial modifier", check.modifier("race"), racial)
        for thing in specialties:
            posted = check.modifier(thing.id, "specialty")
            self.compare(f"The DC modifier of {thing.name}", posted, thing.traits["dc"])
        if racial is None:
            self.unchecked.append("the racial modifier to its DC, as the people that it is aimed at are not known")
        raised = (check.modifier("race") or 0) if racial is None else racial
        raised += sum(thing.traits["dc"] for thing in specialties)
        entered = self.prices_row(self.entry.rule.name).number("dc")
        self._compare_final_dc(check.base_dc if entered is None else entered, raised, racial is not None)
        if not check.modifiers and (racial is not None or specialties):
            self.compare("The change to the DC", check.dc_change, raised)
        return entered and entered + raised

    def _compare_final_dc(self, base: int | None, raised: int, knows_race: bool) -> None:
        check, posted = self.order.check, self.order.check.final_dc
        if not base or posted is None or self.findings:
            return
        # A post may take its bonuses and its RP off the DC, and may add modifiers that these rules do not have.
        least = base + raised + check.minus
        if posted < least or (posted > least and knows_race and check.plus <= raised):
            self.compare("The DC", posted, base + raised)


class OtherAction(RolledAction):
    """An action that these rules do not cover, so that the GM decides it. It is rolled only if the post rolls."""

    order: OtherOrder

    def name_meant(self) -> str | None:
        """Returns the realm for the closer's sentence, which is not worth a question."""
        player = self.state.party_in(self.player, self.mention)
        return player and self.opening.realm_name(player)

    def check_slot(self) -> None:
        self.is_minor = self.order.is_consent
        if not (self.order.slot is Slot.LIEUTENANT and self.order.accompanies):
            super().check_slot()

    def check_order(self) -> None:
        self.is_rolled = self.order.is_rolled
        self.sentence_key = "consent" if self.order.is_consent else self.order.affair
        self.decide(Verdict.GM_DECIDES)
        self.pay(self.entry.rule.name, None)

    def on_failure(self, writer: LedgerWriter) -> None:
        if self.verdict is Verdict.FAILURE:
            self.sentence_key = None
