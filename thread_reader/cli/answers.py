"""Commands for the private answers to investigations, secret actions and secret defences."""

from typing import Annotated, Literal

import typer

from thread_reader.cli.console import inform, read_text, show
from thread_reader.cli.options import (
    ConfigOption,
    PlainFormatOption,
    RoundOption,
    WordsArgument,
    WordsFileOption,
    open_game,
)
from thread_reader.errors import UsageError

app = typer.Typer()
Code = Annotated[str, typer.Argument(help="The answer's five letters, as `answers` shows them.")]


@app.callback(invoke_without_command=True)
def answers(
    context: typer.Context, round_: RoundOption = None, form: PlainFormatOption = "text", config: ConfigOption = None
) -> None:
    """Draft private answers to investigations and secrets. The list is for you alone."""
    from reports.formats.render import render
    from thread_reader.messages.answers import round_answers

    context.obj = config
    if context.invoked_subcommand and round_ is not None:
        raise UsageError(f"Put --round after “{context.invoked_subcommand}”.")
    if not context.invoked_subcommand:
        folder = open_game(config)
        snapshot = folder.snapshot()
        show(render("answers", round_answers(folder, snapshot, round_), form, snapshot.game.setup.when))


@app.command()
def write(
    code: Code,
    text: WordsArgument = None,
    file: WordsFileOption = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take your words out.")] = False,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Put your own words in an answer."""
    from thread_reader.messages.answers import write_answer

    if sum((text is not None, file is not None, clear)) != 1:
        raise UsageError('Give one of: "your words", --file or --clear.')
    words = read_text(str(file or "-")) if file or text == "-" else text or ""
    if not (words.strip() or clear):
        raise UsageError("The text is empty; use --clear to take your words out.")
    folder = open_game(config)
    write_answer(folder, folder.snapshot(), round_, code, words)
    inform("Your words are taken out." if clear else "Your words are saved. Nothing was sent.")


@app.command("show")
def show_one(
    code: Code,
    form: Annotated[Literal["text", "bbcode", "markdown"], typer.Option("--format", case_sensitive=False)] = "text",
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Print only the message, to copy into a private message to its player."""
    from thread_reader.messages.answers import find_answer

    folder = open_game(config)
    answer = find_answer(folder, folder.snapshot(), round_, code)
    show(answer.text(form) + "\n")
    if answer.waits_for:
        inform(f"This is not finished: it waits for {answer.waits_for}.")


@app.command()
def send(code: Code, round_: RoundOption = None, config: ConfigOption = None) -> None:
    """Send an answer to its player's own address, and never to the shared channel."""
    from thread_reader.messages.answers import find_answer, send_answer

    folder = open_game(config)
    snapshot = folder.snapshot()
    answer = find_answer(folder, snapshot, round_, code)
    inform(f"Sent to {answer.player}'s {send_answer(folder, snapshot, answer)}.")


@app.command()
def given(code: Code, round_: RoundOption = None, config: ConfigOption = None) -> None:
    """Record that you have copied an answer to its player."""
    from thread_reader.messages.answers import find_answer, mark_given

    folder = open_game(config)
    answer = find_answer(folder, folder.snapshot(), round_, code)
    mark_given(folder, answer)
    inform(f"The answer to {answer.player} is marked as given.")
