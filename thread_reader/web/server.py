"""Runs the desk on loopback, with the watcher beside it."""

import logging
import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from waitress.server import BaseWSGIServer, create_server

from thread_reader.errors import UserError
from thread_reader.watcher.running import BackgroundWatcher
from thread_reader.web.app import MAX_UPLOAD, create_app
from thread_reader.web.desk import Desk

USUAL_PORT = 8642
# Enough that slow work, and a few tabs that wait for it, leave some free.
_THREADS = 12


def listening(desk: Desk, port: int | None) -> BaseWSGIServer:
    """Returns a server on the port. With none, it takes the usual one, or any free one if a second game has that."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = create_app(desk)
    for candidate in (USUAL_PORT, 0) if port is None else (port,):
        with suppress(OSError):
            # On Windows, the socket that waitress would open may take a port that another desk is using.
            bound = socket.create_server(("127.0.0.1", candidate))
            # Twice the limit, so that a large upload gets our message and not the server's.
            server = create_server(app, sockets=[bound], max_request_body_size=2 * MAX_UPLOAD, threads=_THREADS)
            if isinstance(server, BaseWSGIServer):
                return server
    raise UserError(f"Port {port} cannot be used, most likely because another program has it; leave --port out.")


def serve(config_path: Path, port: int | None, watch: bool, browser: bool, log: Callable[[str], None]) -> None:
    """Runs until interrupted."""
    watcher = BackgroundWatcher(config_path, log) if watch else None
    server = listening(Desk(config_path, watcher), port)
    address = f"http://127.0.0.1:{server.getsockname()[1]}/"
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
