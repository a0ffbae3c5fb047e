"""The GM's config.toml."""

import itertools
import re
import tomllib
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from engine.packs import DEFAULT_PACK
from engine.remedies import Message, Remedy
from engine.rules.pack import Pack
from thread_reader import remedies
from thread_reader.config.rules_file import placed
from thread_reader.config.rules_loading import load_rules, rules_path, shipped_name
from thread_reader.errors import UsageError, UserError
from thread_reader.files import read_plain_text
from thread_reader.forums.addresses import address, is_rewritten, plain_template, thread_number
from thread_reader.forums.described import Selectors
from thread_reader.forums.page import DateOrder, Page
from thread_reader.times import in_zone

_ABBREVIATIONS = {
    "America/New_York": "est edt et eastern",
    "America/Chicago": "cst cdt ct central",
    "America/Denver": "mst mdt mt mountain",
    "America/Los_Angeles": "pst pdt pt pacific",
    "Europe/London": "bst",
}
_NO_SECONDS = re.compile(r"(?m)(= *\d{4}-\d\d-\d\d[ T]\d\d:\d\d)(?=[ Z+-]|$)")
_TRUTH = re.compile(r"(?i)^[\w\s.-]+=\s*(?:true|false)\b")
_COMMA_IN_NUMBER = re.compile(r"[\w\s.-]+=\s*\d+,\d")
_STRAIGHT = str.maketrans({"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'"})


def zone_name(name: str) -> str:
    known = {zone.casefold(): zone for zone in available_timezones()}
    wanted = name.strip().replace(" ", "_").casefold()
    # "EST" is a real zone, but one without summer time, which is not what a GM means by it.
    if city := next((city for city, names in _ABBREVIATIONS.items() if wanted in names.split()), None):
        raise ValueError(f"“{name}” holds for only part of the year; write a city's zone, like “{city}”")
    if wanted not in known:
        near = [zone for zone in known if zone.endswith(f"/{wanted}")] or get_close_matches(
            wanted, [zone for zone in known if "/" in zone], 1
        )
        raise ValueError(f"“{name}” is no time zone; write one like “{known[near[0]] if near else 'America/Chicago'}”")
    return known[wanted]


def _url(url: str) -> str:
    url = url.strip()
    url = url if "://" in url else f"https://{url}"
    parts = urlsplit(url)
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or " " in parts.netloc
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
    raise ValueError(
        "give the player's Discord user ID, a number of about 18 digits; docs/messages.md says where it is"
    )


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
            near = get_close_matches(key, cls.model_fields, 1)
            raise ValueError(
                f"`{key}` is no setting; "
                + (f"did you mean `{near[0]}`?" if near else "remove it, or move it under its own heading")
            )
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
    url: Annotated[str, AfterValidator(_url)]
    role: Annotated[Literal["actions", "dice"], BeforeValidator(_folded)] = "actions"

    @property
    def id(self) -> str:
        return thread_id(self.url)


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


class Settings(_Table):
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


def thread_id(url: str) -> str:
    """On a forum that we do not know, a thread goes by its address without the page."""
    plain = re.sub(r"[?&/]page[-/=]?\d+|#.*", "", url)
    return thread_number(url) or plain.partition("://")[2].partition("/")[2].strip("/")


def thread_of_page(page: Page, url: str | None, threads: Sequence[ThreadTable]) -> str | None:
    """Returns the id of the thread that a page is from, as the config has it if it lists that thread.

    Where addresses are rewritten, either the page or the config may know a thread only by its address.
    """
    urls = [each for each in (url, page.canonical) if each]
    urls += [re.sub(rf"(?:[-_/]p?|/index){page.number}(?=\.html?$|/?$)", "", each) for each in urls if page.number > 1]
    names = [name for name in (page.thread_id, *map(thread_id, urls)) if name]
    listed = [thread.id for thread in threads]
    same = (own for name in names for own in listed if _stem(own) == _stem(name) and not _clash(own, page))
    numbered = (own for own in listed if page.thread_id in re.findall(r"\d{3,}", own))
    return next(itertools.chain(same, numbered, names), None)


def _stem(name: str) -> str:
    return re.sub(r"\.html?$", "", name)


def _clash(listed: str, page: Page) -> bool:
    return listed.isdecimal() and page.thread_id not in (None, listed)


