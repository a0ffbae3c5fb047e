"""Tells whether a page was shown to a guest or to a member."""

import re
from dataclasses import dataclass

from thread_reader.forums.page import Viewer
from thread_reader.forums.trees import Tag

# JSON scripts repeat the words of the posts, which a player chooses.
_SCRIPT = re.compile(r"(?is)<script\b(?![^<>]*json)[^<>]*>(.*?)(?:</script|\Z)")
_ATTRIBUTES = ("id", "class", "href", "action", "data-logged-in")


@dataclass(frozen=True)
class ViewerSigns:
    """How one kind of forum shows who is looking.

    `member` and `guest` match attributes written as "name=value", one on each line. `script` finds the viewer's
    member number, which is 0 for a guest. MHTML and SingleFile drop scripts, so that alone is not enough.
    """

    member: str
    guest: str
    script: str | None = None


def viewer_of(html: str, head: Tag, signs: ViewerSigns) -> Viewer:
    """Returns the viewer, by the scripts and by `head`, the part of the page above the posts."""
    numbers = re.findall(signs.script, "\n".join(_SCRIPT.findall(html))) if signs.script else []
    if numbers:
        return "member" if any(number.strip("0") for number in numbers) else "guest"
    attributes = "\n".join(
        f"{name}={value}"
        for tag in head.iter("*")
        for name, whole in tag.items()
        if name in _ATTRIBUTES
        for value in (whole.split() if name == "class" else (whole,))
    )
    if re.search(signs.member, attributes, re.MULTILINE):
        return "member"
    return "guest" if re.search(signs.guest, attributes, re.MULTILINE) else "unknown"
