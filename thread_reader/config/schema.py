"""The tables and keys of config.toml, with the check of each value."""

import itertools
import re
from datetime import datetime
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from engine.packs import DEFAULT_PACK
from thread_reader import remedies
from thread_reader.config.rules_loading import shipped_name
from thread_reader.errors import did_you_mean
from thread_reader.forums.addresses import address, thread_number
from thread_reader.forums.page import DateOrder
from thread_reader.times import in_zone, zone_names

# What the config gives in place of an address, for a thread whose posts are all pasted.
PASTED = "pasted"
_ABBREVIATIONS = {
    "America/New_York": "est edt et eastern",
    "America/Chicago": "cst cdt ct central",
    "America/Denver": "mst mdt mt mountain",
    "America/Los_Angeles": "pst pdt pt pacific",
    "Europe/London": "bst",
}
# Other zones are not named for a city, or for one that a GM would mean: "Canada/Atlantic", "Australia/Victoria".
_CITY_ZONE = re.compile(
    r"(?:africa|america|asia|atlantic|europe|indian|pacific)/.+"
    r"|australia/(?:adelaide|brisbane|canberra|darwin|hobart|melbourne|perth|sydney)"
)


def zone_name(name: str) -> str:
    """Returns a time zone's proper name, from that or its city. Raises ValueError, with advice, if there is none."""
    known = {zone.casefold(): zone for zone in zone_names()}
    wanted = name.strip().replace(" ", "_").casefold()
    # "EST" is a real zone, but one without summer time, which is not what a GM means by it.
    if city := next((city for city, names in _ABBREVIATIONS.items() if wanted in names.split()), None):
        raise ValueError(f"“{name}” holds for only part of the year; write a city's zone, like “{city}”")
    if wanted in known:
        return known[wanted].replace("Etc/UTC", "UTC")
    cities = {zone.rpartition("/")[2]: known[zone] for zone in sorted(known) if _CITY_ZONE.fullmatch(zone)}
    if wanted in cities:
        return cities[wanted]
    near = get_close_matches(wanted.rpartition("/")[2], cities, 1, 0.8)
    like = f"“{cities[near[0]]}”" if near else "“London” or “Chicago”"
    raise ValueError(f"“{name}” is no time zone; name a large city whose clocks show your time, like {like}")


def _thread_url(url: str) -> str:
    url = url.strip()
    if url.casefold() == PASTED:
        return ""
    url = url if "://" in url else f"https://{url}"
    parts = urlsplit(url)
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or " " in parts.netloc
        or not all(0 < len(label) < 64 for label in parts.hostname.removesuffix(".").split("."))
        or parts.port == 0
        or not parts.path.strip("/") + parts.query
    ):
        raise ValueError("copy the thread's whole address from your browser")
    if address(url).post and not thread_number(url):
        raise ValueError("this address is a single post's; click the thread's title and copy that address")
    return url


def _selector(text: str) -> str:
    import soupsieve

    try:
        soupsieve.compile(text)
    except (soupsieve.SelectorSyntaxError, NotImplementedError):
        raise ValueError(f"“{text}” is not a CSS selector; write one like “div.post”") from None
    return text


def _folded(value: object) -> object:
    return value.strip().casefold() if isinstance(value, str) else value


def _date_order(value: object) -> str:
    if found := re.fullmatch(r"(day|month)(?:[ _-]?first)?", str(_folded(value))):
        return f"{found[1]}-first"
    raise ValueError('write "day-first" if the forum shows 31-12-2025, or "month-first" if it shows 12-31-2025')


def _with_time_of_day(value: object) -> object:
    if isinstance(value, datetime) or (isinstance(value, str) and ":" in value):
        return value
    raise ValueError("give a date and a time, like 2026-02-06 18:00:00")


def _discord_id(value: object) -> str:
    if found := re.fullmatch(r"(?:<@!?)?([0-9]{15,22})>?", str(value).strip()):
        return found[1]
    raise ValueError(remedies.GIVE_DISCORD_ID)


Names = Annotated[
    list[Annotated[str, AfterValidator(str.strip)]],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]
