"""Enters a secret order, from the line that the GM typed or a private message that they pasted whole."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.rules.pack import Pack
from engine.rulings import Ruling
from engine.turns.apply_rulings import action_anchor, actions_in
from engine.turns.place_rulings import orders_on
from engine.turns.turn import signature
from grammar.lexer.vocabulary import OTHER
from grammar.reading import Action
from thread_reader import remedies
from thread_reader.errors import UsageError, UserError
from thread_reader.forums.markup import as_html, body_if_readable
from thread_reader.rulings.base import RulingBase, one_line, verdicts_on

LONGEST_MESSAGE, MOST_SENTENCES = 20_000, 200
# With a ruling's number, the key of the note that keeps the whole message.
PASTED_ORDER = "message of ruling "
_SENDER = re.compile(r"(?im)^\W{0,4}(?:from|sender|sent by) ?:\W{0,4}(.+)$")
_HEADER = re.compile(
    r"(?i)\W*(?:from|sender|sent by|to|cc|date|sent|subject|title|re) ?:|.{0,60} at \d\d?:\d\d\b.{0,8}$"
)
_SENTENCE_END = re.compile(r"(?<=[^\W_][.!?])(?<!\b[A-Z][a-z]\.)(?<!^\d\.) +(?=[A-Z\[])")
# Words that only say that the order is secret, which the reader would take for the order itself.
_SECRECY = re.compile(
    r"(?i)(?:\b(?:(?:for|as|with|here is|here['’]s) )?(?:my|our|the) )?(?:round \w+ )?"
    r"(?:\bsecret (?:intrigue )?(?:action|order)\b|(?<!\w )\bsecret\b(?= ?[]):-]| (?:for|in|this) [\w ]{1,12}:))"
    r"(?: (?:for |in )?(?:this (?:round|turn)|round \w+))?(?: (?:is|will be)(?: to\b)?)? ?[:,–—-]?"
    r"|\b(?:secretly|in secret)\b"
)
_DETAIL = re.compile(
    r"(?i)^\W*(?:target|region|victim|result|total|dice|bonus)s? ?:|\b\dd\d|"
    r"\b(?:roll(?:ed)?|got|spend(?:ing)?)\b\W+(?:(?:an? |of |is |was )?\d|(?:a |one )?treasure)"
)
_LEAD_IN = re.compile(
    r"(?i)^\W*(?:\w+, )?(?:(?:(?:for |in )?(?:this (?:time|round|turn)|(?:round|turn) \w+)|now|so|ok|and|today)\W+)*"
    r"(?:please |(?:I|we)(?:['’]\w+| am| are| would| will| shall)? (?:(?:like|want|going|plan|try) to )?)?"
)
_SECOND_THOUGHTS = re.compile(
    r"(?i)^\W*(?:or|edit|update|correction)\b|\b(?:actually|instead|otherwise|meant|make that|scratch|cancel\w*|"
    r"never ?mind|ignore|disregard|second thoughts?|chang\w+ (?:it|that|my mind)|if (?:not|that))\b"
)
_NOT_ORDERED = re.compile(r"(?i)\b(?:won['’]t|will not|not going|(?:was|were) going|last (?:round|turn|time))\b|\?$")


@dataclass(frozen=True)
class _Sentence:
    """A sentence of a message. It `is_marked` as the order by a tag, or by "secret action" before or in it."""

    text: str
    is_marked: bool


def sender_of(message: str) -> str:
    """Returns the name in a message's "From:" line, or nothing."""
    return found[1].strip() if (found := _SENDER.search(message)) else ""


def _sentences(message: str) -> Iterator[_Sentence]:
    body, is_announced = body_if_readable(as_html(message)), False
    for line in (line.text for line in (body.lines if body else ()) if not _HEADER.match(line.text)):
        for whole in _SENTENCE_END.split(line):
            text, has_label = _SECRECY.subn(" ", whole)
            text = " ".join(re.sub(r"\[\s*\]|\(\s*\)", "", text).split())
            is_only_label = bool(has_label) and not re.search(r"\w", re.sub(r"^\W*\[\w+\]", "", text))
            if text and not is_only_label:
                yield _Sentence(text, is_announced or bool(has_label) or bool(re.match(r"\W*\[[A-Za-z]+\]", text)))
            is_announced = is_only_label or (is_announced and not text)


def _orders(line: str, pack: Pack) -> list[Action]:
    return [action for action in actions_in(line, pack) if not pack.actions[action.id].secret]


def _refusal(why: str, pack: Pack) -> UsageError:
    return UsageError(f"That cannot be read as one action: {why}. Give the order alone, like “{pack.example}”.")


