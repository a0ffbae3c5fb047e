"""How each format writes a heading, a list or a link, and how it keeps a user's text from becoming markup."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

_BREAK = "\u200b"


def no_mentions(text: str) -> str:
    return text.replace("@", f"@{_BREAK}")


def _bbcode(text: str) -> str:
    # Every forum has tags of its own, so all are broken, with a character that does not show.
    return no_mentions(re.sub(r"\[(?=[A-Za-z/*])", f"[{_BREAK}", text))


def _markdown(text: str) -> str:
    return no_mentions(re.sub(r"([\\`*_\[\]<>~|#]|&(?=#?\w+;))", r"\\\1", text))


Rows = Sequence[Sequence[str]]


def aligned(rows: Rows, gap: str) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [gap.join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _text_table(rows: Rows) -> str:
    return "".join(f"  {line}\n" for line in aligned(rows, gap="   "))


def _markdown_table(rows: Rows) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def _tagged_table(table: str, row: str, heading: str, cell: str) -> Callable[[Rows], str]:
    return lambda rows: table.format(
        "".join(row.format("".join(map((cell if n else heading).format, cells))) for n, cells in enumerate(rows))
    )


@dataclass(frozen=True, kw_only=True)
class Style:
    """A format's markup. Each text is a pattern for `str.format`; `table` takes the headings and rows, escaped."""

    escape: Callable[[str], str]
    title: str
    heading: str
    subheading: str
    paragraph: str
    list: str
    item: str
    newline: str
    bold: str
    removed: str
    added: str
    gap: str
    link: str
    italic: str
    underlined: str
    struck: str
    spoiler: str
    own_spoiler: str
    image: str
    table: Callable[[Rows], str]
    page: str = "{0}"

    def address(self, url: str) -> str:
        safe = quote(url, safe=":/?&=#%+,;!~-_.")
        return html.escape(safe) if self.escape is html.escape else safe


_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{1}</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: anywhere; }}
h2 {{ border-bottom: 1px solid #8886; margin-top: 2rem; }} h3 {{ margin-bottom: 0; }} li {{ margin: .25rem 0; }}
table {{ border-collapse: collapse; }} th, td {{ border: 1px solid #8886; padding: .2rem .6rem; text-align: left; }}
/* A browser copies what is folded away only if it is laid out. */
details:not([open])::details-content {{ content-visibility: visible; height: 0; overflow: hidden; }}
summary {{ cursor: pointer; }} img {{ max-width: 100%; }}
del {{ background: #f004; }} ins {{ background: #0a04; }}
</style></head><body>
{0}</body></html>
"""

STYLES = {
    "text": Style(
        escape=str,
        title="{0}\n\n",
        heading="== {0} ==\n\n",
        subheading="{0}\n",
        paragraph="{0}\n\n",
        list="{0}\n",
        item="  - {0}\n",
        newline="\n    ",
        bold="{0}",
        removed="[-{0}-]",
        added="{{+{0}+}}",
        gap="<<GM: {0}>>",
        link="{0}: {1}",
        italic="{0}",
        underlined="{0}",
        struck="[-{0}-]",
        spoiler="{0}\n{1}\n",
        own_spoiler="({0}: {1})",
        image="{0}",
        table=_text_table,
    ),
    "markdown": Style(
        escape=_markdown,
        title="# {0}\n\n",
        heading="## {0}\n\n",
        subheading="### {0}\n\n",
        paragraph="{0}\n\n",
        list="{0}\n",
        item="- {0}\n",
        newline="  \n  ",
        bold="**{0}**",
        removed="~~{0}~~",
        added="**{0}**",
        gap="**«GM: {0}»**",
        link="[{0}]({1})",
        italic="*{0}*",
        underlined="*{0}*",
        struck="~~{0}~~",
        spoiler="### {0}\n\n{1}\n",
        own_spoiler="({0}: {1})",
        image="![]({0})",
        table=_markdown_table,
    ),
    "bbcode": Style(
        escape=_bbcode,
        title="[size=5][b]{0}[/b][/size]\n\n",
        heading="[size=4][b]{0}[/b][/size]\n",
        subheading="[b]{0}[/b]\n",
        paragraph="{0}\n\n",
        list="[list]\n{0}[/list]\n\n",
        item="[*]{0}\n",
        newline="\n",
        bold="[b]{0}[/b]",
        removed="[s]{0}[/s]",
        added="[u]{0}[/u]",
        gap="[color=red][b]«GM: {0}»[/b][/color]",
        link="[url={1}]{0}[/url]",
        italic="[i]{0}[/i]",
        underlined="[u]{0}[/u]",
        struck="[s]{0}[/s]",
        spoiler="[spoiler={0}]\n{1}[/spoiler]\n\n",
        own_spoiler="[spoiler={0}]{1}[/spoiler]",
        image="[img]{0}[/img]",
        table=_tagged_table("[table]\n{0}[/table]\n", "[tr]{0}[/tr]\n", "[td][b]{0}[/b][/td]", "[td]{0}[/td]"),
    ),
    "html": Style(
        escape=html.escape,
        title="<h1>{0}</h1>\n",
        heading="<h2>{0}</h2>\n",
        subheading="<h3>{0}</h3>\n",
        paragraph="<p>{0}</p>\n",
        list="<ul>\n{0}</ul>\n",
        item="<li>{0}</li>\n",
        newline="<br>",
        bold="<strong>{0}</strong>",
        removed="<del>{0}</del>",
        added="<ins>{0}</ins>",
        gap="<mark>«GM: {0}»</mark>",
        link='<a href="{1}">{0}</a>',
        italic="<em>{0}</em>",
        underlined="<u>{0}</u>",
        struck="<s>{0}</s>",
        spoiler="<details><summary>{0}</summary>\n{1}</details>\n",
        own_spoiler="<details><summary>{0}</summary>{1}</details>",
        image='<img src="{0}" alt="{0}">',
        table=_tagged_table("<table>\n{0}</table>\n", "<tr>{0}</tr>\n", "<th>{0}</th>", "<td>{0}</td>"),
        page=_PAGE,
    ),
}
