"""The few phrases that all the reports share."""

from datetime import datetime

from engine.findings import Finding
from engine.judged import JudgedAction, JudgedTurn
from engine.rulings import EDIT_CODES, NO_ACTION, Ruling
from engine.setup import Setup


def place(judged: JudgedAction) -> str | None:
    """Such as "trading post 2 in region 14", or "north of region 9"."""
    action, site = judged.entry.action, judged.entry.rule.site
    if action.region is None:
        return action.direction
    if site is None:
        return f"region {action.region}"
    if action.slot:
        return f"{site} {action.slot} in region {action.region}"
    harder = judged.entry.rule.harder.get("word")
    return (
        f"the {harder} in region {action.region}"
        if harder and harder in action.deed.casefold()
        else f"a {site} in region {action.region}"
    )


def label(judged: JudgedAction) -> str:
    """An action in a few words: its name and target, or else the player's own."""
    rule, action = judged.entry.rule, judged.entry.action
    if rule.secret:
        return rule.name
    if rule.target != "none" and (where := place(judged)):
        return f"{rule.name}, {where}"
    deed = action.deed if len(action.deed) <= 80 else f"{action.deed[:79]}…"
    if rule.attribute is None:
        return deed or rule.name
    return f"{rule.name} (“{deed}”)" if len(deed.split()) > 3 else rule.name


def section(finding: Finding, turn: JudgedTurn) -> str | None:
    """The rulebook's section behind a finding: the action's own where its target number is the point."""
    if finding.action and finding.code in ("target-missed", "false-claim", "roll-missing"):
        return turn.actions[finding.action - 1].entry.rule.section
    return turn.turn.pack.sections.get(finding.code)


def line(finding: Finding, turn: JudgedTurn) -> str | None:
    if finding.line or finding.post or not finding.actions:
        return finding.line
    return turn.actions[finding.actions[0] - 1].entry.action.text


def ruling_text(ruling: Ruling, setup: Setup) -> str:
    who, on = ruling.player or "everyone", ruling.anchor.line
    if ruling.kind == "deadline":
        return f"the round closes for {who} at {setup.when(datetime.fromisoformat(ruling.value))}."
    if ruling.code in EDIT_CODES:
        return (
            f"{who}'s edit "
            + {
                "waive": "is allowed.",
                "uphold": "voids the post.",
                "restore": "is undone, and the earlier text counts.",
            }[ruling.kind]
        )
    texts = {
        "verdict": f"{who}'s “{on}” is ruled: {ruling.value}.",
        "reading": (
            f"{who}'s “{on}” is read as {'no action' if ruling.value.casefold() == NO_ACTION else f'“{ruling.value}”'}."
        ),
        "bonus": f"bonus actions for {who}: {ruling.value}.",
    }
    settled = f"{who}'s {ruling.code}{f' on “{on}”' * bool(on)} is {'upheld' if ruling.kind == 'uphold' else 'waived'}."
    return texts.get(ruling.kind, settled)
