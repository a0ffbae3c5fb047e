"""How many actions a realm has, and how many may be secret."""

from collections.abc import Iterator

from engine.findings import Finding, Verdict
from engine.rules.pack import PLAIN_REALM
from engine.rulings import bonus_actions
from engine.turns.turn import Turn


def action_budget(turn: Turn) -> Iterator[Finding]:
    entries = [entry for entry in turn.entries if entry.counted]
    titles = turn.pack.titles
    bonus = bonus_actions(turn.rulings)
    plain = titles[PLAIN_REALM].actions + bonus
    title = titles.get(turn.realm.title or "")
    budget = title.actions + bonus if title else plain
    reason = f"the realm has {budget}"
    if title and title.extra and not any(entry.attribute == title.extra for entry in entries[:budget]):
        extra = turn.pack.attribute_name(title.extra)
        budget, reason = plain, f"a {title.name} has more than {plain} only if one is {extra}"
    most = budget if title else max(title.actions for title in titles.values()) + bonus
    doubtful, barred = (tuple(entry.number for entry in part) for part in (entries[budget:most], entries[most:]))
    if doubtful:
        message = (
            f"{len(entries)} actions. "
            f"A plain realm has {plain}{' with its bonus' * bool(bonus)}, and this realm's title is not known."
        )
        yield Finding("over-budget", "warning", message, doubtful, Verdict.GM_DECIDES)
    if barred:
        void = turn.pack.chosen("over_budget") == "void"
        message = f"{len(entries)} actions, but {reason if title else f'no realm has more than {most}'}. " + (
            "That voids the turn." if void else "The extra ones are dropped from the bottom."
        )
        yield Finding(
            "over-budget", "error", message, tuple(e.number for e in entries) if void else barred, Verdict.INVALID
        )
    if bonus and (outward := [entry.number for entry in entries[:budget] if entry.rule.outward][budget - bonus :]):
        message = f"Bonus actions may not touch other regions or players, so only {budget - bonus} of the turn's may."
        yield Finding("over-budget", "warning", message, tuple(outward), Verdict.GM_DECIDES)
    if 0 < len(entries) < budget and not any(post.reading.unread for post in turn.posts):
        yield Finding("unused-actions", "info", f"{len(entries)} of {budget} actions used.")


def secret_actions(turn: Turn) -> Iterator[Finding]:
    allowed = turn.pack.settings.secret_actions
    for entry in [entry for entry in turn.entries if entry.counted and entry.secret][allowed:]:
        yield Finding(
            "second-secret", "error", f"Only {allowed} action a round may be secret.", (entry.number,), Verdict.INVALID
        )
