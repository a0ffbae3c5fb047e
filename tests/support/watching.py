"""Runs the watcher on the test forum's clock."""

from datetime import timedelta

from thread_reader.fetching.polling import LAST_GOOD
from thread_reader.watcher.schedule import next_poll
from thread_reader.watcher.watch import Watcher


class Run:
    """Ticks the watcher on the forum's clock."""

    def __init__(self, table):
        self.table, self.said, self.polls = table, [], []
        self.watcher = Watcher(table.folder, self.said.append)

    def until(self, moment):
        forum, folder = self.table.forum, self.table.folder
        while forum.now < moment:
            self.watcher.tick()
            if (good := folder.notes.get(LAST_GOOD)) and good.at not in self.polls:
                self.polls.append(good.at)
            due = (
                next_poll(folder.snapshot(), folder.notes)
                if folder.config.polling.enabled
                else forum.now + timedelta(minutes=30)
            )
            assert due > forum.now, self.said
            forum.now = min(due, moment)

    def wait(self, **span):
        self.until(self.table.forum.now + timedelta(**span))


def rounds_config(closes, key="closes"):
    return "".join(f"[[rounds]]\nnumber = {n}\n{key} = {at:%Y-%m-%d %H:%M:%S}\n" for n, at in enumerate(closes, 1))
