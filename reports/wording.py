"""The few phrases that all the reports share."""

from engine.findings import Finding
from engine.gm_requests import Sum
from engine.verdicts.results import JudgedAction, JudgedTurn


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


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
        if harder and harder in action.wording.casefold()
        else f"a {site} in region {action.region}"
    )


def label(judged: JudgedAction) -> str:
    """An action as anyone may see it."""
    return judged.entry.secret_cover.name if judged.entry.secret_cover else true_label(judged)


def true_label(judged: JudgedAction) -> str:
    """An action in a few words: its name and target, or else the player's own. It gives a secret action away."""
    rule, action = judged.entry.rule, judged.entry.action
    if rule.secret:
        return rule.name
    if rule.target != "none" and (where := place(judged)):
        return f"{rule.name}, {where}"
    deed = clipped(action.wording, 80)
    if rule.attribute is None:
        return deed or rule.name
    return f"{rule.name} (“{deed}”)" if len(deed.split()) > 3 else rule.name


def section(finding: Finding, turn: JudgedTurn) -> str | None:
    """The rulebook's section behind a finding: the action's own where its target number is the point."""
    if finding.action and finding.code in ("target-missed", "false-claim", "roll-missing"):
        entry = turn.actions[finding.action - 1].entry
        return (entry.secret_cover or entry.rule).section
    return turn.turn.pack.sections.get(finding.code)


def line(finding: Finding, turn: JudgedTurn) -> str | None:
    if finding.line or finding.post or not finding.actions:
        return finding.line
    return turn.actions[finding.actions[0] - 1].entry.action.text


def sum_text(made: Sum) -> str:
    """Such as "Battle: 7 (2d6) + 4 (Military) − 1 (river) = 10"."""
    if made.natural is None:
        parts = ", ".join(f"{value:+} {name}" for name, value in made.parts)
        return f"{made.label}: {made.total} (with {parts})" if parts else f"{made.label}: {made.total}"
    rolled = f"{made.label}: {made.natural} ({made.dice or 'rolled'})"
    added = "".join(f" {'−' if value < 0 else '+'} {abs(value)} ({name})" for name, value in made.parts)
    return f"{rolled}{added} = {made.total}" if added else rolled
