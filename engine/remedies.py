"""Remedies: what the GM can do about a problem, in words for the command line and for the desk.

The engine's own are here. The application's are in `thread_reader.remedies`.
"""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Remedy:
    """`command_line` may name a command, a flag or a line of a file. `desk` names a page, a button or a box."""

    command_line: str
    desk: str

    def __str__(self) -> str:
        return self.command_line

    def format(self, **values: object) -> "Remedy":
        """Returns the remedy with the {fields} of both wordings filled in."""
        return Remedy(self.command_line.format(**values), self.desk.format(**values))


class GmMessage(str):
    """A cause and its remedies. As a string it is worded for the command line; `for_desk` words it for the desk.

    An f-string gives a plain string, so add to a message by making it a part of another.
    """

    parts: tuple[str | Remedy, ...]

    def __new__(cls, *parts: str | Remedy) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = parts
        return message


def for_desk(text: str | Remedy) -> str:
    """Returns a message or a remedy in the desk's words, and plain text as it is."""
    if isinstance(text, GmMessage):
        return "".join(map(for_desk, text.parts))
    return text.desk if isinstance(text, Remedy) else text


# In findings. These are stored as plain text, in which the desk finds them again, so they have no {fields}.
SEE_STORED_PAGES = Remedy("see `thread-reader pages list`", "see “Stored pages”")
WITH_SET_TIME = Remedy("with `thread-reader pages set-time`", "under “Stored pages”")
WITH_TIME_OF_SAVING = Remedy("with --seen-at", "with the time of saving, under “Bring in”")
GIVE_CLOSING_TIME = Remedy(
    "give this round's `closes` time in the config", "give the time at which it closes, under Settings"
)
GIVE_THE_TIME = Remedy("give the time in the config", "give the time under Settings")
GMS_SETTING = Remedy("`gms` in the config", "“The GMs' forum names” in Settings")
RETIRED_SETTING = Remedy("`retired` in the config", "“No longer playing” in Settings")
NO_DICE_THREAD = Remedy("there is no dice thread in the config", "there is no dice thread under Settings")
ADD_DICE_THREAD = Remedy("add it to the config as a dice thread", "add it as a dice thread under Settings")

# In mistakes in a house rule, which is some lines of a file or a form on the desk.
REMOVE_KEY = Remedy("remove this line", "leave that box empty")
ADD_TARGET_NUMBER = Remedy("add one, like target_number = 12", "fill in “Target number”")
FOR_THE_WHOLE_GAME = Remedy("remove this line, or give rounds their `closes`", "change it under Settings")
ADD_A_KEY = Remedy("add one of: {keys}", "fill in what should differ")
CHANGE_THE_ACTION = Remedy("write `action` in place of `add_action`", "use “Change an action”")
LOWER_UNTITLED = Remedy('lower that first, in a change with title = "none"', "lower that first, under “No title”")
