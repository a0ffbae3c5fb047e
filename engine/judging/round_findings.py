"""Findings on a round as a whole: where its evidence is lacking, or does not fit what the GM has given."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from engine import remedies
from engine.evidence.coverage import describe_gap
from engine.evidence.history import History
from engine.evidence.readings import notices_if_readable, reading_of, rolls_if_readable
from engine.findings import Finding
from engine.judging.time_questions import why_doubted
from engine.ledger.ledger import bare_name
from engine.rounds.rounds import Round
from engine.rulings import ruled_deadline
from engine.turns import struck_lines
from engine.turns.timeline import Timeline, posts_between
from engine.verdicts.results import JudgedTurn
from grammar.inflection import listed


def round_findings(
    round_: Round, turns: Sequence[JudgedTurn], strays: Sequence[History], timeline: Timeline
) -> Iterator[Finding]:
    """Yields the findings on a round. `strays` are its posts by people who have no turn in it."""
    yield from _about_the_setup(turns, timeline)
    yield from _about_takeovers(turns)
    yield from _about_pages(round_, turns, timeline)
    yield from _about_notices(round_, timeline)
    yield from _about_strays(strays, timeline)
    yield from _about_self_reported(turns, timeline)
    yield from _about_crashes(round_, timeline)
    asked = [turn.player for turn in turns if any(f.code == struck_lines.CODE and f.needs_gm for f in turn.findings)]
    yield from struck_lines.round_question([turn.turn for turn in turns], asked)


def _author_like(name: str, timeline: Timeline) -> str | None:
    """Returns the author of some post whose name is most like a mistyped one, if any is."""
    authors = {author.casefold(): author for author in map(timeline.author, timeline.histories)}
    return next((authors[found] for found in get_close_matches(name.casefold(), authors, 1)), None)


def _about_the_setup(turns: Sequence[JudgedTurn], timeline: Timeline) -> Iterator[Finding]:
    setup = timeline.setup
    posts = {post.id for turn in turns for post in turn.turn.posts}
    for doubt in timeline.unanswered_times:
        if any(doubt.at in copy.loads and not posts.isdisjoint(copy.posts) for copy in timeline.as_given.copies):
            message = (
                f"The pages dated {setup.when(doubt.at)} count as undated, since {why_doubted(doubt, timeline)}. "
                f"To correct or confirm the time, {remedies.SEE_STORED_PAGES}."
            )
            yield Finding("setup-doubtful", "info", message)
    for setting, names in ((remedies.GMS_SETTING, setup.gms), (remedies.RETIRED_SETTING, setup.retired)):
        if unknown := [name for name in names if not timeline.members.has_posted(name)]:
            has_no_gm = setting is remedies.GMS_SETTING and len(unknown) == len(names)
            message = f"No stored post is by {', '.join(unknown)}, named under {setting}."
            if has_no_gm and (meant := _author_like(unknown[0], timeline)):
                message += f" Did you mean {meant}? If so, correct it there."
            yield Finding("setup-doubtful", "warning" if has_no_gm else "info", message)
    on_a_sheet = (turn for turn in turns if turn.turn.realm.scores_from is not None)
    differing = sum(any(finding.code == "scores-differ" for finding in turn.findings) for turn in on_a_sheet)
    if differing > max(2, len(turns) // 3):
        message = (
            f"{differing} players post scores that differ from the ledger's. "
            "Check that your sheet was imported for the right round."
        )
        yield Finding("setup-doubtful", "warning", message)


def _about_takeovers(turns: Sequence[JudgedTurn]) -> Iterator[Finding]:
    silent = {bare_name(turn.turn.realm.known_as): turn.player for turn in turns if not turn.turn.posts}
    for turn in (turn for turn in turns if turn.actions):
        if former := silent.get(bare_name(name := turn.turn.realm.known_as)):
            message = (
                f"{turn.player} posts as {name}, which is {former}'s realm. If they took it over, hand it to them."
            )
            yield Finding("setup-doubtful", "info", message)


def _about_pages(round_: Round, turns: Sequence[JudgedTurn], timeline: Timeline) -> Iterator[Finding]:
    evidence, gaps, closed = timeline.evidence, timeline.gaps_in("actions"), timeline.is_closed(round_)
    stored = {(copy.thread, copy.number) for copy in evidence.copies if copy.whole}
    pasted = {copy.thread for copy in evidence.copies} - {thread for thread, _ in stored}
    extended = (turn.player for turn in turns if closed and turn.turn.closed and ruled_deadline(turn.turn.rulings))
    ends = (round_.closed_at, *(timeline.round_for_player(round_, player).closed_at for player in extended))
    last_close = max(filter(None, ends), default=None)
    for gap in gaps:
        if gap.thread in pasted:
            message = "The posts were pasted, so nobody is marked as absent, and a deleted post would not be noticed."
            yield Finding("page-missing", "info", message)
        elif gap.overlaps(round_.earliest, last_close) and (
            closed or gap.before or (gap.thread, gap.pages[-1]) not in stored
        ):
            message = f"Posts of this round may be missing. Fetch or save {describe_gap(gap, evidence)}."
            yield Finding("page-missing", "warning", message)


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
        yield Finding("round-unclear", "warning", f"{doubt} To settle it, {remedies.GIVE_CLOSING_TIME}.")
    if round_.questions:
        return
    if round_.opened_at is None and round_.closed_at is None:
        message = (
            "No opening or closing notice by a GM was found, so all posts count as one open round. "
            f"Check {remedies.GMS_SETTING}, or give the round's times there."
        )
        yield Finding("round-unclear", "warning", message)
    elif round_.close_from == "notice" and not round_.close_sure:
        message = (
            "The time of the close is a guess, since it is not known when its page was saved. "
            f"Import {_page_of_the_close(round_, timeline)} again {remedies.WITH_TIME_OF_SAVING}."
        )
        yield Finding("round-unclear", "warning", message)
    elif round_.close_from == "next-opener" and round_.close_sure:
        message = (
            "No closing notice was found, so the round counts as open until the next opener. "
            f"If it closed sooner, {remedies.GIVE_THE_TIME}."
        )
        yield Finding("round-unclear", "info", message)


def _about_strays(strays: Sequence[History], timeline: Timeline) -> Iterator[Finding]:
    for history in strays:
        author = timeline.author(history)
        reading = reading_of(history.latest.version.text, timeline.setup.pack)
        if reading is None:
            yield Finding("post-unreadable", "warning", f"A post by {author} could not be read.", post=history.post)
        elif reading.unread:
            message = f"{author} has no turn in this round, but wrote a line that looks like an action."
            yield Finding("unread-line", "warning", message, post=history.post, line=reading.unread[0].text)


def _about_self_reported(turns: Sequence[JudgedTurn], timeline: Timeline) -> Iterator[Finding]:
    players = [
        turn.turn.realm.player
        for turn in turns
        for action in turn.actions
        if action.roll.source == "self-reported" and action.entry.rule.rolled
    ]
    if reported := len(players):
        if dice := [thread for thread in timeline.evidence.threads if thread.role == "dice"]:
            readable = all(thread.shows_dice for thread in dice)
            why = (
                "the dice thread's pages with those rolls are not stored"
                if readable
                else "this forum's dice cannot be read"
            )
        else:
            why = str(remedies.NO_DICE_THREAD)
        taken = "is taken as its player reports it" if reported == 1 else "are taken as the players report them"
        message = f"{reported} of the round's results {taken} ({listed(dict.fromkeys(players))}): {why}."
        yield Finding("self-reported", "info", message)


def _about_crashes(round_: Round, timeline: Timeline) -> Iterator[Finding]:
    """Yields a finding on each post whose rolls or notices broke the reader, lest it pass for one with none."""
    pack, posts = timeline.setup.pack, posts_between(timeline.histories, round_.opened_at, round_.until)
    for history in (history for history in posts if not history.gone):
        text, author = history.latest.version.text, timeline.author(history)
        lost = "rolls" if history.thread.role == "dice" and rolls_if_readable(text, pack) is None else None
        if history.thread.role == "actions" and author in timeline.members.gms:
            lost = "notices" if notices_if_readable(text, pack) is None else None
        if lost:
            message = f"The reader broke on a post by {author}, so any {lost} in it are unknown. Please look at it."
            yield Finding("check-failed", "warning", message, post=history.post)
