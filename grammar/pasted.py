"""Typed or pasted text, which may hold BBCode, a little Markdown and what a browser's copy leaves of a forum."""

import re

from grammar.bbcode import bbcode_to_html

_SPOILER = re.compile(r"(?i)spoiler(?:\s*:\s*(.*?))?(?:\s+show)?|reveal hidden contents")
_BUTTON = re.compile(r"(?i)show|hide|show spoiler")
_QUOTE = re.compile(
    r"(?i)(?:quote:?\s*)?originally posted by\b.*|quote:?|(?:on \S.{0,40},|.{1,20} ago,)? ?\S+(?: \S+)? said:"
)
_QUOTE_END = re.compile(r"(?i)click to expand\W*")
_POST_END = re.compile(r"(?i)last edited by .{1,60}[;:].*|edited .{3,40} by \S.{0,30}|last edited: .{3,40}")
_MARKDOWN = (
    (re.compile(r"~~([^~\n]+)~~"), r"[s]\1[/s]"),
    (re.compile(r"\*\*([^*\n]+)\*\*"), r"[b]\1[/b]"),
    (re.compile(r"^#{1,4} +(\D.*)"), r"[b]\1[/b]"),
    (re.compile(r"\[([^\[\]\n]{1,200})\]\((https?://[^\s()]+)\)"), r"[url=\2]\1[/url]"),
)
_NESTED = re.compile(r"(?: {2,}|\t)\s*[-*•◦▪+]")
_RULED = re.compile(r"[-:| ]*\|[-:| ]*")


def _marked_up(line: str) -> str:
    for pattern, bbcode in _MARKDOWN:
        line = pattern.sub(bbcode, line)
    text = line.strip()
    if _NESTED.match(line):
        return f"[indent]{text}[/indent]"
    return text.strip("|").replace("\t", " | ")


def text_to_html(text: str) -> str:
    """A copy shows where a spoiler or quote starts but not where it ends.

    A spoiler is taken to run to the next one, and a quote to the next blank line.
    """
    lines: list[str] = []
    spoiler = quoting = quoted = False
    for line in text.splitlines():
        bare = " ".join(line.split())
        if quoting:
            quoting = (bool(bare) or not quoted) and not _QUOTE_END.fullmatch(bare)
            quoted = quoted or bool(bare)
        elif len(bare) > 200:
            lines.append(_marked_up(line))
        elif _POST_END.fullmatch(bare):
            break
        elif _QUOTE.fullmatch(bare):
            quoting, quoted = True, False
        elif opened := _SPOILER.fullmatch(bare):
            title = re.sub(r"[\[\]]", "", opened[1] or "")
            lines.append(f"{'[/spoiler]' * spoiler}[spoiler={title}]")
            spoiler = True
        elif not (bare.startswith("> ") or _RULED.fullmatch(bare) or (spoiler and _BUTTON.fullmatch(bare))):
            lines.append(_marked_up(line))
    return bbcode_to_html("\n".join(lines) + "[/spoiler]" * spoiler)
