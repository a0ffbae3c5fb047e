"""The forms by which the GM rules. Each answers with the ruling, and a way to undo it."""

from flask import Blueprint, request
from werkzeug import Response

from engine.findings import Verdict
from engine.rulings import Kind
from thread_reader.bench import ROLLED, TYPED, undo
from thread_reader.errors import UsageError
from thread_reader.web.desk import desk
from thread_reader.web.forms import bench, done, gm, moment, ruled, text, ticked, whole_number
from thread_reader.web.house_rules import keeping_words

pages = Blueprint("rulings", __name__)

_KINDS: dict[str, Kind] = {"waive": "waive", "uphold": "uphold", "restore": "restore"}


@pages.post("/gm")
def pick_gm() -> Response:
    response = done()
    response.set_cookie("gm", text("gm"), max_age=10**8, httponly=True, samesite="Strict")
    return response


@pages.post("/undo")
def take_back() -> Response:
    numbers = sorted(request.form.getlist("ruling", type=int), reverse=True)
    return done(*(f"Ruling {undo(desk().folder, number, gm()).id} is undone." for number in numbers))


@pages.post("/round/<int:number>/settle")
def settle(number: int) -> Response:
    return ruled([bench(number).settle_item(text("key"), _KINDS.get(text("how"), "waive"))])


@pages.post("/round/<int:number>/verdict")
def verdict(number: int) -> Response:
    if text("how") not in set(Verdict) - {Verdict.PENDING, Verdict.GM_DECIDES}:
        raise UsageError("Choose a verdict.")
    return ruled([bench(number).verdict(text("player"), text("key"), Verdict(text("how")))])


@pages.post("/round/<int:number>/reading")
def reading(number: int) -> Response:
    ruling, player, meant = bench(number), text("player"), text("how") or text("meant")
    with keeping_words(number, meant) as kept:
        made = (
            ruling.action_reading(player, text("key"), meant)
            if text("key")
            else ruling.reading(player, text("line"), meant)
        )
    return ruled([made], *kept)


@pages.post("/round/<int:number>/secret")
def secret(number: int) -> Response:
    return ruled([bench(number, "Sent to the GM in private.").secret(text("player"), text("meant"), text("key"))])


@pages.post("/round/<int:number>/found")
def found(number: int) -> Response:
    cells = {name.removeprefix("cell:"): text(name) for name in request.form if name.startswith("cell:") and text(name)}
    return ruled([bench(number).found(text("player"), text("key"), text("region"), cells, text("words"), new=True)])


@pages.post("/round/<int:number>/answer")
def answer(number: int) -> Response:
    return ruled([bench(number).answer(text("code"), text("how") or text("option"))])


@pages.post("/round/<int:number>/roll")
def roll(number: int) -> Response:
    code, dice, score = text("code"), whole_number("dice", "The dice"), whole_number("score", "The score")
    if not code:
        return ruled(bench(number, ROLLED).roll_all())
    if text("how") == "roll":
        return ruled([bench(number, ROLLED).roll(code, score)])
    if dice is None:
        raise UsageError("Type what the dice showed, without the modifier.")
    return ruled([bench(number, TYPED).enter_roll(code, dice, score=score)])


@pages.post("/round/<int:number>/grant")
def grant(number: int) -> Response:
    """The exceptions for one player, or with no player named, for all."""
    player, how = text("player"), text("how")
    if how in ("deadline", "war-deadline"):
        return ruled([bench(number).deadline(player or None, moment("at"), war=how == "war-deadline")])
    ruling = bench(number + ticked("next"))
    if how == "modifier":
        value = whole_number("value", "The modifier") or 0
        return ruled(
            [ruling.modifier(text("name"), value, text("on") or "all", text("region") or None, player or None)]
        )
    if how == "bonus":
        return ruled([ruling.bonus(player, whole_number("actions", "The bonus") or 0)])
    if how == "hand-over":
        return ruled([ruling.hand_over(player, text("member"))])
    return ruled([ruling.retire(player) if how == "retire" else ruling.excuse(player)])
