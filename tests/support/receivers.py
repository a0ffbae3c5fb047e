"""A webhook and a mail server on loopback, which keep what they are sent."""

import json
from contextlib import contextmanager
from email import message_from_bytes
from email.policy import default
from socketserver import StreamRequestHandler

from tests.support.forum import Quiet, serve


@contextmanager
def _receiver(handler):
    server = serve(handler)
    server.received, server.works, server.tries, server.on_request = [], True, 0, lambda: None
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


class _Hook(Quiet):
    def do_POST(self):
        server = self.server
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"]
        server.tries += 1
        server.on_request()
        server.received += [message] * server.works
        self.send_response(200 if server.works else 500)
        self.end_headers()


class _Mail(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 here\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(message_from_bytes(data, policy=default))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


@contextmanager
def webhook():
    with _receiver(_Hook) as server:
        server.url = f"json://127.0.0.1:{server.server_port}/s3cret"
        yield server


@contextmanager
def mail_server():
    with _receiver(_Mail) as server:
        server.url = f"mailto://127.0.0.1:{server.server_port}?from=reader@example.org&to=to@example.org&mode=insecure"
        yield server
