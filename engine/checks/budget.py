"""How many actions a realm has, and how many may be secret."""

from collections.abc import Iterator, Sequence

from engine.findings import Finding, Verdict
from engine.rules.pack import PLAIN_REALM
from engine.rulings import bonus_actions
from engine.turns.turn import Entry, Turn


def _budget_and_reason(turn: Turn, entries: Sequence[Entry], plain: int) -> tuple[int, str]:
    """Returns how many actions a realm with a known title has in this turn, and the clause that says why."""
    if turn.realm.allowance:
        return turn.budget, turn.realm.allowance[1]
    title = turn.pack.titles[str(turn.realm.title)]
    if title.extra and not any(entry.attribute == title.extra for entry in entries[: turn.budget]):
        return plain, f"a {title.name} has more than {plain} only if one is {turn.pack.attribute_name(title.extra)}"
    return turn.budget, f"the realm has {turn.budget}"


def action_budget(turn: Turn) -> Iterator[Finding]:
    """Flags the actions beyond the realm's budget, and notes those that it leaves unused."""
    entries = [entry for entry in turn.entries if entry.counted]
    numbers, titles, bonus = tuple(entry.number for entry in entries), turn.pack.titles, bonus_actions(turn.rulings)
    budget = titles[PLAIN_REALM].actions + bonus
    if turn.realm.title in titles:
        budget, reason = _budget_and_reason(turn, entries, budget)
        most = budget
    else:
        most = max(title.actions for title in titles.values()) + bonus
        reason = f"no realm has more than {most}"
    if doubtful := numbers[budget:most]:
        plain = f"{budget} with its bonus" if bonus else budget
        message = f"{len(entries)} actions. A plain realm has {plain}, and the ledger's Title for this realm is empty."
        yield Finding("over-budget", "warning", message, doubtful, Verdict.GM_DECIDES)
    if barred := numbers[most:]:
        void = turn.pack.chosen("over_budget") == "void"
        result = "That voids the turn." if void else "The extra ones are dropped from the bottom."
        message = f"{len(entries)} actions, but {reason}. {result}"
        yield Finding("over-budget", "error", message, numbers if void else barred, Verdict.INVALID)
    if turn.realm.is_organization:
        return
    if bonus and (outward := [entry.number for entry in entries[:budget] if entry.rule.outward][budget - bonus :]):
        message = f"Bonus actions may not touch other regions or players, so only {budget - bonus} of the turn's may."
        yield Finding("over-budget", "warning", message, tuple(outward), Verdict.GM_DECIDES)
    if 0 < len(entries) < budget and not turn.has_unread_lines:
        yield Finding("unused-actions", "info", f"{len(entries)} of {budget} actions used.")


def secret_actions(turn: Turn) -> Iterator[Finding]:
    allowed = turn.pack.settings.secret_actions
    message = f"Only {allowed} action a round may be secret."
    for entry in [entry for entry in turn.entries if entry.counted and entry.secret][allowed:]:
        yield Finding("second-secret", "error", message, (entry.number,), Verdict.INVALID)
