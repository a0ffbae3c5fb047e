"""What a round's evidence lacks, said once for the whole round."""

from collections.abc import Iterator, Sequence

from engine.coverage import describe
from engine.findings import Finding
from engine.history import History
from engine.judged import JudgedTurn
from engine.ledger import bare_name
from engine.readings import reading_of
from engine.rounds import Round
from engine.timeline import Timeline


def _about_the_setup(turns: Sequence[JudgedTurn], timeline: Timeline) -> Iterator[Finding]:
    setup = timeline.setup
    for at in sorted(timeline.misdated):
        message = (
            f"The pages imported as saved {setup.when(at)} lack posts made before then, "
            "so they count as undated. Import them again with the right --seen-at and --redate."
        )
        yield Finding("setup-doubtful", "warning", message)
    for key, names in (("gms", setup.gms), ("retired", setup.retired)):
        if unknown := [name for name in names if not timeline.members.has_posted(name)]:
            serious = key == "gms" and len(unknown) == len(names)
            yield Finding(
                "setup-doubtful",
                "warning" if serious else "info",
                f"No stored post is by {', '.join(unknown)}, named under `{key}` in the config.",
            )
    on_a_sheet = (turn for turn in turns if turn.turn.realm.scores_from is not None)
    differing = sum(any(finding.code == "scores-differ" for finding in turn.findings) for turn in on_a_sheet)
    if differing > max(2, len(turns) // 3):
        yield Finding(
            "setup-doubtful",
            "warning",
            f"{differing} players post scores that differ from the ledger's. "
            "Check that your sheet was imported for the right round.",
        )


def _about_takeovers(turns: Sequence[JudgedTurn]) -> Iterator[Finding]:
    silent = {bare_name(turn.turn.realm.known_as): turn.player for turn in turns if not turn.turn.posts}
    for turn in (turn for turn in turns if turn.actions):
        if former := silent.get(bare_name(name := turn.turn.realm.known_as)):
            message = (
                f"{turn.player} posts as {name}, which is {former}'s realm. If they took it over, hand it to them."
            )
            yield Finding("setup-doubtful", "info", message)


def round_findings(
    round_: Round, turns: Sequence[JudgedTurn], strays: Sequence[History], timeline: Timeline
) -> Iterator[Finding]:
    """`strays` are the round's posts by people who have no turn in it."""
    yield from _about_the_setup(turns, timeline)
    yield from _about_takeovers(turns)
    yield from _about_pages(round_, timeline)
    yield from _about_notices(round_, timeline)
    yield from _about_posts(turns, strays, timeline)


def _about_pages(round_: Round, timeline: Timeline) -> Iterator[Finding]:
    evidence, gaps, closed = timeline.evidence, timeline.gaps_in("actions"), timeline.is_closed(round_)
    stored = {(copy.thread, copy.number) for copy in evidence.copies if copy.whole}
    pasted = {copy.thread for copy in evidence.copies} - {thread for thread, _ in stored}
    for gap in gaps:
        if gap.thread in pasted:
            yield Finding(
                "page-missing",
                "info",
                "Only single posts are stored, so nobody is marked as silent and no deletion can be seen.",
            )
        elif gap.touches(round_.earliest, round_.closed_at) and (
            closed or gap.before or (gap.thread, gap.pages[-1]) not in stored
        ):
            yield Finding(
                "page-missing",
                "warning",
                f"Posts of this round may be missing. Fetch or save {describe(gap, evidence)}.",
            )


def _page_of_the_close(round_: Round, timeline: Timeline) -> str:
    notices = (post for post in timeline.posts_in(round_) if post.posted_at == round_.closed_at)
    return next((f"page {post.latest.copy.number}" for post in notices if post.latest.copy.whole), "that page")


def _about_notices(round_: Round, timeline: Timeline) -> Iterator[Finding]:
    doubts = list(round_.doubts)
    if round_.stale_close and round_.close_from not in ("notice", "config"):
        doubts.append(
            f"The notice of {round_.stale_close} closes an earlier round, so it was not taken to close this one."
        )
    for doubt in doubts:
        yield Finding(
            "round-unclear", "warning", f"{doubt} To settle it, give this round's `closes` time in the config."
        )
    if round_.opened_at is None and round_.closed_at is None:
        message = (
            "No opening or closing notice by a GM was found, so all posts count as one open round. "
            "Check `gms` in the config, or give the round's times there."
        )
        yield Finding("round-unclear", "warning", message)
    elif round_.close_from == "notice" and not round_.close_sure:
        message = (
            "The time of the close is a guess, since it is not known when its page was saved. "
            f"Import {_page_of_the_close(round_, timeline)} again with --seen-at."
        )
        yield Finding("round-unclear", "warning", message)
    elif round_.close_from == "next-opener" and round_.close_sure:
        message = (
            "No closing notice was found, so the round counts as open until the next opener. "
            "If it closed sooner, give the time in the config."
        )
        yield Finding("round-unclear", "info", message)


def _about_posts(turns: Sequence[JudgedTurn], strays: Sequence[History], timeline: Timeline) -> Iterator[Finding]:
    evidence, setup = timeline.evidence, timeline.setup
    for history in strays:
        author = timeline.author(history)
        reading = reading_of(history.latest.version.text, setup.pack)
        if reading is None:
            yield Finding("post-unreadable", "warning", f"A post by {author} could not be read.", post=history.post)
        elif reading.unread:
            message = f"{author} has no turn in this round, but wrote a line that looks like an action."
            yield Finding("unread-line", "warning", message, post=history.post, line=reading.unread[0].text)
    if reported := sum(
        action.throw.source == "self-reported" and action.entry.rule.rolled for turn in turns for action in turn.actions
    ):
        dice = [thread for thread in evidence.threads if thread.role == "dice"]
        why = (
            "there is no dice thread in the config"
            if not dice
            else "their pages are not stored"
            if all(t.shows_dice for t in dice)
            else "this forum's dice cannot be read"
        )
        yield Finding(
            "self-reported", "info", f"{reported} of the round's results are taken as the players report them: {why}."
        )
