"""How two copies of a post differ: in mechanics, in story, or in a line that could not be read."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from engine.evidence import Address
from engine.findings import Change
from grammar.reading import Passage, Reading, Role

Key = tuple[str, tuple[str, ...]]
_GRAVITY: tuple[Change | None, ...] = (None, "story", "unknown", "mechanical")


@dataclass(frozen=True)
class ChangedLine:
    """One side is empty where a line was added or removed."""

    before: str
    after: str
    change: Change


def gravest(changes: Iterable[Change | None]) -> Change | None:
    return max(changes, key=_GRAVITY.index, default=None)


def _kind(passages: Sequence[Passage]) -> Change:
    if any(passage.role.mechanical and not passage.guess for passage in passages):
        return "mechanical"
    return "unknown" if any(passage.role is Role.UNREAD or passage.guess for passage in passages) else "story"


def _targets(passage: Passage, address: Callable[[str], Address]) -> tuple[str, ...]:
    return tuple(str(address(link).key) for link in passage.links)


def _has_all_links(reading: Reading, address: Callable[[str], Address]) -> bool:
    return all(address(link).key is not None for passage in reading.passages for link in passage.links)


def changed_lines(
    before: Reading, after: Reading, address: Callable[[str], Address], links: bool = True
) -> list[ChangedLine]:
    """Link targets count only where both copies kept them."""
    links = links and _has_all_links(before, address) and _has_all_links(after, address)

    def keyed(reading: Reading) -> tuple[list[Passage], list[tuple[bool, Key]]]:
        passages = [passage for passage in reading.passages if passage.key or (links and passage.links)]
        return passages, [(p.role.mechanical, (p.key, _targets(p, address) if links else ())) for p in passages]

    def shown(passage: Passage, other: Passage | None) -> str:
        relinked = other is not None and other.key == passage.key
        return " ".join((passage.text, *(f"<{link}>" for link in passage.links if relinked)))

    (old, old_keys), (new, new_keys) = keyed(before), keyed(after)
    # Story that moves past an action must not make the action look changed.
    same_mechanics = [key for key in old_keys if key[0]] == [key for key in new_keys if key[0]]
    lines = []
    for tag, a, b, c, d in SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes():
        for offset in range(max(b - a, d - c) * (tag != "equal")):
            was, now = old[a + offset] if a + offset < b else None, new[c + offset] if c + offset < d else None
            both = [passage for passage in (was, now) if passage and not (same_mechanics and passage.role.mechanical)]
            lines.append(ChangedLine(shown(was, now) if was else "", shown(now, was) if now else "", _kind(both)))
    return lines
