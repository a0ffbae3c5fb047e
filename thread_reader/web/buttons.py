"""The buttons that settle a finding on the desk."""

from collections.abc import Mapping
from typing import Any

from engine.findings import Verdict
from engine.rulings import EDIT_CODES

_EDIT_LABELS = {"waive": "Allow the edit", "uphold": "Void the post", "restore": "Use the earlier text"}
_LABELS = {
    **dict.fromkeys(EDIT_CODES, _EDIT_LABELS),
    "no-post": {"waive": "Excuse", "uphold": "Count as absent"},
    "posted-after-close": {"waive": "Let it count", "uphold": "Too late"},
    "post-deleted": {"waive": "Let it count", "uphold": "Withdrawn"},
    "order-taken-back": {"waive": "It stands", "uphold": "It is taken back"},
    "lost-contest": {"waive": "Gains the target", "uphold": "Does not"},
    "modifier-unexplained": {"waive": "Allow the bonus", "uphold": "Refuse the bonus"},
    "quote-unclear": {"waive": "They are the player's own", "uphold": "They are quoted"},
    "strike-unclear": {"waive": "Nothing is struck out"},
    "private-text": {"waive": "All players can see it", "uphold": "Keep it out"},
    "earlier-edit": {"waive": "Noted"},
    "unread-line": {"waive": "It is no action"},
    "reading-guessed": {"waive": "That is right"},
    "ruling-unplaced": {"waive": "Let the ruling go"},
    "roll-missing": {"success": "Count as a success", "failure": "Count as a failure", "uphold": "Invalid"},
}


def changes_nothing(item: Mapping[str, Any]) -> bool:
    """Whether a finding on a turn only tells the GM of a slip that the verdicts have already put right."""
    is_slip = bool(item["line"]) or item["code"] == "growth-mismatch"
    return is_slip and not item["effect"] and item["code"] not in _LABELS


def buttons(item: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Returns what each button does, and its label: a kind of ruling on the finding, or a verdict on its action."""
    if item["code"] in _LABELS:
        labels = _LABELS[item["code"]]
    elif not item["effect"]:
        labels = {"waive": "Noted"} | ({} if item["mend"] else {"uphold": "Confirm it to the player"})
    elif item["effect"] == Verdict.INVALID:
        labels = {"waive": "Allow it", "uphold": "Keep it invalid"}
    else:
        labels = {"waive": "Allow it", "failure": "Count as a failure", "uphold": "Invalid"}
    verdicts = (Verdict.SUCCESS, Verdict.FAILURE) if item.get("action_key") else ()
    return [(how, label) for how, label in labels.items() if item["settle"] and how in (*item["settle"], *verdicts)]