Selector = Annotated[str, AfterValidator(_selector)]
Moment = Annotated[datetime, BeforeValidator(_with_time_of_day)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = {key.casefold(): value for key, value in data.items()}
        for key in data.keys() - cls.model_fields.keys():
            names = {name: f"`{name}`" for name in cls.model_fields}
            advice = did_you_mean(key, names, "remove it, or move it under its own heading")
            raise ValueError(f"`{key}` is no setting; {advice}")
        return data


class GameTable(_Table):
    name: str
    rules: Annotated[str, AfterValidator(lambda name: shipped_name(name) or name.strip())] = DEFAULT_PACK
    gms: Annotated[Names, Field(min_length=1)]
    timezone: Annotated[str, AfterValidator(zone_name)]
    date_order: Annotated[DateOrder | None, BeforeValidator(_date_order)] = None
    first_round: Annotated[int, Field(ge=1)] | None = None
    players: Names = []
    retired: Names = []


class ThreadTable(_Table):
    """A thread of the game. One whose posts are all pasted has an empty `url`."""

    url: Annotated[str, AfterValidator(_thread_url)]
    role: Annotated[Literal["actions", "dice"], BeforeValidator(_folded)] = "actions"

    @property
    def id(self) -> str:
        return thread_id(self.url) if self.url else pasted_thread_id(self.role)


class RoundTable(_Table):
    number: Annotated[int, Field(ge=1)]
    opens: Moment | None = None
    war_deadline: Moment | None = None
    due: Moment | None = None
    closes: Moment | None = None


class PollingTable(_Table):
    enabled: bool = True
    delay_seconds: Annotated[float, Field(ge=0, le=600)] = 3
    interval_minutes: Annotated[float, Field(ge=5, le=1440)] = 30
    guest_cache_minutes: Annotated[float, Field(ge=0, le=1440)] = 15
    drop_folder: str = "inbox"


class AlertsTable(_Table):
    urls: Names = []


class MessagesTable(_Table):
    enabled: bool = False
    channel: Annotated[str, AfterValidator(str.strip)] = ""
    addresses: dict[str, Annotated[str, AfterValidator(str.strip)]] = {}
    mentions: dict[str, Annotated[str, BeforeValidator(_discord_id)]] = {}
    settle_minutes: Annotated[float, Field(ge=0, le=1440)] = 10
    reminder_hours: Annotated[float, Field(ge=0, le=336)] = 24
    trust_logged_in: bool = False


class CloserTable(_Table):
    post_limit: Annotated[int, Field(ge=1000, le=10_000_000)] = 50_000
    templates: str = "templates"
    first_year: int | None = None
    years_per_round: Annotated[int, Field(ge=1, le=1000)] = 4


class ForumTable(_Table):
    post: Selector
    author: Selector
    time: Selector
    body: Selector
    id_attribute: str = "id"
    edited: Selector | None = None
    ignore: Selector | None = None
    page_links: Selector | None = None
    current_page: Selector | None = None
    page_url: str | None = None


class ConfigFile(_Table):
    game: GameTable
    threads: list[ThreadTable]
    rounds: list[RoundTable] = []
    characters: dict[str, str] = {}
    polling: PollingTable = PollingTable()
    alerts: AlertsTable = AlertsTable()
    messages: MessagesTable = MessagesTable()
    closer: CloserTable = CloserTable()
    rules: dict[Annotated[str, BeforeValidator(_folded)], Annotated[bool | int | str, BeforeValidator(_folded)]] = {}
    forum: ForumTable | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not any(thread.role == "actions" for thread in self.threads):
            raise ValueError(remedies.ADD_ACTION_THREAD)
        if len({thread.id for thread in self.threads}) < len(self.threads):
            raise ValueError(
                "one thread is listed twice; keep one entry, as rolls in the actions thread are read anyway"
            )
        if len({round_.number for round_ in self.rounds}) < len(self.rounds):
            raise ValueError("two [[rounds]] have the same number; merge them")
        ordered = sorted(self.rounds, key=lambda round_: round_.number)
        moments = [
            (in_zone(at, ZoneInfo(self.game.timezone)), r.number) for r in ordered for at in (r.opens, r.closes) if at
        ]
        for (earlier, _), (later, number) in itertools.pairwise(moments):
            if later < earlier:
                raise ValueError(f"the times of round {number} run backwards; check their dates")
        return self


def pasted_thread_id(role: str) -> str:
    return f"{PASTED} {role}"


def thread_id(url: str) -> str:
    """Returns a thread's number or, on a forum that we do not know, its address without the host and the page."""
    plain = re.sub(r"[?&/]page[-/=]?\d+|#.*", "", url)
    return thread_number(url) or plain.partition("://")[2].partition("/")[2].strip("/")
