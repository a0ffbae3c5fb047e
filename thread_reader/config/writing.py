"""Changes config.toml. Nothing is written that would not load."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from thread_reader.config.schema import ConfigFile
from thread_reader.config.settings import config_data, validated
from thread_reader.files import decode, read_bytes, write_bytes

HEADING = "# Thread Reader's settings for one game. docs/config.md explains every key.\n\n"


def change_config(path: Path, change: Callable[[Any], None], check: Callable[[ConfigFile], None] | None = None) -> None:
    """Applies `change` to the config file. The GM's comments stay, unless only our lenient reading accepts it.

    `check` is shown the new settings before they are written, and may refuse them.
    """
    try:
        document = tomlkit.parse(decode(read_bytes(path)))
        is_strict_toml = all(key == key.casefold() for key in (*document, *document.get("game", ())))
    except TOMLKitError:
        is_strict_toml = False
    if not is_strict_toml:
        data = {name.casefold(): table for name, table in config_data(path).items()}
        data["game"] = {key.casefold(): value for key, value in data.get("game", {}).items()}
        document = tomlkit.parse(HEADING + tomlkit.dumps(data))
    change(document)
    changed = validated(path, document.unwrap())
    if check:
        check(changed.settings)
    write_bytes(path, tomlkit.dumps(document).encode())
