"""A leader's actions in a month: how many, at what penalty, and with which checks."""

from dataclasses import replace
from functools import cached_property

from engine.findings import Verdict
from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.ids import STATISTICS
from engine.packs.kingmaker.orders import Cause, Check, LeaderOrder


class LeaderActions(KingmakerHandler):
    """All that one leader does in one post's month."""

    order: LeaderOrder

    @property
    def posted_name(self) -> str:
        return self.action.thing or self.realm_name or "the leader"

    @cached_property
    def leader(self) -> str:
        """The leader's whole name, if just one in Leaders has the posted word in it."""
        names = {row.name for row in self.opening.rows("leaders") if self.posted_name in row.name.split()}
        return names.pop() if len(names) == 1 else self.posted_name

    @cached_property
    def is_npc(self) -> bool:
        name = self.posted_name
        rows = (row for row in self.opening.rows("leaders") if name in (*row.name.split(), row.text("office")))
        known = next((row.flag("npc") for row in rows), None)
        said = known if known is not None else self.order.is_npc
        return said if said is not None else name in self.order.opening.npcs

    @property
    def count(self) -> int:
        return max(1, len(self.order.actions), sum(self.order.actions) + (0 if self.is_npc else 1))

    @property
    def earlier_count(self) -> int:
        """How many actions the same leader has taken in other steps of this month."""
        others = (step for step in self.tally.done_of(LeaderActions) if step is not self)
        same = (step for step in others if step.leader == self.leader)
        return sum(step.count for step in same if self.action.thing or step.entry.post is not self.entry.post)

    @property
    def penalty(self) -> int:
        rule = self.figures["leaders"]
        free = 0 if self.is_npc else max(0, rule["free"] - self.earlier_count)
        return int(max(0, self.count - free) * rule["penalty"])

    @property
    def posted_penalty(self) -> int:
        if self.order.is_penalty_for_each:
            return max(self.penalty, 1)
        in_rolls = (-m.value for check in self.order.checks for m in check.modifiers if m.cause is Cause.LEADER_ACTIONS)
        return max(sum(self.order.penalties), *in_rolls, 0)

    @property
    def penalized_statistic(self) -> str | None:
        """The statistic on which the post takes its penalty, if it names just one."""
        order = self.order
        stated = {effect.stat for effect in order.effects if -effect.value in order.penalties}
        rolled = {c.stat for c in order.checks if any(m.cause is Cause.LEADER_ACTIONS for m in c.modifiers)}
        named = {*STATISTICS} & (stated or rolled)
        return named.pop() if len(named) == 1 else None

    def _check_limit(self) -> None:
        rule, month = self.figures["leaders"], self.kingdom.number("month")
        is_first_year = month <= rule["year"] if month else self.order.is_first_year or self.order.opening.is_first_year
        most = rule["first_year"] if is_first_year else rule["most"]
        if self.pack.chosen("leader_actions") == "extra" and not is_first_year and not self.is_npc:
            most += rule["free"]
        if (count := self.count + self.earlier_count) > most:
            when = " in the kingdom's first year" if is_first_year else ""
            message = f"That makes {count} actions for {self.leader}, and the limit is {most} a month{when}."
            self.violation(message, code="over-limit")

    def _compare_penalty(self) -> None:
        """Warns of too small a penalty. A post may give those of all its leaders in one place."""
        peers = [step for step in self.state.steps_in(self.month, LeaderActions) if step.entry.post is self.entry.post]
        if self.posted_penalty < self.penalty and sum(s.posted_penalty - s.penalty for s in peers) < 0:
            why = "An NPC has no free action" if self.is_npc else "Only one action is free"
            posted = -self.posted_penalty or "none"
            self.warn(f"{why}, so {self.leader}'s penalty is -{self.penalty}, but the post gives {posted}.")

    def _result(self, check: Check) -> bool | None:
        """Returns whether a check passes, and audits the modifier of one that is the kingdom's."""
        total = self.typed_total(check.roll)
        dc = check.dc or (self.kingdom.number("dc") if check.is_kingdoms else None)
        if total is None or dc is None:
            return check.claims_success
        self.warn_of_false_claim(check.claims_success, total, dc)
        if total >= dc and check.is_kingdoms and check.stat in STATISTICS:
            self.roll = replace(self.roll, needs=dc)
            self.audit_modifier(check, check.stat)
        return total >= dc

    def _results(self) -> list[bool | None]:
        """Returns the checks' results as posted. The action keeps the roll that leans most on a bonus in doubt."""
        results, doubtful = [], []
        for check in self.order.checks:
            results.append(self._result(check))
            if self.roll.unaccounted:
                doubtful.append(self.roll)
        if doubtful and (False not in results or self.count > 1):
            self.roll = min(doubtful, key=lambda roll: (roll.total or 0) - roll.doubtful_part - (roll.needs or 0))
        else:
            self.roll = replace(self.roll, unaccounted=None)
        return results

    def _missing_check(self, has_personal: bool, has_kingdom: bool) -> str | None:
        """Returns, in words, the check that the post neither shows nor speaks of."""
        order = self.order
        if not order.checks:
            return "its two checks" if order.waives_checks else None
        if not has_personal:
            return "a personal check" if order.waives_checks or not order.speaks_of_personal_check else None
        is_missing = not has_kingdom and (order.waives_checks or not order.speaks_of_kingdom_check)
        return "a kingdom check or a journey" if is_missing else None

    def _decide_by_checks(self) -> None:
        order, results = self.order, self._results()
        has_kingdom = any(check.is_kingdoms for check in order.checks) or order.journeys
        has_personal = not all(check.is_kingdoms for check in order.checks)
        missing = self._missing_check(has_personal, has_kingdom)
        if False in results and self.count == 1 and order.takes_reward:
            self.warn("A leader's action succeeds only if both of its checks do.", "false-claim")
        if False in results or (self.roll.total or 0) < (self.roll.needs or 0):
            self.decide(Verdict.FAILURE if self.count == 1 else Verdict.SUCCESS)
        elif missing and (True in results or order.takes_bonus or order.waives_checks):
            self.violation(f"A leader's action also needs {missing}.", sure=False)
        elif not (has_personal and has_kingdom):
            lacking = (("personal", has_personal), ("kingdom", has_kingdom))
            self.wait(" and ".join(f"its {kind} check" for kind, has in lacking if not has))
        elif None in results:
            self.wait("the DC or the total of a check")

    def check(self) -> None:
        self._check_limit()
        self._compare_penalty()
        self._decide_by_checks()
        penalized = (self.penalized_statistic or "").title() or "one of the kingdom's statistics"
        self.details |= {
            "leader": self.leader,
            "count": "an action" if self.count == 1 else f"{self.count} actions",
            "penalty": f", at -{self.penalty} to {penalized} this month" if self.penalty else "",
        }
        if self.penalty and self.penalized_statistic is None:
            self.unchecked.append("whether the penalty is taken, since the post does not say on which statistic")
        if self.order.changes_figures:
            self.state.uncertain |= {"unrest", "wealth"}

    def on_attempt(self, writer: LedgerWriter) -> None:
        """Enters the penalty for the rest of the month. It is due however the checks go, and before they are made."""
        super().on_attempt(writer)
        if self.penalty and self.verdict is not Verdict.GM_DECIDES:
            number = f" {len(self.tally.penalties) + 1}" if self.earlier_count else ""
            name = f"Actions of {self.leader}{number}, round {self.state.round}"
            row = writer.ledger.row("modifiers", name)
            cells = {"stat": self.penalized_statistic, "value": -self.penalty, "since": self.state.round}
            replace(writer, sure=True).set_known(row, **cells)
            self.tally.penalties.append(row)
