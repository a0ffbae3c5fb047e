"""The years and the deadlines with which the opener starts."""

from engine.gm_requests import short_code
from engine.setup import RoundTimes, Setup
from reports.closer.parts import CloserPart
from reports.sentences import Piece, ResultLine

CALENDAR = "calendar"


def calendar_block(number: int, setup: Setup, first_year: int | None, years: int, is_opener: bool) -> CloserPart:
    """Returns what the config says of a round's dates. In an opener, one with no deadline has a gap for the GM."""
    times = next((each for each in setup.times if each.number == number), RoundTimes(number))
    due, texts = times.due or times.closes, {}
    if first_year is not None:
        first = first_year + (number - 1) * years
        texts["years"] = (
            f"These are the years {first} to {first + years - 1}." if years > 1 else f"It is the year {first}."
        )
    if times.war_deadline:
        texts["war"] = f"Orders for war are due by {setup.when(times.war_deadline)}."
    if due:
        texts["due"] = f"{'All other orders' if times.war_deadline else 'Orders'} are due by {setup.when(due)}."
    lines = [
        ResultLine(short_code(number, CALENDAR, name, text), (Piece("text", text),), alone=True)
        for name, text in texts.items()
    ]
    gap = Piece("gap", "the deadline", CALENDAR.upper())
    return CloserPart(CALENDAR, "Years and deadlines", lines, (gap,) if is_opener and not due else ())
