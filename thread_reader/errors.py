"""Errors whose message is meant for the user: the cause, and the remedy."""

from collections.abc import Mapping
from difflib import get_close_matches

from engine.remedies import GmMessage, Remedy
from thread_reader import remedies


class UserError(Exception):
    """The job could not be done. `parts` make its message: text, and any remedy that the desk words its own way."""

    exit_status = 1

    def __init__(self, *parts: str | Remedy) -> None:
        self.message = GmMessage(*parts)
        super().__init__(self.message)


class UsageError(UserError):
    """A wrong call or config."""

    exit_status = 2


class BlockedError(UserError):
    """The forum will not let a program in, and trying again soon will not help."""


class ChallengeError(BlockedError):
    def __init__(self) -> None:
        super().__init__(
            "The forum answered with a bot check, which Thread Reader does not try to pass; "
            "save the pages from your browser and import them (",
            remedies.CHECKLIST,
            " lists them).",
        )


class LoginWallError(BlockedError):
    def __init__(self) -> None:
        super().__init__(
            "The forum asks for a login; save the pages while logged in and ", remedies.IMPORT_OR_COOKIES, "."
        )


class MissingThreadError(UserError):
    def __init__(self) -> None:
        super().__init__("The forum says that there is no such thread; ", remedies.CHECK_ADDRESS, ".")


class ServerError(UserError):
    def __init__(self, what: str) -> None:
        super().__init__(f"The forum had a fault of its own ({what}); try again later.")


class CutShortError(UserError):
    def __init__(self) -> None:
        super().__init__("The page is cut short, so none of it was stored; load it fully and try again.")


class NotAThreadError(UserError):
    """A page that holds no posts that we can find."""


def did_you_mean(typed: str, names: Mapping[str, str], otherwise: str) -> str:
    """Returns a hint at the nearest name. `names` leads from each spelling, in lower case, to the name to offer."""
    near = get_close_matches(typed.casefold(), names, 1)
    return f"did you mean {names[near[0]]}?" if near else otherwise
