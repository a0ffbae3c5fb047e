"""Dates as a forum shows them: in the board's format, in the viewer's zone, and sometimes only "Today"."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from dateutil import parser

from thread_reader.forums.date_order import date_in, order_shown
from thread_reader.forums.page import Clock

_TIME = re.compile(r"(?i)\b(\d{1,2}):(\d\d)(?::\d\d)?\s*([ap]m)?")
_SPELT = re.compile(
    r"\b(?:\d{1,2}(?:st|nd|rd|th)?[ -][A-Z][a-z]{2,8}|[A-Z][a-z]{2,8} \d{1,2}(?:st|nd|rd|th)?),?[ -]\d{4}\b"
)
_AGO = re.compile(r"(?i)\b(\d{1,3}|one|an?) (minute|hour|day|week)s? ago")
_DAYS_BACK = {"today": 0, "heute": 0, "yesterday": 1, "gestern": 1}
_OFFSET = re.compile(r"\b(?:GMT|UTC|WEZ)\s*(?:([+-])\s*(\d{1,2})(?:([.:])(\d+))?)?")


def _time_of_day(text: str) -> time | None:
    found = _TIME.search(text)
    if not found or int(found[1]) > 23 or int(found[2]) > 59:
        return None
    hour = int(found[1]) % 12 + 12 * (found[3].lower() == "pm") if found[3] else int(found[1])
    return time(hour, int(found[2]))


def zone_in(footer: str) -> tzinfo | None:
    found = _OFFSET.search(footer)
    if not found or int(found[2] or 0) > 14:
        return None
    past_the_hour = int(found[4][:2]) if found[3] == ":" else round(60 * float(f"0.{found[4] or 0}"))
    minutes = 60 * int(found[2] or 0) + past_the_hour
    return timezone(timedelta(minutes=-minutes if found[1] == "-" else minutes))


class PageDates:
    """Reads the dates of one page.

    The zone is the one that the `footer` states, or else the clock's, which gives sure times only if `zone_is_known`.
    With neither, a date reads as None. The order of day and month is learnt from `shown`, the posts' date texts from
    the oldest on, and from `edits`, the texts of when each post was made and edited.
    """

    def __init__(
        self,
        footer: str,
        shown: Iterable[str],
        clock: Clock,
        zone_is_known: bool = False,
        edits: Iterable[Sequence[str]] = (),
    ) -> None:
        stated = zone_in(footer)
        self._zone, self._zone_sure, self._clock = stated or clock.zone, stated is not None or zone_is_known, clock
        # Somewhere it is already tomorrow, and a time of saving is often given loosely.
        latest = clock.now.date() + timedelta(days=2)
        self._order = order_shown([[*shown, footer], *edits], latest, clock.date_order)
        self.served_near = self._served_near(footer) if stated else None

    def _served_near(self, footer: str) -> datetime | None:
        """Returns the last moment before the saving that has the footer's time of day. The footer gives no date."""
        shown = _time_of_day(_OFFSET.sub("", footer))
        if shown is None:
            return None
        latest = (self._clock.now + timedelta(minutes=10)).astimezone(self._zone)
        moment = datetime.combine(latest.date(), shown, self._zone)
        return (moment - timedelta(days=moment > latest)).astimezone(UTC)

    def _date(self, text: str) -> date | None:
        if day := date_in(text, self._order):
            return day
        with suppress(ValueError, OverflowError):
            if found := _SPELT.search(text):
                return parser.parse(found[0]).date()
        return None

    def read(self, text: str) -> tuple[datetime | None, bool]:
        """Returns the time that a text gives, in UTC, and whether it is sure to the minute."""
        now, shown = self.served_near or self._clock.now, _time_of_day(text)
        day, sure = self._date(text), self._zone_sure
        if day is None and (ago := _AGO.search(text)):
            span = timedelta(**{f"{ago[2].lower()}s": int(ago[1]) if ago[1].isdigit() else 1})
            return (now - span).replace(second=0), False
        if self._zone is None:
            return None, False
        back = next((days for word, days in _DAYS_BACK.items() if word in text.lower()), None)
        if day is None and back is not None:
            day, sure = now.astimezone(self._zone).date() - timedelta(days=back), sure and self._clock.sure
        if day is None or not 1990 < day.year < 2200:
            return None, False
        return datetime.combine(day, shown or time(), self._zone).astimezone(UTC), sure and shown is not None
