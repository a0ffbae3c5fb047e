"""Errors whose message is meant for the user: the cause, and the mend."""


class UserError(Exception):
    """The job could not be done."""

    exit_status = 1


class UsageError(UserError):
    """A wrong call or config."""

    exit_status = 2


class BlockedError(UserError):
    """The forum will not let a program in, and trying again soon will not help."""


class ChallengeError(BlockedError):
    def __init__(self) -> None:
        super().__init__(
            "The forum answered with a bot check, which Thread Reader does not try to pass; "
            "save the pages from your browser and import them (`thread-reader checklist` lists them)."
        )


class LoginWallError(BlockedError):
    def __init__(self) -> None:
        super().__init__(
            "The forum asks for a login; save the pages while logged in and import them, "
            "or put fresh cookies in cookies.txt beside the config."
        )


class MissingThreadError(UserError):
    def __init__(self) -> None:
        super().__init__("The forum says that there is no such thread; check its address in the config.")


class ServerError(UserError):
    def __init__(self, what: str) -> None:
        super().__init__(f"The forum had a fault of its own ({what}); try again later.")


class CutShortError(UserError):
    def __init__(self) -> None:
        super().__init__("The page is cut short, so none of it was stored; load it fully and try again.")


class NotAThreadError(UserError):
    """A page that holds no posts that we can find."""
