"""Findings on what the GM has given, where it does not fit the posts."""

from collections.abc import Iterator, Sequence

from engine import remedies
from engine.findings import Finding
from engine.judging.time_questions import why_doubted
from engine.turns.timeline import Timeline
from engine.verdicts.results import JudgedTurn


def about_the_setup(turns: Sequence[JudgedTurn], timeline: Timeline) -> Iterator[Finding]:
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
            serious = setting is remedies.GMS_SETTING and len(unknown) == len(names)
            yield Finding(
                "setup-doubtful",
                "warning" if serious else "info",
                f"No stored post is by {', '.join(unknown)}, named under {setting}.",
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
