"""Commands that show the notices, a round, a post or a page."""

from datetime import UTC
from pathlib import Path
from typing import Annotated

import typer

from engine.packs import DEFAULT_PACK
from thread_reader.cli.console import inform, read_text, show, spinner
from thread_reader.cli.options import (
    ConfigOption,
    FormatOption,
    OutputOption,
    PlainFormatOption,
    RoundOption,
    SeenAtOption,
    config_path,
    format_for,
    open_game,
)
from thread_reader.errors import UsageError

app = typer.Typer()


@app.command()
def notices(form: PlainFormatOption = "text", config: ConfigOption = None) -> None:
    """List the posts that open and close the rounds, so that you can overrule one."""
    from dataclasses import asdict

    from reports.formats.render import as_json
    from thread_reader.closing.notices import listed_notices, round_to_rule_in

    snapshot = open_game(config).snapshot()
    found, when = listed_notices(snapshot), snapshot.game.setup.when
    if form == "json":
        show(as_json({"notices": [asdict(notice) for notice in found]}))
    elif not found:
        show("No post by a GM reads as a notice.\n")
    else:
        for notice in found:
            ruled = f", by ruling {notice.ruling}" if notice.ruling else ""
            show(f"{notice.code}  {notice.taken_for}{ruled}. {notice.author}, {when(notice.at)}: “{notice.words}”\n")
        inform(
            "To say that a post does so, or does not: "
            f"thread-reader ruling answer CODE yes|no --round {round_to_rule_in(snapshot)} --reason WHY"
        )


def _add_report_command(name: str, purpose: str) -> None:
    @app.command(name, help=purpose)
    def report(
        round_: RoundOption = None, form: FormatOption = None, output: OutputOption = None, config: ConfigOption = None
    ) -> None:
        from thread_reader.closing.before_posting import before_posting
        from thread_reader.closing.round_reports import round_report

        folder = open_game(config)
        with spinner("Judging the posts"):
            text = round_report(snapshot := folder.snapshot(), name, round_, format_for(form, output))
        show(text, output)
        for warning in before_posting(snapshot, round_) if name == "notes" else ():
            inform(warning)


_add_report_command("summary", "Show what needs the GM, and then each realm's turn.")
_add_report_command("edits", "Show the posts that changed after the close, before and after.")
_add_report_command("notes", "Write a note for each player, fit to be posted.")


@app.command()
def check(
    post: Annotated[str, typer.Argument(help="A file with one post as text, BBCode or HTML; - is standard input.")],
    rules: Annotated[str | None, typer.Option(help=f"The rule pack, if not {DEFAULT_PACK}.")] = None,
    player: Annotated[
        str | None, typer.Option(help="Check it as this player's draft, against their realm as players know it.")
    ] = None,
    form: PlainFormatOption = "text",
    config: ConfigOption = None,
) -> None:
    """Show how one post is read. Stores nothing, and needs a config only with --player."""
    if player is None:
        from thread_reader.check import post_report

        show(post_report(read_text(post), rules or DEFAULT_PACK, form))
    elif rules:
        raise UsageError("A player's draft is checked by the game's own rules; leave out --rules.")
    else:
        from thread_reader.site.drafts import DraftChecker

        text = read_text(post)
        show(DraftChecker(open_game(config).snapshot()).check(player, text, form))


@app.command()
def read(
    page: Annotated[Path, typer.Argument(help="A saved page of a thread.")],
    form: PlainFormatOption = "text",
    seen_at: SeenAtOption = None,
    config: ConfigOption = None,
) -> None:
    """Show the posts of one saved page. Stores nothing."""
    from thread_reader.check import page_report
    from thread_reader.config.settings import load_config
    from thread_reader.times import parse_past_time, utc_now

    path = config_path(config)
    try:
        loaded = load_config(path) if path.exists() or config else None
    except UsageError as error:
        if config:
            raise
        inform(f"{error} The page is read without it.")
        loaded = None
    if seen_at and not loaded and not any(sign in seen_at[10:] for sign in "+-Z") and seen_at.lower() != "now":
        raise UsageError(
            "With no config there is no time zone; add an offset to --seen-at, like 2026-02-06T18:00-06:00."
        )
    at = parse_past_time(seen_at, loaded.zone if loaded else UTC, utc_now()) if seen_at else None
    show(page_report(page, form, at, loaded))
