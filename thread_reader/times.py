"""Times as a GM types them."""

import re
import warnings
from datetime import UTC, datetime, timedelta, tzinfo
from importlib.resources import files

from dateutil import parser

from thread_reader import remedies
from thread_reader.errors import UsageError

_EXAMPLE = "write it like 2026-02-06 18:00"


def zone_names() -> list[str]:
    """Returns every time zone's name. zoneinfo's own list opens each of the system's files, and differs by system."""
    return files("tzdata").joinpath("zones").read_text("utf-8").split()


def utc_now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    """Returns a time in UTC. One with no offset of its own is in the given zone."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)


def parse_time(text: str, zone: tzinfo, now: datetime) -> datetime:
    text = " ".join(text.split())
    if text.casefold() == "now":
        return now
    if not re.search(r"\d:\d\d|\d ?[ap]\.?m", text, re.IGNORECASE):
        raise UsageError(f"“{text}” has no time of day; {_EXAMPLE}.")
    today = now.astimezone(zone).replace(hour=0, minute=0, second=0, tzinfo=None)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            readings = {
                parser.parse(text, default=today, dayfirst=first and not re.match(r"\d{4}", text))
                for first in (False, True)
            }
            moments = {in_zone(reading, zone) for reading in readings}
    except (ValueError, OverflowError, Warning):
        raise UsageError(f"“{text}” is not a time that can be read; {_EXAMPLE}.") from None
    if len(moments) > 1:
        raise UsageError(f"In “{text}” the day and the month could be either way round; {_EXAMPLE}.")
    return moments.pop()


def parse_past_time(text: str, zone: tzinfo, now: datetime) -> datetime:
    moment = parse_time(text, zone, now)
    if moment > now + timedelta(minutes=5):
        raise UsageError(f"“{text}” is in the future; ", remedies.MIND_THE_ZONE, ".")
    return moment
