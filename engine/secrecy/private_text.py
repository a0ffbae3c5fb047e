"""A post as the players can see it.

Text that they may not see is private until a guest's copy or the GM says otherwise.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from engine.evidence.alignment import Addresses, hunks, tokens
from engine.evidence.comparison import Copy, compare
from engine.evidence.copies import Text
from engine.evidence.edits import Edit
from engine.evidence.history import History
from engine.evidence.judged_copy import copy_of, have_one_marker
from engine.evidence.readings import reading_of
from engine.findings import Finding
from engine.gm_requests import Question
from engine.rulings import Anchor, Ruling, line_key
from engine.setup import PRIVATE_TEXT, Setup
from engine.turns.apply_rulings import as_ruled, ruling_on_edit
from engine.turns.turn import TurnPost, signature
from grammar.lexer.vocabulary import SECRET
from grammar.markup.body import Body, Span
from grammar.markup.html import PRIVATE_STARTS, may_mark_private
from grammar.reading import Action, Reading

QUESTION = Question(
    PRIVATE_TEXT,
    "Some posts were pasted, or saved while logged in, so they may hold text that other players cannot see. Until you "
    "answer, they stay out of the notes, the closer and messages. "
    "Do players in this game put private text in their posts?",
    ("no", "yes"),
)
Spans = dict[int, list[Span]]


@dataclass(frozen=True)
class Views:
    """A post in `full`, and as the players see it. It is not `sure` while only the GM can say what they see."""

    full: TurnPost
    public: TurnPost
    sure: bool = True


def pair_actions(full: Sequence[Action], public: Sequence[Action]) -> dict[int, int]:
    """Returns, by its index, the index of each action that the players' reading has too."""
    pairs: dict[int, int] = {}
    keys: tuple[Callable[[Action], Hashable], ...] = (lambda a: (signature(a), line_key(a.text)), signature)
    for key in keys:
        taken, waiting = set(pairs.values()), defaultdict[Hashable, deque[int]](deque)
        for index in (index for index in range(len(public)) if index not in taken):
            waiting[key(public[index])].append(index)
        for index in (index for index in range(len(full)) if index not in pairs):
            if twins := waiting[key(full[index])]:
                pairs[index] = twins.popleft()
    return pairs


def _marked(body: Body) -> Spans:
    return {number: list(line.private) for number, line in enumerate(body.lines) if line.private}


def _unseen_by(guests: Body, body: Body, address: Addresses) -> Spans:
    """Returns the parts of a body that a guest's copy lacks, other than those that are marked as private."""
    counts, spans = {line[0].line: len(line) for line in tokens(body, address)}, defaultdict[int, list[Span]](list)
    for hunk in (hunk for hunk in hunks(guests, body, address) if not hunk.rendered):
        for number, group in groupby((token for token in hunk.new if not token.private), lambda token: token.line):
            words, text = list(group), body.lines[number].text
            start = len(text[: words[0].start].rstrip("[(“\"'"))
            end = len(text) - len(text[words[-1].end :].lstrip("])”\"'"))
            spans[number].append((0, len(text)) if len(words) == counts[number] else (start, end))
    return dict(spans)


def _without(text: Text, body: Body, *hidden: Spans) -> Text:
    lines, gap = [], False
    for number, line in enumerate(body.lines):
        spans = [span for each in hidden for span in each.get(number, ())]
        kept = line.without(spans) if spans else line
        if spans and not any(map(str.isalpha, kept.text)) and not kept.links:
            gap |= line.after_gap
        else:
            lines.append(replace(kept, after_gap=True) if gap else kept)
            gap = False
    public = Body(tuple(lines))
    return Text(f"{text.markup}\0{hidden}", lambda _: public)


def _words(body: Body, spans: Iterable[tuple[int, list[Span]]]) -> str:
    return " / ".join(body.lines[number].text[start:end] for number, each in spans for start, end in each)


@dataclass(frozen=True)
class _Seen:
    """`text` is None where nothing may be told. `unconfirmed` is what the players may or may not have seen."""

    text: Text | None
    hidden: str = ""
    unconfirmed: str = ""


