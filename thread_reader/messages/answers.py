"""Private answers: listing them, storing the GM's words for one, and giving it to its player.

The words are kept apart from the game's snapshot, so nothing that is made from that can hold them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from engine.memo import digest
from engine.turns.apply_rulings import action_anchor, action_key
from reports.formats.own_text import NEWLINE, format_own_text
from reports.formats.styles import STYLES
from reports.gm.leads import Inquiry, Truth
from reports.gm.private_answers import AnswerKind, Draft, drafts
from thread_reader import remedies
from thread_reader.errors import UsageError, UserError
from thread_reader.files import is_plain_text
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.messages.address_book import AddressBook
from thread_reader.rulings.secret_orders import PASTED_ORDER
from thread_reader.store.messages import COPIED_ANSWER, SENT_ANSWER, Attempt, begin_attempt, end_attempt, load_attempts

LONGEST_WORDS = 10_000
# Every secret of so many rounds is shown beside an investigation. An older one must share something with it.
RECENT_ROUNDS = 3
State = Literal["waits", "needs words", "ready", "given", "changed", "failed", "unconfirmed"]


@dataclass(frozen=True)
class Answer:
    """A private answer. Only `subject`, `lines` and the GM's `words` are for the player.

    `to` is the player's own address in words, and `no_address` says why there is none. `pasted` is the message in
    which the order came. An answer has `changed` if it is no longer what was given.
    """

    code: str
    round: int
    player: str
    kind: AnswerKind
    subject: str
    lines: list[str]
    words: str
    gap: str
    needs_words: bool
    waits_for: str | None
    notes: list[str]
    truth: Truth | None = None
    pasted: str | None = None
    to: str | None = None
    no_address: str | None = None
    state: State = "ready"
    given_at: datetime | None = None

    def text(self, form: str = "text") -> str:
        """Returns the message as plain text, BBCode or Markdown. Words that it cannot do without leave a marked gap."""
        style = STYLES[form]
        own = format_own_text(self.words, form).replace(NEWLINE, "\n")
        gap = style.gap.format(style.escape(self.gap)) if self.needs_words else ""
        return "\n\n".join(filter(None, ("\n".join(map(style.escape, (self.subject, *self.lines))), own or gap)))

    @property
    def digest(self) -> str:
        return f"{self.code} {digest(self.lines, self.words)}"


@dataclass(frozen=True)
class Answers:
    """A round's answers. `unplaced` has, by code, the GM's words for an answer that is no longer there."""

    round: int
    answers: list[Answer]
    unplaced: dict[str, str]


def _words_key(number: int, code: str = "") -> str:
    return f"answer {number} {code}"


def _truth(snapshot: Snapshot, number: int, draft: Draft) -> Truth:
    game = snapshot.game
    inquiry = Inquiry(draft.action, draft.turn, game.judge(number).closing)
    rounds = [each for each in snapshot.judged_numbers if each <= number]
    secrets = (ruling for ruling in game.setup.rulings if ruling.kind == "secret" and ruling.round in rounds)
    older = {ruling.round for ruling in secrets if inquiry.may_concern(ruling.player or "", ruling.value)}
    return inquiry.truth(map(game.judge, sorted({*older, *rounds[-RECENT_ROUNDS:]})))


def _differs_from_final(snapshot: Snapshot, number: int, draft: Draft) -> bool:
    """Whether the round was finalized with another result than the action has today."""
    if number not in snapshot.finals:
        return False
    key, today = action_key(draft.action.entry, draft.turn.turn), (draft.action.verdict, draft.action.roll.total)
    frozen = (action for turn in snapshot.finals[number].reports["summary"]["turns"] for action in turn["actions"])
    return any(action.get("key") == key and (action["verdict"], action["total"]) != today for action in frozen)


def _pasted(draft: Draft, messages: dict[str, str]) -> str | None:
    anchor = action_anchor(draft.action.entry, draft.turn.turn)
    entered = [r for r in draft.turn.turn.rulings if r.kind == "secret" and r.anchor.is_same_line(anchor)]
    return messages.get(str(entered[-1].id)) if entered and draft.player == draft.turn.player else None


def _with_state(answer: Answer, log: Sequence[Attempt]) -> Answer:
    last = next((a for a in reversed(log) if a.is_answer and a.digest.startswith(answer.code)), None)
    state: State = "ready"
    if last and last.digest == answer.digest:
        state = "given" if last.outcome == "delivered" else last.outcome
    elif answer.waits_for:
        state = "waits"
    elif answer.needs_words and not answer.words:
        state = "needs words"
    elif last and last.outcome != "failed":
        state = "changed"
    return replace(answer, state=state, given_at=last.at if last and last.outcome == "delivered" else None)


def _with_address(answer: Answer, book: AddressBook) -> Answer:
    try:
        return replace(answer, to=book.private_route(answer.player).label)
    except UsageError as error:
        return replace(answer, no_address=error.message)


def _answer(snapshot: Snapshot, number: int, draft: Draft, words: str) -> Answer:
    is_outdated = _differs_from_final(snapshot, number, draft)
    waits_for = "the round to be reopened, since it was finalized with another result" if is_outdated else None
    subject = f"For {draft.player} alone. {snapshot.config.game.name}, round {number}."
    return Answer(
        *(draft.code, number, draft.player, draft.kind, subject, draft.lines, words, draft.gap, draft.needs_words),
        waits_for=draft.waits_for or waits_for,
        notes=draft.notes,
    )


def round_answers(folder: GameFolder, snapshot: Snapshot, number: int | None, in_full: bool = True) -> Answers:
    """Returns a round's answers. Only `in_full` have they their addresses and what really happened, which take time."""
    number, book = snapshot.round(number).number, AddressBook(snapshot)
    words, log = folder.notes.texts_under(_words_key(number)), folder.database.read(load_attempts, number)
    messages, answers = folder.notes.texts_under(PASTED_ORDER), []
    for draft in drafts(snapshot.judged(number)):
        answer = _with_state(_answer(snapshot, number, draft, words.pop(draft.code, "")), log)
        if in_full:
            truth = _truth(snapshot, number, draft) if draft.kind == "investigation" else None
            answer = replace(_with_address(answer, book), truth=truth, pasted=_pasted(draft, messages))
        answers.append(answer)
    return Answers(number, answers, words)


