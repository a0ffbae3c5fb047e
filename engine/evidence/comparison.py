"""How two copies of a post differ: in mechanics, in story, or in a way that proves neither."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest

from engine.evidence.alignment import AddressParser, DiffToken, Hunk, TokenKind, hunks, misdecodings, opcodes, tokens
from engine.evidence.copies import Text
from engine.evidence.readings import reading_of
from engine.evidence.whole_reading import counted_links, is_story, sure_orders, unread_terms, whole_reading
from engine.findings import EditKind
from engine.rules.pack import Pack
from grammar.markup.body import Body, Line
from grammar.reading import Passage, Reading, Role

_GRAVITY: tuple[EditKind | None, ...] = (None, "story", "unknown", "mechanical")
# With no marker, a post of which most words differ may have been translated by the browser.
_MANY_WORDS, _MOST_OF_IT = 12, 0.5


@dataclass(frozen=True)
class PostCopy:
    """A post's text, and who saw it: a guest, a member, an unknown viewer, or whoever pasted it."""

    text: Text
    viewer: str

    @property
    def is_pasted(self) -> bool:
        return self.viewer == "paste"

    @property
    def is_flat(self) -> bool:
        """Whether it may have lost links and formatting, so that struck, quoted or signed words look like its own."""
        return self.is_pasted or self.text.stripped


@dataclass(frozen=True)
class ChangedLine:
    """A line before and after a change. One side is empty where it was added or removed.

    A `private` one holds text that players may not see.
    """

    before: str
    after: str
    change: EditKind
    private: bool = False


@dataclass(frozen=True)
class PostDiff:
    """How two copies of a post differ.

    `sees_more` is the copy that only has more words than the other, if private text could explain them. They are
    `marked_private` if the forum marks them all so. `is_same` is whether both may show one text, as a forum, a browser
    or a paste has rendered it. `doubt` says why a change is unknown.
    """

    change: EditKind | None = None
    lines: tuple[ChangedLine, ...] = ()
    sees_more: PostCopy | None = None
    is_same: bool = True
    doubt: str = ""
    marked_private: bool = False

    @property
    def is_harmless(self) -> bool:
        return self.change in (None, "story")


def gravest(changes: Iterable[EditKind | None]) -> EditKind | None:
    return max(changes, key=_GRAVITY.index, default=None)


def completeness(copy: PostCopy, address: AddressParser) -> tuple[int, ...]:
    """Returns a key for how much of its text a copy kept: formatting, line breaks, unmasked words and links."""
    if (body := copy.text.body) is None:
        return ()
    links = sum(address(link.href).key not in (None, "mail") for line in body.lines for link in line.links)
    masks = sum(token.kind is TokenKind.MASK for line in tokens(body, address) for token in line)
    return not copy.is_flat, len(tokens(body, address)), -(masks + misdecodings(body)), links


def _passages_of(words: Iterable[DiffToken], reading: Reading) -> set[Passage]:
    """Returns the passages in which those words stand."""
    passages = sorted(reading.passages, key=lambda passage: (passage.place.line, passage.place.start))
    starts = [(passage.place.line, passage.place.start) for passage in passages]
    indexes = {bisect_right(starts, (word.line, word.start)) - 1 for word in words}
    return {passages[index] for index in indexes if index >= 0}


def _is_surely_mechanical(passage: Passage) -> bool:
    return not is_story(passage) and not passage.guess


def _is_within(some: Sequence[str | None], others: Sequence[str | None]) -> bool:
    """Whether some links are the others, but for those that were lost."""
    rest = iter(others)
    return all(any(None in (key, other) or key == other for other in rest) for key in some)


class _Side:
    """One copy, with the `words` in which it differs from the other by more than rendering, and their passages."""

    def __init__(self, copy: PostCopy, reading: Reading, words: Iterable[DiffToken], address: AddressParser) -> None:
        self.copy, self.reading, self.links = copy, reading, counted_links(reading, address)
        self.rolls = [key for key in self.links if key and key.startswith("post ")]
        self.words = [word for word in words if word.kind is not TokenKind.ORNAMENT]
        self.edited = _passages_of(self.words, reading)

    def unread_terms(self, other: "_Side", pack: Pack) -> dict[Passage, set[Hashable]]:
        """Returns the terms of an order in its changed story. A line that only lacks words has changed too."""
        kept = {passage.key for passage in other.reading.passages}
        lacking = {passage for passage in self.reading.passages if other.words and passage.key not in kept}
        return unread_terms(self.reading, pack, self.edited | lacking)


