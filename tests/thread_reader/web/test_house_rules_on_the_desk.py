import pytest

from tests.support.desk import HOSTILE, Tab
from tests.support.games import turn, verdicts
from tests.support.house_rules import SWAY, play_by
from tests.support.sheets import bring
from thread_reader import UserError
from thread_reader.config.settings import load_config
from thread_reader.game_folder import GameFolder
from thread_reader.maps.views import round_map
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk


def desk_on(table, **posts):
    table.open(1)
    for player, lines in posts.items():
        table.forum.post(player, turn(*lines))
    table.close(1)
    table.save()
    return Tab(create_app(Desk(table.home / "config.toml", clock=lambda: table.forum.now))).open()


def reloaded(table):
    table.folder = GameFolder(load_config(table.home / "config.toml"), lambda: table.forum.now)
    return table


def test_the_first_change_makes_a_file_of_its_own_and_can_be_taken_back(table):
    (table.home / "house-rules.toml").write_text("someone else's")
    table.configure("# my note")
    tab = desk_on(table, Ann=["[Ind] Buyout TP 14.1 - 13"]).open("/rules")
    tab.press("Change the action", action="Buyout", target_number="14")
    assert "Target number: 14" in tab.text(".changes")
    assert verdicts(reloaded(table).turn()) == ["failure"]
    assert table.folder.config.game.rules == "house-rules-2.toml"
    assert "# my note" in (table.home / "config.toml").read_text()
    assert (table.home / "house-rules.toml").read_text() == "someone else's"
    tab.press("Take back")
    assert verdicts(reloaded(table).turn()) == ["success"]


def test_a_refused_change_writes_nothing(table):
    tab, config = desk_on(table, Ann=["[Ind] Hoard treasure"]).open("/rules"), (table.home / "config.toml").read_text()
    assert "so common" in tab.press("Change the action", action="Buyout", aliases="take").text(".said.failed")
    tab.press("Add the action", add_action="Sway", belongs_to="Diplomacy", roll="target")
    assert "fill in “Target number”" in tab.text(".said.failed")
    assert [path.name for path in table.home.glob("*.toml")] == ["config.toml"]
    assert (table.home / "config.toml").read_text() == config


def test_comments_stay_and_a_change_that_another_rests_on_cannot_go(table):
    play_by(table, f"# Agreed in May\n{SWAY}", '# Too hard\naction = "Sway"\ntarget_number = 10')
    tab, path = desk_on(table, Ann=["[Dip] Sway region 2 - 11"]).open("/rules"), table.home / "Our Rules.toml"
    before = path.read_text()
    assert "rests on this one" in tab.press("Take back").text(".said.failed")
    assert path.read_text() == before
    tab.press("Take back", 1).press("Rename it", attribute="Faith", name="Philosophy")
    assert path.read_text().startswith(f'extends = "mw-alpha"\n[[change]]\n# Agreed in May\n{SWAY}\n# Too hard\n')
    assert verdicts(reloaded(table).turn()) == ["failure"]


def test_a_gms_text_stays_text_in_the_file_and_on_the_page(table):
    tab = desk_on(table, Ann=["[Ind] Hoard treasure"]).open("/rules")
    tab.press("Add the action", add_action="Sway", belongs_to="Diplomacy", gives=f"{HOSTILE}\n[[change]]\\")
    assert f"{HOSTILE} [[change]]\\" in tab.text(".changes")
    assert not tab.page.select("main img, main script")
    assert "None yet" in tab.press("Take back").text()


def test_a_price_is_changed_in_a_pack_that_has_them(table):
    table.configure('rules = "fable"')
    desk_on(table, Ann=["Build a Farm"]).open("/rules").press("Change the item", item="building: Farm", price="3 food")
    assert reloaded(table).folder.config.pack.catalogue["building"]["farm"].price == {"food": 3}


@pytest.mark.parametrize(
    ("lines", "button", "typed"),
    [
        (["[Dip] Sway the clergy in region 12 - 14"], "Add the action", {"target_number": "12"}),
        (["[Mil] Expedition north - 13"], "Change the action", {}),
        (["[Ind] Buyout TP 14.1 - 10, success"], "Change the action", {}),
        (["[Mil] Raise a fortress in region 3"], "Change the action", {}),
        (["[Dip] Attend the fair"] * 6, "Change the title", {}),
        (["[Int] Secret action"] * 2, "Change the setting", {}),
    ],
)
def test_what_several_players_do_alike_leads_to_the_form_filled_in(table, lines, button, typed):
    tab = desk_on(table, Ann=lines, Bo=lines)
    assert "2 players" in tab.text(".habit")
    tab.open(tab.page.select_one(".habit a")["href"].partition("#")[0]).press(button, **typed)
    assert "Saved, from round 1 on" in tab.text(".said")
    assert not tab.open("/round/1").text(".habit")
    assert not {"invalid", "failure"} & set(verdicts(reloaded(table).turn()))