class PrivateText:
    """Tells what the players see of one player's posts. `rulings` are those on that player."""

    def __init__(self, setup: Setup, rulings: Sequence[Ruling], address: Addresses) -> None:
        self._setup, self._rulings, self._address = setup, rulings, address

    def _is_vouched_for(self, post: str, words: str) -> bool:
        on_it = [r for r in self._rulings if r.code == "private-text" and r.anchor.same(Anchor(post, words))]
        return self._setup.has_private_text is False or bool(on_it and on_it[-1].kind == "waive")

    def _seen(self, history: History, copy: Copy) -> _Seen:
        text = copy.text
        is_guests = copy.viewer not in ("member", "paste") and history.thread.shows_login
        if (is_guests and not may_mark_private(text.markup)) or (body := text.body) is None:
            return _Seen(text)
        sightings = history.sightings()
        # A text from the forum's edit history is no copy of ours.
        own = next((sighting for sighting in sightings if copy_of(sighting) == copy), None)
        marked, unseen = _marked(body), Spans()
        by_guests = (s for s in sightings if copy_of(s).viewer not in ("member", "paste"))
        guests = [s for s in by_guests if history.thread.shows_login and s.version.body]
        # BBCode that was pasted with its private tags shows all of them.
        is_told = (
            is_guests
            or any(s.version.text == text for s in guests)
            or (copy.is_pasted and PRIVATE_STARTS in text.markup)
        )
        guest = next((s for s in reversed(guests) if own and have_one_marker(s, own)), None)
        unconfirmed = ""
        if not is_told and guest and own and guest.version.body:
            unseen = _unseen_by(guest.version.body, body, self._address)
            first = next(s for s in sightings if s.version.text == text)
            # What an older guest's copy lacks may have been added since, with no marker.
            if unseen and guest.order < (first.earliest or first.order):
                differs = compare(copy_of(guest), copy, False, self._setup.pack, self._address).change
                unconfirmed = _words(body, unseen.items()) if differs not in (None, "story") else ""
            if unconfirmed and self._is_vouched_for(history.post, unconfirmed):
                unseen, unconfirmed = {}, ""
        elif not is_told:
            rest = _without(text, body, marked).body
            words = rest.text if rest else ""
            if not self._is_vouched_for(history.post, words):
                return _Seen(None, unconfirmed=words)
        if not (marked or unseen):
            return _Seen(text)
        return _Seen(_without(text, body, marked, unseen), _words(body, sorted((marked | unseen).items())), unconfirmed)

    def _told_to_gm(self, post: str, seen: _Seen) -> tuple[Finding, ...]:
        if seen.unconfirmed and self._setup.has_private_text:
            message = (
                "No copy that was saved while logged out shows this text, so it stays out of all that players see. "
                "Bring in such a copy, or say that all players can see it."
            )
            return (Finding("private-text", "warning", message, post=post, line=seen.unconfirmed),)
        if seen.hidden and not seen.unconfirmed:
            message = "This is private text. It counts, but stays out of all that players see."
            return (Finding("private-text", "info", message, post=post, line=seen.hidden),)
        return ()

    def _with_secret_filled(self, post: TurnPost, public: Reading, private: list[int]) -> TurnPost:
        """An order in private text is what the post's "secret action" stands for, unless the GM has ruled on that."""
        actions = post.reading.actions
        stubs = [index for index, action in enumerate(actions) if action.id == SECRET and index not in private]
        orders = [index for index in private if actions[index].id != SECRET]
        ruled = {line_key(r.anchor.line or "") for r in self._rulings if r.anchor.post == post.id}
        if not orders or not any(action.id == SECRET for action in public.actions):
            return post
        if not stubs:
            return replace(post, covered=frozenset(orders[:1]))
        if line_key(actions[stubs[0]].text) in ruled:
            return post
        order = next((index for index in orders if index > stubs[0]), orders[0])
        moved = {index: index - (index > stubs[0]) for index in private}
        return replace(
            post,
            reading=replace(post.reading, actions=(*actions[: stubs[0]], *actions[stubs[0] + 1 :])),
            private=frozenset(moved.values()),
            covered=frozenset([moved[order]]),
        )

    def views(self, post: TurnPost, history: History) -> Views:
        """Returns both views of a post, each as the GM's rulings leave it."""
        pack, edit, full = self._setup.pack, post.edit, as_ruled(post, self._rulings, self._setup.pack)
        on_edit = ruling_on_edit(post, self._rulings) if edit else None
        if on_edit == "restore" and edit and edit.before and post.before_edit:
            copy = edit.before
        elif post.sighting:
            copy = copy_of(post.sighting)
        else:
            return Views(full, full)
        seen = self._seen(history, copy)
        if seen.text is copy.text:
            return Views(full, full)
        full = replace(full, faults=(*full.faults, *self._told_to_gm(post.id, seen)))
        if seen.text is None:
            return self.withheld(full)
        public = replace(post, reading=reading_of(seen.text, pack) or Reading(), before_edit=None)
        if edit and edit.may_be_private and on_edit != "uphold":
            public = replace(public, edit=None)
        public = as_ruled(public, self._rulings, pack)
        paired = pair_actions(full.reading.actions, public.reading.actions)
        private = [index for index in range(len(full.reading.actions)) if index not in paired]
        full = replace(full, private=frozenset(private))
        if seen.unconfirmed:
            return Views(full, public, sure=False)
        return Views(self._with_secret_filled(full, public.reading, private), public)

    @staticmethod
    def withheld(post: TurnPost) -> Views:
        """Returns the views of a post of which the players are told nothing."""
        note = Finding("post-withheld", "info", "The GM has yet to release this post's results.", post=post.id)
        full = replace(post, private=frozenset(range(len(post.reading.actions))), withheld=True)
        return Views(full, TurnPost(post.id, Reading(), (note,), late=post.late), sure=False)

    def with_public_lines(self, edit: Edit, history: History) -> Edit:
        """Returns an edit with each changed line marked if players may not have seen all of it."""

        def hidden(copy: Copy | None) -> Callable[[str], bool]:
            seen = copy and self._seen(history, copy)
            if copy is None or seen is None or seen.text is copy.text:
                return lambda _: False
            known = reading_of(seen.text, self._setup.pack) if seen.text else None
            lines = {"", *(passage.text for passage in (known.passages if known else ()))}
            return lambda line: line.partition(" <")[0] not in lines

        before, after = (hidden(copy if edit.lines else None) for copy in (edit.before, edit.after))
        return replace(edit, lines=tuple(replace(n, private=before(n.before) or after(n.after)) for n in edit.lines))
