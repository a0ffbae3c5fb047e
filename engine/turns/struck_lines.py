"""Holds back the faults of a post whose only copy may count lines that the player has struck out."""

from collections.abc import Sequence

from engine.findings import OF_SEVERAL_ORDERS, Finding, Verdict
from engine.memo import digest
from engine.rulings import line_key
from engine.turns.turn import Turn, TurnPost
from grammar.markup.body import Body

CODE = "strike-unclear"


def shows_strike_through(body: Body) -> bool:
    """Returns whether pasted text has kept formatting, as BBCode and HTML do and a plain copy does not."""
    return any(line.struck or line.emphasis for line in body.lines)


def _may_hide_strike_through(post: TurnPost) -> bool:
    if post.sighting is None or not post.reading.actions:
        return False
    text = post.sighting.version.text
    is_pasted = post.sighting.is_pasted
    return text.stripped or (is_pasted and (body := text.body) is not None and not shows_strike_through(body))


def _subject(post: TurnPost) -> str:
    """Returns what an answer is stored with, so that it does not cover other orders. Its form must not change."""
    body = post.sighting.version.body if post.sighting else None
    return digest(line_key(body.text if body else ""))


def _is_answered(post: TurnPost, turn: Turn) -> bool:
    return any(r.code == CODE and r.anchor.post == post.id and r.value == _subject(post) for r in turn.rulings)


def _blames_the_orders(finding: Finding) -> bool:
    of_orders = finding.effect is Verdict.INVALID or finding.code in OF_SEVERAL_ORDERS
    return of_orders and finding.severity != "info" and finding.post is None and finding.ruling is None


def with_strike_question(findings: Sequence[Finding], turn: Turn) -> list[Finding]:
    """Returns the findings, with one question for the GM in place of those that a struck line could explain."""
    held = [finding for finding in findings if _blames_the_orders(finding)]
    unsure = (post for post in turn.posts if _may_hide_strike_through(post) and not _is_answered(post, turn))
    if not held or (post := next(unsure, None)) is None:
        return list(findings)
    numbers = tuple(sorted({number for finding in held if finding.effect for number in finding.actions}))
    message = (
        "The only copy of this post does not show strike-through. Is any of it struck out on the forum? If so, bring "
        "in its page with the bookmarklet, or paste it again with [s] and [/s] around those words. If not, this holds: "
        + " ".join(dict.fromkeys(finding.message for finding in held))
    )
    effect = Verdict.GM_DECIDES if numbers else None
    question = Finding(CODE, "warning", message, numbers, effect, post.id, subject=_subject(post))
    return [*(finding for finding in findings if not _blames_the_orders(finding)), question]
