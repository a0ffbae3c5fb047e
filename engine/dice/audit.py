"""Audits the roll behind one action. Messages state facts, never motives."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from engine.dice.answers import Answers
from engine.dice.log import DiceLog, LoggedRoll
from engine.dice.matching import Match
from engine.dice.modifiers import ModifierBreakdown
from engine.dice.tracing import Fault, first_label
from engine.evidence.readings import rolls_of
from engine.findings import Finding, Severity, Verdict
from engine.gm_requests import added, bounds
from engine.turns.outcome import AuditedRoll, Unaccounted, by_total, needs_roll
from engine.turns.turn import Entry, Turn
from grammar.reading import Roll


@dataclass(frozen=True)
class Surroundings:
    """What the threads add to an audit. `since` is the previous close; `unseen` names dice pages not yet stored."""

    log: DiceLog
    match: Match
    since: datetime | None
    close: datetime | None
    unseen: str | None
    answers: Answers


def tampering(fault: Fault, lead: str = "", actions: tuple[int, ...] = ()) -> Finding:
    """A ruling on it covers this change, and not the next."""
    message, effect = lead + fault.sentence, Verdict.GM_DECIDES if actions else None
    return Finding("roll-tampered", "error" if fault.sure else "warning", message, actions, effect, subject=message)


@dataclass
class _Audit:
    entry: Entry
    turn: Turn
    account: ModifierBreakdown
    answers: Answers
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    def find(
        self, code: str, message: str, effect: Verdict | None = Verdict.GM_DECIDES, severity: Severity = "warning"
    ) -> None:
        self.findings.append(Finding(code, severity, message, (self.entry.number,), effect))

    def tampered(self, fault: Fault, lead: str = "") -> None:
        self.findings.append(tampering(fault, lead, (self.entry.number,)))

    def doubt(self, *totals: int | None) -> Verdict | None:
        """The GM must decide only where the totals in question end differently."""
        verdicts = {by_total(self.entry, total) for total in totals if total is not None}
        return Verdict.GM_DECIDES if len(verdicts) > 1 or self.entry.rule.roll != "target" or None in verdicts else None

    def roll(self, roll: AuditedRoll) -> AuditedRoll:
        return replace(roll, unchecked=tuple(self.unchecked), findings=tuple(self.findings))

    def dice(self, roll: Roll) -> None:
        settings = self.turn.pack.settings
        if roll.dice == settings.improved_dice and self.account.improved is not False:
            self.unchecked += [f"what grants {roll.dice}"] * (self.account.improved is None)
        elif roll.dice != settings.dice and self.entry.rule.rolled:
            self.find("wrong-dice", f"The roll is {roll}, but {self.entry.rule.name} takes {settings.dice}.")
        low, high = bounds(roll.dice)
        natural = (roll.total or 0) - roll.modifier
        if not low <= natural <= high and (roll.printed or roll.modifier):
            self.find("roll-tampered", f"{roll} cannot give {roll.total}.", severity="error")
        elif roll.faces and not roll.printed and roll.modifier and sum(roll.faces) != natural and "b" not in roll.dice:
            summed = sum(roll.faces) + roll.modifier
            self.find(
                "total-mismatch",
                f"The dice shown add up to {summed}, not {roll.total}.",
                self.doubt(summed, roll.total),
            )

    def unaccounted(self, modifier: int) -> Unaccounted | None:
        most = self.account.most
        if most is None:
            self.unchecked.append(f"the modifier, since the {self.account.base_name} score is not known")
        if most is None or modifier <= most:
            return None
        excess = modifier - most
        is_small, answer = excess <= self.account.slack, self.answers.on(excess)
        if answer and (answer.kind == "waive" or is_small or not self._voids):
            return Unaccounted(excess, 0, is_small, answer)
        if answer and answer.round != self.turn.round:
            answer = None
        if is_small:
            self.unchecked.append(f"a bonus of {excess:+} that the post does not name")
        return Unaccounted(excess, excess - self.answers.allowed, is_small, answer)

    def total(self, roll: Roll) -> tuple[int, int]:
        """The total that counts and its modifier, given what the player says of the roll."""
        action, rolled, most = self.entry.action, roll.total or 0, self.account.most
        claimed = action.claimed_total if action.claimed_total is not None else roll.corrected_total
        bare_dice = not roll.modifier and (
            claimed is None or (roll.printed and action.roll is not None and claimed == rolled)
        )
        if bare_dice and self.account.base_name != "hero" and self.account.base:
            named = {bonus.source or bonus.text for bonus in action.bonuses}
            summed = added(self.account.certain) + sum(value for name, value in self.account.bonuses if name in named)
            return rolled + summed, summed
        if claimed is None or claimed == rolled:
            return rolled, roll.modifier
        modifier = roll.modifier + claimed - rolled
        if action.corrected or roll.corrected_total == claimed:
            self.find(
                "roll-corrected",
                f"The roll shows {rolled}, and the player corrects it to {claimed}.",
                self.doubt(rolled, claimed),
                "info",
            )
            return claimed, modifier
        slack = 0 if roll.modifier else self.account.slack
        explained = modifier == added(self.account.bonuses) + added(self.account.certain)
        if explained or (claimed > rolled and (modifier <= most + slack if most is not None else not roll.modifier)):
            return claimed, modifier
        harmless = claimed < rolled and self.doubt(claimed, rolled) is None
        self.find(
            "total-mismatch",
            f"The post reports {claimed}, but the roll shows {rolled}, which is the total used.",
            None,
            "info" if harmless else "warning",
        )
        return rolled, roll.modifier

    @property
    def _voids(self) -> bool:
        return self.turn.pack.chosen("roll_policy") == "void"

    def _shortfall(self, modifier: int) -> int:
        """What the ledger adds to a modifier that leaves out a standing bonus, or takes off for a penalty."""
        account = self.account
        named = {bonus.source for bonus in self.entry.action.bonuses}
        least = added(account.certain) + sum(value for name, value in account.bonuses if name in named)
        if account.most is None or (modifier < least and not account.exact):
            return 0
        if modifier < least:
            return min(least - modifier, sum(value for _, value in account.due if value > 0))
        penalties = added(account.barred) - sum(value for _, value in account.due if value < 0)
        return -min(penalties, max(0, modifier - account.most))

    def adjust(self, total: int, change: int) -> None:
        account = self.account
        reasons = [f"{name} {value:+}" for name, value in account.due if value * change > 0]
        reasons += [name for name, _ in account.barred if change < 0]
        # An unlisted bonus could have made up for a penalty.
        doubtful = change < -added(account.barred) and account.slack
        effect = self.doubt(total, total + change) if doubtful else None
        message = f"By the tables the total is {total + change}, not {total}: {'; '.join(reasons)}."
        self.find("total-adjusted", message, Verdict.INVALID if self._voids and change < 0 else effect, "info")

    def of_roll(self, roll: Roll, audited: AuditedRoll) -> AuditedRoll:
        self.dice(roll)
        total, modifier = self.total(roll)
        if change := self._shortfall(modifier):
            self.adjust(total, change)
        total, modifier = total + change, modifier + change
        bonus = self.unaccounted(modifier)
        if bonus and bonus.is_small and bonus.open and self._asks_about_correction:
            bonus = None
        refused = max(0, bonus.value - self.answers.allowed) if bonus and not bonus.open else 0
        parts = self.account.parts(modifier - refused)
        audited = replace(audited, total=total - refused, dice=str(roll), parts=parts, unaccounted=bonus)
        return self.roll(replace(audited, adjusted=bool(change or refused)))

    @property
    def _asks_about_correction(self) -> bool:
        return any(finding.code == "roll-corrected" and finding.effect for finding in self.findings)

    def provenance(self, logged: LoggedRoll, around: Surroundings) -> None:
        match, roll = around.match, logged.roll
        if logged.author != self.turn.realm.player:
            self.find("roll-not-yours", f"The linked roll was made by {logged.author}.")
        elif logged.id in around.log.used and around.log.used[logged.id] != self.turn.round:
            self.find("roll-reused", f"The linked roll was already used in round {around.log.used[logged.id]}.")
        elif around.since is not None and logged.at <= around.since:
            self.find("roll-reused", "The linked roll was made in an earlier round.")
        if match.shared_with is not None:
            self.find("roll-reused", f"The linked roll also serves action {match.shared_with}.")
        if logged.fault:
            self.tampered(logged.fault)
        elif logged.edited:
            self.unchecked.append("what an edit changed in the roll's post")
        if around.close is not None and logged.at > around.close:
            self.unchecked.append("whether a roll made after the close may count")
        for earlier in match.earlier[:1]:
            message = (
                f"There is an earlier roll for this action, {earlier.roll} = {earlier.roll.total}. "
                f"The post uses the later {roll.total}."
            )
            self.find("rerolled", message, self.doubt(earlier.roll.total, roll.total))
        for vanished, fault in [(e.roll, e.fault) for e in match.earlier if e.fault and e.fault != logged.fault][:1]:
            self.tampered(fault, f"An earlier roll for this action was {vanished} = {vanished.total}. ")
        suspect = match.suspect.roll if match.suspect and not match.earlier else None
        if suspect and (effect := self.doubt(suspect.total, roll.total)):
            message = (
                f"An earlier roll with the same dice, {suspect} = {suspect.total}, serves no action. "
                "Its post was edited before any copy was stored, so its label may have been another."
            )
            self.find("rerolled", message, effect, "info")

    def labels(self, match: Match) -> None:
        if match.was and not (match.roll and match.roll.fault):
            fault = Fault(first_label(match.was.first_label), sure=False)
            self.tampered(
                fault, f"An edit has changed whether {match.was.roll} = {match.was.roll.total} serves this action. "
            )

    def self_reported(self) -> AuditedRoll:
        action, most = self.entry.action, self.account.most
        settings = self.turn.pack.settings
        if action.claimed_total is not None and most is not None and self.entry.rule.rolled:
            best = bounds(settings.improved_dice)[1] + most + self.account.slack + added(self.account.barred)
            if action.claimed_total > best:
                self.find(
                    "modifier-unexplained",
                    f"With {self.account.base_name} {self.account.base} and "
                    f"the bonuses named, no roll reaches {action.claimed_total}.",
                )
        if action.corrected:
            self.find("roll-corrected", "The player corrects the roll in words.", None, "info")
        claims = action.claimed_total is not None or action.claimed_result is not None
        total, barred = action.claimed_total, added(self.account.barred) if action.claimed_total is not None else 0
        if total is not None and barred:
            self.adjust(total, -barred)
        if claims:
            self.unchecked += [f"whether the total includes {name} {value:+}" for name, value in self.account.due]
        return self.roll(
            AuditedRoll(total and total - barred, "self-reported" if claims else None, adjusted=bool(barred))
        )

    def without_roll(self, around: Surroundings | None) -> AuditedRoll:
        entry = self.entry
        action, reading = entry.action, entry.post.reading
        claims = action.claimed_total is not None or action.claimed_result is not None
        cites = bool(action.links or action.dice_posts or reading.links or reading.dice_posts)
        if not needs_roll(entry):
            return self.self_reported()
        if around is not None and around.log.threads and (unseen := next(_unseen(around), None)):
            self.find(
                "page-missing", f"The roll may be on a page that is not stored. Fetch or save {unseen}.", None, "info"
            )
        elif around is not None and around.log.is_readable:
            self.find("roll-missing", _why_missing(around, action.claimed_total), Verdict.PENDING)
            return self.roll(AuditedRoll())
        elif not claims and cites:
            self.unchecked.append("the roll behind the link")
        elif not claims:
            self.find("roll-missing", f"{entry.rule.name} needs a roll, and the post gives none.", Verdict.PENDING)
        return self.self_reported()


def _unseen(around: Surroundings) -> Iterator[str]:
    threads = {thread.id for thread in around.log.threads}
    for address in around.match.unstored:
        if address.thread is not None and address.thread not in threads:
            yield f"thread {address.thread}, and add it to the config as a dice thread"
        elif page := around.log.page_of(address):
            yield f"page {page} of the dice thread"
        else:
            yield around.unseen or f"the page of the dice thread that holds post {address.post or address.position}"
    if around.unseen and not around.match.empty_posts:
        yield around.unseen


def _why_missing(around: Surroundings, claimed: int | None) -> str:
    for post in around.match.empty_posts:
        unrolled = rolls_of(around.log.posts[post].latest.version.text, around.log.pack).unrolled
        return (
            "The linked post has a roll tag that the forum never rolled."
            if unrolled
            else "The linked post holds no roll."
        )
    return "No roll for this action was found in the dice thread" + (
        f", though the post reports {claimed}." if claimed else "."
    )


def audit(entry: Entry, turn: Turn, account: ModifierBreakdown, around: Surroundings | None) -> AuditedRoll:
    if entry.action.by_gm and entry.action.claimed_total is not None:
        return AuditedRoll(entry.action.claimed_total, "ruled")
    if entry.secret_cover and entry.action.by_gm:
        return AuditedRoll()
    check = _Audit(entry, turn, account, around.answers if around else Answers())
    logged = around.match.roll if around else None
    if around is not None:
        check.labels(around.match)
    if around is not None and logged is not None:
        check.provenance(logged, around)
        return check.of_roll(
            logged.roll, AuditedRoll(source="linked" if around.match.linked else "found", post=logged.post)
        )
    if (roll := entry.action.roll) is not None:
        posted = around.log.rolls_in(entry.post.id) if around else []
        fault = next(
            (other.fault for other in posted if other.fault and other.roll.printed and other.roll.total == roll.total),
            None,
        )
        if fault and not entry.post.findings:
            check.tampered(fault)
        return check.of_roll(roll, AuditedRoll(source="inline", post=entry.post.id))
    return check.without_roll(around)
