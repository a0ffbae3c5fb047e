"""The draft of a round's closer: results in sentences, with gaps for the GM."""

import re
from collections import Counter
from dataclasses import dataclass

from engine.findings import Verdict
from engine.judged import JudgedRound
from engine.pack import Pack
from reports.context import Context
from reports.public import PublicAction, PublicTurn, public_turn

_FIELD = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
_PLAIN_VERBS = ("attend", "host", "hold", "visit", "build", "write", "found", "send", "train", "survey", "celebrate")
_REASONS = {
    "over-budget": "it has no action left for it",
    "score-too-low": "its ruler's score is too low",
    "special-used": "its ruler has spent that special",
    "posted-after-close": "the order came after the close",
}
_SHAREABLE = re.compile(r" (?:attends|raises|lays) ")
_VOID = {
    "posted-after-close": "came after the close",
    "edited-after-close": "were edited after the close, and are void",
    "edit-time-unknown": "are void",
    "post-deleted": "were withdrawn",
}
_TIMES = {2: "twice", 3: "three times", 4: "four times", 5: "five times"}


@dataclass(frozen=True)
class Piece:
    """Part of a sentence. `kind` is text, realm, or gap: something that the GM must decide or narrate."""

    kind: str
    text: str


Sentence = tuple[Piece, ...]


@dataclass(frozen=True)
class Part:
    title: str
    sentences: list[Sentence]


@dataclass(frozen=True)
class Increase:
    realm: str
    growth: dict[str, int] | None
    new_ruler: bool


@dataclass(frozen=True)
class Closer:
    game: str
    round: int
    closed: bool
    sections: list[Part]
    increases: list[Increase]
    silent: list[str]


def _filled(pattern: str, **values: str) -> Sentence:
    pieces = []
    parts = _FIELD.split(pattern)
    for text, name, prompt in zip(parts[::3], (*parts[1::3], None), (*parts[2::3], None), strict=True):
        pieces.append(Piece("text", text))
        if name == "gm":
            pieces.append(Piece("gap", str(prompt)))
        elif name:
            pieces.append(
                Piece("realm" if name == "realm" else "text", values[name])
                if values[name]
                else Piece("gap", "which region")
            )
    joined: list[Piece] = []
    for piece in (piece for piece in pieces if piece.text):
        if joined and piece.kind == joined[-1].kind == "text":
            piece = Piece("text", joined.pop().text + piece.text)
        joined.append(piece)
    return tuple(joined)


def _pattern(action: PublicAction, turn: PublicTurn, pack: Pack) -> str:
    tells = pack.actions[action.action].tells
    if action.verdict is Verdict.INVALID:
        reasons = (
            _REASONS[note.code] for note in turn.notes if action.number in note.actions and note.code in _REASONS
        )
        return f"{{realm}} must forgo one action, {{name}}: {next(reasons, '{gm:why}')}."
    if action.verdict is Verdict.FAILURE and any(
        note.code == "lost-contest" and action.number in note.actions for note in turn.notes
    ):
        return "{realm} is outdone by a rival for {where}."
    if action.verdict is None or action.in_question:
        return "{realm}: {label}. {gm:ruling needed}"
    if action.verdict is Verdict.PENDING and action.waits_for == "its roll":
        return "{realm}: {label}. {gm:no roll yet}"
    fallback = tells["success"] if action.verdict is Verdict.GREAT_SUCCESS else "{realm}: {label}. {gm:the outcome}"
    return tells.get(action.verdict, fallback)


def _predicate(deed: str) -> str:
    """Makes "attends the Thaw Fair" from "Attend the Thaw Fair". Other wording is quoted as it is."""
    verb, _, rest = deed.partition(" ")
    return f"{verb.lower()}s {rest}" if rest and verb.lower() in _PLAIN_VERBS else f"sees to its own affairs: “{deed}”"


def _sentence(action: PublicAction, turn: PublicTurn, pack: Pack) -> Sentence:
    where = action.where or ""
    if pack.actions[action.action].target == "direction":
        where = f"to {where}" if where.startswith("region") else where or "into the unknown"
    deed = re.sub(r"(?i)^(?:great )?project\W+", "", action.deed).rstrip(".!") or action.label
    return _filled(
        _pattern(action, turn, pack),
        realm=turn.realm,
        where=where,
        deed=f"“{deed}”",
        does=_predicate(deed),
        label=action.label,
        name=pack.actions[action.action].name,
    )


