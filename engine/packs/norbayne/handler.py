"""What every Norbayne action shares: its wording, its roll, and the rules for specials."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

from engine.dice.modifiers import ModifierBreakdown
from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.realm import read_special
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.lookups.realm_view import Holdings, label
from engine.packs.norbayne.reading.parsed_line import Wording, order_wording, wording
from engine.packs.norbayne.state import State
from engine.resolve.handler import ActionHandler
from engine.resolve.realm_carryover import own_slot
from engine.rules.pack import Pack
from engine.turns.turn import Entry, Turn
from grammar.lexer.cues import Cues


@cache
def _terrain_cues(pack: Pack) -> Cues[str]:
    return Cues.of(pack.figures["terrains"])


def terrains(text: str, pack: Pack) -> list[str]:
    hits = _terrain_cues(pack).find(wording(text, pack.vocabulary).words)
    return list(dict.fromkeys(hit.meaning for hit in hits))


class NorbayneHandler(ActionHandler):
    def __init__(self, state: State, turn: Turn, entry: Entry) -> None:
        super().__init__(state, turn, entry)
        self.round, self.figures = state, self.pack.figures
        self.held: Holdings = state.holdings[self.player]

    @cached_property
    def line(self) -> Wording:
        return order_wording(self.action.text, self.action.more, self.pack.vocabulary)

    @cached_property
    def regions(self) -> list[Row]:
        return list({row.key: row for _, row in self.held.mentions(self.line)}.values())

    @cached_property
    def home(self) -> Row | None:
        """The own region that it is done in, which a realm of one need not name."""
        named = [row for row in self.regions if self.held.owns(row)] or self.regions
        only = self.held.regions if len(self.held.regions) == self.held.count.least == 1 else []
        return next(iter(named or only), None)

    def earlier(self, *ids: str) -> Iterator["NorbayneHandler"]:
        """The realm's actions of some kinds that come before this one, and broke no rule."""
        for act in self.round.handlers(NorbayneHandler, self.player)[: self.entry.number - 1]:
            if act.action.id in ids and act.entry.counted and not act.is_barred:
                yield act

    @property
    def is_barred(self) -> bool:
        return any(finding.effect is Verdict.INVALID for finding in (*self.findings, *self.entry.post.findings))

    def require_stated(self, holds: bool | None, condition: str, but: str = "", sure: bool = True) -> bool:
        """Like `need`, for facts that may come from the post."""
        return self.require(
            holds, condition, sure, message=f"This is possible only if {condition}, but {but or 'that is not so'}."
        )

    def modifier_breakdown(self) -> ModifierBreakdown:
        account, agents = super().modifier_breakdown(), self.held.agents
        bonuses = tuple(part for part in account.bonuses if part[0] != "agents")
        named = len(bonuses) < len(account.bonuses) or self.line.says("agents")
        if agents or (named and agents is None):
            bonuses += (("agents", self.pack.bonuses["agents"].value),)
        slack = account.slack if agents is None and not named and not self.is_single_post else 0
        return replace(account, bonuses=bonuses, slack=slack, improved=False)

    def check_special(self) -> None:
        rule, slot = self.entry.rule, own_slot(self.entry, self.turn)
        (score, sure), name = (
            self.turn.score(rule.attribute),
            f"{self.pack.attribute_name(rule.attribute)} {rule.special}",
        )
        if score is not None and score < (rule.special or 0):
            sure = sure or 0 < self.turn.posted_scores.get(str(rule.attribute), 0) < (rule.special or 0)
            self.violation(f"{rule.name} needs {name}, and the ruler has {score}.", sure, code="score-too-low")
        elif self.held.realm.flag("regent"):
            self.violation(
                f"{rule.name} is a special action, and a regent can take none.", not self.turn.realm.newly_crowned
            )
        elif slot:
            stated = (cell.value for cell in self.held.cells if cell.column.id == "specials")
            told = [read_special(item, self.pack) for items in stated if isinstance(items, tuple) for item in items]
            spent = [
                *self.turn.realm.specials,
                *told,
                *(own_slot(act.entry, act.turn) for act in self.earlier(*self.pack.actions)),
            ]
            same = [s for s in spent if s and (s.attribute, s.tier) == (slot.attribute, slot.tier)]
            if same or self.line.says("again"):
                message = f"A ruler can take the {name} special only once, and this one has."
                self.violation(message, any(s.sure for s in same), code="special-used")

    def check_attribute(self) -> None:
        rolled = next((phrase.parts[-1][1].attribute for phrase in self.line.all("check")), None)
        if rolled and self.entry.rule.attribute is None and self.action.attribute not in (None, rolled):
            own, tagged = map(self.pack.attribute_name, (rolled, self.action.attribute))
            message = f"An action belongs to the attribute that is rolled, {own}, but it is tagged {tagged}."
            self.add_finding("wrong-attribute", "warning", message, Verdict.GM_DECIDES)
        elif self.entry.attribute == "luck":
            self.leave_to_gm("The rules give Luck no actions, so the GM must say whether this is one.")

    def name_place(self, region: Row | None) -> None:
        if region:
            self.details["where"] = label(region)

    def write(self, writer: LedgerWriter, row: Row | None, **values: int | bool | str | None) -> None:
        """Changes a row of the GM's. A region that only a post names gets none."""
        if row and self.opening.has(row):
            writer.fill(row, **values)
