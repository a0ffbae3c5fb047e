"""Turns a report's data into one of the five formats. One template serves every format but JSON."""

import json
from collections.abc import Callable
from dataclasses import asdict, is_dataclass
from datetime import datetime
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from engine.checks.growth import spell_out
from grammar.segments import REPORT_END, REPORT_START
from reports.styles import STYLES


class _Markup(str):
    """Text that is already in the format, and is not to be escaped again."""

    __slots__ = ()


@cache
def _environment(form: str) -> Environment:
    style = STYLES[form]

    def finalize(value: object) -> str:
        return value if isinstance(value, _Markup) else style.escape(str(value))

    def inline(pattern: str) -> Callable[[object], _Markup]:
        return lambda value: _Markup(pattern.format(finalize(value)))

    def block(pattern: str) -> Callable[[str], str]:
        # A template's own line breaks are only layout; `newline` asks for a real one.
        return lambda text: pattern.format(
            " ".join(text.split()).replace(" \0", "\0").replace("\0 ", "\0").replace("\0", style.newline)
        )

    environment = Environment(
        loader=PackageLoader("reports"),
        undefined=StrictUndefined,
        finalize=finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {name: inline(getattr(style, name)) for name in ("bold", "removed", "added", "gap")}
    environment.filters |= {
        name: block(getattr(style, name)) for name in ("title", "heading", "subheading", "paragraph", "item")
    }
    environment.filters["bullets"] = lambda text: style.list.format(text) if text else ""
    environment.filters["link"] = lambda text, url: _Markup(style.link.format(finalize(text), style.address(url)))
    environment.filters["increases"] = spell_out
    environment.globals |= {"newline": _Markup("\0"), "report_start": REPORT_START, "report_end": REPORT_END}
    return environment


def _plain(value: object) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    raise TypeError(f"{type(value).__name__} has no JSON form")


def as_json(data: object) -> str:
    return json.dumps(data, default=_plain, ensure_ascii=False, indent=2) + "\n"


def render(name: str, data: object, form: str, when: Callable[[datetime], str] = str) -> str:
    if form == "json":
        return as_json(data)
    text = _environment(form).get_template(f"{name}.j2").render(report=data, when=when)
    return STYLES[form].page.format(text.strip() + "\n", name.title())