def find_answer(folder: GameFolder, snapshot: Snapshot, number: int | None, code: str) -> Answer:
    found, code = round_answers(folder, snapshot, number, in_full=False), code.strip(" ()").upper()
    if answer := next((answer for answer in found.answers if answer.code == code), None):
        return answer
    raise UserError(f"Round {found.round} has no private answer called {code}; ", remedies.SEE_ANSWERS, ".")


def write_answer(folder: GameFolder, snapshot: Snapshot, number: int | None, code: str, words: str) -> None:
    """Stores the GM's words for an answer. With none it clears them, also where the answer has gone."""
    number, code = snapshot.round(number).number, code.strip(" ()").upper()
    if len(words) > LONGEST_WORDS or not is_plain_text(words):
        raise UsageError(f"Give plain text of at most {LONGEST_WORDS:,} characters; nothing was stored.")
    words, key = "\n".join(words.encode(errors="replace").decode().strip().splitlines()), _words_key(number, code)
    if words or not folder.notes.get(key):
        find_answer(folder, snapshot, number, code)
    if words:
        folder.notes.put(key, folder.clock(), words)
    else:
        folder.notes.drop(key)


def _begin(folder: GameFolder, answer: Answer, kind: str, text: str) -> int:
    """Records the attempt to give an answer, and returns its number. Refuses one that is not ready."""
    log = folder.database.read(load_attempts, answer.round)
    state, whose = _with_state(answer, log).state, f"The answer to {answer.player}"
    if state == "waits":
        raise UserError(f"{whose} waits for {answer.waits_for}.")
    if state == "needs words":
        raise UserError(f"{whose} lacks your words; ", remedies.WRITE_ANSWER.format(code=answer.code), ".")
    if state == "given":
        raise UserError(f"{whose} has been given already. To give it again, copy it.")
    if state == "unconfirmed" and kind == SENT_ANSWER:
        raise UserError(f"{whose} is on its way, or was cut off. If it has not arrived, copy it.")
    attempt = Attempt(0, answer.round, answer.player, kind, answer.digest, text, folder.clock(), "unconfirmed")
    number = folder.database.write(begin_attempt, attempt, after=log[-1].id if log else 0)
    if number is None:
        raise UserError(f"Another message to {answer.player} has just gone out; look again before you send this.")
    return number


def send_answer(folder: GameFolder, snapshot: Snapshot, answer: Answer) -> str:
    """Sends an answer, whole, to its player's own address, and returns that in words. Works while sending is off."""
    route, lines = AddressBook(snapshot).private_route(answer.player), answer.text().splitlines()
    if not route.service.takes_whole(lines, route.mention):
        raise UserError(f"The answer to {answer.player} is too long for {route.service.name}; shorten it, or copy it.")
    text = route.service.text(lines, route.mention)
    number = _begin(folder, answer, SENT_ANSWER, text)
    delivered = route.service.send(f"{snapshot.config.game.name}, round {answer.round}: a private answer", text)
    folder.database.write(end_attempt, number, delivered)
    if not delivered:
        raise UserError(f"The answer did not get through to {answer.player}'s {route.label}; try again, or copy it.")
    return route.label


def mark_given(folder: GameFolder, answer: Answer) -> None:
    """Records that the GM has copied an answer into a private message."""
    folder.database.write(end_attempt, _begin(folder, answer, COPIED_ANSWER, answer.text()), True)
