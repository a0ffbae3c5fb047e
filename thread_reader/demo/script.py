"""Plays a file of `games`: its `name`, `gm`, `[[posts]]` (thread 411 is the dice) and `[[steps]]`, in order.

A step has a `round`, and one of:

    save = TIME                        save the threads' pages as they were then, and import them
    sheet = "CSV"                      import tables, stacked under their titles
    map = "FILE", points, legend       import a picture that lies beside this module
    settle = "waive", player = ...     settle that player's items in the queue
    rule = "found", terms = {...}      any other ruling, by the name and the arguments of its method of RulingMaker
    answer = { words = "option" }      answer the questions that hold these words
    roll = { words = 7 }, at = TIME    post the owed rolls whose labels hold these words, with what their dice show
    roll = {...}, privately = true     the same, typed in
    narrate = { words = "text" }       fill the closer's gaps that hold these words
    reply = { words = "text" }         write the private answers that hold these words, and mark them as given
    finalize = true
    show = "summary", parts = {...}    print these parts of one of the four reports; see `excerpt`
    desk = true                        where the game stands when it is opened on the desk
"""

from collections.abc import Iterator
from datetime import datetime
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit

from grammar.reading import Roll
from reports.gm.summary import summary_report
from thread_reader.closing.closers import narration
from thread_reader.closing.finalizing import finalize
from thread_reader.closing.narrating import narrate
from thread_reader.closing.round_reports import round_report
from thread_reader.demo.excerpts import excerpt
from thread_reader.demo.forum import BASE, ForumPost, vbulletin_page
from thread_reader.game_folder import GameFolder
from thread_reader.importing.pages import import_pages
from thread_reader.messages.answers import find_answer, mark_given, round_answers, write_answer
from thread_reader.rulings import RulingMaker
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput

_PAGE_SIZE = 8
_DICE = 411
_CAPTIONS = {
    "notes": "1. NOTES FOR PLAYERS. While round {} is open, they learn of mistakes in time to fix them.",
    "summary": "2. THE GM'S SUMMARY. When round {} closes, the turns are worked out and the doubts are listed.",
    "edits": "3. LATE EDITS. The GM sees what was [-removed-] and {{+added+}} after round {} closed.",
    "closer": "4. THE CLOSER. Once the GM has ruled, the post with the results of round {} is drafted.",
}
Step = dict[str, Any]


