"""Writes a GM's house-rules file. Comments stay, and nothing is written that would not load."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit

from engine.rules.house_rules.change import Change
from engine.rules.pack import Pack
from thread_reader.config.rules_file import RulesError, parse_rules_file, read_text
from thread_reader.config.rules_loading import Rules, rules_from
from thread_reader.config.settings import Config
from thread_reader.config.writing import change_config
from thread_reader.errors import UsageError, UserError
from thread_reader.files import write_bytes

USUAL_NAME = "house-rules.toml"
_HEADING = "# This game's house rules. docs/rules-file.md explains every key.\n\n"


@dataclass(frozen=True)
class RulesDraft:
    """The rules as they would be. `change` is the one that comes or goes."""

    config: Config
    rules: Rules
    pack: Pack
    change: Change

    def save(self) -> None:
        own = self.rules.sources[-1]
        write_bytes(own.path, own.text.encode())
        if not self.config.rules.sources:
            try:
                change_config(self.config.path, lambda document: document["game"].update(rules=own.path.name))
            except UserError:
                own.path.unlink()
                raise


def _own_file(config: Config) -> tuple[Path, str]:
    """Returns the game's house-rules file and its present text. A game without one gets a name that no file has."""
    if config.rules.sources:
        return (path := config.rules.sources[-1].path), read_text(path)
    names = (USUAL_NAME if number == 1 else USUAL_NAME.replace(".", f"-{number}.") for number in count(1))
    path = next(config.folder / name for name in names if not (config.folder / name).exists())
    return path, _HEADING + tomlkit.dumps({"extends": config.game.rules})


def _load_draft(config: Config, path: Path, text: str) -> tuple[Rules, Pack]:
    rules = rules_from(parse_rules_file(path, text))
    return rules, rules.pack(config.settings.rules)


def with_change(config: Config, entry: Mapping[str, Any]) -> RulesDraft:
    """Returns the rules with one more change, not yet saved. `entry` holds the keys of its [[change]]."""
    path, text = _own_file(config)
    before = parse_rules_file(path, text)
    try:
        rules, pack = _load_draft(config, path, f"{before.text.rstrip()}\n\n[[change]]\n{tomlkit.dumps(entry)}")
    except RulesError as error:
        raise UsageError("Not saved: ", error.problem) from None
    *_, change = rules.changes
    if before.written and before.written[-1].change == change:
        raise UsageError("That house rule has been saved already.")
    return RulesDraft(config, rules, pack, change)


def without_change(config: Config, key: str) -> RulesDraft:
    source = parse_rules_file(*_own_file(config))
    written = next((written for written in reversed(source.written) if written.key == key), None)
    if written is None:
        raise UserError("That house rule is no longer in the file; reload the page.")
    if not written.lines:
        raise UserError(f"That house rule has no [[change]] line of its own; delete it from {source.path} by hand.")
    lines = enumerate(source.text.split("\n"), 1)
    kept = "\n".join(line for n, line in lines if n not in written.lines or line.lstrip()[:1] in ("#", ""))
    text = kept.replace("\n\n\n", "\n\n").rstrip() + "\n"
    try:
        return RulesDraft(config, *_load_draft(config, source.path, text), written.change)
    except RulesError as error:
        raise UsageError(f"Another house rule rests on this one: {error.problem}") from None


def write_example(path: Path, kind: str) -> None:
    if path.exists():
        raise UsageError(f"{path} exists already; give another name.")
    write_bytes(path, files("thread_reader.house_rules").joinpath(f"examples/{kind}.toml").read_bytes())
