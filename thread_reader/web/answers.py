"""The page of private answers, and its forms."""

from flask import Blueprint, render_template
from werkzeug import Response

from thread_reader.errors import UserError
from thread_reader.messages.answers import Answer, find_answer, mark_given, round_answers, send_answer, write_answer
from thread_reader.web.desk import desk
from thread_reader.web.forms import about, done, text
from thread_reader.web.progress import own_folder, slow_work

pages = Blueprint("answers", __name__)


@pages.app_template_global()
def answers_to_give(number: int) -> int:
    """Returns how many of a round's private answers could be given now, and have not been."""
    found = round_answers(desk().folder, desk().snapshot, number, in_full=False).answers
    return sum(answer.state not in ("waits", "given") for answer in found)


@pages.get("/round/<int:number>/answers")
def answers(number: int) -> str:
    return render_template("answers.html", report=round_answers(desk().folder, desk().snapshot, number))


def _as_shown(number: int) -> Answer:
    """Returns the form's answer, unless it is no longer what the page showed."""
    answer = find_answer(desk().folder, desk().snapshot, number, text("code"))
    if answer.digest != text("shown"):
        raise UserError(f"The answer to {answer.player} has changed since the page showed it; read it and try again.")
    return answer


@pages.post("/round/<int:number>/answers/write")
def write(number: int) -> Response:
    folder, answer = desk().folder, _as_shown(number)
    with about("words"):
        write_answer(folder, desk().snapshot, number, answer.code, text("words"))
    return done(
        f"Your words for {answer.player} are saved. Nothing was sent.",
        undo=lambda: write_answer(desk().folder, desk().snapshot, number, answer.code, answer.words),
    )


@pages.post("/round/<int:number>/answers/discard")
def discard(number: int) -> Response:
    write_answer(desk().folder, desk().snapshot, number, text("code"), "")
    return done("Those words are discarded.")


@pages.post("/round/<int:number>/answers/give")
def give(number: int) -> Response:
    answer, folder = _as_shown(number), own_folder()
    if text("how") != "send":
        mark_given(folder, answer)
        return done(f"The answer to {answer.player} is marked as given.")
    with slow_work("Sending the answer"):
        way = send_answer(folder, folder.snapshot(), answer)
    return done(f"The answer went to {answer.player}'s {way}.")
