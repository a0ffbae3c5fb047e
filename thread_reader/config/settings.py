"""Loads the GM's config.toml into a `Config`."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from engine.remedies import GmMessage, Remedy, for_desk
from engine.rules.pack import Pack
from thread_reader.config.labels import LABELS
from thread_reader.config.lenient_toml import TomlError, load_toml
from thread_reader.config.rules_file import problem_in
from thread_reader.config.rules_loading import load_rules, rules_path, shipped_name
from thread_reader.config.schema import ConfigFile
from thread_reader.errors import UsageError, UserError, did_you_mean
from thread_reader.files import read_plain_text
from thread_reader.forums.addresses import is_rewritten, plain_template
from thread_reader.forums.described import Selectors

_NO_SECONDS = re.compile(r"(?m)(= *\d{4}-\d\d-\d\d[ T]\d\d:\d\d)(?=[ Z+-]|$)")
_TRUTH = re.compile(r"(?i)^[\w\s.-]+=\s*(?:true|false)\b")
_COMMA_IN_NUMBER = re.compile(r"[\w\s.-]+=\s*\d+,\d")
_STRAIGHT = str.maketrans({"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'"})
_PROBLEMS = {
    "greater_than_equal": "“{given}” is too low; give {ge} or more",
    "less_than_equal": "“{given}” is too high; give {le} or less",
    "too_short": "give at least one name",
    "string_type": "write it between quotation marks",
    **dict.fromkeys(("int_parsing", "int_from_float", "int_type"), "“{given}” is no whole number; write it in digits"),
    **dict.fromkeys(("float_parsing", "float_type"), "“{given}” is no number; write it in digits"),
}


def _check_choices(path: Path, chosen: Mapping[str, object], pack: Pack) -> None:
    for name, value in chosen.items():
        if name not in pack.choices:
            names = {each: f"`{each}`" for each in pack.choices}
            advice = did_you_mean(name, names, "`thread-reader rules show` lists those that it has.")
            raise UsageError(problem_in(str(path), f"{pack.name} has no setting `{name}` for [rules]; {advice}"))
        if not (choice := pack.choices[name]).accepts(value):
            allowed = f"one of: {', '.join(choice.options)}" if choice.options else "a whole number"
            raise UsageError(problem_in(str(path), f"`{name}` under [rules] cannot be “{value}”; use {allowed}."))


class Config:
    """A valid config, with its rules loaded. `pack` is what the game starts with; ask it for the rules `in_round`."""

    def __init__(self, path: Path, settings: ConfigFile) -> None:
        self.path, self.settings = path, settings
        self.game, self.polling = settings.game, settings.polling
        self.zone = ZoneInfo(settings.game.timezone)
        self.guest_cache = timedelta(minutes=settings.polling.guest_cache_minutes)
        try:
            if not shipped_name(self.game.rules):
                rules_path(self.game.rules, self.folder)
        except ValueError as error:
            raise UsageError(problem_in(f"{path}, at game rules", f"{error}.")) from None
        self.rules = load_rules(self.game.rules, self.folder)
        _check_choices(path, settings.rules, self.rules.base)
        self.pack = self.rules.pack(settings.rules)

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def polls(self) -> bool:
        """Whether the forum is read with no word from the GM."""
        return self.polling.enabled and any(thread.url for thread in self.settings.threads)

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


def _repair_line(line: str) -> str:
    """Puts right a word processor's quotation marks and capitals, and a time without seconds. A sound line is kept."""
    try:
        tomllib.loads(line)
    except tomllib.TOMLDecodeError:
        return _TRUTH.sub(lambda found: found[0].lower(), _NO_SECONDS.sub(r"\1:00", line.translate(_STRAIGHT)))
    return line


def _syntax_advice(error: TomlError) -> str:
    if _COMMA_IN_NUMBER.match(error.lines_so_far[-1]):
        return "write the number with no comma, like 2.5 or 20000"
    if "\\" in str(error) or "hex" in str(error):
        return "write / instead of \\ in paths"
    return "compare that line with config.example.toml"


def config_data(path: Path) -> dict[str, Any]:
    """Returns a config file's tables, not yet validated."""
    try:
        return load_toml(read_plain_text(path).replace("\u00a0", " "), _repair_line)[1]
    except UserError as error:
        missing = f"There is no {path}; run `thread-reader init` to make one, or name yours with --config."
        raise UsageError(str(error) if path.exists() else missing) from None
    except TomlError as error:
        raise UsageError(f"{path} is not valid TOML: {error}; {_syntax_advice(error)}.") from None


def _problem(error: Mapping[str, Any], where: str) -> str:
    """Words one of pydantic's errors for the GM."""
    if error["type"] == "missing":
        return "it is missing; add it as config.example.toml shows"
    if error["type"] == "list_type" and where in ("rounds", "threads"):
        return f"write [[{where}]], with double brackets"
    if error["type"] == "value_error" and isinstance(remedy := error["ctx"]["error"].args[0], Remedy):
        return GmMessage(remedy)
    if wording := _PROBLEMS.get(error["type"]):
        limits = {name: f"{limit:,.0f}" for name, limit in error.get("ctx", {}).items() if name in ("ge", "le")}
        return wording.format(**limits, given=str(error["input"])[:40])
    problem: str = error["msg"].removeprefix("Value error, ")
    return problem[0].lower() + problem[1:]


def validated(path: Path, data: dict[str, Any]) -> Config:
    try:
        return Config(path, ConfigFile.model_validate(data))
    except ValidationError as errors:
        error = errors.errors()[0]
        where = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in error["loc"])
        problem = _problem(error, where)
        sentence = problem if problem[-1] in ".?" else GmMessage(problem, ".")
        told = problem_in(f"{path}, at {where}" if where else str(path), sentence)
        label = LABELS.get(".".join(map(str, error["loc"][:2]))) or LABELS.get(where.partition(" ")[0])
        raise UsageError(replace(told, desk=f"{label}: {for_desk(sentence)}") if label else told) from None


def load_config(path: Path) -> Config:
    return validated(path, config_data(path))
