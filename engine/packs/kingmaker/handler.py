"""What the steps of a month share: the one kingdom, its checks, and its Unrest."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from engine.dice.answers import Answers
from engine.dice.unaccounted import with_excess
from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.lookups.bonuses import excess, in_force
from engine.packs.kingmaker.reading.checks import DIE, Check
from engine.packs.kingmaker.reading.step_facts import Told
from engine.packs.kingmaker.state import MonthTally, State
from engine.resolve.priced import PricedHandler
from engine.rules.catalogue import figure

IN_KINGDOM = "in the ledger's Kingdom table"


class KingmakerHandler(PricedHandler):
    """`unrest` is what the step does to Unrest, once `check` has worked it out."""

    state: State
    unrest = 0
    repeats = False

    @property
    def paying_row(self) -> Row:
        return self.state.kingdom

    @property
    def told(self) -> Told:
        told: Told = self.action.terms["told"]
        return told

    @property
    def tally(self) -> MonthTally:
        return self.state.tally

    @property
    def month(self) -> int:
        """Counted from 0, in a post that holds several."""
        return int(self.action.terms["month"])

    def rule(self, name: str) -> Any:
        return self.pack.figures[name]

    def preset(self, name: str) -> Any:
        return self.rule("presets")[name] if self.pack.chosen("presets") == "true" else None

    def misstates(self, message: str) -> None:
        """The step stands, with the rules' own figure."""
        self.add_finding("wrong-sum", "warning", message)

    def needs_value(self, what: str, where: str) -> None:
        if self.is_single_post:
            self.unchecked.append(f"{what}, which the GM gives")
        else:
            super().needs_value(what, where)

    def control_dc(self, check: Check | None) -> int | None:
        known, size, base = self.paying_row.number("dc"), self.paying_row.number("size"), self.preset("control_dc")
        posted = check.dc if check else None
        if known is None and base and size is not None:
            known = base + size
        # A hex that is claimed or lost moves the DC in mid-month.
        if posted and known and posted < known and not self.tally.has_done("claim", "hex-loss"):
            self.misstates(f"The Control DC is {known}, but the check is made against {posted}.")
            return known
        return posted or known

    def total(self) -> int | None:
        return self.add_up(self.told.check.roll) if self.told.check else None

    def account_for(self, check: Check | None, stat: str, due: int = 0, taken_off: int = 0) -> None:
        """Marks the part of the throw that nothing open accounts for, and takes it off if the GM has refused it."""
        if check is None or self.roll.total is None:
            return
        rows = [self.state.opening_kingdom, self.paying_row]
        extra = excess(check, stat, rows, self.state.closing, self.state.round, due)
        if extra is None:
            self.unchecked.append(f"the modifier, since the kingdom's {stat.title()} is not known")
        else:
            self.roll = with_excess(
                self.roll, extra - taken_off, self.state.bonus_answers.get(self.action.id, Answers())
            )

    def passes(self, total: int | None) -> bool | None:
        """By the open roll. The claim is taken where the DC or the total is not known."""
        check, claim = self.told.check, self.told.claim
        dc = self.control_dc(check)
        if total is None or dc is None:
            if claim is not None:
                self.unchecked.append("the result, which is taken as posted")
            elif total is None:
                self.wait("its roll")
            else:
                self.needs_value("the Control DC", IN_KINGDOM)
                self.decide(Verdict.GM_DECIDES)
            return claim
        self.set_target_number(dc)
        natural = check.roll.faces if check else ()
        if claim is not None and natural == ((20,) if claim else (1,)):
            return claim
        if claim and total < dc:
            self.add_finding(
                "false-claim", "warning", f"The post claims a success, but {total} is under the DC of {dc}."
            )
        return total >= dc

    def has_other_modifiers(self) -> bool:
        """Whether anything but the taxes may bear on a Loyalty check."""
        peers = [
            other.told
            for other in self.state.steps_in(self.month, KingmakerHandler)
            if other is not self and other.action.id != "sale"
        ]
        effects = [f for told in (*peers, self.action.terms["opening"]) for f in told.named("effect")]
        listed = any(
            row.text("stat") == "loyalty" for row in in_force(self.state.closing, "modifiers", self.state.round)
        )
        return (
            listed
            or "other_modifiers" in self.told.says
            or any(f.about == "loyalty" and abs(f.value) < 5 for f in effects)
        )

    def with_secrets(self, stat: str, total: int, result: Callable[[int], object]) -> int:
        """The total that counts. The open one stands until the GM, who alone is asked, says otherwise."""
        rows = [row for row in in_force(self.state.opening, "secrets", self.state.round) if row.text("stat") == stat]
        true = total + sum(row.number("value") or 0 for row in rows)
        if result(true) == result(total):
            return total
        what = f"{self.realm_name}'s {self.entry.rule.name}"
        text = f"Secret modifiers take {what} from {total} to {true}. Which total counts?"
        if self.state.gm_requests.ask(("secret total", *self.key), text, "secret", "open") != "secret":
            return total
        self.state.uncertain |= {"wealth", "labor", "unrest"}
        return true

    def settle(self, passed: bool | None, stat: str, due: int = 0, taken_off: int = 0) -> bool | None:
        """Gives the verdict. Only the GM is told where a secret modifier would turn it."""
        posted, dc, check = self.roll.total, self.entry.targets and self.entry.targets[0], self.told.check
        if passed and check and check.roll.faces != (DIE,):
            self.account_for(check, stat, due, taken_off)
        if (total := self.roll.total) is not None and dc:
            true = self.with_secrets(stat, total, dc.__le__)
            passed = passed if true == posted else true >= dc
        if passed is not None:
            self.decide(Verdict.SUCCESS if passed else Verdict.FAILURE)
        return passed

    def posted_unrest(self) -> int | None:
        """The change in Unrest that the post claims for this step."""
        now, claims = self.paying_row.number("unrest"), self.told.outcome("unrest")
        for claim in claims:
            if claim.was is not None:
                return int(claim.value - claim.was)
            if claim.has("MINUS", "PLUS"):
                return int(claim.value)
            if claim.has("BY", "POINT") or (not claim.has("LINK", "COLON") and claim.follows("UP", "DOWN")):
                return int(-claim.value if claim.has("DOWN", "FROM") or claim.follows("DOWN") else claim.value)
            if claim.has("SAME") or (claim.has("NIL") and not claim.has("QUANTITY")):
                return 0
        return (
            int(claims[-1].value) - now if claims and now is not None and "unrest" not in self.state.uncertain else None
        )

    def compare_unrest(self, what: str, change: int) -> None:
        posted, now = self.posted_unrest(), self.paying_row.number("unrest")
        floored = change if now is None else max(change, -now)
        if posted is not None and posted not in (change, floored) and not (change < 0 == posted and now is None):
            does = f"changes Unrest by {change:+}" if change else "leaves Unrest as it is"
            self.misstates(f"{what} {does}, but the post changes it by {posted:+}.")

    def add_modifier(self, writer: LedgerWriter, name: str, stat: str | None, value: int) -> None:
        if writer.sure:
            row = writer.ledger.row("modifiers", f"{name}, round {self.state.round}")
            writer.fill(row, stat=stat, value=value, since=self.state.round)

    def bp(self, amount: Fraction | int) -> str:
        return f"{figure(amount)} BP"

    def _stir(self, writer: LedgerWriter) -> None:
        was = self.paying_row.number("unrest")
        writer.add(self.paying_row, "unrest", self.unrest)
        now = self.paying_row.number("unrest")
        moves = "rises" if self.unrest > 0 else "falls"
        said = f"{moves} by {abs(self.unrest)}" if now is None else f"{moves} to {now}"
        self.details["unrest"] = f", and Unrest {said}" if self.unrest and (now is None or now != was) else ""

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        self._stir(writer)

    def on_failure(self, writer: LedgerWriter) -> None:
        if self.verdict is Verdict.FAILURE:
            self._stir(writer)
        elif self.outcome and self.action.id in ("stability", "tax-unrest"):
            writer.set(self.paying_row, "unrest", None)
