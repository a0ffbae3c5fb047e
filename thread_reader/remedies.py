"""The remedies that the application's errors and warnings offer. `engine.remedies` says how they are used."""

from engine import remedies as of_engine
from engine.remedies import Remedy

# Bringing posts in.
BRING_POSTS_IN = Remedy(
    "run `thread-reader poll`, or save the thread's pages and `thread-reader import` them", "add some under “Bring in”"
)
CHECKLIST = Remedy("`thread-reader checklist`", "the desk's “Bring in” page")
PASTE = Remedy("use `thread-reader paste`", "use “Paste a post or a page”")
AS_A_FILE = Remedy("bring it in as a file, with `thread-reader import`", "drop its file under “Saved pages”")
UNPASTE = Remedy("`thread-reader unpaste` takes the post back", "undo this")
SEE_PASTES = Remedy("`thread-reader unpaste` lists them", "“Stored pages” lists them")
IMPORT_OR_COOKIES = Remedy("import them, or put fresh cookies in cookies.txt beside the config", "bring them in")
DESCRIBE_FORUM = Remedy("describe the forum under [forum] in the config", "see “Other forums” in the manual")
WITH_OWN_TIME = Remedy("with its own --seen-at", "with the time of saving, under “Bring in”")
GIVE_TIME_SAVED = Remedy("give the right time with --seen-at", "give the time at which you really saved it")
MIND_THE_ZONE = Remedy("a time with no offset is read in the game's time zone", "times are in the game's time zone")

# The drawn map.
MARK_EXPLORED = Remedy("mark some with `thread-reader map explored`", "choose some on “My own map”, and mark them")
BRING_REGIONS_IN = Remedy(
    "bring a picture in with `thread-reader map import`, or a Regions table with `thread-reader ledger import`",
    "bring your picture in under “Set up the map”, or a Regions table under “Ledger”",
)

# Settings.
CHECK_FIRST_ROUND = Remedy("check `first_round` in the config", "check “Start from round” under Settings")
GIVE_ADDRESS = Remedy("put the thread's `url` in the config", "give the thread's address under Settings")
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
ADD_THREAD = Remedy("add it under [[threads]]", "add its address there")
CHOOSE_DATE_ORDER = Remedy(
    "Choose “The forum's dates” under Settings on the desk, or put "
    'date_order = "day-first" or "month-first" under [game] in the config',
    "Choose “The forum's dates” under Settings",
)
RAISE_POST_LIMIT = Remedy("raise `post_limit` under [closer] in the config", "raise “Longest post” under Settings")
SET_IT_ONCE = Remedy(
    "the config sets {name} too, under [rules]; remove one of the two, or add a `from_round`",
    "that is set under Settings; change it there, or start from a later round",
)

# Rulings and closing.
REOPEN = Remedy("first run `thread-reader reopen --round {round}`", "reopen it on the Closer page")
REOPEN_LAST = Remedy("`thread-reader reopen` it first", "reopen it on the Closer page")
UNDO_FINALIZING = Remedy("`thread-reader reopen --round {round}` undoes that", "the Closer page can reopen it")
FINALIZE_FIRST = Remedy("first run `thread-reader finalize --round {round}`", "first finalize round {round}")
CONFIRM_FINALIZING = Remedy("confirm with --yes", "finalize it all the same")
CLOSING_NOTICE = Remedy("`thread-reader closer --as notice`", "the Closer page has it")
REWORD = Remedy("reword them with `narrate`", "reword them")
SEE_PLACES = Remedy("`thread-reader narrate` lists them, and --round picks another round", "look at the page again")
SEE_ROUND = Remedy("see `summary --round {round}`", "see the page of round {round}")
SEE_RULINGS = Remedy("`thread-reader ruling list` shows those that are", "it may have been undone already")
NAME_ROUND = Remedy("name another round with --round", "pick another round at the top of the page")
HAND_OVER_THEN = Remedy(
    ", by naming that round with --round",
    ": pick that round at the top of the page, and untick “From round … on” if the form has it",
)
TRY_ROUND = Remedy("try --round {round}", "try round {round}")
CORRECT_READING = Remedy("correct it with `ruling reading`", "correct its reading")
OVERRULE = Remedy("`ruling verdict` can change that", "overrule the verdict to change that")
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
    "It is kept under “Your words whose place has gone”. To use it, copy it into another box, or add it to the new "
    "sentence with “Reword a sentence or a section”. Then empty its old box",
)

