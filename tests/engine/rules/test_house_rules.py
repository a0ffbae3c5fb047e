import json
import re
from pathlib import Path

import pytest

from engine.pack_loading import load_pack, pack_names
from engine.rules.house_rules.change import CHANGE_KINDS, KEYS
from engine.rules.house_rules.settings import settings_of
from reports.players.message import advice_for
from reports.public import public_view
from tests.support.commands import cli
from tests.support.forum import DICE
from tests.support.games import alarms, turn, verdicts
from tests.support.house_rules import SWAY, play_by, refusal, written
from tests.support.paths import DATA, ROOT
from tests.support.sheets import bring, paste, value
from thread_reader import UserError, check_post
from thread_reader.closing.finalizing import finalize
from thread_reader.config.rules_loading import load_rules
from thread_reader.house_rules.editing import write_example
from thread_reader.house_rules.showing import reference, rules_text
from thread_reader.rulings import RulingMaker

DOCS = ROOT / "docs"
ECONOMY = 'attribute = "Industry"\nname = "Economy"'


def two_rounds(table, *lines):
    for number in (1, 2):
        table.open(number)
        table.forum.post("Ann", turn(*lines))
        table.close(number)
    table.save()


def test_what_an_added_action_needs_and_gives_is_listed_as_unchecked(table):
    play_by(table, f'{SWAY}\nneeds = "An embassy"\ngives = "A claim"')
    two_rounds(table, "[Dip] Sway region 12 - 14")
    needs, gives = [each for each in table.turn()["actions"][0]["unchecked"] if each.startswith("what it")]
    assert "an embassy" in needs
    assert "A claim" in gives


def test_the_examples_sway_is_rolled_judged_and_told(table, forum):
    write_example(table.home / "house-rules.toml", "basic")
    table.configure('rules = "house-rules.toml"')
    table.open(1)
    forum.post("Ann", turn("[Dip] Sway region 12 - 14", "[Dip] Winning over region 3 - 9", "[Dip] Sway region 4 - 18"))
    table.close(1)
    table.save()
    assert verdicts(table.turn()) == ["success", "failure", "great-success"]
    closer = table.report("closer")
    assert "Ann wins the ear of a faction in region 12. <<GM: which faction" in closer
    assert "Ann finds only closed doors in region 3." in closer


def test_the_examples_switched_off_changes_and_the_guides_file_are_sound(tmp_path):
    write_example(path := tmp_path / "a.toml", "basic")
    path.write_text(re.sub(r"(?m)^# (\[\[|\w+ = )", r"\1", path.read_text()))
    assert load_rules(str(path)).pack().in_round(4).actions["buyout"].tn == 14
    guide = (DOCS / "rules-file.md").read_text("utf-8")
    for text, action in zip(re.findall(r"(?s)```toml\n(.*?)```", guide), ("sway", "lecture"), strict=True):
        path.write_text(text)
        assert load_rules(str(path)).pack().actions[action].tn == 12
    assert [key for key in (*KEYS, *CHANGE_KINDS) if f"`{key}" not in guide] == []


@pytest.mark.parametrize(
    ("change", "line", "before", "after"),
    [
        ('action = "Buyout"\ntarget_number = 14', "[Ind] Buyout TP 14.1 - 13", "success", "failure"),
        ('action = "Buyout"\nbelongs_to = "Faith"', "[Faith] Buyout TP 14.1 - 9", "gm-decides", "failure"),
        (
            'action = "Buyout"\naliases = ["corner the market"]',
            "[Ind] Corner the market in 14 - 9",
            "gm-decides",
            "failure",
        ),
        ('action = "Raise Fortress"\nspecial = 0', "[Mil] Raise a fortress in region 3", "invalid", "success"),
        ('remove_action = "Hoard Treasure"', "[Ind] Hoard treasure", "success", "invalid"),
        (SWAY, "[Dip] Sway region 12 - 11", "gm-decides", "failure"),
    ],
)
def test_earlier_rounds_keep_their_rules(table, change, line, before, after):
    play_by(table, f"{change}\nfrom_round = 2")
    two_rounds(table, line)
    assert [verdicts(table.turn(number=number)) for number in (1, 2)] == [[before], [after]]


