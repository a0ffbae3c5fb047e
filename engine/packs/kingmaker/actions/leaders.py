"""A leader's actions in a month: how many, at what penalty, and with which checks."""

from dataclasses import replace
from functools import cached_property

from engine.findings import Verdict
from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.reading.checks import Check, results_in
from engine.packs.kingmaker.reading.figures import Figure

_STATISTICS = ("stability", "economy", "loyalty")


def _is_kingdoms(check: Check) -> bool:
    return "KINGDOM" in check.label or ("STAT" in check.label and "PERSONAL" not in check.label)


class Leader(KingmakerHandler):
    @property
    def leader(self) -> str:
        return self.action.thing or self.realm_name

    @cached_property
    def is_npc(self) -> bool:
        rows = (row for row in self.opening.rows("leaders") if self.leader in (*row.name.split(), row.text("office")))
        known = next((row.flag("npc") for row in rows), None)
        opening = self.action.terms["opening"].words
        named = any(
            w.text == self.leader and any(n.is_a("NPC") for n in opening[max(0, i - 2) : i + 6])
            for i, w in enumerate(opening)
        )
        return known if known is not None else (self.told.has("NPC") or named) and not self.told.has("PC")

    @cached_property
    def count(self) -> int:
        told = self.told
        stated = [f for f in told.named("deeds") if not f.near("RULING", "LIMIT", "ALLOWED")]
        extras = sum(int(f.value) for f in stated if f.has("EXTRA"))
        words = told.words
        marked = sum(
            w.is_a("EXTRA")
            and not words[n - 1].is_a("QUANTITY", "DENIES", "PER", "THE")
            and words[n + 1].key == "action"
            for n, w in enumerate(words[:-1])
        )
        begun = sum(w.is_a("ACTIVITY") and (n == 0 or words[n - 1].key != "to") for n, w in enumerate(words))
        rolled = min(sum(map(_is_kingdoms, told.checks)), sum(not _is_kingdoms(check) for check in told.checks))
        whole = [int(f.value) for f in stated if not f.has("EXTRA", "FREE")]
        nth = [
            int(f.value) for f in told.named("nth") if f.has("DEED", "WEEKS") and not f.near("RULING") and f.value < 9
        ]
        free = 0 if self.is_npc else 1
        counts = [*whole, *nth, self.action.terms["listed"], rolled, max(extras, marked) and max(extras, marked) + free]
        return max(1, *counts, 0 if whole or (told.has("FREE") and not any(counts[:-2]) and rolled == 1) else begun)

    @property
    def earlier(self) -> int:
        steps = self.tally.done_of(Leader)
        return sum(
            step.count for step in steps if isinstance(step, Leader) and step is not self and step.leader == self.leader
        )

    @property
    def penalty(self) -> int:
        rule = self.rule("leaders")
        free = 0 if self.is_npc else max(0, rule["free"] - self.earlier)
        return int(max(0, self.count - free) * rule["penalty"])

    @property
    def posted_penalty(self) -> int:
        """Not counting the penalty that an action sets out to lessen."""
        told = self.told
        taken = [f for f in told.named("effect") if f.value < 0 and not self._is_target(f)]
        if any(f.near("PER") for f in taken):
            return max(self.penalty, 1)
        rolled = [-value for check in told.checks for value, label in check.terms if label & {"EXTRA", "DEED", "NPC"}]
        return max(int(-sum(f.value for f in taken)), *rolled, 0)

    def _is_target(self, effect: Figure) -> bool:
        before = self.told.words[max(0, effect.at - 2) : effect.at]
        aimed = any(word.is_a("THE", "OUR", "ACTIVITY", "DENIES") or word.key == "that" for word in before[-1:])
        return (
            aimed or (any(word.is_a("THE") for word in before[:1]) and before[-1].is_a("LASTING"))
        ) and not effect.follows("PAY", "UP")

    def _limit(self) -> None:
        rule, month = self.rule("leaders"), self.paying_row.number("month")
        young = month <= rule["year"] if month else "first_year" in self.action.terms["opening"].says | self.told.says
        most = rule["first_year"] if young else rule["most"]
        most += rule["free"] * (self.pack.chosen("leader_actions") == "extra" and not young and not self.is_npc)
        if (count := self.count + self.earlier) > most:
            when = " in the kingdom's first year" * young
            self.violation(
                f"That makes {count} actions for {self.leader}, and the limit is {most} a month{when}.",
                code="over-limit",
            )

    def _compare_penalty(self) -> None:
        """A post may give the penalties of all its leaders in one place."""
        peers = [
            s
            for s in self.state.steps_in(self.month, KingmakerHandler)
            if isinstance(s, Leader) and s.entry.post is self.entry.post
        ]
        if self.posted_penalty < self.penalty and sum(s.posted_penalty - s.penalty for s in peers) < 0:
            why = "An NPC has no free action" if self.is_npc else "Only one action is free"
            posted = -self.posted_penalty or "none"
            self.misstates(f"{why}, so {self.leader}'s penalty is -{self.penalty}, but the post gives {posted}.")

    def _result(self, check: Check) -> bool | None:
        total = self.add_up(check.roll)
        dc = check.dc or (self.paying_row.number("dc") if _is_kingdoms(check) else None)
        if total is None or dc is None:
            return check.claim
        if check.claim and total < dc:
            self.add_finding(
                "false-claim", "warning", f"The post claims a success, but {total} is under the DC of {dc}."
            )
        named = [word.means("STAT") for word in self.told.words[max(0, check.at - 10) : check.at] if word.is_a("STAT")]
        if total >= dc and _is_kingdoms(check) and named and named[-1] in _STATISTICS:
            self.roll = replace(self.roll, needs=dc)
            self.account_for(check, str(named[-1]))
        return total >= dc

    def _results(self) -> list[bool | None]:
        """Returns the checks' results as posted. The action keeps the throw that leans most on a bonus in doubt."""
        results, doubtful = [], []
        for check in self.told.checks:
            results.append(self._result(check))
            doubtful += [self.roll] * bool(self.roll.unaccounted)
        if doubtful and (False not in results or self.count > 1):
            self.roll = min(doubtful, key=lambda roll: (roll.total or 0) - roll.in_doubt - (roll.needs or 0))
        else:
            self.roll = replace(self.roll, unaccounted=None)
        return results

    def _checks(self) -> None:
        told, results = self.told, self._results()
        kingdom = any(map(_is_kingdoms, told.checks)) or told.has("JOURNEY")
        personal = not all(map(_is_kingdoms, told.checks))
        tail = told.words[told.checks[-1].end :] if told.checks else told.words
        gains = any(f.value > 0 for f in told.named("effect") if told.checks and f.at >= told.checks[-1].end)
        denied = any(word.is_a("DENIES", "LOST") for word in tail)
        claimed = (gains or results_in(tail)[1:] == [True]) and not denied
        spoken_of = any(
            a.is_a("KINGDOM", "STAT") and b.is_a("ROLL") for a, b in zip(told.words, told.words[1:], strict=False)
        )
        lacks = None
        if personal and not kingdom and (not spoken_of or "no_check" in told.says):
            lacks = "a kingdom check or a journey"
        elif told.checks and not personal and (not told.has("PERSONAL") or "no_check" in told.says):
            lacks = "a personal check"
        elif not told.checks and "no_check" in told.says:
            lacks = "its two checks"
        if False in results:
            if claimed and self.count == 1:
                self.add_finding("false-claim", "warning", "A leader's action succeeds only if both of its checks do.")
            self.decide(Verdict.FAILURE if self.count == 1 else Verdict.SUCCESS)
        elif (self.roll.total or 0) < (self.roll.needs or 0):
            self.decide(Verdict.FAILURE if self.count == 1 else Verdict.SUCCESS)
        elif lacks and (True in results or gains or "no_check" in told.says):
            self.violation(f"A leader's action also needs {lacks}.", sure=False, code="needs-unmet")
        elif not (personal and kingdom) or None in results:
            self.wait("its personal check and its kingdom check")

    def check(self) -> None:
        self._limit()
        self._compare_penalty()
        self._checks()
        self.details |= {
            "leader": self.leader,
            "count": "an action" if self.count == 1 else f"{self.count} actions",
            "penalty": f", at -{self.penalty} to the kingdom this month" if self.penalty else "",
        }
        if self.told.has("UNREST", "CURRENCY"):
            self.state.uncertain |= {"unrest", "wealth"}
