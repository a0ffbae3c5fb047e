"""A round's closer, ready to post: whole, in parts or by section, with the GM's own text in it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import TypeAdapter

from engine.remedies import GmMessage
from grammar.inflection import listed
from grammar.markup.bbcode import bbcode_to_html
from grammar.markup.elements import TooDeepError
from grammar.markup.html import body_from_html
from grammar.markup.own_reports import CONTINUED, REPORT_END
from grammar.notices.reader import read_notices
from reports.closer.calendar import CALENDAR, calendar_block
from reports.closer.draft import draft_closer
from reports.closer.narration import Slot, Texts, former_place, narrated, slots, unplaced, with_other_figures
from reports.closer.news_sentences import unset_timers
from reports.closer.parts import Closer
from reports.formats.bbcode import UncuttableError, posted_length, split_into_posts
from reports.formats.render import fragments, render
from reports.public import public_view
from thread_reader import remedies
from thread_reader.closing.before_posting import before_posting
from thread_reader.closing.templates import own_templates
from thread_reader.errors import UserError
from thread_reader.game_folder import Snapshot

Frame = Literal["closer", "opener", "notice"]


@dataclass(frozen=True)
class CloserSection:
    id: str
    title: str
    text: str


@dataclass(frozen=True)
class Narration:
    """Every place for the GM's text, and by code the text whose place has gone."""

    round: int
    slots: list[Slot]
    unplaced: dict[str, str]

    @property
    def gaps(self) -> list[Slot]:
        """Returns the gaps that are still to fill."""
        return [slot for slot in self.slots if slot.kind == "gap" and slot.text is None and not slot.optional]


def bare_closer(snapshot: Snapshot, number: int | None) -> Closer:
    """Returns the closer without the GM's text. That of a finalized round is the frozen one."""
    number = snapshot.round(number).number
    if final := snapshot.finals.get(number):
        return TypeAdapter(Closer).validate_python(final.reports["closer"])
    return draft_closer(public_view(snapshot.judged(number)), snapshot.context)


def _full_draft(snapshot: Snapshot, number: int | None, frame: Frame) -> Closer:
    """Returns the bare closer with what is never frozen: the next round's dates are often set after this one is."""
    bare, settings = bare_closer(snapshot, number), snapshot.config.settings.closer
    setup = snapshot.game.setup
    calendar = calendar_block(bare.round + 1, setup, settings.first_year, settings.years_per_round, frame == "opener")
    return replace(bare, blocks=bare.blocks | {CALENDAR: calendar}, round_word=setup.pack.round_word)


def closer_data(snapshot: Snapshot, number: int | None, frame: Frame = "closer", texts: Texts | None = None) -> Closer:
    """Returns the finished closer. Any `texts` are used in place of those that are stored under their keys."""
    draft = _full_draft(snapshot, number, frame)
    return narrated(draft, {**snapshot.narration.get(draft.round, {}), **(texts or {})})


def closer_report(
    snapshot: Snapshot, number: int | None, form: str, frame: Frame = "closer", as_page: bool = True
) -> str:
    """Renders the closer in any of the five formats. HTML is a whole page, or else a fragment."""
    with own_templates(snapshot.config) as own:
        return render(frame, closer_data(snapshot, number, frame), form, snapshot.game.setup.when, own, as_page=as_page)


def closer_sections(
    snapshot: Snapshot, number: int | None, form: str, frame: Frame = "closer", texts: Texts | None = None
) -> list[CloserSection]:
    """Renders the closer section by section, in any format but JSON; HTML is a fragment."""
    data = closer_data(snapshot, number, frame, texts)
    titles = {part.id: part.title for part in data.parts}
    with own_templates(snapshot.config) as own:
        found = fragments(frame, data, form, snapshot.game.setup.when, own)
    return [CloserSection(name, titles.get(name, name), text) for name, text in found]