def test_no_is_remembered_and_one_player_or_everyday_flavour_raises_no_question(table, forum):
    lines = ["[Dip] Sway region 12 - 14", "[Dip] Write a letter"]
    tab = desk_on(table, Ann=[*lines, "[Mil] Expedition north - 13"], Bo=lines)
    assert len(tab.page.select(".habit")) == 1
    tab.press("do not ask again")
    assert not desk_on(table, Cy=lines, Di=lines).text(".habit")


def test_a_corrected_wording_is_read_by_itself_next_round(table, forum):
    tab = desk_on(table, Ann=["[Ind] Corner the market in region 14 - 13"]).open("/round/1/turn?player=Ann")
    tab.press("Read it so", meant="[Ind] Buyout TP 14.1 - 13", words="corner the market")
    assert "is read as Buyout" in tab.text(".said")
    table.open(2)
    forum.post("Bo", turn("[Ind] Cornering the market in region 9 - 11"))
    table.save()
    assert reloaded(table).turn("Bo", 2)["actions"][0]["action"] == "buyout"


@pytest.mark.parametrize(
    ("words", "why"),
    [("in region", "so common"), ("monopolize", "not in the player's line"), ("corner", "would also change")],
)
def test_words_that_would_misread_are_refused_with_their_ruling(table, words, why):
    tab = desk_on(table, Ann=["[Ind] Corner the market in region 14 - 13"], Bo=["[Ind] Corner survey north - 12"])
    tab.open("/round/1/turn?player=Ann").press("Read it so", meant="[Ind] Buyout TP 14.1 - 13", words=words)
    assert why in tab.text(".said.failed")
    assert (reloaded(table).summary()["rulings"], table.folder.config.game.rules) == ([], "mw-alpha")


def test_a_game_with_a_sixth_attribute_and_two_contested_actions_is_set_up_on_the_forms(table):
    scores = "Dip 4, Mil 3, Ind 5, Fai 2, Int 3, Phil 6"
    tab = desk_on(table).open("/rules")
    tab.press("Add the attribute", add_attribute="Philosophy", aliases="Phil")
    tab.press("Add the column", add_column="Academy", table="Regions", holds="realm", starts_as="none")
    tab.press("Add the column", add_column="Spies", table="Regions", holds="number", private="on")
    tab.press("Add the table", add_table="Guilds", row_name="Guild")
    tab.press("Add the kind of unit", add_unit="Space")
    tab.press("Remove the column", remove_column="Regions: Continent")
    tab.press("Remove the table", remove_table="Trade routes")
    for name, attribute in (("Lecture", "Philosophy"), ("Endow", "Industry")):
        design = {"aimed_at": "region", "target_number": "12", "resisted_by": "Academy", "contested": "yes"}
        tab.press("Add the action", add_action=name, belongs_to=attribute, **design)
        tab.press("Add the effect", effect_of=name, does="hand over", column="target: Academy")
    tab.press("Add the condition", condition_for="Endow", column="actor: Treasure", test="at least", value="1")
    assert len(tab.page.select(".changes li")) == 12
    tab.press("Add the effect", effect_of="Endow", does="add to", column="target: Academy", value="1")
    assert "does not fit what Academy holds" in tab.text(".said.failed")

    bring(reloaded(table), "Region,Owner,Borders,Spies\n1,none,2,3\n2,none,1,0\n")
    table.open(2)
    table.forum.post("Ann", turn("[Phil] Lecture in region 1 - 15", "[Phil] Lecture in region 2 - 13", scores=scores))
    table.forum.post("Bo", turn("[Ind] Endow region 2 - 14", scores=scores))
    table.close(2)
    table.save()
    assert (verdicts(table.turn()), table.turn()["growth"]) == (["success", "failure"], {"philosophy": 1})
    drawn = round_map(table.folder.snapshot(), 2, "Academy")
    assert {name: region.values for name, region in drawn.view.regions.items()} == {"1": ("Ann",), "2": ("Bo",)}
    with pytest.raises(UserError, match="owner, faith, resource, unrest, academy"):
        round_map(table.folder.snapshot(), 2, "spies")
    assert "Lecture" in tab.open("/round/2/map?by=academy&region=1").text()
    listed = tab.open("/round/2/ledger").text()
    assert "Guilds" in listed and "Space units" in listed and "Trade routes" not in listed
