"""A leader's actions in a month: how many, at what penalty, and with which checks."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from engine.findings import Verdict
from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.ids import STATISTICS
from engine.packs.kingmaker.reading.checks import Check, results_in
from engine.packs.kingmaker.reading.figures import Figure
from grammar.lexer.words import Words


def _is_kingdom_check(check: Check) -> bool:
    return "KINGDOM" in check.label or ("STAT" in check.label and "PERSONAL" not in check.label)


class LeaderActions(KingmakerHandler):
    """All that one leader does in one post's month."""

    @property
    def leader(self) -> str:
        return self.action.thing or self.realm_name

    @cached_property
    def is_npc(self) -> bool:
        rows = (row for row in self.opening.rows("leaders") if self.leader in (*row.name.split(), row.text("office")))
        known = next((row.flag("npc") for row in rows), None)
        opening = self.opening_facts.words
        mentions = (at for at, word in enumerate(opening) if word.text == self.leader)
        named = any(word.is_a("NPC") for at in mentions for word in opening[max(0, at - 2) : at + 6])
        return known if known is not None else (self.facts.has("NPC") or named) and not self.facts.has("PC")

    @property
    def _extra_count(self) -> int:
        """How many actions the post calls extra, by a number or one by one."""
        words = self.facts.words
        in_figures = sum(int(f.value) for f in self._stated_counts if f.has("EXTRA"))
        marked = (at for at, word in enumerate(words[:-1]) if word.is_a("EXTRA") and words[at + 1].key == "action")
        return max(in_figures, sum(not words[at - 1].is_a("QUANTITY", "DENIES", "PER", "THE") for at in marked))

    @property
    def _stated_counts(self) -> list[Figure]:
        return [f for f in self.facts.named("actions") if not f.near("RULING", "LIMIT", "ALLOWED")]

    @cached_property
    def count(self) -> int:
        """How many actions there are: the most that the post's numbers, list items, rolls or verbs show."""
        facts, words, extras = self.facts, self.facts.words, self._extra_count
        totals = [int(f.value) for f in self._stated_counts if not f.has("EXTRA", "FREE")]
        ordinals = (int(f.value) for f in facts.named("nth") if f.has("ACTION_WORD", "WEEKS") and not f.near("RULING"))
        shown = max(0, *totals, *(nth for nth in ordinals if nth < 9), self.action.terms["listed"])
        of_kingdom = sum(map(_is_kingdom_check, facts.checks))
        pairs = min(of_kingdom, len(facts.checks) - of_kingdom)
        verbs = sum(word.is_a("ACTIVITY") and (at == 0 or words[at - 1].key != "to") for at, word in enumerate(words))
        if totals or (facts.has("FREE") and not shown and pairs == 1):
            verbs = 0
        return int(max(1, shown, pairs, verbs, extras if self.is_npc else extras + 1))

    @property
    def earlier_count(self) -> int:
        """How many actions the same leader has taken in other steps of this month."""
        others = (step for step in self.tally.done_of(LeaderActions) if step is not self)
        return sum(step.count for step in others if step.leader == self.leader)

    @property
    def penalty(self) -> int:
        rule = self.figures["leaders"]
        free = 0 if self.is_npc else max(0, rule["free"] - self.earlier_count)
        return int(max(0, self.count - free) * rule["penalty"])

    @property
    def posted_penalty(self) -> int:
        """The penalty that the post takes, not counting one that an action sets out to lessen."""
        facts = self.facts
        taken = [f for f in facts.named("effect") if f.value < 0 and not self._is_being_lessened(f)]
        if any(f.near("PER") for f in taken):
            return max(self.penalty, 1)
        terms = (term for check in facts.checks for term in check.terms)
        in_rolls = [-value for value, label in terms if label & {"EXTRA", "ACTION_WORD", "NPC"}]
        return max(int(-sum(f.value for f in taken)), *in_rolls, 0)

    def _is_being_lessened(self, effect: Figure) -> bool:
        before = self.facts.words[max(0, effect.at - 2) : effect.at]
        aimed = any(word.is_a("THE", "OUR", "ACTIVITY", "DENIES") or word.key == "that" for word in before[-1:])
        is_lasting = bool(before) and before[0].is_a("THE") and before[-1].is_a("LASTING")
        return (aimed or is_lasting) and not effect.follows("PAY", "UP")

    def _check_limit(self) -> None:
        rule, month = self.figures["leaders"], self.kingdom.number("month")
        is_first_year = month <= rule["year"] if month else "first_year" in self.opening_facts.cues | self.facts.cues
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
        dc = check.dc or (self.kingdom.number("dc") if _is_kingdom_check(check) else None)
        if total is None or dc is None:
            return check.claim
        self.warn_of_false_claim(check.claim, total, dc)
        named = [word.means("STAT") for word in self.facts.words[max(0, check.at - 10) : check.at] if word.is_a("STAT")]
        if total >= dc and _is_kingdom_check(check) and named and named[-1] in STATISTICS:
            self.roll = replace(self.roll, needs=dc)
            self.audit_modifier(check, str(named[-1]))
        return total >= dc

    def _results(self) -> list[bool | None]:
        """Returns the checks' results as posted. The action keeps the roll that leans most on a bonus in doubt."""
        results, doubtful = [], []
        for check in self.facts.checks:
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
        facts, says_none = self.facts, "no_check" in self.facts.cues
        spoken_of = any(a.is_a("KINGDOM", "STAT") and b.is_a("ROLL") for a, b in pairwise(facts.words))
        if not facts.checks:
            return "its two checks" if says_none else None
        if not has_personal:
            return "a personal check" if says_none or not facts.has("PERSONAL") else None
        return "a kingdom check or a journey" if not has_kingdom and (says_none or not spoken_of) else None

    def _decide_by_checks(self) -> None:
        facts, results = self.facts, self._results()
        has_kingdom = any(map(_is_kingdom_check, facts.checks)) or facts.has("JOURNEY")
        has_personal = not all(map(_is_kingdom_check, facts.checks))
        missing, end = self._missing_check(has_personal, has_kingdom), facts.checks[-1].end if facts.checks else 0
        gains = bool(facts.checks) and any(f.value > 0 and f.at >= end for f in facts.named("effect"))
        if False in results and self.count == 1:
            self._warn_if_claimed(facts.words[end:], gains)
        if False in results or (self.roll.total or 0) < (self.roll.needs or 0):
            self.decide(Verdict.FAILURE if self.count == 1 else Verdict.SUCCESS)
        elif missing and (True in results or gains or "no_check" in facts.cues):
            self.violation(f"A leader's action also needs {missing}.", sure=False)
        elif not (has_personal and has_kingdom) or None in results:
            self.wait("its personal check and its kingdom check")

    def _warn_if_claimed(self, after_rolls: Words, gains: bool) -> None:
        if (gains or results_in(after_rolls)[1:] == [True]) and not any(w.is_a("DENIES", "LOST") for w in after_rolls):
            self.warn("A leader's action succeeds only if both of its checks do.", "false-claim")

    def check(self) -> None:
        self._check_limit()
        self._compare_penalty()
        self._decide_by_checks()
        self.details |= {
            "leader": self.leader,
            "count": "an action" if self.count == 1 else f"{self.count} actions",
            "penalty": f", at -{self.penalty} to the kingdom this month" if self.penalty else "",
        }
        if self.facts.has("UNREST", "CURRENCY"):
            self.state.uncertain |= {"unrest", "wealth"}
