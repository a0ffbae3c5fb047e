"""Works out a post as the players can see it.

Text that they may not see is private until a guest's copy or the GM says otherwise.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from engine.evidence.alignment import AddressParser, hunks, tokens
from engine.evidence.comparison import PostCopy, compare
from engine.evidence.copies import Text
from engine.evidence.edits import Edit
from engine.evidence.history import History, Sighting
from engine.evidence.judged_copy import copy_of, have_one_marker
from engine.evidence.readings import reading_of
from engine.findings import Finding
from engine.gm_requests import Question
from engine.pairing import pair_up
from engine.rulings import Anchor, Ruling, line_key
from engine.setup import PRIVATE_TEXT_CODE, Setup
from engine.turns.apply_rulings import post_as_ruled, ruling_on_edit
from engine.turns.turn import TurnPost, signature
from grammar.lexer.vocabulary import SECRET
from grammar.markup.body import Body, Span
from grammar.markup.html import PRIVATE_STARTS, may_mark_private
from grammar.reading import Action, Reading

PRIVATE_TEXT_QUESTION = Question(
    PRIVATE_TEXT_CODE,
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
    return pair_up(full, public, lambda action: (signature(action), line_key(action.text)), signature)


def _marked_spans(body: Body) -> Spans:
    return {number: list(line.private) for number, line in enumerate(body.lines) if line.private}


def _unseen_by(guests: Body, body: Body, address: AddressParser) -> Spans:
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
    """Returns a text with some spans cut out, and without the lines that this leaves with no letter or link."""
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


def _text_of(body: Body, spans: Iterable[tuple[int, list[Span]]]) -> str:
    return " / ".join(body.lines[number].text[start:end] for number, each in spans for start, end in each)


def _is_by_guest(history: History, copy: PostCopy) -> bool:
    return copy.viewer not in ("member", "paste") and history.thread.shows_login


def _guest_sightings(history: History) -> list[Sighting]:
    return [s for s in history.sightings() if _is_by_guest(history, copy_of(s)) and s.version.body]


def _marks_all_private_text(history: History, copy: PostCopy) -> bool:
    """Whether all that a copy does not mark is public: a guest saw it, or it is BBCode with its private tags."""
    if _is_by_guest(history, copy) or any(s.version.text == copy.text for s in _guest_sightings(history)):
        return True
    return copy.is_pasted and PRIVATE_STARTS in copy.text.markup


def _same_edit_by_guest(history: History, copy: PostCopy) -> Sighting | None:
    """Returns the last guest's sighting with a copy's edit marker. A text from the forum's edit history has none."""
    own = next((sighting for sighting in history.sightings() if copy_of(sighting) == copy), None)
    return next((s for s in reversed(_guest_sightings(history)) if own and have_one_marker(s, own)), None)


@dataclass(frozen=True)
class _PublicPart:
    """What the players see of a text, and the words that are `hidden` from them.

    `text` is None where nothing may be shown. `unconfirmed` is what they may or may not have seen.
    """

    text: Text | None
    hidden: str = ""
    unconfirmed: str = ""