def _terms(line: str, pack: Pack) -> tuple[object, ...]:
    return tuple(term for action in _orders(line, pack) for term in (*signature(action), action.claimed_total))


def _with_details(action: Action, order: str, later: Sequence[_Sentence], pack: Pack) -> str:
    """Returns an order with the target, the roll and the spending that later sentences give, if they all agree."""
    texts = [sentence.text for sentence in later if "://" not in sentence.text]
    if doubt := next(filter(_SECOND_THOUGHTS.search, texts), None):
        raise _refusal(f"“{doubt[:120]}” may change the order", pack)
    details = list(filter(_DETAIL.search, texts))
    line = " - ".join(part.rstrip(".!") for part in (order, *details))
    whole, name = _terms(line, pack), order if action.id == OTHER else pack.actions[action.id].name
    alone = (terms for text in details if (terms := _terms(f"{name} - {text}", pack))[:1] == (action.id,))
    for terms in (_terms(order, pack), *alone):
        if len(terms) != len(whole) or any(term not in (None, final) for term, final in zip(terms, whole, strict=True)):
            raise _refusal(f"the parts of “{line[:200]}” do not agree", pack)
    return line


def _opens_with(action: Action, sentence: str, pack: Pack) -> bool:
    """Whether a sentence starts by naming an action, as an order does and a mention in story does not."""
    opening = " ".join(_LEAD_IN.sub("", sentence).split()[:3])
    is_mention = re.match(r"(?i)(?:the|that|this|your|his|her|their)\b", opening)
    return action.id != OTHER and not is_mention and any(each.id == action.id for each in actions_in(opening, pack))


def order_in(message: str, pack: Pack) -> str:
    """Returns the one order of a message, as a line. Refuses a message that leaves a doubt which that is."""
    if len(message) > LONGEST_MESSAGE or len(sentences := list(_sentences(message))) > MOST_SENTENCES:
        raise _refusal(f"it is over the limit of {LONGEST_MESSAGE:,} characters or {MOST_SENTENCES} sentences", pack)
    typed = " ".join(message.split())
    is_plain_line = "\n" not in message.strip() and " ".join(each.text for each in sentences) == typed
    is_one_order = is_plain_line and len(_orders(typed, pack)) == 1
    if is_one_order and len(sentences) == 1:
        return typed
    read = [(at, action) for at, sentence in enumerate(sentences) for action in _orders(sentence.text, pack)]
    marked = [(at, action) for at, action in read if sentences[at].is_marked]
    plain = [(at, action) for at, action in read if _opens_with(action, sentences[at].text, pack)]
    found = [(at, action) for at, action in marked if action.id != OTHER] or marked or plain
    if not found:
        raise _refusal("no order was found in it", pack)
    if len(found) > 1:
        texts = dict.fromkeys(f"“{sentences[at].text[:120]}”" for at, _ in found[:4])
        raise _refusal(f"it has several orders, in {' and '.join(texts)}", pack)
    [(at, action)] = found
    if _NOT_ORDERED.search(sentences[at].text):
        raise _refusal(f"“{sentences[at].text[:120]}” may be no order", pack)
    line = _with_details(action, sentences[at].text, sentences[at + 1 :], pack)
    return typed if is_one_order and _terms(typed, pack) == _terms(line, pack) else line


class SecretRulings(RulingBase):
    def secret(self, name: str, meant: str, which: int | str | None = None) -> Ruling:
        """Enters what a secret action is, from its line or a whole message. `which` picks among several in the turn."""
        turn = self.lookup.turn(name)
        actions = turn.actions if which is None else [self.lookup.action(turn, which)]
        stubs = [action.entry for action in actions if action.entry.secret]
        if not stubs:
            raise UserError(
                f"{turn.player} has posted no secret action {'in this round' if which is None else 'there'}; "
                "if a line was misread, ",
                remedies.CORRECT_READING,
                ".",
            )
        if len(stubs) > 1:
            raise UserError(f"{turn.player} has {len(stubs)} secret actions; add --on with the action's number.")
        line, sender = one_line(order_in(meant, self.pack), "The line"), self.lookup.player_called(sender_of(meant))
        if sender not in (None, turn.player, *self.game.members.gms):
            raise UserError(f"That message is from {sender}, and not from {turn.player}; nothing was entered.")
        anchor, replaces = action_anchor(stubs[0], turn.turn), verdicts_on([(stubs[0], turn.turn)])
        ruling = self._store(
            "secret", turn.player, anchor, None, line, orders_on(anchor, turn.turn), line, replaces=replaces
        )
        if line != " ".join(meant.split()):
            self.folder.notes.put(
                f"{PASTED_ORDER}{ruling.id}", self.folder.clock(), meant.encode(errors="replace").decode()
            )
        return ruling
