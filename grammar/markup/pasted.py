"""Typed or pasted text, which may hold BBCode, a little Markdown and what a browser's copy leaves of a forum."""

import re
from collections.abc import Sequence

from grammar.markup.bbcode import bbcode_to_html
from grammar.markup.copied_quotes import ENDS, MAY_GO_ON, without_quotes
from grammar.markup.html import QUOTE_ENDS, QUOTE_MAY_GO_ON

_SPOILER = re.compile(r"(?i)spoiler(?:\s*:\s*(.*?))?(?:\s+show)?|reveal hidden contents")
_BUTTON = re.compile(r"(?i)show|hide|show spoiler")
_POST_END = re.compile(r"(?i)last edited by .{1,60}[;:].*|edited .{3,40} by \S.{0,30}|last edited: .{3,40}")
_MARKDOWN = (
    (re.compile(r"~~([^~\n]+)~~"), r"[s]\1[/s]"),
    (re.compile(r"\*\*(?![\s*])([^*\n]+)(?<!\s)\*\*"), r"[b]\1[/b]"),
    (re.compile(r"^#{1,4} +(\D.*)"), r"[b]\1[/b]"),
    (re.compile(r"\[([^\[\]\n]{1,200})\]\((https?://[^\s()]+)\)"), r"[url=\2]\1[/url]"),
)
_NESTED_BULLET = re.compile(r"(?: {2,}|\t)\s*[-*•◦▪+]")
_TABLE_RULE = re.compile(r"[-:| ]*\|[-:| ]*")


def _as_bbcode(line: str) -> str:
    for pattern, bbcode in _MARKDOWN:
        line = pattern.sub(bbcode, line)
    text = line.strip()
    if _NESTED_BULLET.match(line):
        return f"[indent]{text}[/indent]"
    return text.strip("|").replace("\t", " | ")


def text_to_html(text: str, quotable: Sequence[str] = ()) -> str:
    """Returns the text as HTML. `quotable` are the texts of the posts that it may quote.

    A copy shows where a spoiler starts but not where it ends, so one is taken to run to the next.
    """
    lines: list[str] = []
    spoiler_end = ""
    for line in without_quotes(text.splitlines(), quotable):
        bare = " ".join(line.split())
        if len(bare) > 200:
            lines.append(_as_bbcode(line))
        elif _POST_END.fullmatch(bare):
            break
        elif opened := _SPOILER.fullmatch(bare):
            title = re.sub(r"[\[\]]", "", opened[1] or "")
            lines.append(f"{spoiler_end}[spoiler={title}]")
            spoiler_end = "[/spoiler]"
        elif not (_TABLE_RULE.fullmatch(bare) or (spoiler_end and _BUTTON.fullmatch(bare))):
            lines.append(_as_bbcode(line))
    html = bbcode_to_html("\n".join(lines) + spoiler_end)
    for sign, mark in ((MAY_GO_ON, QUOTE_MAY_GO_ON), (ENDS, QUOTE_ENDS)):
        html = html.replace(f"{sign}<br>", mark).replace(sign, mark)
    return html
