"""One post or one page, shown by itself. Needs no config and stores nothing."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from engine.rules.pack import Pack
from engine.single_post import judge_post
from engine.turns.turn_posts import unclear_quotes
from grammar.limits import MAX_CHARACTERS, TooLongError
from grammar.markup.body import Body
from grammar.markup.elements import TooDeepError
from grammar.reading import Reading, Stated
from grammar.tagged.reader import read_post
from reports.formats.render import render
from reports.gm.summary import turn_data
from thread_reader.config.rules_loading import load_rules
from thread_reader.config.settings import Config
from thread_reader.errors import UserError
from thread_reader.files import is_plain_text
from thread_reader.forums.detect import is_thread_page
from thread_reader.forums.markup import as_html, body_of, text_of
from thread_reader.importing.dating import date_page
from thread_reader.importing.saved import Unreadable, pages_in

_POST_FIELDS = ("id", "author", "author_id", "posted_at", "edited", "edited_at", "editor", "times_sure")


def _with_attribute_names(data: dict[str, Any], pack: Pack) -> dict[str, Any]:
    """Puts attributes' names in place of their ids, for people. JSON keeps the ids, whatever the house rules say."""
    scores = {pack.attribute_name(name): score for name, score in data["scores"].items()}
    actions = [action | {"attribute": pack.attribute_name(action["attribute"])} for action in data["actions"]]
    return data | {"scores": scores, "actions": actions}


def _row_name(fact: Stated, pack: Pack) -> str | None:
    """Returns the name of a fact's row, or None for one with no name of its own, like "The kingdom"."""
    name = fact.key[-1] if fact.key else None
    return None if name == f"The {pack.tables[fact.table].name.lower()}" else name


def read_pasted(text: str, pack: Pack) -> tuple[Body, Reading]:
    """Reads one post that is given as plain text, BBCode or HTML."""
    if not is_plain_text(text[:2000]):
        raise UserError("This is not a text file; copy the post into a plain .txt file.")
    if is_thread_page(text):
        raise UserError("This is a whole forum page; use `thread-reader read` on it, or copy one post into a file.")
    try:
        if len(text) > 4 * MAX_CHARACTERS:
            raise TooLongError(f"it is longer than {MAX_CHARACTERS:,} characters")
        return (body := body_of(as_html(text))), read_post(body, pack.vocabulary)
    except (TooDeepError, TooLongError) as error:
        raise UserError(f"The post cannot be read, because {error}; give only its text.") from None


def stated_facts(reading: Reading, pack: Pack) -> dict[str, Any]:
    """Returns what a check's data says of the rules, and of the facts that the post states."""
    stated = [
        {
            "about": _row_name(fact, pack),
            "name": pack.tables[fact.table].columns[fact.column].name,
            "value": fact.text,
            "after": fact.after,
        }
        for fact in reading.stated
        if not pack.tables[fact.table].columns[fact.column].internal
    ]
    return {"stated": stated, "plain_orders": pack.has_own_reader, "attribute_names": pack.attribute_names}


def render_check(data: dict[str, Any], pack: Pack, form: str) -> str:
    """Renders a check. HTML has no page around it."""
    return render("check", data if form == "json" else _with_attribute_names(data, pack), form, as_page=False)


def post_report(text: str, rules: str, form: str) -> str:
    """Renders how one post is read, by the house rules of the round in its heading, or else by the latest."""
    packs = load_rules(rules).pack()
    pack = packs.in_round(max(packs.later, default=1))
    body, reading = read_pasted(text, pack)
    if reading.round and packs.in_round(reading.round) is not pack:
        pack = packs.in_round(reading.round)
        body, reading = read_pasted(text, pack)
    data = turn_data(judge_post(reading, pack, tuple(unclear_quotes("", body, reading))))
    return render_check(data | stated_facts(reading, pack), pack, form)


def page_report(path: Path, form: str, seen_at: datetime | None, config: Config | None) -> str:
    saved, *others = pages_in(path)
    if isinstance(saved, Unreadable):
        raise saved.error
    if others:
        raise UserError(f"{path} holds several pages; unpack it and name one.")
    zone, selectors, order = (config.zone, config.selectors, config.game.date_order) if config else (None, None, None)
    dated = date_page(saved, seen_at, zone, selectors, order)
    page = dated.page
    posts = [
        {name: getattr(post, name) for name in _POST_FIELDS} | {"text": text_of(post.markup)}
        for post in page.posts
        if post.markup is not None
    ]
    seen = dated.capture.at if dated.capture.dated else None
    data = {
        "forum": page.forum,
        "thread_id": page.thread_id,
        "page": page.number,
        "pages": page.pages,
        "seen_at": seen,
        "posts": posts,
        "warning": page.warning,
    }
    return render("page", data, form, lambda moment: f"{moment.astimezone(zone or UTC):%Y-%m-%d %H:%M %Z}")
