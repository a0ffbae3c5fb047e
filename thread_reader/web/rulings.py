"""The forms by which the GM rules. Each answers with the ruling, and a way to undo it."""

from flask import Blueprint, request
from werkzeug import Response

from engine.findings import Verdict
from engine.rulings import RulingKind
from thread_reader.errors import UsageError, UserError
from thread_reader.rulings import ROLLED, TYPED, undo
from thread_reader.rulings.dice import typed_roll
from thread_reader.rulings.effects import changed_results
from thread_reader.web.desk import desk
from thread_reader.web.forms import done, gm, moment, prefixed, ruled, ruling_maker, text, ticked, whole_number
from thread_reader.web.house_rules import keeping_words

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
    before, undone = desk().snapshot, [undo(desk().folder, number, gm()) for number in numbers]
    lines = [f"Ruling {ruling.id} is undone." for ruling in undone]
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
    maker, player, meant = ruling_maker(number), text("player"), text("how") or text("meant")
    with keeping_words(number, meant) as kept:
        made = (
            maker.action_reading(player, text("key"), meant)
            if text("key")
            else maker.reading(player, text("line"), meant)
        )
    return ruled(made, more=kept)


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
    was = prefixed("was:")
    changed = {name: value for name, value in prefixed("set:").items() if value != was.get(name)}
    return ruled(ruling_maker(number).army(text("player"), text("region"), changed, text("key")))


@pages.post("/round/<int:number>/answer")
def answer(number: int) -> Response:
    return ruled(ruling_maker(number).answer(text("code"), text("how") or text("option")))


@pages.post("/round/<int:number>/roll")
def roll(number: int) -> Response:
    """Makes all the rolls, or one by one: those whose dice are typed in, and if asked all that are left."""
    if not ticked("one_by_one"):
        return ruled(*ruling_maker(number, ROLLED).roll_all())
    typed, rolled = ruling_maker(number, TYPED), ruling_maker(number, ROLLED)
    codes = prefixed("dice:")
    given = {
        code: (whole_number(f"dice:{code}", "The dice"), whole_number(f"score:{code}", "The score")) for code in codes
    }
    entered = {code: pair for code, pair in given.items() if pair[0] is not None}
    for code, (dice, score) in entered.items():
        # Refuses an impossible one before any is stored.
        typed_roll(typed.lookup.roll(code), dice, None, score)
    if not entered and text("how") != "rest":
        raise UsageError("Type what the dice showed, without the modifier.")
    made = [typed.enter_roll(code, dice, score=score) for code, (dice, score) in entered.items()]
    if text("how") == "rest":
        made += [
            rolled.roll(code, score) for code, (dice, score) in given.items() if dice is None and score is not None
        ]
        made += rolled.roll_all()
    return ruled(*made)


@pages.post("/round/<int:number>/grant")
def grant(number: int) -> Response:
    """Grants an exception to one player or, with no player named, to all."""
    player, how = text("player"), text("how")
    if how in ("deadline", "war-deadline"):
        return ruled(ruling_maker(number).deadline(player or None, moment("at"), war=how == "war-deadline"))
    maker = ruling_maker(number + 1 if ticked("next") else number)
    if how == "modifier":
        value = whole_number("value", "The modifier") or 0
        return ruled(maker.modifier(text("name"), value, text("on") or "all", text("region") or None, player or None))
    if how == "bonus":
        return ruled(maker.bonus(player, whole_number("actions", "The bonus") or 0))
    if how == "hand-over":
        return ruled(maker.hand_over(player, text("member")))
    return ruled(maker.retire(player) if how == "retire" else maker.excuse(player))
