"""Gathers results that are alike into one sentence."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from engine.gm_requests import short_code
from grammar.inflection import listed
from grammar.lexer.words import english
from reports.sentences import Piece, ResultLine, Sentence, in_plural

_VERBS = "|".join(english()["closer"]["counting_verbs"])
_COUNTED = re.compile(rf" ({_VERBS}) (?:(an?|two|\d[\d,]*) )?(?!the )(.+?)((?: in | at | for |[,.]).*)")
Group = Sequence[ResultLine]


def _predicate(line: ResultLine) -> str | None:
    """Returns what the realm does, in a sentence that is of one realm and has no gap."""
    return line.sentence[1].text if [piece.kind for piece in line.sentence] == ["realm", "text"] else None


def _added_up(group: Group) -> Sentence:
    """Makes "raises 2 units" of "raises a unit" and the same again. What has no amount is said once."""
    found, times = _COUNTED.fullmatch(_predicate(group[0]) or ""), len(group)
    if not found:
        return group[0].sentence
    verb, amount, thing, rest = found.groups("")
    if amount in ("a", "an"):
        thing = re.sub(r"(?<=[^aeou])y$", "ie", re.sub(r"(s|sh|ch|x)$", r"\1e", thing)) + "s"
    each = int(amount.replace(",", "")) if amount[:1].isdigit() else 2 if amount == "two" else 1
    rest = re.sub(r"(?<=^ for )\d+", lambda price: str(int(price[0]) * times), rest)
    return group[0].sentence[0], Piece("text", f" {verb} {each * times:,} {thing}{rest}")


def _of_several_realms(group: Group) -> Sentence:
    """Makes "A, B and C each raise a unit" of three sentences."""
    text = in_plural(_predicate(group[0]) or "")
    if re.match(r" \w+ (?:\w+ ){0,2}(?:an?|\d+) ", text):
        text = re.sub(r"^( are| can| must)?", r"\1 each", text)
    *others, last = (line.sentence[0] for line in group)
    names = [piece for name in others for piece in (Piece("text", ", "), name)]
    return (*names[1:], Piece("text", " and "), last, Piece("text", text))


def _of_several_things(group: Group) -> Sentence:
    """Makes "A buys out X and Y" of two sentences."""
    stem = group[0].stem
    things = ((_predicate(line) or "").removeprefix(stem).removesuffix(".") for line in group)
    return group[0].sentence[0], Piece("text", f"{stem}{listed(things)}.")


def _code(group: Group) -> str:
    return short_code(*(line.code for line in group))


def _as_written_for(group: Group, written: Collection[str]) -> list[Group]:
    """Returns the group, split in two if a line has joined it since the GM wrote for the others."""
    if written and len(group) > 2 and _code(group) not in written:
        for index, line in enumerate(group):
            if _code(others := [*group[:index], *group[index + 1 :]]) in written:
                return [others, [line]]
    return [group]


def _joined(
    lines: Iterable[ResultLine],
    written: Collection[str],
    shared: Callable[[ResultLine], Hashable],
    sentence: Callable[[Group], Sentence],
) -> Iterator[ResultLine]:
    """Yields one line for all those that have the same `shared` value, where the first of them stood."""
    groups: dict[Hashable, list[ResultLine]] = {}
    for line in lines:
        stays = line.alone or line.optional or line.sums or line.code in written
        key = None if stays else shared(line)
        groups.setdefault((key, line.front) if key else line.code, []).append(line)
    for group in (part for whole in groups.values() for part in _as_written_for(whole, written)):
        yield replace(group[0], code=_code(group), sentence=sentence(group)) if group[1:] else group[0]


def gathered(lines: Iterable[ResultLine], written: Collection[str]) -> list[ResultLine]:
    """Returns the lines with those that are alike joined. One whose code the GM has `written` for is joined to no more.

    A joined line's code comes from those of its parts, step by step, and is stored. So the steps must keep their order.
    """
    lines = _joined(lines, written, lambda line: line.sentence, _added_up)
    lines = _joined(lines, written, lambda line: (_predicate(line) or "").casefold(), _of_several_realms)

    def realm_and_stem(line: ResultLine) -> Hashable:
        return line.stem and (_predicate(line) or "").startswith(line.stem) and (line.sentence[0], line.stem)

    return list(_joined(lines, written, realm_and_stem, _of_several_things))