def _check_choices(path: Path, chosen: Mapping[str, object], pack: Pack) -> None:
    for name, value in chosen.items():
        if name not in pack.choices:
            near = get_close_matches(name, pack.choices, 1)
            mend = f"did you mean `{near[0]}`?" if near else "`thread-reader rules show` lists those that it has."
            raise UsageError(placed(str(path), f"{pack.name} has no setting `{name}` for [rules]; {mend}"))
        if not (choice := pack.choices[name]).accepts(value):
            allowed = f"one of: {', '.join(choice.options)}" if choice.options else "a whole number"
            raise UsageError(placed(str(path), f"`{name}` under [rules] cannot be “{value}”; use {allowed}."))


class Config:
    """`pack` holds the rules that the game starts with; ask it for those `in_round`."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self.path, self.settings = path, settings
        self.game, self.polling = settings.game, settings.polling
        self.zone = ZoneInfo(settings.game.timezone)
        self.guest_cache = timedelta(minutes=settings.polling.guest_cache_minutes)
        try:
            if not shipped_name(self.game.rules):
                rules_path(self.game.rules, self.folder)
        except ValueError as error:
            raise UsageError(placed(f"{path}, at game rules", f"{error}.")) from None
        self.rules = load_rules(self.game.rules, self.folder)
        _check_choices(path, settings.rules, self.rules.base)
        self.pack = self.rules.pack(settings.rules)

    @property
    def folder(self) -> Path:
        return self.path.parent

    @cached_property
    def selectors(self) -> Selectors | None:
        forum = self.settings.forum
        return Selectors(**forum.model_dump(exclude={"page_url"})) if forum else None

    @property
    def page_template(self) -> str | None:
        forum, url = self.settings.forum, self.settings.threads[0].url
        return (forum.page_url or (plain_template(url) if is_rewritten(url) else None)) if forum else None


def database_path(config_path: Path) -> Path:
    return config_path.with_name(
        "game.sqlite" if config_path.name.casefold() == "config.toml" else f"{config_path.stem}.sqlite"
    )


def _mended(line: str) -> str:
    """Puts right a word processor's quotation marks and capitals, and a time without seconds. A sound line is kept."""
    try:
        tomllib.loads(line)
    except tomllib.TOMLDecodeError:
        return _TRUTH.sub(lambda found: found[0].lower(), _NO_SECONDS.sub(r"\1:00", line.translate(_STRAIGHT)))
    return line


def _syntax_mend(error: str, lines: list[str]) -> str:
    at = re.search(r"line (\d+)", error)
    if _COMMA_IN_NUMBER.match(lines[int(at[1]) - 1 if at else -1]):
        return "write the number with no comma, like 2.5 or 20000"
    if "\\" in error or "hex" in error:
        return "write / instead of \\ in paths"
    return "compare that line with config.example.toml"


def config_data(path: Path) -> dict[str, Any]:
    try:
        text = read_plain_text(path).replace("\u00a0", " ")
    except UserError as error:
        missing = f"There is no {path}; run `thread-reader init` to make one, or name yours with --config."
        raise UsageError(str(error) if path.exists() else missing) from None
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        lines = [_mended(line) for line in text.split("\n")]
    try:
        return tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}; {_syntax_mend(str(error), lines)}.") from None


def _problem(error: Mapping[str, Any], where: str) -> str:
    """Words one of pydantic's errors for the GM."""
    if error["type"] == "missing":
        return "it is missing; add it as config.example.toml shows"
    if error["type"] == "list_type" and where in ("rounds", "threads"):
        return f"write [[{where}]], with double brackets"
    if error["type"] == "value_error" and isinstance(remedy := error["ctx"]["error"].args[0], Remedy):
        return Message(remedy)
    problem: str = error["msg"].removeprefix("Value error, ")
    return problem[0].lower() + problem[1:]


def validated(path: Path, data: dict[str, Any]) -> Config:
    try:
        return Config(path, Settings.model_validate(data))
    except ValidationError as errors:
        error = errors.errors()[0]
        where = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in error["loc"])
        problem = _problem(error, where)
        sentence = problem if problem[-1] in ".?" else Message(problem, ".")
        raise UsageError(placed(f"{path}, at {where}" if where else str(path), sentence)) from None


def load_config(path: Path) -> Config:
    return validated(path, config_data(path))
