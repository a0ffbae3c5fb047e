"""Finds the packs, and joins the facts of each to its code."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.resources import files

from engine.resolve.resolver import RoundResolver
from engine.rules.pack import Pack
from engine.rules.pack_file import read_pack
from engine.rules.pack_ids import check_ids


class UnknownPackError(ValueError):
    """No shipped pack has that name."""


def pack_names() -> list[str]:
    folders = files("engine.packs").iterdir()
    return sorted(folder.name.replace("_", "-") for folder in folders if folder.joinpath("pack.toml").is_file())


@cache
def load_pack(name: str) -> Pack:
    if name not in pack_names():
        raise UnknownPackError(f"There is no rule pack called “{name}”; use one of: {', '.join(pack_names())}.")
    code = import_module(f"engine.packs.{name.replace('-', '_')}")
    pack = replace(read_pack(code.__name__), reader=code.READER, order_reader=getattr(code, "ORDER_READER", None))
    pack = replace(pack, cell_readers=getattr(code, "CELL_READERS", {}), rereader=getattr(code, "REREADER", None))
    check_ids(pack, code.IDS)
    check_ids(pack, {"actions": code.RESOLVER.handler_types})
    return pack


def resolver_for(pack: Pack) -> type[RoundResolver]:
    resolver: type[RoundResolver] = import_module(pack.package).RESOLVER
    return resolver