def test_a_removed_action_is_flagged_and_can_come_back(table):
    play_by(table, 'remove_action = "hoard treasure"', 'add_action = "Hoard Treasure"\nfrom_round = 2')
    two_rounds(table, "[Ind] Hoard treasure")
    assert "taken Hoard Treasure out of this game" in table.report("notes", number=1)
    assert "this game does not have it" in table.report("closer", number=1)
    assert alarms(table.turn(number=2)) == []


def test_a_budget_and_a_choice_change_from_their_round(table, forum):
    play_by(table, 'title = "none"\nactions = 8\nfrom_round = 2', 'setting = "grace"\nvalue = 5\nfrom_round = 2')
    for number in (1, 2):
        table.open(number)
        forum.post("Ann", turn(*["[Ind] Hoard treasure"] * 8))
        table.close(number)
        forum.post("Bo", turn("[Ind] Hoard treasure"))
    table.save()
    assert "over-budget" in alarms(table.turn(number=1))
    assert "over-budget" not in alarms(table.turn(number=2))
    assert [verdicts(table.turn("Bo", number)) for number in (1, 2)] == [["invalid"], ["success"]]


def test_a_roll_is_found_by_a_new_label_and_stays_used_across_a_change_of_rules(table, forum):
    play_by(table, f"{SWAY}\nfrom_round = 2", dice=True)
    table.open(1)
    old = f"{forum.url(DICE)}&p={forum.roll('Ann', 'Buyout: (2d6+5)[13]')}"
    forum.post("Ann", turn(f"[Ind] Buyout TP 14.1 - [url={old}]13[/url]"))
    table.close(1)
    table.open(2)
    forum.roll("Ann", "Sway 12: (2d6+4)[14]")
    forum.post("Ann", turn("[Dip] Sway region 12", f"[Ind] Buyout TP 15.1 - [url={old}]13[/url]"))
    table.close(2)
    table.save()
    second = table.turn(number=2)
    assert (second["actions"][0]["total"], verdicts(second)[0]) == (14, "success")
    assert "roll-reused" in alarms(second)


def test_a_renamed_attribute_keeps_sheets_rulings_and_frozen_rounds_and_shows_its_new_name(table, forum):
    paste(table, "Player\tIndustry\nAnn\t5\n")
    table.open(1)
    forum.post("Ann", turn("[Ind] Hoard treasure", "[Ind 5] Raise a city in region 3"))
    table.close(1)
    table.open(2)
    lines = ("[Wealthcraft] Hoard treasure", "[Ind] Hoard treasure", "[Ind 5] Upgrade resource in 3")
    forum.post("Ann", turn(*lines))
    forum.post("Bo", turn("[Mil] Buyout TP 2.1", "[Ind 10] New technology: Glass"))
    table.close(2)
    table.save()
    finalize(table.folder, 1, "Gm", confirmed=True)
    play_by(table, 'attribute = "Industry"\nname = "Wealthcraft"\nfrom_round = 2')
    assert table.summary(1)["corrections"] == []
    assert "+1 Industry" in table.report("summary", number=1)
    assert value(table, "realms", "Ann", "industry", 2) == 6
    snapshot = table.folder.snapshot()
    ledger = snapshot.game.ledger_at(2)
    assert ledger.tables["realms"].columns["industry"].name == "Wealthcraft"
    assert ledger.row("realms", "Ann").items("specials")[0].startswith("Wealthcraft 5")
    texts = [table.report(name, number=2) for name in ("summary", "notes", "closer")]
    for text in (
        *texts,
        str(
            advice_for(public_view(snapshot.judged(2)), "Ann", snapshot.game.setup.pack_for(2).attribute_names).actions
        ),
    ):
        assert "Wealthcraft" in text
        assert "Industry" not in text
    bring(table, "Player,Wealthcraft\nAnn,9\n", 2, prefer="sheet")
    assert value(table, "realms", "Ann", "industry", 2) == 9


