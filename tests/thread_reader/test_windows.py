import mimetypes
import re
import socket
from pathlib import Path

import pytest

from tests.support.paths import ROOT
from thread_reader import UserError
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk
from thread_reader.web.server import listening


def test_a_second_desk_cannot_take_the_first_ones_port(tmp_path, monkeypatch):
    if hasattr(socket, "SO_REUSEPORT"):
        # What waitress asks for means this on Windows.
        monkeypatch.setattr(
            "waitress.wasyncore.dispatcher.set_reuse_addr",
            lambda server: server.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1),
        )
    first = listening(Desk(tmp_path / "config.toml"), 0)
    try:
        with pytest.raises(UserError, match="another program"):
            listening(Desk(tmp_path / "config.toml"), int(first.getsockname()[1]))
    finally:
        first.close()


@pytest.mark.parametrize(("suffix", "kind"), [(".js", "text/javascript"), (".css", "text/css")])
def test_the_desks_files_keep_their_types_whatever_the_registry_says(tmp_path, suffix, kind):
    mimetypes.add_type("text/plain", suffix)
    app = create_app(Desk(tmp_path / "config.toml"))
    name = next(Path(app.static_folder).glob(f"*{suffix}")).name
    with app.test_client().get(f"/static/{name}") as response:
        assert response.mimetype == kind


@pytest.mark.parametrize("name", ["Thread Reader.bat", "Thread Reader.command"])
def test_a_launcher_asks_for_a_python_that_ci_tries(name):
    version = re.search(r"uv run .*--python (\S+)", (ROOT / name).read_text())[1]
    assert f"python={version}\n" in (ROOT / ".ci/run").read_text()
