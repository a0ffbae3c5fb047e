"""Checks that every id which a pack's code or its `pack.toml` uses is defined there."""

from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum

from engine.rules.pack import OPTIONAL_CHECKS, Pack


class Id(StrEnum):
    """The base of the enums in a pack's `ids.py`."""

    # The stored codes of rolls and questions are made from `repr`, where an id must look like its plain string.
    __repr__ = str.__repr__


class PackError(ValueError):
    """A shipped pack contradicts itself."""


def _used_in_toml(pack: Pack) -> Iterator[tuple[str, str | None, str]]:
    """Yields the kind of each id that one entry uses, the id, and the entry."""
    for rule in pack.actions.values():
        for kind, used in (("attributes", rule.attribute), ("titles", rule.title), ("events", rule.event)):
            yield kind, used, f"[actions.{rule.id}]"
    yield from (("attributes", title.extra, f"[titles.{name}]") for name, title in pack.titles.items())
    yield from (("actions", bonus.action, f"[bonuses.{name}]") for name, bonus in pack.bonuses.items())
    yield from (("events", news["event"], f"[news.{name}]") for name, news in pack.news.items())
    yield from (("checks", check, "`checks`") for check in pack.checks)


def check_ids(pack: Pack, used_in_code: Mapping[str, Iterable[str]]) -> None:
    """Raises `PackError` for an id that is used and not defined. `used_in_code` is by field, such as "attributes"."""
    in_code = ((kind, used, "its code") for kind, ids in used_in_code.items() for used in ids)
    defined = vars(pack) | {"checks": OPTIONAL_CHECKS}
    faults = [
        f"{user} uses “{used}”, which is not among its {kind}"
        for kind, used, user in (*_used_in_toml(pack), *in_code)
        if used is not None and used not in defined[kind]
    ]
    if faults:
        raise PackError(f"In the pack {pack.name}, {'; '.join(dict.fromkeys(faults))}.")
