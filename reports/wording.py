"""The few phrases that all the reports share."""

import re
from collections.abc import Collection, Sequence

from engine.findings import Finding
from engine.gm_requests import Sum
from engine.verdicts.results import JudgedAction, JudgedTurn
from grammar.inflection import listed

_MOST_NAMED = 8
# What is left of "(Faith, 12)" once the roll is taken off an action's words.
_OPEN_BRACKET = re.compile(r" \([^()]*$")


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def target_text(judged: JudgedAction) -> str | None:
    """Returns where an action aims, such as "trading post 2 in region 14" or "north of region 9"."""
    action, site = judged.entry.action, judged.entry.rule.site
    if action.region is None:
        return action.direction
    if site is None:
        return f"region {action.region}"
    if action.slot:
        return f"{site} {action.slot} in region {action.region}"
    harder = judged.entry.rule.harder.get("word")
    target = f"the {harder}" if harder and harder in action.wording.casefold() else f"a {site}"
    return f"{target} in region {action.region}"


def label(judged: JudgedAction) -> str:
    """Returns an action in a few words, as anyone may see it."""
    return judged.entry.secret_cover.name if judged.entry.secret_cover else true_label(judged)


def true_label(judged: JudgedAction) -> str:
    """Returns an action's name and target, or else the player's own words. It gives a secret action away."""
    rule, action = judged.entry.rule, judged.entry.action
    if rule.secret:
        return rule.name
    if rule.target != "none" and (where := target_text(judged)):
        choice = judged.details.get("thing", (action.thing or "").replace("_", " ").title()) if rule.choices else None
        return f"{rule.name}, {choice} of {where}" if choice else f"{rule.name}, {where}"
    if aim := judged.details.get("row") or (rule.added and judged.named.get("realm")):
        choice = judged.details.get("thing") if rule.choices else None
        return f"{rule.name}, {choice} of {aim}" if choice else f"{rule.name}, {aim}"
    words = clipped(_OPEN_BRACKET.sub("", action.wording), 80)
    if rule.attribute is None:
        return words or rule.name
    return f"{rule.name} (“{words}”)" if len(words.split()) > 3 else rule.name


def rulebook_section(finding: Finding, turn: JudgedTurn) -> str | None:
    """Returns the section behind a finding: the action's own where its target number is the point."""
    if finding.action and finding.code in ("target-missed", "false-claim", "roll-missing"):
        entry = turn.actions[finding.action - 1].entry
        return (entry.secret_cover or entry.rule).section
    return turn.turn.pack.sections.get(finding.code)


def quoted_line(finding: Finding, turn: JudgedTurn) -> str | None:
    if finding.line or finding.post or not finding.actions:
        return finding.line
    return turn.actions[finding.actions[0] - 1].entry.action.own_text


def sum_text(rolled: Sum) -> str:
    """Returns a roll written out, such as "Battle: 7 (2d6) + 4 (Military) − 1 (river) = 10"."""
    if rolled.natural is None:
        parts = ", ".join(f"{value:+} {name}" for name, value in rolled.parts)
        return f"{rolled.label}: {rolled.total} (with {parts})" if parts else f"{rolled.label}: {rolled.total}"
    dice = f"{rolled.label}: {rolled.natural} ({rolled.dice or 'rolled'})"
    added = "".join(f" {'−' if value < 0 else '+'} {abs(value)} ({name})" for name, value in rolled.parts)
    return f"{dice}{added} = {rolled.total}" if added else dice


def players_named(players: Collection[str]) -> str:
    """Returns a few players by name, and more by their number."""
    return listed(players) if len(players) <= 3 else f"{len(players)} players"


def some_of(names: Sequence[str]) -> str:
    """Returns the first few as a list in words."""
    return ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")
