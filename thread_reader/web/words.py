"""The desk's own words for a finding's buttons, and for messages that were written for the command line."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from engine.findings import Verdict
from engine.rulings import EDIT_CODES

_LABELS = {
    **{
        code: {"waive": "Allow the edit", "uphold": "Void the post", "restore": "Use the earlier text"}
        for code in EDIT_CODES
    },
    "no-post": {"waive": "Excuse", "uphold": "Count as absent"},
    "posted-after-close": {"waive": "Let it count", "uphold": "Too late"},
    "post-deleted": {"waive": "Let it count", "uphold": "Withdrawn"},
    "lost-contest": {"waive": "Gains the target", "uphold": "Does not"},
    "modifier-unexplained": {"waive": "Allow the bonus", "uphold": "Refuse the bonus"},
    "quote-unclear": {"waive": "They are the player's own", "uphold": "They are quoted"},
    "strike-unclear": {"waive": "Nothing is struck out"},
    "private-text": {"waive": "All players can see it", "uphold": "Keep it out"},
    "earlier-edit": {"waive": "Noted"},
    "unread-line": {"waive": "It is no action"},
    "roll-missing": {"success": "Count as a success", "failure": "Count as a failure", "uphold": "Invalid"},
}
_IN_DESK_WORDS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"^In [^:]*?\.toml(?:, at [^:]*)?: (.)": lambda found: found[1].upper(),
    r"(?:first )?run `thread-reader reopen[^`]*`|`thread-reader reopen` it first": "reopen it on the Closer page",
    r"run `thread-reader poll`, or save .* them": "add some under “Bring in”",
    r"see `thread-reader pages list`": "see “Stored pages”",
    r"with `thread-reader pages set-time`": "under “Stored pages”",
    r"add --new": "tick “A new name”",
    r"with --seen-at(?: and --redate)?|with its own --seen-at": "with the time of saving, under “Bring in”",
    r"--column matches one to ours\.": "You can match them below.",
    r"with --table": "under “Table”",
    r"`thread-reader checklist`": "“Bring in”",
    r"use `thread-reader paste`": "use “Paste a post”",
    r"add --round (\d+)": r"do this in round \1",
    r"import them with --whole": "choose “The whole table”",
    r"for a sum with modifiers, use --total": "give the dice alone",
    r"add --score": "give that score",
    r" Move it with `narrate NEW[^.]*\.": "",
    r'[Nn]o thread has role = "actions"': "No action thread is given",
    r"`first_round` in the config": "“Start from round” under Settings",
    r"under \[messages[^]]*\](?: in the config)?": "under “Addresses”",
    r"(?<!\]) in the config": " under Settings",
    r"the summary lists": "the Round page lists",
    r"(?<=; )look at the summary(?! again)": "look at the Round page",
    r"look at the summary": "look at the page",
    r"; a time with no offset is read": "; times are",
}


def in_desk_words(message: str) -> str:
    for pattern, words in _IN_DESK_WORDS.items():
        message = re.sub(pattern, words, message)
    return message


def changes_nothing(item: Mapping[str, Any]) -> bool:
    """Whether a finding on a turn only tells the GM of a slip that the verdicts have already put right."""
    return (
        bool(item["line"] or item["code"] == "growth-mismatch") and not item["effect"] and item["code"] not in _LABELS
    )


def ways(item: Mapping[str, Any]) -> list[tuple[str, str]]:
    """What each button does, and its label: a kind of ruling on the finding, or a verdict on its action."""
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
