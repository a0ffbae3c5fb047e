import threading
import time
from queue import Queue

from tests.support.games import turn
from thread_reader.watcher.running import BackgroundWatcher
from thread_reader.watcher.watch import HEARTBEAT, Watcher


def test_it_starts_before_there_is_a_config_and_takes_one_up_on_a_restart(live, forum):
    live.open(1)
    forum.post("Ann", turn("[Mil] Raise a unit"))
    path, said = live.home / "config.toml", Queue()
    config = path.read_text()
    path.unlink()
    watcher = BackgroundWatcher(path, said.put, lambda: forum.now)
    try:
        watcher.start()
        for _ in range(6000):
            if watcher.health().problem:
                break
            time.sleep(0.01)
        assert (watcher.health().state, watcher.health().problem) == ("waiting", "The game is not set up yet.")
        path.write_text(config)
        other = threading.Thread(target=watcher.restart)
        other.start()
        other.join()
        assert said.get(timeout=60) == "2 new or changed posts."
        health = watcher.health()
        assert (health.state, health.problem) == ("watching", None)
    finally:
        watcher.stop()
    watcher.stop()
    assert watcher.health().state == "stopped" and live.folder.notes.get(HEARTBEAT) is None


def test_a_stop_ends_a_long_poll_at_the_next_page(live, forum):
    for _ in range(20):
        forum.post("Ann", "Hello")
    said = []
    watcher = Watcher(live.folder, said.append)
    forum.before_reply = lambda _: watcher.stopping.set()
    watcher.tick()
    assert (len(live.folder.snapshot().game.histories), said) == (5, [])
