"""The base class of the steps of a month."""

from collections.abc import Callable, Collection
from dataclasses import replace
from fractions import Fraction
from typing import Any

from engine.dice.answers import BonusAnswers
from engine.dice.odds import DueCheck
from engine.dice.unaccounted import with_unaccounted_bonus
from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.ids import ActionId
from engine.packs.kingmaker.lookups.bonuses import known_modifier, modifiers_in_force, unaccounted_modifier
from engine.packs.kingmaker.orders import DIE, Check, Step
from engine.packs.kingmaker.state import MonthTally, State
from engine.resolve.priced import PricedHandler
from engine.rules.catalogue import format_number
from engine.turns.turn import Entry, Turn

IN_KINGDOM = "in the ledger's Kingdom table"
UNKNOWN_SUM = "an unknown sum"


def as_bp(amount: Fraction | int) -> str:
    return f"{format_number(amount)} BP"


class KingmakerHandler(PricedHandler):
    """Handles what all steps share: the one kingdom, its checks, and its Unrest.

    `check` sets `unrest_change`, which the result then applies. A step that `is_repeat` is neither checked nor applied.
    """

    state: State
    order: Step
    unrest_change = 0
    is_repeat = False

    def __init__(self, state: State, turn: Turn, entry: Entry) -> None:
        super().__init__(state, turn, entry)
        assert isinstance(self.action.order, Step)
        self.order = self.action.order

    @property
    def kingdom(self) -> Row:
        return self.state.kingdom

    paying_row = kingdom

    @property
    def step_id(self) -> str | None:
        """The step that it takes, or the one that it skips."""
        return self.action.thing if self.action.id == ActionId.SKIP else self.action.id

    @property
    def tally(self) -> MonthTally:
        return self.state.tally

    @property
    def month(self) -> int:
        """Its month, counted from 0, since a post may hold several."""
        return self.order.position.month

    @property
    def steps_of_month(self) -> list["KingmakerHandler"]:
        return self.state.steps_in(self.month, KingmakerHandler)

    @property
    def target_dc(self) -> int | None:
        return self.entry.targets[0] if self.entry.targets else None

    def preset(self, name: str) -> Any:
        """Returns a figure of the base game, or None unless the GM has chosen to use those."""
        return self.figures["presets"][name] if self.pack.chosen("presets") == "true" else None

    def warn_of_false_claim(self, claims_success: bool | None, total: int, dc: int) -> None:
        if claims_success and total < dc:
            self.warn(f"The post claims a success, but {total} is under the DC of {dc}.", "false-claim")

    def needs_value(self, what: str, where: str) -> None:
        if self.is_single_post:
            self.unchecked.append(f"{what}, which the GM gives")
        else:
            super().needs_value(what, where)

    def read_total(self) -> int | None:
        """Takes the step's first check as its roll, and returns the total."""
        return self.typed_total(self.order.check.roll) if self.order.check else None

    def _control_dc(self, posted: int | None) -> int | None:
        known, size, base = self.kingdom.number("dc"), self.kingdom.number("size"), self.preset("control_dc")
        if known is None and base and size is not None:
            known = base + size
        # A hex that is claimed or lost moves the DC in mid-month.
        if posted and known and posted < known and not self.tally.has_done(ActionId.CLAIM, ActionId.HEX_LOSS):
            self.warn(f"The Control DC is {known}, but the check is made against {posted}.")
            return known
        return posted or known

    def open_result(self, total: int | None) -> bool | None:
        """Returns whether a check passes with no secret modifier. With no DC or total, the post's claim is taken."""
        check, claim = self.order.check, self.order.claims_success
        dc = self._control_dc(check.dc if check else None)
        if total is None or dc is None:
            if claim is not None:
                self.unchecked.append("the result, which is taken as posted")
            elif total is None:
                self.due_check = DueCheck(dc, has_naturals=True) if dc else None
                self.wait("its roll")
            else:
                self.needs_value("the Control DC", IN_KINGDOM)
                self.decide(Verdict.GM_DECIDES)
            return claim
        self.set_target_number(dc)
        if claim is not None and check and check.roll.faces == ((DIE,) if claim else (1,)):
            return claim
        self.warn_of_false_claim(claim, total, dc)
        return total >= dc

    def audit_modifier(self, check: Check | None, stat: str, due: Collection[int] = (), taken_off: int = 0) -> None:
        """Marks the part of the roll that nothing open accounts for, and takes it off if the GM has refused it.

        `due` is what the rules add to this check, and `taken_off` what the total has been lowered by already.
        """
        if check is None or self.roll.total is None:
            return
        rows = [self.state.opening_kingdom, self.kingdom]
        extra = unaccounted_modifier(check, stat, rows, self.state.closing, self.state.round, due)
        if extra is None:
            self.unchecked.append(f"the modifier, since the kingdom's {stat.title()} is not known")
        else:
            answers = self.state.bonus_answers.get(self.action.id, BonusAnswers())
            self.roll = with_unaccounted_bonus(self.roll, extra - taken_off, answers)

    def total_with_secrets(self, stat: str, total: int, result: Callable[[int], object]) -> int:
        """Returns the total that counts. If secret modifiers change the `result`, the GM alone is asked which does."""
        secrets = modifiers_in_force(self.opening, "secrets", self.state.round)
        true = total + sum(row.number("value") or 0 for row in secrets if row.text("stat") == stat)
        if result(true) == result(total):
            return total
        what = f"{self.realm_name}'s {self.entry.rule.name}"
        text = f"Secret modifiers take {what} from {total} to {true}. Which total counts?"
        if self.state.gm_requests.ask(("secret total", *self.key), text, "secret", "open") != "secret":
            return total
        self.state.uncertain |= {"wealth", "labor", "unrest"}
        return true

    def decide_check(
        self, passed: bool | None, stat: str, due: Collection[int] = (), taken_off: int = 0
    ) -> bool | None:
        """Gives the verdict from the open result, the audit and the secret modifiers, and returns if it passed."""
        posted, dc, check = self.roll.total, self.target_dc, self.order.check
        if self.due_check:
            parts = known_modifier(stat, self.kingdom, self.state.closing, self.state.round, due)
            self.due_check = replace(self.due_check, parts=parts)
        if passed and check and check.roll.faces != (DIE,):
            self.audit_modifier(check, stat, due, taken_off)
        if self.roll.total is not None and dc:
            true = self.total_with_secrets(stat, self.roll.total, lambda total: total >= dc)
            passed = passed if true == posted else true >= dc
        if passed is not None:
            self.decide(Verdict.SUCCESS if passed else Verdict.FAILURE)
        return passed

    def posted_unrest_change(self) -> int | None:
        now, level = self.kingdom.number("unrest"), self.order.unrest_to
        if self.order.unrest_by is not None or level is None or now is None or "unrest" in self.state.uncertain:
            return self.order.unrest_by
        return level - now

    def compare_unrest(self, what: str, change: int) -> None:
        """Warns if the post changes Unrest otherwise than the rules do. Unrest cannot fall below 0."""
        posted, now = self.posted_unrest_change(), self.kingdom.number("unrest")
        if posted not in (None, change, max(change, -(now or 0))):
            does = f"changes Unrest by {change:+}" if change else "leaves Unrest as it is"
            self.warn(f"{what} {does}, but the post changes it by {posted:+}.")

    def add_modifier(self, writer: LedgerWriter, name: str, stat: str | None, value: int) -> None:
        if writer.sure:
            row = writer.ledger.row("modifiers", f"{name}, round {self.state.round}")
            writer.set_known(row, stat=stat, value=value, since=self.state.round)

    def _change_unrest(self, writer: LedgerWriter) -> None:
        was, change = self.kingdom.number("unrest"), self.unrest_change
        writer.add(self.kingdom, "unrest", change)
        now, moves = self.kingdom.number("unrest"), "rises" if change > 0 else "falls"
        how = f"by {abs(change)}" if now is None else f"to {now}"
        self.details["unrest"] = f", and Unrest {moves} {how}" if change and (now is None or now != was) else ""

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        self._change_unrest(writer)

    def on_failure(self, writer: LedgerWriter) -> None:
        if self.verdict is Verdict.FAILURE:
            self._change_unrest(writer)
        elif self.outcome and self.action.id in (ActionId.STABILITY, ActionId.TAX_UNREST):
            writer.set(self.kingdom, "unrest", None)