def _repeated(sentence: Sentence, count: int) -> Sentence:
    last, times = sentence[-1], _TIMES.get(count, f"{count} times")
    if count == 1:
        return sentence
    return (
        (*sentence[:-1], Piece("text", f"{last.text[:-1]}, {times}."))
        if last.text.endswith(".")
        else (*sentence, Piece("text", f" ({times})"))
    )


def _jointly(sentences: list[Sentence]) -> Sentence:
    """Makes "A, B and C each raise a unit" of three sentences."""
    verb, _, rest = sentences[0][1].text.strip().partition(" ")
    joints = ["", *[", "] * (len(sentences) - 2), " and "]
    names = [
        piece
        for joint, sentence in zip(joints, sentences, strict=True)
        for piece in (Piece("text", joint), sentence[0])
    ]
    return (*names[1:], Piece("text", f" each {verb[:-1]} {rest}"))


def _merged(sentences: list[Sentence]) -> list[Sentence]:
    groups: dict[object, list[Sentence]] = {}
    for sentence in (_repeated(sentence, count) for sentence, count in Counter(sentences).items()):
        shared = len(sentence) == 2 and sentence[0].kind == "realm" and _SHAREABLE.match(sentence[1].text)
        groups.setdefault(sentence[1].text.casefold() if shared else sentence, []).append(sentence)
    return [group[0] if len(group) == 1 else _jointly(group) for group in groups.values()]


def _with_article(sentence: Sentence) -> Sentence:
    """A name like "Duchy of Slag" takes an article, and "The" loses its capital in mid-sentence."""
    pieces: list[Piece] = []
    for piece in sentence:
        name = piece.text.removeprefix("The ")
        if piece.kind == "realm" and (name != piece.text or re.match(r"(?:[A-Z]\w+ ){1,2}of [A-Z]", name)):
            pieces += [Piece("text", "the " if pieces else "The "), Piece("realm", name)]
        else:
            pieces.append(piece)
    return tuple(pieces)


def _why_all_void(turn: PublicTurn) -> str | None:
    if not all(action.verdict is Verdict.INVALID for action in turn.actions):
        return None
    return next((_VOID[note.code] for note in turn.notes if note.code in _VOID and note.actions), None)


def closer(judged: JudgedRound, context: Context) -> Closer:
    pack = context.setup.pack
    turns = sorted(
        (public_turn(turn) for turn in judged.turns), key=lambda turn: turn.realm.removeprefix("The ").casefold()
    )
    told: dict[str, list[Sentence]] = {title: [] for title in (*pack.events.values(), "Rulings", "Not carried out")}
    for turn in turns:
        if turn.actions and all(action.in_question for action in turn.actions):
            told["Rulings"].append(
                _filled("{realm}: {gm:rule on this whole turn, then add its results}", realm=turn.realm)
            )
        elif (void := _why_all_void(turn)) is not None:
            told["Not carried out"].append(_filled(f"The orders of {{realm}} {void}.", realm=turn.realm))
        else:
            for action in (action for action in turn.actions if not pack.actions[action.action].secret):
                title = (
                    "Not carried out"
                    if action.verdict is Verdict.INVALID
                    else pack.events[pack.actions[action.action].event]
                )
                told[title].append(_sentence(action, turn, pack))
        if any(note.code in ("unread-line", "post-unreadable", "page-missing") for note in turn.notes) or (
            not turn.actions and turn.growth is None
        ):
            told["Rulings"].append(
                _filled("{realm}: {gm:part of this turn is not in the draft; see the summary}", realm=turn.realm)
            )
    if any(pack.actions[action.action].secret for turn in turns for action in turn.actions):
        told["Rulings"].append(_filled("{gm:any public effects of the secret actions}"))
    return Closer(
        game=context.game,
        round=judged.round.number,
        closed=judged.closed,
        sections=[
            Part(title, list(map(_with_article, _merged(sentences)))) for title, sentences in told.items() if sentences
        ],
        increases=[
            Increase(turn.realm, turn.growth, turn.new_ruler)
            for turn in turns
            if turn.actions and (turn.growth != {} or turn.new_ruler)
        ],
        silent=[turn.realm for turn in turns if any(note.code == "no-post" for note in turn.notes)],
    )
