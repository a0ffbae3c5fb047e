"""Special actions: the score that each needs, and the slots that a ruler has."""

from collections.abc import Iterator

from engine.checks.wording import refusal
from engine.findings import Finding
from engine.ledger.realm import SpentSpecial
from engine.turns.turn import Entry, Turn


def special_slots(turn: Turn) -> Iterator[tuple[Entry, SpentSpecial | Finding]]:
    """Yields each special action with the slot that it takes, or with the reason why it has none."""
    spent = list(turn.realm.specials)
    for entry in turn.entries:
        needed, attribute = entry.rule.special, entry.rule.attribute
        if needed is not None and attribute is not None and entry.counted:
            slot = _too_low(entry, turn, attribute, needed) or _free_slot(entry, turn, attribute, needed, spent)
            if isinstance(slot, SpentSpecial):
                spent.append(slot)
            yield entry, slot


def _too_low(entry: Entry, turn: Turn, attribute: str, needed: int) -> Finding | None:
    (score, sure), posted = turn.score(attribute), turn.posted_scores.get(attribute, 0)
    if score is None or score >= needed:
        return None
    has = f"{score} by the ledger ({posted} by the post)" if posted > score else score
    message = f"{entry.rule.name} needs {turn.pack.attribute_name(attribute)} {needed}, and the ruler has {has}."
    return refusal("score-too-low", message, entry, sure or 0 < posted < needed)


def _free_slot(
    entry: Entry, turn: Turn, attribute: str, needed: int, spent: list[SpentSpecial]
) -> SpentSpecial | Finding:
    """Returns the lowest free slot within the ruler's reach, or the finding that all of those are spent."""
    score, round_ = turn.score(attribute)[0], turn.round or 0
    tiers = {rule.special for rule in turn.pack.actions.values() if rule.special}
    within_reach = {tier for tier in tiers if needed <= tier <= (score or needed)}
    earlier = [special for special in spent if special.attribute == attribute and special.tier in within_reach]
    if free := within_reach - {special.tier for special in earlier}:
        return SpentSpecial(attribute, min(free), round_, (entry.secret_cover or entry.rule).name)
    last = earlier[-1]
    when = "in this turn" if last.round == round_ else f"in round {last.round}"
    message = f"This ruler's {turn.pack.attribute_name(attribute)} {last.tier} special "
    message += f"went on {last.action} {when}." if last.action else "is spent."
    certain = all(special.sure for special in earlier) and (score is not None or needed == max(tiers))
    doubt = "" if certain else " It may have been refunded, or the ruler may be new."
    return refusal("special-used", message + doubt, entry, certain)


def specials(turn: Turn) -> Iterator[Finding]:
    return (outcome for _, outcome in special_slots(turn) if isinstance(outcome, Finding))


def higher_slots(turn: Turn) -> Iterator[Finding]:
    for entry, slot in special_slots(turn):
        if isinstance(slot, SpentSpecial) and slot.tier != entry.rule.special:
            message = f"The level {entry.rule.special} special is spent, so this takes the level {slot.tier} one."
            yield Finding("higher-slot", "info", message, (entry.number,))
