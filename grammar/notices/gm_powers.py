"""Cuts a GM's post into the parts of the organizations, and other powers, that the GM plays."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from grammar.lexer.vocabulary import Vocabulary
from grammar.markup.body import Body, Line
from grammar.notices.requests import Request, has_stakes, opens_request, read_request, terms_start
from grammar.phrases.order_terms import read_terms

_TITLE = re.compile(
    r"(?i)\b(?:npcs?|organi[sz]ations?(?:al)?|orgs?|gm|factions?|non.player)\b.*\b(?:actions?|orders|turns?|requests)\b"
    r"|\b(?:actions|orders)\b.*\b(?:npcs?|organi[sz]ations?)\b|^\W*(?:the )?(?:npcs?|organi[sz]ations)\W*$"
)
_OF_TURN = re.compile(r"(?i)\b(?:actions?|orders|acts|turn)\b")
_ROUND = re.compile(r"(?i)\b(?:round|turn) (\d{1,4})\b")
# Headings under which a tagged line is an example, a rule or a past result.
_NO_TURN = re.compile(
    r"(?i)\b(?:rules?|template|examples?|format|reminders?|results?|bookkeeping|clarifications?|errata|recap"
    r"|(?:last|previous|next) (?:round|turn))\b"
)
# The words of a heading that name nobody.
_PLAIN = re.compile(
    r"(?i)\b(?:the|of|for|and|this|its|their|following|takes?|are|as|follows|new|open|non|sub|free|secret|standing"
    r"|npcs?|gm|org|organi[sz]ations?|actions?|acts|orders?|rolls?|requests?|tasks?|news|rumou?rs|spoiler|show"
    r"|(?:round|turn)(?: \w+)?|\d+)\b|\([^()]*\)"
)
_LEAD = r"^\W*(?:\d{1,2}[.):]\W*)?"
_TAG = re.compile(
    _LEAD + r"(?P<tag>[^\W\d_]+)(?: (?:special|secret|\d+))*\s*(?:[\]):/,|]|[-–—]\s)\s*(?P<rest>.*)", re.I
)
_BRACKETED = re.compile(r"^[^\w\[]*(?:\d{1,2}[.):]\s*)?\[(?P<tag>[^\]]{2,30})\]\s*(?P<rest>.*)")
_LATE_TAG = re.compile(r"[\[(]([^\W\d_]{3,})[\])]")
_ASIDE = re.compile(r"^\W*(?:\d{1,2}[.)]\s*)?(?:\w+(?: \w+)?, )?")
_NAME_ENDS = re.compile(r"\s*(?:[:|\]]|\s[-–—]\s|(?=\[))\s*")
_LONGEST_HEADING = 12


@dataclass
class Part:
    """What stands under one heading. `owner` is None unless that names a known power.

    `lines` are those to read as a turn, and `remarks` those with a tag that is no action's, like "[Logistics]". It
    `is_titled` if a heading says that it holds actions. `numbers` are the places of all its lines in the post.
    """

    heading: str
    owner: str | None = None
    is_titled: bool = False
    is_tagged: bool = False
    lines: list[Line] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    request_lines: list[list[str]] = field(default_factory=list)

    @property
    def first_line(self) -> str:
        return next(iter([line.text for line in self.lines] + [lines[0] for lines in self.request_lines]), "")

    @property
    def has_tagged_request(self) -> bool:
        return any(opens_request(lines[0]) for lines in self.request_lines)

    @property
    def requests(self) -> list[Request]:
        return [request for lines in self.request_lines if (request := read_request(lines))]


@lru_cache(maxsize=20_000)
def _letters_of_word(word: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"(?i)\bthe\b|['’]s?(?!\w)", "", word).casefold())


def _letters(text: str) -> str:
    """Returns a text in the form in which names are compared: its letters and figures, less "the" and "'s"."""
    return "".join(map(_letters_of_word, text.split()))


def _is_plain(text: str) -> bool:
    return not _letters(_PLAIN.sub(" ", text))


class _PartFinder:
    """One pass over a post. `part` is the one that the next line joins, and None under a heading like "Rules".

    `under` is the owner whose name stands above as a heading of its own.
    """

    def __init__(self, names: Mapping[str, str], powers: Collection[str], vocabulary: Vocabulary) -> None:
        self.powers = powers
        self.under: str | None = None
        self.vocabulary, self.owners = vocabulary, {_letters(name): owner for name, owner in names.items()}
        self.attributes = {word for name, aliases in vocabulary.attributes.items() for word in (name, *aliases)}
        self.parts, self.is_titled, self.in_request = [Part("")], False, False
        self.part: Part | None = self.parts[0]

    def _start(self, heading: str, owner: str | None = None) -> Part:
        self.part = Part(heading, owner, self.is_titled or bool(owner and _OF_TURN.search(heading)))
        self.parts.append(self.part)
        self.in_request = False
        return self.part

    def _after_tag(self, text: str) -> int | None:
        """Returns where the order starts, in a line that is tagged with an attribute."""
        found = _TAG.match(text)
        is_order = found and found["tag"].casefold() in self.attributes and not _is_plain(found["rest"])
        return found.start("rest") if found and is_order and not found["rest"][:1].isdigit() else None

    def _owner_in(self, text: str) -> str | None:
        """Returns the power that some words name, if they say nothing else but "actions", "round 3" or the like."""
        words = text.split()
        if len(words) > _LONGEST_HEADING or not any(map(_letters(text).__contains__, self.owners)):
            return None
        letters = list(map(_letters_of_word, words))
        spans = ((start, end) for start in range(len(words)) for end in range(len(words), start, -1))
        for start, end in spans:
            owner = self.owners.get("".join(letters[start:end]))
            if owner and _is_plain(" ".join((*words[:start], *words[end:]))):
                return owner
        return None

    def _labelled(self, text: str, start: int = 0) -> tuple[str, int] | None:
        """Returns the power whose name stands at `start` as a label, and where the rest of the line begins."""
        found = _NAME_ENDS.search(text, start + 1)
        owner = self._owner_in(text[start : found.start()]) if found else None
        return (owner, found.end()) if found and owner else None

    def _subject(self, text: str) -> str | None:
        """Returns the power whose name a sentence starts with."""
        words = _ASIDE.sub("", text).split()[:_LONGEST_HEADING]
        starts = (" ".join(words[:end]) for end in range(len(words), 0, -1))
        named = (self.owners.get(_letters(start)) for start in starts if not re.search(r"['’]s?$", start))
        return next(filter(None, named), None)

    def _is_heading(self, line: Line) -> bool:
        text = line.text.strip()
        if not _letters(text) or len(text.split()) > _LONGEST_HEADING or line.links or _BRACKETED.match(text):
            return False
        if self._after_tag(text) is not None or opens_request(text) or terms_start(text) is not None:
            return False
        is_in_capitals = all(word[0].isupper() for word in re.findall(r"[^\W\d_]{4,}", text)) and text[0].isupper()
        is_marked = line.is_emphasized or line.spoiler_title or text.endswith(":") or text.startswith("#")
        if is_marked or (text[-1] not in ".?" and _TITLE.search(text)):
            return not (re.search(r"\d", _ROUND.sub("", text)) and read_terms(text, self.vocabulary).actions)
        return is_in_capitals and text[-1] not in ".?" and not read_terms(text, self.vocabulary).actions

    def _take_heading(self, line: Line, below: str) -> bool:
        """Starts the part that a heading opens. Returns False for one that only divides the part that it is in."""
        text, part = line.text.strip(" #*_:"), self.part
        self.in_request = False
        if _NO_TURN.search(text):
            self.part, self.is_titled = None, False
        elif _TITLE.search(text):
            self.is_titled = True
            if part and part.owner and not part.lines:
                part.is_titled = True
            else:
                self._start("")
        elif _is_plain(text) or _letters(_PLAIN.sub(" ", text)) in self.attributes:
            if part and part.owner and _OF_TURN.search(text):
                part.is_titled = True
            return False
        elif part and part.owner and terms_start(below) == 0 and not opens_request(below):
            return False
        else:
            self._start(text)
        return True

    def _add_terms(self, part: Part, line: Line, start: int) -> None:
        """Adds a line with a request's terms. The request is named by the line's own start, or else by the last."""
        if not self.in_request:
            above = line.text[:start] or (part.lines[-1].text if part.lines else "")
            order = self._after_tag(above)
            if order is None and not start and part.lines:
                part.lines.pop()
            part.request_lines.append([above[order or 0 :]])
            if start and order is not None:
                part.lines.append(line.part(0, start))
        part.request_lines[-1].append(line.text if self.in_request else line.text[start:])
        self.in_request = True

    def _goes_on(self, part: Part, line: Line, below: str) -> bool:
        """Returns whether a line without terms describes the request above it."""
        if not self.in_request or line.links:
            return False
        return terms_start(below) == 0 or not (line.after_gap or any(map(has_stakes, part.request_lines[-1])))

    def _add(self, part: Part, line: Line, below: str) -> None:
        text, start, bracketed = line.text, terms_start(line.text), _BRACKETED.match(line.text)
        is_tagged = self._after_tag(text) is not None
        is_offer = start == 0 and not bracketed and (self.in_request or (has_stakes(text) and "offer" in text.lower()))
        part.is_tagged |= is_tagged or any(tag.casefold() in self.attributes for tag in _LATE_TAG.findall(text))
        self.in_request &= not (is_tagged or (bracketed and start != 0))
        if opens_request(text) and not (is_offer and re.match(r"(?i)\W*offer", text)):
            part.request_lines.append([text])
            self.in_request = True
        elif start is not None and (self.in_request or has_stakes(text) or (not start and has_stakes(below))):
            self._add_terms(part, line, start)
        elif self._goes_on(part, line, below):
            part.request_lines[-1].append(text)
        elif bracketed and not is_tagged and not self._may_be_order(bracketed["tag"], bracketed["rest"]):
            part.remarks.append(text)
        else:
            self.in_request = False
            part.lines.append(line)

    def _may_be_order(self, tag: str, rest: str) -> bool:
        in_tag, in_rest = read_terms(tag, self.vocabulary), read_terms(rest or "-", self.vocabulary)
        return bool(in_tag.attribute or in_tag.actions or _is_plain(tag) or (in_rest.actions and in_rest.regions))

    def _named_on(self, line: Line, order: int) -> Line:
        """Starts the part of a power that a line names as who acts. Returns the line without such a label.

        Under the heading of another power, the name may as well be the target's, so the part gets no owner.
        """
        label = self._labelled(line.text, order)
        owner, part = label[0] if label else self._subject(line.text[order:]), self.part
        if part is None or owner not in self.powers or owner == part.owner:
            return line
        if self.under not in (None, owner):
            self._start("").is_titled = True
            return line
        self._start("", owner)
        return line.without([(order, label[1])]) if label else line

    def _without_heading(self, line: Line, below: str) -> Line | None:
        """Starts the part that a line opens, if it opens one, and returns what else the line says."""
        text = line.text
        if (order := self._after_tag(text)) is not None:
            return self._named_on(line, order)
        if terms_start(text) == 0:
            return line
        if owner := self._owner_in(text):
            self._start(text, owner)
            self.under = owner
            return None
        if (label := self._labelled(text)) and label[0] in self.powers:
            self._start(text[: label[1]], label[0])
            rest, self.under = line.part(label[1], len(text)), None
            is_order = self._after_tag(rest.text) is not None or opens_request(rest.text) or re.search(r"\d", rest.text)
            # Otherwise what follows the name is a motto or a description.
            return rest if is_order or read_terms(rest.text or "-", self.vocabulary).actions else None
        if self._is_heading(line) and self._take_heading(line, below):
            self.under = None
            return None
        leads_in = self._after_tag(below) is not None or (self.is_titled and self.under is None)
        return self._named_on(line, 0) if leads_in else line

    def read(self, number: int, line: Line, below: str) -> None:
        rest = self._without_heading(line, below)
        if self.part:
            self.part.numbers.append(number)
            if rest:
                self._add(self.part, rest, below)


def parts_of(body: Body, names: Mapping[str, str], powers: Collection[str], vocabulary: Vocabulary) -> list[Part]:
    """Returns a post's parts in order.

    `names` leads from each name that a heading may give to its owner. Only the `powers` may be named on a line itself.
    """
    finder = _PartFinder(names, powers, vocabulary)
    for number, line in enumerate(body.lines):
        finder.read(number, line, body.lines[number + 1].text if number + 1 < len(body.lines) else "")
    return [part for part in finder.parts if part.numbers]


def headed_round(body: Body) -> int | None:
    """Returns the round that a post's first line gives."""
    found = _ROUND.search(body.lines[0].text) if body.lines else None
    return int(found[1]) if found else None
