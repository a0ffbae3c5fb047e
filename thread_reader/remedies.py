"""The remedies that the application's errors and warnings offer. `engine.remedies` says how they are used."""

from engine import remedies as of_engine
from engine.remedies import Remedy

# Bringing posts in.
BRING_POSTS_IN = Remedy(
    "run `thread-reader poll`, or save the thread's pages and `thread-reader import` them", "add some under “Bring in”"
)
CHECKLIST = Remedy("`thread-reader checklist`", "“Bring in”")
PASTE = Remedy("use `thread-reader paste`", "use “Paste a post”")
WITH_OWN_TIME = Remedy("with its own --seen-at", "with the time of saving, under “Bring in”")
MIND_THE_ZONE = Remedy("a time with no offset is read in the game's time zone", "times are in the game's time zone")

# Settings.
CHECK_FIRST_ROUND = Remedy("check `first_round` in the config", "check “Start from round” under Settings")
CHECK_ADDRESS = Remedy("check its address in the config", "check its address under Settings")
CHECK_CONNECTION = Remedy(
    "check your connection and the address in the config", "check your connection and the address under Settings"
)
CORRECT_ADDRESS = Remedy("put the right address in the config", "put the right address under Settings")
NOT_CONFIGURED = Remedy("which is not in the config", "which is not under Settings")
ADD_ACTION_THREAD = Remedy(
    'no thread has role = "actions"; add the one where turns are posted',
    "no action thread is given; add the one where turns are posted",
)
SET_IT_ONCE = Remedy(
    "the config sets {name} too, under [rules]; remove one of the two, or add a `from_round`",
    "{name} is set under Settings; change it there, or start from a later round",
)

# Rulings and closing.
REOPEN = Remedy("first run `thread-reader reopen --round {round}`", "reopen it on the Closer page")
REOPEN_LAST = Remedy("`thread-reader reopen` it first", "reopen it on the Closer page")
IN_OTHER_ROUND = Remedy("add --round {round}", "do this in round {round}")
ACCEPT_NEW_NAME = Remedy("add --new", "tick “A new name”")
GIVE_SCORE = Remedy("add --score", "give that score")
DICE_OR_TOTAL = Remedy("for a sum with modifiers, use --total", "give the dice alone")
SEE_PLAYERS = Remedy("the summary lists the players", "the Round page lists the players")
SEE_SUMMARY = Remedy("look at the summary", "look at the Round page")
LOOK_AGAIN = Remedy("look at the summary again", "look at the page again")
SET_TIMERS = Remedy("set {timers} under [rules] in the config", "set the number of rounds on the Settings page")
MOVE_TEXT = Remedy(
    "Move it with `narrate NEW --from {code}`, or discard it with `narrate {code} --clear`",
    "Move it to another box under “Your words”, or empty its box",
)

# Sheets.
MATCH_COLUMNS = Remedy("--column matches one to ours", "You can match them below")
NAME_TABLE = Remedy("name that with --table", "name that under “Table”")
IMPORT_WHOLE = Remedy("import them with --whole", "choose “The whole table”")

# Messages to players.
UNDER_MESSAGES = Remedy("under [messages]", "under “Addresses”")
UNDER_ADDRESSES = Remedy("under [messages.addresses]", "under “Addresses”")
ADD_ADDRESS = Remedy(
    "add one, or a `channel`, under [messages] in the config", "add one, or a `channel`, under “Addresses”"
)
KEEP_ONE_ADDRESS = Remedy("in the config holds several addresses; keep one", "holds several addresses; keep one")
TURN_SENDING_ON = Remedy(
    "read `thread-reader send --preview`, then put `enabled = true` under [messages] in the config",
    "read “What would go out”, then press “Turn sending on”",
)

_IN_STORED_TEXT = (
    *(of_engine.SEE_STORED_PAGES, of_engine.WITH_SET_TIME, of_engine.WITH_TIME_OF_SAVING, of_engine.NO_DICE_THREAD),
    *(of_engine.GIVE_CLOSING_TIME, of_engine.GIVE_THE_TIME, of_engine.GMS_SETTING, of_engine.RETIRED_SETTING),
    *(CHECKLIST, PASTE, CHECK_ADDRESS, CHECK_CONNECTION, CORRECT_ADDRESS, NOT_CONFIGURED),
)


def stored_for_desk(text: str) -> str:
    """Words a finding or a poll's fault for the desk. The database keeps these as the command line's plain text."""
    for remedy in _IN_STORED_TEXT:
        text = text.replace(remedy.command_line, remedy.desk)
    return text
