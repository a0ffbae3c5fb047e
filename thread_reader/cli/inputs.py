"""Commands that bring posts in by hand."""

import re
import sys
import time
import webbrowser
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grammar.inflection import counted
from thread_reader.cli.console import ask, inform, read_text, report_import, show, spinner
from thread_reader.cli.options import ConfigOption, OpenOption, RoundOption, SeenAtOption, open_game
from thread_reader.errors import UsageError, UserError
from thread_reader.files import write_bytes

if TYPE_CHECKING:
    from thread_reader.game_folder import GameFolder

app = typer.Typer()


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(help="Saved pages, zips or folders.")],
    seen_at: SeenAtOption = None,
    redate: Annotated[
        bool, typer.Option("--redate", help="Replace the time that these files were given before.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Store pages that you saved from your browser."""
    from thread_reader.closing.agenda import date_decides
    from thread_reader.importing.pages import import_pages

    if redate and not seen_at:
        raise UsageError(
            "--redate needs the right time; give it with --seen-at, or use `thread-reader pages withdraw-time`."
        )
    folder = open_game(config)
    # A Windows shell leaves *.html for the program to expand.
    matching = ((path, path.parent.glob(re.sub(r"\*+", "*", path.name)) if "*" in path.name else ()) for path in paths)
    paths = [file for path, files in matching for file in sorted(files) or [path]]
    at = folder.past_time(seen_at) if seen_at else None
    with spinner("Reading") as progress:
        result = import_pages(folder, paths, at, redate, progress)
    report_import(result)
    if result.undated:
        inform(
            f"It is not known when {counted(len(result.undated), 'page')} of these were saved, "
            "so they cannot prove a late edit. To date them, import them again with --seen-at."
        )
        if (
            sys.stdin.isatty()
            and date_decides(folder.snapshot().game)
            and (answer := ask("A verdict depends on it. When were they saved? (Enter if you do not know)"))
        ):
            undated = [path for name in result.undated if (path := Path(name)).exists()]
            report_import(import_pages(folder, undated or paths, folder.past_time(answer)))
    if result.refused:
        raise typer.Exit(1)


def _confirm_posts(folder: "GameFolder", text: str, seen_at: str | None) -> list[tuple[str, str, str]]:
    """Splits a copied page into posts, and returns the author, time and text of each that the GM confirms."""
    from thread_reader.importing.copied_page import posts_in_copy

    config = folder.config
    guesses = posts_in_copy(folder.snapshot(), text, folder.past_time(seen_at) if seen_at else folder.clock())
    if not guesses:
        raise UserError(
            "No line with a post's time was found in the copied page; "
            "paste the posts one at a time, with --author and --posted-at."
        )
    inform(
        f"Found {counted(len(guesses), 'post')}. Press Enter to accept an answer, "
        "type a better one, or give - as the author to leave a post out."
    )
    confirmed = []
    for number, guess in enumerate(guesses, 1):
        inform(f"\n{number}. {' / '.join(guess.text.splitlines()[:3])[:150]}")
        author = ask("Author", guess.author)
        if author != "-":
            guessed = f"{guess.posted_at.astimezone(config.zone):%Y-%m-%d %H:%M}" if guess.posted_at else None
            confirmed.append((author, ask("Posted at", guessed), guess.text))
    if not ask(f"\nStore {counted(len(confirmed), 'post')}? (yes or no)").lower().startswith("y"):
        raise UserError("Nothing was stored, since the posts were not confirmed.")
    return confirmed


def _store_posts(folder: "GameFolder", thread: str, posts: list[tuple[str, str, str]], seen_at: str | None) -> None:
    from thread_reader.importing.copied_page import posts_in_copy
    from thread_reader.importing.paste import PastedPost, store_pastes, strike_warnings

    dated = [PastedPost(name, folder.past_time(when), body) for name, when, body in posts]
    lines = store_pastes(folder, thread, dated, folder.past_time(seen_at) if seen_at else None)
    if len(dated) == 1 and len(posts_in_copy(folder.snapshot(), dated[0].text, folder.clock())) > 1:
        lines.append("The text seems to hold several posts. If so, `unpaste` it, and paste it again with --page.")
    for line in (*lines, *strike_warnings(post.text for post in dated)):
        inform(line)


@app.command()
def paste(
    file: Annotated[str, typer.Argument(help="A text file with what you copied; - is standard input.")],
    author: Annotated[str | None, typer.Option(help="Who wrote the post.")] = None,
    posted_at: Annotated[
        str | None, typer.Option(help='When, like "2026-02-06 17:45" in the game\'s time zone.')
    ] = None,
    page: Annotated[
        bool, typer.Option("--page", help="The text is a whole page. You confirm each post's author and time.")
    ] = False,
    dice: Annotated[bool, typer.Option("--dice", help="It is from the dice thread.")] = False,
    seen_at: SeenAtOption = None,
    config: ConfigOption = None,
) -> None:
    """Store a post, or a whole page, that you copied as text."""
    from thread_reader.importing.paste import thread_for_paste

    folder = open_game(config)
    thread = thread_for_paste(folder, "dice" if dice else "actions")
    if thread is None:
        raise UsageError('The config has no dice thread; add one with role = "dice", or leave out --dice.')
    if page and file == "-":
        raise UsageError("--page asks you questions, so it cannot also read standard input; save the text in a file.")
    text = read_text(file)
    if not text.strip():
        raise UserError("There is no text to store; copy the post into the file first.")
    posts = (
        _confirm_posts(folder, text, seen_at)
        if page
        else [(author or ask("Author"), posted_at or ask("Posted at"), text)]
    )
    if not all(name and when for name, when, _ in posts):
        raise UsageError("Nothing was stored: every post needs its author and the time of posting.")
    _store_posts(folder, thread, posts, seen_at)


@app.command()
def unpaste(
    number: Annotated[int | None, typer.Argument(help="With none, the pasted posts are listed.")] = None,
    config: ConfigOption = None,
) -> None:
    """Take back a post that you pasted."""
    from thread_reader.importing.paste import describe_pastes, take_back_paste

    folder = open_game(config)
    if number is None:
        show(
            "".join(f"{each}. {line}\n" for each, line in describe_pastes(folder).items())
            or "No post has been pasted.\n"
        )
    else:
        inform(f"Took back {take_back_paste(folder, number)}.")


def _open_page(path: Path, html: str, browser: bool) -> None:
    write_bytes(path, html.encode())
    if not (browser and webbrowser.open(path.resolve().as_uri())):
        inform(f"Open {path.resolve()} in your browser.")


@app.command()
def bookmarklet(browser: OpenOption = True) -> None:
    """Get the browser button that saves a page with its address and time."""
    from thread_reader.importing.checklist import checklist_page

    _open_page(Path("bookmarklet.html"), checklist_page("Saving pages for Thread Reader", [], None), browser)


@app.command()
def checklist(
    round_: RoundOption = None,
    downloads: Annotated[Path, typer.Option(help="Where your browser saves files.")] = Path("~/Downloads"),
    wait: Annotated[
        bool, typer.Option("--wait/--no-wait", help="Import pages as they arrive, until all are in.")
    ] = True,
    browser: OpenOption = True,
    config: ConfigOption = None,
) -> None:
    """List the round's missing and stale pages, and tick them off as you save them."""
    from thread_reader.importing.checklist import ChecklistItem, checklist_items, checklist_page
    from thread_reader.importing.pages import import_arrivals

    folder, downloads = open_game(config), downloads.expanduser()
    if wait and not downloads.is_dir():
        raise UsageError(
            f"There is no folder {downloads}; name the one where your browser saves files with --downloads."
        )
    path, started = folder.config.folder / "checklist.html", folder.clock()

    def refresh() -> tuple[str, list[ChecklistItem]]:
        snapshot = folder.snapshot()
        current = snapshot.round(round_) if snapshot.game.histories else snapshot.game.rounds[-1]
        entries = checklist_items(snapshot, current, started)
        left = [item for item in entries if not item.done and not item.optional]
        title = f"{folder.config.game.name}: pages" + (f" of round {current.number}" if snapshot.game.histories else "")
        return checklist_page(title, entries, str(downloads) if wait and left else None), left

    html, left = refresh()
    show("".join(f"{item.name} ({item.why}): {item.url}\n" for item in left))
    _open_page(path, html, browser)
    if wait and left:
        inform(f"Waiting for pages in {downloads}. Press Ctrl+C to stop.")
    while wait and left:
        time.sleep(0.5)
        arrived = import_arrivals(folder, downloads, since=started - timedelta(minutes=15))
        report_import(arrived)
        if arrived.undated:
            inform("That page has no time, so it cannot be ticked off; save it with the bookmark button.")
        if arrived.pages:
            html, left = refresh()
            write_bytes(path, html.encode())
    if not left:
        inform("Every page of the round is stored and fresh.")
