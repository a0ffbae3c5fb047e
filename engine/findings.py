"""Verdicts, findings, and the catalogue of the findings' codes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

from engine.rulings import Ruling

Severity = Literal["error", "warning", "info"]
WORST_FIRST: tuple[Severity, ...] = ("error", "warning", "info")
EditKind = Literal["mechanical", "story", "unknown"]
# Findings on the count of actions, which hold whatever a secret action turns out to be.
COUNT_CODES = ("second-secret", "over-budget")
# One order too many can cause these, even where they void nothing.
OF_SEVERAL_ORDERS = ("over-budget", "over-limit", "over-cap", "cannot-pay", "repeat-target", "growth-mismatch")
_BY_THE_TABLES = " By the tables, "


class Verdict(StrEnum):
    SUCCESS = "success"
    GREAT_SUCCESS = "great-success"
    FAILURE = "failure"
    INVALID = "invalid"
    PENDING = "pending"
    GM_DECIDES = "gm-decides"


@dataclass(frozen=True)
class Kind:
    """What a code means, and advice for the player. One with none is for the GM alone: it may question honesty."""

    meaning: str
    advice: str | None = None


KINDS = {
    "target-missed": Kind(
        "The total is under the target number.", "Nothing to mend: it still counts toward your increases."
    ),
    "lost-contest": Kind(
        "A rival or the defender rolled as high or higher.",
        "Nothing to mend: it still counts toward your increases.",
    ),
    "false-claim": Kind(
        "The claimed result is better than the total earns.", "Change the result, or name the bonus that you left out."
    ),
    "over-budget": Kind(
        "More actions than the realm has.", "Drop an action, or tell the GM what grants the extra one."
    ),
    "unused-actions": Kind("Fewer actions than the realm has.", "Until the close you may add more; unused ones lapse."),
    "wrong-attribute": Kind("The tag is not the action's attribute.", "Change the tag, and check your increases."),
    "score-too-low": Kind(
        "A special action without the score for it.", "Choose another action, or correct your scores."
    ),
    "special-used": Kind(
        "The ruler has spent that special.", "Choose another action, or tell the GM if you have a new ruler."
    ),
    "second-secret": Kind("More than one secret action.", "Keep one, and make the other an open action."),
    "growth-mismatch": Kind("The declared increases are not the earned ones.", "Correct the increases in your post."),
    "scores-differ": Kind(
        "The posted scores are not the ledger's.", "Correct your scores, or tell the GM if the tables are wrong."
    ),
    "stale-heading": Kind(
        "The heading names another round.", "Nothing to mend, but you may want to correct the heading."
    ),
    "unread-line": Kind(
        "A line looks like an action but could not be read.",
        "Start it with the attribute and the action's name, like “[Industry] Buyout TP 1 in region 12”.",
    ),
    "line-not-counted": Kind(
        "A line like an action stands under another heading.",
        "If it is one of this round's actions, move it up to the others.",
    ),
    "reading-guessed": Kind("The reading of a line is a guess.", "If that is wrong, reword the line."),
    "name-unclear": Kind("A name is misspelt, fits several things or is in no table.", "Give the full name."),
    "post-unreadable": Kind(
        "A post is stored, but its text cannot be read.", "Remove the formatting from your post, or post it again."
    ),
    "post-withheld": Kind(
        "A post may hold private text, so nothing of it is told yet.", "Nothing to mend: the GM will give the results."
    ),
    "no-post": Kind(
        "A player has no action post in the round.", "Post before the close, or tell the GM that you are away."
    ),
    "post-superseded": Kind(
        "A later post restates the list and replaces an earlier one.",
        "If you meant both to count, number the actions straight through.",
    ),
    "posts-unclear": Kind(
        "It is unclear whether a later post adds to the turn or replaces it.",
        "Say which actions stand, or put them all in one post.",
    ),
    "order-taken-back": Kind(
        "A later post may take an order back, or replace it.", "Say which orders stand, or put them all in one post."
    ),
    "posted-after-close": Kind("The post was made after the close.", "Ask the GM whether it can still count."),
    "roll-missing": Kind(
        "An action that needs a roll has none.", "Roll for it, and put the total and a link on its line."
    ),
    "roll-corrected": Kind("The player corrects a roll in words.", "Nothing to mend: the GM will look at it."),
    "total-adjusted": Kind(
        "The ledger adds a bonus or a penalty that the roll left out.",
        "Nothing to mend; tell the GM if the tables are wrong.",
    ),
    "higher-slot": Kind(
        "A level 5 special takes the level 10 slot.", "If you want to keep that slot, choose another action."
    ),
    "needs-unmet": Kind(
        "By the ledger, a prerequisite is not met.",
        "Choose another action or target, or tell the GM if the tables are wrong.",
    ),
    "over-cap": Kind(
        "A gain takes the realm over a cap, or up against a doubtful one.",
        "Choose another action, unless you expect the cap to rise.",
    ),
    "repeat-target": Kind(
        "The same action on the same target twice; it takes effect once.",
        "Choose another target if you did not mean this.",
    ),
    "order-unclear": Kind(
        "An order lacks something that it needs, such as its target or its units.", "Add that to the line."
    ),
    "needs-full-action": Kind("A sub-action is one that takes a full action.", "Move it up among your actions."),
    "unanswered": Kind(
        "Another realm's action or offer waits for this one.", "If you want a say, add an order to your post."
    ),
    "undefended": Kind(
        "A region is attacked, and no defence is ordered.",
        "Order a defence of that region, or it may fall without a fight.",
    ),
    "deal-unconfirmed": Kind(
        "A deal lacks the other side's word, or a place to be made.",
        "Both realms must post it, at an event or through an embassy.",
    ),
    "bookkeeping-differs": Kind(
        "The posted bookkeeping is not the ledger's.",
        "Correct your bookkeeping, or tell the GM if the tables are wrong.",
    ),
    "ruler-fallen": Kind(
        "A turn is posted under a ruler who was killed, captured or overthrown.",
        "Post your new ruler's name and scores, or tell the GM how the old one came back.",
    ),
    "heir-scores": Kind(
        "A new ruler's scores are missing, or do not fit the rolls.",
        "Roll 1d4 for each attribute, and post the new scores.",
    ),
    "after-war-deadline": Kind(
        "A war order came after the war deadline.", "Ask the GM for leave, and tell your opponent."
    ),
    "posted-after-due": Kind("The post came after the announced time, but before the close.", "Nothing to mend."),
    "wrong-price": Kind("The posted price is not the rules' price.", "Correct the price; the rules' price is charged."),
    "cannot-pay": Kind("An order costs more than is left.", "Drop an order, or correct what you hold."),
    "wrong-sum": Kind("A posted figure is not what the rules work out.", "Correct the figure, or say what changes it."),
    "out-of-order": Kind("A step comes before one that it must follow.", "Put the steps in the rules' order."),
    "over-limit": Kind(
        "Something is used more often or further than a turn allows.", "Keep the rest for a later turn."
    ),
    "value-needed": Kind(
        "The rules give no value for something, so the GM must.", "Nothing to mend, unless the name is misspelt."
    ),
    "rolled-action-changed": Kind("An action with a failed roll was edited out before the close."),
    "post-deleted": Kind("A stored post is no longer in the thread."),
    "edited-after-close": Kind("The post changed after the close."),
    "edit-time-unknown": Kind("The actions changed with no marker, perhaps after the close."),
    "earlier-edit": Kind("A post of an earlier round changed after its close, and you have not ruled on it."),
    "quote-unclear": Kind("A pasted post has orders that may be part of a quote."),
    "strike-unclear": Kind("A turn has a fault, but its only copy may count lines that the player has struck out."),
    "private-text": Kind("A post has text that players may not be able to see."),
    "secret-shows": Kind("What a secret gives away, or what the players are not told because of one."),
    "roll-reused": Kind("One roll serves two actions, or was made in an earlier round."),
    "roll-not-yours": Kind("The linked roll is somebody else's."),
    "rerolled": Kind("There is an earlier roll for the same action."),
    "total-mismatch": Kind("The reported total is not the roll's."),
    "wrong-dice": Kind("Not the action's dice."),
    "modifier-unexplained": Kind("A bonus beyond the score and what the post or the ledger accounts for."),
    "roll-tampered": Kind(
        "The forum's tamper notice, an impossible total, or a roll that changed, was relabelled or vanished."
    ),
    "page-missing": Kind("A page that matters is not stored, or its copy is too old."),
    "self-reported": Kind("Totals are taken as the players report them."),
    "round-unclear": Kind("No notice or config time says when the round opened or closed."),
    "setup-doubtful": Kind("The config, a sheet or a time given for saved pages does not fit the posts."),
    "value-unknown": Kind("A value in your tables has become unknown, and nothing else that is open would give it."),
    "ruling-unplaced": Kind("A ruling's line is read otherwise than when it was made, or may be."),
    "ruling-stale": Kind("The line that a ruling was on has changed."),
    "check-failed": Kind("One of Thread Reader's own checks broke; the others ran."),
}


@dataclass(frozen=True)
class Finding:
    """Something that a check has to tell the GM or a player. Its `code` is a key of KINDS.

    `actions` are the numbers, from 1, of the actions that it is about, and `effect` is the verdict that it forces on
    them. `change` is what an edit changed. An `undated` finding would be settled by the time of a saved page. `advice`
    replaces that of its kind. A ruling on a finding with a `subject` is stored with it, and covers no other.
    `likeliest` is how an unread line would most likely be put, for the GM to confirm. `choices` are where a ruling
    can be confirmed: each an action's number, or 0 if none is needed, and its label.
    """

    code: str
    severity: Severity
    message: str
    actions: tuple[int, ...] = ()
    effect: Verdict | None = None
    post: str | None = None
    line: str | None = None
    change: EditKind | None = None
    undated: bool = False
    ruling: Ruling | None = None
    advice: str | None = None
    subject: str = ""
    likeliest: str | None = None
    choices: tuple[tuple[int, str], ...] = ()

    @property
    def action(self) -> int | None:
        """The number of its action, if it is about exactly one."""
        return self.actions[0] if len(self.actions) == 1 else None

    @property
    def kind(self) -> Kind:
        return Kind(KINDS[self.code].meaning, self.advice) if self.advice else KINDS[self.code]

    def advised(self, by_code: Mapping[str, str]) -> "Finding":
        """Returns the finding with a pack's advice for its code, unless it has advice of its own."""
        return replace(self, advice=by_code[self.code]) if self.code in by_code and not self.advice else self

    def is_told_by(self, message: str) -> bool:
        """Returns whether a stored message is this one's, whatever the tables held when it was written."""
        return message.partition(_BY_THE_TABLES)[0] == self.message.partition(_BY_THE_TABLES)[0]

    @property
    def needs_gm(self) -> bool:
        return self.ruling is None and (self.severity != "info" or self.effect is Verdict.GM_DECIDES)

    @property
    def upheld(self) -> bool:
        return self.ruling is not None and self.ruling.kind == "uphold"

    @property
    def set_aside(self) -> bool:
        """Whether the GM has ruled on it, and has not upheld it."""
        return self.ruling is not None and not self.upheld


def unmet(what: str, condition: str, fact: str = "") -> str:
    """Returns the message for a condition that does not hold. `fact` says what is so, like "it has 4"."""
    return f"{what} is possible only if {condition}.{_BY_THE_TABLES}{fact or 'that is not so'}."


def actions_with_effect(findings: Iterable[Finding], effect: Verdict) -> set[int]:
    return {number for finding in findings if finding.effect is effect for number in finding.actions}
