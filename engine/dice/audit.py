"""Audits the roll behind one action. Messages state facts, never motives."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from engine import remedies
from engine.dice.answers import BonusAnswers
from engine.dice.log import DiceLog, LoggedRoll
from engine.dice.matching import Match
from engine.dice.modifiers import ModifierBreakdown
from engine.dice.tracing import RollFault, label_fault
from engine.evidence.readings import rolls_of
from engine.findings import Finding, Severity, Verdict
from engine.gm_requests import dice_range, sum_parts
from engine.turns.outcome import AuditedRoll, UnaccountedBonus, needs_roll, verdict_for_total
from engine.turns.turn import Entry, Turn
from grammar.reading import Roll


@dataclass(frozen=True)
class ThreadContext:
    """What the threads add to an audit. `since` is the previous close; `unseen` names dice pages not yet stored."""

    log: DiceLog
    match: Match
    since: datetime | None
    close: datetime | None
    unseen: str | None
    answers: BonusAnswers


def tamper_finding(fault: RollFault, lead: str = "", actions: tuple[int, ...] = ()) -> Finding:
    """Returns the finding on a roll that has changed. A ruling on it covers this change, and not the next."""
    message, effect = lead + fault.sentence, Verdict.GM_DECIDES if actions else None
    return Finding("roll-tampered", "error" if fault.sure else "warning", message, actions, effect, subject=message)


@dataclass
class _Auditor:
    """Collects the findings on one action's roll, and what could not be checked."""

    entry: Entry
    turn: Turn
    breakdown: ModifierBreakdown
    answers: BonusAnswers
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    def report(
        self, code: str, message: str, effect: Verdict | None = Verdict.GM_DECIDES, severity: Severity = "warning"
    ) -> None:
        self.findings.append(Finding(code, severity, message, (self.entry.number,), effect))

    def report_fault(self, fault: RollFault, lead: str = "") -> None:
        self.findings.append(tamper_finding(fault, lead, (self.entry.number,)))

    def _effect_of(self, *totals: int | None) -> Verdict | None:
        """Returns the effect of a doubt between totals: the GM must decide only if they may end differently."""
        verdicts = {verdict_for_total(self.entry, total) for total in totals if total is not None}
        return Verdict.GM_DECIDES if len(verdicts) > 1 or self.entry.rule.roll != "target" or None in verdicts else None

    def _with_findings(self, roll: AuditedRoll) -> AuditedRoll:
        return replace(roll, unchecked=tuple(self.unchecked), findings=tuple(self.findings))

    @property
    def _faults_void(self) -> bool:
        return self.turn.pack.chosen("roll_policy") == "void"

    def _check_dice(self, roll: Roll) -> None:
        settings = self.turn.pack.settings
        if roll.dice == settings.improved_dice and self.breakdown.improved is not False:
            if self.breakdown.improved is None:
                self.unchecked.append(f"what grants {roll.dice}")
        elif roll.dice != settings.dice and self.entry.rule.rolled:
            self.report("wrong-dice", f"The roll is {roll}, but {self.entry.rule.name} takes {settings.dice}.")
        low, high = dice_range(roll.dice)
        natural = (roll.total or 0) - roll.modifier
        if not low <= natural <= high and (roll.printed or roll.modifier):
            self.report("roll-tampered", f"{roll} cannot give {roll.total}.", severity="error")
        elif roll.faces and not roll.printed and roll.modifier and sum(roll.faces) != natural and "b" not in roll.dice:
            summed = sum(roll.faces) + roll.modifier
            message = f"The dice shown add up to {summed}, not {roll.total}."
            self.report("total-mismatch", message, self._effect_of(summed, roll.total))

    def _unaccounted_bonus(self, modifier: int) -> UnaccountedBonus | None:
        most = self.breakdown.most
        if most is None:
            self.unchecked.append(f"the modifier, since the {self.breakdown.base_name} score is not known")
        if most is None or modifier <= most:
            return None
        excess = modifier - most
        is_small, answer = excess <= self.breakdown.slack, self.answers.covering(excess)
        if answer and (answer.kind == "waive" or is_small or not self._faults_void):
            return UnaccountedBonus(excess, 0, is_small, answer)
        if answer and answer.round != self.turn.round:
            answer = None
        if is_small:
            self.unchecked.append(f"a bonus of {excess:+} that the post does not name")
        return UnaccountedBonus(excess, excess - self.answers.allowed, is_small, answer)

    def _total(self, roll: Roll) -> int:
        """Returns the total that counts, given what the player says of the roll."""
        action, rolled, breakdown = self.entry.action, roll.total or 0, self.breakdown
        claimed = action.claimed_total if action.claimed_total is not None else roll.corrected_total
        only_copied = roll.printed and action.roll is not None and claimed == rolled
        is_bare = not roll.modifier and (claimed is None or only_copied)
        if is_bare and breakdown.base and not breakdown.is_roller_unknown:
            return rolled + breakdown.with_bonuses({bonus.source or bonus.text for bonus in action.bonuses})
        return rolled if claimed is None or claimed == rolled else self._claimed_or_rolled(roll, claimed)

    def _claimed_or_rolled(self, roll: Roll, claimed: int) -> int:
        """Returns a claimed total if it is a correction or bonuses can explain it, and else the roll's own."""
        rolled, most = roll.total or 0, self.breakdown.most
        if self.entry.action.corrected or roll.corrected_total == claimed:
            message = f"The roll shows {rolled}, and the player corrects it to {claimed}."
            self.report("roll-corrected", message, self._effect_of(rolled, claimed), "info")
            return claimed
        modifier, slack = roll.modifier + claimed - rolled, 0 if roll.modifier else self.breakdown.slack
        explained = modifier == sum_parts(self.breakdown.bonuses) + sum_parts(self.breakdown.certain)
        if explained or (claimed > rolled and (modifier <= most + slack if most is not None else not roll.modifier)):
            return claimed
        harmless = claimed < rolled and self._effect_of(claimed, rolled) is None
        message = f"The post reports {claimed}, but the roll shows {rolled}, which is the total used."
        self.report("total-mismatch", message, None, "info" if harmless else "warning")
        return rolled

    def _adjustment(self, modifier: int) -> int:
        """Returns what the ledger adds to a modifier that leaves out a standing bonus, or takes off for a penalty."""
        breakdown = self.breakdown
        least = breakdown.with_bonuses({bonus.source for bonus in self.entry.action.bonuses})
        if breakdown.most is None or (modifier < least and not breakdown.exact):
            return 0
        if modifier < least:
            return min(least - modifier, sum(value for _, value in breakdown.due if value > 0))
        penalties = sum_parts(breakdown.barred) - sum(value for _, value in breakdown.due if value < 0)
        return -min(penalties, max(0, modifier - breakdown.most))

    def _report_adjustment(self, total: int, change: int) -> None:
        reasons = [f"{name} {value:+}" for name, value in self.breakdown.due if value * change > 0]
        reasons += [name for name, _ in self.breakdown.barred if change < 0]
        # An unlisted bonus could have made up for a penalty.
        doubtful = change < -sum_parts(self.breakdown.barred) and self.breakdown.slack
        effect = self._effect_of(total, total + change) if doubtful else None
        message = f"By the tables the total is {total + change}, not {total}: {'; '.join(reasons)}."
        self.report("total-adjusted", message, Verdict.INVALID if self._faults_void and change < 0 else effect, "info")

    def with_roll(self, roll: Roll, audited: AuditedRoll) -> AuditedRoll:
        """Checks a roll's dice, total and modifier, and fills them in on `audited`."""
        self._check_dice(roll)
        total, natural = self._total(roll), (roll.total or 0) - roll.modifier
        if change := self._adjustment(total - natural):
            self._report_adjustment(total, change)
        total += change
        bonus = self._unaccounted_bonus(total - natural)
        asks_already = any(finding.code == "roll-corrected" and finding.effect for finding in self.findings)
        if bonus and bonus.is_small and bonus.open and asks_already:
            bonus = None
        refused = max(0, bonus.value - self.answers.allowed) if bonus and not bonus.open else 0
        parts = self.breakdown.parts(total - refused - natural)
        audited = replace(audited, total=total - refused, dice=str(roll), parts=parts, unaccounted=bonus)
        return self._with_findings(replace(audited, adjusted=bool(change or refused)))

    def check_origin(self, logged: LoggedRoll, context: ThreadContext) -> None:
        """Checks that a roll is the player's own, was made for this action and round, and is unchanged."""
        if not context.log.is_own(logged, self.turn.realm):
            self.report("roll-not-yours", f"The linked roll was made by {logged.author}.")
        elif logged.id in context.log.used and context.log.used[logged.id] != self.turn.round:
            self.report("roll-reused", f"The linked roll was already used in round {context.log.used[logged.id]}.")
        elif context.since is not None and logged.at <= context.since:
            self.report("roll-reused", "The linked roll was made in an earlier round.")
        if context.match.shared_with is not None:
            self.report("roll-reused", f"The linked roll also serves action {context.match.shared_with}.")
        if logged.fault:
            self.report_fault(logged.fault)
        elif logged.edited:
            self.unchecked.append("what an edit changed in the roll's post")
        if context.close is not None and logged.at > context.close:
            self.unchecked.append("whether a roll made after the close may count")

    def check_rerolls(self, logged: LoggedRoll, match: Match) -> None:
        total = logged.roll.total
        if match.earlier:
            first = match.earlier[0].roll
            message = f"There is an earlier roll for this action, {first} = {first.total}."
            self.report("rerolled", f"{message} The post uses the later {total}.", self._effect_of(first.total, total))
            for changed, fault in [(e.roll, e.fault) for e in match.earlier if e.fault and e.fault != logged.fault][:1]:
                self.report_fault(fault, f"An earlier roll for this action was {changed} = {changed.total}. ")
        elif (suspect := match.suspect) and (effect := self._effect_of(suspect.roll.total, total)):
            message = (
                f"An earlier roll with the same dice, {suspect.roll} = {suspect.roll.total}, serves no action. "
                "Its post was edited before any copy was stored, so its label may have been another."
            )
            self.report("rerolled", message, effect, "info")

    def check_labels(self, match: Match) -> None:
        if (logged := match.relabelled) and not (match.roll and match.roll.fault):
            lead = f"An edit has changed whether {logged.roll} = {logged.roll.total} serves this action. "
            self.report_fault(label_fault(logged.first_label), lead)

    def _self_reported(self) -> AuditedRoll:
        action, breakdown, total = self.entry.action, self.breakdown, self.entry.action.claimed_total
        barred = sum_parts(breakdown.barred) if total is not None else 0
        if total is not None and breakdown.most is not None and self.entry.rule.rolled:
            best = dice_range(self.turn.pack.settings.improved_dice)[1] + breakdown.most + breakdown.slack + barred
            if total > best:
                message = f"With {breakdown.base_name} {breakdown.base} and the bonuses named, no roll reaches {total}."
                self.report("modifier-unexplained", message)
        if action.corrected:
            self.report("roll-corrected", "The player corrects the roll in words.", None, "info")
        if total is not None and barred:
            self._report_adjustment(total, -barred)
        if total is None and action.claimed_result is None:
            return self._with_findings(AuditedRoll())
        self.unchecked += [f"whether the total includes {name} {value:+}" for name, value in breakdown.due]
        return self._with_findings(AuditedRoll(total and total - barred, "self-reported", adjusted=bool(barred)))

    def without_roll(self, context: ThreadContext | None) -> AuditedRoll:
        """Audits an action for which no roll was found. The player's word counts unless the roll should have been."""
        action, reading, rule = self.entry.action, self.entry.post.reading, self.entry.rule
        claims = action.claimed_total is not None or action.claimed_result is not None
        if not needs_roll(self.entry) or self.turn.realm.played_by_gm:
            return self._self_reported()
        if context is not None and context.log.threads and (unseen := _page_to_fetch(context)):
            message = f"The roll may be on a page that is not stored. Fetch or save {unseen}."
            self.report("page-missing", message, None, "info")
        elif context is not None and context.log.is_readable:
            self.report("roll-missing", _why_missing(context, action.claimed_total), Verdict.PENDING)
            return self._with_findings(AuditedRoll())
        elif not claims and (action.links or action.dice_posts or reading.links or reading.dice_posts):
            self.unchecked.append("the roll behind the link")
        elif not claims:
            self.report("roll-missing", f"{rule.name} needs a roll, and the post gives none.", Verdict.PENDING)
        return self._self_reported()


