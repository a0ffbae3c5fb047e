"""Finds and audits the rolls of one turn."""

from datetime import datetime

from engine.coverage import describe
from engine.dice.audit import Surroundings, audit
from engine.dice.log import DiceLog
from engine.dice.matching import Match, match_rolls
from engine.dice.modifiers import account_for
from engine.directory import Directory
from engine.outcome import Throw
from engine.rounds import Round
from engine.turn import Turn


def turn_throws(
    turn: Turn, round_: Round, since: datetime | None, log: DiceLog, directory: Directory
) -> dict[int, Throw]:
    """`since` is the previous close. The rolls that the turn uses are marked as used in the log."""
    timeline = log.timeline
    posted = max((timeline.posts[post.id].posted_at for post in turn.posts), default=None)
    gaps = (
        gap
        for gap in timeline.gaps_in("dice")
        if gap.touches(round_.earliest, round_.closed_at if gap.before else posted)
    )
    unseen = next((describe(gap, timeline.evidence) for gap in gaps), None)
    matches = match_rolls(turn, log, since, round_.until)
    throws = {}
    for entry in turn.entries:
        match = matches.get(entry.number, Match())
        account = account_for(entry, turn, directory.supporters(entry, turn.realm))
        throws[entry.number] = audit(entry, turn, account, Surroundings(log, match, since, round_.closed_at, unseen))
        if match.roll is not None and match.roll.author == turn.realm.player and entry.counted:
            log.used.setdefault(match.roll, round_.number)
    return throws
