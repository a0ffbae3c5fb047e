"""Works out whether a forum writes the day or the month first."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise

from thread_reader import remedies
from thread_reader.errors import UserError
from thread_reader.forums.page import DateOrder

_NUMERIC = re.compile(r"\b(\d{1,4})([-./])(\d{1,2})\2(\d{4}|\d{1,2})\b")
_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")


class DateOrderError(UserError):
    def __init__(self, shown: str, one: date, other: date) -> None:
        super().__init__(
            f"Does the forum's date {shown} mean {one.day} {one:%B} or {other.day} {other:%B}? The page does "
            "not show which, so it was not read. ",
            remedies.CHOOSE_DATE_ORDER,
            ", and bring the page in again.",
        )


def _numeric_date(text: str, order: DateOrder) -> date | None:
    """Returns the date in figures that a text holds. With the year first, or with full stops, there is one order."""
    if not (found := _NUMERIC.search(text)):
        return None
    first, second, last = int(found[1]), int(found[3]), int(found[4])
    year = last if last > 99 else last + (2000 if last < 90 else 1900)
    try:
        if len(found[1]) == 4:
            return date(first, second, last)
        return date(year, second, first) if order == "day-first" or found[2] == "." else date(year, first, second)
    except ValueError:
        return None


def _days(texts: Iterable[str], order: DateOrder) -> list[date]:
    return [day for text in texts if (day := _numeric_date(text, order))]


def order_shown(runs: Sequence[Sequence[str]], latest: date, given: DateOrder | None) -> DateOrder | None:
    """Returns the order that the dates allow, or None if they allow both.

    Each run holds texts from the oldest to the newest, and none is later than `latest`. A date that exists in only one
    order outranks the order `given`, which outranks the rest, since a time of saving can be wrong.
    """
    texts = [text for run in runs for text in run]
    counts = {order: len(_days(texts, order)) for order in _ORDERS}
    possible = [order for order in _ORDERS if counts[order] == max(counts.values())]
    if len(possible) == 1:
        return possible[0]
    fitting = [
        order
        for order in _ORDERS
        if all(day <= latest for day in _days(texts, order))
        and all(earlier <= later for run in runs for earlier, later in pairwise(_days(run, order)))
    ]
    return given or (fitting[0] if len(fitting) == 1 else None)


def date_in(text: str, order: DateOrder | None) -> date | None:
    """Returns the date in figures that a text holds, and asks where the unknown order would change it."""
    one, other = (_numeric_date(text, each) for each in _ORDERS)
    if not (one and other) or one == other:
        return one or other
    if order is None:
        raise DateOrderError(next(_NUMERIC.finditer(text))[0], one, other)
    return one if order == "day-first" else other
