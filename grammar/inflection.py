"""Articles, plurals and lists, for the sentences that the product writes."""

from collections import Counter
from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    """Returns "1 page" or "2 pages"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def tallied(names: Iterable[str]) -> str:
    """Returns "2 Militia, Villager", for a name that is given twice and one that is given once."""
    return ", ".join(f"{count} {name}" if count > 1 else name for name, count in Counter(names).items())


def with_article(name: str) -> str:
    """Returns "a Farm" or "an Inn", for a name that starts with a capital."""
    return f"{'an' if name[0] in 'AEIOU' else 'a'} {name}"


def listed(items: Iterable[str], word: str = "and") -> str:
    """Returns "x", "x and y" or "x, y and z", and "" for no items."""
    names = list(items)
    return f"{', '.join(names[:-1])} {word} {names[-1]}" if len(names) > 1 else "".join(names)
