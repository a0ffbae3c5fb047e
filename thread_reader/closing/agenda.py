"""Which round the GM has to work on, and what waits in it besides findings."""

from collections.abc import Mapping
from itertools import filterfalse
from typing import Any

from engine.findings import Verdict
from engine.game import Game
from engine.resolve.handler import WON
from engine.rules.table_schema import REGIONS
from engine.turns.apply_rulings import action_key
from engine.verdicts.results import JudgedRound
from reports.wording import label
from thread_reader.game_folder import Snapshot
from thread_reader.importing.pages_needed import watched_rounds


def current_round(snapshot: Snapshot) -> int | None:
    """Returns the round to work on: the latest with turns, unless it is finalized and another has opened."""
    if not snapshot.judged_numbers:
        return None
    number = snapshot.round(None).number
    if number not in snapshot.finals:
        return number
    return next((each for each in snapshot.judged_numbers if each > number), number)


def to_decide(summary: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the actions for the GM to decide: none before the close, nor any that waits for a roll or answer.

    While a player's own deadline runs, only the others' secrets can be entered: any result may still change.
    """
    has_requests = summary["rolls_owed"] or summary["questions"]
    items = [item for item in summary["to_resolve"] if summary["closed"] and not item["told_in_closer"]]
    running = summary["open_for"]
    return [
        item
        for item in items
        if (item["secret"] and not item["entered"] and item["player"] not in running)
        or not (running or (has_requests and item["waits_for"]))
    ]


def is_plainly_invalid(item: Mapping[str, Any]) -> bool:
    """Whether a finding is of an action that breaks a rule, and so is invalid unless the GM chooses to allow it."""
    is_about_actions = item["actions"] and item["mend"] and not (item["post"] or item["change"] or item["confirm"])
    return bool(is_about_actions and item["severity"] == "error" and item["effect"] == Verdict.INVALID)


def queue_length(summary: dict[str, Any]) -> int:
    """Returns how many things need the GM. All the rolls together count as one."""
    findings = filterfalse(is_plainly_invalid, summary["needs_gm"])
    return len([*findings, *to_decide(summary), *summary["rolls_owed"][:1], *summary["questions"]])


def discoveries(judged: JudgedRound) -> list[tuple[str, dict[str, str]]]:
    """Returns the explorations whose sentence in the closer lacks its region, or the resource of one on the map."""
    rulings = (ruling for turn in judged.turns for ruling in turn.turn.rulings if ruling.kind == "found")
    entered = {ruling.terms["region"] for ruling in rulings}

    def is_open(region: str | None) -> bool:
        return not region or not (region in entered or judged.closing.row(REGIONS, region).text("resource") is not None)

    return [
        (turn.player, {"key": action_key(action.entry, turn.turn), "label": label(action), "region": region or ""})
        for turn in judged.turns
        for action in turn.actions
        if "found" in action.entry.rule.sentences and action.verdict in WON
        if ((region := action.details.get("found_region")) or not action.sentence_key) and is_open(region)
    ]


def date_decides(game: Game) -> bool:
    """Whether a verdict depends on when an undated page was saved."""
    turns = (turn for round_ in watched_rounds(game) for turn in game.judge(round_.number).turns)
    return any(finding.undated for turn in turns for finding in turn.findings)
