import json
import os
import queue
import shutil
import subprocess
import time
from datetime import timedelta

import pytest

from tests.support.forum import ACTIONS, Quiet, serve
from thread_reader.importing.checklist import bookmarklet
from thread_reader.importing.saved import pages_in
from thread_reader.times import utc_now

WORKER = """
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => event.respondWith(fetch(event.request)));
"""
FIRST_VISIT = """<script>
navigator.serviceWorker.register("/worker.js");
navigator.serviceWorker.addEventListener("controllerchange", () => { location.href = "/thread" });
</script>"""
# It does what a GM does: clicks the button, and reloads when told to.
CLICK = """<script>
alert = () => fetch("/told").then(() => location.reload());
addEventListener("load", () => setTimeout(() => { location.href = %s }, 100));
</script>"""
# Everything but loopback goes to a proxy that is the test's own server, which refuses it.
OFFLINE = {"network.proxy.type": 1, "network.proxy.http": "127.0.0.1", "network.proxy.ssl": "127.0.0.1"}


@pytest.mark.parametrize("start", ["thread", "first-visit"])
def test_the_bookmarklet_saves_in_firefox_with_or_without_a_service_worker(tmp_path, forum, start):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    if not firefox and not os.environ.get("CI"):
        pytest.skip("no Firefox on PATH")
    forum.post("Zoë", "Hello")
    thread = forum.page(ACTIONS, 1).replace("</body>", CLICK % json.dumps(bookmarklet()) + "</body>")
    answers = {"/worker.js": WORKER, "/first-visit": FIRST_VISIT, "/thread": thread.replace("<base", "<i"), "/told": ""}
    told = queue.SimpleQueue()

    class Handler(Quiet):
        def do_GET(self):
            if self.path == "/told":
                told.put(True)
            self.send_response(200 if self.path in answers else 404)
            self.send_header("Content-Type", "text/javascript" if self.path.endswith(".js") else "text/html")
            self.end_headers()
            self.wfile.write(answers.get(self.path, "").encode())

    server, downloads = serve(Handler), tmp_path / "Downloads"
    downloads.mkdir()
    settings = OFFLINE | {f"network.proxy.{scheme}_port": server.server_port for scheme in ("http", "ssl")}
    settings |= {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    (tmp_path / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in settings.items()))
    base = f"http://127.0.0.1:{server.server_port}/"
    command = [firefox, "--headless", "--no-remote", "--profile", tmp_path, base + start]
    with subprocess.Popen(command, env=os.environ | {"HOME": str(tmp_path)}, stderr=subprocess.DEVNULL) as browser:
        deadline, saved = time.monotonic() + 120, []
        while not saved and told.qsize() < 3 and time.monotonic() < deadline:
            time.sleep(0.2)
            saved = [path for path in downloads.glob("*.html") if path.read_bytes().endswith(b"</html>")]
        browser.terminate()
    server.shutdown()
    server.server_close()
    assert saved and told.qsize() <= (start == "first-visit")
    [page] = pages_in(saved[0])
    assert page.url == f"{base}thread" and "Zoë" in page.html
    assert timedelta(0) <= utc_now() - page.loaded_at < timedelta(minutes=3)
