"""Commands that list the stored pages and correct them."""

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from thread_reader.cli.console import inform, show
from thread_reader.cli.options import ConfigOption, GmOption, PlainFormatOption, open_game
from thread_reader.errors import UserError

if TYPE_CHECKING:
    from thread_reader.stored_pages.listing import ListedCopy

app = typer.Typer(help="List the stored pages, correct a time of saving, or take a page back.", no_args_is_help=True)

Numbers = Annotated[list[int] | None, typer.Argument(metavar="[COPY]...", help="As `pages list` numbers them.")]
Batch = Annotated[int | None, typer.Option("--batch", help="All the copies that were brought in together.")]


def _copy_line(copy: "ListedCopy", when: Callable[[datetime], str]) -> str:
    if copy.seen_at is None or copy.first_seen_at is None:
        time = "undated"
    elif copy.loads > 1:
        time = f"read {copy.loads} times, from {when(copy.first_seen_at)} to {when(copy.seen_at)}"
    else:
        time = f"{'read' if copy.route == 'poll' else 'saved'} {when(copy.seen_at)}"
    doubt = ("confirmed" if copy.doubt.confirmed else "in doubt, so counted as undated") if copy.doubt else None
    facts = filter(None, (time, doubt, "TAKEN BACK" if copy.taken_back else None))
    return f"  {copy.id}. {copy.what}{f' ({copy.file})' if copy.file else ''}: {'; '.join(facts)}\n"


@app.command("list")
def list_(form: PlainFormatOption = "text", config: ConfigOption = None) -> None:
    """Show every stored copy of a page, with its time."""
    from dataclasses import asdict

    from reports.formats.render import as_json
    from thread_reader.stored_pages.listing import by_batch, listed_copies

    folder = open_game(config)
    snapshot = folder.snapshot()
    copies, when = listed_copies(folder, snapshot), snapshot.game.setup.when
    if form == "json":
        show(as_json({"copies": [asdict(copy) for copy in copies]}))
        return
    for batch, together in by_batch(copies).items():
        brought = f", brought in {when(together[0].brought_at)}" if together[0].brought_at else ""
        show(f"Batch {batch}{brought}\n" if batch else "Read from the forum\n")
        show("".join(_copy_line(copy, when) for copy in together))
        for doubt in dict.fromkeys(copy.doubt for copy in together if copy.doubt and not copy.doubt.ruling):
            show(f"  The time is in doubt, since {doubt.reason}.\n")
    if copies:
        inform("To change one: thread-reader pages set-time | withdraw-time | confirm-time | take-back | put-back")
    else:
        show("No page is stored.\n")


@app.command()
def set_time(
    seen_at: Annotated[str, typer.Option("--seen-at", help='When the pages were loaded, like "2026-02-06 18:20".')],
    numbers: Numbers = None,
    batch: Batch = None,
    config: ConfigOption = None,
) -> None:
    """Give copies the right time, in place of any that they had."""
    from thread_reader.stored_pages import changing

    folder = open_game(config)
    at = folder.past_time(seen_at)
    inform("\n".join(changing.set_time(folder, changing.CopySelection(numbers or (), batch), at)))


@app.command()
def withdraw_time(numbers: Numbers = None, batch: Batch = None, config: ConfigOption = None) -> None:
    """Say that you do not know when copies were saved."""
    from thread_reader.stored_pages import changing

    inform("\n".join(changing.withdraw_time(open_game(config), changing.CopySelection(numbers or (), batch))))


@app.command()
def confirm_time(
    numbers: Numbers = None, batch: Batch = None, gm: GmOption = None, config: ConfigOption = None
) -> None:
    """Stand by a time that is in doubt, for every copy that has it."""
    from engine.gm_requests import YES
    from thread_reader.cli.rulings import report_ruling
    from thread_reader.closing.notices import round_to_rule_in
    from thread_reader.rulings import RulingMaker
    from thread_reader.store.copies import load_copies
    from thread_reader.stored_pages.changing import CopySelection

    folder = open_game(config)
    snapshot = folder.snapshot()
    chosen = CopySelection(numbers or (), batch).among(folder.database.read(load_copies))
    if not (doubted := sorted({copy.at for copy in chosen if copy.dated} & snapshot.game.undated_times)):
        raise UserError("Nothing was changed: no time of these copies is in doubt.")
    maker = RulingMaker(folder, round_to_rule_in(snapshot), gm, "The pages were loaded then.", snapshot)
    for at in doubted:
        report_ruling(maker.answer(snapshot.game.doubted_times[at].code, YES), maker)


@app.command()
def take_back(numbers: Numbers = None, batch: Batch = None, config: ConfigOption = None) -> None:
    """Leave copies out of the evidence. They are kept, and can be put back."""
    from thread_reader.stored_pages import changing

    inform("\n".join(changing.take_back(open_game(config), changing.CopySelection(numbers or (), batch))))


@app.command()
def put_back(numbers: Numbers = None, batch: Batch = None, config: ConfigOption = None) -> None:
    """Count copies again that were taken back."""
    from thread_reader.stored_pages import changing

    inform("\n".join(changing.put_back(open_game(config), changing.CopySelection(numbers or (), batch))))
