"""Reads a pack's `pack.toml`."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from engine.rules.catalogue import Currency, read_catalogue
from engine.rules.effects import Condition, Effect
from engine.rules.pack import PLAIN_REALM, ActionRule, BonusRule, Choice, Pack, Settings, Title
from engine.rules.table_schema import REALMS, Column, Table

_NO_BUDGET = 999


def _realm_columns(data: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Returns the columns that the realms of every game have, ahead of the pack's own."""
    titles: Mapping[str, Title] = data["titles"]
    highest = data["settings"].highest_score
    columns: dict[str, dict[str, Any]] = {
        "player": {
            "name": "Player",
            "type": "realm",
            "aliases": ["players", "player name", "member", "username", "user"],
        },
        "realm": {"name": "Realm", "aliases": ["realm name", "nation", "kingdom", "country"]},
        "title": {
            "name": "Title",
            "type": "choice",
            "aliases": ["realm title"],
            "words": {word: key for key, title in titles.items() for word in (title.name, *title.aliases)},
        },
        **{
            name: {"name": name.title(), "type": "number", "aliases": aliases, "low": 1, "high": highest}
            for name, aliases in data["attributes"].items()
        },
        "aliases": {"name": "Aliases", "many": True, "aliases": ["alias", "code", "codes"], "private": True},
        "ruler": {"name": "Ruler", "aliases": ["leader"], "private": True},
        "specials": {
            "name": "Specials spent",
            "many": True,
            "aliases": ["specials", "specials used"],
            "private": True,
            "about": "By this ruler, like `Industry 5, Faith 10`",
        },
        "retired": {"name": "Retired", "type": "flag", "private": True},
        "scores_from": {"name": "", "type": "number", "internal": True},
        "silent_rounds": {"name": "", "type": "number", "internal": True},
        "aided": {"name": "", "many": True, "internal": True},
    }
    for name in ("player", "realm", "title", "aliases", *data["attributes"]):
        columns[name]["strict"] = True
    if len(titles) == 1:
        del columns["title"]
    if not data["attributes"]:
        del columns["specials"]
    return columns


def _table(key: str, entry: Mapping[str, Any], data: Mapping[str, Any]) -> Table:
    """Returns a table. A column that `follows` another stands behind it, and the rest in the order given."""
    columns: list[Column] = []
    for name, column in ((_realm_columns(data) if key == REALMS else {}) | entry["columns"]).items():
        follows = column.pop("follows", None)
        place = [each.id for each in columns].index(follows) + 1 if follows else len(columns)
        columns.insert(place, Column(name, **column))
    return Table(key, **{**entry, "columns": {column.id: column for column in columns}})


def _action(key: str, entry: Mapping[str, Any]) -> ActionRule:
    conditions = [Condition(**each) for each in entry.get("conditions", ())]
    effects = [Effect(**each) for each in entry.get("effects", ())]
    return ActionRule(key, **{**entry, "conditions": conditions, "effects": effects})


@cache
def read_pack(package: str) -> Pack:
    """Returns the facts of the pack in a package, without its code."""
    data = tomllib.loads(files(package).joinpath("pack.toml").read_text("utf-8"))
    data.setdefault("attributes", {})
    data.setdefault("titles", {PLAIN_REALM: {"name": "none", "actions": _NO_BUDGET}})
    for name, kind in (("currencies", Currency), ("titles", Title), ("bonuses", BonusRule), ("choices", Choice)):
        data[name] = {key: kind(**entry) for key, entry in data.get(name, {}).items()}
    data["catalogue"] = read_catalogue(data.get("catalogue", {}))
    data["settings"] = Settings(**data.get("settings", {}))
    data["actions"] = {key: _action(key, entry) for key, entry in data["actions"].items()}
    data["tables"] = {key: _table(key, entry, data) for key, entry in data["tables"].items()}
    return Pack(package=package, **data)
