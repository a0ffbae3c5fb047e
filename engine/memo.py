"""How derived data is kept from one command to the next. Where it is kept is for the caller to say."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import fields
from datetime import datetime
from enum import Enum, EnumType
from fractions import Fraction
from functools import cache
from hashlib import blake2b
from typing import Any, Protocol, TypeVar

T = TypeVar("T")
_SCALARS = frozenset({str, int, float, bool, type(None)})
_BUILT_INS: dict[str, Callable[[list[Any]], object]] = {
    "tuple": tuple,
    "frozenset": frozenset,
    "dict": dict,
    "Fraction": lambda parts: Fraction(*parts),
    "datetime": lambda parts: datetime.fromisoformat(*parts),
}


class Memo(Protocol):
    """A cache that may forget anything at any time. What it gives back is exactly what this code put in that slot."""

    def opened(self) -> AbstractContextManager[object]: ...

    def recall(self, slot: str, kind: type[T]) -> T | None: ...

    def keep(self, slot: str, value: object) -> None: ...


_in_use: ContextVar[Memo | None] = ContextVar("memo", default=None)


def digest(*parts: object) -> str:
    """Returns a hash of the parts. The database holds some of these, so the way that it is made must not change."""
    return blake2b(repr(parts).encode(errors="replace"), digest_size=16).hexdigest()


@contextmanager
def using(memo: Memo | None) -> Iterator[None]:
    if memo is None or memo is _in_use.get():
        yield
        return
    token = _in_use.set(memo)
    try:
        with memo.opened():
            yield
    finally:
        _in_use.reset(token)


def remembered(work: Callable[[], T], *inputs: object) -> T:
    """Returns what `work` gives. `inputs` must be all that it depends on, and must show in full in `repr`."""
    if (memo := _in_use.get()) is None:
        return work()
    slot = digest(*inputs)
    if (kept := memo.recall(slot, tuple)) is None:
        memo.keep(slot, kept := (work(),))
    value: T = kept[0]
    return value


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    if not getattr(getattr(kind, "__dataclass_params__", None), "frozen", False):
        raise ValueError(f"{kind} is no frozen dataclass.")
    return tuple(field.name for field in fields(kind))


@cache
def _maker(name: str) -> Callable[[list[Any]], object]:
    """Returns what makes a value of the named type from its parts. It imports nothing, and calls no constructor."""
    if name in _BUILT_INS:
        return _BUILT_INS[name]
    module, _, path = name.partition(":")
    kind: Any = sys.modules.get(module)
    for part in path.split("."):
        kind = getattr(kind, part, None)
    if isinstance(kind, EnumType):
        return lambda parts: kind(*parts)
    if not issubclass(type(kind), type):
        raise ValueError(f"{name} is no loaded class.")
    names, set_field = _field_names(kind), object.__setattr__

    def make(parts: list[Any]) -> object:
        value: object = object.__new__(kind)
        for field, part in zip(names, parts, strict=True):
            set_field(value, field, part)
        return value

    return make


def _tagged(value: Any) -> dict[str, list[object]]:
    kind: type = type(value)
    name = kind.__name__
    if kind in (tuple, frozenset):
        parts = value
    elif kind is dict:
        parts = value.items()
    elif kind is Fraction:
        parts = value.as_integer_ratio()
    elif kind is datetime:
        parts = [value.isoformat()]
    else:
        _maker(name := f"{kind.__module__}:{kind.__qualname__}")  # What could not be made again is refused here.
        parts = [value.value] if isinstance(value, Enum) else [getattr(value, field) for field in _field_names(kind)]
    return {name: [part if type(part) in _SCALARS else _tagged(part) for part in parts]}


def _untagged(tagged: dict[str, list[Any]]) -> object:
    name, parts = tagged.popitem()
    return _maker(name)(parts)


def to_json(value: object) -> bytes:
    """Returns a value as JSON that names the type of each part, so that an order comes back as its own subclass.

    It takes scalars, fractions, times, tuples, frozensets, dicts, enums and frozen dataclasses. Anything else, and text
    with half of a surrogate pair, is a ValueError.
    """
    tagged = value if type(value) in _SCALARS else _tagged(value)
    return json.dumps(tagged, ensure_ascii=False, check_circular=False, separators=(",", ":")).encode()


def from_json(data: bytes) -> object:
    """Returns the value that `to_json` wrote. A type that it would not have written is a ValueError."""
    return json.loads(data, object_hook=_untagged)