def test_the_gm_rules_in_the_words_of_the_round(table):
    play_by(table, f"{SWAY}\nfrom_round = 2")
    two_rounds(table, "[Dip] Charm region 12 - 14")
    RulingMaker(table.folder, 2, "Gm", "why").reading("Ann", "1", "[Dip] Sway region 12 - 14")
    assert table.turn(number=2)["actions"][0]["action"] == "sway"


def test_check_goes_by_the_round_in_the_heading(tmp_path):
    rules = written(tmp_path, 'action = "Buyout"\ntarget_number = 14\nfrom_round = 3')
    posts = [f"{heading}\n{turn('[Ind] Buyout TP 14.1 - 13')}" for heading in ("Round 2", "Round 3", "")]
    assert [check_post(post, rules)["actions"][0]["tn"] for post in posts] == [12, 14, 14]


def test_a_price_and_a_figure_are_charged(tmp_path):
    post = "Wealth: 2\nBuild a Granary (1 wealth)."
    rules = written(tmp_path, 'item = "farm"\nprice = "2 Gold, 0,5 food"\naliases = "granary"', extends="fable")
    assert any("2 wealth and 0.5 food" in f["message"] for f in check_post(post, rules)["findings"])
    pack = load_rules(written(tmp_path, 'setting = "Treasure cap: Empire"\nvalue = 20')).pack()
    assert pack.figures["treasure_cap"] == load_pack("mw-alpha").figures["treasure_cap"] | {"empire": 20}


def test_a_file_extends_another_from_its_own_folder_and_no_circle_is_followed(tmp_path):
    (tmp_path / "Sub").mkdir()
    written(tmp_path, SWAY, name="Base.toml")
    top = written(tmp_path / "Sub", 'action = "sway"\ntarget_number = 9', extends="../Base.toml")
    assert load_rules(top).pack().actions["sway"].tn == 9
    written(tmp_path, name="Base.toml", extends="Sub/Our Rules.toml")
    assert "line 1: this goes in a circle" in refusal(top)


def test_the_same_file_gives_the_same_packs_so_that_posts_are_not_read_again(tmp_path):
    first = load_rules(written(tmp_path, SWAY)).pack()
    assert load_rules(written(tmp_path, SWAY, f"{ECONOMY}\nfrom_round = 5")).pack().in_round(4) is first


@pytest.mark.parametrize(
    ("change", "line", "mend"),
    [
        ('action = "Buyuot"\ntarget_number = 14', 6, "did you mean “Buyout”?"),
        ('action = "Buyout"\ntn = 14', 7, "did you mean `target_number`?"),
        ('acton = "Buyout"\ntarget_number = 14', 6, "did you mean `action`?"),
        ('action = "Buyout"\ntarget_number = "high"', 7, "a whole number from 1 to 999"),
        ('action = "Buyout"\ntarget_number = true', 7, "a whole number"),
        ('action = "Colonize"\ntarget_number = 18', 7, "set `great_success` above 18"),
        ('action = "Hoard Treasure"\ntarget_number = 9', 7, "not rolled against"),
        ('action = "Buyout"\nroll = "none"', 7, "only for actions that you add"),
        ('action = "Buyout"\naliases = ["take"]', 7, "so common"),
        ('action = "Buyout"\naliases = ["in the region"]', 7, "so common"),
        ('action = "Buyout"\naliases = ["raid"]', 7, "read as Raid already"),
        ('action = "Buyout"\naliases = ["buy|sell .."]', 7, "plain words"),
        ("action = Buyout", 6, "quotation marks"),
        ('action = "Buyout"\nfrom round = 3', 7, "write _ between"),
        ('action = "Buyout"\nname = "Bid"\naction = "Raid"', 8, "start each change with"),
        ('action = "Buyout"', 6, "nothing about"),
        ("from_round = 2", 5, "does not say what it is about"),
        ('add_action = "Impress"', 6, "belongs_to"),
        ('add_action = "Impress"\nattribute = "Faith"', 7, "write `belongs_to`"),
        ('add_action = "Raid"\nbelongs_to = "Faith"', 6, "write `action`"),
        (f'{SWAY}\nsuccess_text = "{{realm.__class__}}"', 10, "cannot be filled in"),
        ('attribute = "Faith"\nname = "Economy"', 7, "already means Economy"),
        ('attribute = "Faith"\nname = "Treasure"', 7, "already means Treasure"),
        ('attribute = "Faith"\nname = "Natural Philosophy"', 7, "one word"),
        ('title = "Empire"\nactions = 3', 7, "lower that first"),
        ('item = "Farm"\nprice = "2 wealth"', 6, "no item to change"),
        ('setting = "regions_per_city"\nvalue = 0', 7, "from 1 to"),
        ('setting = "dice"\nvalue = "two"', 7, 'like "2d6"'),
        ('setting = "collision"\nvalue = "lowest"', 7, "highest, first-post"),
        ('setting = "close_time"\nvalue = "due"\nfrom_round = 2', 8, "the whole game"),
    ],
)
def test_a_mistake_gets_its_line_and_its_mend(tmp_path, change, line, mend):
    message = refusal(written(tmp_path, ECONOMY, change))
    assert f"Our Rules.toml, line {line}: " in message
    assert mend in message


