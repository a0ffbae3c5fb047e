"""Late changes to the posts of earlier rounds, which the GM no longer looks at."""

from collections.abc import Iterator, Sequence

from engine.findings import Finding
from engine.rulings import EDIT_CODES
from engine.setup import Setup
from engine.verdicts.results import JudgedRound, LateChange

_CODES = (*EDIT_CODES, "post-deleted", "roll-tampered")
_MOST_NAMED = 5


def late_changes(judged: JudgedRound) -> Iterator[LateChange]:
    """Yields the changes to a round's posts on which the GM has not ruled."""
    for turn in judged.turns:
        seen = {edit.finding.post: edit.marker_at or edit.after_at for edit in turn.edits}
        for finding in (f for f in turn.findings if f.code in _CODES and f.ruling is None):
            if finding.needs_gm or finding.change == "story":
                at = seen.get(finding.post)
                yield LateChange(judged.round.number, turn.player, finding.message, finding.needs_gm, at)


def _describe(change: LateChange, setup: Setup) -> str:
    when = f", {setup.when(change.at)}" if change.at else ""
    return f"round {change.round} ({change.player}{when})"


def earlier_edits(changes: Sequence[LateChange], number: int, setup: Setup) -> Iterator[Finding]:
    """Yields one finding for all the changes that need the GM, less those that were noted in a round before this."""
    waivers = [r for r in setup.rulings if r.code == "earlier-edit" and r.round < number]
    noted = " ".join(ruling.anchor.line or "" for ruling in waivers)
    named = dict.fromkeys(_describe(change, setup) for change in reversed(changes) if change.needs_gm)
    if new := [each for each in named if each not in noted]:
        more = f" and {len(new) - _MOST_NAMED} more" if new[_MOST_NAMED:] else ""
        message = f"A post changed after the close in {', '.join(new[:_MOST_NAMED])}{more}. Look at that round's edits."
        yield Finding("earlier-edit", "warning", message, line="; ".join(new) if more else None)
