"""The numbering, attribute tag and special-action tier around an action's own words."""

from typing import Literal, NamedTuple, cast

from grammar.lexer.words import Words, has_kind, skip_kinds
from grammar.phrases.scanner import Phrase, grammar

# "[Faith] Convert", "Faith: Convert", "Faith Convert" and "Convert (Faith)".
Tag = Literal["bracketed", "separated", "loose", "trailing"]
_VERDICTS = ("SUCCESS", "FAILURE", "GREAT", "GREAT_SUCCESS")
_LONGEST_LIST = 7
_BEFORE_TAG = frozenset(("OPEN", "SEPARATOR", "COMMA"))


class LinePrefix(NamedTuple):
    """A line's numbering and tag. `span` is how many actions the line stands for, as in "1-2." or "x2".

    `after_marker` and `end` count words: where the numbering stops, and where the action's own words start.
    """

    number: int | None = None
    span: int = 1
    bullet: bool = False
    attribute: str | None = None
    tag: Tag | None = None
    tier: int | None = None
    special: bool = False
    after_marker: int = 0
    end: int = 0

    @property
    def is_listed(self) -> bool:
        return self.bullet or self.number is not None

    def untagged(self) -> "LinePrefix":
        return self._replace(attribute=None, tag=None, end=self.after_marker)


def _attribute(phrase: Phrase) -> str | None:
    word = phrase.get("ATTRIBUTE", "INITIAL")
    return word.attribute if word else None


def _with_tier(prefix: LinePrefix, phrase: Phrase) -> LinePrefix:
    tier = phrase.value("TIER") or prefix.tier
    return prefix._replace(tier=tier, special=True) if tier or phrase.get("SPECIAL") else prefix


def _is_figure(phrase: Phrase, following: Words) -> bool:
    """Whether a line opens with a total or a quantity, like "9, failure", and not with its number in a list."""
    if phrase.get("JOINT"):
        return not any(word.is_a("ATTRIBUTE") or word.text == "[" for word in following)
    if len(phrase.parts) == 1:
        return not following or following[0].is_a("JOINT", "COUNTED", "COMMA", "PLUS", "STOP", "VERSUS", *_VERDICTS)
    return phrase.words[0].value > _LONGEST_LIST and all(word.is_a(*_VERDICTS) for word in following)


def read_marker(words: Words) -> LinePrefix:
    """Reads only the number or bullet."""
    number, span, bullet, end = None, 1, False, skip_kinds(words, "DECORATION")
    while (phrase := grammar("line_prefix").match(words, end)) and phrase.name in ("number", "bullet"):
        following = words[phrase.end : phrase.end + 1]
        if phrase.get("DATED") and not has_kind(following, "OPEN", "ATTRIBUTE"):
            break
        if phrase.name == "number" and number is None:
            numbers = [word.value for word in phrase.all("INDEX", "GLUED_INDEX", "SPELT", "ORDINAL", "ROMAN")]
            numbers = numbers[-1:] if phrase.get("JOINT") else numbers
            if _is_figure(phrase, following):
                break
            number, span = numbers[0], max(1, min(numbers[-1] - numbers[0] + 1, 5))
        elif phrase.name == "bullet" and not (phrase.get("PLUS") and has_kind(following, "NUMBER")):
            bullet = bullet or not phrase.get("KEY", "DATED")
        else:
            break
        end = skip_kinds(words, "DECORATION", start=phrase.end)
    return LinePrefix(number, span, bullet, after_marker=end, end=end)


def _with_trailing_tag(words: Words, prefix: LinePrefix) -> LinePrefix:
    """Adds a tag that stands after the action: in brackets, or alone between separators."""
    if not [word for word in words if word.attribute]:
        return prefix
    for index in [n for n, word in enumerate(words) if not _BEFORE_TAG.isdisjoint(word.kinds) and n > prefix.end]:
        opened = words[index].is_a("OPEN")
        phrase = grammar("line_prefix").match(words, index if opened else index + 1)
        if phrase is None or _attribute(phrase) is None or (phrase.get("INITIAL") and phrase.name != "bracketed"):
            continue
        if words[index].text == ";" and phrase.get("COMMA"):
            # In "quest north; Faith, convert 14" the tag is the next action's.
            continue
        if phrase.name != "loose" or phrase.end == len(words) or words[phrase.end].is_a("OPEN"):
            return _with_tier(prefix, phrase)._replace(attribute=_attribute(phrase), tag="trailing")
    return prefix


def odd_tag_end(words: Words, start: int) -> int | None:
    """Returns where a tag in square brackets that names no attribute ends, if text follows it."""
    close = next((n for n in range(start + 2, min(start + 5, len(words) - 1)) if words[n].text == "]"), None)
    return close + 1 if close and words[start].text == "[" and words[start + 1].is_a("WORD") else None


def _is_lost_italics(words: Words, phrase: Phrase) -> bool:
    """Whether "[i]" opens a sentence as unclosed BBCode, where a tag would be followed by a space."""
    following = words[phrase.end : phrase.end + 1]
    glued = any(word.start == words[phrase.end - 1].end for word in following)
    return glued and "".join(word.text for word in words[phrase.start : phrase.end]) == "[i]" and not phrase.start


def read_prefix(words: Words) -> LinePrefix:
    """Reads the number or bullet, the attribute tag and the tier."""
    prefix = read_marker(words)
    if words and words[0].text in '"“':
        return prefix
    while (phrase := grammar("line_prefix").match(words, prefix.end)) and phrase.name not in ("number", "bullet"):
        if count := phrase.value("COUNT"):
            prefix = prefix._replace(span=count)
        if phrase.name not in ("tier", "times"):
            if prefix.tag and phrase.name == "loose" and len(phrase.parts) == 1:
                break
            if phrase.name == "bracketed" and _is_lost_italics(words, phrase):
                break
            if prefix.tag is None:
                prefix = prefix._replace(attribute=_attribute(phrase), tag=cast("Tag", phrase.name))
        end = skip_kinds(words, "SEPARATOR", "DECORATION", "ARROW", "CLOSE", start=phrase.end)
        prefix = _with_tier(prefix, phrase)._replace(end=end)
    rest = words[prefix.end : prefix.end + 2]
    if prefix.tag and not prefix.tier and has_kind(rest[:1], "TIER") and has_kind(rest[1:], "SEPARATOR", "CLOSE"):
        prefix = prefix._replace(tier=rest[0].value, special=True, end=prefix.end + 2)
    return prefix if prefix.tag else _with_trailing_tag(words, prefix)
