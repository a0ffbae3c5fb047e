"""The organizations that the GM plays, with their requests and benefits."""

from functools import partial
from typing import get_args

from flask import Blueprint, render_template
from werkzeug import Response

from engine.rules.table_schema import ORGANIZATIONS
from thread_reader.errors import UsageError
from thread_reader.rulings.organizations import RequestOutcome, show_organizations
from thread_reader.web.desk import desk
from thread_reader.web.forms import about, ruled, ruling_maker, text

pages = Blueprint("organizations", __name__)


@pages.get("/round/<int:number>/organizations")
def organizations(number: int) -> str:
    return render_template("organizations.html", report=show_organizations(desk().snapshot, number))


@pages.post("/round/<int:number>/request")
def request(number: int) -> Response:
    outcome = next((each for each in get_args(RequestOutcome) if each == text("how")), None)
    if outcome is None:
        raise UsageError("Press the button for what has become of the request.")
    with about("realm"):
        return ruled(ruling_maker(number).request(text("request"), outcome, text("realm") or None))


@pages.post("/round/<int:number>/organization")
def specialties(number: int) -> Response:
    """Sets an organization's specialties and any headquarters, and adds the organization if it is new."""
    set_cell = partial(ruling_maker(number).ledger, ORGANIZATIONS, [text("organization")], new=True)
    with about("headquarters"):
        placed = [set_cell("headquarters", text("headquarters"))] if text("headquarters") else []
    return ruled(*placed, set_cell("specialties", text("specialties") or "none"))
