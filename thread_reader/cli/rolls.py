"""Commands for the rolls that the GM owes."""

from typing import Annotated

import typer

from thread_reader.cli.rulings import tell_ruling
from thread_reader.cli.shared import (
    ConfigOption,
    GmOption,
    PlainFormat,
    PlainFormatOption,
    RoundOption,
    count,
    open_game,
    show,
    tell,
)
from thread_reader.errors import UsageError

app = typer.Typer()


@app.command()
def rolls(
    context: typer.Context,
    round_: RoundOption = None,
    form: PlainFormatOption = PlainFormat.TEXT,
    config: ConfigOption = None,
) -> None:
    """List the rolls that you owe, ready for the dice thread."""
    from reports.formats.render import as_json, render
    from thread_reader.rulings.dice import owed_rolls

    owed = owed_rolls(open_game(context, config).snapshot(), round_)
    if form is PlainFormat.JSON:
        show(as_json(owed))
        return
    # Standard output holds only what may be posted, so that a private roll is never piped or copied with it.
    show(owed["post"])
    tell("\n" * bool(owed["post"]) + render("rolls", owed, form).rstrip())


@app.command()
def roll(
    context: typer.Context,
    code: Annotated[str, typer.Argument(help='The five letters that `rolls` shows, or "all".')],
    dice: Annotated[int | None, typer.Option("--dice", help="You rolled it: what the dice alone showed.")] = None,
    total: Annotated[int | None, typer.Option("--total", help="You rolled it: the dice plus the modifier.")] = None,
    score: Annotated[int | None, typer.Option("--score", help="The score that the roll lacks, if any.")] = None,
    reason: Annotated[str | None, typer.Option("--reason", help="A note for the record.")] = None,
    gm: GmOption = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Have a roll that you owe rolled and recorded, or type its result."""
    from thread_reader.rulings import ROLLED, TYPED, RulingMaker

    typed, everything = dice is not None or total is not None, code.casefold() == "all"
    if everything and (typed or score is not None):
        raise UsageError("--dice, --total and --score are for one roll; give its code in place of “all”.")
    bench = RulingMaker(open_game(context, config), round_, gm, reason or (TYPED if typed else ROLLED))
    if not everything:
        tell_ruling(bench.enter_roll(code, dice, total, score) if typed else bench.roll(code, score), bench)
        tell("More rolls may follow from it; see `thread-reader rolls`.")
        return
    for ruling in bench.roll_all():
        tell_ruling(ruling, bench)
    judged = bench.lookup.judged
    if not judged.closed:
        tell(f"Round {bench.number} is still open, and no roll is owed until it closes.")
    elif judged.rolls_owed:
        tell(f"Still owed, for lack of a score: {count(len(judged.rolls_owed), 'roll')}; see `thread-reader rolls`.")
    else:
        tell(f"No roll is owed in round {bench.number} now.")
    if judged.questions:
        tell(f"The summary has {count(len(judged.questions), 'question')} for you, and more rolls may follow.")
