"""Lines two copies of a post up word by word, and tells what a forum, a proxy or a browser does from an edit."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby

from rapidfuzz.distance import Indel, Levenshtein

from engine.evidence.copies import Address
from grammar.markup.body import Body, Line

# Tells where a link leads.
AddressParser = Callable[[str], Address]
# Indel lines things up better, but its memory grows with the product of the two lengths.
_MOST_PAIRS = 10**8


class TokenKind(Enum):
    WORD = auto()
    ORNAMENT = auto()  # A smiley, or the number of a list's item.
    MASK = auto()  # What a forum shows for a censored word or a mail address.
    LINK = auto()  # An address, a picture's file name, or what guests are shown in place of a link.


_TICKS = "✓✔✅✗✘❌"
_TOKEN = re.compile(
    r"(?P<LINK>(?i:(?:https?://|www\.)\S+"
    r"|(?<!\S)\S{1,100}\.(?:png|jpe?g|gif|webp)\b"
    r"|[\[(<]?(?:hidden (?:content|text)\W{1,4})?"
    r"(?:only (?:\w+ ){1,4}(?:users|members) can (?:see|view) (?:\w+ ){0,2}links?"
    r"|(?:please |you (?:must|need to|have to) (?:be )?)(?:log|sign|regist)\w*[\w ,/-]{0,40}? to (?:see|view) "
    r"(?:\w+ ){0,2}(?:links?|urls?)(?: content now)?"
    r"|(?:links?|urls?) (?:\w+ ){0,2}(?:hidden|removed|visible only)"
    r"(?: (?:from|for|to) (?:\w+ )?(?:guests|members|users))?"
    r"|hidden (?:link|url)"
    r"|you (?:do not|don't|are not) [\w ]{0,30}? to (?:see|view) (?:\w+ )?links?)"
    r"(?:[^\[\]]{0,60}\]|[.!,]? ?(?:please )?(?:click here to register|(?:register|log ?in) or (?:register|log ?in)))?)"
    r")"
    r"|(?P<MASK>(?i:\[email\W?protected\]|[\[<](?:censored|redacted|bleep)[\]>])"
    r"|(?<![^\W\d_])[^\W\d_]{0,20}\*{3,}[^\W\d_]{0,20}|[^\W\d_]\*{2,}[^\W\d_]{0,20}|(?<!\S)[#@$%&!*]{4,}(?!\w))"
    r"|(?P<ORNAMENT>(?<![\w:]):[a-z][\w+-]{0,30}:(?!\w)|(?<!\w)[:;]-?[DPpOo](?!\w)|^\d{1,2}(?=[.)] ))"
    r"|(?P<WORD>(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)*|(?:\+|(?<![\w-])[-−])(?=\d)|\d+(?:[./]\d+)*|[^\W\d_]+|"
    rf"[{_TICKS}])"
)
_MASKABLE = re.compile(r"\D{1,20}|[\w.+-]{1,64}@[\w.-]{1,64}")
_FIGURE_OR_DIRECTION = re.compile(r"\d|north|south|east|west|(?:two|three|four|five|six|seven|eight|nine|ten)$")
# What UTF-8 looks like when it is read as a Western code page.
_MISDECODED = re.compile("[ÃÂÎÏÐÑ][\x80-¿€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]|â€|\ufffd")


@dataclass(frozen=True, slots=True)
class DiffToken:
    """A word of a post, which is compared by its `key`. It is `linked` if it is in the text of a link.

    One that `is_name` is a figure, a point of the compass, or has a capital in mid-sentence.
    """

    key: str
    kind: TokenKind
    line: int
    start: int
    end: int
    linked: bool
    private: bool
    is_name: bool


@dataclass(frozen=True)
class Hunk:
    """Words that differ, or that are broken into lines differently. It is `rendered` if it needs no edit to explain."""

    old: Sequence[DiffToken]
    new: Sequence[DiffToken]
    rendered: bool

    @property
    def is_respelt(self) -> bool:
        """Whether it only corrects the spelling of words that are no names."""
        return len(self.old) == len(self.new) and all(
            a.key[0] == b.key[0] and not (a.is_name or b.is_name) and Indel.normalized_similarity(a.key, b.key) >= 0.75
            for a, b in zip(self.old, self.new, strict=True)
        )

    @property
    def may_be_a_picture(self) -> bool:
        """Whether it only adds or drops a tick or a cross, which a forum may show as a picture."""
        return not (self.old and self.new) and all(token.key in _TICKS for token in (*self.old, *self.new))

    @property
    def may_hide_a_link(self) -> bool:
        """Whether one side is only a link's words, in whose place a forum may have put its own."""
        return any(side and all(token.linked for token in side) for side in (self.old, self.new))


def opcodes(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[bool, int, int, int, int]]:
    """Yields the stretches of two sequences, as whether they are equal and their bounds in each."""
    steps = (Indel if len(old) * len(new) <= _MOST_PAIRS else Levenshtein).opcodes(old, new)
    a = c = 0
    for step in (step for step in steps if step.tag == "equal"):
        if (a, c) != (step.src_start, step.dest_start):
            yield False, a, step.src_start, c, step.dest_start
        a, c = step.src_end, step.dest_end
        yield True, step.src_start, a, step.dest_start, c
    if (a, c) != (len(old), len(new)):
        yield False, a, len(old), c, len(new)