# Sheets.
MATCH_COLUMNS = Remedy("--column matches one to ours", "You can match them below")
MATCH_HEADING = Remedy('match yours with --column "Your heading={heading}"', "change your heading to “{heading}”")
CHOOSE_SIDES = Remedy("import it with --prefer sheet or --prefer ledger", "choose a side for each")
SEE_SHEETS = Remedy("`thread-reader ledger sheets` lists them", "it may have been taken back already")
SEE_ROWS = Remedy("`thread-reader ledger show {table}` lists them", "the Ledger page lists them")
NAME_TABLE = Remedy("name that with --table", "name that under “Table”")
RENAME_ROW = Remedy("rename it with `thread-reader ruling ledger`", "choose its name on the Ledger page and rename it")
IMPORT_WHOLE = Remedy("import them with --whole", "choose “The whole table”")

# The map.
BRING_MAP_IN = Remedy("bring one in with `thread-reader map import`", "drop its picture under “Set up the map”")
ADD_POINT = Remedy("add a row to the file of points", "click its green + on the picture, and use “Add a point”")

# Messages to players.
UNDER_MESSAGES = Remedy("under [messages]", "under “Addresses”")
UNDER_ADDRESSES = Remedy("under [messages.addresses]", "under “Addresses”")
ADD_ADDRESS = Remedy(
    "add one, or a `channel`, under [messages] in the config", "add one, or a shared channel, under “Addresses”"
)
KEEP_ONE_ADDRESS = Remedy("in the config holds several addresses; keep one", "holds several addresses; keep one")
GIVE_DISCORD_ID = Remedy(
    "give the player's Discord user ID, a number of about 18 digits; docs/messages.md says where it is",
    "give a number of about 18 digits, which Discord's Copy User ID gives in Developer Mode",
)
SEE_EXAMPLES = Remedy(" There are examples in docs/{page}.md.", " The help beside the box says what to give.")
UNDER_ALERTS = Remedy("under [alerts]", "of “Alerts for you” under Settings")
TEST_ALERTS = Remedy(
    "check [alerts] in the config with `thread-reader test-alert`", "check “Alerts for you” under Settings"
)
SEE_ANSWERS = Remedy("`thread-reader answers` lists them, and --round picks another round", "look at the page again")
WRITE_ANSWER = Remedy("add them with `thread-reader answers write {code}`", "write them in its box")
TURN_SENDING_ON = Remedy(
    "read `thread-reader send --preview`, then put `enabled = true` under [messages] in the config",
    "read “What would go out”, then press “Turn sending on”",
)

_IN_STORED_TEXT = (
    *(of_engine.SEE_STORED_PAGES, of_engine.WITH_SET_TIME, of_engine.WITH_TIME_OF_SAVING, of_engine.NO_DICE_THREAD),
    *(of_engine.GIVE_CLOSING_TIME, of_engine.GIVE_THE_TIME, of_engine.GMS_SETTING, of_engine.RETIRED_SETTING),
    *(CHECKLIST, PASTE, CHECK_ADDRESS, CHECK_CONNECTION, CORRECT_ADDRESS, NOT_CONFIGURED),
    *(IMPORT_OR_COOKIES, DESCRIBE_FORUM, CHOOSE_DATE_ORDER, of_engine.ADD_DICE_THREAD),
)


def stored_for_desk(text: str) -> str:
    """Words a finding or a poll's fault for the desk. The database keeps these as the command line's plain text."""
    for remedy in _IN_STORED_TEXT:
        text = text.replace(remedy.command_line, remedy.desk)
    return text
