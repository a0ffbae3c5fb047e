"""Holds back the faults of a post whose only copy may count lines that the player has struck out."""

from collections.abc import Iterable, Iterator, Sequence

from engine.findings import OF_SEVERAL_ORDERS, Finding, Verdict
from engine.memo import digest
from engine.rulings import Ruling, line_key
from engine.turns.turn import Turn, TurnPost
from grammar.inflection import listed
from grammar.markup.body import Body

CODE = "strike-unclear"
_REMEDY = "If so, bring in its page with the bookmarklet, or paste it again with [s] and [/s] around those words."
_OF_ONE_POST = (
    "The only copy of this post does not show strike-through. Is any of it struck out on the forum? "
    f"{_REMEDY} If not, the turn has this fault: "
)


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
    """Returns whether the GM has said that nothing is struck out, of this post or of all the round's."""
    own = (r.value for r in turn.rulings if r.code == CODE and r.anchor.post == post.id)
    return _subject(post) in (*own, *turn.nothing_struck)


def answered_for_round(rulings: Iterable[Ruling]) -> frozenset[str]:
    """Returns the texts that the GM's answers to `round_question` cover, given a round's rulings on everyone."""
    return frozenset(text for ruling in rulings if ruling.code == CODE for text in ruling.value.split())


def _blames_the_orders(finding: Finding) -> bool:
    of_orders = finding.effect is Verdict.INVALID or finding.code in OF_SEVERAL_ORDERS
    return of_orders and finding.severity != "info" and finding.post is None and finding.ruling is None


def _with_action_number(finding: Finding) -> str:
    return f"Action {finding.action}: {finding.message}" if finding.action else finding.message


def with_strike_question(findings: Sequence[Finding], turn: Turn) -> list[Finding]:
    """Returns the findings, with one question for the GM in place of those that a struck line could explain."""
    held = [finding for finding in findings if _blames_the_orders(finding)]
    unsure = (post for post in turn.posts if _may_hide_strike_through(post) and not _is_answered(post, turn))
    if not held or (post := next(unsure, None)) is None:
        return list(findings)
    numbers = tuple(sorted({number for finding in held if finding.effect for number in finding.actions}))
    message = _OF_ONE_POST + " ".join(dict.fromkeys(map(_with_action_number, held)))
    effect = Verdict.GM_DECIDES if numbers else None
    question = Finding(CODE, "warning", message, numbers, effect, post.id, subject=_subject(post))
    return [*(finding for finding in findings if not _blames_the_orders(finding)), question]


def round_question(turns: Sequence[Turn], asked: Sequence[str]) -> Iterator[Finding]:
    """Yields one question in place of those on the players in `asked`, if they are several.

    Its answer covers every text of the round that is stored now, so a fault that comes to light later asks nothing.
    """
    if len(asked) > 1:
        texts = sorted({_subject(post) for turn in turns for post in turn.posts if _may_hide_strike_through(post)})
        message = (
            f"The only copies of this round's posts do not show strike-through, and the turns of {listed(asked)} "
            f"break a rule as they stand. Is anything struck out in a post on the forum? {_REMEDY}"
        )
        yield Finding(CODE, "warning", message, subject=" ".join(texts))
