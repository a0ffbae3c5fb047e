"""Finds the rules that a name or a path stands for."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from engine.pack_loading import load_pack, pack_names
from engine.remedies import GmMessage
from engine.rules.house_rules import with_house_rules
from engine.rules.house_rules.change import Change, Mistake, normalized
from engine.rules.pack import Pack, with_choices
from thread_reader import remedies
from thread_reader.config.rules_file import RulesFile, parse_rules_file, read_text
from thread_reader.errors import UsageError

MAX_FILES = 10
_LONGEST_PATH = 240


@dataclass(frozen=True)
class Rules:
    """A shipped pack, and the files that extend it. The last of them is the one that was asked for."""

    base: Pack
    sources: tuple[RulesFile, ...] = ()

    @property
    def changes(self) -> list[Change]:
        return [written.change for source in self.sources for written in source.written]

    def _error_at(self, change: Change | None, key: str | None, problem: str) -> UsageError:
        source, written = next((s, w) for s in self.sources for w in s.written if w.change is change)
        return source.error(key, problem, written.lines)

    def pack(self, chosen: Mapping[str, str | int | bool] | None = None) -> Pack:
        """Returns the pack with a config's [rules] (`chosen`) and the changes applied. Ask it for those `in_round`."""
        chosen = chosen or {}
        start = with_choices(self.base, tuple(sorted(chosen.items())))
        try:
            pack = with_house_rules(start, self.changes)
        except Mistake as mistake:
            raise self._error_at(mistake.change, mistake.key, mistake.message) from None
        for name in (name for name in chosen if pack.chosen(name) != start.chosen(name)):
            change = next(change for change in self.changes if normalized(change.subject) == normalized(name))
            problem = GmMessage(remedies.SET_IT_ONCE.format(name=name))
            raise self._error_at(change, "setting", problem)
        return pack


def shipped_name(name: str) -> str | None:
    return folded if (folded := name.strip().casefold()) in pack_names() else None


def rules_path(name: str, folder: Path) -> Path:
    """Returns the path of a house-rules file. Raises ValueError, with advice, if there is no such file."""
    path = folder / name.strip().replace("\\", "/")
    if not name.isprintable():
        raise ValueError("a \\ in a path cannot be read; write / instead")
    if len(name) > _LONGEST_PATH:
        raise ValueError(f"the path of the rules is longer than {_LONGEST_PATH} characters; move the file nearer")
    if path.is_file():
        return path
    if twin := next((end for end in (".toml", ".txt", ".toml.txt") if Path(f"{path}{end}").is_file()), None):
        raise ValueError(f"there is no file {path}, but there is {path.name}{twin}; write that name")
    if path.suffix or "/" in name:
        raise ValueError(f"there is no file {path}; check its name and folder")
    raise ValueError(
        f"there is no rule pack called “{name}”; use one of: {', '.join(pack_names())}, or a house-rules file's path"
    )


def rules_from(source: RulesFile) -> Rules:
    """Follows `extends` down to a shipped pack."""
    sources = [source]
    while not (base := shipped_name(source.extends)):
        try:
            path = rules_path(source.extends, source.path.parent)
        except ValueError as error:
            raise source.error("extends", str(error)) from None
        if path.resolve() in (known.path.resolve() for known in sources):
            circle = " extends ".join(each.name for each in (*(known.path for known in sources), path))
            raise source.error("extends", f"this goes in a circle ({circle}); name a shipped pack here")
        if len(sources) == MAX_FILES:
            raise source.error("extends", f"more than {MAX_FILES} files extend one another; merge some")
        sources.append(source := parse_rules_file(path, read_text(path)))
    return Rules(load_pack(base), tuple(reversed(sources)))


def load_rules(name: str, folder: Path = Path()) -> Rules:
    """Loads a shipped pack by its name, or a house-rules file by its path from the folder."""
    if shipped := shipped_name(name):
        return Rules(load_pack(shipped))
    try:
        path = rules_path(name, folder)
    except ValueError as error:
        raise UsageError(f"{str(error)[0].upper()}{str(error)[1:]}.") from None
    return rules_from(parse_rules_file(path, read_text(path)))


def as_in_config(name: str, config_path: Path) -> str:
    """Returns a pack's name, or a path from the current folder, as a config has to give it."""
    if shipped := shipped_name(name):
        return shipped
    path = rules_path(name, Path()).resolve()
    try:
        return Path(os.path.relpath(path, config_path.parent.resolve())).as_posix()
    except ValueError:
        # On another drive.
        return path.as_posix()