class _Comparison:
    """Works out the `PostDiff` of two copies. `marked` is whether the forum marks an edit between them."""

    def __init__(
        self, old: _Side, new: _Side, found: list[Hunk], marked: bool, pack: Pack, address: AddressParser
    ) -> None:
        self.old, self.new, self.marked, self.pack, self.address = old, new, marked, pack, address
        self.rendered = [hunk for hunk in found if hunk.rendered]
        self.edits = [hunk for hunk in found if not hunk.rendered]
        self.edited = old.edited | new.edited
        self.one_is_flat = old.copy.is_flat != new.copy.is_flat
        self.same_viewer = old.copy.viewer == new.copy.viewer and not self.one_is_flat
        self.same_reading = whole_reading(old.reading, pack) == whole_reading(new.reading, pack)
        self.links_fit = _is_within(old.links, new.links) or _is_within(new.links, old.links)

    def _link_change(self) -> EditKind | None:
        """Returns the change in the links.

        A forum or a browser can drop, hide or add a link, so only a marker or another roll proves an edit.
        """
        old, new = self.old, self.new
        if not self.links_fit:
            same_rolls = _is_within(old.rolls, new.rolls) or _is_within(new.rolls, old.rolls)
            # A proxy can send a link by way of itself, but not to another post.
            return "mechanical" if self.marked or not same_rolls else "unknown"
        if old.links == new.links or None in (*old.links, *new.links) or not self.same_viewer:
            return None
        if old.rolls != new.rolls:
            return "mechanical" if self.marked else "unknown"
        return "unknown" if self.marked else None

    def _is_garbled(self) -> bool:
        """Whether lost breaks, masks or a wrong character set may make the readings differ with no edit."""
        bodies = (side.copy.text.body for side in (self.old, self.new))
        if not self.marked and len({misdecodings(body) for body in bodies if body}) > 1:
            return True
        lossy = [h for h in self.rendered if any(t.kind is not TokenKind.ORNAMENT for t in (*h.old, *h.new))]
        lossy += [hunk for hunk in self.edits if hunk.may_hide_a_link and not (self.marked or self.same_viewer)]
        lossy += [hunk for hunk in self.edits if hunk.may_be_a_picture and not self.marked]
        touched = _passages_of((t for h in lossy for t in h.old), self.old.reading)
        touched |= _passages_of((t for h in lossy for t in h.new), self.new.reading)
        return not all(map(is_story, touched))

    def _is_unmasked(self) -> bool:
        """Whether the later copy spells out an order's word that the earlier had in asterisks."""
        starred = [h for h in self.rendered if sum("*" in t.key for t in h.old) > sum("*" in t.key for t in h.new)]
        return not all(map(is_story, _passages_of((t for h in starred for t in h.new), self.new.reading)))

    def _may_be_translated(self) -> bool:
        def is_reworded(side: _Side) -> bool:
            count = sum(len(passage.key.split()) for passage in side.reading.passages)
            return len(side.words) >= max(_MANY_WORDS, count * _MOST_OF_IT)

        return not self.marked and is_reworded(self.old) and is_reworded(self.new)

    def _copy_with_private_text(self) -> PostCopy | None:
        more, less = (self.old, self.new) if self.old.words else (self.new, self.old)
        if self.marked or less.words or not more.words or not self.links_fit:
            return None
        struck = (line.struck for line in less.copy.text.body.lines) if less.copy.text.body else ()
        if more.copy.is_flat and any(struck):
            return None
        logged_in = more.copy.viewer not in ("guest", less.copy.viewer)
        return more.copy if logged_in or all(word.private for word in more.words) else None

    def _rendering_change(self) -> EditKind | None:
        """Returns the change where the words are the same.

        Only a fuller copy that is read differently can matter: it is the one that is judged.
        """
        poorer = completeness(self.new.copy, self.address) < completeness(self.old.copy, self.address)
        if not self.marked and (poorer or self.one_is_flat):
            return None
        return None if self.same_reading and not self._is_unmasked() else "unknown"

    def _story_with_terms(self, side: _Side, other: _Side) -> set[Passage]:
        """Returns the changed story lines of one side that may hold an order which was not read."""
        reworded = [hunk for hunk in self.edits if not hunk.is_respelt]
        own_words = ((word, hunk) for hunk in reworded for word in (hunk.old if side is self.old else hunk.new))
        # Words that are only added say nothing new unless they hold a name or a term. Those replaced may have.
        changed = _passages_of((word for word, hunk in own_words if word.is_name or hunk.old), side.reading)
        shared = set().union(*other.unread_terms(side, self.pack).values())
        own = side.unread_terms(other, self.pack) if reworded else {}
        return {passage for passage, terms in own.items() if passage in changed or not terms <= shared}

    def _unsure_passages(self, side: _Side, other: _Side) -> set[Passage]:
        """Returns the edited passages of one side that are not surely story."""
        if side.copy.is_flat and self.one_is_flat and not self.marked:
            # A copy takes in the author's panel and signature too.
            return {p for p in side.edited if (p.role.is_mechanical and not p.guess) or p.role is Role.UNREAD}
        # "Units: 2" is read as a heading, but a change of its figure alone is bookkeeping.
        lettered = _passages_of((word for word in side.words if not word.key.isdigit()), side.reading)
        tallies = {p for p in side.edited - lettered if p.role is Role.HEADING}
        return self._story_with_terms(side, other) | {p for p in side.edited if not (is_story(p) or p in tallies)}

    def _only_story_moved(self) -> bool:
        """Whether all but the story is as it was. Story that moves past an action must not make it look changed."""
        old, new = ([p.key for p in side.reading.passages if not is_story(p)] for side in (self.old, self.new))
        return old == new

    def _wording_change(self, unsure: set[Passage]) -> EditKind | None:
        orders = sure_orders(self.old.reading, self.pack) != sure_orders(self.new.reading, self.pack)
        if orders and any(map(_is_surely_mechanical, unsure)):
            return "mechanical"
        if unsure or not (self.same_reading or (self.one_is_flat and not self.marked)):
            return "unknown"
        return "story"

    def _why_unknown(self) -> str:
        if self.one_is_flat:
            return "One copy was pasted or lost its formatting, which may explain it."
        if self._may_be_translated():
            return "Most of its words differ, as when a browser translates a page."
        if self.same_reading:
            return "Its orders read the same, but a line changed that may be part of one."
        return "It reads differently, but the copies do not prove that its orders were edited."

    def difference(self) -> PostDiff:
        unsure = self._unsure_passages(self.old, self.new) | self._unsure_passages(self.new, self.old)
        if self._only_story_moved():
            unsure = set(filter(is_story, unsure))
        reworded = bool(self.old.words or self.new.words)
        worded, relinked = self._wording_change(unsure) if reworded else self._rendering_change(), self._link_change()
        private = self._copy_with_private_text()
        if worded == "mechanical" and (self.one_is_flat or private or self._is_garbled() or self._may_be_translated()):
            worded = "unknown"
        change = gravest((worded, relinked))
        is_same = not relinked and (not reworded or (self.one_is_flat and change == "story"))
        lines = tuple(self._changed_lines(unsure, worded, relinked)) if change else ()
        marked_private = all(word.private for word in (*self.old.words, *self.new.words))
        sees_more = private if change == "unknown" else None
        return PostDiff(change, lines, sees_more, is_same, self._why_unknown(), marked_private)

    def _line_change(
        self, pair: set[Passage], unsure: set[Passage], worded: EditKind | None, relinked: EditKind | None
    ) -> EditKind | None:
        """Returns how one line changed. `pair` is its passage in each copy, and `relinked` is for its own links."""
        if doubted := unsure & pair:
            unread = all(passage.role is Role.UNREAD for passage in doubted)
            is_proved = worded == "mechanical" and any(map(_is_surely_mechanical, doubted)) and not unread
            return gravest((relinked, "mechanical" if is_proved else "unknown"))
        if self.edited & pair:
            return relinked or ("story" if unsure or worded == "story" else "unknown")
        return relinked or (None if self.edited else worded)

    def _changed_lines(
        self, unsure: set[Passage], worded: EditKind | None, relinked: EditKind | None
    ) -> Iterator[ChangedLine]:
        def targets(passage: Passage | None) -> tuple[str | None, ...]:
            return tuple(self.address(link).key for link in passage.links) if passage and relinked else ()

        def shown(passage: Passage | None, other: Passage | None) -> str:
            same_words = passage is not None and other is not None and other.key == passage.key
            links = [f"<{link}>" for link in passage.links] if passage and same_words else []
            return " ".join((passage.text, *links)) if passage else ""

        old, new = ([p for p in side.reading.passages if p.key or p.links] for side in (self.old, self.new))
        for equal, a, b, c, d in opcodes(*([(p.key, targets(p)) for p in side] for side in (old, new))):
            for was, now in () if equal else zip_longest(old[a:b], new[c:d]):
                pair, links_differ = {passage for passage in (was, now) if passage}, targets(was) != targets(now)
                if change := self._line_change(pair, unsure, worded, relinked if links_differ else None):
                    yield ChangedLine(shown(was, now), shown(now, was), change)


@lru_cache(maxsize=256)
def compare(old: PostCopy, new: PostCopy, marked: bool, pack: Pack, address: AddressParser) -> PostDiff:
    """Returns what two copies prove. `marked` is whether the forum marks an edit between them."""
    if old.text.markup == new.text.markup:
        return PostDiff()
    before, after = reading_of(old.text, pack), reading_of(new.text, pack)
    was, now = old.text.body, new.text.body
    if was is None or now is None or before is None or after is None:
        differs = marked or (before is None) != (after is None)
        return PostDiff("unknown" if differs else None, is_same=False, doubt="One of the two texts cannot be read.")
    found = hunks(was, now, address)
    edits = [hunk for hunk in found if not hunk.rendered]
    # A flat copy shows struck words as live. Only where it is the earlier one could they have been struck since.
    struck = Body(tuple(Line(line.struck) for line in was.lines if line.struck and new.is_flat))
    unstruck = {word.key for line in tokens(struck, address) for word in line}
    sides = (
        _Side(old, before, (word for hunk in edits for word in hunk.old), address),
        _Side(new, after, (word for hunk in edits for word in hunk.new if word.key not in unstruck), address),
    )
    return _Comparison(*sides, found, marked, pack, address).difference()
