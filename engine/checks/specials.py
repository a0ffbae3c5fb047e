"""Special actions: the score that each needs, and the slots that a ruler has."""

from collections.abc import Iterator

from engine.findings import Finding, Verdict
from engine.ledger.realm import SpentSpecial
from engine.turns.turn import Entry, Turn


def _refusal(code: str, message: str, entry: Entry, sure: bool) -> Finding:
    sure = sure and entry.action.guess is None
    return Finding(
        code, "error" if sure else "warning", message, (entry.number,), Verdict.INVALID if sure else Verdict.GM_DECIDES
    )


def special_slots(turn: Turn) -> Iterator[tuple[Entry, SpentSpecial | Finding]]:
    """For each special action, the slot that it takes or the reason why it has none."""
    tiers = sorted({rule.special for rule in turn.pack.actions.values() if rule.special})
    spent = list(turn.realm.specials)
    for entry in turn.entries:
        needed, attribute = entry.rule.special, entry.rule.attribute
        if needed is None or attribute is None or not entry.counted:
            continue
        score, sure = turn.score(attribute)
        name = turn.pack.attribute_name(attribute)
        if score is not None and score < needed:
            posted = turn.posted_scores.get(attribute, 0)
            message = (
                f"{entry.rule.name} needs {name} {needed}, and the ruler has "
                f"{score}{f' by the ledger ({posted} by the post)' * (posted > score)}."
            )
            yield entry, _refusal("score-too-low", message, entry, sure or 0 < posted < needed)
            continue
        within_reach = [tier for tier in tiers if needed <= tier <= (score or needed)]
        free = [tier for tier in within_reach if not any((s.attribute, s.tier) == (attribute, tier) for s in spent)]
        if free:
            slot = SpentSpecial(attribute, free[0], turn.round or 0, (entry.secret_cover or entry.rule).name)
            spent.append(slot)
            yield entry, slot
            continue
        earlier = [special for special in spent if special.attribute == attribute and special.tier in within_reach]
        last = earlier[-1]
        when = "in this turn" if last.round == (turn.round or 0) else f"in round {last.round}"
        message = f"This ruler's {name} {last.tier} special " + (
            f"went on {last.action} {when}." if last.action else "is spent."
        )
        certain = all(special.sure for special in earlier) and (score is not None or needed == tiers[-1])
        yield (
            entry,
            _refusal(
                "special-used",
                message + " It may have been refunded, or the ruler may be new." * (not certain),
                entry,
                certain,
            ),
        )


def specials(turn: Turn) -> Iterator[Finding]:
    return (outcome for _, outcome in special_slots(turn) if isinstance(outcome, Finding))


def higher_slots(turn: Turn) -> Iterator[Finding]:
    for entry, slot in special_slots(turn):
        if isinstance(slot, SpentSpecial) and slot.tier != entry.rule.special:
            message = f"The level {entry.rule.special} special is spent, so this takes the level {slot.tier} one."
            yield Finding("higher-slot", "info", message, (entry.number,))
