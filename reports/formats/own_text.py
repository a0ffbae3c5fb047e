"""The GM's own text in each format. It is written in BBCode; nothing else in it is markup."""

from grammar.markup.bbcode import BBToken
from reports.formats.bbcode import nested_tokens
from reports.formats.styles import STYLES, Style

_EMPHASIS = {"b": "bold", "i": "italic", "u": "underlined", "s": "struck", "strike": "struck"}
_WEB = ("http://", "https://")
# Stands for a line break until the block around it is written.
NEWLINE = "\0"


def _wrapped(tag: BBToken, inner: str, source: str, style: Style) -> str:
    address = tag.option or source
    if tag.name == "spoiler":
        return style.own_spoiler.format(style.escape((tag.option or "Spoiler").strip("\"'")), inner)
    if tag.name == "img" and source.strip().lower().startswith(_WEB):
        return style.image.format(style.address(source.strip()))
    if tag.name in ("url", "img") and address.lower().startswith(_WEB):
        return style.link.format(inner, style.address(address)) if tag.option or style is not STYLES["text"] else inner
    return str(getattr(style, _EMPHASIS[tag.name]).format(inner)) if tag.name in _EMPHASIS else inner


def format_own_text(text: str, form: str) -> str:
    """Returns the text in a format. BBCode keeps all tags; the others only emphasis, links, images and spoilers."""
    style, levels, source = STYLES[form], [""], ""
    for token in nested_tokens(text):
        if token.kind == "text":
            source = token.text
            levels[-1] += style.escape(source)
        elif form == "bbcode":
            levels[-1] += token.text
        elif token.kind == "open":
            levels.append("")
        elif token.kind == "close":
            inner = levels.pop()
            levels[-1] += _wrapped(token, inner, source, style)
        elif token.text == "[*]":
            levels[-1] += "• "
    return levels[0].replace("\n", NEWLINE)