class Script:
    def __init__(self, home: Path, rules: str, game: dict[str, Any]) -> None:
        self.home, self.gm, self.posts, self.steps = home, game["gm"], game["posts"], game["steps"]
        roles = {post["thread"]: "dice" if post["thread"] == _DICE else "actions" for post in self.posts}
        config = {
            "game": {"name": game["name"], "rules": rules, "gms": [self.gm], "timezone": "America/New_York"},
            "threads": [
                {"url": f"{BASE}showthread.php?{thread}-thread", "role": role} for thread, role in roles.items()
            ],
            "polling": {"enabled": False},
        }
        (home / "config.toml").write_text(tomlkit.dumps(config | game.get("config", {})), "utf-8")
        self.folder = GameFolder.open(home / "config.toml")

    def _posts_at(self, thread: int, now: datetime) -> Iterator[ForumPost]:
        members = list(dict.fromkeys(post["author"] for post in self.posts))
        for post in sorted((p for p in self.posts if p["thread"] == thread and p["at"] <= now), key=lambda p: p["at"]):
            text, marker = post["text"], None
            for edit in (edit for edit in post.get("edits", ()) if edit["at"] <= now):
                text, marker = text.replace(edit["old"], edit["new"]), marker if edit.get("silent") else edit["at"]
            yield ForumPost(post["id"], post["author"], members.index(post["author"]) + 1, post["at"], text, marker)

    def _maker(self, step: Step) -> RulingMaker:
        return RulingMaker(self.folder, step["round"], None, step.get("reason", "Part of the demo."))

    def save(self, step: Step) -> None:
        now = step["save"]
        saved = self.home / "pages" / f"{now:%Y-%m-%d %H%M}"
        saved.mkdir(parents=True)
        for thread in (int(thread.id) for thread in self.folder.config.settings.threads):
            posts = list(self._posts_at(thread, now))
            for number in range(1, -(-len(posts) // _PAGE_SIZE) + 1):
                page = vbulletin_page(thread, self.folder.config.game.name, posts, number, _PAGE_SIZE, now)
                (saved / f"{thread}-{number}.html").write_text(page, "utf-8")
        for refused in import_pages(self.folder, [saved], now).refused:
            raise refused.error

    def sheet(self, step: Step) -> None:
        path = self.home / f"tables for round {step['round']}.csv"
        path.write_text(step["sheet"], "utf-8")
        store_plan(self.folder, plan_import(self.folder, SheetInput(path.read_bytes(), path.name), step["round"]))

    def map(self, step: Step) -> None:
        from thread_reader.maps.importing import import_map
        from thread_reader.maps.points import Mark

        marks = [Mark(region, (x, y)) for region, (x, y) in step["points"].items()]
        import_map(
            self.folder, step["map"], files(__package__).joinpath(step["map"]).read_bytes(), marks, step["legend"]
        )

    def settle(self, step: Step) -> None:
        maker, snapshot = self._maker(step), self.folder.snapshot()
        for item in summary_report(snapshot.judged(step["round"]), snapshot.context)["needs_gm"]:
            if item["player"] == step["player"]:
                maker.settle_item(item["key"], step["settle"])

    def rule(self, step: Step) -> None:
        getattr(self._maker(step), step["rule"])(**step["terms"])

    def answer(self, step: Step) -> None:
        for words, option in step["answer"].items():
            maker = self._maker(step)
            maker.answer(next(asked.code for asked in maker.lookup.judged.questions if words in asked.text), option)

    def roll(self, step: Step) -> None:
        maker, lines = self._maker(step), []
        for words, shown in step["roll"].items():
            roll = next(roll for roll in maker.lookup.judged.rolls_owed if words in roll.label)
            if "privately" in step:
                maker.enter_roll(roll.code, dice=shown)
            lines.append(
                f"{roll.label} ({roll.code}): ({Roll(roll.dice, roll.modifier, None)})[[b]{shown + roll.modifier}[/b]]"
            )
        if "privately" in step:
            return
        taken = {post["id"] for post in self.posts}
        number = next(n for n in count(max(p["id"] for p in self.posts if p["at"] <= step["at"])) if n not in taken)
        self.posts.append(
            {"thread": _DICE, "id": number, "author": self.gm, "at": step["at"], "text": "\n".join(lines)}
        )

    def narrate(self, step: Step) -> None:
        gaps = narration(self.folder.snapshot(), step["round"]).gaps
        for words, text in step["narrate"].items():
            narrate(self.folder, step["round"], next(g.code for g in gaps if words in (g.within or g.draft)), text)

    def reply(self, step: Step) -> None:
        snapshot, number = self.folder.snapshot(), step["round"]
        for words, text in step["reply"].items():
            code = next(a.code for a in round_answers(self.folder, snapshot, number).answers if words in a.text())
            write_answer(self.folder, snapshot, number, code, text)
            mark_given(self.folder, find_answer(self.folder, snapshot, number, code))

    def finalize(self, step: Step) -> None:
        finalize(self.folder, step["round"], None, confirmed=True)

    def show(self, step: Step) -> str:
        report = round_report(self.folder.snapshot(), step["show"], step["round"], "text")
        return excerpt(_CAPTIONS[step["show"]].format(step["round"]), report, step["parts"])

    def play(self, for_desk: bool, to_the_end: bool) -> Iterator[str]:
        inputs = (self.save, self.sheet, self.map)
        handlers = (*inputs, self.settle, self.rule, self.answer, self.roll, self.narrate, self.reply, self.finalize)
        if not for_desk:
            yield f"“{self.folder.config.game.name}” is an invented game. Here are parts of its reports.\n\n"
        last_shown = max(index for index, step in enumerate(self.steps) if "show" in step)
        for step in self.steps if to_the_end or for_desk else self.steps[: last_shown + 1]:
            if for_desk and "desk" in step:
                return
            if "show" in step and not for_desk:
                yield self.show(step)
            for handle in (handle for handle in handlers if handle.__name__ in step):
                handle(step)
