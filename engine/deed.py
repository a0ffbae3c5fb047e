"""One action while its round is worked out. A pack's procedure gives each of its actions a subclass."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from engine.dice.modifiers import Account
from engine.findings import Finding, Severity, Verdict
from engine.judged import News
from engine.ledger import IN_SECRET, Row
from engine.outcome import Outcome, Throw
from engine.owed import Sum
from engine.pen import Pen
from engine.rulings import line_key
from engine.tables import REALMS
from engine.turn import Entry, Turn
from grammar.orders import Terms, read_terms

if TYPE_CHECKING:
    from engine.sitting import Sitting

WON = (Verdict.SUCCESS, Verdict.GREAT_SUCCESS)
UNDECIDED = (Verdict.PENDING, Verdict.GM_DECIDES)


class Deed:
    """The sitting calls `account`, `check`, `contest` and `land`, in that order.

    `tell` picks the closer's sentence from the rule's `tells`, and `details` fill it in. `news` is what it reported.
    """

    def __init__(self, sitting: "Sitting", turn: Turn, entry: Entry) -> None:
        self.sitting, self.turn, self.entry = sitting, turn, entry
        self.ledger, self.pack, self.player = sitting.ledger, sitting.pack, turn.realm.player
        self.action, self.name = entry.action, turn.realm.known_as
        self.realm: Row = self.ledger.row(REALMS, self.player)
        self.throw, self.verdict, self.ruled = Throw(), Verdict.PENDING, False
        self.outcome: Outcome | None = None
        self.findings: list[Finding] = []
        self.unchecked: list[str] = []
        self.sums: list[Sum] = []
        self.tell: str | None = None
        self.details: dict[str, str] = {}
        self.news: list[News] = []

    @property
    def helps(self) -> bool:
        """Whether its result adds to another roll of the same round."""
        return False

    @property
    def prize(self) -> Hashable | None:
        """What only one realm can gain."""
        return None

    @property
    def key(self) -> tuple[object, ...]:
        """Names the deed in the codes of rolls and questions."""
        twins = [e.number for e in self.turn.entries if e.action.text == self.action.text]
        return self.entry.post.id, line_key(self.action.text), twins.index(self.entry.number), self.action.id

    @cached_property
    def terms(self) -> Terms:
        line = self.action.deed if self.entry.veil or self.action.by_gm else self.action.text
        return read_terms("\n".join((line, *self.action.more)), self.pack.vocabulary)

    def says(self, *cues: str) -> bool:
        return not self.terms.says.isdisjoint(cues)

    @cached_property
    def other(self) -> str | None:
        """The player whose realm the line names."""
        found = self.sitting.directory.players(self.action.deed, self.player)
        return found[0] if len(found) == 1 else None

    @property
    def alone(self) -> bool:
        """Whether its post is checked with no game around it."""
        return self.turn.round is None

    @property
    def won(self) -> bool:
        return self.verdict in WON

    @property
    def stands(self) -> bool:
        """Whether it has succeeded or still may."""
        return self.verdict in (*WON, *UNDECIDED)

    @property
    def is_noticed(self) -> bool:
        """Whether the rules make its effect public, though it is done in secret. It is asked once it has landed."""
        return self.won and "secret" in self.entry.rule.tells

    @property
    def source(self) -> tuple[str, str]:
        """Names it in the ledger's history: what it is, and its post."""
        is_secret = self.entry.is_hidden and not self.entry.post.withheld
        return self.entry.rule.name + (IN_SECRET if is_secret else ""), self.entry.post.id

    def pen(self) -> Pen:
        """Returns the pen for its effects. An undecided secret hides them all: an unknown value would point at it."""
        pen = self.sitting.pen(*self.source).unless(self.verdict in UNDECIDED)
        return replace(pen, hidden=not pen.sure, author=self.player) if self.entry.is_hidden else pen

    def _changed(self) -> None:
        self.sitting.changed.add(self.player)

    def find(self, code: str, severity: Severity, message: str, effect: Verdict | None = None) -> None:
        self.findings.append(Finding(code, severity, message, (self.entry.number,), effect))
        self._changed()

    def breach(self, code: str, message: str, sure: bool = True) -> None:
        """One that is not `sure`, or is on a line whose reading was a guess, goes to the GM."""
        sure = sure and self.action.guess is None
        self.find(code, "error" if sure else "warning", message, Verdict.INVALID if sure else Verdict.GM_DECIDES)

    def forbid(self, message: str, sure: bool = True) -> None:
        self.breach("needs-unmet", message, sure)

    def must(self, holds: bool | None, condition: str, message: str, sure: bool = True) -> bool:
        """Unknown is not illegal. Returns whether it may hold."""
        if holds is None:
            self.unchecked.append(f"whether {condition}")
        elif not holds:
            self.forbid(message, sure)
        return holds is not False

    def need(self, holds: bool | None, condition: str, sure: bool = True) -> bool:
        message = f"{self.entry.rule.name} is possible only if {condition}. By the tables, that is not so."
        return self.must(holds, condition, message, sure)

    def leave_to_gm(self, message: str) -> None:
        """It is no fault of the player's."""
        self.find("value-needed", "info", message, Verdict.GM_DECIDES)

    def aim(self, tn: int | None, great: int | None = None) -> None:
        self.entry = replace(self.entry, targets=(tn, great))
        self._changed()

    def must_reach(self, total: int) -> None:
        """Notes the total that a defender or a rival calls for, to tell whether a bonus decides the contest."""
        self.throw = replace(self.throw, needs=max(total, self.throw.needs or total))
        self._changed()

    def decide(self, verdict: Verdict, waits_for: str | None = None) -> None:
        self.outcome = Outcome(verdict, waits_for)
        self._changed()

    def wait(self, for_what: str) -> None:
        self.decide(Verdict.PENDING, for_what)

    def account(self) -> Account:
        return self.sitting.dice.account(self.entry, self.turn)

    def check(self) -> None:
        """Prerequisites, against the ledger as the round opened."""

    def contest(self) -> None:
        """Defenders and consents, for a deed that still stands."""

    def land(self, pen: Pen) -> None:
        """The effects of success. While that is undecided, the pen makes them unknown."""

    def fall(self, pen: Pen) -> None:
        """The effects of failure."""
