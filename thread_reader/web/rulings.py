"""The forms by which the GM rules. Each answers with the ruling, and a way to undo it."""

from flask import Blueprint, request
from werkzeug import Response

from engine.findings import Verdict
from engine.rulings import Ruling, RulingKind
from reports.gm.rulings import ruling_text
from thread_reader.errors import UsageError, UserError
from thread_reader.house_rules.wordings import drop_wording, keep_wording, with_wording
from thread_reader.rulings import ROLLED, TYPED, RulingMaker, undo
from thread_reader.rulings.dice import typed_roll
from thread_reader.rulings.effects import changed_results
from thread_reader.web.desk import desk
from thread_reader.web.forms import (
    about,
    changed_fields,
    done,
    gm,
    moment,
    prefixed,
    ruled,
    ruling_maker,
    text,
    ticked,
    whole_number,
)

pages = Blueprint("rulings", __name__)

_KINDS: dict[str, RulingKind] = {"waive": "waive", "uphold": "uphold", "restore": "restore"}


def _verdict() -> Verdict:
    if text("how") not in set(Verdict) - {Verdict.PENDING, Verdict.GM_DECIDES}:
        raise UsageError("Choose a verdict.")
    return Verdict(text("how"))


@pages.post("/gm")
def pick_gm() -> Response:
    response = done()
    response.set_cookie("gm", text("gm"), max_age=10**8, httponly=True, samesite="Strict")
    return response


@pages.post("/undo")
def take_back() -> Response:
    numbers = sorted(request.form.getlist("ruling", type=int), reverse=True)
    before, undone = desk().snapshot, [each for number in numbers for each in undo(desk().folder, number, gm())]
    lines = [f"Ruling {ruling.id} is undone. It said: {ruling_text(ruling, before.game.setup)}" for ruling in undone]
    lines += [line for number in numbers for line in drop_wording(desk().folder, number)]
    return done(*lines, *changed_results(before, desk().snapshot, undone))


@pages.post("/undo/last")
def undo_form() -> Response:
    """Takes back what a form did, other than rulings."""
    step = desk().undos.take(text("step"))
    if step is None:
        raise UserError("That can no longer be undone from here.")
    step()
    return done("That is undone.")


@pages.post("/round/<int:number>/settle")
def settle(number: int) -> Response:
    if text("how") not in _KINDS:
        return ruled(ruling_maker(number).verdict(text("player"), text("action_key"), _verdict()))
    maker, keys = ruling_maker(number), request.form.getlist("key")
    for key in keys:
        # Refuses a stale one before any is stored.
        maker.lookup.keyed_finding(key)
    return ruled(*[maker.settle_item(key, _KINDS[text("how")]) for key in keys])


@pages.post("/round/<int:number>/verdict")
def verdict(number: int) -> Response:
    return ruled(ruling_maker(number).verdict(text("player"), text("key"), _verdict()))


@pages.post("/round/<int:number>/reading")
def reading(number: int) -> Response:
    """Corrects an action, or a line that gave none. Words to keep are checked first, so unfit ones stop the ruling."""
    maker, player, meant = ruling_maker(number), text("player"), text("how") or text("meant")
    key, line, amends, draft = text("key"), text("line"), not ticked("as_typed"), None
    if text("words") and not text("how"):
        line = maker.lookup.action(maker.lookup.turn(player), key).entry.action.text if key else line
        with about("words"):
            draft = with_wording(desk().snapshot, number, line, meant, text("words"))
    with about("meant"):
        if key:
            made = maker.action_reading(player, key, meant, amends)
        else:
            made = maker.line_reading(player, line, meant, amends, text("post") or None)
    if draft is None:
        return ruled(made)
    keep_wording(desk().folder, draft, made.id)
    desk().config_changed()
    kept = f"From round {number + 1}, “{text('words')}” is read as {draft.change.subject}. House rules lists it."
    return ruled(made, more=[kept])


@pages.post("/round/<int:number>/confirm")
def confirm(number: int) -> Response:
    return ruled(ruling_maker(number).confirm(whole_number("ruling", "The ruling") or 0, text("how") or None))


@pages.post("/round/<int:number>/secret")
def secret(number: int) -> Response:
    return ruled(ruling_maker(number, "Sent to the GM in private.").secret(text("player"), text("meant"), text("key")))


@pages.post("/round/<int:number>/found")
def found(number: int) -> Response:
    cells = {column: value for column, value in prefixed("cell:").items() if value}
    return ruled(
        ruling_maker(number).found(text("player"), text("key"), text("region"), cells, text("words"), new=True)
    )


@pages.post("/round/<int:number>/army")
def army(number: int) -> Response:
    return ruled(ruling_maker(number).army(text("player"), text("region"), changed_fields("set:"), text("key")))


@pages.post("/round/<int:number>/answer")
def answer(number: int) -> Response:
    return ruled(ruling_maker(number).answer(text("code"), text("how") or text("option")))


@pages.post("/round/<int:number>/roll")
def roll(number: int) -> Response:
    """Makes all the rolls, or one by one: those whose dice are typed in, and if asked all that are left."""
    if not ticked("one_by_one"):
        if not (made := ruling_maker(number, ROLLED).roll_all()):
            raise UserError("Nothing was rolled: those rolls were made already, perhaps in another tab. They stand.")
        return ruled(*made)
    typed, rolled = ruling_maker(number, TYPED), ruling_maker(number, ROLLED)
    codes = prefixed("dice:")
    given = {
        code: (whole_number(f"dice:{code}", "The dice"), whole_number(f"score:{code}", "The score")) for code in codes
    }
    entered = {code: pair for code, pair in given.items() if pair[0] is not None}
    for code, (dice, score) in entered.items():
        # Refuses an impossible one before any is stored.
        wanted = typed.lookup.roll(code)
        with about(f"score:{code}" if wanted.lacks and score is None else f"dice:{code}"):
            typed_roll(wanted, dice, None, score)
    lacking = [code for code, (dice, score) in given.items() if dice is None and score is not None]
    if (lacking or not entered) and text("how") != "rest":
        with about(f"dice:{next(iter(lacking or codes), '')}"):
            raise UsageError("Type what the dice showed, without the modifier.")
    made = [typed.enter_roll(code, dice, score=score) for code, (dice, score) in entered.items()]
    if text("how") == "rest":
        made += [rolled.roll(code, given[code][1]) for code in lacking]
        made += rolled.roll_all()
    return ruled(*made)


def _deadline(maker: RulingMaker, player: str | None, war: bool) -> Ruling:
    at, present, when = moment("at"), maker.present_deadline(player, war), maker.game.setup.when
    with about("at"):
        if present and at < present and not ticked("earlier"):
            raise UsageError(
                f"{when(at)} is earlier than the present deadline, {when(present)}, and could make posts late. "
                "Give a later time, or tick “I mean an earlier time”."
            )
        return maker.deadline(player, at, war)


@pages.post("/round/<int:number>/grant")
def grant(number: int) -> Response:
    """Grants an exception to one player or, with no player named, to all."""
    player, how = text("player"), text("how")
    if how in ("deadline", "war-deadline"):
        return ruled(_deadline(ruling_maker(number), player or None, war=how == "war-deadline"))
    maker = ruling_maker(number + 1 if ticked("next") else number)
    if how == "modifier":
        value = whole_number("value", "The modifier") or 0
        return ruled(maker.modifier(text("name"), value, text("on") or "all", text("region") or None, player or None))
    if how == "bonus":
        return ruled(maker.bonus(player, whole_number("actions", "The bonus") or 0))
    return ruled(maker.excuse(player))
