"""Turns a report's data into one of the five formats. One template serves every format but JSON."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, is_dataclass
from datetime import datetime
from functools import cache
from typing import Any

from jinja2 import ChainableUndefined, Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from engine.checks.growth import spell_out
from grammar.segments import REPORT_END, REPORT_START
from reports.overrides import OwnLoader, explained
from reports.own_text import NEWLINE, own_text
from reports.sentences import Piece, Sentence
from reports.styles import STYLES

_CUT = re.compile("\x01([^\x01\x02]*)\x02")


class _Markup(str):
    """Text that is already in the format, and is not to be escaped again."""

    __slots__ = ()


@pass_context
def _increases(context: Context, gains: Mapping[str, int]) -> str:
    names = context.environment.getattr(context.get("report"), "attribute_names")
    return spell_out(gains, names if isinstance(names, dict) else None)


def _equipped(environment: Environment, form: str) -> Environment:
    style = STYLES[form]

    def finalize(value: object) -> str:
        return value if isinstance(value, _Markup) else style.escape(str(value).replace("\x01", ""))

    def inline(pattern: str) -> Callable[[object], _Markup]:
        return lambda value: _Markup(pattern.format(finalize(value)))

    def block(pattern: str) -> Callable[[str], str]:
        # A template's own line breaks are only layout; `newline` asks for a real one.
        return lambda text: pattern.format(style.newline.join(" ".join(line.split()) for line in text.split(NEWLINE)))

    def piece(piece: Piece) -> str:
        if piece.kind == "gap":
            return style.gap.format(finalize(f"{piece.text} ({piece.code})"))
        if piece.kind == "own":
            return own_text(piece.text, form)
        return (style.bold if piece.kind == "realm" else "{0}").format(finalize(piece.text))

    def words(sentence: Sentence) -> _Markup:
        return _Markup("".join(map(piece, sentence)))

    def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> _Markup:
        return _Markup(style.table([[finalize(" ".join(str(c).split())) for c in row] for row in (headings, *rows)]))

    environment.finalize, environment.trim_blocks, environment.lstrip_blocks = finalize, True, True
    inlines, blocks = ("bold", "italic", "removed", "added", "gap"), ("title", "heading", "subheading", "paragraph")
    environment.filters |= {name: inline(getattr(style, name)) for name in inlines}
    environment.filters |= {name: block(getattr(style, name)) for name in (*blocks, "item")}
    environment.filters["bullets"] = lambda text: style.list.format(text) if text else ""
    environment.filters["spoiler"] = lambda text, title: style.spoiler.format(
        finalize(re.sub(r'[\[\]"\n]', "", str(title))), text
    )
    environment.filters["link"] = lambda text, url: _Markup(style.link.format(finalize(text), style.address(url)))
    environment.filters |= {"increases": _increases, "words": words}
    environment.globals |= {
        "newline": _Markup(NEWLINE),
        "report_start": REPORT_START,
        "report_end": REPORT_END,
        "format": form,
        "table": table,
        "cut": lambda name: _Markup(f"\x01{name}\x02"),
    }
    return environment


@cache
def _environment(form: str, lenient: bool) -> Environment:
    undefined = ChainableUndefined if lenient else StrictUndefined
    return _equipped(Environment(loader=PackageLoader("reports"), undefined=undefined), form)


def _plain(value: object) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    raise TypeError(f"{type(value).__name__} has no JSON form")


def as_json(data: object) -> str:
    return json.dumps(data, default=_plain, ensure_ascii=False, indent=2) + "\n"


def fragments(
    name: str,
    data: object,
    form: str,
    when: Callable[[datetime], str] = str,
    own: Mapping[str, str] | None = None,
    stored: bool = False,
) -> list[tuple[str, str]]:
    """A report with no page around it, divided where its template says `cut(name)`.

    `own` holds the GM's templates by file name. `stored` data is JSON, and may lack what a later release shows.
    """

    def moment(value: datetime | str) -> str:
        return when(datetime.fromisoformat(value) if isinstance(value, str) else value)

    if own:
        sandbox = ImmutableSandboxedEnvironment(loader=OwnLoader(own), undefined=_environment(form, stored).undefined)
        with explained(own):
            text = _equipped(sandbox, form).get_template(f"{name}.j2").render(report=data, when=moment)
    else:
        text = _environment(form, stored).get_template(f"{name}.j2").render(report=data, when=moment)
    first, *rest = _CUT.split(text.replace(NEWLINE, "\n"))
    named = [("", first), *zip(rest[::2], (text.removeprefix("\n") for text in rest[1::2]), strict=True)]
    return [(name, text) for name, text in named if text.strip()]


def whole(pieces: Sequence[tuple[str, str]]) -> str:
    return "".join(text for _, text in pieces).strip() + "\n"


def render(
    name: str,
    data: object,
    form: str,
    when: Callable[[datetime], str] = str,
    own: Mapping[str, str] | None = None,
    stored: bool = False,
) -> str:
    if form == "json":
        return as_json(data)
    return STYLES[form].page.format(whole(fragments(name, data, form, when, own, stored)), name.title())
