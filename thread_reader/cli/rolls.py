"""Commands for the fronts of a war, and for the rolls that the GM owes."""

from typing import Annotated

import typer

from grammar.inflection import counted
from thread_reader.cli.console import inform, show
from thread_reader.cli.options import ConfigOption, GmOption, PlainFormatOption, RoundOption, open_game
from thread_reader.cli.rulings import report_ruling
from thread_reader.errors import UsageError

app = typer.Typer()


@app.command()
def fronts(round_: RoundOption = None, form: PlainFormatOption = "text", config: ConfigOption = None) -> None:
    """Show each front of the war as it was read, to check before you roll."""
    from reports.formats.render import render
    from thread_reader.closing.round_reports import report_data

    summary = report_data(open_game(config).snapshot(), "summary", round_)
    show(render("fronts", {"round": summary["round"], "fronts": summary.get("fronts", [])}, form))


@app.command()
def rolls(round_: RoundOption = None, form: PlainFormatOption = "text", config: ConfigOption = None) -> None:
    """List the rolls that you owe, ready for the dice thread."""
    from reports.formats.render import as_json, render
    from thread_reader.rulings.dice import owed_rolls

    report = owed_rolls(open_game(config).snapshot(), round_)
    if form == "json":
        show(as_json(report))
        return
    # Standard output holds only what may be posted, so that a private roll is never piped or copied with it.
    show(report["post"])
    inform(("\n" if report["post"] else "") + render("rolls", report, form).rstrip())


@app.command()
def roll(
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
    from reports.wording import players_named
    from thread_reader.rulings import ROLLED, TYPED, RulingMaker

    typed, everything = dice is not None or total is not None, code.casefold() == "all"
    if everything and (typed or score is not None):
        raise UsageError("--dice, --total and --score are for one roll; give its code in place of “all”.")
    maker = RulingMaker(open_game(config), round_, gm, reason or (TYPED if typed else ROLLED))
    if not everything:
        report_ruling(maker.enter_roll(code, dice, total, score) if typed else maker.roll(code, score), maker)
        inform("More rolls may follow from it; see `thread-reader rolls`.")
        return
    for ruling in maker.roll_all():
        report_ruling(ruling, maker)
    judged = maker.lookup.judged
    if not judged.closed:
        inform(f"Round {maker.number} is still open, and no roll is owed until it closes.")
    elif judged.open_for:
        inform(f"Round {maker.number} is still open for {players_named(judged.open_for)}; your rolls wait until then.")
    elif judged.rolls_owed:
        inform(
            f"Still owed, for lack of a score: {counted(len(judged.rolls_owed), 'roll')}; see `thread-reader rolls`."
        )
    else:
        inform(f"No roll is owed in round {maker.number} now.")
    if judged.questions:
        inform(f"The summary has {counted(len(judged.questions), 'question')} for you, and more rolls may follow.")
