"""Articles and plurals, for the sentences that the product writes."""


def counted(number: int, noun: str) -> str:
    """Returns "1 page" or "2 pages"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def with_article(name: str) -> str:
    """Returns "a Farm" or "an Inn", for a name that starts with a capital."""
    return f"{'an' if name[0] in 'AEIOU' else 'a'} {name}"
