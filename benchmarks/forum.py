"""The season's two threads, saved as pages with a real forum's clutter. The markup is a reconstruction."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from thread_reader.demo.forum import ForumPost, vbulletin_page

ACTIONS, DICE = 7001, 7002
PAGE_SIZE = 30
_POST = re.compile(r'(?s)(<li [^>]*id="post_(\d+)">.*?<div class="postdetails">)(.*?)(</div></div></div></li>)')


def _menu(name: str, items: int, session: str) -> str:
    links = (
        f'<li class="left"><a href="{name}.php?{session}&amp;do={name}{n}" class="siteicon_{name}" rel="nofollow">'
        f'<img src="images/site_icons/{name}{n}.png" alt="" /> {name.title()} {n}</a></li>\n'
        for n in range(items)
    )
    return f'<div class="popupmenu"><ul class="popupbody popuphover">\n{"".join(links)}</ul></div>'


def _cluttered(page: str, session: str) -> str:
    def post(found: re.Match[str]) -> str:
        facts = "".join(f"<dt>{name}</dt> <dd>{found[2]}</dd>\n" for name in ("Join Date", "Location", "Posts"))
        panel = f'<div class="userinfo">{_menu("profile", 12, session)}<dl class="userinfo_extra">{facts}</dl></div>'
        signature = (
            '<blockquote class="signature restore"><div class="signaturecontainer">Playing in <a href="showthread.php?'
            f'{session}&amp;t=12">too many games</a>.<br /><i>[Military] Attack region 1</i> is always an option.'
            "</div></blockquote>"
        )
        foot = f'<div class="postfoot">{_menu("newreply", 9, session)}</div>'
        return f"{found[1]}{panel}{found[3]}{signature}</div></div></div>{foot}</li>"

    script = "".join(f'var phrase{n} = "{session}"; vBulletin.register_control("menu{n}");\n' for n in range(120))
    return (
        _POST.sub(post, page)
        .replace("</head><body>", f"<script>{script}</script></head><body>{_menu('forumdisplay', 100, session)}")
        .replace('<div id="below_postlist">', f'<div id="below_postlist">{_menu("search", 120, session)}')
    )


class Forum:
    def __init__(self) -> None:
        self.now = datetime(2023, 1, 2, 12, tzinfo=UTC)
        self.threads: dict[int, list[ForumPost]] = {ACTIONS: [], DICE: []}
        self._members: dict[str, int] = {}
        self._last_id = 2_500_000

    def wait(self, **span: float) -> None:
        self.now += timedelta(**span)

    def post(self, thread: int, author: str, text: str) -> int:
        self.wait(minutes=17)
        self._last_id += 3
        member = self._members.setdefault(author, len(self._members) + 1)
        self.threads[thread].append(ForumPost(self._last_id, author, member, self.now, text))
        return self._last_id

    def edit(self, post: int, old: str, new: str, silent: bool = False) -> None:
        self.wait(minutes=17)
        posts = self.threads[ACTIONS]
        index = next(index for index, each in enumerate(posts) if each.id == post)
        if old not in posts[index].bbcode:
            raise ValueError(f"post {post} does not say “{old}”")
        text, marker = posts[index].bbcode.replace(old, new, 1), posts[index].edited_at if silent else self.now
        posts[index] = replace(posts[index], bbcode=text, edited_at=marker)

    def page(self, thread: int, number: int) -> str:
        page = vbulletin_page(thread, "The Long Season", self.threads[thread], number, PAGE_SIZE, self.now)
        return _cluttered(page, f"s={int(self.now.timestamp()):032x}")

    def save(self, folder: Path, since: datetime | None = None, only: int | None = None) -> Path:
        """Saves the pages from the last post before `since` on, as a GM would for one round; by default all."""
        folder.mkdir(parents=True)
        for thread, posts in self.threads.items():
            if only not in (None, thread):
                continue
            earlier = sum(post.at < since for post in posts) if since else 0
            for number in range(max(0, earlier - 1) // PAGE_SIZE + 1, -(-len(posts) // PAGE_SIZE) + 1):
                (folder / f"{thread}-{number:03}.html").write_text(self.page(thread, number), "utf-8")
        return folder
