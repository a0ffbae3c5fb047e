"""How the closer words one action: the pattern of its sentence, and the values that fill it."""

import re

from engine.findings import Verdict
from engine.rules.pack import Pack
from engine.verdicts.results import TOLD_AS_NEWS
from grammar.lexer.vocabulary import OTHER
from grammar.lexer.words import english
from reports.public import PublicAction, PublicTurn

# Of an action's faults, the first in this order is told.
_REASONS = {
    "over-budget": "there is no action left for it",
    "score-too-low": "the ruler's score is too low",
    "special-used": "the ruler has spent that special",
    "posted-after-close": "the order came after the close",
    "needs-unmet": "the rules do not allow it as things stand",
    "cannot-pay": "it cannot be paid for",
    "over-cap": "it would be more than the realm can hold",
    "over-limit": "it would be more than the rules allow",
    "out-of-order": "it is out of its place in the turn",
    "wrong-sum": "its figures do not add up",
    "wrong-price": "it is not paid for as the rules ask",
    "wrong-dice": "it was rolled with the wrong dice",
    "order-unclear": "it does not say all that is needed",
}
_OF_RULES = ("needs-unmet", "cannot-pay", "over-cap", "over-limit")
_WHY_VOID = {
    "posted-after-close": "came after the close",
    "edited-after-close": "were edited after the close, and are void",
    "edit-time-unknown": "are void",
    "post-deleted": "were withdrawn",
}
_TO_THE_PLAYER = re.compile(r"(?i)\b(?:your?|line|the post|ledger)\b|[“`]")
# A fact that needs no condition before it, as in "only if Oda is free to go. By the tables, Oda is captured."
_SAYS_IT_TWICE = re.compile(
    r"only if (?:(?P<who>[A-Z][^.]*?) is [^.]+|[^.]+ is (?P<what>\w+))\. By the tables, "
    r"(?P<fact>(?P=who) is [^.]+\.|[A-Z][^.]* is not (?P=what)\.)$"
)
_SUBJECT = re.compile(r"(?i)^(?:(?:great )?project\W+|(?:we|i)(?: will| shall)? )|\W+auto$")
_PLAIN_PHRASE = re.compile(r"(?:[^\W_]+(?:['’-]\w+)* ){0,9}[^\W_]+(?:['’-]\w+)*")
# After these words a phrase has a verb, a speaker or a rule of its own, and cannot follow the realm's name.
_NOT_PLAIN = re.compile(r"(?i)\b(?:and (?-i:[a-z])|(?:then|but|if|so|i|we|me|us|you|your|roll|success|action)\b)")
_KIN = re.compile(r"\b(?:my|our)(?= (?:\w+ )?(?:son|daughter|nephew|niece|cousin|brother|sister|aunt|uncle)s?\b)")
_USES_ACTION = re.compile(r"^(?:uses|spends|takes) \w+ (?:free |extra )?(?:action|week) to (\w+)")


def _rule_broken(action: PublicAction, turn: PublicTurn) -> str:
    """Returns the note that says which rule stops the action, if it is fit for all to read."""
    notes = (note for note in turn.notes if action.number in note.actions and note.code in _OF_RULES)
    message = next((n.message for n in notes if n.severity != "info" and not _TO_THE_PLAYER.search(n.message)), "")
    message = re.sub(r" \(see action \d+\)", "", message[:1].upper() + message[1:])
    if found := _SAYS_IT_TWICE.search(message):
        return found["fact"][0].upper() + found["fact"][1:]
    if found := re.search(r"only if the \w+ is [^.]*marked [^.]+\. By the tables, (.+)", message):
        return found[1][0].upper() + found[1][1:]
    message = re.sub(r"^.+?(?= is possible only if )", "That", message)
    return message.replace(" By the tables, that is not so.", "").replace(". By the tables, ", ", but ")


def pattern_for(action: PublicAction, turn: PublicTurn, pack: Pack) -> str | None:
    """Returns the pattern of an action's sentence, or None if the round's news reports it."""
    rule = pack.actions[action.action]
    patterns, codes = rule.sentences, [note.code for note in turn.notes if action.number in note.actions]
    order = ("An order" if rule.id == OTHER else "The “{name}” order") + " of {realm}{aimed}"
    if action.verdict is Verdict.INVALID:
        code = next((code for code in _REASONS if code in codes), "")
        reason = "this game does not have it" if rule.removed else _REASONS.get(code)
        if not rule.removed and code in _OF_RULES and _rule_broken(action, turn):
            return order + " is not carried out. {why}"
        return f"{order} is not carried out" + (f": {reason}." if reason else ". {gm:the reason}")
    if action.verdict is None or action.in_question:
        return order + ": {gm:ruling needed}"
    if action.tell == TOLD_AS_NEWS:
        return None
    if action.tell and action.tell in patterns:
        return patterns[action.tell]
    if action.verdict is Verdict.FAILURE and "rival" in action.details:
        return "{realm} is outdone by {rival} in its {name} attempt{aimed}."
    if action.verdict is Verdict.FAILURE and "lost-contest" in codes and action.where and not action.sums:
        return "{realm} is outdone by a rival for " + ("the {thing} of " if rule.choices else "") + "{where}."
    if action.verdict is Verdict.PENDING and action.waits_for == "its roll":
        return order + ": {gm:no roll yet}"
    lesser = patterns.get(Verdict.SUCCESS) if action.verdict is Verdict.GREAT_SUCCESS else None
    return patterns.get(action.verdict) or lesser or order + ": {gm:the outcome}"


