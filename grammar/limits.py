"""How much one post may hold. Checks compare orders with each other, so their number is limited as well as the text."""

MAX_CHARACTERS = 200_000
MAX_LINES = 10_000
MAX_ACTIONS = 200
MAX_ORDERS = 500
MAX_FIGURES = 1000
MAX_ROLLS = 1000
LIMITS = (
    f"{MAX_CHARACTERS:,} characters, {MAX_LINES:,} lines, {MAX_ACTIONS} actions, {MAX_ORDERS} orders of all kinds "
    f"or {MAX_FIGURES:,} figures in one order"
)


class TooLongError(ValueError):
    """A post is past one of the limits. The message completes "The post cannot be read, because ..."."""


def limit_lines(count: int) -> None:
    if count > MAX_LINES:
        raise TooLongError(f"it has more than {MAX_LINES:,} lines or sentences")


def limit_figures(count: int) -> None:
    if count > MAX_FIGURES:
        raise TooLongError(f"one of its orders has more than {MAX_FIGURES:,} figures")


def limit_actions(count: int) -> None:
    if count > MAX_ACTIONS:
        raise TooLongError(f"it has more than {MAX_ACTIONS} actions")


def limit_orders(count: int) -> None:
    if count > MAX_ORDERS:
        raise TooLongError(f"it has more than {MAX_ORDERS} orders")