def _comparable(word: str, is_misdecoded: bool) -> str:
    """Returns a word in lower case and without accented letters, which a wrong character set turns into others."""
    word = word.casefold().replace("−", "-")
    return word if word.isascii() else word.encode("ascii", "ignore").decode() or ("" if is_misdecoded else word)


def _flags_in(spans: Sequence[tuple[int, int]], length: int) -> bytearray:
    flags = bytearray(length)
    for start, end in spans:
        flags[start:end] = b"\1" * len(flags[start:end])
    return flags


def _line_tokens(line: Line, number: int, address: AddressParser) -> Iterator[DiffToken]:
    linked = _flags_in([(link.start, link.end) for link in line.links], len(line.text))
    private = _flags_in(line.private, len(line.text))
    mentions = {
        link.start: (key, link.end)
        for link in line.links
        if "@" in line.text[max(link.start - 1, 0) : link.start + 1]
        and (key := address(link.href).key or "").startswith("member ")
    }
    after_mention, is_misdecoded = 0, bool(_MISDECODED.search(line.text))
    for found in _TOKEN.finditer(line.text):
        (start, end), kind, key = found.span(), TokenKind[str(found.lastgroup)], _comparable(found[0], is_misdecoded)
        if mention := mentions.get(start) or mentions.get(start - 1):
            key, end = mention
            after_mention = end
        elif start < after_mention or not key:
            continue
        opens_sentence = line.text[max(start - 3, 0) : start].strip(" “\"'")[-1:] in ("", ".", "!", "?")
        is_name = (found[0][0].isupper() and not opens_sentence) or bool(_FIGURE_OR_DIRECTION.match(key))
        yield DiffToken(key, kind, number, start, end, bool(linked[start]), bool(private[start]), is_name)


@lru_cache(maxsize=64)
def tokens(body: Body, address: AddressParser) -> list[list[DiffToken]]:
    """Returns the words of each line that has any. Asterisks alone on a line are a rule, and no mask."""
    lines = (list(_line_tokens(line, number, address)) for number, line in enumerate(body.lines))
    return [line for line in lines if any(token.key.strip("*") for token in line)]


def misdecodings(body: Body) -> int:
    """Returns how many characters were read in the wrong character set."""
    return sum(len(_MISDECODED.findall(line.text)) for line in body.lines)


def _letters(side: Iterable[DiffToken]) -> str:
    return "".join(token.key for token in side)


def _is_masked(masked: Sequence[DiffToken], plain: Sequence[DiffToken]) -> bool:
    """Whether some words are the others with masks, each over one word or one mail address."""
    text, at = _letters(plain), 0
    runs = [(is_mask, _letters(run)) for is_mask, run in groupby(masked, lambda token: token.kind is TokenKind.MASK)]
    for index, (is_mask, letters) in enumerate(runs):
        if not is_mask and not text.startswith(letters, at):
            return False
        if not is_mask:
            at += len(letters)
            continue
        end = text.find(runs[index + 1][1], at + 1) if index + 1 < len(runs) else len(text)
        if end < 0 or not _MASKABLE.fullmatch(text, at, end):
            return False
        at = end
    return at == len(text)


def _is_rendered(old: Sequence[DiffToken], new: Sequence[DiffToken]) -> bool:
    """Whether two runs of words differ only as a forum or a browser may make them: in masks, smileys or links."""

    def are_alike(old: Sequence[DiffToken], new: Sequence[DiffToken]) -> bool:
        return _is_masked(old, new) or _is_masked(new, old)

    # An address may be shortened, hidden from guests, or shown as the title of its page.
    of_links = any(token.kind is TokenKind.LINK for token in (*old, *new))
    bare = (
        [
            t
            for t in side
            if t.kind is not TokenKind.ORNAMENT and not (of_links and (t.linked or t.kind is TokenKind.LINK))
        ]
        for side in (old, new)
    )
    return are_alike(old, new) or are_alike(*bare)


def _word_hunks(old: Sequence[DiffToken], new: Sequence[DiffToken]) -> Iterator[Hunk]:
    if _is_rendered(old, new):
        yield Hunk(old, new, True)
        return
    for equal, a, b, c, d in opcodes([token.key for token in old], [token.key for token in new]):
        if not equal:
            yield Hunk(old[a:b], new[c:d], _is_rendered(old[a:b], new[c:d]))
            continue
        for one, other in zip(range(a, b - 1), range(c, d - 1), strict=True):
            if (old[one].line == old[one + 1].line) != (new[other].line == new[other + 1].line):
                yield Hunk(old[one : one + 2], new[other : other + 2], True)


@lru_cache(maxsize=64)
def hunks(old: Body, new: Body, address: AddressParser) -> list[Hunk]:
    """Returns where two copies differ. Letter case, punctuation, formatting and a member's name are no difference."""
    before, after = tokens(old, address), tokens(new, address)
    keys = ([" ".join(token.key for token in line) for line in side] for side in (before, after))
    return [
        hunk
        for equal, a, b, c, d in opcodes(*keys)
        if not equal
        for hunk in _word_hunks([t for line in before[a:b] for t in line], [t for line in after[c:d] for t in line])
    ]
