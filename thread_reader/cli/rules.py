"""Commands that show the rules in effect, and check a GM's house rules."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from engine.packs import DEFAULT_PACK
from grammar.inflection import counted
from thread_reader.cli.console import inform, show
from thread_reader.cli.options import ConfigOption, Format, config_path

app = typer.Typer(help="Show the rules in effect, and check your house rules.", no_args_is_help=True)


@app.command("show")
def show_rules(
    rules: Annotated[
        str | None,
        typer.Option(help=f"A rule pack or a house-rules file. By default, your game's, or else {DEFAULT_PACK}."),
    ] = None,
    number: Annotated[
        int | None, typer.Option("--round", min=1, help="By default, with every house rule that has been written.")
    ] = None,
    form: Annotated[Format, typer.Option("--format", case_sensitive=False)] = "text",
    config: ConfigOption = None,
) -> None:
    """Print the actions, numbers, settings and tables in effect."""
    from thread_reader.config.rules_loading import load_rules
    from thread_reader.config.settings import load_config
    from thread_reader.house_rules.showing import rules_text

    path = config_path(config)
    if rules is None and (config or path.exists()):
        game = load_config(path)
        show(rules_text(game.rules, game.pack, number, form))
    else:
        found = load_rules(rules or DEFAULT_PACK)
        show(rules_text(found, found.pack(), number, form))


@app.command()
def check(file: Annotated[str, typer.Argument(help="A house-rules file.")]) -> None:
    """Find the first mistake in a house-rules file, with its line and its mend."""
    from reports.gm.rules import change_data
    from thread_reader.config.rules_loading import load_rules

    rules = load_rules(file)
    rules.pack()
    lines = [f"No mistakes: {counted(len(rules.changes), 'change')} to {rules.base.name}."]
    for change in map(change_data, rules.changes):
        lines += [f"From round {change['from_round']}. {change['about']}", *(f"  {term}" for term in change["terms"])]
    show("\n".join(lines) + "\n")


@app.command()
def example(
    file: Annotated[Path, typer.Argument(help="The file to write.")] = Path("house-rules.toml"),
    kind: Annotated[
        Literal["basic", "factions"],
        typer.Option(case_sensitive=False, help="A few small changes, or regions with factions to win over."),
    ] = "basic",
) -> None:
    """Write a commented house-rules file to start from."""
    from thread_reader.house_rules.editing import write_example

    write_example(file, kind)
    inform(f'Wrote {file}. To play by it, keep it beside your config and put rules = "{file.name}" under [game].')


@app.command()
def reference(folder: Annotated[Path, typer.Argument(help="Where to write the pages, such as docs/rules.")]) -> None:
    """Write every shipped pack's rules as a Markdown page."""
    from thread_reader.house_rules.showing import write_reference

    for path in write_reference(folder):
        inform(f"Wrote {path}.")