def test_the_config_and_the_file_cannot_quietly_disagree(table):
    with pytest.raises(UserError, match="line 3: the config sets grace too"):
        play_by(table, 'setting = "grace"\nvalue = 5', more="[rules]\ngrace = 10\n")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: re.sub(r'"(.*?)"', r"“\1”", text).replace(" = ", "\u00a0= ").encode("cp1252"),
        lambda text: re.sub(r'"(.*?)"', r"‘\1’", text).encode(),
        lambda text: re.sub(r"(?m)^[\w\[\]]+", lambda key: key[0].upper(), text).replace("12", '"12"').encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, save):
    path = Path(written(tmp_path, ECONOMY, SWAY + '\ngives = "The café’s favour"'))
    clean = load_rules(str(path)).changes
    path.write_bytes(save(path.read_text("utf-8")))
    assert load_rules(str(path)).changes == clean


@pytest.mark.parametrize("name", pack_names())
def test_every_setting_takes_the_value_that_is_shown_for_it(tmp_path, name):
    shown = {key: setting.text for key, setting in settings_of(load_pack(name)).items()}
    changes = (f'setting = "{key}"\nvalue = "{text}"' for key, text in shown.items())
    pack = load_rules(written(tmp_path, *changes, extends=name)).pack()
    assert {key: setting.text for key, setting in settings_of(pack).items()} == shown


def test_the_names_that_gms_have_written_in_their_files_still_exist():
    for line in (DATA / "house_rule_names.txt").read_text("utf-8").splitlines()[1:]:
        name, *settings = line.split()
        assert set(settings) <= set(settings_of(load_pack(name)))


def test_show_gives_the_rules_of_a_round(tmp_path):
    rules = load_rules(written(tmp_path, f"{SWAY}\nfrom_round = 3", 'remove_action = "Raid"'))
    early, late = (json.loads(rules_text(rules, rules.pack(), number, "json")) for number in (2, None))
    assert [{"sway", "raid"} & {a["id"] for a in report["actions"]} for report in (early, late)] == [set(), {"sway"}]
    assert "New action: Sway, from round 3 (not yet)" in rules_text(rules, rules.pack(), 2, "text")


@pytest.mark.parametrize("page", sorted((DOCS / "rules").glob("*.md")), ids=lambda page: page.stem)
def test_the_rules_reference_is_up_to_date(page):
    assert page.read_text("utf-8") == reference(page.stem), "run: thread-reader rules reference docs/rules"


def test_init_points_a_config_in_another_folder_at_the_file(tmp_path, forum):
    (tmp_path / "game").mkdir()
    written(tmp_path, SWAY)
    answers = ("--name", "Lakes", "--gm", "Gm", "--timezone", "UTC", "--no-fetch", "--dice", forum.url(DICE))
    made = cli("init", forum.url("1"), "--rules", "Our Rules.toml", "--config", "game", *answers, cwd=tmp_path)
    assert made.returncode == 0, made.stderr
    assert 'rules = "../Our Rules.toml"' in (tmp_path / "game" / "config.toml").read_text()
    assert "New action: Sway" in cli("rules", "show", cwd=tmp_path / "game").stdout
