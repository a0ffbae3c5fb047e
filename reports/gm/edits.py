"""The edit report: each changed post before and after, word by word."""

from dataclasses import asdict
from typing import Any

from engine.evidence.alignment import opcodes
from engine.evidence.comparison import ChangedLine
from engine.findings import WORST_FIRST
from engine.verdicts.results import JudgedRound
from reports.context import Context

_CONTEXT_WORDS = 12


def _word_diff(line: ChangedLine) -> list[dict[str, str]]:
    old, new = line.before.split(), line.after.split()
    runs = []
    for equal, a, b, c, d in opcodes(old, new):
        if equal:
            is_long = b - a > 2 * _CONTEXT_WORDS
            same = [*old[a : a + _CONTEXT_WORDS], "…", *old[b - _CONTEXT_WORDS : b]] if is_long else old[a:b]
            runs.append(("same", same))
        else:
            runs += [("removed", old[a:b]), ("added", new[c:d])]
    return [{"kind": kind, "text": " ".join(words)} for kind, words in runs if words]


def earlier_edits(judged: JudgedRound) -> list[dict[str, Any]]:
    """Returns the late changes in earlier rounds that await a ruling, and those of story made since this one opened."""
    opened = judged.round.opened_at
    news = (c for c in judged.earlier if c.needs_gm or (c.at and opened and c.at >= opened))
    return [asdict(change) for change in news]


def edit_report(judged: JudgedRound, context: Context) -> dict[str, Any]:
    edits = [
        {
            "player": turn.player,
            "realm": turn.turn.realm.name,
            "post": edit.finding.post,
            "link": context.link(str(edit.finding.post)) or None,
            "code": edit.finding.code,
            "severity": edit.finding.severity,
            "change": edit.finding.change,
            "effect": edit.finding.effect,
            "ruling": edit.finding.ruling and str(edit.finding.ruling.id),
            "restored": edit.finding.ruling is not None and edit.finding.ruling.kind == "restore",
            "message": edit.finding.message,
            "edited_at": edit.marker_at,
            "editor": edit.editor,
            "before_seen_at": edit.before_at,
            "after_seen_at": edit.after_at,
            "lines": [asdict(line) | {"words": _word_diff(line)} for line in edit.lines],
        }
        for turn in judged.turns
        for edit in turn.edits
    ]
    return {
        "game": context.game,
        "round": judged.round.number,
        "closed_at": judged.round.closed_at,
        "closed": judged.closed,
        "close_sure": judged.round.close_sure,
        "not_seen_since_close": [turn.player for turn in judged.turns if not turn.seen_since_close],
        "edits": sorted(edits, key=lambda edit: WORST_FIRST.index(edit["severity"])),
    }
