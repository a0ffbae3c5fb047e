"""Runs the desk on loopback, with the watcher beside it."""

import logging
import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from waitress.server import BaseWSGIServer, create_server

from engine.remedies import for_desk
from thread_reader.errors import UserError
from thread_reader.remedies import stored_for_desk
from thread_reader.sharing.team import LINK_TERMS, Team
from thread_reader.watcher.running import BackgroundWatcher
from thread_reader.web.app import MAX_UPLOAD, create_app
from thread_reader.web.desk import Desk
from thread_reader.web.public_site import PUBLIC_THREADS

USUAL_PORT = 8642
# Enough that slow work, and a few tabs that wait for it, leave some free.
_THREADS = 12
# A shared desk has threads to spare for all the strangers who may wait. Windows can watch 512 sockets.
_SHARED = {"threads": _THREADS + PUBLIC_THREADS, "connection_limit": 480, "url_scheme": "https"}


def listening(desk: Desk, port: int | None) -> BaseWSGIServer:
    """Returns a server on the port. With none, it takes the usual one, or any free one if a second game has that."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = create_app(desk)
    options = _SHARED if desk.team else {"threads": _THREADS}
    for candidate in (USUAL_PORT, 0) if port is None else (port,):
        with suppress(OSError):
            # On Windows, the socket that waitress would open may take a port that another desk is using.
            bound = socket.create_server(("127.0.0.1", candidate))
            # Twice the limit, so that a large upload gets our message and not the server's.
            server = create_server(app, sockets=[bound], max_request_body_size=2 * MAX_UPLOAD, **options)
            if isinstance(server, BaseWSGIServer):
                return server
    remedy = "give another with --port, and point your proxy there" if desk.team else "leave --port out"
    raise UserError(f"Port {port} cannot be used, most likely because another program has it; {remedy}.")


def _tell_of_sharing(team: Team, local: str, log: Callable[[str], None]) -> str:
    """Says where a shared desk is, with a link for the first GM if nobody is signed in. Returns what to open."""
    log(f"Point your tunnel or proxy at {local}")
    log(f"The desk is at {team.address}/ and the players' site at {team.address}/public/")
    members, link = team.members(), None
    if not any(each.kind == "browser" for sign_ins in members.values() for each in sign_ins):
        link = team.invite(first := next(iter(members)))
        log(f"Sign in as {first} with this link. {LINK_TERMS}\n{link}")
    log("For a new link, or one for another GM: thread-reader team invite NAME")
    return link or team.address


def serve(
    config_path: Path, port: int | None, watch: bool, browser: bool, log: Callable[[str], None], share: str | None
) -> None:
    """Runs until interrupted. `share` is the address of the tunnel or proxy through which others reach the desk."""
    team = None if share is None else Team(config_path, share)
    watcher = BackgroundWatcher(config_path, lambda text: log(stored_for_desk(for_desk(text)))) if watch else None
    # A proxy knows one port, so a shared desk does not move to a free one.
    server = listening(Desk(config_path, watcher, team=team), USUAL_PORT if team and port is None else port)
    address = f"http://127.0.0.1:{server.getsockname()[1]}/"
    if team:
        address = _tell_of_sharing(team, address, log)
    else:
        log(f"The desk is at {address}")
    log("Keep this window open while you use it. Press Ctrl+C to stop.")
    try:
        if watcher:
            watcher.start()
        if browser:
            webbrowser.open(address)
        server.run()
    finally:
        server.close()
        if watcher:
            watcher.stop()
