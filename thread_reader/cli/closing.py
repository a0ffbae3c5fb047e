"""Commands that end a round: the closer, the GM's text in it, and finalizing."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from grammar.inflection import counted
from thread_reader.cli.console import ask, inform, read_text, show, spinner
from thread_reader.cli.options import (
    ConfigOption,
    FormatOption,
    GmOption,
    OutputOption,
    PlainFormatOption,
    RoundOption,
    WordsArgument,
    WordsFileOption,
    config_path,
    format_for,
    open_game,
)
from thread_reader.errors import UsageError, UserError

app = typer.Typer()


def _chosen_posts(parts: list[str], part: int | None) -> str:
    """Returns the post that --part asks for, or else all of them, with a row of scissors above each."""
    if part is not None and part > len(parts):
        raise UsageError(f"There is no part {part}; this takes {counted(len(parts), 'post')}.")
    if part is not None or len(parts) == 1:
        return parts[(part or 1) - 1]
    inform(f"This takes {len(parts)} posts. Copy what stands between the rows of scissors, or use --part N.")
    return "\n".join(f"8<-------- post {n} of {len(parts)} --------\n\n{text}" for n, text in enumerate(parts, 1))


@app.command()
def closer(
    round_: RoundOption = None,
    form: FormatOption = None,
    output: OutputOption = None,
    frame: Annotated[
        Literal["closer", "notice", "opener"],
        typer.Option("--as", case_sensitive=False, help="The closer, the closing notice, or the next round's opener."),
    ] = "closer",
    part: Annotated[int | None, typer.Option(min=1, help="Only this post of a long closer, in BBCode.")] = None,
    whole: Annotated[bool, typer.Option("--whole", help="Do not split long BBCode into posts.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier draft of the closer.")] = False,
    config: ConfigOption = None,
) -> None:
    """Draft the round's closer."""
    from thread_reader.closing.closers import closer_parts, closer_report, closer_warnings, narration
    from thread_reader.maps.views import map_for_closer

    if output and output.exists() and not force:
        raise UserError(
            f"{output} exists, and may hold your own text; choose another name, or add --force to replace it."
        )
    form = format_for(form or ("bbcode" if part else None), output)
    if part and (whole or form != "bbcode"):
        raise UsageError("Only BBCode is split into posts; use --part without --whole or another --format.")
    folder = open_game(config)
    with spinner("Judging the posts"):
        snapshot = folder.snapshot()
        text = closer_report(snapshot, round_, form, frame)
    if form == "bbcode" and not whole:
        text = _chosen_posts(closer_parts(snapshot, round_, frame), part)
    show(text, output)
    for warning in closer_warnings(snapshot, round_, frame):
        inform(warning)
    if frame != "notice" and (drawn := map_for_closer(snapshot, round_)):
        inform(f"For a map to post with it, run: thread-reader map draw --round {drawn.round}")
    if frame != "notice" and (gaps := narration(snapshot, round_, frame).gaps):
        example = f'thread-reader narrate {gaps[0].code} "Your words"'
        if round_ is not None:
            example += f" --round {round_}"
        inform(f"{counted(len(gaps), 'gap')} to fill, as in: {example}")


@app.command()
def narrate(
    code: Annotated[
        str | None, typer.Argument(help="Of a gap, a sentence or a section. Leave out to list all.")
    ] = None,
    text: WordsArgument = None,
    file: WordsFileOption = None,
    source: Annotated[str | None, typer.Option("--from", help="Move your text from this code.")] = None,
    add: Annotated[bool, typer.Option("--add", help="Put the words after the sentence or section.")] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Leave the gap, sentence or section out.")] = False,
    instead: Annotated[bool, typer.Option("--instead", help="Put the words in place of a section's results.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Go back to the draft.")] = False,
    round_: RoundOption = None,
    form: PlainFormatOption = "text",
    config: ConfigOption = None,
) -> None:
    """Put your own text in the closer. It survives every redraft."""
    from reports.closer.narration import LEFT_OUT
    from reports.closer.parts import INSTEAD
    from reports.formats.render import render
    from thread_reader.closing import closers, narrating

    if sum((text is not None, file is not None, source is not None, drop, clear)) != (code is not None):
        raise UsageError('Give a code and then one of: "your words", --file, --from, --drop or --clear.')
    if text and text.lower().endswith((".txt", ".md", ".bbcode")) and len(text) < 250 and Path(text).is_file():
        raise UsageError(f"{text} is a file; to use what it holds, put --file before it.")
    folder = open_game(config)
    if code is None:
        show(render("narration", closers.narration(folder.snapshot(), round_), form))
        return
    if clear:
        number = narrating.clear_narration(folder, round_, code, add)
    elif source is not None:
        number = narrating.move_narration(folder, round_, source, code, add)
    elif drop:
        number = narrating.narrate(folder, round_, code, LEFT_OUT)
    else:
        words = read_text(str(file or text)) if file or text == "-" else str(text)
        number = narrating.narrate(folder, round_, code + INSTEAD if instead and not add else code, words, add)
    inform(f"Round {number}: {code.upper()} {'is cleared' if clear else 'is left out' if drop else 'has your text'}.")


@app.command()
def templates(config: ConfigOption = None) -> None:
    """Write out the templates of the closer and the notes, for you to edit."""
    from thread_reader.closing.templates import templates_folder, write_templates
    from thread_reader.config.settings import load_config

    game = load_config(config_path(config))
    written = ", ".join(path.name for path in write_templates(game))
    inform(
        f"Wrote {written} in {templates_folder(game)}. Delete those that you do not change."
        if written
        else f"{templates_folder(game)} has them all, and none was replaced. Delete one to get its default again."
    )


@app.command()
def finalize(
    round_: Annotated[int | None, typer.Option("--round", min=0, help="By default, the next that is due.")] = None,
    gm: GmOption = None,
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead even if something is undecided.")] = False,
    config: ConfigOption = None,
) -> None:
    """Freeze a closed round's results and tables."""
    from thread_reader.closing import finalizing
    from thread_reader.rulings import ruling_gm

    folder = open_game(config)
    gm = ruling_gm(folder, gm)
    with spinner("Judging the posts"):
        snapshot = folder.snapshot()
        number = finalizing.round_to_finalize(snapshot, round_)
        items = finalizing.undecided(snapshot, number)
    if items:
        show(f"Still undecided in round {number} ({len(items)}):\n")
        for item in items:
            who = f"{item.player}: " if item.player else ""
            code = f" ({item.code})" if item.code else ""
            show(f"  - {who}{item.text}{code}\n")
        show("A finding stands as it is, and an undecided outcome stays unknown.\n")
        yes = yes or ask("Finalize all the same?", "no").lower() in ("y", "yes")
    inform(f"Round {finalizing.finalize(folder, number, gm, yes, snapshot)} is finalized.")


@app.command()
def reopen(
    round_: Annotated[int | None, typer.Option("--round", min=0, help="By default, the last finalized.")] = None,
    gm: GmOption = None,
    config: ConfigOption = None,
) -> None:
    """Undo `finalize`, to rule on a round again. Players get no more time by it."""
    from thread_reader.closing import finalizing

    number = finalizing.reopen(open_game(config), round_, gm)
    inform(f"Round {number} is no longer finalized, and is judged afresh. Finalize it again when you are done.")
