"""Tells whether a page was shown to a guest or to a member."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from thread_reader.forums.page import Viewer

if TYPE_CHECKING:
    from bs4 import Tag

# JSON scripts repeat the words of the posts, which a player chooses.
_SCRIPT = re.compile(r"(?is)<script\b(?![^<>]*json)[^<>]*>(.*?)(?:</script|\Z)")
_TELLING = ("id", "class", "href", "action", "data-logged-in")


@dataclass(frozen=True)
class Marks:
    """How one kind of forum shows who is looking.

    `member` and `guest` match attributes written as "name=value", one on each line. `script` finds the viewer's
    member number, which is 0 for a guest. MHTML and SingleFile drop scripts, so that alone is not enough.
    """

    member: str
    guest: str
    script: str | None = None


def viewer_of(html: str, head: Tag, marks: Marks) -> Viewer:
    """Returns the viewer, by the scripts and by `head`, the part of the page above the posts."""
    numbers = re.findall(marks.script, "\n".join(_SCRIPT.findall(html))) if marks.script else []
    if numbers:
        return "member" if any(number.strip("0") for number in numbers) else "guest"
    attributes = "\n".join(
        f"{name}={value}"
        for tag in head.find_all(True)
        for name in _TELLING
        if name in tag.attrs
        for value in tag.get_attribute_list(name)
    )
    if re.search(marks.member, attributes, re.MULTILINE):
        return "member"
    return "guest" if re.search(marks.guest, attributes, re.MULTILINE) else "unknown"