def _page_to_fetch(context: ThreadContext) -> str | None:
    """Returns, in words, a page that is not stored and may hold the roll."""
    if not context.match.unstored:
        return None if context.match.empty_posts else context.unseen
    address = context.match.unstored[0]
    if address.thread is not None and all(address.thread != thread.id for thread in context.log.threads):
        return f"thread {address.thread}, and {remedies.ADD_DICE_THREAD}"
    if page := context.log.page_of(address):
        return f"page {page} of the dice thread"
    return context.unseen or f"the page of the dice thread that holds post {address.post or address.position}"


def _why_missing(context: ThreadContext, claimed: int | None) -> str:
    if not context.match.empty_posts:
        ending = f", though the post reports {claimed}." if claimed else "."
        return f"No roll for this action was found in the dice thread{ending}"
    if rolls_of(context.log.posts[context.match.empty_posts[0]].latest.version.text, context.log.pack).unrolled:
        return "The linked post has a roll tag that the forum never rolled."
    return "The linked post holds no roll."


def audit(entry: Entry, turn: Turn, breakdown: ModifierBreakdown, context: ThreadContext | None) -> AuditedRoll:
    """Returns an action's roll with its findings. A post that is checked by itself has no `context`."""
    if entry.action.has_ruled_total:
        return AuditedRoll(entry.action.claimed_total, "ruled")
    if entry.secret_cover and entry.action.by_gm:
        return AuditedRoll()
    auditor = _Auditor(entry, turn, breakdown, context.answers if context else BonusAnswers())
    if context is not None:
        auditor.check_labels(match := context.match)
        if (logged := match.roll) is not None:
            auditor.check_origin(logged, context)
            auditor.check_rerolls(logged, match)
            found = AuditedRoll(source="linked" if match.linked else "found", post=logged.post)
            return auditor.with_roll(logged.roll, found)
    if (roll := entry.action.roll) is None:
        return auditor.without_roll(context)
    posted = context.log.rolls_in(entry.post.id) if context else []
    faults = (other.fault for other in posted if other.fault and other.roll.printed and other.roll.total == roll.total)
    if (fault := next(faults, None)) and not entry.post.findings:
        auditor.report_fault(fault)
    return auditor.with_roll(roll, AuditedRoll(source="inline", post=entry.post.id))
