"""Reads the request that an organization posts: what it asks, of whom, for what reward and by when."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_TERMS = {
    "goal": "offer|goal|task|request|objective|demand",
    "reward": "rewards?",
    "penalty": "penalty|penalties",
    "deadline": "duration|deadline|due|expires|until",
    "asked_of": "for|open to|asked of",
}
_TERM = re.compile(
    r"(?i)(?:^|(?<=[(\[.;,|])|(?<=\s)(?!for|until))\s*(?:"
    + "|".join(f"(?P<{name}>{words})" for name, words in _TERMS.items())
    + r")\s*:"
)
_KINDS = r"(?:request|task|demand|bounty|contract|opportunity|offer)"
_OPENS = re.compile(rf"(?i)^\W*(?:\d{{1,2}}[.)]\W*)?(?:new |open )?{_KINDS}(?: #?\d+)?\s*(?:[\]):]|[-–—]\s)\s*")
_TITLE_ENDS = re.compile(r"\s[-–—]\s|[:.!?](?:\s|$)")
_SPELT = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_IN_GOAL = re.compile(r"(?i)\b(?:by|until) (?:the (?:end|close) of )?(?:round|turn) \w+|\bwithin \w+ (?:round|turn)s?")
_LONGEST_TITLE = 10


@dataclass(frozen=True)
class Request:
    """A request in the GM's words. A term that the post does not give is empty."""

    title: str
    goal: str = ""
    reward: str = ""
    penalty: str = ""
    deadline: str = ""
    asked_of: str = ""

    def last_round(self, posted_in: int) -> int | None:
        """Returns the last round in which it can be met. "3 rounds" counts the one in which it is posted."""
        words = re.findall(r"\d+|[a-z]+", self.deadline.casefold())
        words = [str(_SPELT.index(word) + 1) if word in _SPELT else word for word in words]
        text = " ".join(words)
        if found := re.search(
            r"\b(?:rounds?|turns?|r) (?:\d+ (?:to |through |until )?(?:round |r )?)?(\d{1,4})\b", text
        ):
            return int(found[1])
        if found := re.search(r"\b(\d{1,3}) (?:round|turn)", text):
            return posted_in + int(found[1]) - 1
        if found := re.search(r"\b(this|next) (?:round|turn)", text):
            return posted_in + (found[1] == "next")
        return int(text) if re.fullmatch(r"\d{1,4}", text) else None


def opens_request(line: str) -> bool:
    """Returns whether a line is tagged or labelled as a request."""
    return bool(_OPENS.match(line))


def terms_start(line: str) -> int | None:
    """Returns where terms like "(Reward: 1 favor" start in a line, if it has any."""
    found = _TERM.search(line)
    return len(line[: found.start()].rstrip("([ -–—•*")) if found else None


def has_stakes(line: str) -> bool:
    """Returns whether a line gives a reward or a penalty."""
    return any(found.lastgroup in ("reward", "penalty") for found in _TERM.finditer(line))


def _trimmed(text: str) -> str:
    text = " ".join(text.split()).rstrip(" .,;|([-–—•*")
    text = re.sub(r"^(?:[ .,;|(\[•*]|[-–—](?!\d))+", "", text)
    return text[:-1].rstrip(" .") if text.count(")") > text.count("(") or text.endswith("]") else text


def read_request(lines: Sequence[str]) -> Request | None:
    """Returns the request in some lines, of which the first names it. Returns None if they ask for nothing."""
    terms: dict[str, list[str]] = {name: [] for name in _TERMS}
    for line in (_OPENS.sub("", lines[0]), *lines[1:]):
        labels = list(_TERM.finditer(line))
        ends = [*(label.start() for label in labels), len(line)]
        terms["goal"].append(_trimmed(line[: ends[0]]))
        for label, end in zip(labels, ends[1:], strict=True):
            terms[str(label.lastgroup)].append(_trimmed(line[label.end() : end]))
    given = {name: ". ".join(filter(None, texts)) for name, texts in terms.items()}
    if not given["deadline"] and (found := _IN_GOAL.search(given["goal"])):
        given["deadline"] = found[0]
    first, *rest = _TITLE_ENDS.split(given["goal"], 1)
    if rest and len(first.split()) <= _LONGEST_TITLE:
        given["goal"] = given["goal"] if re.search(r"\d", first) else rest[0].strip() or first
    title = " ".join(first.split()[:_LONGEST_TITLE]).strip(' ,;“”"')
    return Request(title, **given) if title else None
