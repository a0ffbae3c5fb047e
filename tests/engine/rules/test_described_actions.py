"""House rules that add to the tables, and give actions conditions, costs, effects and contests."""

import re

import pytest

from engine.ledger.frozen import from_frozen, to_frozen
from engine.ledger.sheets import first_ledger
from engine.turns.apply_rulings import actions_in
from reports.gm.corrections import table_corrections
from tests.support.games import turn
from tests.support.house_rules import SWAY, play_by, refusal, written
from tests.support.paths import DATA
from tests.support.rulebook import BOOK, Case, Play, describe, misses, sheet_of
from tests.support.sheets import bring
from thread_reader.config.rules_loading import load_rules
from thread_reader.house_rules.editing import write_example
from thread_reader.house_rules.showing import rules_text

WORLD = (BOOK / "mw-alpha/three-realms.world").read_text("utf-8")
_, *PARTS = re.split(r"(?m)^== (.*)\n", (DATA / "house-rule-cases.txt").read_text("utf-8"))


def with_factions(home, *changes):
    write_example(home / "factions.toml", "factions")
    return written(home, *changes, extends="factions.toml")


def play_case(tmp_path, title, text):
    case = Case("mw-alpha", title, WORLD + text)
    house = "\n".join(line for kind, _, lines in case.rounds[0] if kind == "house" for line in lines)
    play = Play(case)
    shipped, play.pack = play.pack, load_rules(with_factions(tmp_path, *filter(None, house.split("---")))).pack()
    # The world's sheets were made before anything was removed.
    for kind, table, lines in Case("mw-alpha", title, WORLD).rounds[0]:
        play.sheets += [sheet_of(shipped.tables[table], lines, 1)] if kind == "before" else []
    for blocks in Case("mw-alpha", title, text).rounds:
        blocks = [block for block in blocks if block[0] != "house"]
        judged = play.round(blocks)
        assert not list(misses(judged, blocks)), f"Round {play.number}:\n{describe(judged)}"


@pytest.mark.parametrize(("title", "text"), list(zip(PARTS[::2], PARTS[1::2], strict=True)), ids=PARTS[::2])
def test_a_round_goes_as_its_case_says(tmp_path, title, text):
    play_case(tmp_path, title, text)


EFFECT = 'effect_of = "Sway"\n'


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (EFFECT + 'does = "set"\ncolumn = "Clergi"\nvalue = "actor"', "did you mean “Clergy”?"),
        (EFFECT + 'does = "set"\ncolumn = "Unrest"\nvalue = "angry"', "use one of: stable, unrest, rebellion"),
        (EFFECT + 'does = "add to"\ncolumn = "Clergy"\nvalue = 1', "does not fit what Clergy holds"),
        (EFFECT + 'does = "add to"\ncolumn = "Faith"\nof = "actor"\nvalue = 1', "follows the players' posts"),
        (EFFECT + 'does = "set"\ncolumn = "Clergy"\nvalue = "target"', "holds a realm"),
        (EFFECT + 'column = "Clergy"', "does not say what it `does`"),
        (EFFECT + 'does = "clear"\ncolumn = "Religion"', "say which with `of`"),
        ('condition_for = "Sway"\ncolumn = "Kind"\ntest = "at least"\nvalue = 1', "Kind is no number"),
        ('action = "Sway"\ncost = "some gold"', "cannot be read as a cost"),
        ('action = "Sway"\nresisted_by = "Resource"', "does not hold one realm"),
        ('action = "Sway"\naimed_at = "realm"', "rest on its target"),
        ('add_action = "Muse"\nbelongs_to = "Faith"\ncontested = true', "has no target"),
        ('remove_column = "Clergy"\ntable = "Regions"', "Sway uses what this takes away"),
        ('remove_column = "Explored"\ntable = "Regions"', "cannot do without"),
        ('add_column = "Religion"\ntable = "Regions"', "already means the column Holy site"),
        ('add_column = "Mood"\ntable = "Regions"\noptions = ["calm"]\nstarts_as = "wild"', "use one of: calm"),
        ('add_attribute = "Economy"', "already means the column Industry"),
        ('add_title = "Grand Kingdom"', "already"),
        ('add_unit = "Navy"', "already means the column Naval units"),
        ('remove_unit = "Land units"', "cannot do without land units"),
        ('remove_table = "Regions"', "cannot do without"),
    ],
)
def test_a_change_that_does_not_fit_is_refused_with_its_mend(tmp_path, change, said):
    assert said in refusal(with_factions(tmp_path, change))


def test_other_packs_take_columns_but_no_effects(tmp_path):
    column = 'add_column = "Renown"\ntable = "Realms"\nholds = "number"'
    pack = load_rules(written(tmp_path, column, extends="fable")).pack()
    assert first_ledger(pack).tables["realms"].column("renown").type == "number"
    assert "take no conditions" in refusal(written(tmp_path, f"{SWAY}\ncontested = true", extends="norbayne"))


def test_the_rules_tell_what_was_described_and_leave_out_what_was_removed(tmp_path):
    rules = load_rules(with_factions(tmp_path, 'remove_table = "Trade routes"', 'remove_title = "Holy Land"'))
    shown = " ".join(rules_text(rules, rules.pack(), None, "markdown").split())
    assert "Hands the target's Aristocracy, Clergy or Merchants to the realm" in shown.replace("\\", "")
    assert "Costs 1 Treasure" in shown
    assert "from city to city" not in shown
    assert rules.pack().actions["religious-unity"].removed


def test_only_a_clear_mention_names_an_actions_choice(tmp_path):
    pack = load_rules(with_factions(tmp_path)).pack()
    lines = {
        "[Dip] Sway the nobles of region 4 - 13": "aristocracy",
        "[Dip] Sway region 4 - 13 - The Clergy listens.": "clergy",
        "[Dip] Sway region 4 - 13 - Our priests and our merchants plead with the lords.": None,
        "[Dip] Stabilize region 4 with the clergy - 13": None,
    }
    for line, column in lines.items():
        assert actions_in(line, pack)[0].thing == column, line


def test_a_column_that_is_added_late_asks_for_no_corrections(table):
    bring(table, "Region,Owner\n1,none\n")
    table.open(1)
    table.forum.post("Ann", turn("[Ind] Hoard treasure"))
    table.close(1)
    table.save()
    before = table.folder.snapshot().game.ledger_after(1)
    play_by(table, 'add_column = "Clergy"\ntable = "Regions"\nholds = "realm"\nstarts_as = "none"')
    today = table.folder.snapshot().game.ledger_after(1)
    assert today.row("regions", "1").value("clergy") == ""
    assert not list(table_corrections(from_frozen(to_frozen(before), today), today))
