"""The filters and names that a template can use, for each format."""

import re
from collections.abc import Callable, Mapping, Sequence

from jinja2 import Environment, pass_context
from jinja2.runtime import Context

from engine.checks.growth import describe_increases
from grammar.markup.own_reports import REPORT_END, REPORT_START
from reports.formats.own_text import NEWLINE, format_own_text
from reports.formats.styles import STYLES
from reports.sentences import Piece, Sentence
from reports.wording import players_named

# What `cut(name)` leaves in the text.
CUT = re.compile("\x01([^\x01\x02]*)\x02")
# An override of the direction of writing that is left open would turn all that follows it round.
_CONTROLS = re.compile("[\x01\u202a-\u202e\u2066-\u2069]")


class _Markup(str):
    """Text that is already in the format, and is not to be escaped again."""

    __slots__ = ()


@pass_context
def _increases(context: Context, gains: Mapping[str, int]) -> str:
    names = context.environment.getattr(context.get("report"), "attribute_names")
    return describe_increases(gains, names if isinstance(names, dict) else None)


def with_filters(environment: Environment, form: str) -> Environment:
    style = STYLES[form]

    def finalize(value: object) -> str:
        return value if isinstance(value, _Markup) else style.escape(_CONTROLS.sub("", str(value)))

    def inline(pattern: str) -> Callable[[object], _Markup]:
        return lambda value: _Markup(pattern.format(finalize(value)))

    def block(pattern: str) -> Callable[[str], str]:
        # A template's own line breaks are only layout; `newline` asks for a real one.
        return lambda text: pattern.format(style.newline.join(" ".join(line.split()) for line in text.split(NEWLINE)))

    def piece(piece: Piece) -> str:
        if piece.kind == "gap":
            return style.gap.format(finalize(f"{piece.text} ({piece.code})"))
        if piece.kind == "own":
            return format_own_text(piece.text, form)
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
        finalize(re.sub(r'[\[\]"\n]', "", str(title))), text.rstrip("\n") + "\n"
    )
    environment.filters["link"] = lambda text, url: (
        _Markup(style.link.format(finalize(text), style.address(url))) if url else ""
    )
    environment.filters |= {"increases": _increases, "words": words, "players_named": players_named}
    environment.globals |= {
        "newline": _Markup(NEWLINE),
        "report_start": REPORT_START,
        "report_end": REPORT_END,
        "format": form,
        "table": table,
        "cut": lambda name: _Markup(f"\x01{name}\x02"),
    }
    return environment