class PrivateText:
    """Works out what the players see of one player's posts. `rulings` are those on that player."""

    def __init__(self, setup: Setup, rulings: Sequence[Ruling], address: AddressParser, is_final: bool) -> None:
        self._setup, self._rulings, self._address, self._is_final = setup, rulings, address, is_final

    def _is_ruled_public(self, post: str, words: str) -> bool:
        on_it = [r for r in self._rulings if r.code == "private-text" and r.anchor.is_same_line(Anchor(post, words))]
        return self._setup.has_private_text is False or bool(on_it and on_it[-1].kind == "waive")

    def _may_be_added_since(self, history: History, guest: Sighting, copy: PostCopy) -> bool:
        """Whether a guest's copy is the older one, so that orders which it lacks may be an edit with no marker."""
        first = next(s for s in history.sightings() if s.version.text == copy.text)
        if guest.sort_time >= (first.earliest or first.sort_time):
            return False
        return not compare(copy_of(guest), copy, False, self._setup.pack, self._address).is_harmless

    def _public_part(self, history: History, copy: PostCopy) -> _PublicPart:
        text = copy.text
        if (_is_by_guest(history, copy) and not may_mark_private(text.markup)) or (body := text.body) is None:
            return _PublicPart(text)
        marked, unseen, unconfirmed = _marked_spans(body), Spans(), ""
        if not _marks_all_private_text(history, copy):
            if (guest := _same_edit_by_guest(history, copy)) and guest.version.body:
                unseen = _unseen_by(guest.version.body, body, self._address)
                if unseen and self._may_be_added_since(history, guest, copy):
                    unconfirmed = _text_of(body, unseen.items())
                if unconfirmed and self._is_ruled_public(history.post, unconfirmed):
                    unseen, unconfirmed = {}, ""
            else:
                rest = _without(text, body, marked).body
                if not self._is_ruled_public(history.post, words := rest.text if rest else ""):
                    return _PublicPart(None, unconfirmed=words)
        if not (marked or unseen):
            return _PublicPart(text)
        return _PublicPart(
            _without(text, body, marked, unseen), _text_of(body, sorted((marked | unseen).items())), unconfirmed
        )

    def public_text(self, history: History) -> Text | None:
        """Returns what the players see of a post's latest text, or None while that is not known."""
        return self._public_part(history, copy_of(history.latest)).text

    def _findings_for_gm(self, post: str, part: _PublicPart) -> tuple[Finding, ...]:
        if part.unconfirmed and self._setup.has_private_text:
            message = (
                "No copy that was saved while logged out shows this text, so it stays out of all that players see. "
                "Bring in such a copy, or say that all players can see it."
            )
            return (Finding("private-text", "warning", message, post=post, line=part.unconfirmed),)
        if part.hidden and not part.unconfirmed:
            message = "This is private text. It counts, but stays out of all that players see."
            return (Finding("private-text", "info", message, post=post, line=part.hidden),)
        return ()

    def _with_secret_linked(self, post: TurnPost, public: Reading, private: list[int]) -> TurnPost:
        """Returns the post with its "secret action" standing for a private order, unless the GM has ruled on that."""
        actions = post.reading.actions
        placeholders = [index for index, action in enumerate(actions) if action.id == SECRET and index not in private]
        orders = [index for index in private if actions[index].id != SECRET]
        ruled = {line_key(r.anchor.line or "") for r in self._rulings if r.anchor.post == post.id}
        if not orders or not any(action.id == SECRET for action in public.actions):
            return post
        if not placeholders:
            return replace(post, covered=frozenset(orders[:1]))
        if line_key(actions[placeholders[0]].text) in ruled:
            return post
        order = next((index for index in orders if index > placeholders[0]), orders[0])
        moved = {index: index - (index > placeholders[0]) for index in private}
        return replace(
            post,
            reading=replace(post.reading, actions=(*actions[: placeholders[0]], *actions[placeholders[0] + 1 :])),
            private=frozenset(moved.values()),
            covered=frozenset([moved[order]]),
        )

    def views(self, post: TurnPost, history: History) -> Views:
        """Returns both views of a post, each as the GM's rulings leave it."""
        pack, edit = self._setup.pack, post.edit
        full = post_as_ruled(post, self._rulings, pack, self._is_final)
        on_edit = ruling_on_edit(post, self._rulings) if edit else None
        if on_edit == "restore" and edit and edit.before and post.before_edit:
            copy = edit.before
        elif post.sighting:
            copy = copy_of(post.sighting)
        else:
            return Views(full, full)
        part = self._public_part(history, copy)
        if part.text is copy.text:
            return Views(full, full)
        full = replace(full, faults=(*full.faults, *self._findings_for_gm(post.id, part)))
        if part.text is None:
            return self.withheld(full)
        public = replace(post, reading=reading_of(part.text, pack) or Reading(), before_edit=None)
        if edit and edit.may_be_private and on_edit != "uphold":
            public = replace(public, edit=None)
        public = post_as_ruled(public, self._rulings, pack, self._is_final)
        paired = pair_actions(full.reading.actions, public.reading.actions)
        private = [index for index in range(len(full.reading.actions)) if index not in paired]
        full = replace(full, private=frozenset(private))
        if part.unconfirmed:
            return Views(full, public, sure=False)
        return Views(self._with_secret_linked(full, public.reading, private), public)

    @staticmethod
    def withheld(post: TurnPost) -> Views:
        """Returns the views of a post of which the players are told nothing."""
        note = Finding("post-withheld", "info", "The GM has yet to release this post's results.", post=post.id)
        full = replace(post, private=frozenset(range(len(post.reading.actions))), withheld=True)
        return Views(full, TurnPost(post.id, Reading(), (note,), late=post.late), sure=False)

    def with_public_lines(self, edit: Edit, history: History) -> Edit:
        """Returns an edit with each changed line marked if players may not have seen all of it."""

        def hidden(copy: PostCopy | None) -> Callable[[str], bool]:
            if copy is None or (part := self._public_part(history, copy)).text is copy.text:
                return lambda _: False
            known = reading_of(part.text, self._setup.pack) if part.text else None
            lines = {"", *(passage.text for passage in (known.passages if known else ()))}
            return lambda line: line.partition(" <")[0] not in lines

        before, after = (hidden(copy if edit.lines else None) for copy in (edit.before, edit.after))
        return replace(edit, lines=tuple(replace(n, private=before(n.before) or after(n.after)) for n in edit.lines))
