"""Signing in to a shared desk and out of it, and inviting and revoking its GMs."""

from flask import Blueprint, g, redirect, render_template, request, session, url_for
from werkzeug import Response

from thread_reader.sharing.team import LINK_TERMS, describe
from thread_reader.web.access import public, start_session, strangers_page, team
from thread_reader.web.desk import desk
from thread_reader.web.forms import done, text

pages = Blueprint("team", __name__)


@pages.route("/sign-in/<link>", methods=["GET", "POST"])
@public
def sign_in(link: str) -> Response | str | tuple[str, int]:
    """Uses the link only once its button is pressed, since chat and mail programs open links to preview them."""
    gm = team().invited(link)
    if gm and request.method != "POST":
        message = "This link signs one browser in to the GMs' desk. Use it on a device that only you use."
        return strangers_page(f"Welcome, {gm}", message, f"Sign in as {gm}")
    if gm and (secret := team().sign_ins.use_link(link)):
        team().sign_ins.sign_out(session.get("secret", ""))
        start_session(secret)
    elif not team().signed_in(session.get("secret", "")):
        message = "It has been used, has expired or was revoked. Ask a GM who is signed in for a new one."
        return strangers_page("This link no longer works", message), 403
    return redirect(url_for("queue.home"), 303)


@pages.post("/sign-out")
def sign_out() -> str:
    team().sign_ins.sign_out(session["secret"])
    session.clear()
    return strangers_page("You are signed out", "To sign in again, you need a new link.")


@pages.get("/team")
def members() -> str:
    when = desk().snapshot.game.setup.when
    listed = {gm: [describe(each, when) for each in sign_ins] for gm, sign_ins in team().members().items()}
    return render_template("team.html", members=listed, address=team().address)


@pages.post("/team/invite")
def invite() -> Response:
    link = team().invite(text("gm"), g.gm)
    return done(f"Send this link to {text('gm')} in private. {LINK_TERMS} It is not shown again.", link)


@pages.post("/team/revoke")
def revoke() -> Response:
    return done(team().revoke(text("gm")))