def closer_parts(snapshot: Snapshot, number: int | None, frame: Frame = "closer") -> list[str]:
    """Returns BBCode posts within the forum's limit. Each is marked as ours, so that none is read as a turn."""
    text, limit = closer_report(snapshot, number, "bbcode", frame), snapshot.config.settings.closer.post_limit
    if posted_length(text) <= limit:
        return [text]
    head, foot = f"[b]{CONTINUED} (part {{}} of {{}})[/b]\n\n", f"\n\n{REPORT_END}\n"
    try:
        pieces = split_into_posts(
            text.rstrip().removesuffix(REPORT_END).rstrip(), limit - posted_length(head.format(9999, 9999) + foot)
        )
    except UncuttableError as error:
        raise UserError(
            f"The tags around “{error}” do not fit in a post of {limit} characters; shorten them, or ",
            remedies.RAISE_POST_LIMIT,
            ".",
        ) from None
    return [(head.format(n, len(pieces)) if n > 1 else "") + piece.strip() + foot for n, piece in enumerate(pieces, 1)]


def _misreadings(snapshot: Snapshot, number: int, frame: Frame) -> Iterator[str]:
    """Yields a warning for each way in which the closer, once posted, would be read as the wrong notice.

    Nothing under a report's title is read. But the short notice is no report, and a template may lose the marks.
    """
    meant = (False, number + 1) if frame == "opener" else (True, number)
    for index, post in enumerate(closer_parts(snapshot, number, frame)):
        try:
            notices = read_notices(body_from_html(bbcode_to_html(post)), snapshot.game.setup.pack.vocabulary)
        except TooDeepError:
            yield "Once posted, this could not be read, because its tags are nested too deeply; take some out."
            continue
        for notice in notices:
            harmless = notice.ends and notice.round in (None, number)
            if not harmless and (notice.event == "reopens" or (notice.ends, notice.round) != meant):
                does = "closes" if notice.ends else "reopens" if notice.event == "reopens" else "opens"
                yield GmMessage(
                    f"Once posted, some words in this would be read as a notice that {does} "
                    f"{f'round {notice.round}' if notice.round else 'a round'}; ",
                    remedies.REWORD,
                    ".",
                )
        if index == 0 and not any((notice.ends, notice.round) == meant for notice in notices):
            yield f"Once posted, this would not be read as the {frame} that it is; check the title in {frame}.j2."


def _undated(snapshot: Snapshot, number: int, frame: Frame) -> Iterator[str]:
    """Yields a warning if the opener has countdowns that name no round."""
    pack = snapshot.game.setup.pack_for(number)
    if frame == "opener" and (timers := unset_timers(snapshot.judged(number).known.news, pack)):
        yield GmMessage(
            "Some warnings name no round in which they fall due, since the rulebook sets none. To count them down, ",
            remedies.SET_TIMERS.format(timers=listed(f"`{timer}`" for timer in timers)),
            ".",
        )


def closer_warnings(snapshot: Snapshot, number: int | None, frame: Frame = "closer") -> list[str]:
    """Returns what the GM should know before posting. None of it is in the closer."""
    own = narration(snapshot, number)
    if frame == "notice":
        return list(_misreadings(snapshot, own.round, frame))
    texts = snapshot.narration.get(own.round, {})
    lost = [
        GmMessage(
            f"Your text “{text}” is left out. You wrote it for {former_place(code, texts)}, "
            "which has changed or gone. ",
            remedies.MOVE_TEXT.format(code=code),
            ".",
        )
        for code, text in own.unplaced.items()
    ]
    changed = [
        f"Your text for “{was}” stays, but check that it still fits. That sentence is now “{slot.draft}”"
        for slot, was in with_other_figures(own.slots, texts)
    ]
    secrets = before_posting(snapshot, own.round)
    return [*secrets, *lost, *changed, *_undated(snapshot, own.round, frame), *_misreadings(snapshot, own.round, frame)]


def narration(snapshot: Snapshot, number: int | None, frame: Frame = "closer") -> Narration:
    """Returns the places for the GM's text in a round's closer."""
    bare = _full_draft(snapshot, number, frame)
    texts = snapshot.narration.get(bare.round, {})
    return Narration(bare.round, list(slots(bare, texts)), unplaced(bare, texts))