def with_defender(pattern: str, action: PublicAction) -> str:
    """Names the realm that rolled against the action, in a plain sentence that does not."""
    other = action.details.get("other")
    resisted = other and any(other in rolled.label for rolled in action.sums[1:])
    is_plain = re.fullmatch(r"[^.,:]+\.", pattern) and "{other" not in pattern and "{rival" not in pattern
    if not (resisted and is_plain):
        return pattern
    if action.verdict is not Verdict.FAILURE:
        return pattern[:-1] + ", despite the resistance of {other}."
    return pattern[:-1] + ", thwarted by {other}." if action.sums[0].total <= action.sums[-1].total else pattern


def with_greatness(pattern: str, action: PublicAction, pack: Pack) -> str:
    """Says that a success is a great one, where a house rule has one sentence for both."""
    rule = pack.actions[action.action]
    is_great = action.verdict is Verdict.GREAT_SUCCESS and not action.in_question
    is_untold = rule.added and is_great and Verdict.GREAT_SUCCESS not in rule.sentences
    return f"{pattern} It is a great success." if is_untold else pattern


def _third_person(verb: str) -> str:
    return re.sub(r"(?<=[^aeou])y$", "ie", re.sub(r"(s|sh|ch|x|o)$", r"\1e", verb.lower())) + "s"


def predicate(wording: str) -> str:
    """Makes "attends the Thaw Fair" from "Attend the Thaw Fair". Returns "" for wording that is not so plain."""
    wording = _SUBJECT.sub("", wording.strip("“”").rstrip(".!"))
    verb, _, rest = re.sub(r"(?i)^go to\b", "attend", wording).partition(" ")
    is_plain = _PLAIN_PHRASE.fullmatch(rest) and not _NOT_PLAIN.search(rest) and not rest.startswith("of ")
    if not is_plain or verb.lower() not in english()["closer"]["plain_verbs"]:
        return ""
    return f"{_third_person(verb)} " + re.sub(r"\b(?:my|our)\b", "its", _KIN.sub("its ruler's", rest))


def predicate_of(person: str, wording: str) -> str:
    """Makes "drills the militia" from "Ysolde drills the militia: 18". Returns "" for wording that is not so plain."""
    found = re.search(rf"\b{re.escape(person)}(?: [A-Z]\w+)*(?: \([^()]*\))? ([a-z]+s [^.,:;(!]+)", wording)
    phrase = _USES_ACTION.sub(lambda lead: _third_person(lead[1]), found[1].strip()) if found else ""
    verb, _, rest = phrase.partition(" ")
    is_plain = _PLAIN_PHRASE.fullmatch(rest) and not _NOT_PLAIN.search(rest) and not re.search(r"\d|\bactions\b", rest)
    return f"{verb} {rest}" if is_plain and verb not in ("is", "has", "was", "as") else ""


def fields_for(action: PublicAction, turn: PublicTurn, pack: Pack) -> dict[str, str]:
    rule, where = pack.actions[action.action], action.where or ""
    if rule.site == "holy site":
        # A region has only one.
        where = where.replace("a holy site in ", "the holy site of ")
    row = action.details.get("row")
    aim = where if rule.target == "region" else row or action.details.get("thing")
    if rule.choices and (where or row) and (choice := action.details.get("thing")):
        aim = f"the {choice} of {where or row}"
    aimed = f" for {aim}" if aim else ""
    if rule.target == "direction":
        where = f"to {where}" if where.startswith("region") else where or "into the unknown"
    wording = re.sub(r"(?i)^(?:great )?project\W+", "", action.deed).rstrip(".!") or action.label
    return {
        "realm": turn.realm,
        "where": where,
        "aimed": aimed,
        "deed": f"“{wording}”",
        "does": predicate(action.deed),
        "why": _rule_broken(action, turn),
        "label": action.label,
        "name": rule.name,
        **action.details,
    }


def why_all_void(turn: PublicTurn) -> str | None:
    if not all(action.verdict is Verdict.INVALID for action in turn.actions):
        return None
    return next((_WHY_VOID[note.code] for note in turn.notes if note.code in _WHY_VOID and note.actions), None)
