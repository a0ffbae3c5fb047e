"""Turns a report's data into one of the five formats. One template serves every format but JSON."""

import json
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import asdict, is_dataclass
from datetime import datetime
from functools import cache
from typing import Any

from jinja2 import ChainableUndefined, Environment, PackageLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reports.formats.filters import CUT, with_filters
from reports.formats.overrides import OverrideLoader, explaining_mistakes
from reports.formats.own_text import NEWLINE
from reports.formats.styles import STYLES


@cache
def _environment(form: str, lenient: bool) -> Environment:
    undefined = ChainableUndefined if lenient else StrictUndefined
    return with_filters(Environment(loader=PackageLoader("reports"), undefined=undefined), form)


def _json_value(value: object) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    raise TypeError(f"{type(value).__name__} has no JSON form")


def as_json(data: object) -> str:
    return json.dumps(data, default=_json_value, ensure_ascii=False, indent=2) + "\n"


def fragments(
    name: str,
    data: object,
    form: str,
    when: Callable[[datetime], str] = str,
    own: Mapping[str, str] | None = None,
    stored: bool = False,
) -> list[tuple[str, str]]:
    """Returns a report with no page around it, divided where its template says `cut(name)`.

    `own` holds the GM's templates by file name. `stored` data is JSON, and may lack what a later release shows.
    """

    def moment(value: datetime | str) -> str:
        return when(datetime.fromisoformat(value) if isinstance(value, str) else value)

    environment = _environment(form, lenient=stored)
    if own:
        sandbox = ImmutableSandboxedEnvironment(loader=OverrideLoader(own), undefined=environment.undefined)
        environment = with_filters(sandbox, form)
    with explaining_mistakes(own) if own else nullcontext():
        text = environment.get_template(f"{name}.j2").render(report=data, when=moment)
    first, *rest = CUT.split(text.replace(NEWLINE, "\n"))
    named = [("", first), *zip(rest[::2], (text.removeprefix("\n") for text in rest[1::2]), strict=True)]
    return [(name, text) for name, text in named if text.strip()]


def render(
    name: str,
    data: object,
    form: str,
    when: Callable[[datetime], str] = str,
    own: Mapping[str, str] | None = None,
    stored: bool = False,
    as_page: bool = True,
) -> str:
    """Returns a report in one piece. Unless it is wanted `as_page`, HTML has no page around it."""
    if form == "json":
        return as_json(data)
    text = "".join(piece for _, piece in fragments(name, data, form, when, own, stored)).strip() + "\n"
    return STYLES[form].page.format(text, name.title()) if as_page else text
