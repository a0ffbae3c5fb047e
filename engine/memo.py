"""How derived data is kept from one command to the next. Where it is kept is for the caller to say."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from hashlib import blake2b
from typing import Protocol, TypeVar

T = TypeVar("T")


class Memo(Protocol):
    """A cache that may forget anything at any time. What it gives back is exactly what this code put in that slot."""

    def opened(self) -> AbstractContextManager[object]: ...

    def recall(self, slot: str, kind: type[T]) -> T | None: ...

    def keep(self, slot: str, kind: type[T], value: T) -> None: ...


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


def remembered(kind: type[T], work: Callable[[], T], *inputs: object) -> T:
    """Returns what `work` gives. `inputs` must be all that it depends on, and must show in full in `repr`.

    The value must be of just the types that `kind` declares, since it comes back by way of JSON.
    """
    if (memo := _in_use.get()) is None:
        return work()
    slot = digest(kind.__name__, *inputs)
    if (value := memo.recall(slot, kind)) is None:
        memo.keep(slot, kind, value := work())
    return value
